// PLY and STL, and what every reader must stand.

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

using std::string_view_literals::operator""sv;

LoadResult load_bytes(std::string_view bytes, const fs::path& name) {
  return load(std::as_bytes(std::span(bytes)), name);
}

std::string complaint(std::string_view bytes, const char* name) {
  const std::optional<Error> error = error_of([&] { load_bytes(bytes, name); });
  return error && error->code() == ErrorCode::bad_file ? error->what() : "";
}

}  // namespace

TEST_CASE("PLY keeps N-gons, points, and the numbers of points, corners and faces") {
  const TempFolder folder;
  Detail mesh = cylinder({.columns = GENERATE(7, 300)});
  randomise(mesh, {.name = "Cd"});
  mesh.add_point({9, 9, 9});
  mesh.add_attribute<Eigen::Vector2d>(Domain::point, "two words",
                                      {.default_value = Eigen::Vector2d(0.1, -1e300)});
  mesh.add_attribute<int>(Domain::primitive, "level", {.default_value = -7});
  mesh.add_attribute<std::string>(Domain::primitive, "name");
  const Warnings warnings =
      save(mesh, folder / "a.PLY",
           {.encoding = GENERATE(Encoding::binary, Encoding::text, Encoding::big_endian)})
          .warnings;
  CHECK(contains(warnings, "primitive attribute 'name'"));
  const Detail back = load(folder / "a.PLY").detail;
  back.validate();
  REQUIRE(std::ranges::equal(back.positions(), mesh.positions()));
  REQUIRE(back.vertex_count() == mesh.vertex_count());
  for (const VertexId vertex : mesh.vertices()) {
    const VertexId twin = back.vertex_at(vertex.slot);
    REQUIRE(back.point(twin).slot == mesh.point(vertex).slot);
    REQUIRE(back.get<Vec2>(twin, "uv") == mesh.get<Vec2>(vertex, "uv"));
    REQUIRE(back.get<Vec3>(twin, "N") == mesh.get<Vec3>(vertex, "N"));
    REQUIRE((back.get<Vec3>(twin, "Cd") - mesh.get<Vec3>(vertex, "Cd")).cwiseAbs().maxCoeff() <
            0.005F);
    REQUIRE(back.get<Eigen::Vector2d>(twin, "two_words") == Eigen::Vector2d(0.1, -1e300));
    REQUIRE(back.get<int>(twin, "level") == -7);
  }
}

TEST_CASE("PLY reads as other programs write it") {
  const auto [mesh, warnings] = load_bytes(
      "\xEF\xBB\xBFply\r\nformat ascii 1.0\r\ncomment TextureFile my skin.png\r\nelement vertex "
      "3\r\nproperty float32 x\r\nproperty float y\r\n"
      "property double z\r\nproperty ushort quality\r\nelement face 2\r\nproperty uchar "
      "red\r\nproperty list int short vertex_index\r\n"
      "property uchar green\r\nproperty uchar blue\r\nproperty list uchar float "
      "texcoord\r\nelement edge 1\r\nproperty int vertex1\r\n"
      "property int vertex2\r\nelement camera 1\r\nproperty float focal\r\nend_header\r\n"
      "0 0 0 1\r\n+1,5 0 0 2\r\n0\t1e0 0 3.0\r\n9 1 0 9 9 0\r\n255 3 0 1 2 128 0 6 0 0 1 0 0 "
      "0.5\r\n2 0\r\n35",
      "a.ply");
  mesh.validate();
  CHECK(mesh.positions()[1] == Vec3(1.5F, 0, 0));
  CHECK(mesh.get<int>(mesh.point_at(2), "quality") == 3);
  CHECK(mesh.get<Vec3>(mesh.primitive_at(0), "Cd").isApprox(Vec3(1, 0.21586F, 0), 1e-4F));
  CHECK(mesh.get<Vec2>(mesh.vertex_at(2), "uv") == Vec2(0, 0.5F));
  CHECK_FALSE(mesh.is_closed(mesh.primitive_at(1)));
  CHECK(mesh.materials().at("my skin").colour_texture.path.filename() == "my skin.png");
  CHECK(contains(warnings, "'camera' were left out: 1"));
  CHECK(contains(warnings, "fewer than two corners"));

  // The first byte of the data is a newline's.
  const Detail binary =
      load_bytes(
          "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty uchar x\nproperty short y\nproperty float z\nend_header\n\n\xFF\xFE\x3F\x80\0\0"sv,
          "a.ply")
          .detail;
  CHECK(binary.positions()[0] == Vec3(10, -2, 1));
}

