#include <deque>

#include <kiln/ops/tidy.hpp>

#include "base/disjoint_sets.hpp"
#include "geo/edges.hpp"
#include "geo/edit_builder.hpp"
#include "ops/face_normals.hpp"
#include "ops/replace_faces.hpp"
#include "ops/support.hpp"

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

Made dissolve(Detail& detail, const DissolveOptions& options) {
  using namespace impl;
  require(options.max_angle_degrees >= 0 && options.max_angle_degrees <= 180, "max angle",
          "0 to 180", options.max_angle_degrees);
  Store& store = store_of(detail);
  const Selected joins =
      Selected(store, options.group, ElementKind::edge).where([&](std::uint32_t edge) {
        return opposite_edge(store, edge) != no_slot;
      });
  const FaceNormals normals(
      store, Selected(convert(store, joins.members(), ElementKind::edge, ElementKind::primitive)));
  const Selected edges = joins.where([&](std::uint32_t edge) {
    return !normals.differ(edge, opposite_edge(store, edge), options.max_angle_degrees);
  });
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
