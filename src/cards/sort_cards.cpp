// From an order to a Detail's primitives.

#include <map>

#include "base/options.hpp"
#include "cards/ordering.hpp"
#include "geo/edit/combine.hpp"
#include "geo/edit/edit_builder.hpp"

namespace kiln {
namespace impl {
namespace {

/// Writes the pieces of split cards as polygons.
class PieceWriter {
 public:
  PieceWriter(const Store& store, const Ordering& ordering)
      : builder(store), store_(store), ordering_(ordering) {}

  /// Returns false if nothing is left of the piece.
  bool add(const Card& card, std::uint32_t facet) {
    const Facets& facets = ordering_.facets();
    std::vector<ViewCorner> polygon;
    const auto add_corner = [&](std::uint32_t vertex) {
      polygon.push_back({in_view(vertex), vertex});
    };
    if (const std::uint32_t triangle = facets[facet].triangle; triangle != no_slot) {
      std::ranges::for_each(triangles()[triangle], add_corner);
    } else {
      store_.vertices.for_each(store_.corners[card.slot].first, store_.corners[card.slot].end(),
                               add_corner);
    }
    std::vector<ViewCorner> spare;
    facets.trim(facet, polygon, spare, [](const ViewCorner& a, const ViewCorner& b, double t) {
      return ViewCorner{a.position + t * (b.position - a.position), no_slot};
    });
    if (polygon.size() < 3) return false;
    for (const ViewCorner& corner : polygon) {
      corner.vertex == no_slot ? add_cut_corner(card, corner.position)
                               : builder.add_corner(corner.vertex);
    }
    builder.end_primitive(card.slot);
    return true;
  }

  EditBuilder builder;

 private:
  struct ViewCorner {
    Vec3d position;
    std::uint32_t vertex;
  };

  std::span<const Triangle> triangles() const {
    return ordering_.deck().packed().triangle_vertices;
  }
  Vec3d in_view(std::uint32_t vertex) const {
    return ordering_.facets().view().to_view(store_.vertex_position(vertex));
  }

  void add_cut_corner(const Card& card, const Vec3d& position) {
    double least = unlimited;
    Triangle at{};
    Vec3d weights = Vec3d::UnitX();
    for (const Triangle& triangle : triangles().subspan(card.first_triangle, card.triangle_count)) {
      const std::array<Vec3d, 3> offsets{in_view(triangle[0]) - position,
                                         in_view(triangle[1]) - position,
                                         in_view(triangle[2]) - position};
      const Vec3d found = nearest_weights(offsets);
      const double distance =
          (found[0] * offsets[0] + found[1] * offsets[1] + found[2] * offsets[2]).norm();
      if (distance < least) std::tie(least, at, weights) = std::tuple(distance, triangle, found);
    }
    Vec3d place = Vec3d::Zero();
    for (int i = 0; i < 3; ++i) place += weights[i] * store_.vertex_position(at[i]).cast<double>();
    // A corner on an edge must come from that edge alone, for edge data to follow.
    const Vec3 shares = (weights.array() < 1e-9).select(0, weights).cast<float>();
    const auto point_at = [&](int i) { return Weighted{store_.vertex_points[at[i]], shares[i]}; };
    const auto [known, is_new] =
        points_.try_emplace(std::tuple(card.slot, position.x(), position.y(), position.z()));
    if (is_new)
      known->second =
          builder.add_point(place.cast<float>(), {point_at(0), point_at(1), point_at(2)});
    builder.add_corner(known->second, {{at[0], shares[0]}, {at[1], shares[1]}, {at[2], shares[2]}});
  }

  const Store& store_;
  const Ordering& ordering_;
  std::map<std::tuple<std::uint32_t, double, double, double>, std::uint32_t> points_;
};

}  // namespace
}  // namespace impl

void SortCardsOptions::describe(OptionList& list) {
  using namespace impl;
  camera.describe(list);
  list.choice(order, "order", {"planes", "highest-point", "rows", "tiles"},
              "Exact, or by one of the cheap keys");
  list.add(tile_size, "tile-size", "D", "For rows and tiles", above_zero);
  list.add(tolerance, "tolerance", "D",
           "Cards this near count as in one plane; only rounding if not given", from_zero);
  list.add(max_pairs, "max-pairs", "N", "The most pairs that may overlap on screen",
           {.range = Range::from(1), .is_lenient = true});
}

SortCardsResult sort_cards(Detail& detail, const SortCardsOptions& options) {
  using namespace impl;
  check_options(options);
  const Snapshot snapshot = compile_positions(detail);
  Ordering ordering;
  ordering.run(snapshot, options, false);

  // The split cards stay until the pieces have their slots.
  Store store = store_of(detail);
  PieceWriter pieces(store, ordering);
  Array<std::uint32_t> order;
  std::vector<std::size_t> conflicts;
  for (const auto [number, facet, has_conflict] : ordering.entries()) {
    const Card& card = ordering.deck()[number];
    if (facet != no_slot && !pieces.add(card, facet)) continue;
    if (has_conflict) conflicts.push_back(order.size());
    order.push_back(facet == no_slot
                        ? card.slot
                        : store.primitives.slots + pieces.builder.edit.primitives.size() - 1);
  }
  store.primitives.for_each([&](std::uint32_t slot) {
    if (store.corners[slot].open) order.push_back(slot);
  });
  apply(store, pieces.builder.edit);
  repack(store, Selected(all_of(store.points)).release(), std::move(order));

  SortCardsResult result{ordering.split().size()};
  for (const std::size_t slot : conflicts)
    result.conflicts.push_back(store.primitive_id(static_cast<std::uint32_t>(slot)));
  store_of(detail) = std::move(store);
  return result;
}

}  // namespace kiln
