// Counting faults, and tidying that does no damage.

#include <fmt/core.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// A unit cube whose sides are separate grids of 1, 2 and 3 quads across.
Detail patchwork_cube() {
  Detail cube;
  for (const int divisions : {1, 2, 3}) {
    Detail sides = box({.divisions = Eigen::Vector3i::Constant(divisions)});
    delete_elements(sides,
                    {.group = fmt::format("* ^@N.{0}>0.5 ^@N.{0}<-0.5", "xyz"[divisions - 1])});
    merge(cube, sides);
  }
  return cube;
}

constexpr std::string_view stepped =
    "box --size 0.8,0.5,0.5 transform --translate -0.4,0.1,-0.1 box --size 1.2,0.5,0.7 transform "
    "--translate -0.3,0.2,-0.2 boolean --tolerance 0 ";

}  // namespace

TEST_CASE("T-junctions are counted, stitched, and no hindrance to a boolean") {
  Detail cube = patchwork_cube();
  const bool is_turned = GENERATE(false, true);
  const TransformOptions turn{.rotate = is_turned ? Vec3(10, 20, 30) : Vec3::Zero()};
  transform(cube, turn);
  if (GENERATE(false, true)) fuse(cube);
  // Four edges each have 1 against 2, 1 against 3, and 2 against 3 segments.
  CHECK(find_faults(cube).t_junctions == 4 * (1 + 2 + 3));

  Detail cleaned = cube;
  clean(cleaned);
  check_sound(cleaned);
  CHECK(closed_volume(cleaned) == Approx(1));

  if (GENERATE(false, true)) CHECK(cap_holes(cube).primitives.empty());
  Detail cutter = box({.size = Vec3::Constant(0.5F)});
  transform(cutter, {.translate = Vec3::Constant(0.5F)});
  transform(cutter, turn);
  boolean(cube, cutter, {.op = BooleanOp::subtract});
  CHECK(closed_volume(cube) == Approx(0.984375));
  CHECK(summarise(cube).area == Approx(6));
}

TEST_CASE("slivers are collapsed without opening the surface, and join no faces at an angle") {
  REQUIRE(find_faults(model_of(stepped)).degenerate > 0);
  const Detail cleaned = model_of(std::string(stepped) + "clean");
  CHECK(closed_volume(cleaned) == Approx(0.46));
  check_sound(cleaned);
  CHECK(closed_volume(model_of(std::string(stepped) + "dissolve --max-angle 1")) == Approx(0.46));
}

TEST_CASE("levels of exact booleans stay closed when they are cleaned") {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto tenths = [&](int least) {
      return Vec3(Vec3::NullaryExpr(
          [&] { return static_cast<float>(least + static_cast<int>(random.below(8))) / 10; }));
    };
    Detail level = box();
    for (int i = 0; i < 5; ++i) {
      Detail next = box({.size = tenths(2)});
      transform(next, {.translate = tenths(-4)});
      boolean(level, next,
              {.op = i % 2 == 0 ? BooleanOp::unite : BooleanOp::subtract, .tolerance = 0});
    }
    const double volume = closed_volume(level);
    clean(level);
    CHECK(closed_volume(level) == Approx(volume).epsilon(1e-5));
    CHECK(find_faults(level).degenerate == 0);
  }
}

TEST_CASE("wrongly wound and repeated faces are counted and mended") {
  Detail ball = model_of("sphere reverse --group 3-40:4");
  CHECK(find_faults(ball).wrongly_wound == 10);
  clean(ball);
  CHECK(closed_volume(ball) == Approx(summarise(sphere()).volume));
  CHECK(find_faults(model_of("sphere reverse")).wrongly_wound == 0);
  CHECK(find_faults(model_of("box box merge fuse")).duplicate == 6);
  check_sound(model_of("box box merge fuse clean"));
}

TEST_CASE("each point is fused to the first near one that stays, as brute force finds") {
  Random random(5);
  for (const float distance : {0.0F, 1e-3F, 0.03F, 0.4F}) {
    std::vector<Vec3> places;
    for (int i = 0; i < 1500; ++i) {
      const float step = distance * static_cast<float>(i % 3);
      places.emplace_back(i % 2 == 0 ? Vec3(Vec3(90, 0, 0) + random.in_cube())
                                     : Vec3(places[random.below(i)] + step * random.in_cube()));
    }
    std::vector<Vec3> wanted;
    for (const Vec3& place : places) {
      const auto is_near = [&](const Vec3& other) {
        return (place.cast<double>() - other.cast<double>()).norm() <= distance;
      };
      if (std::ranges::none_of(wanted, is_near)) wanted.push_back(place);
    }
    Detail cloud;
    cloud.add_points(places);
    fuse(cloud, {.distance = distance});
    cloud.validate();
    cloud.compact();
    CHECK(std::ranges::equal(cloud.positions(), wanted));
  }
}

