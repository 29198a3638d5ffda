#include "harness/harness.hpp"

namespace kiln::test {
namespace {

bool crosses_itself(Detail mesh) {
  return group_self_intersections(mesh) > 0;
}

}  // namespace

TEST_CASE("a chamfered cube has 26 faces and the closed-form volume, however wide") {
  const float width = GENERATE(0.1F, 0.3F, 5.0F);
  Detail cube = box();
  CHECK(bevel(cube, {.width = width}).primitives.size() == 20);
  CHECK(cube.primitive_count() == 26);
  const double w = std::min(width, 0.49F);
  CHECK(closed_volume(cube) == Approx(1 - 6 * w * w * (1 - 2 * w) - 20 * w * w * w / 3));
}

TEST_CASE("a round bevel of a cube lies on the rounded box") {
  Detail cube = box();
  bevel(cube, {.width = 0.2F, .segments = GENERATE(2, 3, 4, 7)});
  CHECK(closed_volume(cube) > 0.85);
  CHECK_FALSE(crosses_itself(cube));
  const Box3 core(Vec3::Constant(-0.3F), Vec3::Constant(0.3F));
  for (const PointId point : cube.points())
    REQUIRE(core.exteriorDistance(cube.position(point)) == Approx(0.2));
}

TEST_CASE("one edge, one rim and all corners of a cube lose what geometry says") {
  Detail cube = box();
  SECTION("an edge") {
    bevel(cube, {.group = cube.vertex_at(0), .width = 0.2F, .segments = 32});
    CHECK(cube.primitive_count() == 6 + 32);
    CHECK(closed_volume(cube) == Approx(1 - 0.04 + 16 * 0.04 * std::sin(std::numbers::pi / 64)));
  }
  SECTION("a rim") {
    bevel(cube, {.group = cube.primitive_at(0), .width = 0.2F});
    CHECK(cube.primitive_count() == 10);
    CHECK(closed_volume(cube) == Approx(0.8 + 0.2 / 3 * (1 + 0.6 + 0.36)));
  }
  SECTION("the corners") {
    bevel(cube, {.at_points = true, .width = 0.3F});
    CHECK(cube.primitive_count() == 14);
    CHECK(closed_volume(cube) == Approx(1 - 8 * 0.027 / 6));
  }
}

TEST_CASE("any choice of edges or points leaves a solid closed, and a sheet in one piece") {
  Random random(GENERATE(range(0U, 12U)));
  Detail notched = box();
  boolean(notched, box_between({0, 0, 0}, {1, 1, 1}), {.op = BooleanOp::subtract});
  for (Detail mesh : {box(), notched, icosphere({.frequency = 1}), cone({.columns = 7}),
                      box({.divisions = {2, 2, 2}}), cylinder({.columns = 5, .open = true})}) {
    const Summary before = summarise(mesh);
    auto edges = select_vertices(mesh, {});
    std::erase_if(edges, [&](VertexId) { return random.below(4) != 0; });
    bevel(mesh, {.group = edges,
                 .at_points = random.below(4) == 0,
                 .angle_degrees = 0,
                 .width = 0.03F,
                 .segments = 1 + static_cast<int>(random.below(4))});
    mesh.validate();
    CHECK(has_simple_faces(mesh));
    CHECK(summarise(mesh).non_manifold_edges == 0);
    CHECK(summarise(mesh).area == Approx(before.area).epsilon(0.08));
    if (before.open_edges == 0) CHECK(closed_volume(mesh) == Approx(before.volume).epsilon(0.02));
  }
}

TEST_CASE("a bevel narrows at the neck of a face, and stays wide elsewhere") {
  Detail mesh = polygon(
      {{{0, 0, 0}, {9, 0, 0}, {9, 4, 0}, {6, 4, 0}, {4.5F, 0.4F, 0}, {3, 4, 0}, {0, 4, 0}}});
  extrude(mesh, {.distance = 3, .back = true});
  bevel(mesh, {.group = "@P.z>1", .width = 0.5F});
  CHECK(closed_volume(mesh) > 0);
  CHECK_FALSE(crosses_itself(mesh));
  CHECK(std::ranges::any_of(mesh.points(), [&](PointId point) {
    return mesh.position(point).isApprox(Vec3(0.5F, 3.5F, 3));
  }));
}

TEST_CASE("a bevel leaves textures in place, and weighted normals keep old faces flat") {
  Detail cube = box();
  const Detail before = cube;
  const Raycaster surface(compile(before));
  bevel(cube, {.segments = GENERATE(1, 3), .weighted_normals = true, .new_group = "bevel"});
  for (const VertexId corner : select_vertices(cube, "!bevel")) {
    const Hit hit = surface.closest_point(cube.get<Vec3>(corner, "P")).value();
    REQUIRE(cube.get<Vec2>(corner, "uv").isApprox(before.interpolate<Vec2>(hit, "uv")));
    REQUIRE(cube.get<Vec3>(corner, "N").isApprox(hit.normal));
  }
  CHECK(compile(cube, {.attributes = {{"N"}}}).vertex_count() == cube.point_count());
  for (const PrimitiveId face : select_primitives(cube, "bevel")) {
    Box2 uvs;
    for (const VertexId corner : cube.vertices(face)) uvs.extend(cube.get<Vec2>(corner, "uv"));
    REQUIRE(uvs.sizes().minCoeff() < 0.11F);
  }
}

TEST_CASE("a bevel keeps its width round drilled holes and along a pipe's joint") {
  Detail plate = box({.size = {3, 0.3F, 1}});
  Detail drills = cylinder({.radius = 0.15F, .height = 2});
  transform(drills, {.translate = {-1, 0, 0}});
  copy(drills, {.count = 3, .translate = {1, 0, 0}});
  boolean(plate, drills, {.op = BooleanOp::subtract, .seam_group = "seam"});
  for (const PointId point : bevel(plate, {.group = "seam", .width = 0.05F}).points) {
    const Vec3 p = plate.position(point);
    if (std::abs(p.y()) > 0.149F)
      REQUIRE(std::hypot(p.x() - std::round(p.x()), p.z()) == Approx(0.2).epsilon(0.01));
  }

  Detail pipes = cylinder();
  Detail branch = cylinder({.radius = 0.3F, .height = 2});
  transform(branch, {.rotate = {90, 0, 0}});
  boolean(pipes, branch, {.seam_group = "seam"});
  const Made fillet = bevel(pipes, {.group = "seam", .width = 0.05F});
  CHECK(closed_volume(pipes) > 0);
  for (const PrimitiveId face : fillet.primitives) {
    Box3 bounds;
    for (const VertexId corner : pipes.vertices(face)) bounds.extend(pipes.get<Vec3>(corner, "P"));
    REQUIRE(bounds.diagonal().norm() > 0.05F);
  }
}

TEST_CASE("a bevel keeps solids closed where they share an edge, and obeys a group of everything") {
  Detail mesh = box();
  boolean(mesh, box_between({0.5F, 0.5F, -0.5F}, {1.5F, 1.5F, 0.5F}));
  bevel(mesh, {.at_points = GENERATE(false, true), .segments = GENERATE(1, 3)});
  CHECK(closed_volume(mesh) > 1.8);
  Detail ball = icosphere();
  CHECK(bevel(ball).primitives.empty());
  CHECK_FALSE(bevel(ball, {.group = "*", .width = 0.01F}).primitives.empty());
}

TEST_CASE("a chamfer between two materials takes one of them all the way round") {
  Detail cube = box();
  const std::string face = std::to_string(GENERATE(range(0, 6)));
  assign_material(cube, {.group = face, .name = "lid"});
  bevel(cube, {.group = cube.primitive_at(std::stoul(face))});
  CHECK(select_primitives(cube, "@material=lid").size() == 5);
}

}  // namespace kiln::test
