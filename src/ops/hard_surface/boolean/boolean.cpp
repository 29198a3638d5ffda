// The boolean, after Zhou, Grinspun, Zorin and Jacobson, "Mesh Arrangements for Solid Geometry"
// (2016). Both inputs are put in one Store, and then each stage is a file:
//
//   operands    sorts the polygons into shells, and finds which are closed
//   contacts    finds the segment that each pair of triangles shares, with exact end points
//   flush       nudges faces apart that coincide only up to rounding; then those two run again
//   cut_facets  divides each touched triangle along its segments, into pieces
//   verdicts    keeps the pieces that have the result's solid on just one side
//   gaps        closes the slits that are left where two faces gained different corners
//   rejoin      joins each face's pieces into simple polygons again
//
// The Assembly below then puts the outcome into the Store, and `mend_slivers` removes what is
// thinner than the tolerance. With a small tool, all that happens in a copy of its `vicinity`.

#include <kiln/ops/boolean.hpp>
#include <kiln/ops/tidy.hpp>

#include "base/assert.hpp"
#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/combine.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/edit/working_copy.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/boolean/cut_facets.hpp"
#include "ops/hard_surface/boolean/flat.hpp"
#include "ops/hard_surface/boolean/gaps.hpp"
#include "ops/hard_surface/boolean/rejoin.hpp"
#include "ops/hard_surface/boolean/verdicts.hpp"
#include "ops/hard_surface/boolean/vicinity.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/topology/t_junctions.hpp"
#include "ops/topology/welds.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl::csg {
namespace {

void require_inside(const Operands& operands, BooleanOp op) {
  const std::array is_closed{operands.is_closed(0), operands.is_closed(1)};
  if (op == BooleanOp::cut || (is_closed[0] && is_closed[1]) ||
      (op == BooleanOp::subtract && is_closed[1]) ||
      (op == BooleanOp::intersect && (is_closed[0] || is_closed[1])))
    return;
  fail(ErrorCode::invalid_argument,
       "{}, so it has no inside; close it with cap-holes, fuse or reverse, or only cut",
       operands.describe_opening(is_closed[1] ? 0 : 1));
}

/// Puts the outcome into the Detail.
class Assembly {
 public:
  Assembly(Detail& detail, const Pieces& pieces, const Remnants& remnants)
      : detail_(detail),
        store_(store_of(detail)),
        pieces_(pieces),
        remnants_(remnants),
        builder_(store_),
        points_(remnants.points) {}

  /// `verdicts` is for every primitive that was not touched.
  Made run(std::vector<Verdict> verdicts, const BooleanOptions& options) {
    for (const std::uint32_t face : pieces_.faces) verdicts[face] = 0;
    SlotSet flipped;
    for (const Remnant& remnant : remnants_.all) {
      KILN_ASSERT(remnant.verdict != 0 && pieces_.faces.contains(remnant.face));
      if (remnant.is_whole) {
        verdicts[remnant.face] = remnant.verdict;  // It keeps its handle.
      } else {
        add_polygons(remnant);
      }
    }
    SlotSet removed;
    store_.primitives.for_each([&](std::uint32_t slot) {
      if (verdicts[slot] == 0) removed.set(slot, true);
      if (verdicts[slot] < 0) flipped.set(slot, true);
      // A verdict past 1 asks for copies of the face.
      for (int copies = 1; copies < std::abs(verdicts[slot]); ++copies) {
        for (std::uint32_t vertex = store_.corners[slot].first; vertex < store_.corners[slot].end();
             ++vertex)
          builder_.add_corner(vertex);
        end_polygon(slot, verdicts[slot]);
      }
    });
    const Selected gone(std::move(removed));
    const Selected loosened = points_of(store_, gone);
    builder_.edit.removed_primitives = gone.slots();
    if (options.op != BooleanOp::cut &&
        !(remnants_.seams.empty() && remnants_.weld_targets.empty()))
      prepare_to_stitch(store_);

    const Added added = apply(store_, builder_.edit);
    for (const std::uint32_t i : flipped_polygons_) flipped.set(added.primitives[i].slot, true);
    reverse(detail_, {.group = handles_of(store_, Selected(std::move(flipped)))});
    weld_old_points();
    remove_if_unused(store_, loosened);
    if (!options.seam_group.empty())
      name_group(store_.vertices, options.seam_group, seam_edges(), Role::edge);
    return {added.points, added.primitives};
  }

