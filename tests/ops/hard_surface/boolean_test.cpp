#include "harness/harness.hpp"
#include "spatial/exact.hpp"

namespace kiln::test {
namespace {

Detail combined(Detail first, const Detail& second, BooleanOp op, bool untangle = false) {
  boolean(first, second, {.op = op, .untangle = untangle});
  return first;
}

Detail shifted(Detail mesh, const Vec3& by, const Vec3& degrees = Vec3::Zero()) {
  transform(mesh, {.translate = by, .rotate = degrees});
  return mesh;
}

/// Checks that the three results are closed and that their volumes add up. Returns the shared one.
double check_volumes(const Detail& a, const Detail& b, bool untangle = false) {
  const double first = summarise(a).volume;
  const double sum = first + summarise(b).volume;
  const double shared = closed_volume(combined(a, b, BooleanOp::intersect, untangle));
  CHECK(closed_volume(combined(a, b, BooleanOp::unite, untangle)) + shared ==
        Approx(sum).epsilon(1e-5));
  CHECK(closed_volume(combined(a, b, BooleanOp::subtract, untangle)) + shared ==
        Approx(first).margin(1e-5 * sum).epsilon(0));
  CHECK(closed_volume(combined(a, b, BooleanOp::cut, untangle)) == Approx(sum).epsilon(1e-5));
  return shared;
}

Box3 lattice_box(Random& random, std::size_t side) {
  Box3 bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t low = random.below(side);
    bounds.min()[axis] = static_cast<float>(low);
    bounds.max()[axis] = static_cast<float>(low + 1 + random.below(side - low));
  }
  return bounds;
}

}  // namespace

TEST_CASE("exact numbers agree with whole-number arithmetic and with identities at any scale") {
  using impl::Exact;
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const double x = std::ldexp(1.0, i % 300 - 150) * random.between(-1, 1) / 3;
    const Exact a(x);
    const Exact b(double{random.between(-1, 1)} *
                  std::ldexp(1.0, static_cast<int>(random.below(400)) - 200));
    REQUIRE(((a + b) * (a - b) == a * a - b * b));
    REQUIRE(((a + b) - b).over(Exact(1)) == Approx(x).epsilon(1e-15).margin(0));
    const double m = std::round(random.between(-1e7F, 1e7F));
    const double n = std::round(random.between(-1e7F, 1e7F));
    REQUIRE((Exact(m) * Exact(n) - Exact(m) == Exact(m * n - m)));
  }
}

TEST_CASE("a box less a box at its corner has nine faces, and the uncut ones keep their handles") {
  Detail mesh = box_between({0, 0, 0}, {2, 2, 2});
  const Detail cutter = box_between({1, 0.5F, 1.25F}, Vec3::Constant(GENERATE(2.0F, 3.0F)));
  const auto before = select_primitives(mesh, {});
  boolean(
      mesh, cutter,
      {.op = BooleanOp::subtract, .first_group = "a", .second_group = "b", .seam_group = "seam"});
  CHECK(closed_volume(mesh) == Approx(8 - 1.5 * 0.75));
  CHECK(mesh.primitive_count() == 9);
  CHECK(mesh.point_count() == 14);
  CHECK(std::ranges::count_if(before, [&](PrimitiveId face) { return mesh.contains(face); }) == 3);
  CHECK(select_primitives(mesh, "a").size() == 6);
  CHECK(select_primitives(mesh, "b").size() == 3);
  CHECK(select_vertices(mesh, "seam").size() == 12);
  for (const VertexId corner : select_vertices(mesh, "b"))
    CHECK(mesh.get<Vec3>(corner, "N").sum() == 1);

  const Vec3 turn(20, 31, 47);
  CHECK(combined(shifted(box(), Vec3::Zero(), turn),
                 shifted(shifted(box(), {0.4F, 0.5F, 0.7F}), Vec3::Zero(), turn),
                 BooleanOp::subtract)
            .point_count() == 14);
}

