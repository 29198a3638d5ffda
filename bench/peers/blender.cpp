// Runs blender.py once for each set of rows, and hands out its times.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>

#include "../rows.hpp"

namespace kiln::bench {
namespace {

std::map<std::string, Trial> run_blender(const char* set) {
  // The path goes through the environment, so that the shell never reads it.
  setenv("KILN_SCRIPT", KILN_BLENDER_SCRIPT, 1);
  setenv("KILN_ROWS", set, 1);
  std::FILE* output =
      popen("blender --background --factory-startup --python \"$KILN_SCRIPT\" -- $KILN_ROWS", "r");
  if (!output) throw std::runtime_error("cannot start Blender");
  std::string text;
  for (int c = std::fgetc(output); c != EOF; c = std::fgetc(output)) text += static_cast<char>(c);
  pclose(output);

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
const PeerSide noise_peer("noise", [](Trial& trial) { trial = blender_trial("noise"); });
const PeerSide extrude_peer("extrude", [](Trial& trial) { trial = blender_trial("extrude"); });
const PeerSide subdivide_peer("subdivide",
                              [](Trial& trial) { trial = blender_trial("subdivide"); });
const PeerSide fuse_peer("fuse", [](Trial& trial) { trial = blender_trial("fuse"); });
const PeerSide cusp_peer("cusp", [](Trial& trial) { trial = blender_trial("cusp"); });

}  // namespace
}  // namespace kiln::bench
