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

}  // namespace kiln::test
