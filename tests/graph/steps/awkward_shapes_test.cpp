// Shapes that are just large enough to take the paths that keep steps near-linear.
// `tools/bench growth` has the times.

#include <numbers>

#include <fmt/core.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// Triangles that all have the edge from point 0 to point 1.
Detail book_of(int pages) {
  Detail mesh;
  const PointId bottom = mesh.add_point(Vec3::Zero());
  const PointId top = mesh.add_point(Vec3::UnitY());
  for (int i = 0; i < pages; ++i) {
    const auto angle = static_cast<float>(2 * std::numbers::pi * i / pages);
    mesh.add_polygon({bottom, top, mesh.add_point({std::cos(angle), 0.5F, std::sin(angle)})});
  }
  return mesh;
}

/// Boxes in a row, each with a name and a group of that name.
Detail named_boxes(int count) {
  Detail all;
  for (int i = 0; i < count; ++i) {
    Detail one = box({.size = Vec3::Constant(0.5F)});
    transform(one, {.translate = {static_cast<float>(i), 0, 0}});
    const std::string name = fmt::format("box{}", i);
    create_attribute(one, {.name = "name", .domain = Domain::primitive, .text = name});
    make_group(one, {.name = name});
    merge(all, one);
  }
  return all;
}

/// Each face must be in the group of the box that it is on, and not in that of the one before.
void check_groups_follow_boxes(const Detail& mesh) {
  for (const PrimitiveId face : mesh.primitives()) {
    const auto own = std::lround(mesh.get<Vec3>(*mesh.vertices(face).begin(), "P").x());
    REQUIRE(mesh.in_group(face, fmt::format("box{}", own)));
    if (own > 0) REQUIRE(!mesh.in_group(face, fmt::format("box{}", own - 1)));
  }
}

}  // namespace

TEST_CASE("a bevel takes values from the right place on a huge polygon") {
  Detail mesh = cylinder({.columns = 300});
  mesh.add_attribute<Vec3>(Domain::point, "was_at");
  for (const PointId point : mesh.points()) mesh.set(point, "was_at", mesh.position(point));
  bevel(mesh, {.width = 0.05F});
  CHECK(closed_volume(mesh) > 0);
  for (const PointId point : mesh.points())
    REQUIRE((mesh.get<Vec3>(point, "was_at") - mesh.position(point)).norm() < 1e-4F);
}

TEST_CASE("self-intersections tells apart the slivers of a huge polygon and a pole") {
  Detail mesh = cone({.columns = 600});
  CHECK(group_self_intersections(mesh) == 0);
  // It goes through the base alone.
  merge(mesh, polygon({{{0, -0.6F, 0}, {0.1F, -0.6F, 0}, {0, -0.4F, 0}}}));
  CHECK(group_self_intersections(mesh) == 2);
}

TEST_CASE("fill bridges hundreds of holes, in rows or scattered") {
  const float jitter = GENERATE(0.0F, 0.2F);
  Random random(1);
  Detail mesh = grid({.size = {22, 22}, .rows = 1, .columns = 1});
  for (int row = -10; row < 10; ++row) {
    for (int column = -10; column < 10; ++column) {
      Detail hole = grid({.size = {0.5F, 0.5F}, .rows = 1, .columns = 1});
      const Vec3 shift = jitter * random.in_cube().cwiseProduct(Vec3(1, 0, 1));
      transform(hole, {.translate = Eigen::Vector3i(row, 0, column).cast<float>() + shift});
      merge(mesh, hole);
    }
  }
  fill(mesh);
  CHECK(mesh.primitive_count() == 1);
  triangulate(mesh);  // A bridge that crossed anything would make triangles overlap.
  CHECK(std::abs(summarise(mesh).area - (22 * 22 - 400 * 0.25)) < 0.01);
}

