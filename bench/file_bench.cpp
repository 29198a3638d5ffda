#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <kiln/kiln.hpp>

#include "base/parallel.hpp"
#include "fixtures.hpp"
#include "process.hpp"

namespace kiln::bench {
namespace {

/// torus1M as exporters write it, with six decimals.
void write_plain_obj(const Detail& mesh, const std::filesystem::path& path) {
  const Snapshot by_uv = compile(mesh, {.attributes = {{"uv"}}});
  std::ofstream out(path);
  for (const Vec3& p : mesh.positions())
    out << fmt::format("v {:f} {:f} {:f}\n", p.x(), p.y(), p.z());
  for (const Vec2& uv : by_uv.stream<Vec2>("uv"))
    out << fmt::format("vt {:f} {:f}\n", uv.x(), uv.y());
  for (const Vec3& n : mesh.read<Vec3>(Domain::point, "N")) {
    out << fmt::format("vn {:f} {:f} {:f}\n", n.x(), n.y(), n.z());
  }
  for (std::size_t first = 0; first < by_uv.indices().size(); first += 6) {
    out << 'f';
    for (const std::size_t corner : {0, 1, 2, 5}) {
      const std::uint32_t vertex = by_uv.indices()[first + corner];
      out << fmt::format(" {0}/{1}/{0}", by_uv.point_of(vertex).slot + 1, vertex + 1);
    }
    out << '\n';
  }
}

void time_load(const char* ending, Trial& trial) {
  const std::filesystem::path path = torus_file(ending);
  Detail mesh;
  trial.time([&] { mesh = load(path).detail; });
  double sum = 0;  // Over the corners, since assimp gives each a position of its own.
  for (const VertexId vertex : mesh.vertices())
    sum += mesh.position(mesh.point(vertex)).cwiseAbs().sum();
  trial.gave(mesh.primitive_count(), sum);
}

const KilnSide read_ply_side("read_ply", [](Trial& trial) { time_load(".ply", trial); });
const KilnSide read_bgeo_side("read_bgeo", [](Trial& trial) { time_load(".bgeo", trial); });

const KilnSide convert_side("obj_to_glb", [](Trial& trial) {
  const std::string out = scratch_file("kiln.glb");
  run_process({KILN_TOOL, "--threads", std::to_string(impl::thread_count()), "load",
               torus_file(".obj"), "save", out},
              trial);
  const Summary written = summarise(load(out).detail);
  trial.gave(written.triangles, written.volume);
});

const KilnSide read_obj("read_obj", [](Trial& trial) {
  const std::filesystem::path path = torus_file(".obj");
  Detail mesh;
  trial.time([&] { mesh = load(path).detail; });
  trial.gave(mesh.vertex_count(), magnitude_of(mesh.positions()));
});

const PeerSide read_obj_peer("read_obj", [](Trial& trial) {
  const std::string path = torus_file(".obj");
  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  config.vertex_color = false;
  tinyobj::ObjReader reader;
  trial.time([&] { reader.ParseFromFile(path, config); });
  double sum = 0;
  for (const float coordinate : reader.GetAttrib().vertices) sum += std::abs(coordinate);
  trial.gave(reader.GetShapes().at(0).mesh.indices.size(), sum);
});

}  // namespace

std::filesystem::path torus_file(const std::string& ending) {
  std::filesystem::path path = scratch_file("torus" + ending);
  if (exists(path)) return path;
  if (ending == ".obj") {
    write_plain_obj(torus_1m(), path);
  } else {
    save(torus_1m(), path);
  }
  return path;
}

}  // namespace kiln::bench
