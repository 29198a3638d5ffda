#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/geometry/shape/box.h>
#include <fcl/narrowphase/collision.h>

#include "../collide_fixtures.hpp"

namespace kiln::bench {
namespace {

/// An object whose bounds are set directly, which spares FCL working them out.
struct FclBody : fcl::CollisionObjectd {
  FclBody() : fcl::CollisionObjectd(std::make_shared<fcl::Boxd>(1, 1, 1)) {}
  void set(const Box3& box) { aabb = {box.min().cast<double>(), box.max().cast<double>()}; }
};

void move_in_fcl(Trial& trial) {
  static const MovingBoxes<3> boxes;
  static std::vector<FclBody> bodies(MovingBoxes<3>::count());
  static fcl::DynamicAABBTreeCollisionManagerd manager;
  const auto place = [](int time) {
    for (std::uint32_t i = 0; i < bodies.size(); ++i) bodies[i].set(boxes.at(i, time));
  };
  if (manager.empty()) {
    place(0);
    std::vector<fcl::CollisionObjectd*> objects(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) objects[i] = &bodies[i];
    manager.registerObjects(objects);
  }
  MovingBoxes<3>::play(trial, [&](int time) {
    place(time);
    manager.update();
    std::size_t pairs = 0;
    manager.collide(&pairs, [](fcl::CollisionObjectd*, fcl::CollisionObjectd*, void* count) {
      return ++*static_cast<std::size_t*>(count), false;
    });
    return pairs;
  });
}

const fcl::BVHModel<fcl::OBBRSSd>& scan_in_fcl() {
  static fcl::BVHModel<fcl::OBBRSSd> model;
  if (model.num_tris > 0) return model;
  const Snapshot scan = compile(lumpy_scan());
  model.beginModel();
  for (std::size_t i = 0; i < scan.indices().size(); i += 3) {
    const auto corner = [&](std::size_t k) -> fcl::Vector3d {
      return scan.positions()[scan.indices()[i + k]].cast<double>();
    };
    model.addTriangle(corner(0), corner(1), corner(2));
  }
  model.endModel();
  return model;
}

template <std::size_t MostContacts>
void collide_in_fcl(Trial& trial) {
  const auto& model = scan_in_fcl();
  const std::vector<Affine3> poses = scan_poses();
  std::size_t count = 0;
  trial.time([&] {
    for (const Affine3& pose : poses) {
      fcl::CollisionResultd result;
      fcl::collide(&model, fcl::Transform3d::Identity(), &model,
                   fcl::Transform3d(pose.matrix().cast<double>()),
                   fcl::CollisionRequestd(MostContacts), result);
      count += result.numContacts();
    }
  });
  trial.gave(0, static_cast<double>(count));
}

const PeerSide grid_3d_peer("grid_3d", move_in_fcl);
const PeerSide tree_3d_peer("tree_3d", move_in_fcl);
const PeerSide mesh_contacts_peer("mesh_contacts", collide_in_fcl<1'000'000>);
const PeerSide mesh_overlaps_peer("mesh_overlaps", collide_in_fcl<1>);

}  // namespace
}  // namespace kiln::bench
