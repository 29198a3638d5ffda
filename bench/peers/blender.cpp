// Runs blender.py once for each set of rows, and hands out its times.

#include <map>
#include <sstream>
#include <stdexcept>

#include "../process.hpp"

namespace kiln::bench {
namespace {

std::map<std::string, Trial> run_blender(const char* set) {
  Trial whole;
  const std::string text = run_process(
      {"blender", "--background", "--factory-startup", "--python", KILN_BLENDER_SCRIPT, "--", set},
      whole);

  std::map<std::string, Trial> trials;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    double seconds = 0;
    double result = 0;
    if (word == "kiln-row" && words >> word >> seconds >> result)
      trials[word] = Trial(seconds, result);
  }
  return trials;
}

Trial blender_trial(const char* key, const char* set = "model") {
  static std::map<std::string, Trial> trials;
  if (!trials.contains(key)) trials.merge(run_blender(set));
  if (!trials.contains(key))
    throw std::runtime_error("Blender gave no time; the script is for version 3");
  return trials.at(key);
}

const PeerSide ao_bake_peer("ao_bake",
                            [](Trial& trial) { trial = blender_trial("ao_bake", "bake"); });
const PeerSide blender_boolean("boolean_blender",
                               [](Trial& trial) { trial = blender_trial("boolean", "boolean"); });
const PeerSide noise_peer("noise", [](Trial& trial) { trial = blender_trial("noise"); });
const PeerSide extrude_peer("extrude", [](Trial& trial) { trial = blender_trial("extrude"); });
const PeerSide subdivide_peer("subdivide",
                              [](Trial& trial) { trial = blender_trial("subdivide"); });
const PeerSide fuse_peer("fuse", [](Trial& trial) { trial = blender_trial("fuse"); });
const PeerSide tangents_peer("tangents", [](Trial& trial) { trial = blender_trial("tangents"); });
const PeerSide cusp_peer("cusp", [](Trial& trial) { trial = blender_trial("cusp"); });

}  // namespace
}  // namespace kiln::bench
