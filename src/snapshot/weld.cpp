// Corners of a point share a render vertex where all the compiled attributes agree. Only the
// corners on one point are ever compared, so no hash table is needed: count each point's variants,
// sum the counts, and then number them.

#include "snapshot/weld.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

/// A point with more variants than this is sorted, so that the tip of a huge cone is not quadratic.
constexpr std::uint32_t most_searched = 16;
constexpr std::uint32_t crowded = no_slot;

template <class Bits>
int compare_components(const std::byte* a, const std::byte* b, std::size_t count, bool is_real) {
  const auto load = [&](const std::byte* row, std::size_t i) {
    Bits bits;
    std::memcpy(&bits, row + i * sizeof(Bits), sizeof(Bits));
    return is_real && Bits(bits << 1) == 0 ? 0 : bits;
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (load(a, i) != load(b, i)) return load(a, i) < load(b, i) ? -1 : 1;
  }
  return 0;
}

}  // namespace

int Weld::compare(std::uint32_t a, std::uint32_t b) const {
  for (const Key& key : keys_) {
    const std::size_t stride = key.words * sizeof(std::uint32_t);
    const std::byte* row_a = key.rows + (key.row_of ? key.row_of[a] : a) * stride;
    const std::byte* row_b = key.rows + (key.row_of ? key.row_of[b] : b) * stride;
    const bool real = is_real(key.storage);
    const int order = component_bytes(key.storage) == 4
                          ? compare_components<std::uint32_t>(row_a, row_b, key.words, real)
                          : compare_components<std::uint64_t>(row_a, row_b, key.words / 2, real);
    if (order != 0) return order;
  }
  return 0;
}

/// Leaves each point's count in `firsts_`, and their sum over each chunk in `chunk_totals_`.
template <class Same>
void Weld::count_variants(const Store& store, const Same& same) {
  const Adjacency& adjacency = store.adjacency();
  const auto count = [&](std::uint32_t point) {
    const std::uint32_t first = adjacency.first(point);
    if (first == no_slot) return 0U;
    std::uint32_t other = keys_.empty() ? no_slot : adjacency.next(first);
    while (other != no_slot && same(first, other)) other = adjacency.next(other);
    if (other == no_slot) return 1U;

    std::array<std::uint32_t, most_searched> seen;
    std::uint32_t found = 0;
    for (std::uint32_t v = first; v != no_slot; v = adjacency.next(v)) {
      std::uint32_t variant = 0;
      while (variant < found && !same(seen[variant], v)) ++variant;
      if (variant == most_searched) return crowded;
      if (variant == found) seen[found++] = v;
      variants_[v] = variant;
    }
    return found;
  };
  parallel_chunks(store.points.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::uint32_t total = 0;
    for (std::uint32_t point = begin; point < end; ++point) {
      const std::uint32_t found = count(point);
      firsts_[point] = found;
      total = found == crowded || total == crowded ? crowded : total + found;
    }
    chunk_totals_[begin / default_grain] = total;
  });

  for (std::size_t chunk = 0; chunk < chunk_totals_.size(); ++chunk) {
    if (chunk_totals_[chunk] != crowded) continue;
    chunk_totals_[chunk] = 0;
    const std::size_t end = std::min<std::size_t>((chunk + 1) * default_grain, store.points.slots);
    for (auto point = static_cast<std::uint32_t>(chunk * default_grain); point < end; ++point) {
      if (firsts_[point] == crowded) firsts_[point] = count_by_sorting(adjacency, point);
      chunk_totals_[chunk] += firsts_[point];
    }
  }
}

std::uint32_t Weld::count_by_sorting(const Adjacency& adjacency, std::uint32_t point) {
  sorted_.clear();
  adjacency.for_each(point, [&](std::uint32_t vertex) { sorted_.push_back(vertex); });
  std::sort(sorted_.begin(), sorted_.end(),
            [&](std::uint32_t a, std::uint32_t b) { return compare(a, b) < 0; });
  std::uint32_t variant = 0;
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    if (i > 0 && compare(sorted_[i - 1], sorted_[i]) != 0) ++variant;
    variants_[sorted_[i]] = variant;
  }
  return variant + 1;
}

void Weld::number(const Store& store) {
  std::uint32_t total = 0;
  for (std::uint32_t& chunk : chunk_totals_) total += std::exchange(chunk, total);
  firsts_[store.points.slots] = total;
  resize_for_overwrite(points_, total);
  resize_for_overwrite(vertices_, total);

  const Adjacency& adjacency = store.adjacency();
  parallel_chunks(store.points.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    std::uint32_t first = chunk_totals_[begin / default_grain];
    for (std::uint32_t point = begin; point < end; ++point) {
      const std::uint32_t count = std::exchange(firsts_[point], first);
      if (count == 1) {
        points_[first] = point;
        vertices_[first] = adjacency.first(point);
      } else {
        adjacency.for_each(point, [&](std::uint32_t vertex) {
          KILN_ASSERT(variants_[vertex] < count);
          points_[first + variants_[vertex]] = point;
          vertices_[first + variants_[vertex]] = vertex;
        });
      }
      first += count;
    }
  });
}

bool Weld::holds_at(const Adjacency& adjacency, std::uint32_t point) const {
  const auto own =
      vertices().subspan(firsts_[point], firsts_[std::size_t{point} + 1] - firsts_[point]);
  // A crowded point's render vertices are in the order of their values.
  const bool is_sorted = own.size() > most_searched;
  for (std::size_t i = 1; i < own.size(); ++i) {
    if (is_sorted && compare(own[i - 1], own[i]) >= 0) return false;
    for (std::size_t earlier = 0; !is_sorted && earlier < i; ++earlier) {
      if (compare(own[earlier], own[i]) == 0) return false;
    }
  }
  for (std::uint32_t v = adjacency.first(point); v != no_slot; v = adjacency.next(v)) {
    const std::uint32_t shared = vertices_[render_vertex(v, point)];
    if (v != shared && compare(v, shared) != 0) return false;
  }
  return true;
}

void Weld::set_keys(const Store& store, std::span<const Attribute* const> attributes) {
  keys_.clear();
  for (const Attribute* attribute : attributes) {
    const Domain domain = attribute->info.domain;
    if (domain != Domain::vertex && domain != Domain::primitive) continue;
    keys_.push_back({attribute->values.row(0),
                     domain == Domain::primitive ? store.vertex_primitives.data() : nullptr,
                     static_cast<std::uint32_t>(attribute->values.stride() / sizeof(std::uint32_t)),
                     attribute->info.type.storage});
  }
}

void Weld::run(const Store& store, std::span<const Attribute* const> attributes) {
  set_keys(store, attributes);
  resize_for_overwrite(firsts_, std::size_t{store.points.slots} + 1);
  resize_for_overwrite(variants_, keys_.empty() ? 0 : store.vertices.slots);
  chunk_totals_.resize(chunk_count(store.points.slots, default_grain));

  if (keys_.size() == 1 && keys_[0].words == 2 && !keys_[0].row_of) {
    // Corner UVs alone are the usual case, and one comparison of eight bytes mostly settles them.
    const std::byte* rows = keys_[0].rows;
    count_variants(store, [&, rows](std::size_t a, std::size_t b) {
      return std::memcmp(rows + a * 8, rows + b * 8, 8) == 0 ||
             compare(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)) == 0;
    });
  } else {
    count_variants(store, [&](std::uint32_t a, std::uint32_t b) { return compare(a, b) == 0; });
  }
  number(store);
}

}  // namespace kiln::impl
