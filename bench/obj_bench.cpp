#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <kiln/kiln.hpp>

#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

/// torus1M as exporters write it, with six decimals, in a file that lasts as long as the program.
struct TorusFile {
  TorusFile() {
    const Detail mesh = torus_1m();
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
  TorusFile(const TorusFile&) = delete;
  TorusFile& operator=(const TorusFile&) = delete;
  ~TorusFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               fmt::format("kiln-bench-{:x}.obj", std::random_device()());
};

const std::filesystem::path& torus_path() {
  static const TorusFile file;
  return file.path;
}

const KilnSide read_obj("read_obj", [](Trial& trial) {
  const std::filesystem::path& path = torus_path();
  Detail mesh;
  trial.time([&] { mesh = load(path).detail; });
  trial.result(mesh.read_matrix<float>(Domain::point, "P").cast<double>().cwiseAbs().sum() +
               static_cast<double>(mesh.vertex_count()));
});

const PeerSide read_obj_peer("read_obj", [](Trial& trial) {
  const std::string path = torus_path().string();
  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  config.vertex_color = false;
  tinyobj::ObjReader reader;
  trial.time([&] { reader.ParseFromFile(path, config); });
  auto sum = static_cast<double>(reader.GetShapes().at(0).mesh.indices.size());
  for (const float coordinate : reader.GetAttrib().vertices) sum += std::abs(coordinate);
  trial.result(sum);
});

}  // namespace
}  // namespace kiln::bench
