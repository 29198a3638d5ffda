#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("loops and rings run round a torus, and from border to border of a grid") {
  const Detail ring = torus({.rows = 5, .columns = 8});
  for (const VertexId edge : ring.vertices()) {
    const auto loop = edge_loop(ring, edge);
    CHECK(loop.size() * edge_ring(ring, edge).size() == 40);
    for (std::size_t i = 0; i < loop.size(); ++i)
      REQUIRE(ring.point(ring.next(loop[i])) == ring.point(loop[(i + 1) % loop.size()]));
  }
  const Detail sheet = grid({.rows = 4, .columns = 4});
  for (const VertexId edge : sheet.vertices()) {
    CHECK(edge_loop(sheet, edge).size() == (sheet.opposite(edge) ? 4 : 16));
    CHECK(edge_ring(sheet, edge).size() == 5);
  }
  CHECK(edge_loop(box(), VertexId{0, 0}).size() == 1);
}

TEST_CASE("local edits keep a surface closed and a flat texture in place") {
  Random random(GENERATE(1U, 2U, 3U));
  Detail closed = torus({.rows = 12, .columns = 20});
  Detail sheet = grid({.rows = 12, .columns = 12});
  const auto slip = [&](VertexId corner) -> Vec2 {
    const Vec3 p = sheet.get<Vec3>(corner, "P");
    return sheet.get<Vec2>(corner, "uv") - Vec2(p.x(), -p.z());
  };
  const Vec2 offset = slip(sheet.vertex_at(0));
  for (int turn = 0; turn < 200; ++turn) {
    Detail& mesh = turn % 2 == 0 ? closed : sheet;
    const auto corners = select_vertices(mesh, {});
    const VertexId edge = corners[random.below(corners.size())];
    const PointId start = mesh.point(edge);
    const Vec3 quarter =
        0.75F * mesh.position(start) + 0.25F * mesh.get<Vec3>(mesh.next(edge), "P");
    const std::size_t choice = random.below(4);
    if (choice == 0) CHECK(mesh.position(split_edge(mesh, edge, 0.25F)).isApprox(quarter));
    if (choice == 1) CHECK(mesh.position(collapse_edge(mesh, edge, 0.25F)).isApprox(quarter));
    if (VertexId flipped; choice == 2 && !error_of([&] { flipped = flip_edge(mesh, edge); }))
      CHECK(mesh.opposite(flipped));
    if (choice == 3 && mesh.vertices(mesh.primitive(edge)).size() > 3)
      CHECK(mesh.point(split_face(mesh, edge, mesh.next(mesh.next(edge)))) == start);
    mesh.validate();
  }
  CHECK(summarise(closed).open_edges == 0);
  for (const VertexId corner : sheet.vertices()) REQUIRE((slip(corner) - offset).norm() < 1e-5F);
}

TEST_CASE("a flip keeps the creases round it, and edits that make no sense are refused") {
  Detail mesh = polygon({{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}});
  mesh.add_attribute<float>(Domain::vertex, "crease");
  for (const VertexId corner : mesh.vertices())
    mesh.set(corner, "crease", static_cast<float>(corner.slot + 1));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { flip_edge(mesh, mesh.vertex_at(0)); }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { split_face(mesh, mesh.vertex_at(0), mesh.vertex_at(3)); }));
  const VertexId diagonal = flip_edge(mesh, split_face(mesh, mesh.vertex_at(0), mesh.vertex_at(2)));
  CHECK(mesh.point(diagonal).slot % 2 == 1);
  CHECK(summarise(mesh).area == 1);
  for (const VertexId corner : mesh.vertices())
    CHECK(mesh.get<float>(corner, "crease") ==
          (mesh.opposite(corner) ? 0 : static_cast<float>(mesh.point(corner).slot + 1)));
}

TEST_CASE("a soft selection falls with distance, and crosses a gap only if asked") {
  Detail mesh = grid({.rows = 20, .columns = 20});
  const std::size_t own = mesh.point_count();
  Detail above = mesh;
  transform(above, {.translate = {0, 0.01F, 0}});
  merge(mesh, above);
  const std::vector seeds{mesh.point_at(200), mesh.point_at(205)};
  for (const bool connected : {true, false}) {
    std::vector<float> weights(mesh.point_count());
    for (const auto& [point, weight] : soft_select(mesh, {seeds, 0.33F, connected}))
      weights[point.slot] = weight;
    for (const PointId point : mesh.points()) {
      const auto from = [&](PointId seed) {
        return (mesh.position(point) - mesh.position(seed)).norm() / 0.33F;
      };
      const float x = std::min({from(seeds[0]), from(seeds[1]), 1.0F});
      const float expected = connected && point.slot >= own ? 0 : 1 - 3 * x * x + 2 * x * x * x;
      REQUIRE(weights[point.slot] == Approx(expected).margin(1e-5));
    }
  }
}

}  // namespace kiln::test
