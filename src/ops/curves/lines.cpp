// From edges to short polylines, and from those to long ones.

#include <map>

#include <kiln/ops/curves.hpp>

#include "base/options.hpp"
#include "geo/store/edges.hpp"
#include "ops/curves/curve.hpp"
#include "ops/topology/outlines.hpp"
#include "spatial/point_grid.hpp"

namespace kiln {
namespace impl {
namespace {

/// Line i has the ends 2i, its start, and 2i + 1.
std::uint32_t vertex_at_end(const Store& store, const Selected& lines, std::uint32_t end) {
  const Corners run = store.corners[lines[end / 2]];
  return end % 2 == 0 ? run.first : run.end() - 1;
}

/// For each end, the one other that it meets, or `no_slot`.
std::vector<std::uint32_t> pair_ends(const Store& store, const Selected& lines,
                                     std::optional<float> distance) {
  const auto count = static_cast<std::uint32_t>(2 * lines.size());
  const Eigen::AlignedBox3d bounds = bounds_of(store, points_of(store, lines));
  PointGrid grid(distance ? *distance : 1e-5 * bounds.diagonal().norm(), bounds, count);
  std::map<std::uint32_t, std::vector<std::uint32_t>> meetings;  // By their first ends.
  for (std::uint32_t end = 0; end < count; ++end) {
    const Vec3& place = store.vertex_position(vertex_at_end(store, lines, end));
    if (!place.allFinite()) continue;
    const std::uint32_t first = grid.find(place);
    if (first == no_slot) grid.insert(place, end);
    meetings[first == no_slot ? end : first].push_back(end);
  }
  std::vector<std::uint32_t> partners(count, no_slot);
  for (const auto& [first, ends] : meetings) {
    if (ends.size() != 2) continue;
    partners[ends[0]] = ends[1];
    partners[ends[1]] = ends[0];
  }
  return partners;
}

/// The end by which each line of a chain is entered, in order. The given line keeps its direction.
std::vector<std::uint32_t> chain_through(const std::vector<std::uint32_t>& partners,
                                         std::uint32_t line) {
  std::uint32_t first = 2 * line;
  while (partners[first] != no_slot) {
    first = partners[first] ^ 1;
    if (first == 2 * line) break;  // It is a loop.
  }
  std::vector<std::uint32_t> entries{first};
  for (std::uint32_t next = partners[first ^ 1]; next != no_slot && next != first;
       next = partners[next ^ 1])
    entries.push_back(next);
  return entries;
}

}  // namespace
}  // namespace impl

void EdgesToLinesOptions::describe(OptionList& list) {
  list.group(group, "Edges");
  list.flag(keep_primitives, "keep-primitives", "Keep the old primitives too");
  impl::list_new_group(list, new_group);
}

Made edges_to_lines(Detail& detail, const EdgesToLinesOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Links edges;
  for (const std::uint32_t edge : Selected(store, options.group, ElementKind::edge)) {
    const Link link{store.vertex_points[edge], edge_end(store, edge), edge};
    if (link.to != no_slot && link.to != link.from) edges.push_back(link);
  }
  std::ranges::sort(edges, {}, [](const Link& edge) { return std::pair(edge.key(), edge.tag); });
  const auto is_same_edge = [](const Link& a, const Link& b) { return a.key() == b.key(); };
  edges.erase(std::unique(edges.begin(), edges.end(), is_same_edge), edges.end());
  std::ranges::sort(edges, {}, &Link::tag);

  EditBuilder builder(store);
  for (const Link& edge : edges) {
    builder.add_corner(edge.tag);
    builder.add_corner(store.corners_around(edge.tag).next(edge.tag));
    builder.end_primitive(store.vertex_primitives[edge.tag], true);
  }
  const Selected old = options.keep_primitives ? Selected() : Selected(all_of(store.primitives));
  const Added added = replace_curves(store, builder.edit, old, options.new_group);
  return {added.points, added.primitives};
}

void JoinOptions::describe(OptionList& list) {
  list.group(group, "Polylines");
  list.add(distance, "distance", "D", "How near two ends must be; if not given, 1e-5 of the size",
           impl::from_zero);
  list.flag(open, "open", "Leave a loop as a polyline that ends where it starts");
  impl::list_new_group(list, new_group);
}

Made join(Detail& detail, const JoinOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected lines =
      Selected(store, options.group, Domain::primitive).where([&](std::uint32_t slot) {
        return store.corners[slot].open;
      });
  const std::vector<std::uint32_t> partners = pair_ends(store, lines, options.distance);

  EditBuilder builder(store);
  SlotSet joined;
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    const bool meets_another =
        partners[2 * std::size_t{line}] != no_slot || partners[2 * line + 1] != no_slot;
    if (joined.contains(lines[line]) || !meets_another) continue;
    const std::vector<std::uint32_t> entries = chain_through(partners, line);
    // Each line gives all its corners but the one that it is left by, which the next one has.
    std::vector<std::uint32_t> vertices;
    for (const std::uint32_t entry : entries) {
      const Corners run = store.corners[lines[entry / 2]];
      for (std::uint32_t i = 0; i + 1 < run.count(); ++i)
        vertices.push_back(entry % 2 == 0 ? run.first + i : run.end() - 1 - i);
      joined.set(lines[entry / 2], true);
    }
    const bool is_loop = partners[entries[0]] != no_slot && vertices.size() >= 3;
    const bool is_polygon = is_loop && !options.open;
    if (!is_polygon)
      vertices.push_back(is_loop ? vertices[0] : vertex_at_end(store, lines, entries.back() ^ 1));
    for (const std::uint32_t vertex : vertices) builder.add_corner(vertex);
    builder.end_primitive(lines[line], !is_polygon);
  }
  const Added added =
      replace_curves(store, builder.edit, Selected(std::move(joined)), options.new_group);
  return {added.points, added.primitives};
}

}  // namespace kiln
