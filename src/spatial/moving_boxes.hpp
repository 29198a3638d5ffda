#pragma once

// What the two indices of a broad phase share.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <kiln/base/slot.hpp>

#include "base/array.hpp"
#include "spatial/box4.hpp"

namespace kiln::impl {

template <int N>
using BoxOf = Eigen::AlignedBox<float, N>;
template <int N>
using Place = Eigen::Matrix<double, N, 1>;

template <int N>
struct Body {
  BoxOf<N> box;
  std::uint32_t home = no_slot;  ///< Its bucket or node; `no_slot` if it is in no index.
  std::uint32_t next = no_slot;
  std::uint32_t previous = no_slot;
  bool is_in_grid = false;
};

/// Bodies laid out for the search for pairs.
struct PackedBodies {
  void resize(std::size_t count) {
    resize_for_overwrite(boxes, count);
    resize_for_overwrite(slots, count);
  }

  /// Calls `visit(slot, slot)` for one body and each of those listed that it touches. It overwrites
  /// the list.
  template <class Visit>
  void match(std::size_t index, std::span<std::uint32_t> others, const Visit& visit) const {
    const Box4 own = boxes[index];
    std::size_t found = 0;
    for (const std::uint32_t other : others) {
      others[found] = other;
      found += own.touches(boxes[other]) ? 1 : 0;
    }
    for (const std::uint32_t other : others.first(found)) visit(slots[index], slots[other]);
  }

  Array<Box4> boxes;
  Array<std::uint32_t> slots;
};

/// The bodies by slot. Those of one home are a doubly linked list.
template <int N>
struct Bodies : std::vector<Body<N>> {
  void link(std::uint32_t slot, std::uint32_t home, std::uint32_t& first) {
    Body<N>& body = (*this)[slot];
    body.home = home;
    body.previous = no_slot;
    body.next = std::exchange(first, slot);
    if (body.next != no_slot) (*this)[body.next].previous = slot;
  }
  void unlink(std::uint32_t slot, std::uint32_t& first) {
    Body<N>& body = (*this)[slot];
    (body.previous == no_slot ? first : (*this)[body.previous].next) = body.next;
    if (body.next != no_slot) (*this)[body.next].previous = body.previous;
    body.home = no_slot;
  }
  /// `visit` may move the body at hand to another list.
  template <class Visit>
  void for_each_from(std::uint32_t slot, const Visit& visit) const {
    while (slot != no_slot) visit(std::exchange(slot, (*this)[slot].next));
  }
};

template <int N>
struct Beam {
  /// The stretch of it that is in a box, as two distances.
  std::optional<std::pair<double, double>> within(const Place<N>& low, const Place<N>& high) const {
    double enter = 0;
    double leave = length;
    for (int i = 0; i < N; ++i) {
      if (direction[i] == 0) {
        if (origin[i] < low[i] || origin[i] > high[i]) return std::nullopt;
        continue;
      }
      const double first = (low[i] - origin[i]) / direction[i];
      const double second = (high[i] - origin[i]) / direction[i];
      enter = std::max(enter, std::min(first, second));
      leave = std::min(leave, std::max(first, second));
    }
    return enter <= leave ? std::optional(std::pair(enter, leave)) : std::nullopt;
  }

  Place<N> origin;
  Place<N> direction;  ///< Unit length.
  double length;
};

}  // namespace kiln::impl
