#include "harness/harness.hpp"

namespace kiln::test {
namespace {

LoadResult through_obj(const Detail& mesh, Warnings* warnings = nullptr) {
  const TempFolder folder;
  const SaveResult saved = save(mesh, folder / "a model.obj");
  if (warnings) *warnings = saved.warnings;
  LoadResult loaded = load(folder / "a model.obj");
  loaded.detail.validate();
  return loaded;
}

}  // namespace

TEST_CASE("shapes come back from OBJ bit for bit") {
  for (const Detail& mesh : {Detail(), grid(), sphere(), torus()}) {
    Warnings warnings;
    CHECK((contents(through_obj(mesh, &warnings).detail) == contents(mesh)));
    CHECK(warnings.empty());
  }
}

TEST_CASE(
    "OBJ keeps primitive order, polylines, colours, materials and groups, and names the rest") {
  Detail mesh = random_mesh(GENERATE(range(0U, 4U)));
  mesh.set_material("oak", {.colour = {0.5F, 0.25F, 0}, .alpha = 0.5F, .roughness = 0.3F});
  Warnings warnings;
  const LoadResult loaded = through_obj(mesh, &warnings);
  const Detail& back = loaded.detail;
  CHECK(loaded.warnings.size() == 1);
  CHECK(contains(loaded.warnings, "'iron'"));
  mesh.compact();
  REQUIRE(back.vertex_count() == mesh.vertex_count());
  REQUIRE(back.point_count() == mesh.point_count());
  for (const VertexId vertex : mesh.vertices()) {
    const VertexId twin = back.vertex_at(vertex.slot);
    REQUIRE(back.point(twin).slot == mesh.point(vertex).slot);
    REQUIRE(back.is_closed(back.primitive(twin)) == mesh.is_closed(mesh.primitive(vertex)));
    REQUIRE(back.get<Vec3>(twin, "P") == mesh.get<Vec3>(vertex, "P"));
    REQUIRE(back.get<Vec2>(twin, "uv") == mesh.get<Vec2>(vertex, "uv"));
    REQUIRE(back.get<Vec3>(twin, "Cd").isApprox(mesh.get<Vec3>(vertex, "Cd")));
    REQUIRE(back.get<std::string>(twin, "material") == mesh.get<std::string>(vertex, "material"));
    REQUIRE(back.in_group(back.primitive(twin), "some") ==
            mesh.in_group(mesh.primitive(vertex), "some"));
  }
  CHECK(back.materials().at("oak").colour == Vec3(0.5F, 0.25F, 0));
  CHECK(back.materials().at("oak").roughness == 0.3F);
  for (const char* name :
       {"'crease'", "'id'", "'time'", "point group 'some'", "vertex group 'some'"}) {
    CHECK(contains(warnings, name));
  }
}

TEST_CASE("names stay text in an OBJ, and different names stay different") {
  Detail mesh = box();
  const std::array<std::string, 6> names{"a\nv 9 9 9", "a_v 9 9 9", "ends\\",
                                         " # ",        "caf\xE9",   "a b"};
  mesh.add_attribute<std::string>(Domain::primitive, "name");
  mesh.add_attribute<std::string>(Domain::primitive, "material");
  for (const PrimitiveId face : mesh.primitives()) {
    mesh.set(face, "name", names[face.slot]);
    mesh.set(face, "material", names[face.slot]);
    mesh.set_material(names[face.slot], {});
    mesh.add_group(Domain::primitive, names[face.slot]);
    mesh.set_in_group(face, names[face.slot]);
  }
  Warnings warnings;
  const LoadResult loaded = through_obj(mesh, &warnings);
  CHECK(loaded.warnings.empty());
  CHECK(loaded.detail.point_count() == 8);
  CHECK(loaded.detail.primitive_count() == 6);
  CHECK(loaded.detail.groups(Domain::primitive).size() == 6);
  CHECK(loaded.detail.materials().size() == 6);
  CHECK(loaded.detail.get<std::string>(loaded.detail.primitive_at(4), "name") == "caf\xE9");
  CHECK(contains(warnings, "the group 'a b' is written as 'a_b'"));
}

TEST_CASE("corner colours are averaged onto an OBJ's points, with a warning if they differ") {
  Detail mesh = box();
  mesh.add_attribute<Vec3>(Domain::vertex, "Cd");
  Warnings warnings;
  through_obj(mesh, &warnings);
  CHECK(warnings.empty());
  mesh.set(mesh.vertex_at(0), "Cd", Vec3(0.25F, 1, 1));
  CHECK(through_obj(mesh, &warnings).detail.read<Vec3>(Domain::point, "Cd")[0].x() == Approx(0.75));
  CHECK(contains(warnings, "averaged"));
}

TEST_CASE("materials that are only names never replace a library") {
  const TempFolder folder;
  folder.write("a.mtl", "precious");
  save(random_mesh(1), folder / "a.obj");
  CHECK(read_bytes(folder / "a.mtl") == "precious");
}

TEST_CASE("a failed or cancelled save leaves the old file whole and nothing beside it") {
  const TempFolder folder;
  const std::string name = GENERATE("old.obj", "old.glb");
  const fs::path path = folder.write(name, "precious");
  Detail mesh = box();
  CHECK(fails_with(ErrorCode::cancelled, [&] {
    save(mesh, path, {.progress = [](float done) { return done < 0.3F; }});
  }));
  CHECK(fails_with(ErrorCode::io, [&] { save(mesh, folder / "missing" / name); }));
  mesh.set_position(mesh.point_at(3), Vec3::Constant(unlimited));
  CHECK(contains(error_of([&] { save(mesh, path); })->what(), "'P' is not finite at point 3"));
  CHECK(read_bytes(path) == "precious");
  CHECK(folder.names() == std::vector{name});
}

}  // namespace kiln::test
