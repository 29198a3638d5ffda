// Splitting the cards that no order can draw whole.
//
// It goes in rounds. While any two facets cross, one of each such pair is cut by the other's plane.
// When none do, each cycle in the graph has a facet cut by the plane of another on it. Then the
// pieces are paired again. Cuts can multiply without useful end in a tangle of many cards, so the
// rounds have a budget.

#include <algorithm>

#include "base/assert.hpp"
#include "base/parallel.hpp"
#include "cards/plane_order.hpp"

namespace kiln::impl {

/// Returns whether the graph already holds the final order.
bool PlaneOrder::cut_where_needed(const SortCardsOptions& options) {
  // A card that hides itself needs no cut: its triangles only have to be drawn apart.
  if (is_nested_) {
    for (const Pair& pair : pairs_) {
      if (hides_itself(pair)) mark_split(pair.behind);
    }
  }
  const Outcome outcome = cut_until_sorted(options);
  if (outcome != Outcome::over_budget) return outcome == Outcome::sorted;

  // A tangle has used up the budget. It is left as it is, and the rest get a budget of their own.
  freeze_tangles();
  cut_until_sorted(options);
  is_frozen_.clear();
  return false;  // That last sort left out the tangle's edges.
}

PlaneOrder::Outcome PlaneOrder::cut_until_sorted(const SortCardsOptions& options) {
  // Cutting must not take the caller far past its limit on pairs. Each round can make four pairs of
  // one, so rounds stop once they have added an eighth of that limit. All rounds together may look
  // at 16 times the limit, of which the first try gets three quarters.
  const std::size_t most_pairs = pairs_.size() + options.max_pairs / 8;
  const bool is_second_try = !is_frozen_.empty();
  const std::size_t most_work =
      (is_second_try ? 4 : 12) * std::min<std::size_t>(options.max_pairs, no_slot);
  for (std::size_t work = 0; pairs_.size() <= most_pairs && work <= most_work;
       work += pairs_.size()) {
    report(options.progress, 0.5F);
    // Cycles can be judged only once nothing crosses, since a crossing pair has no true direction.
    if (!cut_crossings()) {
      if (!is_nested_ && sort_level(outer_level)) return Outcome::sorted;
      if (!cut_cycles()) return Outcome::nothing_left;
    }
    pair_pieces();
  }
  return Outcome::over_budget;
}

/// A card is in a tangle if it has been cut, or is still crossed, more than a few times.
void PlaneOrder::freeze_tangles() {
  constexpr std::uint32_t most_outside_tangles = 8;
  crossing_counts_.assign(deck_->cards().size(), 0);
  for (std::size_t facet = 0; facet < facets_.size(); ++facet) {
    if (facets_[facet].is_cut()) ++crossing_counts_[facets_[facet].card];
  }
  for (const Pair& pair : pairs_) {
    if (!pair.is_crossing) continue;
    ++crossing_counts_[facets_[pair.behind].card];
    ++crossing_counts_[facets_[pair.in_front].card];
  }
  for (const std::uint32_t count : crossing_counts_)
    is_frozen_.push_back(count > most_outside_tangles);
}

bool PlaneOrder::cut_crossings() {
  if (std::ranges::none_of(pairs_, &Pair::is_crossing)) return false;
  crossing_counts_.assign(facets_.size(), 0);
  for (const Pair& pair : pairs_) {
    if (!pair.is_crossing) continue;
    ++crossing_counts_[pair.behind];
    ++crossing_counts_[pair.in_front];
  }
  const std::size_t count_before = facets_.size();
  for (const Pair& pair : pairs_) {
    if (pair.is_crossing) cut_crossing(pair);
  }
  return facets_.size() > count_before;
}

void PlaneOrder::cut_crossing(const Pair& pair) {
  // A group is drawn in one go, so cutting a member cannot let an outsider through it.
  const bool are_together = card_of(pair.behind).leader == card_of(pair.in_front).leader;
  const auto must_stay_whole = [&](std::uint32_t facet) {
    return is_frozen(facet) || (!are_together && card_of(facet).is_grouped);
  };
  // The one that crosses fewer others is cut. So posts through one floor are cut once each, and the
  // floor not at all.
  const auto cost = [&](std::uint32_t facet) {
    return std::pair(must_stay_whole(facet), crossing_counts_[facet]);
  };
  std::uint32_t victim = pair.in_front;
  std::uint32_t cutter = pair.behind;
  if (cost(cutter) < cost(victim)) std::swap(victim, cutter);

  if (must_stay_whole(victim)) return;
  // A facet is cut once in a round. Its pieces, and any pair that this cut has settled, wait.
  if (facets_[victim].is_cut() || facets_[cutter].cutter == victim) return;
  if (facets_.cut(victim, cutter)) return mark_split(victim);
  // Within the tolerance the victim lies to one side, so only the other way round can part them.
  std::swap(victim, cutter);
  const bool may_cut = !must_stay_whole(victim) && !facets_[victim].is_cut();
  if (may_cut && facets_.cut(victim, cutter)) mark_split(victim);
}

/// Works on the first level at which a cut helps.
bool PlaneOrder::cut_cycles() {
  for (int level = 0; level < levels_in_use(); ++level) {
    if (sort_level(level)) continue;
    bool has_cut = false;
    graph_.for_each_cycle([&](auto cycle) {
      if (cut_cycle(cycle, level)) has_cut = true;
    });
    if (has_cut) return true;
  }
  return false;
}

/// Whether neither piece of a facet that was just cut still leads from the pair by which a cycle
/// comes in to the pair by which it goes out.
bool PlaneOrder::is_broken_by_cut(std::uint32_t facet, const Pair& in, const Pair& out) {
  KILN_ASSERT(facets_[facet].is_cut() && in.in_front == facet && out.behind == facet);
  const auto must_precede = [&](std::uint32_t a, std::uint32_t b) {
    const auto pair = decide(a, b, scratch_);
    return pair && (pair->is_crossing || pair->behind == a);
  };
  const std::uint32_t first = facets_[facet].children;
  return std::ranges::none_of(std::array{first, first + 1}, [&](std::uint32_t piece) {
    return must_precede(in.behind, piece) && must_precede(piece, out.in_front);
  });
}

// Stop i of the cycle is the node that pair i leads to, and that pair i + 1 leaves. The remedies
// are tried from the cheapest on.
bool PlaneOrder::cut_cycle(std::span<const DrawGraph::Edge> cycle, int level) {
  const std::size_t stops = cycle.size();
  const auto pair_at = [&](std::size_t i) { return pairs_[cycle[i % stops].pair]; };
  const auto facet_at = [&](std::size_t i) { return pair_at(i).in_front; };
  const auto is_group = [&](std::size_t i) {
    return level == outer_level && card_of(facet_at(i)).is_grouped;
  };
  // The facets whose planes may cut stop i: the one before it, and then those after it in turn.
  const auto cutter_for = [&](std::size_t i, std::size_t k) {
    return k == 0 ? pair_at(i).behind : facet_at(i + k);
  };

  // 1. The cycle comes to one triangle of a whole card and goes on from another. Drawing those
  // apart is enough.
  bool passes_a_group = false;
  for (std::size_t i = 0; i < stops; ++i) {
    if (is_group(i)) {
      passes_a_group = true;
    } else if (facet_at(i) != pair_at(i + 1).behind) {
      mark_split(facet_at(i));
      return true;
    }
  }

  // 2. A cut after which the cycle passes through neither piece.
  constexpr std::size_t most_cutters_tried = 16;
  for (std::size_t i = 0; i < stops; ++i) {
    if (is_group(i)) continue;
    for (std::size_t k = 0; k < std::min(stops, most_cutters_tried); ++k) {
      if (!facets_.cut(facet_at(i), cutter_for(i, k))) continue;
      if (is_broken_by_cut(facet_at(i), pair_at(i), pair_at(i + 1))) {
        mark_split(facet_at(i));
        return true;
      }
      facets_.uncut();
    }
  }

  // 3. Any cut at all, which later rounds build on. There is one: if no facet's plane cut another,
  // those planes would be a partition of space that orders them. That does not hold through a
  // group, or where a cut is too thin to make.
  if (passes_a_group) return false;
  for (std::size_t i = 0; i < stops; ++i) {
    for (std::size_t k = 0; k < stops; ++k) {
      if (!facets_.cut(facet_at(i), cutter_for(i, k))) continue;
      mark_split(facet_at(i));
      return true;
    }
  }
  return false;
}

}  // namespace kiln::impl
