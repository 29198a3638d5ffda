// Each round blends every element with its neighbours, by the routine that carries attributes
// through edits. So normals stay unit length, and rotations blend as rotations.

#include <cstring>

#include <kiln/ops/attributes.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/store/edges.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

/// Each of a crowd is blended with all the others, which takes the square of their number.
void check_crowd(std::size_t count, std::string_view what) {
  constexpr std::size_t most = 4096;
  if (count > most)
    fail(ErrorCode::limit_exceeded, "{} {} are past the limit of {}", count, what, most);
}

/// Points are next to those that an edge leads to, and primitives to those across an edge. A vertex
/// is next to the others on its point, and to the two beside it in its primitive.
void list_blur_neighbours(const Store& store, Domain domain, std::uint32_t slot,
                          std::vector<std::uint32_t>& found) {
  found.clear();
  const auto add_beside = [&](std::uint32_t vertex) {
    const Corners run = store.corners_around(vertex);
    for (const std::uint32_t other : {run.previous(vertex), run.next(vertex)}) {
      if (other != no_slot) found.push_back(store.row_of(other, domain));
    }
  };
  if (domain == Domain::point) {
    store.adjacency().for_each(slot, add_beside);
  } else if (domain == Domain::vertex) {
    add_beside(slot);
    const std::size_t before = found.size();
    store.adjacency().for_each(store.vertex_points[slot],
                               [&](std::uint32_t vertex) { found.push_back(vertex); });
    check_crowd(found.size() - before, "vertices on a point");
  } else if (const Corners run = store.corners[slot]; !run.open) {
    for (std::uint32_t edge = run.first; edge < run.end(); ++edge) {
      const std::size_t before = found.size();
      for_each_twin(store, edge,
                    [&](std::uint32_t twin) { found.push_back(store.vertex_primitives[twin]); });
      check_crowd(found.size() - before + 1, "polygons on an edge");
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  std::erase(found, slot);
}

Origins blur_origins(const Store& store, Domain domain, const Selected& elements, float strength) {
  Origins origins;
  origins.offsets.push_back(0);
  std::vector<std::uint32_t> neighbours;
  for (const std::uint32_t slot : elements) {
    list_blur_neighbours(store, domain, slot, neighbours);
    origins.sources.push_back(slot);
    origins.weights.push_back(neighbours.empty() ? 1 : 1 - strength);
    for (const std::uint32_t neighbour : neighbours) {
      origins.sources.push_back(neighbour);
      origins.weights.push_back(strength / static_cast<float>(neighbours.size()));
    }
    check_slot_count(store.limits, Domain::vertex, origins.sources.size() / 8);
    origins.offsets.push_back(static_cast<std::uint32_t>(origins.sources.size()));
  }
  return origins;
}

}  // namespace
}  // namespace impl

void BlurOptions::describe(OptionList& list) {
  list.group(group, "Elements of the attribute's domain");
  list.add(name, "name", "NAME",
           "The attribute; no point may have over 4,096 of its vertices, nor an edge of its faces");
  list.add(iterations, "iterations", "N", "Rounds", impl::from_zero);
  list.add(strength, "strength", "S", "Of each round", impl::zero_to_one);
}

void blur(Detail& detail, const BlurOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const AttributeInfo info = store.at(options.name).info;
  if (info.type.storage == Storage::string)
    fail(ErrorCode::type_mismatch, "'{}' is {}, and only numbers can be blurred",
         excerpt(info.name), info.type.is_array() ? "an array" : "text");
  if (info.domain == Domain::detail) return;
  const Selected elements(store, options.group, info.domain);
  const Origins origins = blur_origins(store, info.domain, elements, options.strength);

  // The work is done on a copy, so it can be cancelled, and in doubles, so that integers blend too.
  Table work = store.table(info.domain);
  convert_attribute(work, work.at(info.name), {Storage::float64, info.type.size});
  Attribute& values = work.at(info.name);
  const std::size_t stride = values.values.stride();
  Array<std::byte> blended(elements.size() * stride);
  Meter meter(options.progress, options.iterations);
  for (int round = 0; round < options.iterations; ++round) {
    transfer(values, origins, blended.data());
    std::byte* rows = edit_rows(work, values, elements);
    parallel_for(elements.size(), [&](std::uint32_t i) {
      std::memcpy(rows + elements[i] * stride, &blended[i * stride], stride);
    });
    meter.advance(1);
  }

  Table& table = store.table(info.domain);
  std::byte* rows = edit_rows(table, table.at(info.name), elements);
  elements.parallel_for_each([&](std::uint32_t slot) {
    for (int i = 0; i < info.type.size; ++i) {
      const double value = read_number(values, slot, i);
      write_number(info.type, rows, slot, i,
                   is_real(info.type.storage) ? value : std::round(value));
    }
  });
  if (info.name == standard::position) surface_changed(store, Change::moved, elements);
}

}  // namespace kiln
