#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("picking on a cube finds what faces the camera, and agrees with the renderer") {
  Viewport viewport{{.eye = Vec3(2, 1.5F, 3), .target = Vec3::Zero()}, 200, 150};
  if (GENERATE(false, true)) viewport.camera.ortho_height = 2;
  const Detail cube = box();
  const Raycaster rays(compile(cube));
  const Image image =
      render(rays.snapshot(), {.width = 200, .height = 150, .camera = viewport.camera});
  int disagreements = 0;
  for (int i = 0; i < 200 * 150; i += 7) {
    const int x = i % 200;
    const int y = i / 200;
    const bool is_drawn = image.at(x, y) != image.at(0, 0);
    disagreements +=
        pick_primitive(rays, viewport, Vec2(x + 0.5, y + 0.5)).has_value() != is_drawn ? 1 : 0;
  }
  CHECK(disagreements < 50);

  const Vec3 hidden = Vec3::Constant(-0.5F);
  for (const PointId point : cube.points()) {
    const Vec2 cursor = pixel_of(viewport, cube.position(point)).value() + Vec2(1, -1);
    CHECK(pick_point(cube, rays, viewport, cursor, {3}).has_value() ==
          (cube.position(point) != hidden));
    CHECK(pick_point(cube, rays, viewport, cursor, {3, true}) == point);
  }
  for (const VertexId edge : cube.vertices()) {
    const Vec3 from = cube.get<Vec3>(edge, "P");
    const Vec3 to = cube.get<Vec3>(cube.next(edge), "P");
    const auto found = pick_edge(cube, rays, viewport,
                                 pixel_of(viewport, 0.7F * from + 0.3F * to).value(), {0.5F});
    REQUIRE(found.has_value() == (from != hidden && to != hidden));
    if (!found) continue;
    CHECK((found->edge == edge || found->edge == cube.opposite(edge)));
    CHECK(found->t == Approx(found->edge == edge ? 0.3 : 0.7).margin(1e-3));
  }
  const std::vector<Vec2> everything = box_lasso({300, 300}, {-100, -100});
  CHECK(lasso_points(cube, rays, viewport, everything).size() == 7);
  CHECK(lasso_primitives(cube, rays, viewport, everything).size() == 3);
  CHECK(lasso_primitives(cube, rays, viewport, everything, {.include_hidden = true}).size() == 6);
  CHECK(lasso_points(cube, rays, viewport, {}).empty());
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { pick_primitive(rays, {}, Vec2::Zero()); }));
}

TEST_CASE(
    "a concave lasso holds what it should, and an edge that passes the camera can be picked") {
  Detail sheet = grid({.rows = 10, .columns = 10});
  const Raycaster rays(compile(sheet));
  const Viewport above{
      {.eye = Vec3(0, 5, 0), .target = Vec3::Zero(), .ortho_height = 1.1F}, 11, 11};
  const std::vector<Vec2> ell{{0, 0}, {2, 0}, {2, 9}, {11, 9}, {11, 11}, {0, 11}};
  CHECK(lasso_points(sheet, rays, above, ell).size() == 40);

  const Detail rail = polyline({{{0, -1, 50}, {0, -1, -50}}});
  const Viewport along{{.eye = Vec3::Zero(), .target = -Vec3::UnitZ()}, 100, 100};
  const auto found =
      pick_edge(rail, Raycaster(compile(rail)), along, pixel_of(along, {0, -1, -10}).value());
  CHECK(found.value().t == Approx(0.6));
}

TEST_CASE("an updated Raycaster answers as a new one does, and its copies stay as they were") {
  Random random(5);
  Detail mesh = torus({.rows = 90, .columns = 100});
  const Vec3 offset = Vec3::Constant(GENERATE(0.0F, 100.0F));
  transform(mesh, {.translate = offset});
  Compiler compiler;
  Raycaster rays(compiler.compile(mesh));
  std::optional<Raycaster> copy;
  for (int turn = 0; turn < 12; ++turn) {
    const auto faces = select_primitives(mesh, {});
    const PrimitiveId face = faces[random.below(faces.size())];
    if (turn == 4) mesh.reverse(face);
    if (turn == 6) extrude(mesh, {.group = faces[0] == face ? faces[1] : faces[0]});
    if (turn == 8) copy = rays;
    transform(mesh, {.group = face, .translate = random.in_cube() * (turn == 10 ? 300 : 1)});
    rays.update(compiler.compile(mesh));
    const Raycaster fresh(compile(mesh));
    for (int i = 0; i < 50; ++i) {
      const Vec3 from = offset + 2 * random.in_cube();
      const Vec3 goal = i % 2 == 0 ? Vec3(offset + random.in_cube() / 2)
                                   : mesh.get<Vec3>(mesh.vertices(face)[0], "P");
      const Ray ray{from, goal - from + random.in_cube() / 100};
      REQUIRE(rays.first_hit(ray).value_or(Hit()).triangle ==
              fresh.first_hit(ray).value_or(Hit()).triangle);
      REQUIRE(rays.closest_point(from)->distance ==
              Approx(fresh.closest_point(from)->distance).margin(1e-4));
    }
  }
  CHECK(contents(copy->snapshot()) != contents(rays.snapshot()));
}

TEST_CASE("a Raycaster recovers from a point that was not finite") {
  Detail mesh = grid({.rows = 4, .columns = 4});
  Raycaster rays{Snapshot()};
  for (const float height :
       {0.0F, std::numeric_limits<float>::quiet_NaN(), 0.0F, unlimited, 0.1F}) {
    mesh.set_position(mesh.point_at(12), {0, height, 0});
    rays.update(compile(mesh));
    CHECK(rays.any_hit({{0.05F, 1, 0.02F}, {0, -1, 0}}) == std::isfinite(height));
    CHECK(rays.any_hit({{0.4F, 1, 0.45F}, {0, -1, 0}}));
  }
}

}  // namespace kiln::test