TEST_CASE("masks go through PLY unconverted") {
  Detail mesh = grid();
  mesh.add_attribute<Vec3>(Domain::point, "Cd",
                           {.role = Role::none, .default_value = Vec3(0.2F, 0, 1)});
  const TempFolder folder;
  save(mesh, folder / "a.ply", {.encoding = Encoding::text});
  CHECK(contains(read_bytes(folder / "a.ply"), " 51 0 255"));
  const Detail back = load(folder / "a.ply").detail;
  CHECK(back.get<Vec3>(back.point_at(0), "Cd") == Vec3(0.2F, 0, 1));
}

TEST_CASE("STL keeps the surface, joins its points, and is told from text by its size") {
  const TempFolder folder;
  const Detail mesh = torus();
  const Encoding encoding = GENERATE(Encoding::binary, Encoding::text);
  save(mesh, folder / "a.stl", {.encoding = encoding});
  std::string bytes = read_bytes(folder / "a.stl");
  if (encoding == Encoding::binary) bytes.replace(0, 6, "solid ");
  const Detail back = load_bytes(bytes, "a.stl").detail;
  back.validate();
  CHECK(back.point_count() == mesh.point_count());
  CHECK(summarise(back).open_edges == 0);
  CHECK(summarise(back).volume == Approx(summarise(mesh).volume));

  const Detail named = load_bytes(
                           "SOLID a b\rFACET NORMAL 1.#IND 0 0\rOUTER LOOP\rVERTEX 0 0 0\rVERTEX "
                           "1,5 0 -0\rVERTEX 0 1E+00 0\rENDLOOP\rENDFACET\rENDSOLID a b",
                           "a.stl")
                           .detail;
  CHECK(named.get<std::string>(named.primitive_at(0), "name") == "a b");
  CHECK(summarise(named).area == 0.75);
}

TEST_CASE("a header that claims more than the file holds is refused, with the cause") {
  const std::string points =
      "element vertex 150000000\nproperty float x\nproperty float y\nproperty float "
      "z\nend_header\n0 0 0\n";
  CHECK(
      contains(complaint("ply\nformat binary_little_endian 1.0\n" + points, "a.ply"), "cut short"));
  CHECK(contains(complaint("ply\nformat ascii 1.0\n" + points, "a.ply"),
                 "a.ply: line 9: it is cut short"));
  CHECK(contains(complaint(std::string(80, ' ').append("\0\0\0\x02"sv), "a.stl"),
                 "33554432 triangles"));
  CHECK(contains(
      complaint(
          R"(["pointcount",150000000,"vertexcount",0,"primitivecount",0,"topology",["pointref",["indices",[]]],"attributes",
      ["pointattributes",[[["type","numeric","name","P"],["size",3,"storage","fpreal32","values",["tuples",[[0,0,0]]]]]]]])",
          "a.geo"),
      "1 values for 150000000"));
  CHECK(contains(complaint("PGEOMETRY V5", "a.geo"), "Houdini 11"));
  for (const char* name : {"a.ply", "a.stl", "a.geo", "a.bgeo.sc"})
    CHECK(contains(complaint("<html></html>", name), name));
}

TEST_CASE("every truncation and many corruptions of a file are refused or read soundly") {
  const auto [name, encoding] =
      GENERATE(std::pair("a.geo", Encoding::binary), std::pair("a.glb", Encoding::binary),
               std::pair("a.bgeo", Encoding::binary), std::pair("a.bgeo.sc", Encoding::binary),
               std::pair("a.ply", Encoding::binary), std::pair("a.ply", Encoding::text),
               std::pair("a.stl", Encoding::binary), std::pair("a.stl", Encoding::text));
  const TempFolder folder;
  save(random_mesh(3, 5), folder / name, {.encoding = encoding});
  const std::string whole = read_bytes(folder / name);
  const auto is_read = [file = name](std::string_view bytes) {
    const std::optional<Error> error = error_of([&] { load_bytes(bytes, file).detail.validate(); });
    if (error && error->code() != ErrorCode::bad_file && error->code() != ErrorCode::limit_exceeded)
      FAIL(error->what());
    return !error;
  };
  // Only within its last number can a text end unnoticed.
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(name, size);
    REQUIRE((!is_read(std::string_view(whole).substr(0, size)) || size + 12 > whole.size()));
  }
  Random random(1);
  for (int i = 0; i < 1500; ++i) {
    std::string bytes = whole;
    for (int k = 0; k <= i % 3; ++k)
      bytes[random.below(bytes.size())] =
          i % 2 == 0 ? static_cast<char>(random.below(256)) : "0123456789-\0\1\2"[random.below(14)];
    is_read(bytes);
  }
}

}  // namespace kiln::test
