#include "ops/boolean/pieces.hpp"

#include <numeric>

namespace kiln::impl::csg {
namespace {

/// The planar graph of a triangle's border and the contacts on it.
class Arrangement {
 public:
  Arrangement(const Facet& facet, const Corners3& corners, FlatView view)
      : facet_(facet), corners_(corners), view_(view) {
    for (std::uint32_t i = 0; i < 3; ++i) {
      points_.emplace_back(corners[i]);
      segments_.push_back({i, (i + 1) % 3, Along::nothing, static_cast<int>(i)});
    }
  }

  void add(const Contact& contact) {
    const auto first = static_cast<std::uint32_t>(points_.size());
    points_.insert(points_.end(), contact.ends.begin(), contact.ends.end());
    segments_.push_back({first, first + 1, contact.is_seam ? Along::seam : Along::contact});
  }

  void add_pieces(std::vector<Piece>& pieces) {
    put_in_order();
    if (add_crossings()) put_in_order();
    split_segments();
    sort_round_points();
    std::vector<bool> is_walked(sides_.size());
    for (std::size_t first = 0; first < sides_.size(); ++first) {
      if (is_walked[first] || sides_[first].is_outer) continue;
      Piece& piece = pieces.emplace_back(Piece{facet_, {}, probe_beside(sides_[first])});
      for (std::size_t at = first; !is_walked[at]; at = sides_[at].next) {
        is_walked[at] = true;
        piece.corners.push_back(
            {points_[sides_[at].from].rounded, sources_of(sides_[at].from), sides_[at].along});
      }
    }
  }

 private:
  struct Segment {
    std::uint32_t from;
    std::uint32_t to;
    Along along;
    int border = -1;  // The triangle's edge that it is, if any.

    std::uint32_t low() const { return std::min(from, to); }
    std::uint32_t high() const { return std::max(from, to); }
  };
  /// One side of an edge of the graph, with its piece on the left. Twins are made one after the
  /// other.
  struct Side {
    std::uint32_t from;
    std::uint32_t to;
    Along along = Along::nothing;
    bool is_outer = false;
    std::size_t next = 0;
  };

  /// Numbers the distinct points in sorted order. What lies on a segment is then numbered between
  /// its ends.
  void put_in_order() {
    std::vector<std::uint32_t> order(points_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
      return compare(points_[a], points_[b]) < 0;
    });
    std::vector<ExactPoint> distinct;
    distinct.reserve(order.size());
    std::vector<std::uint32_t> numbers(order.size());
    for (const std::uint32_t old : order) {
      if (distinct.empty() || compare(distinct.back(), points_[old]) != 0)
        distinct.push_back(std::move(points_[old]));
      numbers[old] = static_cast<std::uint32_t>(distinct.size() - 1);
    }
    points_ = std::move(distinct);
    for (Segment& segment : segments_) {
      segment.from = numbers[segment.from];
      segment.to = numbers[segment.to];
    }
    std::erase_if(segments_, [](const Segment& each) { return each.from == each.to; });
    std::ranges::sort(segments_, {}, &Segment::low);
  }

  Box3 bounds_of(const Segment& segment) const {
    return Box3(points_[segment.from].rounded).extend(points_[segment.to].rounded);
  }
  int turn(const Segment& segment, std::uint32_t point) const {
    if (point == segment.from || point == segment.to) return 0;
    return view_.turn(points_[segment.from], points_[segment.to], points_[point]);
  }
  bool straddles(const Segment& segment, const Segment& line) const {
    return turn(line, segment.from) * turn(line, segment.to) < 0;
  }

  bool add_crossings() {
    const std::size_t before = points_.size();
    for (auto a = segments_.begin(); a != segments_.end(); ++a) {
      if (a->border >= 0) continue;
      const Box3 bounds = bounds_of(*a);
      for (auto b = a + 1; b != segments_.end() && b->low() < a->high(); ++b) {
        if (b->border < 0 && bounds.intersects(bounds_of(*b)) && straddles(*a, *b) &&
            straddles(*b, *a))
          points_.push_back(
              view_.crossing(points_[a->from], points_[a->to], points_[b->from], points_[b->to]));
      }
    }
    return points_.size() > before;
  }

  void split_segments() {
    on_border_.resize(points_.size());
    std::vector<Segment> edges;
    for (const Segment& segment : segments_) {
      const Box3 bounds = bounds_of(segment);
      for (std::uint32_t last = segment.low(), point = last; point <= segment.high(); ++point) {
        if (!bounds.contains(points_[point].rounded) || turn(segment, point) != 0) continue;
        if (segment.border >= 0) on_border_[point].set(segment.border);
        if (point == last) continue;
        Segment& edge = edges.emplace_back(segment);
        (edge.from < edge.to ? std::tie(edge.from, edge.to) : std::tie(edge.to, edge.from)) =
            std::pair(std::exchange(last, point), point);
      }
    }
    // Among edges that coincide, the triangle's own comes first.
    std::ranges::sort(edges, {}, [](const Segment& each) {
      return std::tuple(each.low(), each.high(), -each.border, each.from);
    });
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const Segment& edge = edges[i];
      if (i == 0 || edge.low() != edges[i - 1].low() || edge.high() != edges[i - 1].high())
        sides_.insert(sides_.end(), {{edge.from, edge.to},
                                     {edge.to, edge.from, Along::nothing, edge.border >= 0}});
      sides_.back().along = sides_[sides_.size() - 2].along =
          std::max(sides_.back().along, edge.along);
    }
  }

