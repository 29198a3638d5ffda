// Transfer, textures, projection and paint.

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

Detail moved_by(Detail mesh, const Vec3& offset) {
  transform(mesh, {.translate = offset});
  return mesh;
}

/// Red, green; and below them blue, and half-transparent grey.
std::shared_ptr<Image> four_pixels() {
  return std::make_shared<Image>(
      Image{2, 2, {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {128, 128, 128, 51}}});
}

}  // namespace

TEST_CASE("a mesh takes every attribute from its own copy, with seams kept") {
  Detail source = torus({.rows = 8, .columns = 9});
  randomise(source, {.name = "Cd"});
  source.add_attribute<std::string>(Domain::primitive, "material");
  for (const PrimitiveId face : source.primitives())
    source.set(face, "material", face.slot % 3 == 0 ? "oak" : "ash");
  source.set_material("oak", {.alpha = 0.5F});
  Detail mesh = torus({.rows = 8, .columns = 9});
  mesh.remove_attribute(Domain::vertex, "uv");
  const Search search = GENERATE(Search::closest, Search::normal);
  CHECK(transfer_attributes(
            mesh, source,
            {.attributes = search == Search::closest ? "*" : "uv material", .search = search})
            .missed == 0);
  mesh.validate();
  CHECK(mesh.materials().at("oak").alpha == 0.5F);
  for (const VertexId vertex : mesh.vertices()) {
    const VertexId twin = source.vertex_at(vertex.slot);
    REQUIRE((mesh.get<Vec2>(vertex, "uv") - source.get<Vec2>(twin, "uv")).norm() < 1e-3F);
    REQUIRE(mesh.get<std::string>(vertex, "material") == source.get<std::string>(twin, "material"));
    if (search == Search::closest)
      REQUIRE(mesh.get<Vec3>(vertex, "Cd").isApprox(source.get<Vec3>(twin, "Cd")));
  }
}

TEST_CASE("a search along normals passes what is merely nearer, and a miss keeps its value") {
  Detail source = moved_by(grid({.size = {3, 3}}), {0, 2, 0});
  colour(source, {.colour = Vec3::UnitX()});
  Detail decoy = moved_by(grid(), {1.1F, 0, 0});
  colour(decoy, {.colour = Vec3::UnitY()});
  merge(source, decoy);
  const auto taken = [&](const TransferOptions& options) {
    Detail mesh = grid();
    transfer_attributes(mesh, source, options);
    return mesh.get<Vec3>(mesh.vertex_at(0), "Cd");
  };
  CHECK(taken({}) == Vec3::UnitY());
  CHECK(taken({.search = Search::normal}) == Vec3::UnitX());
  CHECK(taken({.search = Search::normal, .distance = 1}) == Vec3::Ones());
  CHECK(fails_with(ErrorCode::not_found, [&] { taken({.attributes = "Cd wear"}); }));
}

TEST_CASE("the surface fit averages stripes that picking at points would alias") {
  Detail source = grid({.rows = 1, .columns = 40});
  source.add_attribute<float>(Domain::point, "stripe");
  for (const PointId point : source.points())
    source.set(point, "stripe", static_cast<float>(point.slot % 41 % 2));
  Detail mesh = grid({.rows = 2, .columns = 2});
  transfer_attributes(mesh, source, {.attributes = "stripe"});
  CHECK(mesh.get<float>(mesh.point_at(4), "stripe") == Approx(0).margin(1e-4));
  transfer_attributes(mesh, source, {.attributes = "stripe", .fit = Fit::surface});
  for (const PointId point : mesh.points())
    CHECK(mesh.get<float>(point, "stripe") == Approx(0.5).margin(0.03));
  CHECK(mesh.groups(Domain::primitive).empty());
}