TEST_CASE("a face with holes becomes two simple polygons") {
  const int holes = GENERATE(1, 2, 3);
  Detail drills;
  for (int i = 0; i < holes; ++i)
    merge(drills, shifted(cylinder({.radius = 0.1F, .height = 2, .columns = 12}),
                          {0.3F * static_cast<float>(i - 1), 0, 0.05F}));
  const Detail plate = combined(box(), drills, BooleanOp::subtract);
  CHECK(closed_volume(plate) == Approx(1 - holes * 0.03));
  CHECK(summarise(plate).area ==
        Approx(6 - holes * 0.06 + holes * 24 * 0.1 * std::sin(std::numbers::pi / 12)));
  CHECK(has_simple_faces(plate));
  CHECK(plate.primitive_count() == 8 + 12 * std::size_t(holes));
}

TEST_CASE("identical, nested, disjoint, empty and inside-out inputs") {
  const Detail ball = sphere();
  CHECK(combined(ball, ball, BooleanOp::unite).primitive_count() == ball.primitive_count());
  CHECK(combined(ball, ball, BooleanOp::subtract).point_count() == 0);
  CHECK(check_volumes(ball, ball) == Approx(summarise(ball).volume));
  const Detail small = box({.size = Vec3::Constant(0.25F)});
  CHECK(check_volumes(ball, small) == Approx(1.0 / 64));
  CHECK(check_volumes(combined(ball, small, BooleanOp::subtract), shifted(box(), {0.5F, 0, 0})) ==
        Approx((summarise(ball).volume - 1.0 / 64) / 2));
  CHECK(check_volumes(ball, shifted(ball, {3, 0, 0})) == 0);
  CHECK(check_volumes(ball, Detail()) == 0);
  CHECK(check_volumes(Detail(), ball) == 0);
  Detail inverted = box();
  reverse(inverted);
  CHECK(closed_volume(combined(inverted, small, BooleanOp::subtract)) == Approx(1 - 1.0 / 64));
}

TEST_CASE("boxes on a lattice give the volumes that counting cells does") {
  Random random(GENERATE(range(0U, 4U)));
  for (int turn = 0; turn < 30; ++turn) {
    std::array<Detail, 2> inputs;
    std::array<std::vector<Box3>, 2> boxes;
    for (const int input : {0, 1}) {
      for (std::size_t i = 1 + random.below(3); i > 0; --i) {
        const Box3& bounds = boxes[input].emplace_back(lattice_box(random, 4));
        merge(inputs[input], box_between(bounds.min(), bounds.max()));
      }
    }
    std::array<int, 3> cells{};
    for (int cell = 0; cell < 64; ++cell) {
      const Vec3 centre =
          Eigen::Vector3i(cell % 4, cell / 4 % 4, cell / 16).cast<float>().array() + 0.5F;
      const auto is_in = [&](int input) {
        return std::ranges::any_of(boxes[input],
                                   [&](const Box3& each) { return each.contains(centre); });
      };
      cells[0] += is_in(0) || is_in(1) ? 1 : 0;
      cells[1] += is_in(0) && is_in(1) ? 1 : 0;
      cells[2] += is_in(0) && !is_in(1) ? 1 : 0;
    }
    for (const int op : {0, 1, 2}) {
      CAPTURE(turn, op);
      const Detail result =
          combined(inputs[0], inputs[1], static_cast<BooleanOp>(op), turn % 3 == 0);
      REQUIRE(closed_volume(result) == Approx(cells[op]).margin(1e-5));
      REQUIRE(has_simple_faces(result));
    }
  }
}

