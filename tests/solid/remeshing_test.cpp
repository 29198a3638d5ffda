#include <numbers>

#include <fmt/core.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

constexpr double ball_volume = 4 * std::numbers::pi / 3;

/// Requires that it is closed, and that just two faces have each edge.
double manifold_volume(const Detail& mesh) {
  CHECK(summarise(mesh).non_manifold_edges == 0);
  return closed_volume(mesh);
}

double share_of_edges_within(const Detail& mesh, float low, float high) {
  double count = 0;
  for (const PrimitiveId face : mesh.primitives()) {
    const std::vector<std::uint32_t> points = point_slots(mesh, face);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float length =
          (mesh.positions()[points[i]] - mesh.positions()[points[(i + 1) % points.size()]]).norm();
      count += length > low && length < high ? 1 : 0;
    }
  }
  return count / static_cast<double>(mesh.vertex_count());
}

}  // namespace

TEST_CASE("voxel remeshing gives the volumes of closed forms") {
  const auto volume = [](const std::string& line) { return manifold_volume(model_of(line)); };
  const std::string turned = " transform --rotate 17,29,41 --translate 300,-20,7";
  CHECK(volume("box" + turned + " voxel-remesh --voxel-size 0.05 --sharp") ==
        Approx(1).epsilon(0.002));
  CHECK(volume("box box transform --translate 0.5,0.5,0.5 merge voxel-remesh --voxel-size 0.07 "
               "--sharp") == Approx(1.875).epsilon(0.002));
  CHECK(volume("box reverse voxel-remesh --voxel-size 0.07 --sharp") == Approx(1).epsilon(0.002));
  // Steiner's formula.
  CHECK(volume("box voxel-remesh --voxel-size 0.06 --offset 0.2") ==
        Approx(1 + 6 * 0.2 + 3 * std::numbers::pi * 0.04 + ball_volume * 0.008).epsilon(0.01));
  CHECK(volume("grid voxel-remesh --voxel-size 0.05 --offset 0.2") ==
        Approx(2 * 0.2 + 2 * std::numbers::pi * 0.04 + ball_volume * 0.008).epsilon(0.01));
  // The faces that are buried leave no hollows.
  CHECK(volume("box box transform --translate 0.5,0,0 merge voxel-remesh --voxel-size 0.06 "
               "--offset -0.2 --sharp") == Approx(1.1 * 0.36).epsilon(0.02));
  // Blending fills each of the four valleys of a cross with what a quarter circle leaves of its
  // square.
  const double filled = volume(
                            "box --size 3,2,1 box --size 1,2,3 merge voxel-remesh --voxel-size 0.1 "
                            "--blend 0.4 --sharp") -
                        10;
  CHECK(filled == Approx(4 * 2 * 0.16 * (1 - std::numbers::pi / 4)).epsilon(0.25));
}

TEST_CASE("voxel remeshing closes holes, and makes any soup manifold") {
  CHECK(manifold_volume(model_of("box delete --group 0 voxel-remesh --voxel-size 0.05 --sharp")) ==
        Approx(1).epsilon(0.1));
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Detail noisy =
        model_of(fmt::format("sphere noise --amplitude 0.6 --frequency 9 --seed {}", seed));
    voxel_remesh(noisy, {.voxel_size = 0.09F, .sharp = seed % 2 == 0});
    CHECK(manifold_volume(noisy) > 0);
    CHECK(has_simple_faces(noisy));
  }
  const auto folder = corpus();
  if (!folder) return;
  Detail bunny = load(*folder / "models/stanford-bunny.obj").detail;
  Detail capped = bunny;
  cap_holes(capped);
  voxel_remesh(bunny, {.voxel_size = 0.003F});
  CHECK(summarise(bunny).volume == Approx(summarise(capped).volume).epsilon(0.005));
  CHECK(summarise(bunny).open_edges + summarise(bunny).non_manifold_edges == 0);
}

TEST_CASE("a size that would pass the limits is refused, with one that fits") {
  Detail mesh = box();
  mesh.set_limits({.elements = 20'000});
  const std::string before = contents(mesh);
  for (const bool is_voxels : {true, false}) {
    const auto run = [&](Detail& own, float size) {
      is_voxels ? voxel_remesh(own, {.voxel_size = size}) : remesh(own, {.edge_length = size});
    };
    const Error error = error_of([&] { run(mesh, 1e-4F); }).value();
    CHECK(error.code() == ErrorCode::limit_exceeded);
    CHECK((contents(mesh) == before));
    const std::string text = error.what();
    Detail fitting = mesh;
    run(fitting, std::stof(text.substr(text.find(' ', text.find("--")))));
    CHECK(fitting.primitive_count() > 500);
  }
}

TEST_CASE("remeshing gives even triangles on the same surface") {
  Detail ball = sphere({.radius = 1, .rows = 40, .columns = 80});
  remesh(ball, {.edge_length = 0.15F});
  CHECK(manifold_volume(ball) == Approx(ball_volume).epsilon(0.015));
  CHECK(share_of_edges_within(ball, 0.1F, 0.21F) > 0.98);
  for (const PointId point : ball.points())
    REQUIRE(ball.position(point).norm() == Approx(1).epsilon(0.003));

  Detail graded = model_of("grid --size 4,1 vex f@size=@P.x>0?2:1");
  remesh(graded, {.edge_length = 0.08F, .scale_by = "size"});
  CHECK(summarise(graded).area == Approx(4));
  const auto count = [&](const char* group) {
    return static_cast<double>(select_points(graded, group).size());
  };
  CHECK(count("@P.x<-0.5") / count("@P.x>0.5") == Approx(3.6).epsilon(0.25));
}

TEST_CASE("remeshing keeps hard edges, seams, material borders, and what is not selected") {
  Detail block =
      model_of("box --size 2,1,0.5 transform --rotate 10,20,30 remesh --edge-length 0.13");
  CHECK(manifold_volume(block) == Approx(1).epsilon(1e-5));
  CHECK(summarise_uv(block).coverage == Approx(6).epsilon(1e-4));
  CHECK(summarise_uv(block).charts == 6);
  check_sound(block);

  Detail sheet = model_of(
      "grid --rows 4 --columns 4 material --group 5-6 --name red remesh --edge-length 0.07");
  delete_elements(sheet, {.group = "!@material=red"});
  CHECK(summarise(sheet).area == Approx(0.125));

  Detail part = model_of("box remesh --group 0 --edge-length 0.2");
  CHECK(manifold_volume(part) == Approx(1));
  CHECK(part.primitive_count() > 45);
  check_sound(part);
  CHECK(model_of("cone remesh --edge-length 0.3").primitive_count() < 130);

  const auto folder = corpus();
  if (!folder) return;
  Detail spot = load(*folder / "models/spot_quadrangulated.obj").detail;
  const UvSummary before = summarise_uv(spot);
  remesh(spot, {.edge_length = 0.025F});  // Half the thickness of its tail.
  CHECK(manifold_volume(spot) == Approx(0.718).epsilon(0.02));
  CHECK(summarise_uv(spot).charts == before.charts);
  CHECK(summarise_uv(spot).coverage == Approx(before.coverage).epsilon(0.005));
}

}  // namespace kiln::test
