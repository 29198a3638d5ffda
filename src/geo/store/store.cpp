#include "geo/store/store.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t most_slots = 0x7FFFFFFF;

/// Small runs are recycled by exact length, longer ones by power of two.
std::size_t run_class(std::uint32_t length) {
  constexpr std::uint32_t exact = 16;
  return length <= exact ? length : exact + std::bit_width(length / exact);
}

std::array<const Column*, 4> shape_columns(const Store& store) {
  return {&store.points.attributes.front().values, &store.vertex_points, &store.corners,
          &store.primitives.alive};
}

}  // namespace

const Store& Access::empty() {
  static const Store store;
  return store;
}

void check_slot_count(const Limits& limits, Domain domain, std::size_t slots) {
  const std::size_t limit = std::min(limits.elements, most_slots);
  if (slots <= limit) return;
  fail(ErrorCode::limit_exceeded, "{} {} slots are past the limit of {}", slots, name_of(domain),
       limit);
}

Store::Store() : adjacency_(Shared<Adjacency>::make()) {
  free_runs.fill(no_slot);
  points.add(Attribute(Domain::point, standard::position, type_of<Vec3>));
  detail.own_alive(1);
  detail.slots = detail.capacity = 1;
  detail.revive(0, 1);
}

const Table& Store::table(Domain domain) const {
  switch (domain) {
    case Domain::point: return points;
    case Domain::vertex: return vertices;
    case Domain::primitive: return primitives;
    case Domain::detail: break;
  }
  return detail;
}

Table& Store::table(Domain domain) {
  return const_cast<Table&>(std::as_const(*this).table(domain));
}

void Store::fail_stale(Domain domain, std::uint32_t slot) {
  if (slot == no_slot) fail(ErrorCode::stale_handle, "the {} handle is null", name_of(domain));
  fail(ErrorCode::stale_handle,
       "the handle of {} {} is stale: it was removed, replaced, undone or compacted",
       name_of(domain), slot);
}

void Store::fail_corner_count(std::size_t count, bool open) const {
  if (count > limits.corners) {
    fail(ErrorCode::limit_exceeded, "a primitive of {} corners is past the limit of {}", count,
         limits.corners);
  }
  fail(ErrorCode::invalid_argument, "a {} needs at least {} corners, not {}",
       open ? "polyline" : "polygon", fewest_corners(open), count);
}

const Attribute* Store::find(std::string_view name) const {
  for (const Table* each : {&vertices, &points, &primitives, &detail}) {
    if (const Attribute* attribute = each->find(name)) return attribute;
  }
  return nullptr;
}

const Attribute& Store::at(std::string_view name) const {
  const Attribute* attribute = find(name);
  if (attribute) return *attribute;
  std::vector<std::string> names;
  for (const Table* each : {&points, &vertices, &primitives, &detail}) {
    for (const Attribute& other : each->attributes) names.push_back(other.info.name);
  }
  fail(ErrorCode::not_found, "there is no attribute '{}'{}", excerpt(name),
       suggestion(name, names));
}

const Attribute* Store::find_per_primitive(std::string_view name, ValueType type) const {
  for (const Table* each : {&primitives, &detail}) {
    const Attribute* attribute = each->find(name);
    if (attribute && attribute->info.type == type) return attribute;
  }
  return nullptr;
}

bool Store::is_noted_solid() const {
  const auto is_as_noted = [](const Column* column, const Version& noted) {
    return !column->changed_since(noted);
  };
  return std::ranges::equal(shape_columns(*this), last_solid_, is_as_noted);
}

void Store::note_solid() {
  std::ranges::transform(shape_columns(*this), last_solid_.begin(), &Column::version);
}

void Store::own_topology_columns(Table& edited, std::size_t capacity) {
  edited.own_alive(capacity);
  if (edited.domain == Domain::point) {
    point_generations.own(capacity, edited.slots);
  } else if (edited.domain == Domain::vertex) {
    vertex_points.own(capacity, edited.slots);
    vertex_primitives.own(capacity, edited.slots);
  } else {
    corners.own(capacity, edited.slots);
    stamps.own(capacity, edited.slots);
  }
}

void Store::own_topology(Table& edited) {
  own_topology_columns(edited, edited.capacity);
  edited.own_groups();
}

void Store::grow(Table& grown, std::size_t slots, bool exact) {
  check_slot_count(limits, grown.domain, slots);
  const std::size_t limit = std::min(limits.elements, most_slots);
  std::size_t capacity = std::max<std::size_t>(slots, grown.capacity);
  if (!exact && slots > grown.capacity) {
    capacity = std::clamp(std::size_t{grown.capacity} * 2, slots, limit);
  }
  own_topology_columns(grown, capacity);
  for (Attribute& attribute : grown.attributes) attribute.values.own(capacity, grown.slots);
  adjacency_.edit().grow(&grown == &points ? capacity : 0, &grown == &vertices ? capacity : 0);
  grown.capacity = static_cast<std::uint32_t>(capacity);
  room_[static_cast<std::size_t>(grown.domain)].set(
      static_cast<std::uint32_t>(std::min(capacity, limit)));
}

void Store::own_vertex_rows(std::size_t slots) {
  make_room(vertices, slots);
  for (auto& [name, group] : vertices.groups) group.members.edit().cover(0, vertices.capacity);
}

Adjacency& Store::edit_adjacency(std::size_t corner_count) {
  Adjacency& lists = adjacency_.edit();
  if (lists.is_built()) lists.begin_edit(corner_count, vertices.slots);
  return lists;
}

