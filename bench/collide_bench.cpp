#include "collide_fixtures.hpp"

namespace kiln::bench {
namespace {

template <int N, bool IsGrid, bool IsMixed>
void move_boxes(Trial& trial) {
  static const MovingBoxes<N> boxes(IsMixed);
  static BroadPhase<N> phase({IsGrid ? std::optional(1.0F) : std::nullopt});
  static std::vector<BodyId> bodies;
  for (auto i = static_cast<std::uint32_t>(bodies.size()); i < MovingBoxes<N>::count(); ++i)
    bodies.push_back(phase.insert(boxes.at(i, 0)));
  MovingBoxes<N>::play(trial, [](int time) {
    for (std::uint32_t i = 0; i < bodies.size(); ++i) phase.move(bodies[i], boxes.at(i, time));
    return phase.step().all.size();
  });
}

const KilnSide grid_2d("grid_2d", move_boxes<2, true, false>);
const KilnSide tree_2d("tree_2d", move_boxes<2, false, false>);
const KilnSide mixed_grid_2d("mixed_grid_2d", move_boxes<2, true, true>);
const KilnSide mixed_tree_2d("mixed_tree_2d", move_boxes<2, false, true>);
const KilnSide grid_3d("grid_3d", move_boxes<3, true, false>);
const KilnSide tree_3d("tree_3d", move_boxes<3, false, false>);

template <bool ListsAll>
void collide_scans(Trial& trial) {
  static const MeshCollider scan(compile(lumpy_scan()));
  const std::vector<Affine3> poses = scan_poses();
  std::size_t count = 0;
  trial.time([&] {
    for (const Affine3& pose : poses) {
      if (!ListsAll) {
        count += overlaps({scan}, {scan, pose}) ? 1 : 0;
      } else if (const auto pairs = touching_primitives({scan}, {scan, pose})) {
        count += pairs->size();
      }
    }
  });
  trial.gave(0, static_cast<double>(count));
}

const KilnSide mesh_contacts("mesh_contacts", collide_scans<true>);
const KilnSide mesh_overlaps("mesh_overlaps", collide_scans<false>);

}  // namespace
}  // namespace kiln::bench
