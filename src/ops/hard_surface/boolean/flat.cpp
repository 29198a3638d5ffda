// Each outline is given a back and sides, and the slabs are combined as solids. Their fronts
// coincide, which the boolean is made for, and what is left of those is the result.

#include "ops/hard_surface/boolean/flat.hpp"

#include <map>

#include <kiln/ops/tidy.hpp>

#include "geo/edit/edit_builder.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/topology/outlines.hpp"
#include "ops/topology/remake.hpp"

namespace kiln::impl::csg {
namespace {

constexpr const char* slab_faces = "being_a_slab";

Selected polygons_in(const Store& store) {
  return Selected(all_of(store.primitives)).where([&](std::uint32_t slot) {
    return !store.corners[slot].open;
  });
}

/// From the plane to the back of a slab.
std::optional<Vec3> way_behind(const Store& first, const Store& second) {
  if (first.primitives.live == first.polylines || second.primitives.live == second.polylines)
    return std::nullopt;
  // Two faces that lean apart settle it for nearly every solid, at no cost.
  Vec3d sum = Vec3d::Zero();
  Box3 bounds;
  for (const Store* store : {&first, &second}) {
    for (std::uint32_t slot = 0; slot < store->primitives.slots; ++slot) {
      if (!store->primitives.is_alive(slot) || store->corners[slot].open) continue;
      const Vec3d area = store->area_vector(slot);
      if (!(area.cross(sum).norm() <= 0.1 * area.norm() * sum.norm())) return std::nullopt;
      sum += area.dot(sum) < 0 ? -area : area;
      for (const std::uint32_t point : store->points_of(slot))
        bounds.extend(store->positions()[point]);
    }
  }
  if (sum.isZero(0)) return std::nullopt;

  const Vec3d normal = sum.normalized();
  Eigen::AlignedBox1d heights;
  for (const Store* store : {&first, &second}) {
    for (const std::uint32_t point : points_of(*store, polygons_in(*store)))
      heights.extend(
          Eigen::Matrix<double, 1, 1>(normal.dot(store->positions()[point].cast<double>())));
  }
  if (heights.sizes().x() > plane_tolerance(normal, bounds)) return std::nullopt;
  return (-normal * bounds.diagonal().norm() / 8).cast<float>();
}

void make_slab(Detail& detail, const Vec3& behind) {
  Store& store = store_of(detail);
  const Selected turned = polygons_in(store).where(
      [&](std::uint32_t slot) { return store.area_vector(slot).dot(behind.cast<double>()) > 0; });
  if (!turned.empty()) reverse(detail, {.group = handles_of(store, turned)});

  EditBuilder builder(store);
  const Selected fronts = polygons_in(store);
  std::map<std::uint32_t, std::uint32_t> backs;  // By point.
  for (const std::uint32_t point : points_of(store, fronts))
    backs[point] = builder.add_point(store.positions()[point] + behind, {{point}});
  Links border;
  for (const std::uint32_t face : fronts) {
    for (std::uint32_t vertex = store.corners[face].end(); vertex-- > store.corners[face].first;) {
      builder.add_corner(backs[store.vertex_points[vertex]], {{vertex}});
      border.push_back({store.vertex_points[vertex], edge_end(store, vertex), vertex});
    }
    builder.end_primitive(face);
  }
  cancel_opposites(border);
  for (const Link& edge : border) {
    const std::uint32_t next = store.corners_around(edge.tag).next(edge.tag);
    builder.add_corner(next);
    builder.add_corner(edge.tag);
    builder.add_corner(backs[edge.from], {{edge.tag}});
    builder.add_corner(backs[edge.to], {{next}});
    builder.end_primitive(store.vertex_primitives[edge.tag]);
  }
  name_group(store.primitives, slab_faces, slots_of(apply(store, builder.edit).primitives));
}

}  // namespace

std::optional<Made> combine_flat(Detail& detail, const Detail& other,
                                 const BooleanOptions& options) {
  const std::optional<Vec3> behind =
      options.op == BooleanOp::cut ? std::nullopt : way_behind(store_of(detail), store_of(other));
  if (!behind) return std::nullopt;
  Detail second = other;
  make_slab(detail, *behind);
  make_slab(second, *behind);
  boolean(detail, second, options);

  Store& store = store_of(detail);
  const Selected scaffold(store, slab_faces, Domain::primitive);
  const Selected points = points_of(store, scaffold);
  remove_primitives(store, scaffold);
  remove_if_unused(store, points);
  store.primitives.groups.erase(slab_faces);
  // What was made is no longer one run of slots, so all the polygons are made again.
  const Added added = remake(store, polygons_in(store).slots());
  return Made{added.points, added.primitives};
}

}  // namespace kiln::impl::csg
