// The edits of single edges, as steps that work through a selection.

#include <set>

#include <kiln/ops/edges.hpp>

#include "geo/edit/all_or_nothing.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "graph/steps/built_in.hpp"
#include "ops/model/edge_fraction.hpp"

namespace kiln::impl {
namespace {

constexpr OptionTerms required_selection{.is_required = true, .syntax = OptionSyntax::selection};

struct EdgesStep {
  void describe(OptionList& list) {
    list.add(group, "group", "PATTERN", "Edges, such as p3-4", required_selection);
  }

  Selection group;
};

struct EdgePlaceStep : EdgesStep {
  void describe(OptionList& list) {
    EdgesStep::describe(list);
    fraction.describe(list);
  }

  EdgeFraction fraction;
};

/// Calls `edit(edge, is_upward)` once for each selected edge, all or nothing. `is_upward` says that
/// it runs from the lower-numbered point. An edit replaces vertices, so each edge is found again by
/// its points, and is passed over if an earlier edit took it away.
template <class EditEdge>
void edit_each_edge(Detail& detail, const Selection& group, const EditEdge& edit) {
  Store& store = store_of(detail);
  std::set<std::pair<std::uint32_t, std::uint32_t>> ends;
  for (const std::uint32_t edge : Selected(store, group, ElementKind::edge)) {
    const std::uint32_t end = edge_end(store, edge);
    if (end != no_slot) ends.insert(std::minmax(store.vertex_points[edge], end));
  }
  const auto edit_all = [&] {
    for (const auto& [low, high] : ends) {
      if (!store.points.is_alive(low) || !store.points.is_alive(high)) continue;
      std::uint32_t first = no_slot;
      for_each_edge_between(store, low, high,
                            [&](std::uint32_t edge) { first = std::min(first, edge); });
      if (first != no_slot) edit(store.vertex_id(first), store.vertex_points[first] == low);
    }
  };
  // One edit is all or nothing by itself, and so costs no copy of the columns.
  if (ends.size() > 1) return all_or_nothing(store, edit_all);
  edit_all();
}

struct EditedPoints {
  StepResults results() const { return {{"points", "One for each edge", Elements(points)}}; }

  std::vector<PointId> points;
};

template <PointId (*EditAt)(Detail&, VertexId, float)>
EditedPoints edit_edges_at(Detail& detail, const EdgePlaceStep& options) {
  const float t = options.fraction.t;
  EditedPoints result;
  edit_each_edge(detail, options.group, [&](VertexId edge, bool is_upward) {
    result.points.push_back(EditAt(detail, edge, is_upward ? t : 1 - t));
  });
  std::erase_if(result.points, [&](PointId point) { return !detail.contains(point); });
  return result;
}

std::size_t flip_edges(Detail& detail, const EdgesStep& options) {
  std::size_t count = 0;
  edit_each_edge(detail, options.group, [&](VertexId edge, bool /*is_upward*/) {
    flip_edge(detail, edge);
    ++count;
  });
  return count;
}

struct SplitFaceStep {
  void describe(OptionList& list) {
    list.add(group, "group", "PATTERN", "Two points of one polygon", required_selection);
  }

  Selection group;
};

struct FoundEdges {
  StepResults results() const {
    return {{"edges", "The vertices that start the edges", Elements(edges)}};
  }

  std::vector<VertexId> edges;
};

FoundEdges split_face_between(Detail& detail, const SplitFaceStep& options) {
  const std::vector<PointId> points = select_points(detail, options.group);
  require(points.size() == 2, "the count of selected points", "2", points.size());
  for (const VertexId from : detail.vertices(points[0])) {
    for (const VertexId to : detail.vertices(detail.primitive(from))) {
      if (detail.point(to) == points[1]) return {{split_face(detail, from, to)}};
    }
  }
  fail(ErrorCode::invalid_argument, "no polygon has both point {} and point {}", points[0].slot,
       points[1].slot);
}

struct EdgePathStep : EdgesStep {
  void describe(OptionList& list) {
    EdgesStep::describe(list);
    list_new_group(list, new_group, "The edge group to make");
  }

  std::string new_group = "edges";
};

template <std::vector<VertexId> (*Follow)(const Detail&, VertexId)>
FoundEdges group_edge_paths(Detail& detail, const EdgePathStep& options) {
  Store& store = store_of(detail);
  SlotSet found;
  for (const std::uint32_t edge : Selected(store, options.group, ElementKind::edge)) {
    if (found.contains(edge) || edge_end(store, edge) == no_slot) continue;
    for (const VertexId each : Follow(detail, store.vertex_id(edge))) found.set(each.slot, true);
  }
  const SlotSet with_twins = convert(store, found, ElementKind::edge, ElementKind::edge);
  FoundEdges result;
  with_twins.for_each([&](std::uint32_t edge) { result.edges.push_back(store.vertex_id(edge)); });
  name_group(store.vertices, options.new_group, with_twins, Role::edge);
  return result;
}

}  // namespace

void add_edge_steps(Section section) {
  section.add({"split-edge", "Adds a point on each edge.",
               "box split-edge --group p0-1 --position 0.25 save box.obj"},
              edit_edges_at<split_edge>);
  section.add({"collapse-edge", "Merges the two ends of each edge.",
               "box collapse-edge --group p0-1 save wedge.obj"},
              edit_edges_at<collapse_edge>);
  section.add({"flip-edge", "Turns each edge on to the next corners of its two polygons.",
               "grid flip-edge --group p12-13 save grid.obj"},
              flip_edges);
  section.add({"split-face", "Divides a polygon by an edge between two of its points.",
               "grid split-face --group '0 12' save grid.obj"},
              split_face_between);
  section.add({"edge-loop", "Groups the edges that run straight on from these.",
               "torus edge-loop --group p0-1 --new-group loop bevel --group loop --width 0.01 save "
               "ring.obj"},
              group_edge_paths<edge_loop>);
  section.add(
      {"edge-ring", "Groups the edges that face these across strips of quads.",
       "torus edge-ring --group p0-1 --new-group ring split-edge --group ring save ring.obj"},
      group_edge_paths<edge_ring>);
}

}  // namespace kiln::impl
