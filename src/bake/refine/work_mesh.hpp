#pragma once

#include <array>
#include <vector>

#include "bake/fit.hpp"
#include "bake/refine/flat_regions.hpp"

namespace kiln::impl {

/// The triangles of a Surface while they are being refined, each with the samples that lie in it.
/// It changes only by `commit`, which swaps some faces for others that cover the same ground.
struct WorkMesh {
  struct Vertex {
    Vec3d position;
    bool is_new = false;
    /// For a new one on the border of a region, the two old ones between which it lies.
    std::array<std::uint32_t, 2> line{no_slot, no_slot};
    std::vector<std::uint32_t> faces{};
  };

  struct Face {
    bool is_alive() const { return region != no_slot; }
    /// Which corner is at a vertex, or 3.
    std::size_t corner_at(std::uint32_t vertex) const {
      return std::ranges::find(vertices, vertex) - vertices.begin();
    }

    Triangle vertices;
    Triangle nodes;
    std::uint32_t region;
    std::uint32_t original = no_slot;  ///< The Surface's triangle, if it is still that.
    std::vector<std::uint32_t> spots{};
    float cost = 0;  ///< Its squared error as shown, over its area, and a little for a poor shape.
    float excess = 0;           ///< Its error over what is tolerated.
    std::uint32_t made_at = 0;  ///< The count of commits then.
    bool is_stuck = false;      ///< No way to split it was found.
    float luck = 0;             ///< What a split could take off its cost by following noise.
  };

  /// A Sample in the plane of its region.
  struct Spot {
    Vec4 value;
    Vec4 shown;
    Vec2 place;
    float area;
    float noise;
  };

  /// A vertex that a Change puts in place, with a value for each side of any hard edge through it.
  struct Centre {
    std::uint32_t vertex;  ///< `no_slot` if it is yet to be made, and then so are its nodes.
    Vec3d position;
    std::array<std::uint32_t, 2> line;
    std::vector<std::uint32_t> nodes{};
    std::vector<Vec4> values{};
  };

  struct Change {
    std::ptrdiff_t growth() const { return std::ssize(added) - std::ssize(removed); }

    std::vector<std::uint32_t> removed{};
    std::vector<Face> added{};
    /// If there is one, it is the first corner of each added face, whose node is a place in its
    /// lists.
    std::optional<Centre> centre{};
    float gain = 0;  ///< The fall in cost.
  };

  /// `node_values` has a fit to the samples.
  WorkMesh(const Surface& surface, const Samples& samples, Array<Vec4> node_values);

  /// The face of the same region across the edge that starts at a corner, or `no_slot` at its
  /// border.
  std::uint32_t twin_of(const Face& face, std::size_t corner) const;
  /// All the faces that must be split if that edge is.
  std::vector<std::uint32_t> faces_on_edge(std::uint32_t face, std::size_t corner) const;
  /// In the plane of its region, and with the Centre of the Change that adds it, if any.
  std::array<Vec2d, 3> flat_corners(const Face& face, const Centre* centre = nullptr) const;

  void commit(Change change);
  /// Fits all the values again.
  void refit(const FitTerms& terms);

  std::vector<CoplanarRegion> regions;
  std::vector<Vertex> vertices;  ///< The Surface's places come first.
  std::vector<Face> faces;
  std::vector<std::uint32_t> dead_faces;
  Array<Spot> spots;
  Array<Vec4> values;  ///< By node. The Surface's come first.
  std::uint32_t commits = 0;
  std::size_t added_faces = 0;
};

inline double twice_the_area(const std::array<Vec2d, 3>& corners) {
  const Vec2d a = corners[1] - corners[0];
  const Vec2d b = corners[2] - corners[0];
  return a.x() * b.y() - a.y() * b.x();
}

/// Gives the weights of a triangle's corners at any place in its plane.
class Weigher {
 public:
  explicit Weigher(const std::array<Vec2d, 3>& corners) : origin_(corners[0].cast<float>()) {
    Eigen::Matrix2d edges;
    edges << corners[1] - corners[0], corners[2] - corners[0];
    // A sliver of the model's own may have no area in its region's plane.
    inverse_ = edges.inverse().cast<float>();
    if (!inverse_.allFinite()) inverse_.setZero();
  }

  Vec3 operator()(const Vec2& place) const {
    const Vec2 along = inverse_ * (place - origin_);
    return {1 - along.sum(), along.x(), along.y()};
  }
  /// For a place that only rounding can put outside.
  Vec3 within(const Vec2& place) const {
    const Vec3 weights = (*this)(place).cwiseMax(0);
    return weights / weights.sum();
  }
  /// Of the second and third weights.
  const Eigen::Matrix2f& gradients() const { return inverse_; }

 private:
  Vec2 origin_;
  Eigen::Matrix2f inverse_;
};

}  // namespace kiln::impl
