// Operators against closed forms and public data.

#include <set>

#include <nlohmann/json.hpp>

#include "base/geometry.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

using impl::pi;

void check_solid(const Detail& mesh, double volume, double tolerance = 1e-5) {
  mesh.validate();
  const Summary summary = summarise(mesh);
  CHECK(summary.volume == Approx(volume).epsilon(tolerance));
  CHECK(summary.open_edges + summary.non_manifold_edges + summary.unused_points == 0);
  const auto edges = mesh.vertices();
  CHECK(std::all_of(edges.begin(), edges.end(),
                    [&](VertexId edge) { return static_cast<bool>(mesh.opposite(edge)); }));
}

template <class Operator, class Options>
Detail changed(Detail mesh, const Operator& apply, const Options& options) {
  apply(mesh, options);
  mesh.validate();
  return mesh;
}

}  // namespace

TEST_CASE("more shapes have their closed-form volume or length") {
  check_solid(box({.size = {1, 2, 3}, .divisions = {2, 3, 4}}), 6);
  check_solid(icosphere({.radius = 1, .frequency = 24}), 4 * pi / 3, 2e-3);
  check_solid(cylinder({.radius = 1, .height = 2, .rows = 3, .columns = 200}), 2 * pi, 1e-3);
  check_solid(cone({.radius = 1, .height = 3, .rows = 2, .columns = 200}), pi, 1e-3);
  check_solid(capsule({.radius = 1, .height = 3, .rows = 50, .columns = 200}), 7 * pi / 3, 1e-3);
  const auto length = [](const Detail& curve) {
    return changed(curve, measure, MeasureOptions{.what = Measure::perimeter})
        .read<float>(Domain::primitive, "perimeter")[0];
  };
  CHECK(length(circle({.radius = 1, .segments = 6})) == Approx(6));
  CHECK(length(arc({.radius = 1, .segments = 500})) == Approx(pi));
  CHECK(length(helix({.radius = 1, .height = 4, .turns = 2, .segments = 2000})) ==
        Approx(std::hypot(4 * pi, 4)));
}

TEST_CASE("transforms go by role, and a mirroring one keeps faces outward") {
  Detail mesh = sphere({.radius = 1});
  mesh.add_attribute<Vec3>(Domain::point, "v", {.default_value = Vec3::UnitX()});
  mesh.add_attribute<Quat>(Domain::point, "orient");
  const double volume = summarise(mesh).volume;
  const Detail turned =
      changed(mesh, transform, TransformOptions{.translate = {5, 0, 0}, .rotate = {0, 0, 90}});
  CHECK(turned.get<Vec3>(turned.point_at(9), "v") == Vec3::UnitY());
  CHECK((turned.get<Quat>(turned.point_at(9), "orient") * Vec3::UnitX()).isApprox(Vec3::UnitY()));
  transform(mesh, {.scale = {-2, 1, 1}});
  check_solid(mesh, 2 * volume);
  for (const PointId point : mesh.points()) {
    REQUIRE(mesh.get<Vec3>(point, "N")
                .isApprox(mesh.position(point).cwiseProduct(Vec3(0.25F, 1, 1)).normalized()));
  }
  match_size(mesh, {.size = Vec3(2, 2, 2), .anchor = {0, -1, 0}});
  CHECK(summarise(mesh).bounds.isApprox(Box3(Vec3(-1, 0, -0.5F), Vec3(1, 1, 0.5F))));
}

TEST_CASE("merge reconciles domains, strings and defaults") {
  Detail first = changed(box(), assign_material, AssignMaterialOptions{.name = "oak"});
  Detail second = changed(sphere(), assign_material, AssignMaterialOptions{.name = "iron"});
  colour(second, {.colour = {1, 0, 0}});
  const Made made = merge(first, second, {.new_group = "ball"});
  first.validate();
  const VertexId corner = first.vertices(made.primitives[40])[0];
  CHECK(first.get<std::string>(corner, "material") == "iron");
  CHECK(first.get<Vec3>(corner, "N").isApprox(2 * first.get<Vec3>(corner, "P")));
  CHECK(first.get<Vec3>(first.vertex_at(0), "Cd") == Vec3::Ones());
  CHECK(first.materials().size() == 2);
  second.remove_attribute(second.find_attribute("uv")->domain, "uv");
  second.add_attribute<Eigen::Vector3d>(Domain::point, "uv", {.default_value = {{1, 2, 3}}});
  const Vec2 uv = first.get<Vec2>(corner, "uv");
  const PrimitiveId wider = merge(first, second).primitives[0];
  CHECK(first.get<Eigen::Vector3d>(corner, "uv") == Eigen::Vector3d(uv.x(), uv.y(), 0));
  CHECK(first.get<Eigen::Vector3d>(first.vertices(wider)[0], "uv").z() == 3);
  second.add_attribute<int>(Domain::point, "x");
  first.add_attribute<float>(Domain::point, "x");
  CHECK(fails_with(ErrorCode::type_mismatch, [&] { merge(first, second); }));
}

