#include <csignal>
#include <thread>

#include <nlohmann/json.hpp>

#include "support/support.hpp"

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
       {"save", "FILE"},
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
    const Outcome outcome = run_program({KILN_BIN_DIR "/example_" + name}, folder.path());
    CHECK(outcome.status == 0);
    return outcome.output;
  };
  const std::string counts = run("cube");
  CHECK(contains(counts,
                 "smooth: 8 points, 24 vertices, 6 primitives -> 8 render vertices, 36 indices"));
  CHECK(contains(counts,
                 "hard: 8 points, 24 vertices, 6 primitives -> 24 render vertices, 36 indices"));
  CHECK(contains(run("painted_sphere"), "360 frames, 23040 hits"));
  CHECK(contains(run_program({KILN_BIN_DIR "/example_editor", "100"}, folder.path()).output,
                 "mirror matches"));
  run("readme");
  CHECK(contains(run("docs"), "polygon "));
  CHECK(folder.names() ==
        std::vector<std::string>{"cube.png", "data", "kiln.glb", "painted_sphere.png"});

  const std::string page = read_bytes(source_path("docs/cards.md"));
  std::istringstream lines(run("sprite_room"));
  for (std::string line; std::getline(lines, line);) CHECK(contains(page, line));
  CHECK(contains(lines.str(), "planes: 0 wrong"));
}

}  // namespace kiln::test
