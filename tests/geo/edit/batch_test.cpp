#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("a new point blends each kind of attribute in its own way") {
  Detail mesh;
  mesh.add_attribute<Vec3>(Domain::point, "N");
  mesh.add_attribute<Quat>(Domain::point, "orient");
  mesh.add_attribute<int>(Domain::point, "id");
  mesh.add_attribute<std::string>(Domain::point, "name", {.default_value = "light"});
  mesh.add_group(Domain::point, "heavy");
  const PointId a = mesh.add_point({0, 0, 1e6F});
  const PointId b = mesh.add_point({4, 0, 1e6F});
  const Quat quarter(Eigen::AngleAxisf(1.5F, Vec3::UnitY()));
  mesh.set(a, "N", Vec3(1, 0, 0));
  mesh.set(b, "N", Vec3(0, 1, 0));
  mesh.set(b, "orient", Quat(Vec4(-quarter.coeffs())));
  mesh.set(b, "id", 7);
  mesh.set(b, "name", "heavy");
  mesh.set_in_group(b, "heavy");

  Batch batch(mesh);
  const PointId near_b = batch.add_point({{a, 0.25F}, {b, 0.75F}});
  const PointId middle = batch.add_point({{a, 0.5F}, {b, 0.5F}});
  const PointId blank = batch.add_point({});
  const PointId placed = batch.add_point({{b}}, {7, 7, 7});
  CHECK_FALSE(mesh.contains(middle));
  batch.commit();
  mesh.validate();
  CHECK(mesh.position(near_b) == Vec3(3, 0, 1e6F));
  CHECK(mesh.get<Vec3>(near_b, "N").isApprox(Vec3(1, 3, 0).normalized()));
  CHECK(mesh.get<int>(near_b, "id") == 7);
  CHECK(mesh.get<std::string>(near_b, "name") == "heavy");
  CHECK(mesh.point_group("heavy") == std::vector{b, near_b, placed});
  CHECK(mesh.position(placed) == Vec3(7, 7, 7));
  CHECK(mesh.get<Quat>(middle, "orient").angularDistance(Quat::Identity()) == Approx(0.75));
  CHECK(mesh.get<std::string>(blank, "name") == "light");
}

TEST_CASE("cutting a quad in two carries corner, edge and face data") {
  Detail mesh = grid({.rows = 1, .columns = GENERATE(1, 2)});
  const PrimitiveId face = mesh.primitive_at(0);
  const PrimitiveId untouched = mesh.primitive_at(1);
  const auto v = mesh.vertices(face);
  mesh.add_attribute<float>(Domain::vertex, "crease");
  mesh.add_group(Domain::vertex, "bottom", Role::edge);
  mesh.add_group(Domain::primitive, "cut");
  for (std::size_t i = 0; i < 4; ++i) mesh.set(v[i], "crease", static_cast<float>(i + 1));
  mesh.set_in_group(v[0], "bottom");
  mesh.set_in_group(face, "cut");

  Batch batch(mesh);
  const auto old = [&](std::size_t i) { return Corner{mesh.point(v[i]), {{v[i]}}}; };
  const auto between = [&](std::size_t i, std::size_t j) {
    return Corner{batch.add_point({{mesh.point(v[i]), 0.5F}, {mesh.point(v[j]), 0.5F}}),
                  {{v[i], 0.5F}, {v[j], 0.5F}}};
  };
  const Corner low = between(0, 1);
  const Corner high = between(2, 3);
  batch.add_polygon(face, {old(0), low, high, old(3)});
  batch.add_polygon(face, {low, old(1), old(2), high});
  batch.remove(face);
  const auto halves = batch.commit();
  mesh.validate();

  const auto creases = [&](PrimitiveId half) {
    std::vector<float> values;
    for (const VertexId vertex : mesh.vertices(half))
      values.push_back(mesh.get<float>(vertex, "crease"));
    return values;
  };
  CHECK(creases(halves[0]) == std::vector<float>{1, 0, 3, 4});
  CHECK(creases(halves[1]) == std::vector<float>{1, 2, 3, 0});
  CHECK(mesh.vertex_group("bottom") ==
        std::vector{mesh.vertices(halves[0])[0], mesh.vertices(halves[1])[0]});
  CHECK(mesh.primitive_group("cut") == std::vector{halves[0], halves[1]});
  CHECK(mesh.get<Vec2>(mesh.vertices(halves[0])[2], "uv").y() == 1);
  CHECK(mesh.contains(low.point));
  CHECK_FALSE(mesh.contains(face));
  CHECK((!untouched || mesh.contains(untouched)));
}

TEST_CASE("a Batch that fails changes nothing") {
  Detail mesh = box();
  mesh.set_limits({.elements = 26});
  const std::string before = contents(mesh);
  Batch batch(mesh);
  const Corner corner{batch.add_point({}), {}};
  CHECK(fails_with(ErrorCode::stale_handle, [&] {
    batch.add_polyline({}, {corner, {{9, 0}, {}}});
  }));
  batch.add_polygon({}, {corner, corner, corner});
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { batch.commit(); }));
  mesh.validate();
  CHECK(contents(mesh) == before);
  mesh.add_point(Vec3::Zero());
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { batch.commit(); }));
}

}  // namespace kiln::test