TEST_CASE("fusing keeps each side's colour and normal") {
  const std::string sheets =
      "grid --rows 1 --columns 1 colour --colour 1,0,0 grid --rows 1 --columns 1 colour --colour "
      "0,0,1 transform --rotate 0,0,90 --translate 0.5,0.5,0 merge fuse";
  const Detail mesh = model_of(sheets);
  CHECK(mesh.point_count() == 6);
  for (const VertexId corner : mesh.vertices()) {
    const bool is_first = mesh.primitive(corner).slot == 0;
    CHECK(mesh.get<Vec3>(corner, "Cd") == (is_first ? Vec3(1, 0, 0) : Vec3(0, 0, 1)));
    CHECK(mesh.get<Vec3>(corner, "N").isApprox(is_first ? Vec3(0, 1, 0) : Vec3(-1, 0, 0)));
  }
  CHECK(model_of(sheets + " --no-seams").has_attribute(Domain::point, "Cd"));
}

TEST_CASE("a copy or transform that a float cannot hold is refused") {
  Detail mesh = box({.size = Vec3::Constant(1e10F)});
  const std::string before = contents(mesh);
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { copy(mesh, {.count = 200, .scale = Vec3::Constant(2)}); }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { transform(mesh, {.scale = Vec3::Constant(1e30F)}); }));
  CHECK((contents(mesh) == before));
}

TEST_CASE("a step whose result is not finite fails, and changes nothing") {
  const Registry registry;
  StepCall call{.detail = box()};
  const Arguments doubling = Arguments(registry.at("copy")).set("count", 200).set("scale", 2);
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { registry.run(doubling, call); }));
  CHECK((contents(call.detail) == contents(box())));
}

TEST_CASE("an awkward name comes back from a file, or earns a warning") {
  const TempFolder folder;
  for (const std::string name : {"#a", "a\"b", "a\\b", "AB", "a b"}) {
    for (const char* file : {"a.obj", "a.gltf", "a.ply", "a.geo"}) {
      CAPTURE(name, file);
      Detail mesh = box();
      mesh.add_attribute<float>(Domain::point, name);
      make_group(mesh, {.name = name});
      const std::size_t warnings = save(mesh, folder / file).warnings.size();
      const Detail back = load(folder / file).detail;
      const std::size_t lost =
          (back.find_attribute(name) ? 0 : 1) + (back.has_group(Domain::primitive, name) ? 0 : 1);
      CHECK(warnings >= lost);
    }
  }
  fs::permissions(folder / "a.obj", fs::perms::owner_read);
  CHECK(fails_with(ErrorCode::io, [&] { save(box(), folder / "a.obj"); }));
}

TEST_CASE("what shrinks to a tip is welded there") {
  const Detail pyramid = model_of("box taper --scale 0");
  CHECK(pyramid.point_count() == 5);
  CHECK(closed_volume(pyramid) == Approx(1.0 / 3));
  const Detail spire = model_of("circle --segments 4 copy --translate 0,1,0 --scale 0 loft");
  CHECK(spire.point_count() == 5);
  CHECK(closed_volume(spire) == Approx(0.5 / 3));
}

TEST_CASE("a closed surface is wound outward, unless it is plainly a hollow") {
  CHECK(closed_volume(model_of("box reverse --group 0-2 clean")) == Approx(1));
  CHECK(closed_volume(model_of("box reverse --group 0-3 clean")) == Approx(1));
  CHECK(closed_volume(model_of("box reverse --group 0-4 clean")) == Approx(-1));
}

TEST_CASE("linear subdivision keeps the shape of hollow faces") {
  const Detail doorway = model_of(
      "box --size 4,3,0.2 box --size 1,2,1 transform --translate 0,-0.5,0 boolean --op subtract "
      "subdivide --linear --levels 2");
  CHECK(summarise(doorway).area == Approx(23.6));
  check_sound(doorway);
}

TEST_CASE("code for points still sets a colour that fusing has given a seam") {
  const Detail both = model_of(
      "grid wrangle Cd=1,0,0 grid transform --translate 1,0,0 wrangle Cd=0,0,1 merge fuse wrangle "
      "Cd.g=1");
  for (const VertexId corner : both.vertices()) {
    const Vec3 colour = both.get<Vec3>(corner, "Cd");
    REQUIRE((colour == Vec3(1, 1, 0) || colour == Vec3(0, 1, 1)));
  }
}

}  // namespace kiln::test