void Store::set_limits(const Limits& new_limits) {
  limits = new_limits;
  for (const Room& room : room_) room.set(0);
}

IdRange<Domain::point> Store::append_points(std::uint32_t count, std::uint32_t generation) {
  const std::uint32_t first = points.slots;
  KILN_ASSERT(std::size_t{first} + count <= points.capacity);
  if (count > 0) std::fill_n(point_generations.edit(first, count), count, generation);
  points.slots += count;
  points.revive(first, count);
  return {{first, generation}, count};
}

IdRange<Domain::primitive> Store::append_primitives(std::uint32_t count,
                                                    std::uint32_t vertex_count) {
  const std::uint32_t first = primitives.slots;
  const std::uint32_t first_vertex = vertices.slots;
  if (count == 0) return {{first, epoch}, 0};
  KILN_ASSERT(std::size_t{first} + count <= primitives.capacity);
  KILN_ASSERT(std::size_t{first_vertex} + vertex_count <= vertices.capacity);
  Stamps* new_stamps = stamps.edit(first, count);
  std::uint32_t* owners = vertex_primitives.edit(first_vertex, vertex_count);
  std::atomic<std::uint32_t> new_polylines = 0;
  parallel_chunks(count, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::uint32_t open = 0;
    for (std::uint32_t i = begin; i < end; ++i) {
      const Corners run = corners[first + i];
      KILN_ASSERT(run.count() >= fewest_corners(run.open));
      KILN_ASSERT(run.first >= first_vertex && run.end() <= first_vertex + vertex_count);
      std::fill_n(owners + (run.first - first_vertex), run.count(), first + i);
      new_stamps[i] = {epoch, epoch};
      open += run.open;
    }
    new_polylines += open;
  });
  polylines += new_polylines;
  primitives.slots += count;
  primitives.revive(first, count);
  vertices.slots += vertex_count;
  vertices.revive(first_vertex, vertex_count);
  link(first_vertex, vertices.slots);
  return {{first, epoch}, count};
}

void Store::link(std::uint32_t begin, std::uint32_t end) {
  Adjacency& lists = adjacency_.owned();
  for (std::uint32_t v = begin; v < end && lists.is_built(); ++v) lists.link(v, vertex_points[v]);
}

void Store::unlink(std::uint32_t begin, std::uint32_t end) {
  Adjacency& lists = adjacency_.owned();
  while (end > begin && lists.is_built()) {
    --end;
    lists.unlink(end, vertex_points[end]);
  }
}

void Store::copy_vertex(std::uint32_t from, std::uint32_t to) {
  if (from == to) return;
  vertex_points.edit(to) = vertex_points[from];
  for (Attribute& attribute : vertices.attributes) {
    Column& values = attribute.values;
    std::memcpy(values.change(to, 1), values.row(from), values.stride());
  }
  for (auto& [name, group] : vertices.groups) {
    group.members.owned().set(to, group.members->contains(from));
  }
}

Store::Run Store::find_run(std::uint32_t count) const {
  // A run from the next class up wastes at most three quarters of itself, as slack.
  const std::size_t own_class = run_class(count);
  for (const std::uint32_t first : {free_runs[own_class], free_runs[own_class + 1]}) {
    if (first != no_slot && vertex_points[first + 1] >= count) {
      return {first, vertex_points[first + 1]};
    }
  }
  return {vertices.slots, count};
}

void Store::take_run(Run run, std::uint32_t primitive) {
  if (run.first == vertices.slots) {
    vertices.slots += run.length;
  } else {
    KILN_ASSERT(free_runs[run_class(run.length)] ==
                run.first);  // Only the head of a list is taken.
    free_runs[run_class(run.length)] = vertex_points[run.first];
  }
  std::fill_n(vertex_primitives.edit(run.first, run.length), run.length, primitive);
}

Store::Run Store::run_of(std::uint32_t primitive) const {
  std::uint32_t end = corners[primitive].end();
  while (end < vertices.slots && vertex_primitives[end] == primitive) ++end;
  return {corners[primitive].first, end - corners[primitive].first};
}

void Store::free_run(Run run) {
  // The run has to hold its own two-row header.
  KILN_ASSERT(run.length >= 2 && !vertices.is_alive(run.first));
  std::fill_n(vertex_primitives.edit(run.first, run.length), run.length, no_slot);
  std::uint32_t* header = vertex_points.edit(run.first, 2);
  header[0] = std::exchange(free_runs[run_class(run.length)], run.first);
  header[1] = run.length;
}

void Store::replace_everywhere(Attribute attribute) {
  Table& home = table(attribute.info.domain);
  const std::string& name = home.put(std::move(attribute)).info.name;
  for (Table* other : {&points, &vertices, &primitives, &detail}) {
    if (other != &home) other->erase(name);
  }
}

Store Store::without_elements() const {
  Store result;
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive}) {
    result.table(domain) = table(domain).without_rows();
  }
  result.detail = detail;
  result.last_epoch_ = last_epoch_;
  result.advance_epoch();
  result.materials = materials;
  result.prototypes = prototypes;
  result.limits = limits;
  return result;
}

Store Store::without_primitives() const {
  Store result = without_elements();
  result.points = points;
  result.point_generations = point_generations;
  result.free_point = free_point;
  room_[static_cast<std::size_t>(Domain::point)].set(0);
  return result;
}

}  // namespace kiln::impl