TEST_CASE("a texture is sampled the right way up, as colour or as a mask") {
  const TempFolder folder;
  save(*four_pixels(), folder / "a.png");
  Detail mesh = grid({.rows = 1, .columns = 1});
  CHECK(fails_with(ErrorCode::not_found, [&] { sample_texture(mesh); }));
  mesh.add_attribute<std::string>(Domain::primitive, "material", {.default_value = "a"});
  mesh.set_material("a", {.colour_texture = {folder / "a.png"}});
  mesh.set_material("lost", {.colour_texture = {folder / "lost.png"}});
  CHECK(contains(load_textures(mesh), "lost.png"));
  sample_texture(mesh);
  sample_texture(mesh, {.image = four_pixels(), .is_mask = true, .attribute = "wear"});
  REQUIRE(select_vertices(mesh, "@uv.u=1 ^@uv.v>0").size() == 1);
  for (const VertexId vertex : mesh.vertices()) {
    const Vec2 uv = mesh.get<Vec2>(vertex, "uv");
    if (uv == Vec2(0, 1)) CHECK(mesh.get<Vec3>(vertex, "Cd") == Vec3::UnitX());
    if (uv != Vec2(1, 0)) continue;
    CHECK(mesh.get<Vec3>(vertex, "Cd").x() == Approx(0.21586));
    CHECK(mesh.get<Vec3>(vertex, "wear").x() == Approx(128 / 255.0));
    CHECK(mesh.get<float>(vertex, "Alpha") == Approx(0.2));
  }
  sample_texture(mesh, {.fit = Fit::surface, .refine = 0.05F});
  mesh.validate();
  for (const VertexId vertex : mesh.vertices()) {
    if (mesh.get<Vec2>(vertex, "uv") == Vec2(1, 1))
      CHECK((mesh.get<Vec3>(vertex, "Cd") - Vec3::UnitY()).norm() < 0.1F);
  }
  CHECK(fails_with(ErrorCode::bad_file, [&] { load_image(folder.write("b.png", "<html>")); }));
  CHECK(fails_with(ErrorCode::limit_exceeded,
                   [&] { load_image(folder / "a.png", {.image_side = 1}); }));
}

TEST_CASE("points drop onto a slope, stay on it, and are reported when they miss") {
  const Detail slope = polygon({{{-1, -1, -1}, {-1, -1, 1}, {1, 0, 1}, {1, 0, -1}}});
  Detail cloud;
  cloud.add_points(std::array{Vec3(0.3F, 5, 0.1F), Vec3(0, -3, 0), Vec3(7, 0, 0)});
  CHECK(project(cloud, slope).missed.size() == 2);
  CHECK(project(cloud, slope, {.align = true}).missed.size() == 2);
  CHECK(cloud.positions()[0].isApprox(Vec3(0.3F, -0.35F, 0.1F)));
  CHECK(cloud.get<Vec3>(cloud.point_at(0), "N").isApprox(Vec3(-1, 2, 0).normalized()));
  CHECK(project(cloud, slope, {.both_ways = true, .offset = 1, .new_group = "landed"}).missed ==
        std::vector{cloud.point_at(2)});
  CHECK(cloud.positions()[1].isApprox(Vec3(0, 0.5F, 0)));
  CHECK(cloud.point_group("landed").size() == 2);
  cloud.validate();
}

TEST_CASE("paint covers what is hit, in each domain, and loses no colour") {
  Detail mesh = box();
  const Raycaster rays(compile(mesh));
  const Ray down{{0.1F, 5, 0.2F}, -Vec3::UnitY()};
  const auto red_corners = [&] { return select_vertices(mesh, "@Cd.g<0.5").size(); };
  CHECK_FALSE(paint(mesh, rays, {{9, 9, 9}}).hit);
  CHECK_FALSE(mesh.find_attribute("Cd"));
  CHECK(paint(mesh, rays, down, {.domain = Domain::primitive}).painted == 1);
  CHECK(red_corners() == 4);
  CHECK(paint(mesh, rays, {{0, -5, 0}, Vec3::UnitY()}, {.domain = Domain::vertex}).painted == 4);
  CHECK(red_corners() == 8);
  CHECK(paint(mesh, rays, down).painted == 4);
  CHECK(red_corners() == 16);
  mesh.validate();
  mesh.compact();
  CHECK(fails_with(ErrorCode::stale_handle, [&] { paint(mesh, rays, down); }));
}

TEST_CASE("a brush fades with distance, and can keep to what faces the ray and is seen") {
  Detail start = grid({.size = {2, 2}, .rows = 10, .columns = 10});
  merge(start, moved_by(grid({.size = {0.1F, 0.1F}, .rows = 1, .columns = 1}), {0, -0.1F, 0}));
  Detail away = moved_by(grid({.size = {0.1F, 0.1F}, .rows = 1, .columns = 1}), {0.5F, 0.1F, 0.1F});
  reverse(away);
  merge(start, away);
  const Raycaster rays(compile(start));
  const auto [facing, visible] =
      GENERATE(std::pair(false, false), std::pair(true, false), std::pair(false, true));
  Detail mesh = start;
  paint(mesh, rays, {{0, 50, 0}, -Vec3::UnitY()},
        {.radius = 0.9F, .falloff = 1, .opacity = 0.5F, .facing = facing, .visible = visible});
  for (const PointId point : mesh.points()) {
    const float t = std::max(0.0F, 1 - mesh.position(point).norm() / 0.9F);
    const float height = mesh.position(point).y();
    const bool is_spared = (facing && height > 0) || (visible && height < 0);
    REQUIRE(mesh.get<Vec3>(point, "Cd").y() ==
            Approx(is_spared ? 1 : 1 - t * t * (3 - 2 * t) / 2).margin(1e-5));
  }
}

}  // namespace kiln::test
