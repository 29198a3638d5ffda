#include <kiln/ops/cut.hpp>

#include "base/options.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/topology/edge_cuts.hpp"
#include "ops/topology/edge_paths.hpp"

namespace kiln {
namespace impl {
namespace {

/// Divides a quad into a grid, where opposite edges are cut. Adds the new vertices that start the
/// edges inside it to `inner`.
void add_quad_grid(const Store& store, std::uint32_t quad, const EdgeCuts& cuts,
                   EditBuilder& builder, std::vector<std::uint32_t>& inner) {
  const std::uint32_t first = store.corners[quad].first;
  const std::array sides{cuts.along(first), cuts.along(first + 1), cuts.along(first + 2),
                         cuts.along(first + 3)};
  const std::size_t columns = sides[0].size();
  const std::size_t rows = sides[1].size();
  if (sides[2].size() != columns || sides[3].size() != rows || rows * columns == 1) return;

  std::vector<EdgeCuts::Stop> grid((rows + 1) * (columns + 1));
  const auto at = [&](std::size_t x, std::size_t y) -> auto& {
    return grid[y * (columns + 1) + x];
  };
  for (std::size_t x = 0; x < columns; ++x) {
    at(x, 0) = sides[0][x];
    at(columns - x, rows) = sides[2][x];
  }
  for (std::size_t y = 0; y < rows; ++y) {
    at(columns, y) = sides[1][y];
    at(0, rows - y) = sides[3][y];
    for (std::size_t x = 1; x < columns && y > 0; ++x) {
      const float u = sides[0][x].t;
      const float v = sides[1][y].t;
      const Blended sources{{first, (1 - u) * (1 - v)},
                            {first + 1, u * (1 - v)},
                            {first + 2, u * v},
                            {first + 3, (1 - u) * v}};
      Vec3d position = Vec3d::Zero();
      double total = 0;
      for (const auto& [vertex, weight] : sources.all()) {
        position += weight * store.vertex_position(vertex).cast<double>();
        total += weight;
      }
      at(x, y) = {builder.add_point_like((position / total).cast<float>(), sources), sources};
    }
  }
  for (std::size_t y = 0; y < rows; ++y) {
    for (std::size_t x = 0; x < columns; ++x) {
      for (const auto& [corner, is_inner] : {std::pair(&at(x, y), y > 0),
                                             {&at(x + 1, y), x + 1 < columns},
                                             {&at(x + 1, y + 1), y + 1 < rows},
                                             {&at(x, y + 1), x > 0}}) {
        if (is_inner) inner.push_back(builder.edit.vertices.size());
        builder.add_corner(corner->point, corner->sources);
      }
      builder.end_primitive(quad);
    }
  }
  builder.edit.removed_primitives.push_back(quad);
}

}  // namespace
}  // namespace impl

void LoopCutOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Edges; the ring through each is cut");
  list.add(cuts, "cuts", "N", "Loops in each ring", {.range = {1, 1000}});
  list.add(position, "position", "T",
           "Where their middle lies, from the edge's lower-numbered point",
           {.range = Range::strictly_between(0, 1)});
  list_new_group(list, new_group, "A group for the edges of the new loops");
}

Made loop_cut(Detail& detail, const LoopCutOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  std::vector<RingEdge> rings;
  SlotSet seen;
  SlotSet quads;
  for (const std::uint32_t edge : Selected(store, options.group, ElementKind::edge)) {
    if (seen.contains(edge)) continue;
    const bool is_backward = store.vertex_points[edge] > edge_end(store, edge);
    for (const RingEdge& each : ring_through(store, edge)) {
      rings.push_back({each.edge, each.is_reversed != is_backward});
      for_each_edge_between(store, store.vertex_points[each.edge], edge_end(store, each.edge),
                            [&](std::uint32_t twin) {
                              const Corners run = store.corners_around(twin);
                              seen.set(twin, true);
                              if (run.count() == 4 && !run.open)
                                quads.set(store.vertex_primitives[twin], true);
                            });
    }
  }
  const auto parts = static_cast<std::size_t>(options.cuts) + 1;
  std::size_t vertex_count = store.vertices.slots;
  quads.for_each([&](std::uint32_t quad) {
    const std::uint32_t first = store.corners[quad].first;
    vertex_count += 4 * (seen.contains(first) ? parts : 1) * (seen.contains(first + 1) ? parts : 1);
  });
  check_slot_count(store.limits, Domain::vertex, vertex_count);

  EditBuilder builder(store);
  EdgeCuts cuts(store, builder);
  const double reach = std::min(options.position, 1 - options.position);
  for (const auto& [edge, is_reversed] : rings) {
    if (cuts.is_cut(edge)) continue;
    const Vec3d from = store.vertex_position(edge).cast<double>();
    const Vec3d to = store.positions()[edge_end(store, edge)].cast<double>();
    for (int cut = 1; cut <= options.cuts; ++cut) {
      const double forward = options.position + reach * (2.0 * cut / (options.cuts + 1) - 1);
      const double t = is_reversed ? 1 - forward : forward;
      cuts.add(edge, static_cast<float>(t), (from + t * (to - from)).cast<float>());
    }
  }
  std::vector<std::uint32_t> inner;
  quads.for_each([&](std::uint32_t quad) { add_quad_grid(store, quad, cuts, builder, inner); });
  cuts.mend_neighbours();
  const Added added = apply(store, builder.edit);
  SlotSet loops;
  for (const std::uint32_t vertex : inner) loops.set(added.first_vertex + vertex, true);
  name_group(store.vertices, options.new_group, std::move(loops), Role::edge);
  return {added.points, added.primitives};
}

}  // namespace kiln
