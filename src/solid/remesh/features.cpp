#include "solid/remesh/features.hpp"

#include "base/disjoint_sets.hpp"
#include "geo/attributes/group_index.hpp"
#include "geo/store/edges.hpp"
#include "ops/topology/edge_cuts.hpp"

namespace kiln::impl {
namespace {

using Hold = PliableMesh::Hold;

/// By their groups, and by the attributes whose borders `simplify` keeps too.
bool are_one_patch(const Store& store, const GroupIndex& groups, std::uint32_t a, std::uint32_t b) {
  const auto agrees = [&](const Attribute& each) {
    const bool has_borders =
        !is_real(each.info.type.storage) ||
        (meaning_of(each.info.name).holds_borders && !is_recomputed(each.info));
    return !has_borders ||
           std::memcmp(each.values.row(a), each.values.row(b), each.values.stride()) == 0;
  };
  return std::ranges::all_of(store.primitives.attributes, agrees) &&
         std::ranges::equal(groups.groups_of(a), groups.groups_of(b));
}

/// Whether something else is joined on at a side that has no twin.
bool is_shared_edge(const Store& store, const TriangleMesh& mesh, std::uint32_t side) {
  return mesh.twins[side] == no_slot && mesh.is_edge(side) &&
         twins_of(store, mesh.vertices[side]).count > 0;
}

Hold hold_of_side(const Store& store, const GroupIndex& groups, const OldSurface& old,
                  std::uint32_t side, double least_cosine) {
  const TriangleMesh& mesh = old.mesh;
  const std::uint32_t twin = mesh.twins[side];
  if (twin == no_slot) return is_shared_edge(store, mesh, side) ? Hold::fixed : Hold::crease;
  if (!mesh.is_edge(side)) return Hold::free;
  const Vec3d here = mesh.area_vector(side / 3);
  const Vec3d there = mesh.area_vector(twin / 3);
  const bool is_sharp = here.dot(there) < least_cosine * here.norm() * there.norm();
  const bool is_border = !are_one_patch(store, groups, mesh.primitives[mesh.face_of(side)],
                                        mesh.primitives[mesh.face_of(twin)]);
  return is_sharp || is_border || old.is_seam(side) || old.is_seam(twin) ? Hold::crease
                                                                         : Hold::free;
}

/// Its corners add up to far less than a full turn, as at the tip of a cone.
bool is_a_tip(const PliableMesh& mesh, std::uint32_t point) {
  double angle = 0;
  mesh.for_each_leaving(point, [&](std::uint32_t side) {
    const auto way_to = [&](std::uint32_t other) {
      return unit_vector(mesh.place(other) - mesh.place(point));
    };
    angle += std::acos(std::clamp(way_to(mesh.to(side)).dot(way_to(mesh.apex(side))), -1.0, 1.0));
  });
  return angle < 1.6 * pi;
}

/// A point may go only from a smooth run of creases.
Hold hold_of_point(const PliableMesh& mesh, std::uint32_t point, double least_cosine) {
  std::vector<Vec3d> ways;
  Hold firmest = Hold::free;
  const auto add = [&](std::uint32_t side, std::uint32_t other) {
    if (mesh.sides[side].hold != Hold::free)
      ways.push_back((mesh.place(other) - mesh.place(point)).cast<double>().normalized());
    firmest = std::max(firmest, mesh.sides[side].hold);
  };
  const std::uint32_t arriving =
      mesh.for_each_leaving(point, [&](std::uint32_t side) { add(side, mesh.to(side)); });
  if (arriving != no_slot) add(arriving, mesh.sides[arriving].from);
  if (firmest == Hold::free && is_a_tip(mesh, point)) return Hold::fixed;
  if (firmest != Hold::crease) return firmest;
  return ways.size() == 2 && -ways[0].dot(ways[1]) >= least_cosine ? Hold::crease : Hold::fixed;
}

}  // namespace

Selected divide_shared_edges(Store& store, const Selected& polygons, const OldSurface& old,
                             const std::function<float(std::uint32_t side)>& length_at) {
  EditBuilder builder(store);
  EdgeCuts cuts(store, builder);
  for (std::uint32_t side = 0; side < old.mesh.vertices.size(); ++side) {
    const std::uint32_t edge = old.mesh.vertices[side];
    if (!is_shared_edge(store, old.mesh, side) || cuts.is_cut(edge)) continue;
    const Vec3& start = store.vertex_position(edge);
    const Vec3 way = store.vertex_position(old.mesh.vertices[next_side(side)]) - start;
    const auto parts =
        static_cast<int>(std::min(std::ceil(way.norm() / length_at(side) / 1.25F), 1e5F));
    for (int i = 1; i < parts; ++i) {
      const float share = static_cast<float>(i) / static_cast<float>(parts);
      cuts.add(edge, share, start + share * way);
    }
  }
  if (builder.edit.positions.empty()) return polygons;
  cuts.mend_neighbours();
  const Added added = apply(store, builder.edit);
  SlotSet now = polygons.members();
  for (const std::uint32_t gone : builder.edit.removed_primitives) now.set(gone, false);
  for (std::size_t i = 0; i < added.primitives.size(); ++i)
    now.set(added.primitives[i].slot, polygons.contains(builder.edit.primitives.sources[i]));
  return Selected(std::move(now));
}

PliableMesh pliable_copy(const Store& store, const Selected& polygons, const OldSurface& old,
                         double angle) {
  const TriangleMesh& source = old.mesh;
  const auto count = static_cast<std::uint32_t>(source.vertices.size());
  const double least_cosine = std::cos(angle);
  DisjointSets fans(count);
  for (std::uint32_t side = 0; side < count; ++side) {
    if (source.twins[side] != no_slot) fans.join(side, next_side(source.twins[side]));
  }

  const GroupIndex groups(store.primitives);
  PliableMesh mesh;
  mesh.sides.resize(count);
  parallel_for(count, [&](std::uint32_t side) {
    mesh.sides[side] = {no_slot, source.twins[side],
                        hold_of_side(store, groups, old, side, least_cosine)};
  });
  std::vector<int> fan_counts(store.points.slots);
  for (std::uint32_t side = 0; side < count; ++side) {
    if (fans.find(side) != side) {
      mesh.sides[side].from = mesh.sides[fans.find(side)].from;
      continue;
    }
    const std::uint32_t slot = store.vertex_points[source.vertices[side]];
    mesh.sides[side].from = static_cast<std::uint32_t>(mesh.points.size());
    mesh.points.push_back({store.positions()[slot], 0, side, side / 3, slot, Hold::free});
    ++fan_counts[slot];
  }

  // A triangle that has one point twice is left just as it is.
  for (std::uint32_t side = 0; side < count; ++side) {
    if (mesh.sides[side].from != mesh.to(side)) continue;
    for (const std::uint32_t own : {side, next_side(side), PliableMesh::previous(side)}) {
      mesh.sides[own].hold = Hold::fixed;
      if (mesh.sides[own].twin != no_slot) mesh.sides[mesh.sides[own].twin].hold = Hold::fixed;
    }
  }

  std::vector<bool> is_shared(store.points.slots);
  store.primitives.for_each([&](std::uint32_t primitive) {
    if (polygons.contains(primitive)) return;
    for (const std::uint32_t point : store.points_of(primitive)) is_shared[point] = true;
  });
  parallel_for(mesh.points.size(), [&](std::uint32_t number) {
    PliableMesh::Point& point = mesh.points[number];
    const bool stays = is_shared[point.old_slot] || fan_counts[point.old_slot] > 1;
    point.hold = stays ? Hold::fixed : hold_of_point(mesh, number, least_cosine);
    if (!stays) point.old_slot = no_slot;
  });
  return mesh;
}

}  // namespace kiln::impl
