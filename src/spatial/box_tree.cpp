#include "spatial/box_tree.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace kiln::impl {

BoxTree::BoxTree(std::span<const Box3> boxes) : items_(boxes.size()) {
  if (boxes.empty()) return;
  Array<Item> items(boxes.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    items[i] = {boxes[i].min() / 2 + boxes[i].max() / 2, i};
    bounds_.extend(boxes[i]);
  }
  boxes_.resize(2 * boxes.size() - 1);
  build(boxes, items, root());
}

void BoxTree::build(std::span<const Box3> boxes, std::span<Item> all, Node node) {
  const std::span<Item> items = all.subspan(node.first, node.count);
  if (node.count == 1) {
    boxes_[node.index] = Box4::of(boxes[items_[node.first] = items[0].number]);
    return;
  }
  Box3 centres;
  for (const Item& item : items) centres.extend(item.centre);
  Eigen::Index axis = 0;
  centres.sizes().maxCoeff(&axis);
  std::ranges::nth_element(items, items.begin() + node.count / 2, {},
                           [&](const Item& item) { return item.centre[axis]; });

  const auto build_child = [&](std::size_t child) {
    build(boxes, all, child == 0 ? node.first_child() : node.second_child());
  };
  if (node.count > default_grain) {
    parallel_tasks(2, build_child);
  } else {
    build_child(0);
    build_child(1);
  }
  boxes_[node.index] = boxes_[node.first_child().index].merged(boxes_[node.second_child().index]);
}

std::vector<std::uint32_t> BoxTree::ranks() const {
  std::vector<std::uint32_t> result(items_.size());
  for (std::uint32_t rank = 0; rank < items_.size(); ++rank) result[items_[rank]] = rank;
  return result;
}

void BoxTree::refit(std::uint32_t rank, const Box3& box) {
  refit(root(), rank, Box4::of(box));
  bounds_ = boxes_[0].narrowed();
}

void BoxTree::refit(Node node, std::uint32_t rank, const Box4& box) {
  if (node.count == 1) {
    boxes_[node.index] = box;
    return;
  }
  refit(rank < node.second_child().first ? node.first_child() : node.second_child(), rank, box);
  boxes_[node.index] = boxes_[node.first_child().index].merged(boxes_[node.second_child().index]);
}

}  // namespace kiln::impl
