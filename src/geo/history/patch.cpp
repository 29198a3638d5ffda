#include "geo/history/patch.hpp"

#include <algorithm>
#include <cstring>

#include "geo/store/differences.hpp"

namespace kiln::impl {
namespace {

template <class ColumnType>
struct StoreColumn {
  ColumnType* values;
  Domain domain;
  std::size_t rows;
  std::size_t capacity;
  const AttributeInfo* info;  // Null for topology.
};

// The columns that every Store has come first: the alive bits, then the rest of the topology.
constexpr std::size_t alive_vertices_column = 1;
constexpr std::size_t alive_columns = 3;
constexpr std::size_t vertex_points_column = 4;
constexpr std::size_t topology_columns = 8;

template <class StoreType>
auto columns_of(StoreType& store) {
  using ColumnType = std::conditional_t<std::is_const_v<StoreType>, const Column, Column>;
  std::vector<StoreColumn<ColumnType>> columns;
  for (auto* table : {&store.points, &store.vertices, &store.primitives}) {
    columns.push_back({&table->alive, table->domain, chunk_count(table->slots, 64),
                       chunk_count(table->capacity, 64), nullptr});
  }
  const auto add = [&](ColumnType& values, const Table& table,
                       const AttributeInfo* info = nullptr) {
    columns.push_back({&values, table.domain, table.slots, table.capacity, info});
  };
  add(store.point_generations, store.points);
  add(store.vertex_points, store.vertices);
  add(store.vertex_primitives, store.vertices);
  add(store.corners, store.primitives);
  add(store.stamps, store.primitives);
  for (auto* table : {&store.points, &store.vertices, &store.primitives, &store.detail}) {
    for (auto& attribute : table->attributes) add(attribute.values, *table, &attribute.info);
  }
  return columns;
}

/// The number of the column in `others` that holds the same thing as `columns[number]`.
template <class Columns, class Others>
std::optional<std::size_t> counterpart(const Columns& columns, std::size_t number,
                                       const Others& others) {
  if (number < topology_columns) return number;
  for (std::size_t i = 0; i < others.size(); ++i) {
    const std::size_t other = (number + i) % others.size();
    if (others[other].info && *others[other].info == *columns[number].info) return other;
  }
  return std::nullopt;
}

/// Visits the groups of `edited` in a fixed order, each with its namesake in `other` or null.
template <class StoreType, class Visit>
void for_each_group(StoreType& edited, const Store& other, const Visit& visit) {
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive}) {
    const auto& others = other.table(domain).groups;
    for (auto& [name, group] : edited.table(domain).groups) {
      const auto found = others.find(name);
      visit(group, found == others.end() ? nullptr : &found->second);
    }
  }
}

/// Whether they agree in all but their rows and the members of their groups.
bool have_one_outline(const Store& a, const Store& b) {
  const auto same_attribute = [](const Attribute& first, const Attribute& second) {
    return first.info == second.info && first.default_row == second.default_row &&
           &*first.strings == &*second.strings;
  };
  const auto same_group = [](const auto& first, const auto& second) {
    return first.first == second.first && first.second.role == second.second.role;
  };
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive, Domain::detail}) {
    const Table& first = a.table(domain);
    const Table& second = b.table(domain);
    if (first.slots != second.slots ||
        !std::ranges::equal(first.groups, second.groups, same_group) ||
        !std::ranges::equal(first.attributes, second.attributes, same_attribute))
      return false;
  }
  return &*a.materials == &*b.materials && &*a.prototypes == &*b.prototypes &&
         a.limits == b.limits && a.free_point == b.free_point &&
         a.free_primitive == b.free_primitive && a.free_runs == b.free_runs;
}

using Runs = decltype(RowPatch::runs);

/// Adds the rows in [begin, end) that differ, and returns how many more the runs now cover.
std::size_t add_differences(const Column& a, const Column& b, std::size_t begin, std::size_t end,
                            Runs& runs) {
  std::size_t added = 0;
  for_each_difference(a, b, begin, end, [&](std::uint32_t row) {
    // A short gap costs less to keep than a new run does.
    if (runs.empty() || (row - runs.back().second) * a.stride() > sizeof(runs[0]))
      runs.emplace_back(row, row);
    added += row + 1 - std::exchange(runs.back().second, row + 1);
  });
  return added;
}

void copy_rows(const std::byte* from, Column& to, std::size_t begin, std::size_t end) {
  if (end > begin) std::memcpy(to.change(begin, end - begin), from, (end - begin) * to.stride());
}

