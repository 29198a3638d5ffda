#include <kiln/core.hpp>

#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

const KilnSide build("build", [](Trial& trial) {
  const FlatMesh& flat = flat_torus_1m();
  std::vector<PointId> points(flat.positions.size());
  Detail mesh;
  trial.time([&] {
    mesh.reserve({points.size(), 4 * flat.quads.size(), flat.quads.size()});
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = mesh.add_point(flat.positions[i]);
    for (const auto& [a, b, c, d] : flat.quads)
      mesh.add_polygon({points[a], points[b], points[c], points[d]});
  });
  trial.outcome = outcome_of(mesh);
});

const KilnSide normals_side("normals", [](Trial& trial) {
  static Detail mesh = torus_1m();
  trial.time([&] { compute_normals(mesh, {.cusp_degrees = 180}); });
  trial.gave(mesh.point_count(), magnitude_of(mesh.read<Vec3>(Domain::point, "N")));
});

// These two have no Kiln in them. They show how the machine itself slows down at ten times the
// size, for new memory and for reads that miss the cache.
const KilnSide plain_copy("plain_copy", [](Trial& trial) {
  const FlatMesh& flat = flat_torus_1m();
  std::optional<FlatMesh> copy;
  trial.time([&] { copy = flat; });
  trial.gave(copy->quads.size());
});

const KilnSide plain_gather("plain_gather", [](Trial& trial) {
  const std::vector<Vec2>& uvs = flat_torus_1m().uvs;
  const std::size_t rows = uvs.size() / 4;
  float sum = 0;
  trial.time([&] {
    for (std::size_t i = 0; i < rows; ++i)
      sum += uvs[4 * ((i * 0x9E3779B9 & 0xFFFFFFFF) * rows >> 32)].x();
  });
  trial.gave(rows, sum);
});

// CGAL drops the points that lose all their faces, so Kiln does too.
const KilnSide delete_half("delete", [](Trial& trial) {
  Detail mesh = torus_1m();
  std::vector<PrimitiveId> doomed;
  for (const std::uint32_t slot : random_half()) doomed.push_back(mesh.primitive_at(slot));
  trial.time([&] {
    mesh.remove(doomed);
    mesh.remove_unused_points();
    mesh.compact();
  });
  trial.outcome = outcome_of(mesh);
});

}  // namespace
}  // namespace kiln::bench
