#include <sstream>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// What bash offers at the end of a line.
std::string completed(const std::string& line) {
  const TempFolder folder;
  folder.write("kiln.bash", run_kiln("help --bash", folder.path()).output);
  const std::string script = R"(source kiln.bash; read -ra COMP_WORDS <<< "$0"
    [[ $0 == *' ' ]] && COMP_WORDS+=(''); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _kiln_complete; echo -n "${COMPREPLY[*]}")";
  return run_program({"/bin/bash", "-c", script, line}, folder.path()).output;
}

}  // namespace

TEST_CASE("a name from Houdini or Blender leads to its step") {
  const TempFolder folder;
  const std::string extrude = run_kiln("help extrude", folder.path()).output;
  CHECK(run_kiln("help polyextrude", folder.path()).output.ends_with(extrude));
  CHECK(contains(run_kiln("help Merge_By-distance", folder.path()).output, "see 'fuse'"));
  CHECK(contains(run_kiln("box solidify", folder.path()).errors, "did you mean 'shell'?"));

  const std::string page = run_kiln("help --names", folder.path()).output;
  CHECK(page == read_bytes(source_path("docs/names.md")));
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    CAPTURE(line);
    if (line.starts_with("| [`")) CHECK(Registry().find(line.substr(4, line.find("`]") - 4)));
  }
}

TEST_CASE("bash completes steps, options and choices") {
  CHECK(completed("kiln box bake-b") == "bake-bent-normals");
  CHECK(completed("kiln --th") == "--threads");
  CHECK(completed("kiln help --j") == "--json");
  CHECK(completed("kiln box extrude --distance 1 --in") == "--inset --individual");
  CHECK(completed("kiln box box boolean --op s") == "subtract");
  CHECK(completed("kiln box extrude --distance ").empty());
  CHECK(completed("kiln load ").empty());  // So that bash offers files.
}

TEST_CASE("the man page has every step, and each picture in the reference exists") {
  const TempFolder folder;
  const std::string man = run_kiln("help --man", folder.path()).output;
  std::size_t sections = 0;
  for (std::size_t at = 0; (at = man.find("\n.SS ", at + 1)) != std::string::npos;) ++sections;
  CHECK(sections == Registry().steps().size() + 1);

  std::istringstream lines(read_bytes(source_path("docs/steps.md")));
  std::size_t pictures = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("![")) continue;
    const std::size_t start = line.find('(') + 1;
    CAPTURE(line);
    CHECK(exists(source_path("docs") / line.substr(start, line.size() - start - 1)));
    ++pictures;
  }
  CHECK(pictures == files_in(source_path("docs/images/steps"), ".png").size());
}

TEST_CASE("help explains itself, and spells defaults and long options plainly") {
  CHECK(run_kiln("help help", ".").output == run_kiln("help", ".").output);
  CHECK(contains(run_kiln("help project", ".").output, "default 0,-1,0"));
  CHECK(contains(run_kiln("help clip", ".").output, "--keep above|below|both\n"));
}

TEST_CASE("a near miss of a slot that engines know is refused") {
  const std::string slot = GENERATE("color", "metallic_roughness.g");
  const Outcome outcome = run_kiln("box bake-ao --texture 8 --slot " + slot, ".");
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "the slot is spelled"));
}

}  // namespace kiln::test
