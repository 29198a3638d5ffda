// Divides one triangle along the segments in which other triangles touch it.
//
// The segments and the triangle's three edges are drawn in its plane, and the faces of that drawing
// are the pieces. This is the arrangement of segments of de Berg et al., "Computational Geometry",
// chapter 2, built in five stages:
//
//   1. sort_points      merges equal points, and numbers them in order
//   2. add_crossings    adds a point wherever two segments cross
//   3. split_segments   cuts each segment at the points on it, into edges that meet only at ends
//   4. link_half_edges  gives each side of an edge the next one round the face on its left
//   5. trace_pieces     follows those links round each face
//
// Points are exact, so "equal", "on" and "left of" are never in doubt. They are numbered by x, then
// y, then z, which does two jobs: the points on a segment are all numbered between its ends, and
// the points numbered above any point fill just one half of the plane round it.
//
// A loop that touches nothing else, as where a peg passes through the middle of the triangle, is
// traced twice: counter-clockwise as a piece, and clockwise as a hole in the piece round it. The
// hole is a Piece of its own, which `rejoin` later bridges to its outline.

#include "ops/hard_surface/boolean/arrangement.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "base/assert.hpp"

namespace kiln::impl::csg {
namespace {

constexpr int no_border = -1;

/// Between two numbered points.
struct DrawnSegment {
  std::uint32_t low() const { return std::min(from, to); }
  std::uint32_t high() const { return std::max(from, to); }
  bool is_border() const { return border != no_border; }

  std::uint32_t from;
  std::uint32_t to;
  Along along;
  int border = no_border;  // Which of the triangle's edges it is. Edge i starts at corner i.
};

/// Points and segments in the triangle's plane, seen so that the triangle is counter-clockwise.
struct Drawing {
  /// Rounding keeps points in order, so this holds the rounded form of any point on the segment.
  Box3 bounds_of(const DrawnSegment& segment) const {
    return Box3(points[segment.from].rounded).extend(points[segment.to].rounded);
  }
  /// 1 if the point is left of the segment's line, -1 if it is right, and 0 if it is on it.
  int side_of(const DrawnSegment& line, std::uint32_t point) const {
    if (point == line.from || point == line.to) return 0;
    return view.turn(points[line.from], points[line.to], points[point]);
  }
  /// Whether a segment's ends are strictly on opposite sides of another's line.
  bool straddles(const DrawnSegment& segment, const DrawnSegment& line) const {
    return side_of(line, segment.from) * side_of(line, segment.to) < 0;
  }

  FlatView view;
  std::vector<ExactPoint> points;
  std::vector<DrawnSegment> segments;
};

/// One side of an edge, with its face on the left.
struct HalfEdge {
  std::uint32_t from;
  std::uint32_t to;
  Along along = Along::nothing;
  bool is_outside = false;  // Its face is all that lies outside the triangle.
  std::size_t next = 0;     // Round that face.
};

struct PlanarGraph {
  /// The two halves of an edge are stored as a pair.
  static std::size_t twin_of(std::size_t half_edge) { return half_edge ^ 1; }

  std::vector<HalfEdge> half_edges;
  std::vector<std::bitset<3>> borders_at;  // By point: the triangle's edges that it lies on.
};

Drawing draw_contacts(const Corners3& corners, std::span<const Contact* const> contacts) {
  Drawing drawing{FlatView::facing(corners)};
  KILN_ASSERT(drawing.view.way != 0);
  for (std::uint32_t i = 0; i < 3; ++i) {
    drawing.points.emplace_back(corners[i]);
    drawing.segments.push_back({i, (i + 1) % 3, Along::nothing, static_cast<int>(i)});
  }
  for (const Contact* contact : contacts) {
    const auto first = static_cast<std::uint32_t>(drawing.points.size());
    drawing.points.insert(drawing.points.end(), contact->ends.begin(), contact->ends.end());
    drawing.segments.push_back({first, first + 1, contact->is_seam ? Along::seam : Along::contact});
  }
  return drawing;
}

/// Leaves the points distinct and in order, and the segments in the order of their lower ends. A
/// contact that is a single point loses its segment, but its point stays and may split an edge.
void sort_points(Drawing& drawing) {
  std::vector<ExactPoint>& points = drawing.points;
  std::vector<std::uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, [&](std::uint32_t a, std::uint32_t b) { return compare(points[a], points[b]) < 0; });

