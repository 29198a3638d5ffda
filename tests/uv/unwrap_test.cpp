#include <nlohmann/json.hpp>

#include "uv/layout_checks.hpp"

namespace kiln::test {
namespace {

std::vector<Vec2> uvs_of(const Detail& mesh) {
  std::vector<Vec2> uvs;
  for (const VertexId vertex : mesh.vertices()) uvs.push_back(mesh.get<Vec2>(vertex, "uv"));
  return uvs;
}

/// The most that the length of any side is off, as a share of it.
double worst_length_error(std::span<const LaidTriangle> triangles, double scale) {
  double worst = 0;
  for (const LaidTriangle& each : triangles) {
    for (std::size_t i = 0; i < 3; ++i) {
      const double ratio = (each.uvs[i] - each.uvs[(i + 1) % 3]).norm() /
                           (each.places[i] - each.places[(i + 1) % 3]).norm();
      worst = std::max(worst, std::abs(ratio / scale - 1));
    }
  }
  return worst;
}

}  // namespace

TEST_CASE("the flat faces of a turned box are undistorted and square to the axes") {
  for (const bool is_bevelled : {false, true}) {
    CAPTURE(is_bevelled);
    Detail mesh = model_of(is_bevelled ? "box --size 1.3,0.7,2.1 bevel --width 0.05 --segments 3"
                                       : "box --size 1.3,0.7,2.1");
    transform(mesh, {.translate = {30, -7, 11}, .rotate = {17, 41, 73}});
    const Detail before = mesh;
    const UvResult result = unwrap(mesh, {.size = 256});
    check_layout(mesh);
    CHECK(result.charts == 6);
    CHECK(mesh.point_count() == before.point_count());
    CHECK(mesh.vertex_count() == before.vertex_count());

    std::vector<LaidTriangle> faces = laid_triangles(mesh);
    std::erase_if(faces, [](const LaidTriangle& each) { return each.surface_area() < 0.2; });
    REQUIRE(faces.size() == 12);
    CHECK(worst_length_error(faces, result.texels_per_unit / 256) < 1e-3);
    // Half of a rectangle fills half of its box.
    for (const LaidTriangle& each : faces) CHECK(each.area() > 0.499 * each.box.volume());
  }
}

TEST_CASE("a tube and a cone are slit, and unroll with no stretch") {
  for (const char* line : {"cylinder --open --height 2 --rows 5", "cone --open"}) {
    CAPTURE(line);
    Detail mesh = model_of(line);
    const UvResult result = unwrap(mesh, {.size = 256});
    check_layout(mesh);
    CHECK(result.charts == (contains(line, "cone") ? 2 : 1));  // A half disc would pack badly.
    CHECK(worst_length_error(laid_triangles(mesh), result.texels_per_unit / 256) < 1e-3);
  }
}

TEST_CASE("a flat square fills the texture, but for half the padding at each edge") {
  Detail mesh = grid({.rows = 9, .columns = 5});
  const UvResult result = unwrap(mesh, {.size = 100, .padding = 4});
  CHECK(std::abs(result.coverage - 0.96 * 0.96) < 1e-4);
}

TEST_CASE("no mesh unwraps with a flipped or overlapping triangle") {
  const auto check = [](Detail mesh) {
    unwrap(mesh, {.size = 128, .padding = 1});
    check_layout(mesh);
  };
  for (const char* line :
       {"sphere", "torus", "icosphere", "box sphere --radius 0.65 boolean --op subtract",
        "torus noise --amplitude 0.3 --frequency 5", "box box reverse merge", "sphere split-points",
        "sphere transform --scale 1,0,1", "box transform --scale 0,0,1",
        "box transform --scale 0,0,0", "cylinder --columns 700 --height 0.00001",
        "grid transform --scale 1000,1,0.0001", "torus transform --translate 100000,0,0",
        "sphere transform --scale 1e-20", "sphere transform --scale 1e15",
        "sphere transform --scale 0.00001 grid --size 1000,1000 merge"}) {
    CAPTURE(line);
    check(model_of(line));
  }
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    check(random_mesh(seed));
    // Points that snap to a coarse lattice make slivers, and faces with no area.
    Detail crushed = torus({.rows = 8, .columns = 12});
    Random random(seed);
    for (const PointId point : crushed.points()) {
      const Vec3 place = 6 * crushed.position(point) + random.in_cube() / 2;
      crushed.set(point, "P", Vec3(place.array().round()));
    }
    check(crushed);
  }
}

