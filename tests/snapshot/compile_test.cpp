#include <map>
#include <set>

#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("the cube compiles to 24 render vertices when hard and 8 when smooth") {
  Detail cube = box();
  CHECK(Counts{cube.point_count(), cube.vertex_count(), cube.primitive_count()} ==
        Counts{8, 24, 6});
  cube.remove_attribute(Domain::vertex, "uv");
  for (const auto& [cusp, count] : {std::pair(30.0F, 24U), std::pair(180.0F, 8U)}) {
    compute_normals(cube, {cusp});
    const Snapshot snapshot = compile(cube);
    CHECK(snapshot.vertex_count() == count);
    CHECK(snapshot.indices().size() == 36);
    CHECK(snapshot.bounds().isApprox(Box3(Vec3::Constant(-0.5F), Vec3::Constant(0.5F))));
  }
}

TEST_CASE("every index traces to a corner with the same values, from any domain") {
  const Detail mesh = random_mesh(GENERATE(range(0U, 8U)));
  const Snapshot snapshot = compile(mesh, {.attributes = {{"uv", "Cd", "material", "time"}}});
  const auto check_corner = [&](std::uint32_t index, VertexId vertex) {
    REQUIRE(snapshot.point_of(index) == mesh.point(vertex));
    REQUIRE(snapshot.positions()[index] == mesh.get<Vec3>(vertex, "P"));
    REQUIRE(snapshot.stream<Vec2>("uv")[index] == mesh.get<Vec2>(vertex, "uv"));
    REQUIRE(snapshot.stream<Vec3>("Cd")[index] == mesh.get<Vec3>(vertex, "Cd"));
    REQUIRE(snapshot.stream<double>("time")[index] == 1.5);
    REQUIRE(snapshot.find_stream("material")->strings[snapshot.stream<int>("material")[index]] ==
            mesh.get<std::string>(vertex, "material"));
  };
  for (std::uint32_t i = 0; i < snapshot.vertex_count(); ++i)
    check_corner(i, snapshot.vertex_of(i));

  std::size_t covered = 0;
  std::set<std::string_view> materials;
  for (const DrawRange& range : snapshot.ranges()) {
    REQUIRE(range.first_index == covered);
    REQUIRE(materials.insert(range.material).second);
    for (; covered < range.first_index + range.index_count; ++covered) {
      const VertexId vertex = snapshot.vertices_of_triangle(covered / 3)[covered % 3];
      check_corner(snapshot.indices()[covered], vertex);
      REQUIRE(mesh.primitive(vertex) == snapshot.primitive_of_triangle(covered / 3));
      REQUIRE(mesh.get<std::string>(vertex, "material") == range.material);
    }
  }
  CHECK(covered == 3 * summarise(mesh).triangles);

  std::map<PrimitiveId, std::size_t> segments;
  for (std::size_t i = 0; i < snapshot.line_indices().size() / 2; ++i) {
    const PrimitiveId line = snapshot.primitive_of_segment(i);
    check_corner(snapshot.line_indices()[2 * i], mesh.vertices(line)[segments[line]]);
    check_corner(snapshot.line_indices()[2 * i + 1], mesh.vertices(line)[++segments[line]]);
  }
  CHECK(segments.size() == summarise(mesh).polylines);

  std::set<std::tuple<PointId, float, std::string>> distinct;
  for (const VertexId vertex : mesh.vertices()) {
    distinct.emplace(mesh.point(vertex), mesh.get<Vec2>(vertex, "uv").x(),
                     mesh.get<std::string>(vertex, "material"));
  }
  CHECK(snapshot.vertex_count() == distinct.size());
  CHECK(snapshot.detail_attributes()[0].as<double>()[0] == 1.5);
}

TEST_CASE("zeros of either sign agree, and a pole may have thousands of render vertices") {
  Detail mesh = sphere({.rows = 2, .columns = 5000});
  CHECK(compile(mesh).vertex_count() == 5000 + 5001 + 5000);
  mesh.write_matrix<float>(Domain::vertex, "uv").setZero();
  mesh.set(mesh.vertex_at(1), "uv", Vec2(-0.0F, 0));
  CHECK(compile(mesh).vertex_count() == 5002);
}

TEST_CASE("a Compiler equals a fresh compile after any edit, and leaves held Snapshots alone") {
  Random random(GENERATE(1U, 2U));
  Detail mesh = random_mesh(7, 1200);
  Detail saved = mesh;
  Compiler compiler;
  std::array<std::pair<Snapshot, std::string>, 3> held;
  for (std::size_t step = 0; step < 90; ++step) {
    const VertexId vertex = mesh.vertex_at(random.below(mesh.slot_count(Domain::vertex)));
    if (!vertex) continue;
    switch (random.below(11)) {
      case 0: mesh.set_position(mesh.point(vertex), 2 * random.in_cube()); break;
      case 1: mesh.set(mesh.point(vertex), "Cd", random.in_cube()); break;
      case 2: mesh.set(vertex, "uv", Vec2(random.between(0, 1), 0)); break;
      case 3: mesh.set(mesh.primitive(vertex), "material", std::to_string(step)); break;
      case 4: mesh.remove(mesh.point(vertex)); break;
      case 5:
        mesh.insert_vertex(mesh.primitive(vertex), 1, mesh.add_point(random.in_cube()));
        break;
      case 6: compute_normals(mesh, {step % 2 == 0 ? 180.0F : 30.0F}); break;
      case 7: std::swap(mesh, saved); break;
      case 8: mesh.set("time", static_cast<double>(step)); break;
      case 9: mesh.rewire(vertex, *mesh.points().begin()); break;
      default: mesh.compact();
    }
    const Snapshot snapshot = compiler.compile(mesh);
    REQUIRE((contents(snapshot) == contents(compile(mesh))));
    if (random.below(3) != 0) continue;
    auto& [old, bytes] = held[random.below(held.size())];
    if (!bytes.empty()) REQUIRE((contents(old) == bytes));
    old = snapshot;
    bytes = contents(snapshot);
  }
}

TEST_CASE("a Compiler sees writes through a Writer that stays open") {
  Detail mesh = box();
  Compiler compiler;
  const auto positions = mesh.write<Vec3>(Domain::point, "P");
  for (const float x : {3.0F, 4.0F}) {
    positions[0].x() = x;
    CHECK(compiler.compile(mesh).bounds().max().x() == x);
  }
}

TEST_CASE("empty geometry compiles, and wrong requests are refused") {
  for (const Snapshot& empty : {Snapshot(), compile(Detail())}) {
    CHECK(empty.positions().empty());
    CHECK(empty.ranges().empty());
    CHECK(empty.bounds().isEmpty());
    CHECK(fails_with(ErrorCode::invalid_argument, [&] { empty.point_of(0); }));
  }
  CHECK(fails_with(ErrorCode::not_found, [] { compile(box(), {.attributes = {{"Cd"}}}); }));
  CHECK(fails_with(ErrorCode::type_mismatch, [] { compile(box()).stream<Vec3>("uv"); }));
}

}  // namespace kiln::test
