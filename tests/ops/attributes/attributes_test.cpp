#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("attributes are copied, renamed, promoted and deleted") {
  Detail mesh = box();
  copy_attribute(mesh, {.name = "P", .to = "rest"});
  promote(mesh,
          {.name = "rest", .to = Domain::primitive, .method = Reduction::max, .new_name = "high"});
  CHECK(mesh.get<Vec3>(mesh.primitive_at(0), "high") == Vec3(-0.5F, 0.5F, 0.5F));
  measure(mesh);
  promote(mesh, {.name = "area", .to = Domain::detail, .method = Reduction::sum});
  rename_attribute(mesh, {"area", "total"});
  CHECK(mesh.get<float>("total") == 6);
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { rename_attribute(mesh, {"total", "uv"}); }));
  delete_attribute(mesh, {"*"});
  mesh.validate();
  CHECK(mesh.attributes(Domain::point).size() + mesh.attributes(Domain::vertex).size() == 1);
}

TEST_CASE("pieces, random values, ramps and sorting") {
  Detail mesh = box();
  copy(mesh, {.count = 3, .translate = {2, 0, 0}});
  CHECK(connectivity(mesh) == 3);
  randomise(mesh,
            {.name = "x", .domain = Domain::primitive, .min = {5}, .max = {6}, .by = "piece"});
  const auto x = mesh.read<float>(Domain::primitive, "x");
  CHECK((x[0] == x[5] && x[5] != x[6] && std::ranges::min(x) >= 5 && std::ranges::max(x) < 6));
  colour_ramp(mesh, {.by = "P.x"});
  CHECK(mesh.get<Vec3>(mesh.point_at(1), "Cd").x() == Approx(0.2));
  sort(mesh, {.by = "P.x", .descending = true});
  mesh.validate();
  CHECK(mesh.get<int>(mesh.primitive_at(0), "piece") == 2);
  CHECK(mesh.get<Vec3>(mesh.vertex_at(0), "P").x() == 4.5F);
}

TEST_CASE("projected UVs match a shape's own, seam and poles included") {
  const bool is_sphere = GENERATE(true, false);
  const Detail own = is_sphere ? sphere() : grid();
  Detail mesh = own;
  project_uv(mesh, {.projection = is_sphere ? Projection::spherical : Projection::planar});
  CHECK(
      (mesh.read_matrix<float>(Domain::vertex, "uv") - own.read_matrix<float>(Domain::vertex, "uv"))
          .cwiseAbs()
          .maxCoeff() < 1e-5);
  Detail cube = box();
  project_uv(cube);
  CHECK(contents(cube) == contents(box()));
}

TEST_CASE("groups are made by tests, grown, shrunk and promoted") {
  Detail can = cylinder({.columns = 16});
  CHECK(make_group(can, {.name = "rims", .kind = ElementKind::edge, .edge_angle_degrees = 60.0F}) ==
        64);
  CHECK(make_group(can, {.name = "lid", .normal = Vec3::UnitY()}) == 1);
  Detail sheet = grid({.rows = 9, .columns = 9});
  CHECK(make_group(sheet, {.name = "rim", .kind = ElementKind::point, .border = true}) == 36);
  CHECK(make_group(sheet, {.name = "spot",
                           .box_min = Vec3::Constant(-0.01F),
                           .box_max = Vec3::Constant(0.01F)}) == 1);
  grow_group(sheet, {"spot", 2});
  CHECK(sheet.primitive_group("spot").size() == 25);
  shrink_group(sheet, {"spot"});
  promote_group(sheet, {"spot", ElementKind::point});
  CHECK(sheet.point_group("spot").size() == 16);
  delete_group(sheet, {"*"});
  sheet.validate();
  CHECK(sheet.groups(Domain::point).empty());
}

TEST_CASE("a C++ wrangle has typed access, and changes nothing if it throws") {
  Detail mesh = sphere({.radius = 1});
  wrangle<Vec3, const Vec3>(
      mesh, Domain::point, {"P", "N"}, [](std::uint32_t, Vec3& p, const Vec3& n) { p += n; },
      "@P.y>0");
  CHECK(summarise(mesh).bounds.sizes().y() == 3);
  CHECK(fails_with(ErrorCode::type_mismatch, [&] {
    wrangle<float, int>(mesh, Domain::point, {"new", "N"}, [](std::uint32_t, float&, int&) {});
  }));
  CHECK_FALSE(mesh.find_attribute("new"));
}

}  // namespace kiln::test
