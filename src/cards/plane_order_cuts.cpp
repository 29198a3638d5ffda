// Splitting the cards that no order can draw whole.

#include <algorithm>

#include "base/parallel.hpp"
#include "cards/plane_order.hpp"

namespace kiln::impl {

bool PlaneOrder::cut_until_sorted(const SortCardsOptions& options, bool& is_sorted) {
  // Each round can make four pairs of one, and the work of all rounds is bounded as well.
  const std::size_t most_pairs = pairs_.size() + options.max_pairs / 8;
  const std::size_t most_work =
      (is_frozen_.empty() ? 12 : 4) * std::min<std::size_t>(options.max_pairs, no_slot);
  for (std::size_t work = 0; pairs_.size() <= most_pairs && work <= most_work;
       work += pairs_.size()) {
    report(options.progress, 0.5F);
    if (!cut_crossings()) {
      is_sorted = !is_nested_ && sort_level(0);
      if (is_sorted || !cut_cycles()) return true;
    }
    pair_pieces();
  }
  return false;
}

/// A card is in a tangle if it has been cut, or is still crossed, more than a few times.
void PlaneOrder::freeze_tangles() {
  crossing_counts_.assign(deck_->cards().size(), 0);
  for (std::size_t facet = 0; facet < facets_.size(); ++facet)
    crossing_counts_[facets_[facet].card] += facets_[facet].is_cut() ? 1 : 0;
  for (const Pair& pair : pairs_) {
    for (const std::uint32_t facet : {pair.behind, pair.in_front})
      crossing_counts_[facets_[facet].card] += pair.is_crossing ? 1 : 0;
  }
  for (const std::uint32_t count : crossing_counts_) is_frozen_.push_back(count > 8);
}

bool PlaneOrder::cut_crossings() {
  if (std::ranges::none_of(pairs_, &Pair::is_crossing)) return false;
  crossing_counts_.assign(facets_.size(), 0);
  for (const Pair& pair : pairs_) {
    crossing_counts_[pair.behind] += pair.is_crossing ? 1 : 0;
    crossing_counts_[pair.in_front] += pair.is_crossing ? 1 : 0;
  }
  const std::size_t before = facets_.size();
  for (const Pair& pair : pairs_) {
    if (!pair.is_crossing || (is_frozen(pair.behind) && is_frozen(pair.in_front))) continue;
    // A group is drawn in one go, so cutting a member cannot let an outsider through it.
    const bool are_together = card_of(pair.behind).leader == card_of(pair.in_front).leader;
    const auto is_fixed = [&](std::uint32_t facet) {
      return is_frozen(facet) || (!are_together && card_of(facet).is_grouped);
    };
    // Posts through one floor are cut once each, and the floor not at all.
    const auto cost = [&](std::uint32_t facet) {
      return std::pair(is_fixed(facet), crossing_counts_[facet]);
    };
    auto [victim, cutter] = std::pair(pair.in_front, pair.behind);
    if (cost(cutter) < cost(victim)) std::swap(victim, cutter);
    if (is_fixed(victim) || facets_[victim].is_cut() || facets_[cutter].cutter == victim) continue;
    if (facets_.cut(victim, cutter) ||
        (!is_fixed(cutter) && !facets_[cutter].is_cut() && facets_.cut(cutter, victim)))
      is_split_[facets_[facets_.size() - 1].card] = true;
  }
  return facets_.size() > before;
}

bool PlaneOrder::cut_cycles() {
  bool has_cut = false;
  for (int level = 0; level < (is_nested_ ? level_count : 1) && !has_cut; ++level) {
    if (!sort_level(level))
      graph_.for_each_cycle([&](auto cycle) { has_cut = cut_cycle(cycle, level) || has_cut; });
  }
  return has_cut;
}

/// Whether neither piece of a facet that was just cut still leads from one pair to the next.
bool PlaneOrder::is_broken_by_cut(std::uint32_t facet, const Pair& in, const Pair& out) {
  const auto must_precede = [&](std::uint32_t a, std::uint32_t b) {
    const auto pair = decide(a, b, scratch_);
    return pair && (pair->is_crossing || pair->behind == a);
  };
  const std::uint32_t first = facets_[facet].children;
  return std::ranges::none_of(std::array{first, first + 1}, [&](std::uint32_t piece) {
    return must_precede(in.behind, piece) && must_precede(piece, out.in_front);
  });
}

// If no card's plane cuts another of the cycle, those planes are a partition of space that orders
// them. So some cut is always possible, and one that breaks the cycle at once is tried first.
bool PlaneOrder::cut_cycle(std::span<const DrawGraph::Edge> cycle, int level) {
  const auto pair_at = [&](std::size_t i) { return pairs_[cycle[i % cycle.size()].pair]; };
  const auto is_group = [&](std::size_t i) {
    return level == 0 && card_of(pair_at(i).in_front).is_grouped;
  };
  bool passes_a_group = false;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    passes_a_group = passes_a_group || is_group(i);
    // The cycle comes to one triangle of a card and goes on from another, so parting them is
    // enough.
    if (!is_group(i) && pair_at(i).in_front != pair_at(i + 1).behind)
      return is_split_[facets_[pair_at(i).in_front].card] = true, true;
  }

  constexpr std::size_t most_tried = 16;
  for (const bool must_break : {true, false}) {
    if (!must_break && passes_a_group) break;
    for (std::size_t i = 0; i < cycle.size(); ++i) {
      const std::uint32_t facet = pair_at(i).in_front;
      for (std::size_t k = 0;
           k < (must_break ? std::min(cycle.size(), most_tried) : cycle.size()) && !is_group(i);
           ++k) {
        if (!facets_.cut(facet, k == 0 ? pair_at(i).behind : pair_at(i + k).in_front)) continue;
        if (!must_break || is_broken_by_cut(facet, pair_at(i), pair_at(i + 1)))
          return is_split_[facets_[facet].card] = true, true;
        facets_.uncut();
      }
    }
  }
  return false;
}

void PlaneOrder::pair_pieces() {
  const auto pieces = [&](std::uint32_t facet) {
    return facets_[facet].is_cut() ? std::pair(facets_[facet].children, facets_[facet].children + 2)
                                   : std::pair(facet, facet + 1);
  };
  Array<Pair>& fresh = batches_[0].pairs;
  fresh.clear();
  std::erase_if(pairs_, [&](const Pair& pair) {
    if (!facets_[pair.behind].is_cut() && !facets_[pair.in_front].is_cut()) return false;
    for (auto [a, a_end] = pieces(pair.behind); a < a_end; ++a) {
      for (auto [b, b_end] = pieces(pair.in_front); b < b_end; ++b) {
        if (const auto found = decide(a, b, scratch_)) fresh.push_back(*found);
      }
    }
    return true;
  });
  pairs_.insert(pairs_.end(), fresh.begin(), fresh.end());
}

}  // namespace kiln::impl
