#include <csignal>
#include <thread>

#include <nlohmann/json.hpp>

#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("steps run left to right over a stack") {
  const TempFolder folder;
  const Outcome outcome = run_kiln(
      "--threads 1 --quiet sphere box --size=1,2,3 triangulate save 'a b.obj' "
      "render a.png --eye -3,2,-4 --size 8,8 load 'a b.obj' info --json",
      folder.path());
  REQUIRE(outcome.status == 0);
  CHECK(outcome.errors.empty());
  const auto info = nlohmann::json::parse(outcome.output);
  CHECK(info["primitives"].get<int>() == 12);
  CHECK(info["open_edges"].get<int>() == 0);
  CHECK(info["volume"].get<double>() == Approx(6));
  CHECK(info["bounds"]["max"][2].get<double>() == 1.5);
  CHECK(info["attributes"].size() == 3);
  CHECK(contains(run_kiln("box info", ".").output, "volume               1\n"));
}

TEST_CASE("a wrong call is refused before any step runs") {
  const auto [line, message] = GENERATE(table<std::string, std::string>(
      {{"normal", "did you mean 'normals'?"},
       {"bake-ao --sample 3", "did you mean '--samples'?"},
       {"bake-ao -samples 3", "is spelled --samples"},
       {"bake-ao --samples 2.5", "--samples must be a whole number from 1 to 1048576, not '2.5'"},
       {"bake-ao --distance nan", "--distance must be a number above 0"},
       {"normals --cusp", "--cusp"},
       {"normals --cusp 1 --cusp 2", "--cusp"},
       {"render a.png --size 100", "2 whole numbers"},
       {"render a.png --fov 40 --ortho 2", "not both"},
       {"render a.jpg", ".png"},
       {"render-state --zwrite", "--zwrite needs a value"},
       {"render-state --queue late", "must be one of"},
       {"colour 1,0,0", "follows no option"},
       {"save", "FILE"},
       {"revolve --segments 2", "at least 3 segments"},
       {"revolve --degrees 0", "above 0 and at most 360"},
       {"sort --domain vertex", "one of point|primitive"},
       {"mirror --normal 0,0,0", "--normal must not be zero"},
       {"extrude --back --distance -1", "with a back"},
       {"bend --toward y", "must differ"},
       {"capsule --height 0.1", "twice the radius"},
       {"polygon --points 0,0,0", "at least 3 corners"},
       {"delete --group @P.y", "is not a test"},
       {"delete --group @P.y>high", "needs a number"},
       {"wrangle P.y=nois(1)", "column 5"},
       {"create-attribute --name P --domain vertex", "only be a point attribute"},
       {"bake-curvature --refine 0.1", "needs a distance"},
       {"bake-light --point-lights 0,0,0,-1,0,0", "colour must be at least 0"},
       {"sample-texture --refine 0.1", "needs the surface fit"},
       {"save a.stl --encoding big-endian", "binary or text"},
       {"save a.glb --route Cd=NORMAL", "TEXCOORD_0 to"},
       {"normals --quiet", "before the first step"},
       {"save a.xyz", ".obj, .glb, .gltf, .ply"}}));
  const TempFolder folder;
  const Outcome outcome = run_kiln("box save early.obj " + line, folder.path());
  INFO(outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, message));
  CHECK(folder.names().empty());
}

TEST_CASE("help, failed steps and missing input have their own statuses") {
  CHECK(contains(run_kiln("--help", ".").output, "bake-ao"));
  CHECK(contains(run_kiln("help normals", ".").output, "default 60"));
  CHECK(run_kiln("sphere --help", ".").output == run_kiln("help sphere", ".").output);
  CHECK(contains(run_kiln("box sphere info", ".").errors, "never used"));
  CHECK(contains(run_kiln("box colour --colour 1,0,0 bake-ao", ".").errors, "--combine multiply"));
  CHECK(run_kiln("", ".").status == 2);
  CHECK(run_kiln("info", ".").status == 2);
  const Outcome missing = run_kiln("load missing.obj info", ".");
  CHECK(missing.status == 1);
  CHECK(missing.output.empty());
  CHECK(contains(missing.errors, "missing.obj"));
}

TEST_CASE("an interruption during a save leaves no file") {
  const TempFolder folder;
  const Outcome outcome =
      run_kiln("torus --rows 1200 --columns 1200 save big.obj", folder.path(), [&](int process) {
        for (int i = 0; i < 60'000 && folder.names().empty(); ++i)
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        kill(process, SIGINT);
      });
  CHECK(outcome.status == -SIGINT);
  CHECK(folder.names().empty());
}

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

TEST_CASE("every command in the manual runs, and every link leads to a file") {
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

  std::vector<fs::path> pages{source_path("README.md")};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    // The examples in the reference of steps have a test of their own.
    if (entry.is_regular_file() && entry.path().stem() != "steps") pages.push_back(entry);
  }
  int commands = 0;
  bool is_code = false;
  for (const fs::path& page : pages) {
    std::istringstream lines(read_bytes(page));
    for (std::string line; std::getline(lines, line);) {
      CAPTURE(page, line);
      if (line.starts_with("```")) is_code = !is_code;
      for (std::size_t at = line.find("]("); !is_code && at < line.size();
           at = line.find("](", at + 1))
        CHECK(exists(page.parent_path() /
                     line.substr(at + 2, line.find_first_of("#)", at) - at - 2)));
      if (!line.starts_with("    kiln ") && !line.starts_with("    build/release/bin/kiln "))
        continue;
      // The editor runs until it is stopped, and has tests of its own.
      if (contains(line, "STEP") || contains(line, "kiln edit ")) continue;
      for (std::string more; line.ends_with('\\') && std::getline(lines, more);)
        line.replace(line.size() - 1, 1, more.substr(more.find_first_not_of(' ')));
      // A whole village takes half a minute at the usual number of rays.
      if (contains(line, "village") && contains(line, " bake-ao "))
        line.insert(line.find(" bake-ao ") + 8, " --samples 1");
      const Outcome outcome = run_kiln(line.substr(line.find("kiln ") + 5), folder.path());
      INFO(outcome.errors);
      CHECK(outcome.status == 0);
      ++commands;
    }
  }
  CHECK(commands > 10);
}

}  // namespace kiln::test