TEST_CASE("volumes add up for turned lattice boxes and for spheres") {
  Random random(GENERATE(range(0U, 4U)));
  for (int turn = 0; turn < 15; ++turn) {
    CAPTURE(turn);
    const Box3 a = lattice_box(random, 3);
    const Box3 b = lattice_box(random, 3);
    const Vec3 degrees = 180 * random.in_cube();
    const double shared =
        check_volumes(shifted(box_between(a.min(), a.max()), Vec3::Zero(), degrees),
                      shifted(box_between(b.min(), b.max()), Vec3::Zero(), degrees), turn % 3 == 0);
    CHECK(shared == Approx(a.intersects(b) ? a.intersection(b).volume() : 0).margin(1e-4));
  }
  for (const float apart : {0.0F, 1e-6F, 0.5F})
    check_volumes(
        sphere({.rows = 8, .columns = 12}),
        shifted(icosphere({.frequency = 2}), apart * random.in_cube(), 180 * random.in_cube()));
  check_volumes(sphere({.rows = 6, .columns = 8}),
                shifted(sphere({.rows = 6, .columns = 8}), 1e-7F * random.in_cube()));
}

TEST_CASE("volumes add up for Spot and a moved copy") {
  const auto folder = corpus();
  if (!folder) return;
  const Detail spot = load(*folder / "models/spot_quadrangulated.obj").detail;
  Random random(GENERATE(1U, 2U));
  CHECK(check_volumes(spot, shifted(spot, 0.2F * random.in_cube(), 30 * random.in_cube())) > 0.1);
}

TEST_CASE("two hundred subtractions in a row stay closed") {
  Random random(7);
  Detail block = box({.size = Vec3::Constant(16)});
  double volume = 4096;
  for (int turn = 0; turn < 200; ++turn) {
    CAPTURE(turn);
    const Vec3 place = 8 * random.in_cube();
    boolean(block, shifted(box({.size = {2, 3, 4}}), place, 180 * random.in_cube()),
            {.op = BooleanOp::subtract});
    const double left = closed_volume(block);
    REQUIRE(left == Approx(volume - 12).margin(12.01));
    volume = left;
  }
  CHECK(volume < 3000);
}

TEST_CASE("slivers do not multiply when faces coincide but for rounding, two hundred times") {
  Random random(GENERATE(1U, 7U));
  const Vec3 degrees = 180 * random.in_cube();
  Detail block = shifted(box_between(Vec3::Zero(), Vec3::Constant(16)), Vec3::Zero(), degrees);
  std::vector<bool> is_left(4096, true);
  for (int turn = 0; turn < 200; ++turn) {
    CAPTURE(turn);
    const Vec3 low = (8 * random.in_cube()).array().round() + 8;
    const Box3 cutter(low, low + Vec3(2, 3, 4));
    boolean(block, shifted(box_between(low, cutter.max()), Vec3::Zero(), degrees),
            {.op = BooleanOp::subtract});
    for (int cell = 0; cell < 4096; ++cell) {
      const Eigen::Vector3i corner(cell % 16, cell / 16 % 16, cell / 256);
      if (cutter.contains(corner.cast<float>() + Vec3::Constant(0.5F))) is_left[cell] = false;
    }
    REQUIRE(closed_volume(block) == Approx(std::ranges::count(is_left, true)).epsilon(1e-5));
    REQUIRE(block.primitive_count() < 3000);
  }
}

