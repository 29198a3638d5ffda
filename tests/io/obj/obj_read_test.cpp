#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <tiny_obj_loader.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

constexpr const char* square_points = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

LoadResult load_text(std::string_view text, const LoadOptions& options = {}) {
  LoadResult result = load(TempFolder().write("model.obj", text), options);
  result.detail.validate();
  return result;
}

LoadResult load_square(std::string_view rest) {
  return load_text(square_points + std::string(rest));
}

void check_form(const fs::path& path, const nlohmann::json& expected) {
  if (expected.contains("error_line")) {
    const std::optional<Error> error = error_of([&] { load(path); });
    REQUIRE(error);
    CHECK(error->code() == ErrorCode::bad_file);
    CHECK(contains(error->what(), fmt::format("{}:{}:", path.filename().string(),
                                              expected["error_line"].get<int>())));
    return;
  }
  const LoadResult loaded = load(path);
  const Detail& mesh = loaded.detail;
  mesh.validate();
  const Summary summary = summarise(mesh);
  CHECK(mesh.point_count() == expected["points"].get<std::size_t>());
  CHECK(mesh.vertex_count() == expected["vertices"].get<std::size_t>());
  CHECK(summary.polygons == expected["polygons"].get<std::size_t>());
  CHECK(summary.polylines == expected.value("polylines", 0U));
  CHECK(summary.area == Approx(expected["area"].get<double>()));
  CHECK(loaded.warnings.empty() != expected.contains("warning"));
  for (const auto& [key, value] : expected.items()) {
    if (key == "warning") CHECK(contains(loaded.warnings, value.get<std::string>()));
    if (key == "no_attribute") CHECK_FALSE(mesh.find_attribute(value.get<std::string>()));
    if (key == "group") CHECK(mesh.primitive_group(value.get<std::string>()).size() == 1);
    if (key == "name" || key == "material")
      CHECK(mesh.get<std::string>(mesh.primitive_at(0), key) == value.get<std::string>());
    if (key != "linear_Cd") continue;
    const Vec3 colour(value.get<std::array<float, 3>>().data());
    for (const PointId point : mesh.points())
      CHECK(mesh.get<Vec3>(point, "Cd").isApprox(colour, 1e-3F));
  }
}

}  // namespace

TEST_CASE("OBJ files as programs save them read as expected") {
  const fs::path folder = source_path("tests/io/obj/forms");
  const auto forms = nlohmann::json::parse(read_bytes(folder / "expected.json"));
  for (const auto& form : forms.items()) {
    CAPTURE(form.key());
    check_form(folder / form.key(), form.value());
  }
}

TEST_CASE("public models read as tinyobjloader reads them, and have their known edges") {
  const auto folder = corpus();
  if (!folder) return;
  const auto [name, open_edges, non_manifold_edges] =
      GENERATE(table<std::string, std::size_t, std::size_t>({{"spot_control_mesh", 0, 0},
                                                             {"spot_quadrangulated", 0, 0},
                                                             {"suzanne", 42, 0},
                                                             {"teapot", 1036, 0},
                                                             {"beetle", 296, 47},
                                                             {"stanford-bunny", 223, 0}}));
  const fs::path path = *folder / "models" / (name + ".obj");
  const Detail mesh = load(path).detail;
  mesh.validate();
  CHECK(summarise(mesh).open_edges == open_edges);
  CHECK(summarise(mesh).non_manifold_edges == non_manifold_edges);

  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  tinyobj::ObjReader peer;
  REQUIRE(peer.ParseFromFile(path.string(), config));
  const tinyobj::attrib_t& pools = peer.GetAttrib();
  std::size_t slot = 0;
  bool agrees = 3 * mesh.point_count() == pools.vertices.size();
  for (const tinyobj::index_t& corner : peer.GetShapes().at(0).mesh.indices) {
    const VertexId vertex = mesh.vertex_at(slot++);
    const auto same = [&]<class T>(const char* attribute, const T* pool, int index) {
      return index < 0 || mesh.get<T>(vertex, attribute).isApprox(pool[index]);
    };
    agrees =
        agrees &&
        same("P", reinterpret_cast<const Vec3*>(pools.vertices.data()), corner.vertex_index) &&
        same("N", reinterpret_cast<const Vec3*>(pools.normals.data()), corner.normal_index) &&
        same("uv", reinterpret_cast<const Vec2*>(pools.texcoords.data()), corner.texcoord_index);
  }
  CHECK(agrees);
  CHECK(slot == mesh.vertex_count());
}

