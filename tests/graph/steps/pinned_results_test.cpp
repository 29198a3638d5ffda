// Holds every recipe, and every step's example, to the bytes that it has always given.
//
// Each line of pinned_results.txt is a hash and a command. The hash is of all that the command
// prints and writes, and of its last model in a format that loses nothing. Change one only for a
// corrected result, and give the reason in the commit.

#include <set>
#include <sstream>

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

struct Pin {
  std::string hash;
  std::string command;
};

std::vector<Pin> read_pins() {
  std::vector<Pin> pins;
  std::istringstream lines(read_bytes(source_path("tests/graph/steps/pinned_results.txt")));
  for (Pin pin; lines >> pin.hash >> std::ws && std::getline(lines, pin.command);)
    pins.push_back(pin);
  return pins;
}

/// FNV-1a, of 64 bits.
std::string hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

std::string hash_of_results(const std::string& command) {
  const TempFolder folder;
  save(box(), folder / "model.obj");
  fs::create_directory_symlink(source_path("data"), folder / "data");
  const Outcome outcome = run_kiln(command + " save pinned.bgeo", folder.path());
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  std::string bytes = outcome.output;
  for (const std::string& name : folder.names()) {
    if (name != "data") bytes += name + read_bytes(folder / name);
  }
  return hash_of(bytes);
}

/// Where along a ray Embree finds a hit depends, in its last bits, on the instructions that it
/// uses.
bool has_pinned_rays() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512vl") != 0;
#else
  return false;
#endif
}

bool keeps_places_of_hits(std::string_view command) {
  return contains(command, "bake-thickness") || contains(command, "bake-light") ||
         contains(command, "bake-normals");
}

}  // namespace

TEST_CASE("recipes and examples give their pinned bytes") {
  // Other releases of these round or choose otherwise.
  constexpr bool has_pinned_libraries =
      KILN_EMBREE_MAJOR == 3 && MESHOPTIMIZER_VERSION == 180 && EIGEN_MAJOR_VERSION == 4;
  if (!has_pinned_libraries)
    return skip("the hashes are for Embree 3, meshoptimizer 0.18 and Eigen 3.4");
  for (const Pin& pin : read_pins()) {
    if (!has_pinned_rays() && keeps_places_of_hits(pin.command)) continue;
    INFO(pin.command);
    CHECK(hash_of_results(pin.command) == pin.hash);
  }
}

TEST_CASE("every recipe and every step's example is pinned") {
  std::set<std::string> pinned;
  for (const Pin& pin : read_pins()) pinned.insert(pin.command);
  for (const Step* step : Registry().steps()) {
    INFO(step->example);
    CHECK(pinned.contains(step->example));
  }
  for (const auto& entry : fs::directory_iterator(source_path("data/recipes"))) {
    INFO(entry.path());
    CHECK(pinned.contains("cook data/recipes/" + entry.path().filename().string()));
  }
}

}  // namespace kiln::test
