// Manifold, as its makers publish it for Node.js: WebAssembly, on one thread.

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <kiln/core.hpp>

#include "../fixtures.hpp"
#include "../process.hpp"

namespace kiln::bench {
namespace {

/// Two 32-bit counts, then that many floats of positions, and that many indices.
std::string write_triangles(const Detail& mesh, const char* name) {
  const Snapshot snapshot = compile(mesh, {.attributes = std::vector<std::string>()});
  const std::array counts{static_cast<std::uint32_t>(3 * snapshot.vertex_count()),
                          static_cast<std::uint32_t>(snapshot.indices().size())};
  std::ofstream file(scratch_file(name), std::ios::binary);
  for (const std::span<const std::byte> bytes :
       {std::span<const std::byte>(std::as_bytes(std::span(counts))),
        std::as_bytes(snapshot.positions()), std::as_bytes(snapshot.indices())})
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  return scratch_file(name);
}

/// The measure is the volume that is left, or else the volume that went.
Trial subtract_in_manifold(const Detail& first, const Detail& second, bool measures_what_went) {
  Trial whole;
  std::istringstream words(
      run_process({"node", peer_script("manifold.mjs"), write_triangles(first, "first"),
                   write_triangles(second, "second")},
                  whole));
  Trial trial;
  double before = 0;
  double after = 0;
  words >> trial.seconds >> before >> after;
  trial.gave(0, measures_what_went ? before - after : after);
  return trial;
}

bool has_manifold() {
  const char* prefix = std::getenv("KILN_NPM_PREFIX");
  return prefix && exists(std::filesystem::path(prefix) / "node_modules/manifold-3d");
}

const PeerSide manifold_boolean(
    "boolean_manifold",
    [](Trial& trial) {
      static const Trial once =
          subtract_in_manifold(boolean_input(false), boolean_input(true), false);
      trial = once;
    },
    has_manifold);
const PeerSide manifold_small_cutter(
    "small_cutter",
    [](Trial& trial) {
      static const Trial once = subtract_in_manifold(torus_1m(), small_cutter(), true);
      trial = once;
    },
    has_manifold);

}  // namespace
}  // namespace kiln::bench
