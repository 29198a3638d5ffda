#include "geo/edit/working_copy.hpp"

#include <cstring>

#include "geo/edit/combine.hpp"
#include "geo/edit/merge_points.hpp"

namespace kiln::impl {
namespace {

bool have_same_columns(const Table& a, const Table& b) {
  const auto name_and_role = [](const auto& entry) {
    return std::tie(entry.first, entry.second.role);
  };
  return std::ranges::equal(a.attributes, b.attributes, {}, &Attribute::info, &Attribute::info) &&
         std::ranges::equal(a.groups, b.groups, {}, name_and_role, name_and_role);
}

// These two are for tables with the same columns.

bool has_same_value(const Table& a, const Table& b, std::size_t attribute, std::uint32_t row) {
  const Column& values = a.attributes[attribute].values;
  return std::memcmp(values.row(row), b.attributes[attribute].values.row(row), values.stride()) ==
         0;
}

bool has_same_groups(const Table& a, const Table& b, std::uint32_t row) {
  const auto holds = [&](const auto& entry) { return entry.second.members->contains(row); };
  return std::ranges::equal(a.groups, b.groups, {}, holds, holds);
}

/// What a run of slots has become, given the new elements in order and the run that they now are.
template <Domain D>
IdRange<D> moved_range(IdRange<D> range, const Array<std::uint32_t>& sources, IdRange<D> added) {
  if (range.empty() || added.empty()) return {};
  const auto place_of = [&](std::size_t slot) {
    return static_cast<std::size_t>(std::ranges::lower_bound(sources, slot) - sources.begin());
  };
  const std::size_t first = place_of(range[0].slot);
  return {added[first], place_of(range[0].slot + range.size()) - first};
}

std::size_t corners_on(const Store& store, std::uint32_t point) {
  std::size_t count = 0;
  store.adjacency().for_each(point, [&](std::uint32_t) { ++count; });
  return count;
}

}  // namespace

Selected with_neighbours(const Store& store, Selected primitives, int rings) {
  for (int ring = 0; ring < rings; ++ring)
    primitives = primitives_on(store, points_of(store, primitives));
  return primitives;
}

WorkingCopy::WorkingCopy(Store& store, Selected primitives)
    : store_(store),
      primitives_(std::move(primitives)),
      points_(points_of(store, primitives_)),
      before_(extract(store, points_, primitives_)) {
  store_of(copy_) = before_;
}

VertexId WorkingCopy::vertex_for(std::uint32_t vertex) const {
  const std::uint32_t primitive = primitives_.index_of(store_.vertex_primitives[vertex]);
  return before_.vertex_id(before_.corners[primitive].first + vertex -
                           store_.corners_around(vertex).first);
}

bool WorkingCopy::keeps_primitive(std::uint32_t primitive) const {
  if (primitive >= primitives_.size()) return false;
  const Store& after = store_of(copy_);
  return after.contains(before_.primitive_id(primitive)) &&
         after.contains(before_.vertex_id(before_.corners[primitive].first));
}

std::optional<WorkingCopy::KeptByDomain> WorkingCopy::find_kept() const {
  const Store& after = store_of(copy_);
  KeptByDomain kept;
  auto& [points, vertices, primitives] = kept;
  for (std::uint32_t point = 0; point < points_.size(); ++point) {
    if (after.contains(before_.point_id(point))) points.push_back({point, points_[point]});
  }
  for (std::uint32_t primitive = 0; primitive < primitives_.size(); ++primitive) {
    if (!keeps_primitive(primitive)) continue;
    const Corners run = before_.corners[primitive];

    primitives.push_back({primitive, primitives_[primitive]});
    for (std::uint32_t i = 0; i < run.count(); ++i)
      vertices.push_back({run.first + i, store_.corners[primitives_[primitive]].first + i});
  }
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive}) {
    for (const Kept& each : kept[static_cast<std::size_t>(domain)]) {
      if (!has_same_groups(before_.table(domain), after.table(domain), each.here))
        return std::nullopt;
    }
  }
  return kept;
}

