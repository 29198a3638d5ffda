// A node is inside where the winding number is over a half (Jacobson, Kavan and Sorkine-Hornung,
// 2013). With the lids, the surface is closed, and its winding number is a count of the crossings
// along a row. That of the lids alone is then taken off. They are few, so that is cheap, and for a
// closed model there is nothing to do.
//
// The crossings along all three axes also say exactly where the surface meets each edge of the
// grid.

#include "base/scan.hpp"
#include "solid/voxels/voxels.hpp"
#include "spatial/winding_tree.hpp"

namespace kiln::impl {
namespace {

/// Where the lines of the grid along one axis pass through triangles.
class AxisHits {
 public:
  struct Hit {
    int line;  // In its sheet.
    float depth;
    std::uint32_t triangle;
    int step;  // What it adds to the winding number.
  };

  /// Along x, the sheets are layers and the lines their rows.
  AxisHits(std::span<const Corners3> triangles, int axis, const GridNode& size)
      : across_((axis + 1) % 3), up_((axis + 2) % 3), sheets_(size[up_]) {
    for (std::uint32_t number = 0; number < triangles.size(); ++number) {
      const Corners3& own = triangles[number];
      const Vec3d normal = polygon_normal(3, [&](std::size_t i) { return own[i]; });
      const int turn = turn_of(axis, own[0], own[1], own[2]);
      if (turn == 0) continue;
      const auto seen = [&](std::size_t i) {
        return Vec2d(own[i][across_] + 0.5, own[i][up_] + 0.5);
      };
      const std::pair<double, double> span =
          std::minmax({own[0][axis], own[1][axis], own[2][axis]});
      scan_triangle({seen(0), seen(1), seen(2)}, {{0, 0}, {size[across_], size[up_]}},
                    [&](int sheet, int begin, int end) {
                      for (int line = begin; line < end; ++line) {
                        const double lean = normal[across_] * (line - double{own[0][across_]}) +
                                            normal[up_] * (sheet - double{own[0][up_]});
                        const double depth =
                            own[0][axis] - (normal[axis] == 0 ? 0 : lean / normal[axis]);
                        sheets_[sheet].push_back(
                            {line, static_cast<float>(std::clamp(depth, span.first, span.second)),
                             number, -turn});
                      }
                    });
    }
    parallel_tasks(sheets_.size(), [&](std::size_t i) {
      std::ranges::sort(sheets_[i], {}, [](const Hit& hit) {
        return std::tuple(hit.line, hit.depth, hit.triangle);
      });
    });
  }

  std::span<const Hit> sheet(std::size_t number) const { return sheets_[number]; }
  /// Those on the line through a node, between two depths.
  std::span<const Hit> between(const GridNode& node, float low, float high) const {
    const std::vector<Hit>& own = sheets_[node[up_]];
    const auto place = [](const Hit& hit) { return std::pair(hit.line, hit.depth); };
    const auto first = std::ranges::lower_bound(own, std::pair(node[across_], low), {}, place);
    auto last = first;
    while (last != own.end() && place(*last) < std::pair(node[across_], high)) ++last;
    return {first, last};
  }

 private:
  int across_;
  int up_;
  std::vector<std::vector<Hit>> sheets_;
};

class RowFiller {
 public:
  RowFiller(const WindingTree& lids, int z, std::vector<VoxelSet::Run>& runs)
      : lids_(lids), z_(z), runs_(runs) {}

  /// The nodes from `begin` up to `end` have the same count of crossings before them.
  void fill(int y, int begin, int end, int count) {
    if (begin >= end) return;
    y_ = y;
    count_ = count;
    if (lids_.is_empty()) return add(begin, end, count);
    halve(begin, winding_at(begin), end - 1, winding_at(end - 1));
  }

 private:
  double winding_at(int x) const { return count_ - lids_.at(Vec3d(x, y_, z_)); }

