#include <box2d/b2_dynamic_tree.h>

#include "../collide_fixtures.hpp"

namespace kiln::bench {
namespace {

/// Moves every proxy, then queries with every box and keeps the pairs whose true boxes touch.
class Box2dWorld {
 public:
  explicit Box2dWorld(bool is_mixed) : boxes_(is_mixed), now_(MovingBoxes<2>::count()) {
    for (std::uint32_t i = 0; i < now_.size(); ++i)
      proxies_.push_back(tree_.CreateProxy(now_[i] = box_at(i, 0), &now_[i]));
  }

  std::size_t frame(int time) {
    for (std::uint32_t i = 0; i < now_.size(); ++i) {
      const b2AABB box = box_at(i, time);
      tree_.MoveProxy(proxies_[i], box, box.lowerBound - now_[i].lowerBound);
      now_[i] = box;
    }
    pairs_.clear();
    for (const b2AABB& box : now_) tree_.Query(this, *(asking_ = &box));
    return pairs_.size();
  }

  // NOLINTNEXTLINE(readability-identifier-naming): Box2D calls it by this name.
  bool QueryCallback(int proxy) {
    const auto* other = static_cast<const b2AABB*>(tree_.GetUserData(proxy));
    if (other > asking_ && b2TestOverlap(*other, *asking_)) pairs_.emplace_back(asking_, other);
    return true;
  }

 private:
  b2AABB box_at(std::uint32_t i, int time) const {
    const Box2 box = boxes_.at(i, time);
    return {{box.min().x(), box.min().y()}, {box.max().x(), box.max().y()}};
  }

  MovingBoxes<2> boxes_;
  std::vector<b2AABB> now_;
  b2DynamicTree tree_;
  std::vector<int> proxies_;
  const b2AABB* asking_ = nullptr;
  std::vector<std::pair<const b2AABB*, const b2AABB*>> pairs_;
};

template <bool IsMixed>
void move_in_box2d(Trial& trial) {
  static Box2dWorld world(IsMixed);
  MovingBoxes<2>::play(trial, [](int time) { return world.frame(time); });
}

const PeerSide grid_2d_peer("grid_2d", move_in_box2d<false>);
const PeerSide tree_2d_peer("tree_2d", move_in_box2d<false>);
const PeerSide mixed_grid_2d_peer("mixed_grid_2d", move_in_box2d<true>);
const PeerSide mixed_tree_2d_peer("mixed_tree_2d", move_in_box2d<true>);

}  // namespace
}  // namespace kiln::bench
