#include "collide/solid.hpp"

#include <algorithm>
#include <numeric>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "snapshot/packed.hpp"
#include "spatial/inside.hpp"
#include "spatial/places.hpp"

namespace kiln::impl {
namespace {

std::vector<std::uint32_t> every_triangle(const Snapshot& snapshot) {
  std::vector<std::uint32_t> triangles(snapshot.triangle_count());
  std::iota(triangles.begin(), triangles.end(), 0);
  return triangles;
}

/// Sorts triangles into shells, which are joined along edges that exactly two faces share. So a
/// crate stays closed when a sheet or another crate meets it along an edge; where that leaves it in
/// parts, they are tried together.
class ShellFinder {
 public:
  /// `places` has a number for each corner, which is the same for corners at one place.
  explicit ShellFinder(const Array<std::uint32_t>& places)
      : shells(places.size() / 3), kinds(places.size() / 3) {
    list_sides(places);
    bool has_junctions = false;
    for_each_edge([&](std::span<Side> own) {
      if (own.size() == 2) shells.join(own[0].face, own[1].face);
      has_junctions = has_junctions || own.size() > 2;
    });
    classify();
    if (!has_junctions) return;
    join_open_shells();
    classify();
  }

  DisjointSets shells;
  std::vector<Solid::Closure> kinds;  ///< By a shell's lowest face.

 private:
  struct Side {
    std::uint64_t edge;
    std::uint32_t face;
    int way;  // 1 if it runs from the lower place to the higher, and else -1.
  };

  void list_sides(const Array<std::uint32_t>& places) {
    sides_.reserve(places.size());
    for (std::uint32_t i = 0; i < places.size(); ++i) {
      const std::uint32_t from = places[i];
      const std::uint32_t to = places[i % 3 == 2 ? i - 2 : i + 1];
      if (from == to) continue;
      sides_.push_back({std::uint64_t{std::min(from, to)} << 32 | std::max(from, to), i / 3,
                        from < to ? 1 : -1});
    }
    std::ranges::sort(sides_, {}, &Side::edge);
  }

  template <class Visit>
  void for_each_edge(const Visit& visit) {
    for (std::size_t begin = 0, end = 0; begin < sides_.size(); begin = end) {
      while (end < sides_.size() && sides_[end].edge == sides_[begin].edge) ++end;
      visit(std::span(sides_).subspan(begin, end - begin));
    }
  }

  /// On each edge, a shell's sides add up to 0 if they pair off. An even sum means that they are in
  /// pairs but some face is flipped, and an odd one that a side is alone.
  void classify() {
    using enum Solid::Closure;
    std::ranges::fill(kinds, wound);
    for_each_edge([&](std::span<Side> own) {
      std::ranges::sort(own, {}, [&](const Side& side) { return shells.find(side.face); });
      for (std::size_t i = 0; i < own.size();) {
        const std::uint32_t shell = shells.find(own[i].face);
        int sum = 0;
        for (; i < own.size() && shells.find(own[i].face) == shell; ++i) sum += own[i].way;
        if (sum != 0 && kinds[shell] != open) kinds[shell] = sum % 2 == 0 ? jumbled : open;
      }
    });
  }

  /// Joins those that meet on an edge, unless one has a free edge and so can close nothing.
  void join_open_shells() {
    std::vector<bool> has_free_edge(kinds.size());
    for_each_edge([&](std::span<Side> own) {
      if (own.size() == 1) has_free_edge[shells.find(own[0].face)] = true;
    });
    for_each_edge([&](std::span<Side> own) {
      std::uint32_t first = no_slot;
      for (const Side& side : own) {
        const std::uint32_t shell = shells.find(side.face);
        if (kinds[shell] != Solid::Closure::open || has_free_edge[shell]) continue;
        if (first == no_slot) first = shell;
        shells.join(first, shell);
      }
    });
  }