  void add(int begin, int end, double winding) {
    if (std::abs(winding) <= 0.5) return;
    if (runs_.empty() || runs_.back().y != y_ || runs_.back().end < begin)
      runs_.push_back({y_, begin, end});
    runs_.back().end = end;
  }

  /// The number changes smoothly here, so two ends that agree well speak for all between them.
  void halve(int first, double at_first, int last, double at_last) {
    const double doubt = std::abs(at_first - at_last) + 0.004 * (last - first);
    if (doubt < std::abs(std::abs(at_first) - 0.5)) return add(first, last + 1, at_first);
    if (last - first <= 1) {
      add(first, first + 1, at_first);
      return add(last, last + 1, at_last);
    }
    const int middle = (first + last) / 2;
    const double at_middle = winding_at(middle);
    halve(first, at_first, middle, at_middle);
    halve(middle, at_middle, last, at_last);
  }

  const WindingTree& lids_;
  int z_;
  std::vector<VoxelSet::Run>& runs_;
  int y_ = 0;
  int count_ = 0;
};

void fill_layer(std::span<const AxisHits::Hit> hits, RowFiller filler) {
  int count = 0;
  for (std::size_t i = 0; i + 1 < hits.size(); ++i) {
    count += hits[i].step;
    if (hits[i + 1].line == hits[i].line) {
      filler.fill(hits[i].line, static_cast<int>(hits[i].depth) + 1,
                  static_cast<int>(hits[i + 1].depth) + 1, count);
    } else {
      count = 0;
    }
  }
}

}  // namespace

VoxelSolid voxelise(std::span<const Corners3> triangles, std::vector<Corners3> lids,
                    const GridNode& size, const Progress& progress) {
  std::vector<Corners3> closed(triangles.begin(), triangles.end());
  closed.insert(closed.end(), lids.begin(), lids.end());
  std::array<std::optional<AxisHits>, 3> hits;
  parallel_tasks(
      3, [&](std::size_t axis) { hits[axis].emplace(closed, static_cast<int>(axis), size); });
  const WindingTree lid_tree(std::move(lids));

  VoxelSolid solid{{std::vector<std::vector<VoxelSet::Run>>(size.z())}};
  Meter meter(progress, size.z());
  parallel_tasks(size.z(), [&](std::size_t z) {
    fill_layer(hits[0]->sheet(z), {lid_tree, static_cast<int>(z), solid.inside.layers[z]});
    meter.advance(1);
  });

  const auto winding_at = [&](const GridNode& node) {
    int count = 0;
    for (const AxisHits::Hit& hit : hits[0]->between(node, 0, static_cast<float>(node.x())))
      count += hit.step;
    return std::abs(count - lid_tree.at(node.cast<double>()));
  };
  solid.piercings = edges_out_of(solid.inside);
  parallel_for(solid.piercings.size(), [&](std::uint32_t i) {
    Piercing& own = solid.piercings[i];
    const auto start = static_cast<float>(own.node[own.axis]);
    // Case 1: it crosses the surface. The outermost crossing counts.
    constexpr float slack = 0.01F;
    const AxisHits::Hit* outermost = nullptr;
    for (const AxisHits::Hit& hit :
         hits[own.axis]->between(own.node, start - slack, start + 1 + slack)) {
      if (hit.triangle < triangles.size() && (own.starts_inside || !outermost)) outermost = &hit;
    }
    if (outermost) {
      own.along = outermost->depth - start;
      own.normal =
          polygon_normal(3, [&](std::size_t k) { return triangles[outermost->triangle][k]; })
              .normalized()
              .cast<float>();
      return;
    }
    // Case 2: it crosses a hole.
    const double low = winding_at(own.node);
    const double high = winding_at(own.node + Eigen::Vector3i::Unit(own.axis).array());
    if (low != high)
      own.along = static_cast<float>(std::clamp((0.5 - low) / (high - low), 0.05, 0.95));
  });
  return solid;
}

}  // namespace kiln::impl