TEST_CASE("a large file reads the same across chunks, with relative indices and wrapped lines") {
  std::string plain;
  std::string awkward;
  for (int i = 0; i < 30'000; ++i) {
    const std::string heading = i % 7000 == 0 ? fmt::format("o part {0}\ng g{0} all\n", i) : "";
    plain += heading + fmt::format("v {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf {1} {2} {3}\n", i, 3 * i + 1,
                                   3 * i + 2, 3 * i + 3);
    awkward += heading +
               fmt::format("v {0} \\\r\n0 0\r\nv {0} 1 0\rV {0} 0 1\nf \\\n-3 \\ \n-2 \\\n-1\n", i);
  }
  const Detail mesh = load_text(plain).detail;
  CHECK((contents(load_text(awkward).detail) == contents(mesh)));
  CHECK(mesh.primitive_group("g14000").size() == 7000);
  CHECK(mesh.primitive_group("all").size() == 30'000);
  CHECK(mesh.get<std::string>(mesh.primitive_at(29'999), "name") == "part 28000");
  CHECK(contains(error_of([&] { load_text(awkward + "f 1 2 x\n" + plain + "v\n"); })->what(),
                 ":240011:"));
}

TEST_CASE("smoothing groups are kept, and give normals where the file has none") {
  const std::string roof = "v 0 0 1\nv 0 1 1\n";
  const auto render_vertices = [&](const char* faces) {
    return compile(load_square(roof + faces).detail).vertex_count();
  };
  CHECK(render_vertices("s 1\nf 1 2 3 4\nf 1 4 6 5\n") == 6);
  CHECK(render_vertices("s 1\nf 1 2 3 4\ns 2\nf 1 4 6 5\n") == 8);
  const Detail mixed =
      load_square(roof + "vn 0 1 0\ns 7\nf 1//1 2//1 3//1 4//1\ns off\nf 1 4 6 5\n").detail;
  CHECK(mixed.get<int>(mixed.primitive_at(0), "smoothing_group") == 7);
  CHECK(mixed.get<Vec3>(mixed.vertex_at(0), "N") == Vec3::UnitY());
  CHECK(mixed.get<Vec3>(mixed.vertex_at(4), "N") == Vec3::UnitX());
}

TEST_CASE("rare numbers are kept, and all that is left out is named") {
  const LoadResult loaded = load_square(
      "v 1 1 1 2\nv 2 2 2 1 0 0 0.5\nvt 0 0 3\nf 1/1 2/1 3/1\nf 1 2\nf 1\ncurv 0 1 1 2\n");
  const Detail& mesh = loaded.detail;
  CHECK(mesh.get<float>(mesh.point_at(4), "Pw") == 2);
  CHECK(mesh.get<float>(mesh.point_at(5), "Alpha") == 0.5F);
  CHECK(mesh.get<Vec3>(mesh.point_at(0), "Cd") == Vec3::Ones());
  CHECK(mesh.get<float>(mesh.vertex_at(0), "uv_w") == 3);
  CHECK_FALSE(mesh.is_closed(mesh.primitive_at(1)));
  CHECK(contains(loaded.warnings, "model.obj:11: 'curv'"));
  CHECK(contains(loaded.warnings, "model.obj:9: too few corners"));
}

TEST_CASE("usable files with flaws are read, and say what was repaired") {
  CHECK(contains(load_square("f 1/1/1 2/2/2 3/3/3\n").warnings, "the file has none"));
  CHECK(contains(load_square("vn -1.#IND nan nan\nf 1//1 2//1 3//1\n").warnings, ":5: a normal"));
  CHECK(contains(load_square("vt 0 0\n").warnings, "no corner uses a 'vt'"));
  CHECK(load_square("#MRGB face colours\ng wall #the north one\nf 1 2 3\n")
            .detail.groups(Domain::primitive)
            .size() == 1);
  const Detail bytes = load_text("v 0 0 0 255 127.5 0 1.0\n").detail;
  CHECK(bytes.get<Vec3>(bytes.point_at(0), "Cd").y() == Approx(0.214041));
  CHECK(bytes.get<float>(bytes.point_at(0), "Alpha") == 1);
  const Detail gaps =
      load_square("vn 1 0 0\nvn 1 0 0\nvn 1 0 0\nvn 1 0 0\nf 1//1 2//2 3//3\nf 1 3 4\n").detail;
  CHECK(gaps.get<Vec3>(gaps.vertex_at(3), "N") == Vec3::UnitZ());
}

TEST_CASE("damaged OBJ files are refused with the line and the cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"v 1,2,3\n", ":5: '1,2,3' is not a number; numbers need spaces"},
       {"v 0 0 -1.#IND\n", ":5: '-1.#IND' is not a number"},
       {"v 1 2 1e99\n", ":5: '1e99' is too large"},
       {"v1 2 3\n", ":5: 'v1' is not an OBJ statement"},
       {"f 0 1 2\n", ":5: '0' is not a corner"},
       {"f 1 2 3.5\n", ":5: '3.5' is not a corner"},
       {"f 1 2 99999999999999999999999\n", "is out of range"},
       {"vt 0 0\nf 1/1 2/2 3/1\n", ":6: '2/2' is out of range: the file has 1 'vt'"},
       {"f 1 2", "cut short"},
       {std::string(3, '\0'), ":5:"}}));
  const std::optional<Error> error = error_of([&rest = text] { load_square(rest); });
  REQUIRE(error);
  INFO(error->what());
  CHECK(contains(error->what(), message));
}

TEST_CASE("files that are not OBJ, or are past a limit, are refused") {
  CHECK(contains(error_of([] { load_text("\xFF\xFEv"); })->what(), "UTF-16"));
  CHECK(fails_with(ErrorCode::bad_file, [] { load_text("Not found\n"); }));
  CHECK(fails_with(ErrorCode::io, [] { load("no such file.obj"); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] { load("model.fbx"); }));
  CHECK(fails_with(ErrorCode::limit_exceeded,
                   [] { load_text(square_points, {.limits = {.elements = 3}}); }));
  CHECK(fails_with(ErrorCode::limit_exceeded,
                   [] { load_text("v 0 0 0\nf 1 1 1 1\n", {.limits = {.corners = 3}}); }));
  CHECK(load_text("").detail.point_count() == 0);
}

TEST_CASE("every truncation and random damage of a file reads or is refused cleanly") {
  const std::string text =
      "\xEF\xBB\xBFmtllib a b.mtl\no x\ng a b\nv 0 0 0 1 1 1\nv +1, 0 \\\r\n0\nv 0 1e0 0\n"
      "#MRGB ffff8000\nvt 0 0\nvn 0 0 1\ns 1\nusemtl m\nf 1/1/1 2//1 -1\nl 1 2\n";
  Random random(1);
  std::size_t read = 0;
  for (std::size_t round = 0; round < text.size() + 1000; ++round) {
    std::string damaged = text.substr(0, round);
    for (int i = 0; i < 2 && round > text.size(); ++i)
      damaged[random.below(text.size())] = text[random.below(text.size())];
    const std::optional<Error> error = error_of([&] { load_text(damaged); });
    REQUIRE((!error || error->code() == ErrorCode::bad_file));
    read += error ? 0 : 1;
  }
  CHECK(read > 100);
}

TEST_CASE("material libraries are read as people save them") {
  const TempFolder folder;
  folder.write("wood grain.png", "");
  folder.write("a.mtl",
               "\xEF\xBB\xBFnewmtl Material #25\r\nKd 0,8 0,1 0,1 # red\r\nTr 0.25\r\nNs 250\r\n"
               "map_Kd -bm 1 C:\\art\\wood grain.png\r\nmap_Ks shine.png\r\n");
  folder.write("b.mtl", "newmtl bare\nKe 2\nPr 0.3\nNs 900\n");
  const LoadResult loaded = load(folder.write(
      "model.OBJ", std::string(square_points) +
                       "mtllib a.mtl b.mtl\nusemtl Material #25\nf 1 2 3\nusemtl lost\nf 1 3 4\n"));
  const Material& red = loaded.detail.materials().at("Material #25");
  CHECK(red.colour == Vec3(0.8F, 0.1F, 0.1F));
  CHECK(red.alpha == 0.75F);
  CHECK(red.roughness == 0.5F);
  CHECK(red.colour_texture.path == folder / "wood grain.png");
  const Material& bare = loaded.detail.materials().at("bare");
  CHECK(bare.colour == Vec3::Ones());
  CHECK(bare.emission == Vec3::Constant(2));
  CHECK(bare.roughness == 0.3F);
  CHECK(loaded.warnings.size() == 2);
  CHECK(contains(loaded.warnings, "a.mtl:6: 'map_Ks'"));
  CHECK(contains(loaded.warnings, "'lost'"));
}

}  // namespace kiln::test
