// Changing the corners of a primitive that stays.

#include <algorithm>

#include <kiln/geo/detail.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/edit/reversal.hpp"
#include "geo/store/store.hpp"

namespace kiln {

using impl::Corners;
using impl::Store;
using impl::store_of;

namespace {

/// The run that can hold a primitive once it has `size` corners: its own, if that has the slack.
Store::Run run_for(const Store& store, std::uint32_t primitive, std::uint32_t size) {
  const std::uint32_t first = store.corners[primitive].first;
  const std::size_t last = std::size_t{first} + size - 1;
  if (last < store.vertices.slots && store.vertex_primitives[last] == primitive)
    return {first, size};
  // Slack in proportion keeps a polyline that grows corner by corner linear.
  return store.find_run(size <= 16 ? size : size + size / 2);
}

/// How far along the segment from a to b the point nearest to p is.
float fraction_along(const Vec3& a, const Vec3& b, const Vec3& p) {
  const impl::Vec3d along = b.cast<double>() - a.cast<double>();
  const double t = (p.cast<double>() - a.cast<double>()).dot(along) / along.squaredNorm();
  return std::isnan(t) ? 0.5F : static_cast<float>(std::clamp(t, 0.0, 1.0));
}

/// Gives a new vertex its data from its old neighbours, one of which is `no_slot` at the end of a
/// polyline.
void blend_vertex(Store& store, std::uint32_t vertex, std::uint32_t before, std::uint32_t after) {
  const bool divides_edge = before != no_slot && after != no_slot;
  const std::array ends{before != no_slot ? before : after, after};
  const auto position = [&](std::uint32_t of) {
    return store.positions()[store.vertex_points[of]];
  };
  const float t =
      divides_edge ? fraction_along(position(before), position(after), position(vertex)) : 0;
  const std::array weights{1 - t, t};
  const auto sources = [&](Role role) {
    const std::size_t edge_sources = divides_edge ? 1 : 0;
    return std::span(ends).first(role == Role::edge ? edge_sources : edge_sources + 1);
  };
  for (impl::Attribute& attribute : store.vertices.attributes) {
    impl::blend(attribute, sources(attribute.info.role), weights.data(),
                attribute.values.change(vertex, 1));
  }
  for (auto& [name, group] : store.vertices.groups) {
    const std::uint32_t source = impl::heaviest(sources(group.role), weights.data());
    group.members.owned().set(vertex, group.members->contains(source));
  }
}

}  // namespace

VertexId Detail::insert_vertex(PrimitiveId primitive, std::size_t corner, PointId point) {
  return insert_vertices(primitive, corner, {&point, 1})[0];
}

IdRange<Domain::vertex> Detail::insert_vertices(PrimitiveId primitive, std::size_t corner,
                                                std::span<const PointId> points) {
  Store& store = store_of(*this);
  const Corners old = store.corners[store.check(primitive)];
  for (const PointId point : points) store.check(point);
  if (corner > old.count()) {
    impl::fail(ErrorCode::invalid_argument, "cannot insert at corner {} of a primitive with {}",
               corner, old.count());
  }
  if (points.empty()) return {};
  store.check_corner_count(old.count() + points.size(), old.open);
  const auto at = static_cast<std::uint32_t>(corner);
  const auto added = static_cast<std::uint32_t>(points.size());
  const Store::Run run = run_for(store, primitive.slot, old.count() + added);
  const Corners now = Corners::make(run.first, old.count() + added, old.open);
  const bool moves = now.first != old.first;
  const std::uint32_t unmoved = moves ? 0 : at;
  store.own_vertex_rows(std::size_t{run.first} + run.length);
  store.own_topology(store.primitives);
  store.edit_adjacency(now.count() - unmoved);

  store.unlink(old.first + unmoved, old.end());
  const Store::Run old_run = moves ? store.run_of(primitive.slot) : run;
  if (moves) store.take_run(run, primitive.slot);
  for (std::uint32_t i = old.count(); i-- > unmoved;) {
    store.copy_vertex(old.first + i, now.first + i + (i < at ? 0 : added));
  }
  if (moves) {
    store.vertices.kill(old.first, old.count());
    store.vertices.leave_groups(old.first, old.count());
    store.free_run(old_run);
    store.vertices.revive(now.first, now.count());
  } else {
    store.vertices.revive(old.end(), added);
  }
  store.corners.edit(primitive.slot) = now;
  store.stamps.edit(primitive.slot).corners = store.advance_epoch();

  const std::uint32_t first = now.first + at;
  for (std::uint32_t i = 0; i < added; ++i) {
    store.vertex_points.edit(first + i) = points[i].slot;
    blend_vertex(store, first + i, now.previous(first), now.next(first + added - 1));
  }
  store.link(now.first + unmoved, now.end());
  return {store.vertex_id(first), added};
}

void Detail::rewire(VertexId vertex, PointId point) {
  Store& store = store_of(*this);
  store.check(vertex);
  store.check(point);
  store.vertex_points.own(store.vertices.capacity, store.vertices.slots);
  store.edit_adjacency(1);

  store.rewire(vertex.slot, point.slot);
}

void Detail::reverse(PrimitiveId primitive) {
  Store& store = store_of(*this);
  impl::reverse_primitives(store, std::array{store.check(primitive)});
}

}  // namespace kiln
