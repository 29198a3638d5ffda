// The exact back-to-front order of polygons: the painter's algorithm of Newell, Newell and Sancha
// (1972), with a graph in place of their sorted list.
//
//   1. Each card becomes one facet, which is flat and convex, or else one for each triangle.
//   2. For each two facets that overlap on screen, their planes say which is behind
//      (plane_order_pairs.cpp). "Behind" is an edge of a graph.
//   3. No order is right for two facets that cross, or for a cycle in the graph. If cards may be
//      split, facets are cut until neither is left (plane_order_cuts.cpp).
//   4. Any crossing or cycle that remains is broken greedily, to keep the area that is drawn
//      wrongly small, and is marked as a conflict.
//   5. The graph's topological order is the drawing order.
//
// Some things must be drawn in one go: a sort group, and a card that is not split. Each is then one
// node, so the graph is sorted at two levels. At the outer level, a whole group is a node. At the
// inner level its cards are. At both, a whole card is one node, and a split card has one for each
// facet. A pair is an edge at the first level at which its two facets are in different nodes. Most
// scenes have no groups and one facet for each card, and need only one level.
//
// Each card's first facet has the card's own number, and further ones come after all those. So
// cards, groups (by their leading card) and facets share one numbering of nodes. A band is the
// cards of one queue and layer, which are sorted only among themselves.

#include "cards/plane_order.hpp"

#include <algorithm>

#include "base/assert.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

void PlaneOrder::run(const Deck& deck, const View& view, const SortCardsOptions& options) {
  deck_ = &deck;
  facets_.build(deck, view, options.tolerance);
  KILN_ASSERT(facets_.size() >= deck.cards().size());
  is_nested_ = deck.has_groups() || facets_.size() > deck.cards().size();
  is_split_.assign(deck.cards().size(), false);
  is_frozen_.clear();

  find_pairs(options);
  const bool is_sorted = options.split && cut_where_needed(options);
  report(options.progress, 0.75F);

  has_conflict_.assign(facets_.size(), false);
  settle_crossings();
  for (int level = 0; level < levels_in_use(); ++level) rank_level(level, is_sorted);
  list_in_order();
}

std::uint32_t PlaneOrder::node_of(std::uint32_t facet, int level) const {
  const std::uint32_t card = facets_[facet].card;
  if (level == outer_level && (*deck_)[card].is_grouped) return (*deck_)[card].leader;
  return is_split_[card] ? facet : card;
}

/// The level at which a pair is an edge. It is `level_count`, so none, within one whole card.
int PlaneOrder::level_of(const Pair& pair) const {
  int level = 0;
  while (level < level_count && node_of(pair.behind, level) == node_of(pair.in_front, level))
    ++level;
  return level;
}

/// A whole card draws its triangles in their own order, which is wrong if it is bent so that a
/// later one lies behind an earlier.
bool PlaneOrder::hides_itself(const Pair& pair) const {
  const std::uint32_t card = facets_[pair.behind].card;
  return card == facets_[pair.in_front].card && !is_split_[card] && pair.behind > pair.in_front;
}

void PlaneOrder::mark_conflict(const Pair& pair) {
  has_conflict_[node_of(pair.behind, inner_level)] = true;
  has_conflict_[node_of(pair.in_front, inner_level)] = true;
}

/// Puts a level's edges in the graph, and sorts it. Returns whether it has no cycles.
bool PlaneOrder::sort_level(int level) {
  graph_.edges.clear();
  for (std::uint32_t i = 0; i < pairs_.size(); ++i) {
    const Pair& pair = pairs_[i];
    if (is_frozen(pair.behind) || is_frozen(pair.in_front)) continue;
    if (!is_nested_) {
      graph_.edges.push_back({pair.behind, pair.in_front, i});  // Each facet is its own node.
    } else if (level_of(pair) == level) {
      graph_.edges.push_back({node_of(pair.behind, level), node_of(pair.in_front, level), i});
    }
  }
  return graph_.sort(facets_.size());
}

/// Of two facets that still cross, the one that is behind over more of the screen goes first.
void PlaneOrder::settle_crossings() {
  for (Pair& pair : pairs_) {
    if (is_nested_ && hides_itself(pair)) mark_conflict(pair);
    if (!pair.is_crossing) continue;
    const Vec2d areas = facets_.shared_areas(pair.behind, pair.in_front, scratch_);
    const bool is_mostly_in_front = areas[1] > areas[0];
    if (is_mostly_in_front) std::swap(pair.behind, pair.in_front);
    mark_conflict(pair);
  }
}

/// Orders the knots, which are sets of nodes that lie on cycles together. An edge's weight is the
/// further area that is drawn wrongly if the order goes against it, and light edges give way first.
void PlaneOrder::untie_level() {
  weights_.assign(graph_.edges.size(), 0);
  parallel_tasks(batches_.size(), [&](std::size_t task) {
    const std::size_t end = (task + 1) * weights_.size() / batches_.size();
    for (std::size_t i = task * weights_.size() / batches_.size(); i < end; ++i) {
      if (!graph_.is_in_knot(graph_.edges[i])) continue;
      const Pair& pair = pairs_[graph_.edges[i].pair];
      const Vec2d areas = facets_.shared_areas(pair.behind, pair.in_front, batches_[task].scratch);
      // Facets that cross are wrong in part either way, so only the difference is at stake.
      const double at_stake = pair.is_crossing ? std::abs(areas[0] - areas[1]) : areas.maxCoeff();
      weights_[i] = static_cast<float>(std::min(at_stake, 1e30));
    }
  });
  graph_.untie(weights_);
}

/// Gives each node of a level its place. `is_sorted` says that the graph holds that order already.
void PlaneOrder::rank_level(int level, bool is_sorted) {
  KILN_ASSERT(!is_sorted || !is_nested_);
  const bool has_knots = !is_sorted && !sort_level(level);
  if (has_knots) untie_level();
  std::vector<std::uint32_t>& ranks = ranks_[level];
  ranks.resize(facets_.size());
  KILN_ASSERT(graph_.order().size() == ranks.size());
  for (std::uint32_t place = 0; place < ranks.size(); ++place) ranks[graph_.order()[place]] = place;
  if (!has_knots) return;
  for (const DrawGraph::Edge& edge : graph_.edges) {
    const bool gave_way = ranks[edge.before] > ranks[edge.after];
    if (gave_way) mark_conflict(pairs_[edge.pair]);
  }
}

void PlaneOrder::list_in_order() {
  order_.assign(graph_.order().begin(), graph_.order().end());
  // If nothing is nested or cut, the graph's order is final. Cards are numbered band by band, no
  // edge joins two bands, and the sort keeps number order where it can.
  if (!is_nested_ && facets_.size() == deck_->cards().size()) return;

  std::erase_if(order_, [&](std::uint32_t facet) { return facets_[facet].is_cut(); });
  std::ranges::sort(order_, {}, [&](std::uint32_t facet) {
    const auto rank_at = [&](int level) {
      return level < levels_in_use() ? ranks_[level][node_of(facet, level)] : 0;
    };
    return std::tuple(Deck::band(card_of(facet)), rank_at(outer_level), rank_at(inner_level),
                      facet);
  });
}

}  // namespace kiln::impl