  Array<Side> sides_;
};

/// Bounds a box of one mesh in another's frame, with room for all rounding on the way.
class BoxMap {
 public:
  BoxMap(const Placed& from, const Placed& to) {
    const Eigen::Affine3d map = to.to_local * from.to_world;
    const auto wide = [](const Vec3d& v) { return Box4::of(Box3(Vec3(v.cast<float>()))).low; };
    for (int i = 0; i < 3; ++i) {
      positive_[i] = wide(map.linear().col(i).cwiseMax(0));
      negative_[i] = wide(map.linear().col(i).cwiseMin(0));
    }
    const Box3& bounds = from.solid.tree().bounds();
    const Vec3d magnitude =
        bounds.min().cwiseAbs().cwiseMax(bounds.max().cwiseAbs()).cast<double>();
    const Vec3d margin =
        0x1p-20 * (map.linear().cwiseAbs() * magnitude + map.translation().cwiseAbs()) +
        to.to_local.linear().cwiseAbs() * Vec3d::Constant(from.rounding + to.rounding);
    shift_ = {wide(map.translation() - margin), wide(map.translation() + margin)};
  }

  Box4 operator()(const Box4& box) const {
    Box4 mapped = shift_;
    for (int i = 0; i < 3; ++i) {
      mapped.low += positive_[i] * box.low[i] + negative_[i] * box.high[i];
      mapped.high += positive_[i] * box.high[i] + negative_[i] * box.low[i];
    }
    return mapped;
  }

