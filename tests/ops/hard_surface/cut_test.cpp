#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// A prism on a comb, whose sections are concave or in several parts.
Detail comb() {
  Detail mesh = polygon({{{0, 0, 0},
                          {5, 0, 0},
                          {5, 3, 0},
                          {4, 3, 0},
                          {4, 1, 0},
                          {3, 1, 0},
                          {3, 2, 0},
                          {2, 2, 0},
                          {2, 1, 0},
                          {1, 1, 0},
                          {1, 3, 0},
                          {0, 3, 0}}});
  extrude(mesh, {.distance = 1, .back = true});
  return mesh;
}

}  // namespace

TEST_CASE("capped sides are closed, and have the volumes that a boolean with a large box gives") {
  Random random(GENERATE(1U, 2U, 3U));
  Detail hollow = box();
  boolean(hollow, sphere({.radius = 0.4F, .rows = 6, .columns = 8}), {.op = BooleanOp::subtract});
  for (const Detail& solid : {torus(), comb(), hollow}) {
    const Vec3 normal = random.in_cube().normalized();
    const Vec3 origin = summarise(solid).bounds.center() + 0.1F * random.in_cube();
    Detail half = box_between({-9, 0, -9}, {9, 9, 9});
    for (const PointId point : half.points())
      half.set_position(
          point, origin + Quat::FromTwoVectors(Vec3::UnitY(), normal) * half.position(point));
    boolean(half, solid, {.op = BooleanOp::intersect});
    const double whole = summarise(solid).volume;
    const std::array volumes{summarise(half).volume, whole - summarise(half).volume, whole};
    for (const int keep : {0, 1, 2}) {
      Detail mesh = solid;
      clip(mesh,
           {.normal = normal, .origin = origin, .keep = static_cast<ClipKeep>(keep), .cap = true});
      CHECK(closed_volume(mesh) == Approx(volumes[keep]).epsilon(1e-4));
      CHECK(summarise(mesh).non_manifold_edges == 0);
      CHECK(has_simple_faces(mesh));
    }
  }
}

TEST_CASE("a plane through faces and corners cuts cleanly") {
  const auto [height, above] =
      GENERATE(table<float, double>({{0, 10}, {1, 5}, {1.5F, 3.5}, {2, 2}, {3, 0}}));
  for (const ClipKeep keep : {ClipKeep::above, ClipKeep::below}) {
    Detail mesh = comb();
    clip(mesh, {.origin = {0, height, 0}, .keep = keep, .cap = true});
    CHECK(closed_volume(mesh) == Approx(keep == ClipKeep::above ? above : 10 - above));
    CHECK(summarise(mesh).non_manifold_edges == 0);
  }
}

TEST_CASE("a cap round a hole has the area of the section, flat normals and a group") {
  Detail mesh = torus();
  const Made caps = clip(mesh, {.keep = ClipKeep::below, .cap = true, .cap_group = "cap"});
  CHECK(caps.primitives.size() == 2);
  for (const VertexId corner : select_vertices(mesh, "cap"))
    REQUIRE(mesh.get<Vec3>(corner, "N") == Vec3::UnitY());
  delete_elements(mesh, {.group = "!cap"});
  const double ring = 16 * std::sin(std::numbers::pi / 16) * (0.49 - 0.09);
  CHECK(summarise(mesh).area == Approx(ring));

  Detail section = torus();
  CHECK(slice(section).primitives.size() == 2);
  section.validate();
  CHECK(section.point_count() == 64);
  fill(section);
  CHECK(summarise(section).area == Approx(ring));
}

TEST_CASE("clipping a part opens no crack, and polylines and clouds are clipped too") {
  Detail mesh = box();
  clip(mesh, {.group = "@N.x>0.5", .keep = ClipKeep::both});
  CHECK(closed_volume(mesh) == Approx(1));
  CHECK(mesh.primitive_count() == 7);

  Detail wave = polyline({{{0, -1, 0}, {1, 1, 0}, {2, 0, 0}, {3, -1, 0}, {4, 1, 0}}});
  wave.add_point({0, -5, 0});
  clip(wave);
  CHECK(wave.primitive_count() == 2);
  CHECK(wave.point_count() == 5);

  Detail sheet = grid();
  CHECK(slice(sheet, {.normal = Vec3::UnitX(), .origin = {0.03F, 0, 0}}).primitives.size() == 1);
  CHECK(sheet.point_count() == 11);
}

