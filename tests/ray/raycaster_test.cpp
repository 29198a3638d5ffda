#include <thread>

#include "base/geometry.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

using impl::Vec3d;

std::array<Vec3d, 3> triangle_of(const Snapshot& snapshot, std::size_t triangle) {
  std::array<Vec3d, 3> corners;
  for (std::size_t i = 0; i < 3; ++i)
    corners[i] = snapshot.positions()[snapshot.indices()[3 * triangle + i]].cast<double>();
  return corners;
}

/// Solves for every triangle in turn.
std::vector<double> brute_force_distances(const Snapshot& snapshot, const Ray& ray) {
  std::vector<double> distances;
  for (std::size_t i = 0; i < snapshot.triangle_count(); ++i) {
    const auto [a, b, c] = triangle_of(snapshot, i);
    const Vec3d direction = ray.direction.cast<double>().normalized();
    const Vec3d to_origin = ray.origin.cast<double>() - a;
    const double volume = -direction.dot((b - a).cross(c - a));
    const double t = to_origin.dot((b - a).cross(c - a)) / volume;
    const double u = -direction.dot(to_origin.cross(c - a)) / volume;
    const double v = -direction.dot((b - a).cross(to_origin)) / volume;
    if (u >= 0 && v >= 0 && u + v <= 1 && t >= ray.min_distance && t <= ray.max_distance)
      distances.push_back(t);
  }
  std::ranges::sort(distances);
  return distances;
}

}  // namespace

TEST_CASE("first, any and all hits agree with brute force, singly and in batches") {
  const Vec3 offset = Vec3::Constant(GENERATE(0.0F, 1000.0F));
  Detail mesh = torus({.rows = 8, .columns = 12});
  mesh.write_matrix<float>(Domain::point, "P").rowwise() += offset.transpose();
  const Raycaster raycaster(compile(mesh));
  Random random(1);
  std::vector<Ray> rays(600);
  for (Ray& ray : rays) {
    const Vec3 origin = random.in_cube();
    ray = {origin + offset, 3 * (0.4F * random.in_cube() - origin), random.between(0, 0.5F),
           random.between(0.5F, 3)};
  }
  const auto firsts = raycaster.first_hit(rays);
  const auto anys = raycaster.any_hit(rays);
  const auto alls = raycaster.all_hits(rays);
  CHECK(std::ranges::count(anys, true) > 100);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const std::vector<double> expected = brute_force_distances(raycaster.snapshot(), rays[i]);
    REQUIRE(anys[i] == !expected.empty());
    REQUIRE(firsts[i].has_value() == !expected.empty());
    REQUIRE(alls[i].size() == expected.size());
    for (std::size_t j = 0; j < expected.size(); ++j)
      REQUIRE(alls[i][j].distance == Approx(expected[j]).margin(1e-4));
    if (expected.empty()) continue;
    REQUIRE(firsts[i]->triangle == alls[i][0].triangle);
    REQUIRE((mesh.interpolate<Vec3>(*firsts[i], "P") - firsts[i]->position).norm() < 1e-3);
  }
}

TEST_CASE("a hit names the N-gon and interpolates attributes that were never compiled") {
  Detail mesh = grid();
  mesh.remove(mesh.primitive_at(0));
  const PrimitiveId ell =
      add_outline(mesh, {{0, 0, 5}, {2, 0, 5}, {2, 1, 5}, {1, 1, 5}, {1, 2, 5}, {0, 2, 5}});
  const Raycaster raycaster(compile(mesh, {.attributes = std::vector<std::string>()}));
  mesh.add_attribute<std::string>(Domain::primitive, "name");
  mesh.set(ell, "name", "ell");
  for (const VertexId vertex : mesh.vertices(ell))
    mesh.set<Vec2>(vertex, "uv", mesh.get<Vec3>(vertex, "P").head<2>());

  const std::optional<Hit> hit = raycaster.first_hit({{0.3F, 1.6F, 9}, {0, 0, -2}});
  REQUIRE(hit);
  CHECK(hit->primitive == ell);
  CHECK(hit->distance == Approx(4));
  CHECK(hit->normal == Vec3::UnitZ());
  CHECK(mesh.interpolate<Vec2>(*hit, "uv").isApprox(Vec2(0.3F, 1.6F)));
  CHECK(mesh.interpolate<std::string>(*hit, "name") == "ell");
  CHECK_FALSE(raycaster.any_hit({{1.5F, 1.5F, 9}, {0, 0, -1}}));
  mesh.reverse(ell);
  CHECK(fails_with(ErrorCode::stale_handle, [&] { mesh.interpolate<Vec2>(*hit, "uv"); }));
}

TEST_CASE("a ray through a shared edge or point crosses once") {
  CHECK(Raycaster(compile(sphere())).all_hits({{0, 3, 0}, {0, -1, 0}}).size() == 2);
  CHECK(Raycaster(compile(box())).all_hits({{0, 0, 3}, {0, 0, -1}}).size() == 2);
}

TEST_CASE("closest points on a box match the closed form, from many threads") {
  const Raycaster raycaster(compile(box({.size = {2, 2, 2}})));
  Random random(2);
  std::vector<Vec3> positions(500);
  for (Vec3& position : positions) position = 2 * random.in_cube();
  std::array<std::vector<std::optional<Hit>>, 3> answers;
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (auto& answer : answers)
      threads.emplace_back([&] { answer = raycaster.closest_point(positions, 0.9F); });
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Vec3 beyond = positions[i].cwiseAbs() - Vec3::Ones();
    const float distance = beyond.maxCoeff() > 0 ? beyond.cwiseMax(0).norm() : -beyond.maxCoeff();
    for (const auto& answer : answers) {
      REQUIRE(answer[i].has_value() == (distance <= 0.9F));
      if (!answer[i]) continue;
      REQUIRE(answer[i]->distance == Approx(distance).margin(1e-6));
      REQUIRE((answer[i]->position - positions[i]).norm() == Approx(distance).margin(1e-6));
    }
  }
}

TEST_CASE("an empty scene has no hits, and senseless rays are refused") {
  const Raycaster empty{Snapshot()};
  CHECK_FALSE(empty.first_hit(Ray()));
  CHECK_FALSE(empty.closest_point(Vec3(0, 0, 0)));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { empty.any_hit(Ray{.direction = Vec3::Zero()}); }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { empty.all_hits(Ray{.origin = Vec3::Constant(unlimited)}); }));
}

}  // namespace kiln::test
