#pragma once

// Queries and edits round one edge or face, for interactive tools. Once the adjacency is built,
// their cost does not depend on the size of the mesh. An edge is named by a vertex that starts it;
// the last vertex of a polyline throws `invalid_argument`. Attributes and groups are carried.

#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

/// The edges that run straight on from this one, in order and with it: through points where four
/// polygons meet, or along a border.
KILN_API std::vector<VertexId> edge_loop(const Detail& detail, VertexId edge);
/// The edges that face this one across a strip of quads, in order and with it.
KILN_API std::vector<VertexId> edge_ring(const Detail& detail, VertexId edge);

/// Adds a point at a fraction `t` of the way along the edge, to every primitive that has the edge.
/// Those keep their handles.
KILN_API PointId split_edge(Detail& detail, VertexId edge, float t = 0.5F);
/// Merges the edge's end into its start, which moves to `t` of the way along and is returned.
/// Primitives that are left with too few corners go.
KILN_API PointId collapse_edge(Detail& detail, VertexId edge, float t = 0.5F);
/// Turns an edge on to the next corner of each of its two polygons, which are replaced, and returns
/// it. Throws `invalid_argument` if it has no `opposite`, or the new edge exists.
KILN_API VertexId flip_edge(Detail& detail, VertexId edge);
/// Replaces a polygon by two, and returns the new edge from `from` to `to`. Throws
/// `invalid_argument` unless they are corners of one polygon, and not neighbours.
KILN_API VertexId split_face(Detail& detail, VertexId from, VertexId to);

struct SoftSelectOptions {
  Selection group{};  ///< The points that get the full weight.
  float radius = 1;
  /// Reach only points that edges lead to within the radius, at a cost that follows the result.
  /// Otherwise every point is looked at.
  bool connected = true;

  KILN_API void describe(OptionList& list);
};

struct WeightedPoint {
  PointId point;
  float weight = 0;
};

/// The points within a radius of a selection, in slot order. Weights fall smoothly from 1 to 0 with
/// the straight distance to the nearest selected point.
KILN_API std::vector<WeightedPoint> soft_select(const Detail& detail,
                                                const SoftSelectOptions& options);

}  // namespace kiln
