// On a large mesh, some operators work on a copy of the faces that they reach.

#include "geo/store/store.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// Whether the arrays have been written in place, which work on the whole mesh never does.
class InPlace {
 public:
  explicit InPlace(Detail& mesh) : mesh_(mesh) {
    mesh.reserve({50'000, 200'000, 50'000});
    version_ = impl::store_of(mesh).vertex_points.version();
  }
  bool holds() const {
    return impl::store_of(mesh_).vertex_points.blocks_changed_since(version_).clocks != nullptr;
  }

 private:
  const Detail& mesh_;
  impl::Version version_;
};

Detail ball_at(const Vec3& place, float radius) {
  Detail ball = sphere({.radius = radius, .rows = 6, .columns = 8});
  transform(ball, {.translate = place});
  assign_material(ball, {.name = "cut"});
  return ball;
}

/// Naming a group makes it take the whole mesh.
Made whole_boolean(Detail& mesh, const Detail& tool, BooleanOp op) {
  const Made made = boolean(mesh, tool, {.op = op, .first_group = "all"});
  mesh.remove_group(Domain::primitive, "all");
  return made;
}

}  // namespace

TEST_CASE("A chain of small booleans on a large solid gives what whole ones do") {
  Detail local = torus({.rows = 70, .columns = 70});
  transform(local, {.translate = {0.3F, -0.7F, 0.1F}, .rotate = {20, 35, 10}});
  local.add_group(Domain::primitive, "some");
  for (std::size_t i = 0; i < local.primitive_count(); i += 3)
    local.set_in_group(local.primitive_at(i), "some");
  const Detail original = local;
  Detail whole = local;
  Random random(1);
  int in_place = 0;
  for (int i = 0; i < 16; ++i) {
    CAPTURE(i);
    // Some bite the surface, some are wholly inside or outside, and some overlap the one before.
    const Vec3 place = original.positions()[i % 4 == 3 ? 0 : random.below(original.point_count())];
    const float radius = random.between(0.02F, 0.08F);
    const Detail ball = ball_at(place + 0.05F * random.in_cube(), radius);
    const BooleanOp op = i % 3 == 2 ? BooleanOp::unite : BooleanOp::subtract;
    // The first seam moves the normals of the whole mesh to its vertices.
    const bool has_seam = local.has_attribute(Domain::vertex, "N");
    const InPlace watch(local);
    const Made made = boolean(local, ball, {.op = op});
    CHECK(watch.holds() == has_seam);
    in_place += has_seam ? 1 : 0;
    const Made wanted = whole_boolean(whole, ball, op);
    CHECK(closed_volume(local) > 0);
    REQUIRE((contents(local) == contents(whole)));
    REQUIRE(made.points.size() == wanted.points.size());
    REQUIRE(made.primitives.size() == wanted.primitives.size());
    for (std::size_t k = 0; k < made.points.size(); ++k)
      REQUIRE(local.position(made.points[k]) == whole.position(wanted.points[k]));
  }
  CHECK(in_place > 10);
}

TEST_CASE("A small boolean notices that the solid has been opened or turned since the last") {
  Detail mesh = torus({.rows = 70, .columns = 70});
  boolean(mesh, ball_at({0.5F, 0.2F, 0}, 0.05F), {.op = BooleanOp::subtract});
  const Detail ball = ball_at({-0.5F, 0.2F, 0}, 0.05F);

  Detail opened = mesh;
  opened.remove(opened.primitive_at(2000));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { boolean(opened, ball); }));

  Detail turned = mesh;
  reverse(turned);
  boolean(turned, ball, {.op = BooleanOp::subtract});
  const std::string before = contents(mesh);
  const Progress refuses = [](float) { return false; };
  CHECK(fails_with(ErrorCode::cancelled, [&] { boolean(mesh, ball, {.progress = refuses}); }));
  CHECK((contents(mesh) == before));
  boolean(mesh, ball, {.op = BooleanOp::subtract});
  CHECK(std::abs(closed_volume(turned) - closed_volume(mesh)) < 1e-6);
}

