#include <deque>

#include <kiln/ops/tidy.hpp>

#include "base/disjoint_sets.hpp"
#include "base/options.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/surface/face_normals.hpp"
#include "ops/topology/replace_faces.hpp"

namespace kiln {
namespace impl {
namespace {

/// The edges round the faces that `crossed` joins into a tree, less those of `dissolved` that are
/// left dangling inside. Any others that remain are bridges to holes.
std::deque<std::uint32_t> walk_region(const Store& store, std::uint32_t start,
                                      const SlotSet& crossed, const Selected& dissolved) {
  const auto cancels = [&](std::uint32_t a, std::uint32_t b) {
    return dissolved.contains(a) && opposite_edge(store, a) == b;
  };
  std::deque<std::uint32_t> outline;
  std::uint32_t edge = start;
  do {
    if (crossed.contains(edge)) {
      edge = opposite_edge(store, edge);
    } else if (!outline.empty() && cancels(edge, outline.back())) {
      outline.pop_back();
    } else {
      outline.push_back(edge);
    }
    edge = store.corners_around(edge).next(edge);
  } while (edge != start);
  while (outline.size() > 1 && cancels(outline.front(), outline.back())) {
    outline.pop_front();
    outline.pop_back();
  }
  return outline;
}

}  // namespace
}  // namespace impl

void DissolveOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Edges");
  list.add(max_angle_degrees, "max-angle", "DEGREES", "Keep edges that are sharper", up_to_180);
  list_new_group(list, new_group);
}

Made dissolve(Detail& detail, const DissolveOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected chosen(store, options.group, ElementKind::edge);
  const Selected edges(EdgesByAngle(store, chosen, options.max_angle_degrees).soft);
  const Selected faces(convert(store, edges.members(), ElementKind::edge, ElementKind::primitive));

  DisjointSets regions(faces.size());
  SlotSet crossed;
  for (const std::uint32_t edge : edges) {
    const std::uint32_t twin = opposite_edge(store, edge);
    if (!regions.join(faces.index_of(store.vertex_primitives[edge]),
                      faces.index_of(store.vertex_primitives[twin])))
      continue;
    crossed.set(edge, true);
    crossed.set(twin, true);
  }
  EditBuilder builder(store);
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    if (regions.find(i) != i) continue;
    const auto outline = walk_region(store, store.corners[faces[i]].first, crossed, edges);
    if (outline.size() < 3) {
      fail(ErrorCode::invalid_argument,
           "nothing would be left of the surface that has primitive {}; select fewer edges",
           faces[i]);
    }
    for (const std::uint32_t edge : outline) builder.add_corner(edge);
    builder.end_primitive(faces[i]);
  }
  return replace_faces(store, std::move(builder.edit), faces, options.new_group);
}

}  // namespace kiln