 private:
  void add_polygons(const Remnant& remnant) {
    for (const Outline& outline : remnant.outlines) {
      KILN_ASSERT(outline.size() >= 3);
      for (const std::uint32_t id : outline) {
        const Blended& sources = remnant.sources_of(id);
        if (points_[id] == no_slot)
          points_[id] = builder_.add_point_like(pieces_.places[id], sources);
        builder_.add_corner(points_[id], sources);
      }
      end_polygon(remnant.face, remnant.verdict);
    }
  }

  void end_polygon(std::uint32_t face, Verdict verdict) {
    if (verdict < 0) flipped_polygons_.push_back(builder_.edit.primitives.size());
    builder_.end_primitive(face);
  }

  void weld_old_points() {
    const ListedWelds welds(remnants_.weld_targets);
    merge_points(store_, welds.doomed, welds.targets);
  }

  SlotSet seam_edges() const {
    SlotSet edges;
    for (const std::uint64_t key : remnants_.seams) {
      const std::array ends{points_[key >> 32], points_[static_cast<std::uint32_t>(key)]};
      if (!store_.points.is_alive(ends[0]) || !store_.points.is_alive(ends[1])) continue;
      for_each_edge_between(store_, ends[0], ends[1],
                            [&](std::uint32_t edge) { edges.set(edge, true); });
    }
    return edges;
  }