  std::vector<ExactPoint> distinct;
  distinct.reserve(order.size());
  std::vector<std::uint32_t> new_numbers(order.size());
  for (const std::uint32_t old : order) {
    const bool is_new = distinct.empty() || compare(distinct.back(), points[old]) != 0;
    if (is_new) distinct.push_back(std::move(points[old]));
    new_numbers[old] = static_cast<std::uint32_t>(distinct.size() - 1);
  }
  points = std::move(distinct);

  for (DrawnSegment& segment : drawing.segments) {
    segment.from = new_numbers[segment.from];
    segment.to = new_numbers[segment.to];
  }
  std::erase_if(drawing.segments, [](const DrawnSegment& each) { return each.from == each.to; });
  std::ranges::sort(drawing.segments, {}, &DrawnSegment::low);
}

/// Needs sorted points. Returns whether it added any, which then need sorting again.
bool add_crossings(Drawing& drawing) {
  std::vector<ExactPoint>& points = drawing.points;
  const std::size_t count_before = points.size();
  const auto end = drawing.segments.end();
  for (auto a = drawing.segments.begin(); a != end; ++a) {
    // Contacts lie within the triangle, so they can end on its border but never cross it.
    if (a->is_border()) continue;
    const Box3 bounds = drawing.bounds_of(*a);
    // A segment that starts at or after this one's end cannot cross it, nor can any later one.
    for (auto b = a + 1; b != end && b->low() < a->high(); ++b) {
      if (b->is_border() || !bounds.intersects(drawing.bounds_of(*b))) continue;
      if (!drawing.straddles(*a, *b) || !drawing.straddles(*b, *a)) continue;
      points.push_back(
          drawing.view.crossing(points[a->from], points[a->to], points[b->from], points[b->to]));
    }
  }
  return points.size() > count_before;
}

/// Needs sorted points, with every crossing among them. The half-edges are not linked yet.
PlanarGraph split_segments(const Drawing& drawing) {
  PlanarGraph graph;
  graph.borders_at.resize(drawing.points.size());
  std::vector<DrawnSegment> edges;
  for (const DrawnSegment& segment : drawing.segments) {
    const Box3 bounds = drawing.bounds_of(segment);
    const bool runs_upward = segment.from < segment.to;
    std::uint32_t last = segment.low();
    for (std::uint32_t point = segment.low(); point <= segment.high(); ++point) {
      const bool is_on_segment =
          bounds.contains(drawing.points[point].rounded) && drawing.side_of(segment, point) == 0;
      if (!is_on_segment) continue;
      if (segment.is_border()) graph.borders_at[point].set(segment.border);
      if (point == last) continue;
      // Each part runs the way that its segment did, so the triangle stays on a border's left.
      edges.push_back(
          {runs_upward ? last : point, runs_upward ? point : last, segment.along, segment.border});
      last = point;
    }
    KILN_ASSERT(last == segment.high());
  }

  // Segments that overlap leave edges that coincide, and those become one. A border sorts first
  // among them, so that its direction is the one that is kept.
  std::ranges::sort(edges, {}, [](const DrawnSegment& each) {
    return std::tuple(each.low(), each.high(), -each.border, each.from);
  });
  for (std::size_t i = 0; i < edges.size();) {
    const DrawnSegment& first = edges[i];
    Along along = Along::nothing;
    for (; i < edges.size() && edges[i].low() == first.low() && edges[i].high() == first.high();
         ++i)
      along = std::max(along, edges[i].along);  // A seam outranks a contact.
    graph.half_edges.push_back({first.from, first.to, along});
    graph.half_edges.push_back({first.to, first.from, along, first.is_border()});
  }
  return graph;
}

/// Sets each `next`. To keep its face on the left, a half-edge that arrives at a point goes on by
/// the sharpest left turn: along the one that is next clockwise from its own twin.
void link_half_edges(const Drawing& drawing, PlanarGraph& graph) {
  std::vector<HalfEdge>& halves = graph.half_edges;
  // Sorts by starting point, and then counter-clockwise round it. "Left of" is an order only within
  // a half-plane, so those that lead to lower points come first, and then those to higher ones.
  std::vector<std::size_t> order(halves.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t first, std::size_t second) {
    const HalfEdge& a = halves[first];
    const HalfEdge& b = halves[second];
    if (a.from != b.from) return a.from < b.from;
    const bool a_leads_up = a.to > a.from;
    const bool b_leads_up = b.to > b.from;
    if (a_leads_up != b_leads_up) return b_leads_up;
    const std::vector<ExactPoint>& points = drawing.points;
    return first != second && drawing.view.turn(points[a.from], points[a.to], points[b.to]) > 0;
  });

  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    const std::uint32_t point = halves[order[begin]].from;
    while (end < order.size() && halves[order[end]].from == point) ++end;
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t clockwise = i > begin ? i - 1 : end - 1;
      halves[PlanarGraph::twin_of(order[i])].next = order[clockwise];
    }
  }
}

