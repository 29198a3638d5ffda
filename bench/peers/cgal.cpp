#define CGAL_NO_GMP 1

#include <CGAL/Simple_cartesian.h>
#include <CGAL/Surface_mesh.h>
#include <CGAL/boost/graph/Euler_operations.h>

#include "../fixtures.hpp"
#include "../rows.hpp"

namespace kiln::bench {
namespace {

using SurfaceMesh = CGAL::Surface_mesh<CGAL::Simple_cartesian<float>::Point_3>;

// The mesh carries normals and UVs, as Kiln's does.
const PeerSide delete_peer("delete", [](Trial& trial) {
  using Vertex = SurfaceMesh::Vertex_index;
  const FlatMesh& flat = flat_torus_1m();
  SurfaceMesh mesh;
  for (const Vec3& p : flat.positions) mesh.add_vertex({p.x(), p.y(), p.z()});
  for (const auto& [a, b, c, d] : flat.quads)
    mesh.add_face(Vertex(a), Vertex(b), Vertex(c), Vertex(d));
  mesh.add_property_map<Vertex, std::array<float, 3>>("v:normal");
  mesh.add_property_map<SurfaceMesh::Halfedge_index, std::array<float, 2>>("h:uv");
  const std::vector<std::uint32_t>& doomed = random_half();
  trial.time([&] {
    for (const std::uint32_t face : doomed) {
      CGAL::Euler::remove_face(mesh.halfedge(SurfaceMesh::Face_index(face)), mesh);
    }
    mesh.collect_garbage();
  });
  double sum = 0;
  for (const auto& p : mesh.points()) sum += magnitude_of(std::array{Vec3(p.x(), p.y(), p.z())});
  trial.gave(mesh.number_of_vertices() + mesh.number_of_faces(), sum);
});

}  // namespace
}  // namespace kiln::bench
