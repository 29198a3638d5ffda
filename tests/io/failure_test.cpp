#include <csignal>

#include <sys/resource.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// While it lives, a write past this many bytes of a file fails, as on a full disk.
class SizeCap {
 public:
  explicit SizeCap(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit capped{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &capped);
  }
  SizeCap(const SizeCap&) = delete;
  SizeCap& operator=(const SizeCap&) = delete;
  ~SizeCap() {
    setrlimit(RLIMIT_FSIZE, &before_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("a write that fails is an error, and leaves the old files whole") {
  const std::string name =
      GENERATE("a.obj", "a.glb", "a.gltf", "a.ply", "a.stl", "a.geo", "a.bgeo", "a.bgeo.sc");
  const TempFolder folder;
  Detail mesh = torus();
  assign_material(mesh, {.name = "oak"});
  save(mesh, folder / name);
  const auto all_bytes = [&] {
    std::string bytes;
    for (const std::string& each : folder.names()) bytes += each + read_bytes(folder / each);
    return bytes;
  };
  const std::string before = all_bytes();
  subdivide(mesh);
  assign_material(mesh, {.name = "iron"});
  for (const rlim_t bytes : {0, 5000}) {
    bool is_refused = false;
    {
      const SizeCap cap(bytes);
      is_refused = fails_with(ErrorCode::io, [&] { save(mesh, folder / name); });
    }
    CAPTURE(name, bytes);
    CHECK(is_refused);
    CHECK((all_bytes() == before));
  }
}

TEST_CASE("awkward names stay apart, and corrupt no file") {
  const std::string name =
      GENERATE("a.obj", "a b#%.gltf", "a.glb", "a.ply", "a.stl", "a.geo", "a.bgeo");
  const TempFolder folder;
  Detail mesh = box();
  const std::string awkward = "a\"\\\nend_header\nv 9 9 9\n";
  assign_material(mesh, {.name = awkward + "\xE9"});
  mesh.add_attribute<std::string>(Domain::primitive, "name", {.default_value = awkward + "\xE9"});
  make_group(mesh, {.name = "caf\xE9"});
  for (const std::string& attribute : {awkward, std::string("caf\xE9"), std::string("caf\xE8")})
    mesh.add_attribute<float>(Domain::point, attribute, {.default_value = 7});
  save(mesh, folder / name, {.node_per_name = true});
  const Detail back = load(folder / name).detail;
  CAPTURE(name);
  CHECK(back.point_count() == 8);
  CHECK(summarise(back).volume == Approx(1));
  if (name.find(".g") < name.size()) CHECK(back.attributes(Domain::point).size() == 4);
}

TEST_CASE("bare points keep their colours beside a mesh with seams") {
  const TempFolder folder;
  Detail mesh = box();
  mesh.add_attribute<Vec3>(Domain::vertex, "Cd");
  mesh.set(mesh.vertex_at(0), "Cd", Vec3::UnitX());
  Detail cloud;
  cloud.add_point({5, 0, 0});
  cloud.add_attribute<Vec3>(Domain::point, "Cd", {.default_value = Vec3::UnitZ()});
  merge(mesh, cloud);
  const std::string name = GENERATE("a.glb", "a.ply");
  save(mesh, folder / name);
  const Detail back = load(folder / name).detail;
  CHECK(back.get<Vec3>(select_points(back, "@P.x>4").at(0), "Cd") == Vec3::UnitZ());
  CHECK_FALSE(select_vertices(back, "@Cd.g<0.5").empty());
}

TEST_CASE("an attribute with the name of a standard PLY property is not read back as one") {
  const TempFolder folder;
  Detail mesh = polygon({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}});
  for (const char* name : {"r", "g", "b", "t"})
    mesh.add_attribute<float>(Domain::point, name, {.default_value = 9});
  CHECK(contains(save(mesh, folder / "a.ply").warnings, "'t' is written as 't_'"));
  const Detail back = load(folder / "a.ply").detail;
  CHECK(back.get<float>(back.point_at(0), "g_") == 9);
  CHECK_FALSE(back.find_attribute("Cd"));
}

TEST_CASE("a file that is read in several parts comes back whole") {
  const TempFolder folder;
  const Detail mesh = torus({.rows = 500, .columns = 500});
  save(mesh, folder / "a.bgeo");
  REQUIRE(file_size(folder / "a.bgeo") > std::size_t{16} << 20);
  CHECK((contents(compile(load(folder / "a.bgeo").detail)) == contents(compile(mesh))));
}

}  // namespace kiln::test
