// Removing elements: on request, or because they are degenerate.

#include <kiln/ops/tidy.hpp>

#include "base/options.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/edit/reversal.hpp"
#include "geo/scene/instances.hpp"
#include "geo/scene/set_aside.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/topology/face_faults.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/topology/t_junctions.hpp"
#include "ops/topology/welds.hpp"
#include "ops/topology/winding.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {

namespace impl {
namespace {

/// `primitives` follows the faces that are replaced. Returns whether any were collapsed.
bool mend_degenerate(Store& store, Selected& primitives, const Progress& progress) {
  Selected thin = find_degenerate(store, primitives, progress);
  drop_repeated_corners(store, primitives);
  thin = still_there(store.primitives, thin);

  // One that shares no edge, or that is nowhere, closes nothing.
  const auto closes_nothing = [&](std::uint32_t face) {
    if (!is_finite(store, face)) return true;
    const Corners run = store.corners[face];
    for (std::uint32_t edge = run.first; edge < run.end(); ++edge) {
      if (twins_of(store, edge).count > 0) return false;
    }
    return true;
  };
  remove_primitives(store, thin.where(closes_nothing));
  thin = still_there(store.primitives, thin);

  SlotSet members = primitives.members();
  const bool has_collapsed = mend_slivers(store, thin);
  members.unite(thin.members());
  primitives = still_there(store.primitives, Selected(std::move(members)));
  return has_collapsed;
}

/// Normals that a file gave a wrongly wound face may have been right or wrong, so they are made
/// anew.
void turn_faces(Detail& detail, const Selected& faces) {
  if (faces.empty()) return;
  Store& store = store_of(detail);
  reverse_primitives(store, faces.slots());
  surface_changed(store, Change::reshaped, points_of(store, faces));
}

}  // namespace
}  // namespace impl

void CleanOptions::describe(OptionList& list) {
  list.group(group, "Primitives");
  list.flag(keep_points, "keep-points", "Keep unused points");
  list.flag(keep_winding, "keep-winding", "Leave faces that are wound against their neighbours");
  list.flag(keep_t_junctions, "keep-t-junctions",
            "Leave corners that lie on another face's open edge");
}

Counts clean(Detail& detail, const CleanOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Counts before{store.points.live, store.vertices.live, store.primitives.live};
  Selected primitives(store, options.group, Domain::primitive);
  const Selected points = points_with(store, primitives, options.group);

  // Collapsing a face can take the last of a neighbour's area.
  constexpr int most_rounds = 8;
  bool has_collapsed = mend_degenerate(store, primitives, options.progress);
  for (int round = 1; round < most_rounds && has_collapsed; ++round)
    has_collapsed = mend_degenerate(store, primitives, {});
  remove_primitives(store, find_duplicates(store, primitives));
  primitives = still_there(store.primitives, primitives);
  if (!options.keep_t_junctions) mend_t_junctions(store, primitives);
  if (!options.keep_winding) turn_faces(detail, find_wrongly_wound(store, primitives));
  if (!options.keep_points) remove_if_unused(store, points);

  const auto fall = [](std::size_t from, std::size_t to) { return from - std::min(from, to); };
  return {fall(before.points, store.points.live), fall(before.vertices, store.vertices.live),
          fall(before.primitives, store.primitives.live)};
}

void DeleteOptions::describe(OptionList& list) {
  list.group(group, "Elements of the domain");
  list.choice(domain, "domain", {"point", "vertex", "primitive"}, "The kind of element");
  list.flag(keep_points, "keep-points", "Keep the points that are left unused");
}

void delete_elements(Detail& detail, const DeleteOptions& options) {
  using namespace impl;
  check_options(options);
  if (options.domain == Domain::point) return detail.remove(select_points(detail, options.group));
  if (options.domain == Domain::vertex)
    return detail.remove(select_vertices(detail, options.group));
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  const Selected points = options.keep_points ? Selected() : points_of(store, primitives);
  const Selected instances = Instances(store).matching(options.group);
  remove_primitives(store, primitives);
  remove_if_unused(store, points);
  if (!instances.empty()) take_instances(store, Instances(store).among(instances));
}

}  // namespace kiln
