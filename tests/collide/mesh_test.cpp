#include <set>

#include "harness/harness.hpp"
#include "spatial/predicates.hpp"
#include "spatial/triangles.hpp"

namespace kiln::test {
namespace {

using Whole3 = Eigen::Matrix<std::int64_t, 3, 1>;

/// In whole numbers: the hull of the nine differences holds the origin unless some plane parts
/// them, and one that does can be made of those differences' own directions.
bool whole_triangles_meet(const std::array<Whole3, 3>& a, const std::array<Whole3, 3>& b) {
  std::vector<Whole3> directions;
  for (std::size_t i = 0; i < 3; ++i)
    directions.insert(directions.end(), {a[i] - a[(i + 1) % 3], b[i] - b[(i + 1) % 3], a[i] - b[0],
                                         a[i] - b[1], a[i] - b[2]});
  const auto parts = [&](const Whole3& axis) {
    const auto [a_low, a_high] = std::minmax({axis.dot(a[0]), axis.dot(a[1]), axis.dot(a[2])});
    const auto [b_low, b_high] = std::minmax({axis.dot(b[0]), axis.dot(b[1]), axis.dot(b[2])});
    return a_high < b_low || b_high < a_low;
  };
  for (const Whole3& u : directions) {
    for (const Whole3& v : directions) {
      if (parts(u) || parts(u.cross(v)) || parts(u.cross(v).cross(u))) return false;
    }
  }
  return true;
}

Detail placed(Detail mesh, const Affine3& place) {
  for (Vec3& point : mesh.write<Vec3>(Domain::point, "P"))
    point = (place.cast<double>() * point.cast<double>()).cast<float>();
  return mesh;
}

Detail named_box(const char* name, const Vec3& centre, float size) {
  Detail mesh = box({.size = Vec3::Constant(size)});
  transform(mesh, {.translate = centre});
  mesh.add_attribute<std::string>(Domain::primitive, "name", {.default_value = name});
  return mesh;
}

}  // namespace

TEST_CASE("the sign of a volume is exact where doubles round") {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    // The plane x + y + z = 0, with coordinates whose products need more than 53 bits.
    const auto on_plane = [&] {
      const Vec3 whole = (8e6F * random.in_cube()).array().round();
      return Vec3(whole.x(), whole.y(), -whole.x() - whole.y());
    };
    const std::array corners{on_plane(), on_plane(), on_plane()};
    const double up = impl::signed_volume(corners[0], corners[1], corners[2], Vec3::Ones());
    REQUIRE(impl::signed_volume(corners[0], corners[1], corners[2], on_plane()) == 0);
    REQUIRE(impl::signed_volume(corners[0], corners[1], corners[2], {1e-20F, 0, 0}) * up > 0);
    REQUIRE(impl::signed_volume(corners[0], corners[1], corners[2], {0, -1e-20F, 0}) * up < 0);
  }
}

TEST_CASE("triangles on a lattice meet exactly when no plane parts them") {
  Random random(2);
  int meetings = 0;
  for (int i = 0; i < 6000; ++i) {
    std::array<std::array<Whole3, 3>, 2> whole;
    std::array<impl::Corners3, 2> real;
    for (std::size_t k = 0; k < 6; ++k) {
      whole[k / 3][k % 3] = {static_cast<std::int64_t>(random.below(4)),
                             static_cast<std::int64_t>(random.below(3)),
                             static_cast<std::int64_t>(random.below(1 + i % 3))};
      real[k / 3][k % 3] = whole[k / 3][k % 3].cast<float>();
    }
    const bool meets = whole_triangles_meet(whole[0], whole[1]);
    CAPTURE(i);
    REQUIRE(impl::triangles_meet(real[0], real[1]) == meets);
    meetings += meets ? 1 : 0;
  }
  CHECK(meetings > 1000);
  CHECK(meetings < 5000);
}

