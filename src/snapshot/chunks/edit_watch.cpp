#include "snapshot/chunks/edit_watch.hpp"

#include "geo/store/differences.hpp"

namespace kiln::impl {
namespace {

/// Whether each number that both tables have stands for the same text.
bool agree_on_numbers(const StringTable& a, const StringTable& b) {
  if (&a == &b) return true;
  const std::size_t shared = std::min(a.texts().size(), b.texts().size());
  return std::ranges::equal(a.texts().first(shared), b.texts().first(shared));
}

/// Adds the slots at which a word of a table's alive bits differs from its old self.
void add_flipped(const Table& table, std::uint32_t word, const std::byte* old, SlotSet& slots) {
  std::uint64_t before = 0;
  if (old) std::memcpy(&before, old, sizeof(before));
  for (std::uint64_t bits = before ^ table.alive[word]; bits != 0; bits &= bits - 1)
    slots.set(64 * word + static_cast<std::uint32_t>(std::countr_zero(bits)), true);
}

void note_materials(const MaterialTable& before, const MaterialTable& now, Edits& edits) {
  if (&before == &now) return;
  for (const auto& [name, material] : now) {
    const auto old = before.find(name);
    if (old == before.end() || old->second != material) edits.materials.insert(name);
  }
  for (const auto& [name, material] : before) {
    if (!now.contains(name)) edits.materials.insert(name);
  }
}

void note_row(const Store& store, Domain domain, std::uint32_t row, Edits& edits) {
  if (!store.table(domain).is_alive(row)) return;
  switch (domain) {
    case Domain::point: return edits.points.set(row, true);
    case Domain::vertex: return edits.reshaped.set(store.vertex_primitives[row], true);
    case Domain::primitive: return edits.reshaped.set(row, true);
    case Domain::detail: edits.is_everything = true;
  }
}

}  // namespace

template <class Visit>
void EditWatch::Copy::catch_up(const Column& column, std::size_t rows, const Visit& visit) {
  if (rows == used && !column.changed_since(version)) return;
  if (values.stride() != column.stride()) values = Column(column.stride());
  values.own(column.capacity(), std::min(used, rows));
  const auto take = [&](std::size_t begin, std::size_t end) {
    std::memcpy(values.change(begin, end - begin), column.row(begin),
                (end - begin) * column.stride());
  };

  const std::size_t shared = std::min(used, rows);
  const ChangedBlocks blocks = column.blocks_changed_since(version);
  for (std::size_t begin = 0; begin < shared; begin += Column::block_rows) {
    if (!blocks.contains(begin / Column::block_rows)) continue;
    const std::size_t end = std::min(shared, begin + Column::block_rows);
    bool differs = false;
    for_each_difference(values, column, begin, end, [&](std::uint32_t row) {
      visit(row, values.row(row));
      differs = true;
    });
    if (differs) take(begin, end);
  }
  for (auto row = static_cast<std::uint32_t>(shared); row < rows; ++row) visit(row, nullptr);
  if (rows > shared) take(shared, rows);
  used = rows;
  version = column.version();
}

void EditWatch::watch_topology(const Store& store, Edits& edits) {
  // An undo can make a table shorter.
  edits.points.insert_range(store.points.slots,
                            static_cast<std::uint32_t>(point_generations_.used));
  edits.replaced.insert_range(store.primitives.slots, static_cast<std::uint32_t>(stamps_.used));

  const auto watch_alive = [](Copy& copy, const Table& table, SlotSet& slots) {
    copy.catch_up(
        table.alive, chunk_count(table.slots, 64),
        [&](std::uint32_t word, const std::byte* old) { add_flipped(table, word, old, slots); });
  };
  watch_alive(alive_points_, store.points, edits.points);
  watch_alive(alive_primitives_, store.primitives, edits.replaced);

  // A new row is that of a new element, or of a corner that its primitive has gained.
  const auto watch = [&](Copy& copy, const Column& column, Domain domain) {
    copy.catch_up(column, store.table(domain).slots, [&](std::uint32_t row, const std::byte* old) {
      if (old) note_row(store, domain, row, edits);
    });
  };
  watch(point_generations_, store.point_generations, Domain::point);
  watch(vertex_points_, store.vertex_points, Domain::vertex);
  watch(corners_, store.corners, Domain::primitive);
  stamps_.catch_up(
      store.stamps, store.primitives.slots, [&](std::uint32_t row, const std::byte* old) {
        if (!old) return;
        Stamps before;
        std::memcpy(&before, old, sizeof(before));
        (before.primitive == store.stamps[row].primitive ? edits.reshaped : edits.replaced)
            .set(row, true);
      });
}

void EditWatch::watch_attributes(const Store& store, std::span<const Attribute* const> attributes,
                                 Edits& edits) {
  const bool is_same_list =
      std::ranges::equal(attributes, attributes_, {}, &Attribute::info, &AttributeCopy::info);
  if (!is_same_list) {
    edits.is_everything = true;
    attributes_.clear();
    for (const Attribute* attribute : attributes) attributes_.push_back({attribute->info});
  }
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const Attribute& attribute = *attributes[i];
    AttributeCopy& own = attributes_[i];
    if (!agree_on_numbers(*own.strings, *attribute.strings)) edits.is_everything = true;
    own.strings = attribute.strings;
    const Domain domain = attribute.info.domain;
    own.copy.catch_up(attribute.values, store.table(domain).slots,
                      [&](std::uint32_t row, const std::byte* old) {
                        if (old) note_row(store, domain, row, edits);
                      });
  }
}

Edits EditWatch::catch_up(const Store& store, std::span<const Attribute* const> attributes) {
  Edits edits;
  const bool is_first = attributes_.empty();
  watch_topology(store, edits);
  watch_attributes(store, attributes, edits);
  note_materials(*materials_, *store.materials, edits);
  materials_ = store.materials;
  if (is_first) return edits;

  const Adjacency& adjacency = store.adjacency();
  edits.points.for_each([&](std::uint32_t point) {
    if (!store.points.is_alive(point)) return;
    adjacency.for_each(point, [&](std::uint32_t vertex) {
      edits.reshaped.set(store.vertex_primitives[vertex], true);
    });
  });
  return edits;
}

}  // namespace kiln::impl
