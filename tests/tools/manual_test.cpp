// The manual's examples run, and its links lead somewhere.

#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

std::vector<fs::path> manual_pages() {
  std::vector<fs::path> pages{source_path("README.md")};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.is_regular_file()) pages.push_back(entry);
  }
  return pages;
}

/// All but those in fenced code.
std::vector<std::string> prose_lines(const fs::path& page) {
  std::vector<std::string> prose;
  bool is_code = false;
  std::istringstream lines(read_bytes(page));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) is_code = !is_code;
    if (!is_code) prose.push_back(line);
  }
  return prose;
}

/// As GitHub makes them from the headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : prose_lines(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ') anchor += '-';
      if (letter == '-' || letter == '_' || std::isalnum(letter) != 0)
        anchor += static_cast<char>(std::tolower(letter));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

/// Each that starts with the program's name, without that, and with its wrapped lines joined.
std::vector<std::string> commands_in(const fs::path& page) {
  std::vector<std::string> commands;
  std::istringstream lines(read_bytes(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("    kiln ") && !line.starts_with("    build/release/bin/kiln "))
      continue;
    for (std::string more; line.ends_with('\\') && std::getline(lines, more);)
      line.replace(line.size() - 1, 1, more.substr(more.find_first_not_of(' ')));
    commands.push_back(line.substr(line.find("kiln ") + 5));
  }
  return commands;
}

}  // namespace

TEST_CASE("the examples run") {
  const TempFolder folder;
  fs::create_directory_symlink(source_path("data"), folder / "data");
  const auto run = [&](const std::string& name) {
    const Outcome outcome = run_program({program_path("example_" + name)}, folder.path());
    CHECK(outcome.status == 0);
    return outcome.output;
  };
  const std::string counts = run("cube");
  CHECK(contains(counts,
                 "smooth: 8 points, 24 vertices, 6 primitives -> 8 render vertices, 36 indices"));
  CHECK(contains(counts,
                 "hard: 8 points, 24 vertices, 6 primitives -> 24 render vertices, 36 indices"));
  CHECK(contains(run("painted_sphere"), "360 frames, 23040 hits"));
  CHECK(contains(run_program({program_path("example_editor"), "100"}, folder.path()).output,
                 "mirror matches"));
  const std::string host = run("custom_step");
  CHECK(contains(host, R"(From a recipe: {"height":5.5})"));
  CHECK(contains(host, R"(From C: {"height":2.25})"));
  const Outcome piled =
      run_program({program_path("example_custom_step"), "--results", "box", "box", "box", "pile"},
                  folder.path());
  CHECK(contains(piled.output, R"({"height":3})"));
  run("readme");
  CHECK(contains(run("docs"), "polygon "));
  CHECK(folder.names() == std::vector<std::string>{"cube.png", "data", "kiln.glb",
                                                   "painted_sphere.png", "raised.obj",
                                                   "scan.json"});

  const std::string page = read_bytes(source_path("docs/cards.md"));
  std::istringstream lines(run("sprite_room"));
  for (std::string line; std::getline(lines, line);) CHECK(contains(page, line));
  CHECK(contains(lines.str(), "planes: 0 wrong"));
}

TEST_CASE("every command in the manual runs") {
  const TempFolder folder;
  fs::create_directory_symlink(source_path("data"), folder / "data");
  Detail stand_in = box();
  colour(stand_in);
  assign_material(
      stand_in, {.name = "brick", .colour_texture = Texture{source_path("docs/images/kiln.png")}});
  stand_in.add_attribute<std::string>(Domain::primitive, "name", {.default_value = "coin"});
  for (const char* name : {"low", "high", "textured", "land", "scene", "level", "road"})
    save(stand_in, folder / (std::string(name) + ".obj"));

  for (const char* name : {"leaf.png", "veins.png"})
    fs::copy(source_path("docs/images/kiln.png"), folder / name);
  folder.write("grow.vfl", "@P.y += 1;");
  save(stand_in, folder / "survey.ply");

  int commands = 0;
  for (const fs::path& page : manual_pages()) {
    if (page.stem() == "steps") continue;  // Its examples have a test of their own.
    for (std::string command : commands_in(page)) {
      CAPTURE(page, command);
      // The editor runs until it is stopped, and has tests of its own.
      if (contains(command, "STEP") || command.starts_with("edit ")) continue;
      // A whole village takes half a minute at the usual number of rays.
      if (contains(command, "village") && contains(command, " bake-ao "))
        command.insert(command.find(" bake-ao ") + 8, " --samples 1");
      const Outcome outcome = run_kiln(command, folder.path());
      INFO(outcome.errors);
      CHECK(outcome.status == 0);
      ++commands;
    }
  }
  CHECK(commands > 10);
}

TEST_CASE("every link in the manual leads to a file, and to a heading if it names one") {
  std::map<fs::path, std::set<std::string>> anchors;
  for (const fs::path& page : manual_pages()) anchors[canonical(page)] = anchors_of(page);
  for (const fs::path& page : manual_pages()) {
    for (const std::string& line : prose_lines(page)) {
      for (std::size_t at = line.find("]("); at < line.size(); at = line.find("](", at + 1)) {
        const std::string link = line.substr(at + 2, line.find(')', at) - at - 2);
        CAPTURE(page, link);
        const std::size_t hash = link.find('#');
        const fs::path file = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
        REQUIRE(exists(file));
        if (hash != std::string::npos)
          CHECK(anchors[canonical(file)].contains(link.substr(hash + 1)));
      }
    }
  }
}

}  // namespace kiln::test
