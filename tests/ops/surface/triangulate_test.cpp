#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("triangulate makes the triangles that compile does, and carries everything") {
  const Detail before = random_mesh(GENERATE(range(0U, 8U)));
  Detail mesh = before;
  const auto made = triangulate(mesh).triangles;
  mesh.validate();
  CHECK(summarise(mesh).polygons == summarise(before).triangles);
  CHECK(summarise(mesh).area == Approx(summarise(before).area));

  std::size_t next = 0;
  for (const PrimitiveId old : before.primitives()) {
    const auto corners = before.vertices(old);
    REQUIRE(mesh.contains(old) == (corners.size() == 3 || !before.is_closed(old)));
    if (mesh.contains(old)) continue;
    std::vector<Vec3> outline;
    for (const VertexId corner : corners) outline.push_back(before.get<Vec3>(corner, "P"));
    for (const Triangle& triangle : triangulate_polygon(outline)) {
      const PrimitiveId face = made[next++];
      REQUIRE(mesh.get<std::int64_t>(face, "id") == before.get<std::int64_t>(old, "id"));
      REQUIRE(mesh.in_group(face, "some") == before.in_group(old, "some"));
      for (std::size_t i = 0; i < 3; ++i) {
        const VertexId vertex = mesh.vertices(face)[i];
        const VertexId source = corners[triangle[i]];
        REQUIRE(mesh.point(vertex) == before.point(source));
        REQUIRE(mesh.get<Vec2>(vertex, "uv") == before.get<Vec2>(source, "uv"));
        REQUIRE(mesh.in_group(vertex, "some") == before.in_group(source, "some"));
        if (before.next(source) != corners[triangle[(i + 1) % 3]]) continue;
        REQUIRE(mesh.get<float>(vertex, "crease") == before.get<float>(source, "crease"));
      }
    }
  }
  CHECK(next == made.size());
}

TEST_CASE("triangulating every face leaves no holes, and no crease on a diagonal") {
  Detail mesh = box();
  mesh.add_attribute<float>(Domain::vertex, "crease");
  mesh.write_matrix<float>(Domain::vertex, "crease").setOnes();
  const PrimitiveId face = mesh.primitive_at(0);
  const PointId point = mesh.point_at(0);
  triangulate(mesh);
  mesh.validate();
  CHECK(mesh.is_compact());
  CHECK(mesh.read_matrix<float>(Domain::vertex, "crease").sum() == 24);
  CHECK(mesh.contains(point));
  CHECK_FALSE(mesh.contains(face));
}

}  // namespace kiln::test