TEST_CASE("mirror welds its seam, and copies land where they should") {
  check_solid(changed(changed(box(), transform, TransformOptions{.translate = {0.5F, 0, 0}}),
                      mirror, MirrorOptions{}),
              2);
  const Detail row =
      changed(box(), copy, CopyOptions{.count = 3, .translate = {2, 0, 0}, .scale = {2, 2, 2}});
  check_solid(row, 73);
  CHECK(summarise(row).bounds.max().x() == 8);

  Detail prop = box();
  copy_to_points(prop, changed(grid(), scatter, ScatterOptions{.count = 2}));
  CHECK_FALSE(prop.has_attribute(Domain::point, "uv"));
  CHECK(
      changed(changed(grid(), scatter, ScatterOptions{.count = 3}), copy, CopyOptions{.group = "1"})
          .point_count() == 4);

  Detail sites;
  sites.add_point({5, 0, 0});
  sites.add_attribute<Vec3>(Domain::point, "N", {.default_value = Vec3::UnitX()});
  sites.add_attribute<float>(Domain::point, "pscale", {.default_value = 2.0F});
  sites.add_attribute<std::string>(Domain::point, "kind", {.default_value = "oak"});
  Detail marker = line({.from = {0, 1, 0}, .to = {0, 0, 1}});
  copy_to_points(marker, sites);
  marker.validate();
  CHECK(std::ranges::equal(marker.positions(), std::array{Vec3(5, 2, 0), Vec3(7, 0, 0)}));
  CHECK(marker.get<std::string>(marker.point_at(1), "kind") == "oak");
}

