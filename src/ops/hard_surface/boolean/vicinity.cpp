// A small tool changes little of a large solid, so the boolean can work on a copy of just that.
//
// It needs the faces in the tool's box, a few rings more for mending slivers and normals, and the
// faces beyond the box toward +X, which the rays of the inside test cross. Of the rest it needs
// only to know that they close the solid. That takes several passes to find out, so each boolean
// leaves a note that says so, and which holds until the shape is next changed.

#include "ops/hard_surface/boolean/vicinity.hpp"

#include "base/float3.hpp"
#include "geo/edit/working_copy.hpp"
#include "geo/select/queries.hpp"
#include "ops/hard_surface/boolean/operands.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/upkeep/surface_change.hpp"
#include "spatial/box4.hpp"

namespace kiln::impl::csg {
namespace {

bool is_sound_solid(Store& store) {
  if (store.is_noted_solid()) return true;
  // Several shells might overlap, which only the whole boolean finds out.
  const Operands operands(store, store.primitives.slots);
  if (operands.shells.size() != 1) return false;
  const Shell& shell = operands.shells[0];
  if (shell.is_open() || shell.is_flat() || shell.volume < 0) return false;
  store.note_solid();
  return true;
}

/// The tool's box, well wider than any tolerance that the boolean may choose.
Box3 reach_of(const Store& tool, const BooleanOptions& options) {
  const Box3 box = bounds_of(tool, Selected(all_of(tool.points))).cast<float>();
  const double tolerance =
      std::max({double{options.tolerance.value_or(0)}, precision_of(box).maxCoeff(),
                1e-4 * box.cast<double>().diagonal().norm()});
  const Vec3 margin = Vec3::Constant(static_cast<float>(8 * tolerance));
  return {box.min() - margin, box.max() + margin};
}

/// The bit for the side toward +X. The other five need no names.
constexpr std::uint8_t past_x = 1;

KILN_VECTORISED
void mark_sides(std::span<const Vec3> positions, Float3 low, Float3 high,
                std::uint8_t* KILN_RESTRICT sides) {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Float3 p(positions[i]);
    sides[i] = static_cast<std::uint8_t>((p.x > high.x ? past_x : 0) | (p.x < low.x ? 2 : 0) |
                                         (p.y > high.y ? 4 : 0) | (p.y < low.y ? 8 : 0) |
                                         (p.z > high.z ? 16 : 0) | (p.z < low.z ? 32 : 0));
  }
}

struct PointSurvey {
  /// For each point, a bit for each side of the reach that it is beyond. A face whose points share
  /// one is clear of it.
  Array<std::uint8_t> sides;
  Box3 bounds;  ///< Of the points that are used.
};

PointSurvey look_at_points(const Store& store, const Box3& reach) {
  const Adjacency& adjacency = store.adjacency();
  const Vec3* positions = store.positions();
  PointSurvey found{Array<std::uint8_t>(store.points.slots)};
  const auto look = [&](std::uint32_t begin, std::uint32_t end) {
    mark_sides({positions + begin, end - begin}, Float3(reach.min()), Float3(reach.max()),
               &found.sides[begin]);
    Box4 box = Box4::nothing();
    for (std::uint32_t point = begin; point < end; ++point) {
      if (adjacency.first(point) != no_slot) box = box.merged(Box4::at(positions[point]));
    }
    return box.narrowed();
  };
  found.bounds = parallel_reduce(store.points.slots, Box3(), look,
                                 [](const Box3& a, const Box3& b) { return a.merged(b); });
  return found;
}

struct FaceSurvey {
  SlotSet near;
  SlotSet beyond;  // Toward +X.
};

FaceSurvey look_at_faces(const Store& store, const Array<std::uint8_t>& sides) {
  using Found = std::pair<std::uint32_t, std::uint8_t>;
  const auto look = [&](std::uint32_t begin, std::uint32_t end, std::vector<Found>& found) {
    store.primitives.for_each(begin, end, [&](std::uint32_t face) {
      const auto points = store.points_of(face);

      std::uint8_t shared = sides[points[0]] & sides[points[1]];
      for (const std::uint32_t point : points.subspan(2)) shared &= sides[point];
      const bool is_in_beam = shared == 0 || shared == past_x;
      if (is_in_beam && !store.corners[face].open) found.emplace_back(face, shared);
    });
  };
  FaceSurvey result;
  for (const auto& [face, shared] :
       parallel_collect<Found>(store.primitives.slots, default_grain, look))
    (shared == 0 ? result.near : result.beyond).set(face, true);
  return result;
}

/// Whether the result is the first input, but for what is near the second.
bool is_local(const BooleanOptions& options) {
  const bool names_groups =
      !options.first_group.empty() || !options.second_group.empty() || !options.seam_group.empty();
  return (options.op == BooleanOp::subtract || options.op == BooleanOp::unite) &&
         !options.untangle && !names_groups;
}

}  // namespace

std::optional<Vicinity> find_vicinity(Store& store, const Store& tool,
                                      const BooleanOptions& options) {
  const bool has_polygons = store.primitives.live > store.polylines;
  if (!is_local(options) || !WorkingCopy::is_large(store) || !has_polygons) return std::nullopt;
  if (!tool.prototypes->table.empty() || !is_ready_to_stitch(store)) return std::nullopt;
  const PointSurvey points = look_at_points(store, reach_of(tool, options));
  const FaceSurvey found = look_at_faces(store, points.sides);
  if (!WorkingCopy::pays(store, found.near.size() + found.beyond.size()) || !is_sound_solid(store))
    return std::nullopt;

  SlotSet faces = with_neighbours(store, Selected(found.near), 3).members();
  faces.unite(found.beyond);
  if (faces.size() == 0) {
    // Even a tool that misses needs one face, to stand for the solid.
    std::uint32_t any = store.primitives.next_alive(0);
    while (store.corners[any].open) any = store.primitives.next_alive(any + 1);
    faces.set(any, true);
  }
  return Vicinity{Selected(std::move(faces)), points.bounds};
}

}  // namespace kiln::impl::csg