/// A place just inside the face of a half-edge: at its start, a step along it, and a smaller step
/// toward a corner of the triangle that is on its left. There is one, since the face is inside.
Probe probe_beside(const HalfEdge& edge, const Facet& facet, const Corners3& corners,
                   const Drawing& drawing, const PlanarGraph& graph) {
  Probe probe{facet, {drawing.points[edge.from], drawing.points[edge.to]}};
  const std::bitset<3> borders = graph.borders_at[edge.from] & graph.borders_at[edge.to];
  for (std::size_t border = 0; border < 3; ++border) {
    probe.points[2] = ExactPoint(corners[(border + 2) % 3]);
    // On a border, the opposite corner is known to be on the left.
    const bool is_on_left =
        borders.any() ? borders[border]
                      : drawing.view.turn(probe.points[0], probe.points[1], probe.points[2]) > 0;
    if (is_on_left) break;
  }
  KILN_ASSERT(drawing.view.turn(probe.points[0], probe.points[1], probe.points[2]) > 0);
  return probe;
}

/// The triangle's vertices, with their barycentric weights at a point. On a border only that edge's
/// two ends have any weight. Both have some, however little, because an edge's crease or group is
/// carried to a new edge just if both its old ends are among the sources.
Blended sources_at(const ExactPoint& point, std::bitset<3> borders, const Facet& facet,
                   const Corners3& corners) {
  std::array<Vec3d, 3> offsets;
  Vec3d shares;
  for (int i = 0; i < 3; ++i) {
    offsets[i] = corners[i].cast<double>() - point.near;
    const bool is_on_opposite_edge = borders[(i + 1) % 3];
    shares[i] = is_on_opposite_edge ? 0 : 1;
  }
  const bool is_at_corner = shares.sum() == 1;
  if (!is_at_corner) shares = shares.cwiseProduct(nearest_weights(offsets).cwiseMax(1e-30));
  const Vec3 weights = (shares / shares.sum()).cast<float>();
  const Triangle& vertices = facet.vertices;
  return {{vertices[0], weights[0]}, {vertices[1], weights[1]}, {vertices[2], weights[2]}};
}

void trace_pieces(const Facet& facet, const Corners3& corners, const Drawing& drawing,
                  const PlanarGraph& graph, std::vector<Piece>& pieces) {
  const std::vector<HalfEdge>& halves = graph.half_edges;
  std::vector<bool> is_traced(halves.size());
  for (std::size_t first = 0; first < halves.size(); ++first) {
    if (is_traced[first] || halves[first].is_outside) continue;
    Piece& piece = pieces.emplace_back(
        Piece{facet, {}, probe_beside(halves[first], facet, corners, drawing, graph)});
    for (std::size_t at = first; !is_traced[at]; at = halves[at].next) {
      const HalfEdge& edge = halves[at];
      KILN_ASSERT(!edge.is_outside && halves[edge.next].from == edge.to);
      is_traced[at] = true;
      const ExactPoint& point = drawing.points[edge.from];
      piece.corners.push_back({point.rounded,
                               sources_at(point, graph.borders_at[edge.from], facet, corners),
                               edge.along});
    }
  }
}

}  // namespace

void divide_facet(const Facet& facet, const Corners3& corners,
                  std::span<const Contact* const> contacts, std::vector<Piece>& pieces) {
  Drawing drawing = draw_contacts(corners, contacts);
  sort_points(drawing);
  if (add_crossings(drawing)) sort_points(drawing);
  PlanarGraph graph = split_segments(drawing);
  link_half_edges(drawing, graph);
  trace_pieces(facet, corners, drawing, graph, pieces);
}

}  // namespace kiln::impl::csg