TEST_CASE("Undo brings back what a boolean knew of a solid of several shells") {
  Detail mesh = torus({.rows = 70, .columns = 70});
  boolean(mesh, ball_at({0, 3, 0}, 0.05F));
  mesh.set_prototype("unused", box());
  History history(mesh);
  const double volume = closed_volume(mesh);
  const auto cut = [&](float x) {
    boolean(mesh, ball_at({x, 0.2F, 0}, 0.05F), {.op = BooleanOp::subtract});
  };
  for (const float x : {0.5F, 0.51F, 0.52F}) {
    history.run("Cut", [&] { cut(x); });
    CHECK(closed_volume(mesh) < volume);
    history.undo();
    CHECK(impl::store_of(mesh).is_noted_solid());
    CHECK(closed_volume(mesh) == volume);
  }
  history.run("Open", [&] { mesh.remove(mesh.primitive_at(7)); });
  history.undo();
  history.redo();
  CHECK(!impl::store_of(mesh).is_noted_solid());
}

TEST_CASE("Booleans on thousands of polylines leave them be") {
  Detail lines;
  Random random(1);
  for (int i = 0; i < 5000; ++i)
    lines.add_polyline({lines.add_point(random.in_cube()), lines.add_point(random.in_cube())});
  for (int turn = 0; turn < 3; ++turn) boolean(lines, box(), {.op = BooleanOp::subtract});
  CHECK(lines.primitive_count() == 5000);
}

TEST_CASE("A wide bevel on a large curved mesh stays local, and gives the shape of a whole one") {
  Detail mesh = torus({.rows = 150, .columns = 150});
  mesh.promote_attribute(Domain::point, "N", Domain::vertex);
  for (const std::size_t face : {100, 7000, 15'030, 20'000}) {
    CAPTURE(face);
    // A cap of the faces round it is too small a mesh to be copied again.
    const BevelOptions options{.group = mesh.vertices(mesh.primitive_at(face))[face % 3],
                               .width = 0.03F};
    Detail whole = mesh;
    const Vec3 place = mesh.position(mesh.point(mesh.vertices(mesh.primitive_at(face))[0]));
    std::vector<PrimitiveId> far;
    for (const PrimitiveId each : whole.primitives()) {
      if ((whole.position(whole.point(whole.vertices(each)[0])) - place).norm() > 0.25F)
        far.push_back(each);
    }
    whole.remove(far);
    REQUIRE(whole.primitive_count() < 4096);
    const double cap_area = summarise(whole).area;
    bevel(whole, options);

    const double area = summarise(mesh).area;
    const InPlace watch(mesh);
    bevel(mesh, options);
    CHECK(watch.holds());
    CHECK(closed_volume(mesh) > 0);
    CHECK(mesh.primitive_count() == whole.primitive_count() + far.size());
    CHECK(std::abs(summarise(mesh).area - area - (summarise(whole).area - cap_area)) < 1e-9);
  }
}

TEST_CASE(
    "A bevel that is wider than the faces of a large mesh stays local, and has the right volume") {
  Detail mesh = grid({.size = {8, 8}, .rows = 80, .columns = 80});
  extrude(mesh, {.distance = 1, .back = true});
  const double volume = closed_volume(mesh);
  compute_normals(mesh);
  std::vector<PointId> corner;
  for (const PointId point : mesh.points()) {
    if ((mesh.position(point) - Vec3(4, 1, 4)).norm() < 1e-4F) corner.push_back(point);
  }
  REQUIRE(corner.size() == 1);
  const InPlace watch(mesh);
  const Made made = bevel(
      mesh,
      {.group = corner, .at_points = true, .width = 0.25F, .segments = 1, .new_group = "cut"});
  CHECK(watch.holds());
  CHECK(std::abs(volume - closed_volume(mesh) - 0.25 * 0.25 * 0.25 / 6) < 1e-6);
  CHECK(!made.primitives.empty());
  CHECK(mesh.primitive_group("cut").size() == made.primitives.size());
}

}  // namespace kiln::test
