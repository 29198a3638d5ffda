#include "base/geometry.hpp"
#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("a slab has its thickness right up to its edges, and a sheet has none") {
  Detail mesh = box({.size = {6, 0.25F, 4}});
  transform(mesh, {.translate = {40, 3, 1}, .rotate = {30, 0, 0}});
  bake_thickness(mesh, {.samples = 64, .distance = 5, .fit = GENERATE(Fit::points, Fit::surface)});
  for (const VertexId vertex : mesh.vertices()) {
    const float rise = std::abs(mesh.get<Vec3>(vertex, "N").y());
    if (rise > 0.8F) CHECK(mesh.get<float>(vertex, "thickness") == Approx(0.25).epsilon(0.005));
    CHECK(mesh.get<float>(vertex, "thickness") <= 5);
  }
  Detail sheet = grid();
  transform(sheet, {.rotate = {30, 20, 50}});
  bake_thickness(sheet, {.samples = 4});
  CHECK(sheet.read_matrix<float>(Domain::point, "thickness").maxCoeff() < 1e-5F);
}

TEST_CASE("thickness passes through a hidden part, and ends at a missing face") {
  Detail mesh = box({.size = {3, 1, 2}, .divisions = {4, 4, 4}});
  if (GENERATE(false, true)) {
    delete_elements(mesh, {.group = "@N.y<-0.5"});
  } else {
    merge(mesh, box({.size = {2, 0.2F, 1.5F}}));
  }
  bake_thickness(mesh, {.samples = 32});
  for (const VertexId vertex : select_vertices(mesh, "@N.y>0.5 ^@P.y<0.4"))
    CHECK(mesh.get<float>(vertex, "thickness") == Approx(1).margin(0.03));
}

TEST_CASE("a sphere's curvature is one over its radius, and negative from inside") {
  const float radius = GENERATE(0.01F, 3.0F);
  const Fit fit = GENERATE(Fit::points, Fit::surface);
  for (Detail mesh : {icosphere({.radius = radius, .frequency = 12}),
                      sphere({.radius = radius, .rows = 24, .columns = 48})}) {
    for (const float sign : {1.0F, -1.0F}) {
      bake_curvature(
          mesh, {.distance = sign > 0 && fit == Fit::points ? radius / 2 : unlimited, .fit = fit});
      const auto values = mesh.read_matrix<float>(Domain::point, "curvature");
      CHECK(values.minCoeff() * radius == Approx(sign).margin(0.04));
      CHECK(values.maxCoeff() * radius == Approx(sign).margin(0.04));
      reverse(mesh);
    }
  }
}

TEST_CASE("a box's edge spreads into a band of the closed-form height") {
  Detail mesh = box({.divisions = {8, 8, 8}});
  bake_curvature(mesh, {.distance = 0.2F, .fit = Fit::points});
  for (const VertexId vertex : mesh.vertices()) {
    const Vec3 place = mesh.get<Vec3>(vertex, "P").cwiseAbs();
    // A quarter turn, halved, times the weight 4r/3 along the edge, over the weight of a disc.
    if (place == Vec3(0.5F, 0.5F, 0))
      CHECK(mesh.get<float>(vertex, "curvature") == Approx(2.0 / 3 / 0.2).epsilon(0.001));
    if (place.sum() == 0.5F) CHECK(mesh.get<float>(vertex, "curvature") == 0);
  }
}

}  // namespace kiln::test
