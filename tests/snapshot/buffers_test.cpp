#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("vertices are written in the caller's layout") {
  Detail mesh;
  add_outline(mesh, {{1, 2, 3}, {4, 0, 0}, {0, 5, 0}});
  mesh.add_attribute<Vec3>(Domain::point, "N", {.default_value = Vec3(0, -1, 0.5F)});
  mesh.add_attribute<Vec3>(Domain::point, "Cd", {.default_value = Vec3(0.5F, 2, -1)});
  mesh.add_attribute<float>(Domain::detail, "Alpha", {.default_value = 0.2F});
  struct Vertex {
    std::array<std::uint16_t, 4> position;
    std::array<std::int8_t, 4> normal;
    std::array<std::uint8_t, 4> colour;
    std::array<std::uint16_t, 3> linear;
    std::uint16_t spare = 77;
  };
  VertexLayout layout{{{"P", NumberFormat::float16, 4, offsetof(Vertex, position)},
                       {"N", NumberFormat::snorm8, 4, offsetof(Vertex, normal)},
                       {"Cd", NumberFormat::srgb8, 4, offsetof(Vertex, colour)},
                       {"Cd", NumberFormat::unorm16, 3, offsetof(Vertex, linear)}},
                      sizeof(Vertex)};
  std::vector<Vertex> vertices(3);
  const auto bytes = std::as_writable_bytes(std::span(vertices));
  const Snapshot snapshot = compile(mesh);
  write_vertices(snapshot, layout, bytes);
  CHECK(vertices[0].position == std::array<std::uint16_t, 4>{0x3C00, 0x4000, 0x4200, 0x3C00});
  CHECK(vertices[1].normal == std::array<std::int8_t, 4>{0, -127, 64, 0});
  CHECK(vertices[2].colour == std::array<std::uint8_t, 4>{188, 255, 0, 51});
  CHECK(vertices[2].linear == std::array<std::uint16_t, 3>{32768, 65535, 0});
  CHECK(vertices[1].spare == 77);
  write_vertices(snapshot, Interval{1, 1}, layout, bytes);
  CHECK(vertices[0].position == vertices[1].position);

  const auto is_refused = [&](const auto& call) {
    return fails_with(ErrorCode::invalid_argument, call);
  };
  CHECK(is_refused([&] { write_vertices(snapshot, layout, bytes.subspan(1)); }));
  CHECK(is_refused([&] { write_vertices(snapshot, Interval{2, 2}, layout, bytes); }));
  for (const std::size_t offset : {std::size_t{7}, sizeof(Vertex) - 3, SIZE_MAX}) {
    layout.fields[1].offset = offset;
    CHECK(is_refused([&] { write_vertices(snapshot, layout, bytes); }));
  }
  CHECK(fails_with(ErrorCode::not_found, [&] { write_vertices(snapshot, {{{"uv"}}, 12}, bytes); }));
}

TEST_CASE("each engine's preset gives it outward faces and the bitangent that it expects") {
  // `front` is the sign of (b - a) x (c - a) against the normal. `green` is that of the bitangent
  // against the engine's own v.
  struct Engine {
    Convention convention;
    Vec3 far_corner;
    float front;
    float green;
  };
  const Engine engine = GENERATE(Engine{Convention::unity(), {-1, 2, 3}, 1, 1},
                                 Engine{Convention::unreal(), {100, 300, 200}, -1, 1},
                                 Engine{Convention::godot(), {1, 2, 3}, -1, -1});
  Detail mesh = box();
  transform(mesh, {.scale = {2, 4, 6}});
  compute_normals(mesh, {.cusp_degrees = 30});
  compute_tangents(mesh);
  const Snapshot snapshot = compile(mesh);
  const auto field = [&](const char* name) {
    std::vector<Vec4> values(snapshot.vertex_count());
    write_vertices(snapshot, {{{.attribute = name, .size = 4}}, sizeof(Vec4), engine.convention},
                   std::as_writable_bytes(std::span(values)));
    return values;
  };
  const auto positions = field("P");
  const auto normals = field("N");
  const auto uvs = field("uv");
  const auto tangents = field("tangent");
  const auto corner =
      std::ranges::find(snapshot.positions(), Vec3(1, 2, 3)) - snapshot.positions().begin();
  CHECK(positions.at(corner).head<3>() == engine.far_corner);
  std::vector<std::uint16_t> indices(snapshot.indices().size());
  write_indices(snapshot.indices(), engine.convention, indices);
  for (std::size_t i = 0; i < indices.size(); i += 3) {
    const auto step = [&](const auto& values, std::size_t to) -> Vec3 {
      return (values[indices[i + to]] - values[indices[i]]).template head<3>();
    };
    const Vec3 normal = normals[indices[i]].head<3>();
    CHECK(normal.dot(positions[indices[i]].head<3>()) > 0);
    CHECK(step(positions, 1).cross(step(positions, 2)).normalized().dot(normal) ==
          Approx(engine.front));
    const Vec4& tangent = tangents[indices[i]];
    const Vec3 bitangent = tangent.w() * normal.cross(tangent.head<3>());
    for (const std::size_t to : {1, 2}) {
      CHECK(tangent.head<3>().dot(step(positions, to)) * step(uvs, to).x() >= 0);
      CHECK(bitangent.dot(step(positions, to)) * step(uvs, to).y() * engine.green >= 0);
    }
  }
}

TEST_CASE("sections fit their limit and hold the same triangles") {
  const Snapshot snapshot = compile(random_mesh(4, 300));
  const std::size_t limit = GENERATE(3, 50, 65'535);
  std::vector<std::uint32_t> joined;
  for (const Section& section : split_into_sections(snapshot, limit)) {
    REQUIRE(section.vertices.size() <= limit);
    for (const std::uint32_t index : section.indices) joined.push_back(section.vertices.at(index));
  }
  CHECK(std::ranges::equal(joined, snapshot.indices()));
  std::array<std::uint16_t, 3> shorts{};
  CHECK(fails_with(ErrorCode::invalid_argument, [&] {
    write_indices(std::array{0U, 1U, 0xFFFFU}, {}, shorts);
  }));
}

}  // namespace kiln::test
