#include "collide/box_tree.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace kiln::impl {

BoxTree::BoxTree(std::span<const Box3> boxes) {
  if (boxes.empty()) return;
  Array<Item> items(boxes.size());
  parallel_for(items.size(), [&](std::uint32_t i) {
    items[i] = {boxes[i].min() / 2 + boxes[i].max() / 2, i};
  });
  nodes_.resize(2 * boxes.size() - 1);
  build(boxes, items, 0);
}

void BoxTree::build(std::span<const Box3> boxes, std::span<Item> items, std::uint32_t index) {
  if (items.size() == 1) {
    nodes_[index] = {boxes[items[0].number], 0, items[0].number};
    return;
  }
  Box3 centres;
  for (const Item& item : items) centres.extend(item.centre);
  Eigen::Index axis = 0;
  centres.sizes().maxCoeff(&axis);
  const auto half = static_cast<std::uint32_t>(items.size() / 2);
  std::ranges::nth_element(items, items.begin() + half, {},
                           [&](const Item& item) { return item.centre[axis]; });

  const std::uint32_t second = index + 2 * half;
  const auto build_side = [&](std::size_t side) {
    side == 0 ? build(boxes, items.first(half), index + 1)
              : build(boxes, items.subspan(half), second);
  };
  if (items.size() > default_grain) {
    parallel_tasks(2, build_side);
  } else {
    build_side(0);
    build_side(1);
  }
  nodes_[index] = {nodes_[index + 1].box.merged(nodes_[second].box), second, no_slot};
}

}  // namespace kiln::impl