  /// A side goes on along the edge that is next clockwise from its twin.
  void sort_round_points() {
    std::vector<std::size_t> order(sides_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t first, std::size_t second) {
      const Side& a = sides_[first];
      const Side& b = sides_[second];
      // The points numbered above a point fill one half of the plane round it.
      const auto half = [](const Side& side) { return std::pair(side.from, side.to > side.from); };
      if (half(a) != half(b)) return half(a) < half(b);
      return first != second && view_.turn(points_[a.from], points_[a.to], points_[b.to]) > 0;
    });
    for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      while (end < order.size() && sides_[order[end]].from == sides_[order[begin]].from) ++end;
      for (std::size_t i = begin; i < end; ++i)
        sides_[order[i] ^ 1].next = order[i > begin ? i - 1 : end - 1];
    }
  }

  Probe probe_beside(const Side& side) const {
    Probe probe{facet_, {points_[side.from], points_[side.to]}};
    const std::bitset<3> borders = on_border_[side.from] & on_border_[side.to];
    for (std::size_t i = 0; i < 3; ++i) {
      probe.points[2] = ExactPoint(corners_[(i + 2) % 3]);
      if (borders.any() ? borders[i]
                        : view_.turn(probe.points[0], probe.points[1], probe.points[2]) > 0)
        break;
    }
    return probe;
  }

  /// On an edge, only its two ends have any weight, which is how edge data knows it.
  Blended sources_of(std::uint32_t point) const {
    std::array<Vec3d, 3> offsets;
    Vec3d shares;
    for (int i = 0; i < 3; ++i) {
      offsets[i] = corners_[i].cast<double>() - points_[point].near;
      shares[i] = on_border_[point][(i + 1) % 3] ? 0 : 1;
    }
    if (shares.sum() > 1) shares = shares.cwiseProduct(nearest_weights(offsets).cwiseMax(1e-30));
    const Vec3 weights = (shares / shares.sum()).cast<float>();
    const Triangle& vertices = facet_.vertices;
    return {{vertices[0], weights[0]}, {vertices[1], weights[1]}, {vertices[2], weights[2]}};
  }

  Facet facet_;
  Corners3 corners_;
  FlatView view_;
  std::vector<ExactPoint> points_;
  std::vector<std::bitset<3>> on_border_;  // By point.
  std::vector<Segment> segments_;
  std::vector<Side> sides_;
};

Piece whole_piece(const Facet& facet, const Corners3& corners) {
  Piece piece{facet, std::vector<PieceCorner>(3), probe_of(facet, corners)};
  for (std::size_t i = 0; i < 3; ++i) piece.corners[i] = {corners[i], {{facet.vertices[i]}}};
  return piece;
}

void number_places(const Operands& operands, Pieces& pieces, bool by_input) {
  std::vector<std::pair<PieceCorner*, int>> corners;
  for (Piece& piece : pieces.all) {
    for (PieceCorner& corner : piece.corners)
      corners.emplace_back(&corner, by_input ? operands.input_of(piece.facet.face) : 0);
  }
  const Array<std::uint32_t> firsts =
      first_at_each_place(corners.size(), [&](std::uint32_t i) { return corners[i].first->place; });
  std::vector<std::array<std::uint32_t, 2>> ids(corners.size(), {no_slot, no_slot});
  for (std::size_t i = 0; i < corners.size(); ++i) {
    std::uint32_t& id = ids[firsts[i]][corners[i].second];
    if (id == no_slot) {
      id = static_cast<std::uint32_t>(pieces.places.size());
      pieces.places.push_back(corners[i].first->place);
    }
    corners[i].first->id = id;
  }
}

}  // namespace

std::optional<Probe> probe_of(const Facet& facet, const Corners3& corners) {
  if (!has_area(corners)) return std::nullopt;
  return Probe{facet, {ExactPoint(corners[0]), ExactPoint(corners[1]), ExactPoint(corners[2])}};
}

Pieces cut_pieces(const Operands& operands, const Contacts& contacts, Reach reach, bool by_input,
                  const Progress& progress) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_facet;
  SlotSet touched = reach == Reach::everywhere ? operands.faces.members() : SlotSet();
  for (std::uint32_t contact = 0; contact < contacts.found.size(); ++contact) {
    for (const std::uint32_t facet : contacts.found[contact].facets) {
      by_facet.emplace_back(facet, contact);
      touched.set(contacts.facets[facet].face, true);
    }
  }
  std::ranges::sort(by_facet);
  std::vector<std::uint32_t> facets;
  for (std::uint32_t facet = 0; facet < contacts.facets.size(); ++facet) {
    if (touched.contains(contacts.facets[facet].face)) facets.push_back(facet);
  }

  const auto cut = [&](std::uint32_t number, std::vector<Piece>& found) {
    const Facet& facet = contacts.facets[number];
    const Corners3 corners = operands.corners_of(facet);
    const FlatView view = FlatView::facing(corners);
    auto entry = std::ranges::lower_bound(by_facet, std::pair(number, 0U));
    if (entry == by_facet.end() || entry->first != number) {
      if (view.way != 0 || reach != Reach::everywhere) found.push_back(whole_piece(facet, corners));
      return;
    }
    Arrangement arrangement(facet, corners, view);
    for (; entry != by_facet.end() && entry->first == number; ++entry)
      arrangement.add(contacts.found[entry->second]);
    arrangement.add_pieces(found);
  };
  Meter meter(progress, facets.size());
  Pieces pieces{Selected(std::move(touched))};
  pieces.all = parallel_collect<Piece>(
      facets.size(), 64, [&](std::uint32_t begin, std::uint32_t end, std::vector<Piece>& found) {
        for (std::uint32_t i = begin; i < end; ++i) cut(facets[i], found);
        meter.advance(end - begin);
      });
  number_places(operands, pieces, by_input);
  return pieces;
}

}  // namespace kiln::impl::csg