/// Makes a column writable for `rows`. Alive bits past the end must read as zero.
void own_column(const StoreColumn<Column>& column, std::size_t capacity, bool is_alive_bits) {
  capacity = std::max(capacity, column.capacity);
  if (column.values->own(capacity, column.rows) && is_alive_bits)
    std::memset(column.values->change(column.rows, capacity - column.rows), 0,
                (capacity - column.rows) * 8);
}

void clear_alive_bits(Column& column, std::size_t begin, std::size_t end) {
  if (end > begin) std::memset(column.change(begin, end - begin), 0, (end - begin) * 8);
}

std::size_t bytes_of_texts(const StringTable& table) {
  std::size_t bytes = 0;
  for (const std::string& text : table.texts())
    bytes += 2 * (sizeof(std::string) + text.size()) + 40;
  return bytes;
}

/// The vertices that a patch may remove, bring back or move to another point. Nothing, if it
/// replaces the whole topology.
std::optional<SlotSet> vertices_changed_by(const Patch& patch, const Store& store) {
  const std::optional<RowPatch>& alive = patch.rows[alive_vertices_column];
  const std::optional<RowPatch>& points = patch.rows[vertex_points_column];
  if (!alive || !points) return std::nullopt;
  SlotSet vertices;
  for (const auto& [begin, end] : alive->runs) vertices.insert_range(64 * begin, 64 * end);
  for (const auto& [begin, end] : points->runs) vertices.insert_range(begin, end);
  vertices.insert_range(patch.outline.vertices.slots, store.vertices.slots);
  return vertices;
}

/// The adjacency is patched as an edit would. Returns the vertices that have left its lists, and
/// must join them again once the patch is in. It is the last step that can throw.
SlotSet hand_over_adjacency(const Patch& patch, Store& store, Store& next) {
  std::optional<SlotSet> changed = vertices_changed_by(patch, store);
  if (!changed) {
    next.forget_adjacency();
    return {};
  }
  const bool needs_room = next.points.capacity > store.points.capacity ||
                          next.vertices.capacity > store.vertices.capacity;
  if (const std::size_t count = changed->size(); count > 0 || needs_room)
    store.edit_adjacency(count).grow(next.points.capacity, next.vertices.capacity);
  changed->for_each([&](std::uint32_t vertex) {
    if (store.vertices.is_alive(vertex)) store.unlink(vertex, vertex + 1);
  });
  next.share_adjacency(store);
  return std::move(*changed);
}

}  // namespace

void apply_patch(const Patch& patch, Store& store) {
  Store next = patch.outline;
  const auto old = columns_of(store);
  // A table has the capacity of its alive bits, whichever Store those come from.
  for (std::size_t i = 0; i < alive_columns; ++i) {
    Table& table = next.table(old[i].domain);
    if (patch.rows[i]) table.capacity = std::max(table.slots, store.table(old[i].domain).capacity);
  }
  const auto columns = columns_of(next);

  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::optional<RowPatch>& rows = patch.rows[i];
    const bool is_written =
        rows && (!rows->runs.empty() || old[rows->column].rows != columns[i].rows);
    if (is_written) own_column(old[rows->column], columns[i].capacity, i < alive_columns);
  }
  std::size_t group = 0;
  for_each_group(next, store, [&](Group& own, const Group* present) {
    const std::optional<SlotSet::Flips>& flips = patch.flips[group++];
    if (!flips) return;
    own.members = present->members;
    if (!flips->empty()) own.members.edit().flip(*flips);
  });

  const SlotSet unlinked = hand_over_adjacency(patch, store, next);

  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::optional<RowPatch>& rows = patch.rows[i];
    if (!rows) continue;
    Column& values = *columns[i].values = std::move(*old[rows->column].values);
    const std::byte* from = rows->bytes.data();
    for (const auto& [begin, end] : rows->runs) {
      copy_rows(from, values, begin, end);
      from += (end - begin) * values.stride();
    }
    if (i < alive_columns) clear_alive_bits(values, columns[i].rows, old[i].rows);
  }
  next.advance_epoch();
  store = std::move(next);
  unlinked.for_each([&](std::uint32_t vertex) {
    if (store.vertices.is_alive(vertex)) store.link(vertex, vertex + 1);
  });
  if (patch.is_solid) store.note_solid();
}

Shadow::Shadow(Store store) : state_(std::move(store)) {
  state_.forget_adjacency();
}