bool WorkingCopy::keeps_rim() const {
  const Store& after = store_of(copy_);
  const auto has_same_row = [&](Domain domain, std::uint32_t row) {
    for (std::size_t i = 0; i < after.table(domain).attributes.size(); ++i) {
      if (!has_same_value(before_.table(domain), after.table(domain), i, row)) return false;
    }
    return true;
  };
  for (std::uint32_t point = 0; point < points_.size(); ++point) {
    const std::size_t corners = corners_on(before_, point);
    if (corners == corners_on(store_, points_[point])) continue;  // It is not on the rim.
    bool is_same = after.contains(before_.point_id(point)) && has_same_row(Domain::point, point) &&
                   corners_on(after, point) == corners;
    before_.adjacency().for_each(point, [&](std::uint32_t vertex) {
      is_same = is_same && after.contains(before_.vertex_id(vertex)) &&
                after.vertex_points[vertex] == point && has_same_row(Domain::vertex, vertex);
    });
    if (!is_same) return false;
  }
  return true;
}

Added WorkingCopy::apply_topology(const KeptByDomain& kept, const Added& made) {
  const Store& after = store_of(copy_);
  const auto& [kept_points, kept_vertices, kept_primitives] = kept;
  Edit edit;
  std::vector<std::uint32_t> points(after.points.slots, no_slot);  // Their slots in the Store.
  for (const Kept& point : kept_points) points[point.here] = point.in_store;
  after.points.for_each([&](std::uint32_t point) {
    if (points[point] != no_slot) return;
    points[point] = store_.points.slots + edit.points.size();
    edit.points.sources.push_back(point);
  });

  after.primitives.for_each([&](std::uint32_t primitive) {
    if (keeps_primitive(primitive)) return;
    const Corners run = after.corners[primitive];
    edit.primitives.sources.push_back(primitive);
    edit.corners.push_back(Corners::make(edit.vertex_points.size(), run.count(), run.open));
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      edit.vertices.sources.push_back(vertex);
      edit.vertex_points.push_back(points[after.vertex_points[vertex]]);
    }
  });
  for (std::uint32_t primitive = 0; primitive < primitives_.size(); ++primitive) {
    if (!keeps_primitive(primitive)) edit.removed_primitives.push_back(primitives_[primitive]);
  }
  for (const Kept& vertex : kept_vertices) {
    const std::uint32_t point = points[after.vertex_points[vertex.here]];
    if (point != store_.vertex_points[vertex.in_store])
      edit.rewired.emplace_back(vertex.in_store, point);
  }

  const Added added = apply(store_, edit, &after);
  remove_if_unused(store_, points_.where([&](std::uint32_t point) {
    return !after.contains(point_for(point));
  }));
  return {moved_range(made.points, edit.points.sources, added.points),
          moved_range(made.primitives, edit.primitives.sources, added.primitives)};
}

void WorkingCopy::write_changed_rows(Domain domain, const std::vector<Kept>& kept) {
  const Table& after = store_of(copy_).table(domain);
  Table& table = store_.table(domain);
  for (std::size_t i = 0; i < table.attributes.size(); ++i) {
    Attribute& attribute = table.attributes[i];
    attribute.strings = after.attributes[i].strings;  // Which can only have grown.
    const std::size_t stride = attribute.values.stride();
    for (const auto& [here, in_store] : kept) {
      if (has_same_value(before_.table(domain), after, i, here)) continue;
      std::memcpy(table.edit(attribute, in_store, in_store + 1) + in_store * stride,
                  after.attributes[i].values.row(here), stride);
    }
  }
}

std::optional<Added> WorkingCopy::put_back(const Added& made) {
  constexpr std::array domains{Domain::point, Domain::vertex, Domain::primitive};
  const Store& after = store_of(copy_);
  for (const Domain domain : domains) {
    if (!have_same_columns(before_.table(domain), after.table(domain))) return std::nullopt;
  }
  const std::optional<KeptByDomain> kept = find_kept();
  if (!kept || !keeps_rim()) return std::nullopt;

  const Added result = apply_topology(*kept, made);
  for (const Domain domain : domains)
    write_changed_rows(domain, (*kept)[static_cast<std::size_t>(domain)]);
  store_.detail = after.detail;
  store_.materials = after.materials;
  store_.prototypes = after.prototypes;
  return result;
}

}  // namespace kiln::impl