 private:
  std::array<Float4, 3> positive_;
  std::array<Float4, 3> negative_;
  Box4 shift_;
};

}  // namespace

Solid::Solid(const Snapshot& snapshot, bool has_filters)
    : Solid(snapshot, every_triangle(snapshot), has_filters) {}

Solid::Solid(Snapshot snapshot, std::span<const std::uint32_t> triangles, bool has_filters)
    : snapshot_(std::move(snapshot)) {
  const Packed& packed = Packed::of(snapshot_);
  const auto positions = snapshot_.positions();
  has_filters = has_filters && packed.settings.has_filters();
  Array<Box3> boxes;
  faces_.reserve(triangles.size());
  boxes.reserve(triangles.size());
  for (const std::uint32_t triangle : triangles) {
    const std::uint32_t* vertices = &packed.triangles.indices[3 * std::size_t{triangle}];
    const Corners3 own{positions[vertices[0]], positions[vertices[1]], positions[vertices[2]]};
    if (!own[0].allFinite() || !own[1].allFinite() || !own[2].allFinite()) continue;
    faces_.push_back({own, triangle, 0});
    boxes.push_back(Box3(own[0]).extend(own[1]).extend(own[2]));
    if (has_filters)
      filters_.push_back(packed.settings.filter(packed.triangles.primitives[triangle]));
  }
  const auto work = [&](std::size_t task) {
    if (task == 0) {
      tree_ = BoxTree(boxes);
    } else {
      find_shells();
    }
  };
  if (faces_.size() > 1024) {
    parallel_tasks(2, work);
  } else {
    work(0);
    work(1);
  }
}

void Solid::find_shells() {
  ShellFinder finder(first_at_each_place(
      3 * faces_.size(), [&](std::size_t i) { return faces_[i / 3].corners[i % 3]; }));
  DisjointSets& shells = finder.shells;
  const std::vector<Closure>& kinds = finder.kinds;
  for (std::uint32_t face = 0; face < faces_.size(); ++face) {
    const std::uint32_t seed = shells.find(face);
    if (seed == face) {
      shells_.push_back({face, kinds[face]});
      closed_shells_ += kinds[face] == Closure::open ? 0 : 1;
    }
    faces_[face].shell =
        seed == face ? static_cast<std::uint32_t>(shells_.size() - 1) : faces_[seed].shell;
    std::vector<Filter>& own = shells_[faces_[face].shell].filters;
    if (own.empty() || own.back() != filter(face)) own.push_back(filter(face));
  }
  for (Shell& shell : shells_) {
    std::ranges::sort(shell.filters, {}, [](const Filter& each) {
      return std::tuple(each.category, each.mask, each.group);
    });
    shell.filters.erase(std::unique(shell.filters.begin(), shell.filters.end()),
                        shell.filters.end());
  }
}

Filter Solid::widest_filter() const {
  Filter widest{0, 0, size() > 0 ? filter(0).group : 0};
  for (const Shell& shell : shells_) {
    for (const Filter& each : shell.filters) {
      if (each.group > 0) return {~0U, ~0U, 0};
      widest = {widest.category | each.category, widest.mask | each.mask,
                widest.group == each.group ? each.group : 0};
    }
  }
  return widest;
}

bool Solid::contains(const Vec3& position, std::span<const Filter> filters) const {
  if (closed_shells_ == 0 || !tree_.bounds().contains(position)) return false;
  const auto is_met = [&](const Filter& own) {
    return std::ranges::any_of(filters, [&](const Filter& each) { return each.meets(own); });
  };
  int winding = 0;
  int crossings = 0;
  const bool is_on_surface = tree_.find(
      {position, Vec3(unlimited, position.y(), position.z())}, [&](std::uint32_t number) {
        const Face& face = faces_[number];
        const Shell& shell = shells_[face.shell];
        if (shell.closure == Closure::open ||
            (!filters.empty() && std::ranges::none_of(shell.filters, is_met)))
          return false;
        (shell.closure == Closure::wound ? winding : crossings) +=
            triangle_crossing(position, face.corners);
        return segment_meets(position, position, face.corners);
      });
  return is_on_surface || winding != 0 || crossings % 2 != 0;
}

Placed::Placed(const Solid& own, const Eigen::Affine3d& transform)
    : solid(own),
      to_world(transform),
      to_local(transform.inverse()),
      is_moved(!transform.matrix().isIdentity(0)) {
  if (!to_world.matrix().allFinite() || !to_local.matrix().allFinite())
    fail(ErrorCode::invalid_argument, "a mesh's transform must be finite and not flat");
  if (!is_moved || own.size() == 0) return;
  const Eigen::AlignedBox3d box = bounds();
  rounding = 0x1p-23 * std::max(box.min().cwiseAbs().maxCoeff(), box.max().cwiseAbs().maxCoeff());
  if (rounding > 1e30)
    fail(ErrorCode::invalid_argument, "a mesh's transform takes it past what a float can hold");
}

Corners3 Placed::corners(std::uint32_t face) const {
  Corners3 own = solid.corners(face);
  for (std::size_t i = 0; i < 3 && is_moved; ++i)
    own[i] = (to_world * own[i].cast<double>()).cast<float>();
  return own;
}

Eigen::AlignedBox3d Placed::bounds() const {
  return solid.size() == 0 ? Eigen::AlignedBox3d()
                           : solid.tree().bounds().cast<double>().transformed(to_world);
}

bool Placed::contains(const Vec3& position, std::span<const Filter> filters) const {
  const Vec3d local = to_local * position.cast<double>();
  return solid.tree().bounds().cast<double>().contains(local) &&
         solid.contains(local.cast<float>(), filters);
}

bool find_touching(const Placed& a, const Placed& b,
                   const std::function<bool(std::uint32_t, std::uint32_t)>& visit) {
  if (a.solid.size() == 0 || b.solid.size() == 0) return false;
  const auto test = [&](std::uint32_t first, std::uint32_t second) {
    return a.solid.filter(first).meets(b.solid.filter(second)) &&
           triangles_meet(a.corners(first), b.corners(second)) && visit(first, second);
  };
  const BoxTree& tree = a.solid.tree();
  if (!a.is_moved && !b.is_moved)
    return tree.find_pairs(b.solid.tree(), std::identity(), std::identity(), test);
  return tree.find_pairs(b.solid.tree(), BoxMap(a, b), BoxMap(b, a), test);
}

bool either_encloses(const Placed& a, const Placed& b) {
  const auto encloses = [](const Placed& outer, const Placed& inner) {
    return outer.solid.closed_shells() > 0 &&
           std::ranges::any_of(inner.solid.shells(), [&](const Solid::Shell& shell) {
             return outer.contains(inner.corners(shell.seed)[0], shell.filters);
           });
  };
  return encloses(a, b) || encloses(b, a);
}

bool solids_overlap(const Placed& a, const Placed& b) {
  return find_touching(a, b, [](std::uint32_t, std::uint32_t) { return true; }) ||
         either_encloses(a, b);
}

}  // namespace kiln::impl