TEST_CASE("a loop cut goes round a ring at one height, and rings that cross make a grid") {
  Detail mesh = cylinder({.columns = 8});
  const auto corners = select_vertices(mesh, {});
  const VertexId upright = *std::ranges::find_if(corners, [&](VertexId corner) {
    return mesh.get<Vec3>(corner, "P").y() != mesh.get<Vec3>(mesh.next(corner), "P").y();
  });
  const double volume = summarise(mesh).volume;
  const Made made = loop_cut(mesh, {.group = upright, .position = 0.25F, .new_group = "loop"});
  CHECK(closed_volume(mesh) == Approx(volume));
  REQUIRE(made.points.size() == 8);
  for (const PointId point : made.points)
    CHECK(mesh.position(point).y() == mesh.position(made.points[0]).y());
  CHECK(std::abs(mesh.position(made.points[0]).y()) == 0.25F);
  CHECK(select_vertices(mesh, "loop").size() == 16);

  Detail cube = box();
  loop_cut(cube, {.cuts = 2});
  CHECK(closed_volume(cube) == Approx(1));
  CHECK(cube.primitive_count() == 54);
  CHECK(compile(cube).vertex_count() == 6 * 16);
}

TEST_CASE("a shell closes a sheet on the side asked for, and hollows a solid") {
  const bool outward = GENERATE(false, true);
  Detail sheet = grid();
  shell(sheet, {.thickness = 0.25F, .outward = outward});
  CHECK(closed_volume(sheet) == Approx(0.25));
  CHECK(summarise(sheet).bounds.center().y() == (outward ? 0.125F : -0.125F));
  Detail cube = box();
  shell(cube, {.thickness = 0.1F, .outward = outward});
  CHECK(closed_volume(cube) == Approx(outward ? 1.728 - 1 : 1 - 0.512));
}

TEST_CASE("a bridge joins two loops without twisting, whatever their counts") {
  const int columns = GENERATE(12, 7, 30);
  Detail mesh = cylinder({.columns = 12});
  delete_elements(mesh, {.group = "@N.y>0.9"});
  Detail top = cylinder({.columns = columns});
  transform(top, {.translate = {0, 2, 0}, .rotate = {0, 90, 0}});
  delete_elements(top, {.group = "@N.y<-0.9"});
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { bridge(mesh); }));
  merge(mesh, top);
  const int segments = GENERATE(1, 3);
  CHECK(std::ssize(bridge(mesh, {.segments = segments}).primitives) ==
        segments * std::max(columns, 12));
  CHECK(closed_volume(mesh) == Approx(2.25).epsilon(columns == 12 ? 1e-5 : 0.06));
}

TEST_CASE("a bridge matches uneven loops by length") {
  Detail mesh = polygon({{{0, 0, 0},
                          {0.1F, 0, 0},
                          {0.2F, 0, 0},
                          {0.3F, 0, 0},
                          {0.4F, 0, 0},
                          {1, 0, 0},
                          {1, 0, 1},
                          {0, 0, 1}}});
  merge(mesh, polygon({{{0, 1, 1}, {1, 1, 1}, {1, 1, 0}, {0, 1, 0}}}));
  bridge(mesh);
  CHECK(closed_volume(mesh) == Approx(1));
}

TEST_CASE("sections close across split points") {
  Detail mesh = icosphere();
  Detail joined = mesh;
  split_points(mesh);
  for (Detail* each : {&mesh, &joined})
    CHECK(
        clip(*each, {.normal = {1, 2, 3}, .origin = {0, 0.1F, 0}, .cap = true}).primitives.size() ==
        1);
  CHECK(summarise(mesh).volume == Approx(summarise(joined).volume));
}

}  // namespace kiln::test
