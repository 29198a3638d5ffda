#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/corefinement.h>
#include <CGAL/Polygon_mesh_processing/measure.h>
#include <CGAL/Surface_mesh.h>

#include "../fixtures.hpp"
#include "../rows.hpp"

namespace kiln::bench {
namespace {

using CgalSolid = CGAL::Surface_mesh<CGAL::Exact_predicates_inexact_constructions_kernel::Point_3>;

CgalSolid to_cgal(const Detail& mesh) {
  CgalSolid solid;
  for (const Vec3& p : mesh.positions()) solid.add_vertex({p.x(), p.y(), p.z()});
  for (const PrimitiveId face : mesh.primitives()) {
    const auto corner = [&](std::size_t i) {
      return CgalSolid::Vertex_index(mesh.point(mesh.vertices(face)[i]).slot);
    };
    solid.add_face(corner(0), corner(1), corner(2));
  }
  return solid;
}

// In place, as Kiln works.
const PeerSide boolean_peer("boolean", [](Trial& trial) {
  namespace processing = CGAL::Polygon_mesh_processing;
  CgalSolid first = to_cgal(boolean_input(false));
  CgalSolid second = to_cgal(boolean_input(true));
  trial.time([&] { processing::corefine_and_compute_difference(first, second, first); });
  trial.gave(0, processing::volume(first));
});

}  // namespace
}  // namespace kiln::bench
