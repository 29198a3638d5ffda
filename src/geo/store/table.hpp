#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel.hpp"
#include "geo/attributes/attribute.hpp"
#include "geo/store/column.hpp"
#include "geo/store/slot_set.hpp"

namespace kiln::impl {

struct Group {
  Role role = Role::none;
  Shared<SlotSet> members;  // Live slots only.
};

/// One domain of a Detail: which slots are alive, and their attributes and groups.
struct Table {
  explicit Table(Domain table_domain) : domain(table_domain) {}

  /// The same attributes and groups, with no slots.
  Table without_rows() const;

  // ---- Slots ----

  bool has_holes() const { return live != slots; }
  bool is_alive(std::size_t slot) const {
    return slot < slots && (alive[slot / 64] >> (slot % 64) & 1) != 0;
  }
  /// The first live slot at or after `slot`, or `no_slot`.
  std::uint32_t next_alive(std::uint32_t slot) const;

  /// Visits the live slots in [begin, end), which is one plain loop if there are no holes.
  template <class Visit>
  void for_each(std::uint32_t begin, std::uint32_t end, const Visit& visit) const {
    for (std::uint32_t run = begin; run < end;) {
      const std::uint32_t run_end = has_holes() ? end_of_run(run, end) : end;
      for (std::uint32_t slot = run; slot < run_end; ++slot) visit(slot);
      run = run_end < end ? next_alive(run_end) : end;
    }
  }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each(0, slots, visit);
  }
  template <class Visit>
  void parallel_for_each(const Visit& visit) const {
    parallel_chunks(slots, default_grain,
                    [&](std::uint32_t begin, std::uint32_t end) { for_each(begin, end, visit); });
  }

  /// Makes `alive` writable for `rows` slots.
  void own_alive(std::size_t rows);
  /// Flips dead slots to alive, or live ones to dead. Needs `own_alive`.
  void revive(std::uint32_t first, std::uint32_t count) {
    KILN_ASSERT(count == 0 || (first + count <= slots && !is_alive(first)));
    flip(first, count);
    live += count;
  }
  void kill(std::uint32_t first, std::uint32_t count) {
    KILN_ASSERT(count == 0 || (is_alive(first) && is_alive(first + count - 1)));
    flip(first, count);
    live -= count;
  }

  // ---- Attributes ----

  const Attribute* find(std::string_view name) const;
  Attribute* find(std::string_view name);
  /// Throw `not_found`.
  const Attribute& at(std::string_view name) const;
  Attribute& at(std::string_view name);
  /// Adds an attribute whose rows are filled, in place of any with its name.
  Attribute& put(Attribute attribute);
  /// Adds an attribute with its default in every row.
  Attribute& add(Attribute attribute);
  void erase(std::string_view name);
  /// Makes an attribute's rows [begin, end) writable, and returns row 0.
  template <class T = std::byte>
  T* edit(Attribute& attribute, std::uint32_t begin, std::uint32_t end) const {
    attribute.values.own(capacity, slots);
    return reinterpret_cast<T*>(attribute.values.change(begin, end - begin) -
                                begin * attribute.values.stride());
  }

  // ---- Groups ----

  /// Throw `not_found`.
  const Group& group(std::string_view name) const;
  Group& group(std::string_view name);
  /// Returns the group of that name if there is one.
  Group& add_group(std::string_view name, Role role = Role::none);
  void own_groups();
  /// Drops dead slots from every group. Needs `own_groups`.
  void prune_groups();
  /// The same for just these slots, at a cost that does not depend on the size of the groups.
  void leave_groups(std::uint32_t first, std::uint32_t count);

  Domain domain;
  std::uint32_t slots = 0;     ///< Rows in use, holes included.
  std::uint32_t live = 0;      ///< Elements.
  std::uint32_t capacity = 0;  ///< Rows that a column gets when it is made or copied.
  ColumnOf<std::uint64_t> alive;
  std::vector<Attribute> attributes;
  std::map<std::string, Group, std::less<>> groups;

 private:
  /// The first dead slot at or after `slot`, but no more than `limit`.
  std::uint32_t end_of_run(std::uint32_t slot, std::uint32_t limit) const {
    while (slot < limit) {
      const auto run = static_cast<std::uint32_t>(std::countr_one(alive[slot / 64] >> (slot % 64)));
      slot += run;
      if (run == 0 || slot % 64 != 0) break;
    }
    return std::min(slot, limit);
  }

  void flip(std::uint32_t first, std::uint32_t count) {
    while (count > 0) {
      const std::uint32_t bits = std::min(count, 64 - first % 64);
      alive.edit(first / 64) ^= ~std::uint64_t{0} >> (64 - bits) << (first % 64);
      first += bits;
      count -= bits;
    }
  }
};

}  // namespace kiln::impl