TEST_CASE("scatter follows area and density, and keeps its spacing") {
  Detail sheet = grid({.rows = 1, .columns = 1});
  wrangle(sheet, {.code = "weight = P.x + 0.5"});
  const Detail dense =
      changed(sheet, scatter, ScatterOptions{.count = 20'000, .density = "weight"});
  CHECK(dense.read_matrix<float>(Domain::point, "P").col(0).mean() ==
        Approx(1.0 / 6).margin(0.005));
  CHECK(dense.get<Vec2>(dense.point_at(7), "uv").x() == Approx(dense.positions()[7].x() + 0.5));
  const Detail spaced = changed(sheet, scatter, ScatterOptions{.count = 1000, .spacing = 0.1F});
  CHECK(spaced.point_count() > 55);
  for (const Vec3& p : spaced.positions()) {
    REQUIRE(std::ranges::count_if(spaced.positions(),
                                  [&](const Vec3& q) { return (p - q).norm() < 0.1F; }) == 1);
  }
}

TEST_CASE("extrusions have their closed-form volumes") {
  check_solid(changed(box({.divisions = {2, 2, 2}}), extrude,
                      ExtrudeOptions{.group = "@N.y>0.5", .distance = 2}),
              3);
  check_solid(changed(box(), extrude, ExtrudeOptions{.distance = 0.5F}), 8);
  check_solid(changed(box(), extrude, ExtrudeOptions{.distance = 0.5F, .individual = true}), 4);
  check_solid(changed(box(), extrude, ExtrudeOptions{.group = "3", .distance = 3, .inset = 0.25F}),
              2.75);
  Detail slab = grid({.rows = 3, .columns = 3});
  delete_elements(slab, {.group = "4"});
  const ExtrudeResult made = extrude(slab, {.distance = 9, .back = true});
  check_solid(slab, 8);
  CHECK(made.sides.size() == 16);
  CHECK(slab.read_matrix<float>(Domain::vertex, "uv")
            .colwise()
            .maxCoeff()
            .isApprox(Eigen::RowVector2f(4, 9)));
}

TEST_CASE("an inset leaves the texture where it was") {
  Detail mesh = grid({.rows = 2, .columns = 2});
  const bool individual = GENERATE(false, true);
  inset(mesh, {.distance = 0.1F, .individual = individual, .side_group = "ring"});
  for (const VertexId corner : mesh.vertices()) {
    const Vec3 p = mesh.get<Vec3>(corner, "P");
    REQUIRE((mesh.get<Vec2>(corner, "uv") - Vec2(0.5F + p.x(), 0.5F - p.z())).norm() < 1e-6);
  }
  delete_elements(mesh, {.group = "ring"});
  CHECK(summarise(mesh).area == Approx(individual ? 0.36 : 0.64));
}

TEST_CASE("sweeps and revolutions obey Pappus") {
  const Detail square = polygon({{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}}});
  Detail elbow = polyline({{{0, 0, 0}, {5, 0, 0}, {5, 0, 0}, {5, 5, 0}, {5, 5, 5}}});
  sweep(elbow, GENERATE(false, true) ? square : changed(square, reverse, ReverseOptions{}));
  check_solid(elbow, 60);
  Detail ring = circle({.radius = 3, .segments = 200});
  sweep(ring, circle({.radius = 1, .segments = 200}));
  check_solid(ring, 6 * pi * pi, 1e-3);
  Detail washer = changed(square, copy, CopyOptions{.scale = Vec3::Constant(0.5F)});
  fill(washer);
  Detail pipe = line();
  sweep(pipe, washer);
  check_solid(pipe, 3);
  Detail spike = line({.to = {0, 3, 0}});
  sweep(spike, square, {.end_scale = 0.5F});
  check_solid(spike, 7);
  check_solid(changed(square, revolve,
                      RevolveOptions{.segments = 400, .origin = {GENERATE(-3.0F, 3.0F), 0, 0}}),
              24 * pi, 1e-3);
  check_solid(changed(polyline({{{0, 0, 0}, {1, 0, 0}, {0, 3, 0}}}), revolve,
                      RevolveOptions{.segments = 400}),
              pi, 1e-3);
}

TEST_CASE("resampling spaces points evenly") {
  const Detail path = changed(polyline({{{0, 0, 0}, {1, 0, 0}, {1, 3, 0}}}), resample,
                              ResampleOptions{.length = 0.5F});
  REQUIRE(path.point_count() == 9);
  CHECK(path.get<Vec3>(path.vertex_at(5), "P") == Vec3(1, 1.5F, 0));
  const Detail round = changed(circle({.radius = 1, .segments = 12}), resample,
                               ResampleOptions{.segments = 50, .smooth = true});
  for (const PointId point : round.points())
    CHECK(round.position(point).norm() == Approx(1).margin(0.003));
}

TEST_CASE("subdivision respects creases, borders, selections and limits") {
  Detail cube = box();
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { subdivide(cube, {.levels = 20}); }));
  CHECK(changed(cube, subdivide, SubdivideOptions{})
            .positions()[7]
            .isApprox(Vec3::Constant(5.0F / 18)));
  check_solid(changed(cube, subdivide, SubdivideOptions{.group = "2 5", .levels = 2}), 1, 0.2);
  create_attribute(cube, {.name = "crease", .domain = Domain::vertex, .value = {2}});
  check_solid(changed(cube, subdivide, SubdivideOptions{.levels = 2}), 1);
  CHECK(summarise(changed(cube, subdivide, SubdivideOptions{.levels = 3})).volume < 0.99);
  const Detail sheet =
      changed(grid({.rows = 2, .columns = 3}), subdivide, SubdivideOptions{.levels = 2});
  CHECK(summarise(sheet).area == Approx(1));
  for (const VertexId corner : sheet.vertices()) {
    REQUIRE(sheet.get<Vec2>(corner, "uv").x() ==
            Approx(sheet.get<Vec3>(corner, "P").x() + 0.5).margin(1e-6));
  }
}

