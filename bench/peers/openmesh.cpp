#include <OpenMesh/Core/Mesh/PolyMesh_ArrayKernelT.hh>

#include "../fixtures.hpp"
#include "../rows.hpp"

namespace kiln::bench {
namespace {

using PolyMesh = OpenMesh::PolyMesh_ArrayKernelT<>;

void build_open_mesh(PolyMesh& mesh, const FlatMesh& flat) {
  mesh.reserve(flat.positions.size(), 2 * flat.quads.size(), flat.quads.size());
  for (const Vec3& p : flat.positions) mesh.add_vertex({p.x(), p.y(), p.z()});
  for (const auto& quad : flat.quads) {
    std::array<OpenMesh::VertexHandle, 4> corners;
    for (std::size_t i = 0; i < 4; ++i)
      corners[i] = OpenMesh::VertexHandle(static_cast<int>(quad[i]));
    mesh.add_face(corners.data(), corners.size());
  }
}

const PeerSide build_peer("build", [](Trial& trial) {
  const FlatMesh& flat = flat_torus_1m();
  PolyMesh mesh;
  trial.time([&] { build_open_mesh(mesh, flat); });
  double sum = 0;
  for (const auto vertex : mesh.vertices()) {
    for (const float coordinate : mesh.point(vertex)) sum += std::abs(coordinate);
  }
  trial.gave(mesh.n_vertices() + mesh.n_faces(), sum);
});

// OpenMesh does not weight by angle, which is less work. On this torus the two agree.
const PeerSide normals_peer("normals", [](Trial& trial) {
  static PolyMesh mesh;
  if (mesh.n_faces() == 0) {
    build_open_mesh(mesh, flat_torus_1m());
    mesh.request_face_normals();
    mesh.request_vertex_normals();
  }
  trial.time([&] { mesh.update_normals(); });
  double sum = 0;
  for (const auto vertex : mesh.vertices()) {
    for (const float component : mesh.normal(vertex)) sum += std::abs(component);
  }
  trial.gave(mesh.n_vertices(), sum);
});

}  // namespace
}  // namespace kiln::bench