std::optional<Patch> Shadow::catch_up(const Store& store) {
  const auto live = columns_of(store);
  const auto own = columns_of(state_);
  Patch patch{state_,
              std::vector<std::optional<RowPatch>>(own.size()),
              {},
              sizeof(Patch),
              state_.is_noted_solid()};
  const auto outline = columns_of(patch.outline);
  bool differs = !have_one_outline(store, state_);

  for (std::size_t i = 0; i < own.size(); ++i) {
    const Column& mine = *own[i].values;
    patch.bytes += sizeof(Attribute) + sizeof(patch.rows[i]);
    const std::optional<std::size_t> number = counterpart(own, i, live);
    RowPatch rows{number.value_or(0)};
    const Column& theirs = *live[rows.column].values;
    const std::size_t shared = number ? std::min(own[i].rows, live[*number].rows) : 0;
    // Past half of the column it is cheaper, and hardly larger, to keep all of it.
    const std::size_t most = own[i].rows / 2 + Column::block_rows;
    std::size_t count = own[i].rows - shared;
    const Match match = i < matches_.size() ? matches_[i] : Match();
    const bool is_same = mine.row(0) == theirs.row(0) ||
                         (!theirs.changed_since(match.live) && !mine.changed_since(match.own));
    const ChangedBlocks their_blocks = theirs.blocks_changed_since(match.live);
    const ChangedBlocks my_blocks = mine.blocks_changed_since(match.own);
    for (std::size_t first = 0; !is_same && first < shared && count <= most;
         first += Column::block_rows) {
      const std::size_t block = first / Column::block_rows;
      if (their_blocks.contains(block) || my_blocks.contains(block))
        count += add_differences(mine, theirs, first, std::min(shared, first + Column::block_rows),
                                 rows.runs);
    }
    differs = differs || count > 0;
    if (!number || count > most) {
      patch.bytes += mine.capacity() * mine.stride();
      continue;
    }
    if (shared < own[i].rows) rows.runs.emplace_back(shared, own[i].rows);
    rows.bytes.reserve(count * mine.stride());
    for (const auto& [begin, end] : rows.runs)
      rows.bytes.insert(rows.bytes.end(), mine.row(begin), mine.row(end));
    patch.bytes += rows.bytes.size() + rows.runs.capacity() * sizeof(rows.runs[0]);
    patch.rows[i] = std::move(rows);
    *outline[i].values = Column(mine.stride());
  }

  for_each_group(patch.outline, store, [&](Group& group, const Group* present) {
    std::optional<SlotSet::Flips>& flips = patch.flips.emplace_back();
    patch.bytes += 3 * sizeof(flips) + (present ? 0 : group.members->bytes());
    if (!present) return;
    flips = present->members->flips_to(*group.members);
    group.members = {};
    patch.bytes += flips->capacity() * sizeof((*flips)[0]);
    differs = differs || !flips->empty();
  });
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive, Domain::detail}) {
    for (const Attribute& attribute : state_.table(domain).attributes) {
      const Attribute* present = store.table(domain).find(attribute.info.name);
      if (!present || &*present->strings != &*attribute.strings)
        patch.bytes += bytes_of_texts(*attribute.strings);
    }
  }

  // The next Shadow is the Store, but for the columns that already have a buffer of their own.
  Store next = store;
  next.forget_adjacency();
  const auto columns = columns_of(next);
  std::vector<Match> matches(live.size());
  const auto is_kept = [&](std::size_t i) {
    return patch.rows[i] && own[i].values->row(0) != live[patch.rows[i]->column].values->row(0);
  };
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (!is_kept(i)) continue;
    kept.push_back(i);
    own_column(own[i], live[patch.rows[i]->column].capacity, i < alive_columns);
  }
  for (const std::size_t i : kept) {
    const RowPatch& rows = *patch.rows[i];
    const auto& source = live[rows.column];
    Column& values = *columns[rows.column].values = std::move(*own[i].values);
    for (const auto& [begin, end] : rows.runs) {
      if (begin < source.rows)
        copy_rows(source.values->row(begin), values, begin,
                  std::min<std::size_t>(end, source.rows));
    }
    if (own[i].rows < source.rows)
      copy_rows(source.values->row(own[i].rows), values, own[i].rows, source.rows);
    if (i < alive_columns) clear_alive_bits(values, source.rows, own[i].rows);
  }
  for (std::size_t i = 0; i < live.size(); ++i)
    matches[i] = {live[i].values->version(), columns[i].values->version()};
  state_ = std::move(next);
  if (store.is_noted_solid() || (!differs && patch.is_solid)) state_.note_solid();
  matches_ = std::move(matches);
  return differs ? std::optional(std::move(patch)) : std::nullopt;
}

}  // namespace kiln::impl
