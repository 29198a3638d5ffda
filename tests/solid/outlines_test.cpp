#include <numbers>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

double area_after(const std::string& line) {
  const Detail mesh = model_of(line);
  CHECK(has_simple_faces(mesh));
  return summarise(mesh).area;
}

/// A hip roof covers its footprint once, at one slope, so its area is that of the footprint over
/// the cosine.
void check_hip_roof(Detail footprint) {
  const double area = summarise(footprint).area;
  const std::size_t open_edges = summarise(footprint).open_edges;
  roof(footprint, {.pitch_degrees = 60});
  footprint.validate();
  CHECK(summarise(footprint).area == Approx(2 * area).epsilon(1e-3));
  CHECK(summarise(footprint).open_edges == open_edges);
}

}  // namespace

TEST_CASE("offsets have the areas of their closed forms") {
  const std::string square =
      "grid --size 2,2 --rows 2 --columns 2 transform --rotate 20,30,40 --translate 9,8,7 ";
  CHECK(area_after(square + "offset --distance 0.5") == Approx(9).epsilon(1e-5));
  CHECK(area_after(square + "offset --distance -0.5") == Approx(1).epsilon(1e-5));
  CHECK(area_after(square + "offset --distance 0.5 --join round --segments 64") ==
        Approx(8 + std::numbers::pi / 4).epsilon(1e-4));
  CHECK(area_after(square + "offset --distance -1.1") == 0);

  const std::string frame = "grid --size 3,3 --rows 3 --columns 3 delete --group 4 ";
  CHECK(area_after(frame + "offset --distance 0.25") == Approx(3.5 * 3.5 - 0.25));
  CHECK(area_after(frame + "offset --distance 0.6") == Approx(4.2 * 4.2));
  // An H falls in two.
  CHECK(model_of("grid --size 6,3 --rows 3 --columns 3 delete --group 1;7 offset --distance -0.6")
            .primitive_count() == 2);

  CHECK(area_after("grid triangulate transform --rotate 0,30,0 offset --distance -0.1") ==
        Approx(0.64).epsilon(1e-4));
  Detail storeys = model_of("grid grid transform --translate 0,3,0 merge");
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { offset(storeys); }));
  CHECK(summarise(model_of("polyline --points 0,0,0;5,2,0;10,0,0;10,0,5 offset --distance 0.5"))
            .bounds.max()
            .y() == Approx(2));

  const std::string cross = "line --from -2,0,0 --to 2,0,0 line --from 0,0,-2 --to 0,0,2 merge ";
  CHECK(area_after(cross + "offset --distance 0.5") == Approx(7));
  CHECK(area_after(cross + "offset --distance 0.5 --join square") == Approx(9));
  const Box3 ramp =
      summarise(model_of("line --from 0,1,0 --to 4,2,0 offset --distance 0.5")).bounds;
  CHECK(ramp.isApprox(Box3(Vec3(0, 1, -0.5F), Vec3(4, 2, 0.5F)), 1e-5F));
}

TEST_CASE("a boolean of flat outlines in one plane is that of their areas") {
  const std::string turned = " transform --rotate 20,30,40 --translate 3,2,1 ";
  const std::string both =
      "grid --size 2,2 --rows 1 --columns 1" + turned +
      "grid --size 2,2 --rows 1 --columns 1 reverse transform --translate 1,0,1" + turned;
  CHECK(area_after(both + "boolean") == Approx(7).epsilon(1e-5));
  CHECK(area_after(both + "boolean --op subtract") == Approx(3).epsilon(1e-5));
  CHECK(area_after(both + "boolean --op intersect") == Approx(1).epsilon(1e-5));
  const Detail holed = model_of("grid --size 2,2 --rows 1 --columns 1 grid boolean --op subtract");
  CHECK(summarise(holed).area == Approx(3));
  CHECK(summarise_uv(holed).coverage == Approx(0.75));
}

TEST_CASE("roofs have the volumes of their closed forms, and keep a solid closed") {
  const auto volume = [](const std::string& options) {
    const Detail house = model_of(
        "box --size 4,1,2 group --name top --normal 0,1,0 group --name ends --kind point --group "
        "@P.y>0;^@P.x>0 "
        "roof --group top --pitch 45 " +
        options);
    check_sound(house);
    return closed_volume(house) - 8;
  };
  CHECK(volume("") == Approx(2 + 4.0 / 3));
  CHECK(volume("--gable ends") == Approx(3 + 2.0 / 3));
  CHECK(volume("--height 0.5") == Approx(2 + 4.0 / 3 - (2 * 0.25 + 0.5 / 3)));
  CHECK(volume("--overhang 0.5") == Approx(2 * 2.25 + 4.5));
  CHECK(volume("--overhang 0.5 --gable ends") == Approx(3.5 * 2.25 + 2.25));
  CHECK(volume("--gable * --height 2") == Approx(16));

  const Detail sloped = model_of("grid --size 4,2 --rows 1 --columns 1 roof --pitch 50");
  CHECK(sloped.primitive_count() == 4);
  CHECK(summarise_uv(sloped).angle_stretch == Approx(1));
  CHECK(summarise_uv(sloped).coverage == Approx(summarise(sloped).area));
  CHECK(summarise_uv(sloped).flipped == 0);
  for (const VertexId vertex : sloped.vertices())
    CHECK(sloped.get<Vec2>(vertex, "uv").y() * std::sin(50 * std::numbers::pi / 180) ==
          Approx(sloped.get<Vec3>(vertex, "P").y()).margin(1e-5));

  Detail flat = grid();
  CHECK(contains(error_of([&] { roof(flat, {.gable = "*"}); }).value().what(), "never closes"));
}

TEST_CASE("any rectilinear plan gets a whole roof, turned or not") {
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    Detail plan = model_of(fmt::format(
        "grid --size 8,8 --rows 8 --columns 8 vex f@luck=rand(@primnum+{}00) --domain primitive "
        "delete --group @luck<0.25 offset --distance -0.125",
        seed + 1));
    if (seed % 2 == 1)
      transform(plan, {.translate = {13.1F, 2, -7.7F},
                       .rotate = {0, 11.0F * static_cast<float>(seed), 0}});
    check_hip_roof(plan);
  }
}

TEST_CASE("public outlines get whole roofs") {
  const auto folder = corpus();
  if (!folder) return;
  for (const char* name : {"building", "dude", "eberly-3", "water3"}) {
    CAPTURE(name);
    Detail plan;
    for (const auto& ring :
         nlohmann::json::parse(read_bytes(*folder / "outlines" / (std::string(name) + ".json")))) {
      std::vector<Vec3> corners;
      for (const auto& corner : ring)
        corners.emplace_back(corner[0].get<float>(), 0, corner[1].get<float>());
      add_outline(plan, corners);
    }
    fill(plan);
    clean(plan);
    check_hip_roof(plan);
  }
}

}  // namespace kiln::test
