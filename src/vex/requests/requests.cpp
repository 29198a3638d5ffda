#include "vex/requests/requests.hpp"

#include "geo/edit/reversal.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln::impl::language {
namespace {

void renumber(std::span<Queue> queues, const Input& input) {
  std::array<int, 4> added{};
  std::array<int, 4> added_before{};  // By the elements before the one at hand.
  std::uint32_t element = 0;
  const auto shift = [&](Domain domain, int& number) {
    if (number >= input.count(domain)) number += added_before[static_cast<std::size_t>(domain)];
  };
  const auto count = [&](Domain domain) {
    check_slot_count(
        input.store().limits, domain,
        std::size_t{1} + input.count(domain) + added[static_cast<std::size_t>(domain)]++);
  };
  for_each_request(queues, [&](Request& request, const Queue& /*queue*/) {
    if (std::exchange(element, request.element) != request.element) added_before = added;
    shift(request.numbered_domain(), request.number);
    shift(Domain::point, request.point);
    if (request.action == Action::add_point) count(Domain::point);
    if (request.action == Action::add_primitive) count(Domain::primitive);
    if (request.action == Action::add_vertex) count(Domain::vertex);
  });
}

template <Domain D>
void remove_those_left(Detail& detail, std::vector<Id<D>> ids) {
  std::erase_if(ids, [&](Id<D> id) { return !detail.contains(id); });
  if (!ids.empty()) detail.remove(std::span<const Id<D>>(ids));
}

void remove_elements(std::span<Queue> queues, const Additions& additions, Outcome& outcome) {
  const Store& store = outcome.store();
  std::vector<PointId> points;
  std::vector<VertexId> vertices;
  std::vector<PrimitiveId> primitives;
  std::vector<PointId> unless_used;
  for_each_request(queues, [&](const Request& request, const Queue& /*queue*/) {
    if (request.action != Action::remove && request.action != Action::remove_with_points) return;
    const std::uint32_t slot = additions.slot_of(request);
    if (slot == no_slot) return;
    if (request.domain == Domain::point) points.push_back(store.point_id(slot));
    if (request.domain == Domain::vertex) vertices.push_back(store.vertex_id(slot));
    if (request.domain == Domain::primitive) primitives.push_back(store.primitive_id(slot));
    if (request.action == Action::remove) return;
    for (const std::uint32_t point : store.points_of(slot))
      unless_used.push_back(store.point_id(point));
  });
  remove_those_left(outcome.detail, std::move(primitives));
  remove_those_left(outcome.detail, std::move(vertices));
  remove_those_left(outcome.detail, std::move(points));
  std::erase_if(unless_used, [&](PointId point) {
    return !store.contains(point) || store.adjacency().first(point.slot) != no_slot;
  });
  remove_those_left(outcome.detail, std::move(unless_used));
}

void keep_up(const Selected& added, Outcome& outcome) {
  Store& store = outcome.store();
  const Selected polygons = added.where([&](std::uint32_t slot) {
    return store.primitives.is_alive(slot) && !store.corners[slot].open;
  });
  if (outcome.run.options.clockwise) reverse_primitives(store, polygons.slots());
  if (!needs_upkeep(store)) return;
  const auto is_written = [&](std::string_view name) { return outcome.written.contains(name); };
  const Selected moved = Selected(outcome.moved).where([&](std::uint32_t point) {
    return store.points.is_alive(point);
  });
  if (!moved.empty()) surface_changed(store, Change::moved, moved, is_written);
  if (!polygons.empty())
    surface_changed(store, Change::reshaped, points_of(store, polygons), is_written);
}

}  // namespace

void carry_out(std::span<Queue> queues, Outcome& outcome) {
  renumber(queues, outcome.input());
  const Additions additions(queues, outcome);
  set_values(queues, additions, outcome);
  const Selected added = additions.primitives();
  remove_elements(queues, additions, outcome);
  keep_up(added, outcome);
}

}  // namespace kiln::impl::language