TEST_CASE("meshes under any transforms touch where every pair of triangles says") {
  Random random(GENERATE(range(0U, 12U)));
  const Detail ring = torus({.rows = 6, .columns = 12});
  const MeshCollider collider(compile(ring));
  const Vec3 far = std::pow(10.0F, random.between(0, 5)) * random.in_cube();
  const auto random_place = [&] {
    return Affine3(Eigen::Translation3f(far + 0.4F * random.in_cube()) * random.rotation() *
                   Eigen::Scaling(random.between(0.5F, 2), -1.0F, 0.7F));
  };
  const std::array places{random_place(), random_place()};
  const std::array copies{placed(ring, places[0]), placed(ring, places[1])};
  const Snapshot& snapshot = collider.snapshot();
  const auto corners = [&](std::size_t side, std::size_t triangle) {
    const auto at = [&](std::size_t i) {
      return copies[side].positions()[snapshot.point_of(snapshot.indices()[3 * triangle + i]).slot];
    };
    return impl::Corners3{at(0), at(1), at(2)};
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> expected;
  for (std::size_t i = 0; i < snapshot.triangle_count(); ++i) {
    for (std::size_t k = 0; k < snapshot.triangle_count(); ++k) {
      if (impl::triangles_meet(corners(0, i), corners(1, k)))
        expected.emplace(snapshot.primitive_of_triangle(i).slot,
                         snapshot.primitive_of_triangle(k).slot);
    }
  }
  const auto found = touching_primitives({collider, places[0]}, {collider, places[1]});
  REQUIRE(found.has_value() == !expected.empty());
  CHECK(overlaps({collider, places[0]}, {collider, places[1]}) == found.has_value());
  if (found)
    CHECK(std::ranges::equal(*found, expected, {}, [](const auto& pair) {
      return std::pair(pair.first.slot, pair.second.slot);
    }));
}

TEST_CASE("a closed mesh collides with what is inside it, but not with what is in its hollow") {
  const PlacedMesh small{MeshCollider(compile(sphere({.radius = 0.1F})))};
  Detail block = box({.size = {3, 3, 3}});
  CHECK(touching_primitives({MeshCollider(compile(block))}, small).value().empty());
  CHECK(overlaps(small, {MeshCollider(compile(block))}));
  CHECK(overlaps({MeshCollider(compile(block))}, Sphere{{0, 0, 0}, 0.1F}));
  CHECK(touching_primitives(small, Sphere{{0, 0, 0}, 1}).value().size() ==
        sphere().primitive_count());

  Detail open = block;
  open.remove(open.primitive_at(0));
  CHECK_FALSE(MeshCollider(compile(open)).is_closed());
  CHECK_FALSE(overlaps({MeshCollider(compile(open))}, small));
  Detail hollow = box();
  reverse(hollow);
  merge(block, hollow);
  CHECK_FALSE(overlaps({MeshCollider(compile(block))}, small));
}

TEST_CASE("inside is right for rays through edges and points, however the solid is put together") {
  // Two octahedra that share a point, and cubes that share an edge and a face.
  Detail mesh = sphere({.radius = 2, .rows = 2, .columns = 4});
  copy(mesh, {.translate = {4, 0, 0}});
  for (const Vec3& centre : {Vec3(0, 5, 0), Vec3(2, 7, 0), Vec3(4, 7, 0)})
    merge(mesh, named_box("", centre, 2));
  add_outline(mesh, {{-1, 4, -1}, {-1, 4, 1}, {-3, 4, 0}});  // A fin on a cube's edge.
  const int variant = GENERATE(0, 1, 2);
  if (variant == 1) reverse(mesh);
  if (variant == 2) reverse(mesh, {.group = "0 3 17"});
  const MeshCollider solid(compile(mesh));
  for (int i = 0; i < 24 * 24 * 12; ++i) {
    const Vec3 place = Eigen::Vector3i(i % 24 - 8, i / 24 % 24 - 6, i / 576 - 6).cast<float>() / 2;
    const auto in_cube = [&](const Vec3& centre) {
      return (place - centre).lpNorm<Eigen::Infinity>() <= 1;
    };
    CAPTURE(variant, place);
    REQUIRE(solid.contains(place) ==
            (place.lpNorm<1>() <= 2 || (place - Vec3(4, 0, 0)).lpNorm<1>() <= 2 ||
             in_cube({0, 5, 0}) || in_cube({2, 7, 0}) || in_cube({4, 7, 0})));
  }

  Detail cloud = grid({.size = {2, 2}, .rows = 4, .columns = 4});
  CHECK(group_inside(cloud, box()) == 9);
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { group_inside(cloud, grid()); }));
}

TEST_CASE(
    "blocks set face to face are solid, and a shell counts if any of its faces meets the filter") {
  Detail wall = box();
  for (int axis = 0; axis < 3; ++axis) copy(wall, {.count = 3, .translate = Vec3::Unit(axis)});
  const MeshCollider blocks(compile(wall));
  CHECK(blocks.is_closed());
  CHECK(blocks.contains({1.1F, 0.9F, 1}));

  Detail level = named_box("room", Vec3::Zero(), 4);
  merge(level, named_box("gem", Vec3::Zero(), 1));
  create_attribute(level, {.group = std::to_string(GENERATE(range(0, 6))),
                           .name = "mask",
                           .domain = Domain::primitive,
                           .value = {0}});
  CHECK(colliding_pieces(level).size() == 1);
  create_attribute(
      level, {.group = "0-5", .name = "mask", .domain = Domain::primitive, .value = {0xFFFFFFFE}});
  CHECK(colliding_pieces(level).empty());
}