TEST_CASE("steps take a hundred faces on one edge") {
  const Detail book = book_of(100);
  Detail mesh = book;
  CHECK(!mesh.opposite(*mesh.vertices().begin()));
  bevel(mesh);
  dissolve(mesh);
  CHECK(mesh.primitive_count() == 100);

  // The spine gets one new point, and each page three.
  mesh = book;
  subdivide(mesh);
  mesh.validate();
  CHECK(mesh.point_count() == book.point_count() + 1 + 3 * 100);

  // The pages that are left out get that point too.
  mesh = book;
  subdivide(mesh, {.group = "10-59"});
  mesh.validate();
  CHECK(mesh.point_count() == book.point_count() + 1 + 3 * 50);
  CHECK(mesh.vertex_count() == 50 * 12 + 50 * 4);
}

TEST_CASE("hundreds of groups follow their faces") {
  Detail mesh = named_boxes(300);
  SECTION("through a shuffle") {
    sort(mesh, {.domain = Domain::primitive, .by = "P.y"});
  }
  SECTION("into levels of detail") {
    add_lods(mesh, {.levels = 2});
    const PrimitiveId last = mesh.primitive_at(mesh.primitive_count() - 1);
    CHECK(mesh.get<std::string>(last, "name") == "box299_LOD2");
    CHECK(mesh.get<int>(last, "lod") == 2);
  }
  SECTION("into shards") {
    CHECK(fracture(mesh, {.count = 2}).pieces >= 300);
  }
  check_groups_follow_boxes(mesh);
}

TEST_CASE("curvature over a ball that holds thousands of edges is still that of the sphere") {
  Detail mesh = icosphere({.frequency = 40});
  bake_curvature(mesh, {.distance = 0.8F, .fit = Fit::points});
  for (const VertexId vertex : mesh.vertices())
    REQUIRE(std::abs(mesh.get<float>(vertex, "curvature") - 2) < 0.005F);
}

TEST_CASE("offset and roof take a disc of hundreds of slivers") {
  const Detail disc = model_of("cone --columns 400 delete --group 400 transform --scale 1,0,1");
  REQUIRE(disc.primitive_count() == 400);
  Detail mesh = disc;
  offset(mesh, {.distance = 0.1F});
  fill(mesh);
  CHECK(std::abs(summarise(mesh).area - std::numbers::pi * 0.6 * 0.6) < 0.002);

  mesh = disc;
  mesh.add_attribute<Vec3>(Domain::point, "was_at");
  for (const PointId point : mesh.points()) mesh.set(point, "was_at", mesh.position(point));
  roof(mesh);
  for (const PointId point : mesh.points()) {
    const Vec3 moved = mesh.position(point) - mesh.get<Vec3>(point, "was_at");
    REQUIRE(std::hypot(moved.x(), moved.z()) < 1e-4F);
  }
}

TEST_CASE("a loop hands on its model only where nothing else needs it") {
  const CookResult result = Graph::from_text(R"({"version": 1, "nodes": {
      "start": {"step": "box"},
      "all": {"step": "repeat", "count": 3, "nodes": {
          "moved": {"step": "transform", "input": "input"},
          "twice": {"step": "merge", "inputs": ["moved", "input"]},
          "more": {"step": "merge", "inputs": ["twice", "start"]}}}}})")
                                .cook();
  CHECK(result.detail.primitive_count() == 6 * 15);
}

TEST_CASE("what cannot be near-linear is refused at a limit") {
  Detail mesh = box();
  for (int i = 1; i < 4096; ++i) mesh.add_attribute<int>(Domain::point, std::to_string(i));
  CHECK(fails_with(ErrorCode::limit_exceeded,
                   [&] { mesh.add_attribute<int>(Domain::point, "more"); }));

  Detail spire = cone({.columns = 10'001});
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { bake_ao(spire); }));

  Detail book = book_of(4097);
  book.add_attribute<float>(Domain::vertex, "by_corner");
  book.add_attribute<float>(Domain::primitive, "by_face");
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { blur(book, {.name = "by_corner"}); }));
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { blur(book, {.name = "by_face"}); }));
}

}  // namespace kiln::test
