// Manifold, as its makers publish it for Node.js: WebAssembly, on one thread.

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include <kiln/core.hpp>

#include "../fixtures.hpp"
#include "../process.hpp"

namespace kiln::bench {
namespace {

/// The measure is the volume that is left, or else the volume that went.
Trial subtract_in_manifold(const Detail& first, const std::vector<Detail>& cutters,
                           bool measures_what_went) {
  std::vector<std::string> command{"node", peer_script("manifold.mjs"),
                                   write_triangles(first, "first")};
  for (const Detail& cutter : cutters)
    command.push_back(write_triangles(cutter, fmt::format("cutter{}", command.size()).c_str()));
  Trial whole;
  std::istringstream words(run_process(command, whole));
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
          subtract_in_manifold(boolean_input(false), {boolean_input(true)}, false);
      trial = once;
    },
    has_manifold);
const PeerSide manifold_small_cutter(
    "small_cutter",
    [](Trial& trial) {
      static const Trial once = subtract_in_manifold(torus_1m(), {small_cutter()}, true);
      trial = once;
    },
    has_manifold);
const PeerSide manifold_chain(
    "boolean_chain",
    [](Trial& trial) {
      static const Trial once =
          subtract_in_manifold(boolean_input(false), chain_of_cutters(), true);
      trial = once;
    },
    has_manifold);

}  // namespace
}  // namespace kiln::bench