TEST_CASE("every face of a result lies on the face that it names, with the UVs of that place") {
  std::array inputs{icosphere({.frequency = 3}), shifted(box(), {0.3F, 0.4F, 0.2F}, {10, 20, 30})};
  if (GENERATE(false, true)) noise(inputs[0] = torus(), {.amplitude = 0.1F});
  for (const std::int32_t input : {0, 1}) {
    wrangle<std::int32_t>(inputs[input], Domain::primitive, {"source"},
                          [&](std::uint32_t slot, std::int32_t& value) {
                            value = 2 * static_cast<std::int32_t>(slot) + input;
                          });
  }
  const Detail result = combined(inputs[0], inputs[1],
                                 GENERATE(BooleanOp::unite, BooleanOp::subtract, BooleanOp::cut));
  for (const PrimitiveId face : result.primitives()) {
    const auto source = result.get<std::int32_t>(face, "source");
    Detail original = inputs[source % 2];
    delete_elements(original, {.group = "!" + std::to_string(source / 2)});
    const Raycaster surface(compile(original));
    for (const VertexId corner : result.vertices(face)) {
      const Vec3 place = result.get<Vec3>(corner, "P");
      const Hit hit = surface.closest_point(place).value();
      REQUIRE(hit.distance < 1e-6F);
      REQUIRE((original.interpolate<Vec2>(hit, "uv") - result.get<Vec2>(corner, "uv")).norm() <
              1e-4F);
      REQUIRE(surface.closest_point((place + result.get<Vec3>(result.next(corner), "P")) / 2)
                  .value()
                  .distance < 1e-6F);
    }
  }
}

TEST_CASE("a solid trims an open sheet, and a missing inside is counted and located") {
  const Detail sheet = grid({.size = {2, 2}, .rows = 3, .columns = 3});
  CHECK(summarise(combined(sheet, box(), BooleanOp::subtract)).area == Approx(3));
  CHECK(summarise(combined(sheet, box(), BooleanOp::intersect)).area == Approx(1));
  CHECK(summarise(combined(box(), sheet, BooleanOp::intersect)).area == Approx(1));
  CHECK(combined(grid({.rows = 1, .columns = 1}),
                 shifted(grid({.size = {2, 2}, .rows = 1, .columns = 1}), {0.1F, 0, 0}, {0, 0, 90}),
                 BooleanOp::cut)
            .primitive_count() == 3);

  Detail mesh = box();
  Detail cup = box_between({4, 4, 4}, {6, 6, 6});
  delete_elements(cup, {.group = "@N.y>0.5"});
  const std::string message =
      error_of([&] { boolean(mesh, cup, {.first_group = "a"}); }).value().what();
  CHECK(contains(message, "the second input has 4 open edges, one at "));
  CHECK(contains(message, ",6,"));
  CHECK((contents(mesh) == contents(box())));
}

TEST_CASE("parts that close each other count as one solid, and a knot is untangled on request") {
  Detail loose = box();
  split_points(loose);
  CHECK(
      summarise(combined(loose, shifted(box(), {0.5F, 0.5F, 0.5F}), BooleanOp::subtract)).volume ==
      Approx(0.875));

  Detail knot = box_between({0, 0, 0}, {2, 2, 1});
  merge(knot, box_between({0, 0, 0}, {1, 1, 3}));
  fuse(knot);
  CHECK(closed_volume(combined(knot, Detail(), BooleanOp::unite, true)) == Approx(6));
  const Detail cutter = box_between({0.5F, -1, -1}, {3, 3, 4});
  CHECK(closed_volume(combined(knot, cutter, BooleanOp::subtract, true)) == Approx(2));
  // Left tangled, the part that it covers twice counts twice.
  CHECK(check_volumes(knot, cutter) == Approx(4.5));
  CHECK(check_volumes(knot, shifted(sphere({.radius = 0.6F}), {0.9F, 0.6F, 0.7F})) > 1);
}

TEST_CASE("a boolean keeps creases on what is left of their edges, and can be cancelled") {
  Detail mesh = box();
  wrangle<float>(mesh, Domain::vertex, {"crease"},
                 [](std::uint32_t, float& crease) { crease = 1; });
  const Detail cutter = shifted(box(), {0.5F, 0.5F, 0.5F});
  CHECK(select_vertices(combined(mesh, cutter, BooleanOp::subtract), "@crease=1").size() == 24);
  const std::string before = contents(mesh);
  CHECK(fails_with(ErrorCode::cancelled, [&] {
    boolean(mesh, cutter, {.progress = [](float done) { return done < 0.5F; }});
  }));
  CHECK((contents(mesh) == before));
}

}  // namespace kiln::test
