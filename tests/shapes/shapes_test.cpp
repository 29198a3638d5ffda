#include "base/geometry.hpp"
#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("shapes have their closed-form area and volume") {
  using impl::pi;
  const auto check = [](const Detail& mesh, double area, double volume, std::size_t open_edges) {
    mesh.validate();
    const Summary summary = summarise(mesh);
    CHECK(summary.area == Approx(area).epsilon(1e-3));
    CHECK(summary.volume == Approx(volume).epsilon(1e-3));
    CHECK(summary.open_edges == open_edges);
    CHECK(summary.non_manifold_edges + summary.unused_points == 0);
    CHECK(summary.bounds.center().norm() < 1e-6);
  };
  check(box({.size = {1, 2, 3}}), 22, 6, 0);
  check(grid({.size = {2, 3}, .rows = 4, .columns = 5}), 6, 0, 18);
  check(sphere({.radius = 2, .rows = 128, .columns = 256}), 16 * pi, 32 * pi / 3, 0);
  check(torus({.radius = 3, .tube_radius = 1, .rows = 200, .columns = 200}), 12 * pi * pi,
        6 * pi * pi, 0);
}

TEST_CASE("shapes have outward normals, and UVs that fill the square unmirrored") {
  for (const Detail& mesh : {box(), grid(), sphere(), torus()}) {
    const Snapshot snapshot = compile(mesh);
    Eigen::AlignedBox2f covered;
    for (std::size_t first = 0; first < snapshot.indices().size(); first += 3) {
      const auto index = [&](std::size_t i) { return snapshot.indices()[first + i]; };
      const auto uv = [&](std::size_t i) {
        const Vec2 value = snapshot.stream<Vec2>("uv")[index(i)];
        covered.extend(value);
        return Vec3(value.x(), value.y(), 0);
      };
      const Vec3 facing =
          impl::polygon_normal(3, [&](std::size_t i) { return snapshot.positions()[index(i)]; })
              .normalized()
              .cast<float>();
      REQUIRE(snapshot.stream<Vec3>("N")[index(0)].dot(facing) > 0.95F);
      REQUIRE(impl::polygon_normal(3, uv).z() > 0);
    }
    CHECK(covered.isApprox(Eigen::AlignedBox2f(Vec2(0, 0), Vec2(1, 1))));
  }
  CHECK(compile(torus({.rows = 10, .columns = 20})).vertex_count() == 231);
}

TEST_CASE("shapes refuse sizes that make no sense or are past the limit") {
  CHECK(fails_with(ErrorCode::invalid_argument, [] { sphere({.radius = 0}); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] { torus({.rows = 2}); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] { box({.size = {1, unlimited, 1}}); }));
  CHECK(fails_with(ErrorCode::limit_exceeded,
                   [] { grid({.rows = 2'000'000'000, .columns = 2'000'000'000}); }));
}

}  // namespace kiln::test
