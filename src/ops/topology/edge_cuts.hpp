#pragma once

#include <map>
#include <optional>
#include <vector>

#include "geo/edit/edit_builder.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// New points on old edges, each made once and found from every primitive that has the edge.
class EdgeCuts {
 public:
  /// A corner along an edge: its start, or a cut.
  struct Stop {
    std::uint32_t point;
    Blended sources;
    float t = 0;  ///< The fraction of the way along the edge.
  };

  EdgeCuts(const Store& store, EditBuilder& builder) : store_(store), builder_(builder) {}

  bool is_cut(std::uint32_t edge) const { return cuts_.contains(ends_of(edge)); }
  void add(std::uint32_t edge, float t, const Vec3& position);

  /// The edge's own corner, and then its cuts in order.
  std::vector<Stop> along(std::uint32_t edge) const;

  /// Replaces each primitive that has a cut edge, and that the edit does not remove yet, by one
  /// with more corners.
  void mend_neighbours();

 private:
  /// The lower point first.
  std::pair<std::uint32_t, std::uint32_t> ends_of(std::uint32_t edge) const;

  const Store& store_;
  EditBuilder& builder_;
  /// Fractions from the lower point, with their new points.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::pair<float, std::uint32_t>>>
      cuts_;
};

}  // namespace kiln::impl