TEST_CASE("collide names the pieces that touch, as JSON that any name survives") {
  Detail level = named_box("wall", Vec3::Zero(), 4);
  merge(level, named_box("crate", {2.5F, 0, 0}, 1));
  merge(level, named_box("a \"gem\"", Vec3::Zero(), 1));
  merge(level, named_box("crate", {9, 0, 0}, 1));
  merge(level, named_box("lamp", {0, 2.51F, 0}, 1));
  const TempFolder folder;
  save(level, folder / "level.obj");
  CHECK(run_kiln("load level.obj collide --json", folder.path()).output ==
        "{\"pairs\": [[\"a \\\"gem\\\"\", \"wall\"], [\"crate\", \"wall\"]]}\n");
  CHECK(run_kiln("box copy --count 3 --translate 1,1,1 collide", folder.path()).output ==
        "part0\tpart1\npart1\tpart2\n");
  CHECK(run_kiln("box delete collide --json", folder.path()).output == "{\"pairs\": []}\n");
}

TEST_CASE("self-intersections are found, and neighbours are not taken for them") {
  for (Detail mesh : {torus(), sphere(), box({.divisions = {3, 2, 2}}), cone(), grid()}) {
    CHECK(group_self_intersections(mesh) == 0);
    transform(mesh, {.rotate = {10, 20, 30}});
    CHECK(group_self_intersections(mesh) == 0);
  }
  Detail mesh = box();
  add_outline(mesh, {{0, 0, 0}, {0.1F, 2, 0}, {0.2F, 2, 0.1F}});
  CHECK(group_self_intersections(mesh) == 2);
  Detail folded = polygon({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}});
  folded.add_polygon({folded.point_at(1), folded.point_at(0), folded.add_point({1, 1, 0})});
  CHECK(group_self_intersections(folded) == 2);
  folded.validate();
}

TEST_CASE("a clean public model has no self-intersections, and one with crossing parts has") {
  const auto folder = corpus();
  if (!folder) return;
  Detail spot = load(*folder / "models/spot_quadrangulated.obj").detail;
  Detail teapot = load(*folder / "models/teapot.obj").detail;
  CHECK(group_self_intersections(spot) == 0);
  CHECK(group_self_intersections(teapot) > 50);
}

TEST_CASE("each piece's collider is closed, convex, and holds the piece") {
  Detail start = torus({.rows = 7, .columns = 9});
  noise(start, {.amplitude = 0.2F});
  transform(start, {.rotate = {10, 50, 20}, .scale = {2, 1, 0.6F}});
  const auto shape = static_cast<ColliderShape>(GENERATE(range(0, 5)));
  Detail mesh = start;
  fit_colliders(mesh, {.shape = shape});
  mesh.validate();
  CHECK(mesh.get<std::string>(*mesh.primitives().begin(), "name") == "part0");
  CHECK(summarise(mesh).volume > summarise(start).volume);
  CHECK(summarise(mesh).open_edges + summarise(mesh).unused_points == 0);
  CHECK(group_inside(start, mesh) == start.point_count());
  const Snapshot snapshot = compile(mesh);
  for (std::size_t i = 0; i < snapshot.indices().size(); i += 3) {
    const auto at = [&](std::size_t k) { return snapshot.positions()[snapshot.indices()[i + k]]; };
    for (const Vec3& point : snapshot.positions())
      REQUIRE(impl::signed_volume(at(0), at(1), at(2), point) < 1e-5);
  }

  Detail cube = box({.divisions = {3, 3, 3}});
  Detail sheet = grid();
  fit_colliders(cube, {.shape = ColliderShape::hull});
  fit_colliders(sheet, {.shape = ColliderShape::hull});
  CHECK(cube.point_count() == 8);
  CHECK(sheet.vertex_count() == 4);
}

TEST_CASE("copies that would overlap are dropped, and only those") {
  Detail points = grid({.size = {4, 4}});
  scatter(points, {.count = 200});
  Detail kept = box({.size = {0.5F, 0.5F, 0.5F}});
  points.remove_attribute(Domain::point, "N");
  copy_to_points(kept, points, {.no_overlap = true});
  kept.validate();
  std::vector<Vec3> expected;
  for (const Vec3& place : points.positions()) {
    if (std::ranges::none_of(expected, [&](const Vec3& other) {
          return (other - place).lpNorm<Eigen::Infinity>() <= 0.5F;
        }))
      expected.push_back(place);
  }
  CHECK(kept.primitive_count() == 6 * expected.size());
  CHECK(colliding_pieces(kept).empty());
}

}  // namespace kiln::test
