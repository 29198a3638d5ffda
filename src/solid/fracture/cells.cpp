// Each cell is the model, clipped by the planes of its faces. So that each need not start from the
// whole model, the sites are halved again and again, and each half gets only what is in a box round
// its cells. Those boxes are a little too large, so nothing of their sides is left at the end.

#include "solid/fracture/cells.hpp"

#include <numeric>

#include <kiln/ops/cut.hpp>

#include "geo/select/queries.hpp"
#include "spatial/point_tree.hpp"
#include "spatial/polytope.hpp"

namespace kiln::impl {
namespace {

struct VoronoiCell {
  std::vector<Polytope::Plane> planes;  // The nearest first.
  Box3d bounds;
};

/// A site that is more than twice as far as the farthest corner can cut nothing off.
VoronoiCell cell_round(const Vec3& site, const PointTree& tree, std::span<const Vec3> sites,
                       const Box3d& bounds) {
  Polytope shape(bounds);
  const Vec3d own = site.cast<double>();
  tree.find_nearest(site, unlimited, [&](std::uint32_t number, float /*squared_distance*/) {
    const Vec3d other = sites[number].cast<double>();
    if (other != own) shape.cut({(other - own).normalized(), (other + own) / 2});
    double farthest = 0;
    shape.for_each_corner(
        [&](const Vec3d& corner) { farthest = std::max(farthest, (corner - own).squaredNorm()); });
    return static_cast<float>(4.01 * farthest);
  });
  VoronoiCell cell;
  shape.for_each_corner([&](const Vec3d& corner) { cell.bounds.extend(corner); });
  for (const Polytope::Face& face : shape.faces()) {
    if (!face.is_of_box) cell.planes.push_back(face.plane);
  }
  return cell;
}

Box3d bounds_of_model(const Detail& model) {
  return bounds_of(store_of(model), Selected(all_of(store_of(model).points)));
}

class CellCutter {
 public:
  CellCutter(const Detail& model, std::span<const Vec3> sites, bool is_solid,
             const Progress& progress)
      : results(sites.size()),
        cells_(sites.size()),
        is_solid_(is_solid),
        meter_(progress, sites.size()) {
    Array<PointTree::Item> items;
    for (std::uint32_t i = 0; i < sites.size(); ++i) items.push_back({sites[i], i});
    const PointTree tree(std::move(items));
    const Box3d bounds = widened(bounds_of_model(model));
    parallel_tasks(sites.size(),
                   [&](std::size_t i) { cells_[i] = cell_round(sites[i], tree, sites, bounds); });

    std::vector<std::uint32_t> numbers(sites.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::erase_if(numbers, [&](std::uint32_t i) { return cells_[i].bounds.isEmpty(); });
    divide(model, numbers);
  }

  std::vector<Detail> results;

 private:
  static Box3d widened(const Box3d& box) {
    const double margin = 0.003 * box.diagonal().norm() + 1e-5 * box.center().norm();
    return {box.min().array() - margin, box.max().array() + margin};
  }

  /// Removes what is in front of a plane. `near` is a place by which rounding will do least harm.
  void cut(Detail& model, const Polytope::Plane& plane, const Vec3d& near) const {
    const Store& store = store_of(model);
    bool reaches = false;
    store.points.for_each([&](std::uint32_t point) {
      reaches = reaches || plane.signedDistance(store.positions()[point].cast<double>()) > 0;
    });
    if (!reaches) return;
    const Made caps = clip(model, {.normal = plane.normal().cast<float>(),
                                   .origin = plane.projection(near).cast<float>(),
                                   .keep = ClipKeep::below,
                                   .cap = is_solid_});
    for (const PrimitiveId cap : caps.primitives) model.set_in_group(cap, cut_faces);
  }

  void divide(Detail model, std::span<std::uint32_t> numbers) {
    Box3d bounds;
    Box3d middles;
    for (const std::uint32_t number : numbers) {
      bounds.extend(cells_[number].bounds);
      middles.extend(cells_[number].bounds.center());
    }
    if (numbers.size() == 1) {
      for (const Polytope::Plane& plane : cells_[numbers[0]].planes)
        cut(model, plane, bounds.center());
      model.compact();
      results[numbers[0]] = std::move(model);
      return meter_.advance(1);
    }

    // A side of the box is worth cutting by only if it takes a good part away.
    const Box3d present = bounds_of_model(model);
    const Box3d box = widened(bounds);
    for (int axis = 0; axis < 3 && !present.isEmpty(); ++axis) {
      const double enough = present.sizes()[axis] / 8;
      if (present.max()[axis] > box.max()[axis] + enough)
        cut(model, {Vec3d::Unit(axis), box.max()}, box.center());
      if (present.min()[axis] < box.min()[axis] - enough)
        cut(model, {-Vec3d::Unit(axis), box.min()}, box.center());
    }
    if (model.primitive_count() == 0) return meter_.advance(numbers.size());
    model.compact();

    Eigen::Index axis = 0;
    middles.sizes().maxCoeff(&axis);
    std::ranges::sort(numbers, {}, [&](std::uint32_t i) {
      return std::pair(cells_[i].bounds.center()[axis], i);
    });
    const std::array halves{numbers.first(numbers.size() / 2), numbers.subspan(numbers.size() / 2)};
    std::array copies{model, std::move(model)};
    parallel_tasks(2, [&](std::size_t i) { divide(std::move(copies[i]), halves[i]); });
  }

  std::vector<VoronoiCell> cells_;
  bool is_solid_;
  Meter meter_;
};

}  // namespace

std::vector<Detail> cut_into_cells(const Detail& model, std::span<const Vec3> sites, bool is_solid,
                                   const Progress& progress) {
  return CellCutter(model, sites, is_solid, progress).results;
}

}  // namespace kiln::impl
