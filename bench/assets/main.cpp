// Measures the tools for whole assets beside their peers, for quality as well as time.
//
//     kiln_asset_bench [FILTER]
//
// Only the tables whose names contain the filter are made. Times are processor seconds on both
// sides.

#include <iostream>
#include <sstream>

#include "assets.hpp"

namespace kiln::bench {

Detail model_named(const std::string& name) {
  const char* corpus = std::getenv("KILN_CORPUS");
  const auto file =
      std::filesystem::path(corpus ? corpus : "../shared") / "models" / (name + ".obj");
  if (exists(file)) return load(file).detail;
  Detail model = Graph(peer_script("../../data/recipes/" + name + ".json")).cook().detail;
  unpack(model);
  return model;
}

std::string npm_prefix() {
  const char* prefix = std::getenv("KILN_NPM_PREFIX");
  if (!prefix)
    throw std::runtime_error("KILN_NPM_PREFIX must name the folder of the peers from npm");
  return prefix;
}

std::vector<double> numbers_from(const std::vector<std::string>& words) {
  Trial ignored;
  const std::string output = run_process(words, ignored);
  const std::string_view flag = "kiln-row";
  if (output.find(flag) == std::string::npos)
    throw std::runtime_error(words[0] + " gave no figures");
  std::istringstream line(output.substr(output.find(flag) + flag.size()));
  return {std::istream_iterator<double>(line), {}};
}

std::vector<double> numbers_from_blender(const std::string& script,
                                         std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"blender", "--background", "--factory-startup", "--python",
                                       peer_script(script), "--"});
  return numbers_from(arguments);
}

}  // namespace kiln::bench

int main(int count, char** words) try {
  using namespace kiln::bench;
  const std::string filter = count > 1 ? words[1] : "";
  for (const auto& [name, table] :
       {std::pair<std::string_view, void (*)()>("unwrap", compare_unwrapping),
        {"texture-bakes", compare_texture_bakes},
        {"texture-quality", measure_texture_quality},
        {"texture-large", measure_large_textures},
        {"solids", compare_solids}}) {
    if (name.find(filter) == std::string_view::npos) continue;
    std::cout << "\n## " << name << "\n\n";
    table();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