TEST_CASE("a flat polygon that touches itself keeps its shape") {
  for (const char* points : {"0,0,0;4,0,0;4,1,0;2,1,0;2,3,0;2,1,0;0,1,0",  // A spike with no width.
                             "0,0,0;2,0,0;1,1,0;2,2,0;4,1,0;2,0,0;5,0,0;5,3,0;0,3,0"}) {
    Detail mesh = model_of(std::string("polygon --points ") + points);
    CHECK(unwrap(mesh, {.size = 64}).misshapen == 0);
    check_layout(mesh);
    CHECK(summarise_uv(mesh).angle_stretch < 1.001);
  }
  Detail crossed = model_of("polygon --points 0,0,0;3,2,0;3,0,0;0,1,0;1,-2,0");
  unwrap(crossed, {.size = 64});
  check_layout(crossed);
}

TEST_CASE("a chamfer where the shading breaks is a seam") {
  Detail faceted = model_of("cylinder --columns 8 normals --cusp 30");
  CHECK(unwrap(faceted, {.size = 64}).charts == 10);
}

TEST_CASE("concave outlines with holes unwrap undistorted") {
  const auto folder = corpus();
  if (!folder) return;
  for (const char* name : {"building", "dude", "eberly-6", "hilbert", "water3"}) {
    CAPTURE(name);
    Detail mesh;
    for (const auto& ring :
         nlohmann::json::parse(read_bytes(*folder / "outlines" / (std::string(name) + ".json")))) {
      std::vector<Vec3> corners;
      for (const auto& corner : ring)
        corners.emplace_back(corner[0].get<float>(), corner[1].get<float>(), 0);
      add_outline(mesh, corners);
    }
    fill(mesh);
    unwrap(mesh, {.size = 128});
    check_layout(mesh);
    CHECK(summarise_uv(mesh).angle_stretch < 1.001);
  }
}

TEST_CASE("public models unwrap more tightly than in xatlas, with less stretch and shorter seams") {
  const auto folder = corpus();
  if (!folder) return;
  // As xatlas has them. Seams are for a surface with an area of 1.
  for (const auto& [name, area, angle, seams] :
       {std::tuple("spot_quadrangulated", 1.064, 1.020, 13.0),
        {"suzanne", 1.115, 1.067, 14.6},
        {"beetle", 1.041, 1.021, 19.7}}) {
    CAPTURE(name);
    Detail mesh = load(*folder / "models" / (std::string(name) + ".obj")).detail;
    unwrap(mesh);
    check_layout(mesh);
    const UvSummary summary = summarise_uv(mesh);
    CHECK(summary.coverage > 0.65);
    CHECK(summary.area_stretch < area);
    CHECK(summary.angle_stretch < angle);
    CHECK(summary.seam_length < seams * std::sqrt(summarise(mesh).area));
  }
}

TEST_CASE("a layout does not depend on the model's scale or place") {
  const Detail model = model_of("torus --rows 16 --columns 24 noise --amplitude 0.1");
  Detail first = model;
  unwrap(first, {.size = 256});
  Detail scaled = model;
  transform(scaled, {.scale = Vec3::Constant(1024)});
  unwrap(scaled, {.size = 256});
  CHECK(uvs_of(scaled) == uvs_of(first));

  Detail moved = model;
  transform(moved, {.translate = {0.03F, -0.07F, 0.01F}, .scale = Vec3::Constant(0.013F)});
  unwrap(moved, {.size = 256});
  CHECK(summarise_uv(moved).charts == summarise_uv(first).charts);
  CHECK(std::abs(summarise_uv(moved).seam_length / 0.013 / summarise_uv(first).seam_length - 1) <
        1e-4);
}

