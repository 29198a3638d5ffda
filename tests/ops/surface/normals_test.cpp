#include "base/geometry.hpp"
#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("a cube's normals do not depend on its scale or on how its faces are divided") {
  const float scale = GENERATE(1e-12F, 1.0F, 1e12F);
  Detail cube = box({.size = Vec3::Constant(scale)});
  if (GENERATE(false, true)) triangulate(cube);
  CHECK(compute_normals(cube, {GENERATE(90.0F, 180.0F)}).domain == Domain::point);
  cube.validate();
  CHECK_FALSE(cube.has_attribute(Domain::vertex, "N"));
  for (const PointId point : cube.points()) {
    CHECK(cube.get<Vec3>(point, "N").isApprox((cube.position(point) / scale).normalized()));
  }
  CHECK(compute_normals(cube, {89}).domain == Domain::vertex);
  CHECK_FALSE(cube.has_attribute(Domain::point, "N"));
  for (const Vec3& normal : cube.read<Vec3>(Domain::vertex, "N"))
    CHECK(normal.cwiseAbs().sum() == Approx(1));
}

TEST_CASE("smooth normals match a plain sum in double, reflex corners included") {
  using impl::Vec3d;
  Random random(1);
  Detail mesh = sphere({.radius = 10});
  for (const PointId point : mesh.points())
    mesh.set_position(point, mesh.position(point) + 0.1F * random.in_cube());
  const PrimitiveId notched = mesh.primitive_at(250);
  const auto v = mesh.vertices(notched);
  const PointId notch = mesh.add_point((mesh.get<Vec3>(v[0], "P") + mesh.get<Vec3>(v[2], "P")) / 2);
  mesh.add_polygon({mesh.point(v[0]), mesh.point(v[1]), notch});
  mesh.set_position(notch, mesh.position(notch) * 1.02F);
  mesh.insert_vertex(notched, 1, notch);

  std::vector<Vec3d> sums(mesh.point_count(), Vec3d::Zero());
  const auto at = [&](VertexId vertex) -> Vec3d {
    return mesh.get<Vec3>(vertex, "P").cast<double>();
  };
  for (const VertexId vertex : mesh.vertices()) {
    const auto corners = mesh.vertices(mesh.primitive(vertex));
    const Vec3d normal = impl::polygon_normal(corners.size(), [&](std::size_t i) {
                           return at(corners[i]);
                         }).normalized();
    const Vec3d out = at(mesh.next(vertex)) - at(vertex);
    const Vec3d back = at(mesh.previous(vertex)) - at(vertex);
    const double angle = std::atan2(out.cross(back).norm(), out.dot(back));
    sums[mesh.point(vertex).slot] +=
        normal * (out.cross(back).dot(normal) < 0 ? 2 * impl::pi - angle : angle);
  }
  REQUIRE(compute_normals(mesh, {GENERATE(120.0F, 180.0F)}).domain == Domain::point);
  for (const PointId point : mesh.points()) {
    REQUIRE(
        mesh.get<Vec3>(point, "N").isApprox(sums[point.slot].normalized().cast<float>(), 1e-5F));
  }
}

TEST_CASE("a cusp splits only the edges that are sharper") {
  Detail mesh = torus({.rows = 4, .columns = 40});
  mesh.remove_attribute(Domain::vertex, "uv");
  compute_normals(mesh, {40});
  CHECK(compile(mesh).vertex_count() == 2 * mesh.point_count());
  Detail flat = grid();
  CHECK(compute_normals(flat, {0}).domain == Domain::point);
}

TEST_CASE("a fin on a non-manifold edge leaves the sheet smooth") {
  Detail mesh = grid({.rows = 1, .columns = 2});
  mesh.remove_attribute(Domain::vertex, "uv");
  mesh.add_polygon({mesh.point_at(1), mesh.point_at(4), mesh.add_point({0, 1, 0})});
  compute_normals(mesh, {30});
  CHECK(compile(mesh).vertex_count() == 6 + 3);
}

TEST_CASE("normals have unit length on any mesh") {
  Detail mesh = random_mesh(GENERATE(range(0U, 5U)));
  add_outline(mesh, {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}});
  compute_normals(mesh, {GENERATE(0.0F, 60.0F, 180.0F)});
  mesh.validate();
  for (const VertexId vertex : mesh.vertices())
    REQUIRE(mesh.get<Vec3>(vertex, "N").norm() == Approx(1));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { compute_normals(mesh, {181}); }));
}

}  // namespace kiln::test