TEST_CASE("two levels on Spot's control mesh give its published quadrangulation") {
  const auto folder = corpus();
  if (!folder) return;
  const Detail mesh = changed(load(*folder / "models/spot_control_mesh.obj").detail, subdivide,
                              SubdivideOptions{.levels = 2});
  const Detail expected = load(*folder / "models/spot_quadrangulated.obj").detail;
  REQUIRE(mesh.point_count() == expected.point_count());
  const auto points = mesh.read_matrix<float>(Domain::point, "P");
  std::set<Eigen::Index> matched;
  for (const Vec3& p : expected.positions()) {
    Eigen::Index nearest = 0;
    REQUIRE((points.rowwise() - p.transpose()).rowwise().squaredNorm().minCoeff(&nearest) < 1e-10F);
    matched.insert(nearest);
  }
  CHECK(matched.size() == mesh.point_count());
}

TEST_CASE("fill nests outlines") {
  Detail rings = changed(circle({.radius = 4, .segments = 4}), copy,
                         CopyOptions{.count = 3, .scale = Vec3::Constant(0.5F)});
  transform(rings, {.rotate = {20, 30, 40}});
  CHECK(fill(rings).primitives.size() == 2);
  CHECK(summarise(rings).area == Approx(32 - 8 + 2));
}

TEST_CASE("fill gives public outlines their right area") {
  const auto folder = corpus();
  if (!folder) return;
  for (const auto& entry : files_in(*folder / "outlines", ".json")) {
    Detail mesh;
    double area = 0;
    for (const auto& ring : nlohmann::json::parse(read_bytes(entry.path()))) {
      std::vector<Vec3> corners;
      for (const auto& corner : ring)
        corners.emplace_back(corner[0].get<float>(), corner[1].get<float>(), 0);
      const double own =
          impl::polygon_normal(corners.size(), [&](std::size_t i) { return corners[i]; }).norm() /
          2;
      area += add_outline(mesh, corners).slot == 0 ? own : -own;
    }
    CAPTURE(entry.path());
    CHECK(summarise(changed(mesh, fill, FillOptions{})).area == Approx(area).epsilon(1e-7));
  }
}

TEST_CASE("capping, dissolving, splitting, fusing and cleaning undo one another") {
  Detail mesh = box({.divisions = {3, 3, 3}});
  delete_elements(mesh, {.group = "0 4 20"});
  CHECK(cap_holes(mesh).primitives.size() == 3);
  check_solid(mesh, 1);
  split_points(mesh);
  CHECK(mesh.point_count() == mesh.vertex_count());
  CHECK(fuse(mesh, {.distance = GENERATE(0.0F, 0.1F)}).removed_points == 216 - 56);
  check_solid(mesh, 1);
  mesh.add_polygon({mesh.point_at(0), mesh.point_at(0), mesh.point_at(1)});
  add_outline(mesh, {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}});
  CHECK(clean(mesh).primitives == 2);
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { dissolve(mesh); }));
  dissolve(mesh, {.max_angle_degrees = 1});
  CHECK(mesh.primitive_count() == 6);
  check_solid(mesh, 1);
  check_solid(changed(mesh, reverse, ReverseOptions{}), -1);
}

TEST_CASE("deformers follow their formulas") {
  const Detail bar = box({.divisions = {1, 200, 1}});
  check_solid(changed(bar, taper, TaperOptions{.scale = 0.5F}), 7.0 / 12);
  check_solid(changed(bar, bend, BendOptions{.degrees = 60}), 1, 1e-4);
  const Detail twisted = changed(bar, twist, TwistOptions{});
  CHECK(twisted.positions()[7].isApprox(Vec3(0.5F, 0.5F, -0.5F)));
  CHECK(changed(line({.segments = 2}), bend, BendOptions{.degrees = 180}).positions()[2].x() ==
        Approx(2 / pi));

  const Detail flat = grid({.size = {20, 20}, .rows = 99, .columns = 99});
  const Detail rough = changed(flat, noise, NoiseOptions{.amplitude = 2, .octaves = 2});
  const auto spread = [](const Detail& mesh) {
    return mesh.read_matrix<float>(Domain::point, "P").col(1).cwiseAbs().mean();
  };
  CHECK(summarise(rough).bounds.max().y() == Approx(1.5).margin(0.5));
  CHECK((contents(rough) !=
         contents(changed(flat, noise, NoiseOptions{.amplitude = 2, .octaves = 2, .seed = 1}))));
  const Detail calmed = changed(rough, smooth, SmoothOptions{.iterations = 20});
  CHECK(spread(calmed) < spread(rough) / 3);
  CHECK(calmed.positions()[5] == rough.positions()[5]);
}

}  // namespace kiln::test