TEST_CASE("less stretch costs more seams") {
  double seams = 0;
  for (const float limit : {1.5F, 1.1F, 1.02F}) {
    Detail mesh = sphere();
    unwrap(mesh, {.size = 128, .max_stretch = limit});
    const UvSummary summary = summarise_uv(mesh);
    CHECK(std::max(summary.area_stretch, summary.angle_stretch) <= limit);
    CHECK(summary.seam_length > seams);
    seams = summary.seam_length;
  }
}

TEST_CASE("given seams are cut, and with only-seams no others") {
  Detail ball = sphere({.rows = 8, .columns = 16});
  make_group(ball,
             {.group = "@P.y>-0.01 ^@P.y>0.01", .name = "equator", .kind = ElementKind::point});
  const UvResult halves = unwrap(ball, {.size = 64, .seams = "equator", .only_seams = true});
  check_layout(ball);
  CHECK(halves.charts == 2);
  CHECK(halves.forced_cuts == 0);
  CHECK(std::abs(summarise_uv(ball).seam_length - 16 * std::sin(std::numbers::pi / 16)) < 1e-5);

  CHECK(unwrap(ball, {.size = 64, .only_seams = true}).forced_cuts > 0);
  check_layout(ball);

  // One edge in the midst of a plane cannot open by itself.
  Detail sheet = grid({.rows = 4, .columns = 4});
  unwrap(sheet, {.size = 64, .seams = "p12-13"});
  check_layout(sheet);
  CHECK(summarise_uv(sheet).seam_length >= 0.25);
}

TEST_CASE("seams may be handles") {
  Detail sheet = grid({.rows = 1, .columns = 2});
  std::vector<VertexId> middle;
  for (const PrimitiveId face : sheet.primitives()) {
    const auto corners = sheet.vertices(face);
    for (std::size_t i = 0; i < 4; ++i) {
      const auto x = [&](std::size_t k) { return sheet.position(sheet.point(corners[k % 4])).x(); };
      if (x(i) == 0 && x(i + 1) == 0) middle.push_back(corners[i]);
    }
  }
  REQUIRE(middle.size() == 2);
  CHECK(unwrap(sheet, {.size = 64}).charts == 1);
  CHECK(unwrap(sheet, {.size = 64, .seams = middle}).charts == 2);
}

TEST_CASE("density follows an attribute") {
  Detail mesh = model_of("grid --rows 4 --columns 4 vex f@fine=@P.x>0?3:1 --domain primitive");
  unwrap(mesh, {.size = 128, .density = "fine"});
  check_layout(mesh);
  std::array<double, 2> areas{};
  for (const LaidTriangle& each : laid_triangles(mesh))
    areas[(each.places[0] + each.places[1] + each.places[2]).x() > 0 ? 1 : 0] += each.area();
  CHECK(std::abs(areas[1] / areas[0] - 9) < 1e-3);
}

TEST_CASE("unwrapping refuses what cannot be done, and changes nothing") {
  Detail mesh = model_of("box copy --count 30 --translate 2,0,0");
  const std::string before = contents(mesh);
  CHECK(contains(error_of([&] { unwrap(mesh, {.size = 16}); }).value().what(), "use --size 128"));
  CHECK(fails_with(ErrorCode::type_mismatch, [&] { unwrap(mesh, {.attribute = "P"}); }));
  CHECK(fails_with(ErrorCode::not_found, [&] { unwrap(mesh, {.density = "none"}); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { unwrap(mesh, {.density = "P.y"}); }));
  for (const float stop : {0.0F, 0.1F, 0.8F})
    CHECK(fails_with(ErrorCode::cancelled, [&] {
      unwrap(mesh, {.size = 128, .progress = [&](float done) { return done < stop; }});
    }));
  CHECK((contents(mesh) == before));
}

}  // namespace kiln::test