  Detail& detail_;
  Store& store_;
  const Pieces& pieces_;
  const Remnants& remnants_;
  EditBuilder builder_;
  std::vector<std::uint32_t> points_;            // By id.
  std::vector<std::uint32_t> flipped_polygons_;  // Among the new ones.
};

/// Stitches an input's T-junctions if that closes it. Returns whether it did.
bool close_t_junctions(Detail& input) {
  Detail stitched = input;
  Store& store = store_of(stitched);
  Selected faces(all_of(store.primitives));
  if (!mend_t_junctions(store, faces) || !Operands(store, store.primitives.slots).is_closed(0))
    return false;
  store_of(input) = std::move(store);
  return true;
}

/// Nothing for an exact boolean.
std::optional<Vec3d> tolerance_of(const Operands& operands, const BooleanOptions& options) {
  if (options.op == BooleanOp::cut)
    return std::nullopt;  // It keeps both of two flush faces anyway.
  const Vec3d tolerance =
      options.tolerance ? Vec3d::Constant(*options.tolerance) : default_tolerance(operands);
  return tolerance.minCoeff() > 0 ? std::optional(tolerance) : std::nullopt;
}

void put_points(Store& store, const std::vector<Nudge>& nudges, Vec3 Nudge::*place) {
  Attribute& positions = store.points.at(standard::position);
  for (const Nudge& nudge : nudges) {
    if (store.points.is_alive(nudge.point))
      store.points.edit<Vec3>(positions, nudge.point, nudge.point + 1)[nudge.point] = nudge.*place;
  }
}

/// `second` is what the second input became in the Store, and `found` has both.
Made combine_operands(Detail& detail, Operands found, const Made& second,
                      const BooleanOptions& options) {
  Store& store = store_of(detail);
  const BooleanOp op = options.op;
  const bool is_cut = op == BooleanOp::cut;
  const Reach reach = options.untangle ? Reach::everywhere
                      : is_cut         ? Reach::across_inputs
                                       : Reach::across_shells;
  const std::optional<Vec3d> tolerance = tolerance_of(found, options);
  Contacts contacts = find_contacts(found, reach, tolerance, part_of(options.progress, 0.1F, 0.4F));

  const std::vector<Nudge> nudges =
      tolerance ? plan_nudges(found, contacts.flushes, op, *tolerance) : std::vector<Nudge>();
  put_points(store, nudges, &Nudge::to);
  const Operands operands =
      nudges.empty() ? std::move(found) : Operands(store, found.second_start, found.whole_bounds);
  if (!nudges.empty())
    contacts = find_contacts(operands, reach, std::nullopt, part_of(options.progress, 0.4F, 0.5F));

  Pieces pieces =
      cut_facets(operands, contacts, reach, is_cut, part_of(options.progress, 0.5F, 0.8F));
  std::vector<Verdict> verdicts = judge(operands, pieces, op, reach);
  close_gaps(operands, pieces, verdicts);
  report(options.progress, 0.9F);

  const bool keeps_extras = is_cut || op == BooleanOp::unite;
  for (const PrimitiveId primitive : second.primitives) {
    if (!keeps_extras && store.corners[primitive.slot].open) verdicts[primitive.slot] = 0;
  }
  const Remnants remnants = rejoin(operands, pieces, verdicts, is_cut);
  const Made made = Assembly(detail, pieces, remnants).run(std::move(verdicts), options);
  if (!keeps_extras) remove_if_unused(store, Selected(slots_of(second.points)));
  put_points(store, nudges, &Nudge::from);
  if (!tolerance) return made;
  // A nudge can leave a step that is higher than the gap was.
  return without_slivers(store, made, (nudges.empty() ? 1 : 2) * *tolerance);
}

/// `whole_bounds` is for a Detail that is only a vicinity.
Made combine_solids(Detail& detail, Detail other, const BooleanOptions& options,
                    const std::optional<Box3>& whole_bounds = {}) {
  Store& store = store_of(detail);
  Detail first = detail;
  const std::uint32_t second_start = store.primitives.slots;
  SlotSet first_faces = all_of(store.primitives);
  const Made second = merge(detail, other);
  name_group(store.primitives, options.first_group, std::move(first_faces));
  name_group(store.primitives, options.second_group, slots_of(second.primitives));
  Operands operands(store, second_start, whole_bounds);

  // An input that is closed but for T-junctions is stitched, and then all starts again.
  if (options.op != BooleanOp::cut) {
    const bool is_first_stitched = !operands.is_closed(0) && close_t_junctions(first);
    const bool is_second_stitched = !operands.is_closed(1) && close_t_junctions(other);
    if (is_first_stitched || is_second_stitched) {
      store = std::move(store_of(first));
      return combine_solids(detail, std::move(other), options, whole_bounds);
    }
  }
  require_inside(operands, options.op);
  const bool gives_solid =
      options.op != BooleanOp::cut && operands.is_closed(0) && operands.is_closed(1);
  const Made made = combine_operands(detail, std::move(operands), second, options);
  if (gives_solid) store.note_solid();
  return made;
}

/// Nothing, with the Detail unchanged, if it takes the whole boolean.
std::optional<Made> combine_locally(Detail& detail, const Detail& other, BooleanOptions options) {
  Store& store = store_of(detail);
  const Progress whole = std::exchange(options.progress, {});
  options.progress = part_of(whole, 0, 0);  // It can cancel, and may yet have to start again.
  std::optional<Vicinity> vicinity = find_vicinity(store, store_of(other), options);
  if (!vicinity) return std::nullopt;
  WorkingCopy copy(store, std::move(vicinity->faces));
  const Made made = combine_solids(copy.detail(), other, options, vicinity->whole_bounds);
  const std::optional<Added> added = copy.put_back({made.points, made.primitives});
  if (!added) return std::nullopt;
  store.note_solid();
  return Made{added->points, added->primitives};
}

}  // namespace
}  // namespace impl::csg

void BooleanOptions::describe(OptionList& list) {
  list.choice(op, "op", {"union", "intersect", "subtract", "cut"},
              "'cut' keeps all faces, divided where they meet");
  list.flag(untangle, "untangle", "Also resolve where a surface passes through itself");
  list.add(first_group, "first-group", "NAME", "A group for the faces of the model below");
  list.add(second_group, "second-group", "NAME", "A group for the faces of the top one");
  list.add(seam_group, "seam-group", "NAME", "A group for the edges where they meet");
  list.add(tolerance, "tolerance", "D",
           "Faces this near coincide; 0 is exact. If not given, the precision of the inputs",
           impl::from_zero);
}

Made boolean(Detail& detail, const Detail& other, const BooleanOptions& options) {
  check_options(options);
  if (const std::optional<Made> made = impl::csg::combine_locally(detail, other, options))
    return *made;
  return impl::all_or_nothing(impl::store_of(detail), [&] {
    const std::optional<Made> flat = impl::csg::combine_flat(detail, other, options);
    return flat ? *flat : impl::csg::combine_solids(detail, other, options);
  });
}

}  // namespace kiln
