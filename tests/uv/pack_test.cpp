#include <set>

#include "uv/layout_checks.hpp"

namespace kiln::test {
namespace {

/// Star-shaped polygons, whose coordinates are their positions and so all lie on each other.
Detail stars(std::uint32_t seed, int count) {
  Random random(seed);
  Detail mesh;
  for (int i = 0; i < count; ++i) {
    std::vector<Vec3> corners(5 + random.below(6));
    const float size = random.between(0.2F, 1);
    for (std::size_t k = 0; k < corners.size(); ++k) {
      const auto angle = static_cast<float>(2 * std::numbers::pi * static_cast<double>(k) /
                                            static_cast<double>(corners.size()));
      corners[k] = size * random.between(0.4F, 1) * Vec3(std::cos(angle), std::sin(angle), 0);
      corners[k].z() = static_cast<float>(i);
    }
    add_outline(mesh, corners);
  }
  mesh.add_attribute<Vec2>(Domain::vertex, "uv");
  for (const VertexId vertex : mesh.vertices())
    mesh.set(vertex, "uv", Vec2(mesh.get<Vec3>(vertex, "P").head<2>()));
  return mesh;
}

/// Along the farther axis, between a corner of one star and a side of another.
float least_gap(const std::vector<LaidTriangle>& triangles) {
  float least = unlimited;
  for (const LaidTriangle& a : triangles) {
    for (const LaidTriangle& b : triangles) {
      if (a.places[0].z() == b.places[0].z() || a.box.exteriorDistance(b.box) > 2 * least) continue;
      for (std::size_t i = 0; i < 9; ++i) {
        // It is least at an end, or where it is the same along both axes.
        const Vec2 start = b.uvs[i / 3] - a.uvs[i % 3];
        const Vec2 way = b.uvs[(i / 3 + 1) % 3] - b.uvs[i / 3];
        for (const float t :
             {0.0F, -start.sum() / way.sum(), (start.y() - start.x()) / (way.x() - way.y())}) {
          if (t >= 0 && t <= 1) least = std::min(least, (start + t * way).cwiseAbs().maxCoeff());
        }
      }
    }
  }
  return least;
}

}  // namespace

TEST_CASE("packed charts keep their shapes, and are the padding apart") {
  for (const int padding : {1, 2, 5}) {
    CAPTURE(padding);
    Detail mesh = stars(padding, 20);
    const UvResult result = pack_uv(mesh, {.size = 128, .padding = padding});
    check_layout(mesh);
    const UvSummary summary = summarise_uv(mesh);
    CHECK(summary.charts == 20);
    CHECK(std::abs(summary.coverage - result.coverage) < 1e-5);
    CHECK(summary.area_stretch < 1.0001);
    CHECK(summary.angle_stretch < 1.0001);
    const float gap = 128 * least_gap(laid_triangles(mesh));
    CHECK(gap > static_cast<float>(padding) - 0.001F);
    CHECK(gap < static_cast<float>(padding) + 0.6F);
  }
}

TEST_CASE("a small chart is packed into the hole of a large one") {
  Detail mesh = model_of(
      "grid --rows 3 --columns 3 delete --group 4 grid --size 0.25,0.25 transform --translate "
      "0,1,0 merge unwrap");
  CHECK(pack_uv(mesh, {.size = 256, .padding = 2}).coverage > 0.93);
  check_layout(mesh);
}

TEST_CASE("charts turn only as they may, and mirrored ones stay so") {
  const Detail before = stars(4, 8);
  for (const ChartTurn turn : {ChartTurn::none, ChartTurn::quarters}) {
    Detail mesh = before;
    for (const VertexId vertex : mesh.vertices())
      mesh.set(vertex, "uv", Vec2(mesh.get<Vec2>(vertex, "uv").reverse()));
    const std::vector<LaidTriangle> old = laid_triangles(mesh);
    pack_uv(mesh, {.size = 64, .turn = turn});
    const std::vector<LaidTriangle> packed = laid_triangles(mesh);
    for (std::size_t i = 0; i < old.size(); ++i) {
      const float cosine = (old[i].uvs[1] - old[i].uvs[0])
                               .normalized()
                               .dot((packed[i].uvs[1] - packed[i].uvs[0]).normalized());
      CHECK(std::abs(cosine - (turn == ChartTurn::none ? 1 : std::round(cosine))) < 1e-3);
    }
    CHECK(summarise_uv(mesh).flipped == old.size());
    CHECK(summarise_uv(mesh).overlap == 0);
  }
}

TEST_CASE("a given density takes as many pages as it needs") {
  Detail mesh = model_of("box copy --count 4 --translate 2,0,0");
  const UvResult result = pack_uv(mesh, {.size = 64, .texels_per_unit = 30});
  CHECK(result.pages == 6);  // Four faces on each.
  std::set<int> pages;
  for (const LaidTriangle& each : laid_triangles(mesh)) {
    CHECK(std::abs(each.area() * 64 * 64 - 450) < 0.01);
    pages.insert(static_cast<int>(each.box.center().x()));
  }
  CHECK(pages.size() == 6);
  CHECK(count_overlaps(laid_triangles(mesh)) == 0);
  CHECK(
      contains(error_of([&] { pack_uv(mesh, {.size = 64, .texels_per_unit = 63}); }).value().what(),
               "larger than a page"));
}

TEST_CASE("a layout is measured as its closed form has it") {
  const UvSummary cube = summarise_uv(model_of("box --size 1,1,4"));
  CHECK(cube.charts == 6);
  CHECK(std::abs(cube.coverage - 6) < 1e-6);
  CHECK(cube.overlap == 1);
  CHECK(std::abs(cube.seam_length - 24) < 1e-5);
  CHECK(std::abs(cube.area_stretch - (16 * 4.0 / 3 + 2 * 3) / 18) < 1e-6);
  CHECK(std::abs(cube.angle_stretch - (16 * 4 + 2) / 18.0) < 1e-6);

  const TempFolder folder;
  const Outcome outcome = run_kiln(
      "torus unwrap --attribute uv2 --size 64 info render a.png --uv uv2 --size 64,64 "
      "render b.png --checker --size 64,64",
      folder.path());
  CHECK(contains(outcome.output, "uv: 1 charts, 100.0% coverage"));
  CHECK(contains(outcome.output, "uv2: "));
  CHECK(load_image(folder / "a.png").pixels != load_image(folder / "b.png").pixels);
  CHECK(contains(run_kiln("box render a.png --uv uv3", folder.path()).errors,
                 "unwrap --attribute uv3"));
}

TEST_CASE("a projection with a size repeats alike on models of any size") {
  for (const float side : {1.0F, 10.0F}) {
    for (const Projection projection : {Projection::box, Projection::planar}) {
      Detail mesh = projection == Projection::box ? box({.size = Vec3::Constant(side)})
                                                  : grid({.size = {side, side}});
      project_uv(mesh, {.projection = projection, .size = 2});
      CHECK(std::abs(summarise_uv(mesh).coverage / summarise(mesh).area - 0.25) < 1e-5);
    }
  }
  // Twelve repeats are the nearest whole number to pi / 0.26.
  Detail tube = cylinder({.open = true});
  project_uv(tube, {.projection = Projection::cylindrical, .size = 0.26F});
  CHECK(std::abs(summarise_uv(tube).coverage - 12 / 0.26) < 1e-3);
}

}  // namespace kiln::test
