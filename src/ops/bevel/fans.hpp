#pragma once

// Where the faces round each point draw back to.

#include <unordered_map>
#include <vector>

#include "geo/selected.hpp"

namespace kiln::impl::bevelling {

/// An edge that leaves a fan's point.
struct Spoke {
  Vec3d direction;
  bool is_bevelled = false;
  /// Where it will end in the face before it and the face after it, as numbers of the fan's moves.
  /// They differ only if it is bevelled. Move 0 is the old point.
  std::size_t before = 0;
  std::size_t after = 0;
};

/// The polygon corners on a point that edges join, counter-clockwise. Corner i lies between spokes
/// i and i + 1, and an open fan has one more spoke than corners.
struct Fan {
  bool is_closed() const { return spokes.size() == corners.size(); }
  const Spoke& spoke_after(std::size_t corner) const {
    return spokes[(corner + 1) % spokes.size()];
  }
  /// The corners before and after a spoke. At a border they are the same.
  std::array<std::size_t, 2> corners_beside(std::size_t spoke) const {
    const std::size_t last = corners.size() - 1;
    return {spoke > 0 ? spoke - 1 : is_closed() ? last : 0, std::min(spoke, last)};
  }
  std::size_t bevelled_count() const {
    return std::ranges::count(spokes, true, &Spoke::is_bevelled);
  }
  Vec3d place(std::size_t move) const { return centre + width * moves[move]; }

  Vec3d centre;
  double width = 0;
  std::vector<std::uint32_t> corners;  ///< Vertices.
  std::vector<Vec3d> normals;          ///< Of their faces.
  std::vector<Spoke> spokes;
  std::vector<Vec3d> moves{Vec3d::Zero()};  ///< For a width of 1.
};

struct Fans {
  struct Seat {
    std::size_t fan;
    std::size_t corner;
  };

  std::vector<Fan> all;
  std::unordered_map<std::uint32_t, Seat> seats;  ///< By vertex.
  Selected faces;
};

/// Each edge must have an opposite, and be listed with it.
Fans fans_for_edges(const Store& store, const Selected& edges, double width);
Fans fans_for_points(const Store& store, const Selected& points, double width);

/// Narrows the fans at which a face would fold or cross itself.
void clamp_widths(const Store& store, Fans& fans);

}  // namespace kiln::impl::bevelling
