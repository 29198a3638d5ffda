// An engine blends four texels at each place, and the two sides of a seam have other texels. So the
// blends are compared all along it, and least squares finds the change to those texels that makes
// them agree (Sebastian Sylvan, "Fixing Texture Seams With Linear Least-Squares", 2017). Gutters
// give way first.

#include <unordered_map>

#include <Eigen/IterativeLinearSolvers>

#include "bake/texels/texel_grid.hpp"

namespace kiln::impl {
namespace {

/// Whether both sides of an edge are shaded as one surface.
bool is_smooth_across(const Atlas& atlas, std::uint32_t side, std::uint32_t twin) {
  const Surface& surface = atlas.surface;
  const std::uint32_t here = atlas.sources[side / 3];
  const std::uint32_t there = atlas.sources[twin / 3];
  if (here == no_slot || there == no_slot) return false;
  const Triangle own = surface.nodes_of(here);
  const Triangle other = surface.nodes_of(there);
  const double cosine =
      surface.area_vector(here).normalized().dot(surface.area_vector(there).normalized());
  return cosine > 0.5 && own[side % 3] == other[(twin + 1) % 3] &&
         own[(side + 1) % 3] == other[twin % 3];
}

class Stitcher {
 public:
  explicit Stitcher(TexelGrid& texels) : texels_(texels) {}

  /// Asks that two places of the image read alike.
  void tie(const Vec2d& one, const Vec2d& other) {
    const Blend first = blend_at(one);
    const Blend second = blend_at(other);
    Vec4 gap = Vec4::Zero();
    float size = 1;
    for (std::size_t i = 0; i < 4; ++i) {
      gap += first[i].weight * texels_.values[first[i].texel] -
             second[i].weight * texels_.values[second[i].texel];
      size = std::max(size, texels_.values[first[i].texel].cwiseAbs().maxCoeff());
    }
    // So large a step is a real edge, such as that of a painted face.
    if (is_missing(gap) || gap.cwiseAbs().maxCoeff() > size / 4) return;
    const auto row = static_cast<int>(gaps_.size());
    gaps_.push_back(gap);
    for (const Share& share : first)
      entries_.emplace_back(row, column_of(share.texel), share.weight);
    for (const Share& share : second)
      entries_.emplace_back(row, column_of(share.texel), -share.weight);
  }

  void solve() {
    if (gaps_.empty()) return;
    const auto count = static_cast<int>(unknowns_.size());
    Eigen::SparseMatrix<float> ties(static_cast<int>(gaps_.size()), count);
    ties.setFromTriplets(entries_.begin(), entries_.end());
    Eigen::SparseMatrix<float> normal = ties.transpose() * ties;
    Eigen::AlignedBox4f range;
    for (int i = 0; i < count; ++i) {
      normal.coeffRef(i, i) += texels_.islands[unknowns_[i]] == no_slot ? 0.02F : 0.1F;
      range.extend(texels_.values[unknowns_[i]]);
    }

    parallel_tasks(4, [&](std::size_t task) {
      const auto channel = static_cast<int>(task);
      Eigen::VectorXf gaps(gaps_.size());
      for (int i = 0; i < gaps.size(); ++i) gaps[i] = gaps_[i][channel];
      if (gaps.isZero(1e-6F)) return;
      Eigen::ConjugateGradient<Eigen::SparseMatrix<float>, Eigen::Lower | Eigen::Upper> solver(
          normal);
      const Eigen::VectorXf changes =
          solver.setTolerance(0.01F).setMaxIterations(30).solve(ties.transpose() * gaps);
      for (int i = 0; i < count; ++i) {
        float& value = texels_.values[unknowns_[i]][channel];
        value = std::clamp(value - changes[i], range.min()[channel], range.max()[channel]);
      }
    });
  }

 private:
  struct Share {
    std::size_t texel;
    float weight;
  };
  using Blend = std::array<Share, 4>;

  Blend blend_at(const Vec2d& place) const {
    const Eigen::Array2d within = (place.array() - 0.5).max(0).min(texels_.size - 1);
    const Eigen::Array2i low = within.cast<int>();
    const Eigen::Array2i high = (low + 1).min(texels_.size - 1);
    const Vec2 part = (within - low.cast<double>()).cast<float>();
    return {{{texels_.at(low.x(), low.y()), (1 - part.x()) * (1 - part.y())},
             {texels_.at(high.x(), low.y()), part.x() * (1 - part.y())},
             {texels_.at(low.x(), high.y()), (1 - part.x()) * part.y()},
             {texels_.at(high.x(), high.y()), part.x() * part.y()}}};
  }

  int column_of(std::size_t texel) {
    const auto [entry, is_new] = columns_.try_emplace(texel, static_cast<int>(unknowns_.size()));
    if (is_new) unknowns_.push_back(texel);
    return entry->second;
  }

  TexelGrid& texels_;
  std::vector<Eigen::Triplet<float>> entries_;
  std::vector<Vec4> gaps_;
  std::vector<std::size_t> unknowns_;
  std::unordered_map<std::size_t, int> columns_;
};

}  // namespace

void stitch_seams(const Atlas& atlas, const Canvas& canvas, TexelGrid& texels) {
  const TriangleMesh& mesh = atlas.islands.mesh;
  std::vector<bool> is_here(mesh.face_count());
  for (const std::uint32_t face : canvas.faces) is_here[face] = true;
  const Eigen::AlignedBox2d image(Vec2d::Constant(-1), Vec2d::Constant(atlas.size + 1));

  Stitcher stitcher(texels);
  // Charts that lie on each other can have any length of seams, and nothing to gain.
  auto ties_left = static_cast<double>(texels.values.size());
  for (const std::uint32_t face : canvas.faces) {
    mesh.for_each_neighbour(face, [&](std::uint32_t side, std::uint32_t other) {
      const std::uint32_t twin = mesh.twins[side];
      if (twin < side || !is_here[other] || !atlas.islands.is_seam(side) ||
          !is_smooth_across(atlas, side, twin))
        return;
      const std::array ends{atlas.place_of(side, canvas), atlas.place_of(next_side(side), canvas),
                            atlas.place_of(next_side(twin), canvas), atlas.place_of(twin, canvas)};
      if (!std::ranges::all_of(ends, [&](const Vec2d& end) { return image.contains(end); })) return;
      const int steps = 1 + static_cast<int>(2 * std::max((ends[1] - ends[0]).norm(),
                                                          (ends[3] - ends[2]).norm()));
      ties_left -= steps;
      for (int i = 0; i < steps && ties_left > 0; ++i) {
        const double share = (i + 0.5) / steps;
        stitcher.tie(ends[0] + share * (ends[1] - ends[0]), ends[2] + share * (ends[3] - ends[2]));
      }
    });
  }
  stitcher.solve();
}

}  // namespace kiln::impl
