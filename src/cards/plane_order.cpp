#include "cards/plane_order.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

void PlaneOrder::run(const Deck& deck, const View& view, const SortCardsOptions& options) {
  deck_ = &deck;
  facets_.build(deck, view, options.tolerance);
  is_nested_ = deck.has_groups() || facets_.size() > deck.cards().size();
  is_split_.assign(deck.cards().size(), false);
  is_frozen_.clear();
  find_pairs(options);
  for (const Pair& pair : pairs_) {
    if (options.split && is_nested_ && hides_itself(pair))
      is_split_[facets_[pair.behind].card] = true;
  }
  bool is_sorted = false;
  if (options.split && !cut_until_sorted(options, is_sorted)) {
    // A tangle has used up the budget. It is left as it is, and the rest get a budget of their own.
    freeze_tangles();
    cut_until_sorted(options, is_sorted);
    is_frozen_.clear();
    is_sorted = false;
  }
  report(options.progress, 0.75F);
  has_conflict_.assign(facets_.size(), false);
  settle_crossings();
  rank(is_sorted);
}

bool PlaneOrder::hides_itself(const Pair& pair) const {
  const std::uint32_t card = facets_[pair.behind].card;
  return card == facets_[pair.in_front].card && !is_split_[card] && pair.behind > pair.in_front;
}

void PlaneOrder::mark_conflict(const Pair& pair) {
  has_conflict_[node_of(pair.behind, 1)] = has_conflict_[node_of(pair.in_front, 1)] = true;
}

std::uint32_t PlaneOrder::node_of(std::uint32_t facet, int level) const {
  const std::uint32_t card = facets_[facet].card;
  if (level == 0 && (*deck_)[card].is_grouped) return (*deck_)[card].leader;
  return is_split_[card] ? facet : card;
}

int PlaneOrder::level_of(const Pair& pair) const {
  int level = 0;
  while (level < level_count && node_of(pair.behind, level) == node_of(pair.in_front, level))
    ++level;
  return level;
}

std::optional<PlaneOrder::Pair> PlaneOrder::decide(std::uint32_t a, std::uint32_t b,
                                                   Facets::Scratch& scratch) const {
  if (a > b) std::swap(a, b);
  const Relation relation = facets_.relate(a, b, scratch);
  if (relation == Relation::apart) return std::nullopt;
  const bool is_behind = relation == Relation::coplanar
                             ? !deck_->precedes(facets_[b].card, facets_[a].card)
                             : relation != Relation::in_front;
  return is_behind ? Pair{a, b, relation == Relation::crossing} : Pair{b, a, false};
}

void PlaneOrder::find_pairs(const SortCardsOptions& options) {
  resize_for_overwrite(items_, facets_.size());
  parallel_chunks(items_.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t facet = begin; facet < end; ++facet)
      items_[facet] = {facets_.screen_bounds(facet), facet};
  });
  std::erase_if(items_, [](const BoxSweep::Item& item) { return item.box.isEmpty(); });
  if (facets_.size() > deck_->cards().size())
    std::ranges::sort(items_, {}, [&](const BoxSweep::Item& item) {
      return std::pair(facets_[item.id].card, item.id);
    });

  pairs_.clear();
  std::atomic<std::size_t> tested = 0;
  Meter meter(options.progress, no_slot);
  const auto count = [&](std::size_t more) {
    if ((tested += more) > std::min<std::size_t>(options.max_pairs, no_slot / 8))
      fail(ErrorCode::limit_exceeded,
           "more than {} pairs of cards overlap on screen, which is the limit; max-pairs raises it",
           options.max_pairs);
    meter.advance(0);
  };
  for (auto rest = std::span(items_); !rest.empty();) {
    const auto band_of = [&](const BoxSweep::Item& item) { return Deck::band(card_of(item.id)); };
    const std::size_t size =
        std::ranges::upper_bound(rest, band_of(rest[0]), {}, band_of) - rest.begin();
    sweep_.deal(rest.first(size));
    rest = rest.subspan(size);
    const std::size_t tasks = std::min(batches_.size(), sweep_.strip_count());
    parallel_tasks(tasks, [&](std::size_t task) {
      Batch& batch = batches_[task];
      batch.pairs.clear();
      std::size_t uncounted = 0;
      for (std::size_t strip = task * sweep_.strip_count() / tasks;
           strip < (task + 1) * sweep_.strip_count() / tasks; ++strip) {
        sweep_.sweep(strip, [&](std::uint32_t a, std::uint32_t b) {
          if (const auto pair = decide(a, b, batch.scratch)) batch.pairs.push_back(*pair);
          if (++uncounted == 65'536) count(std::exchange(uncounted, 0));
        });
      }
      count(uncounted);
    });
    for (const Batch& batch : std::span(batches_).first(tasks))
      pairs_.insert(pairs_.end(), batch.pairs.begin(), batch.pairs.end());
  }
}

bool PlaneOrder::sort_level(int level) {
  graph_.edges.clear();
  for (std::uint32_t i = 0; i < pairs_.size(); ++i) {
    const Pair& pair = pairs_[i];
    if (is_frozen(pair.behind) || is_frozen(pair.in_front)) continue;
    if (!is_nested_) {
      graph_.edges.push_back({pair.behind, pair.in_front, i});
    } else if (level_of(pair) == level) {
      graph_.edges.push_back({node_of(pair.behind, level), node_of(pair.in_front, level), i});
    }
  }
  return graph_.sort(facets_.size());
}

void PlaneOrder::settle_crossings() {
  for (Pair& pair : pairs_) {
    if (is_nested_ && hides_itself(pair)) mark_conflict(pair);
    if (!pair.is_crossing) continue;
    const Vec2d areas = facets_.shared_areas(pair.behind, pair.in_front, scratch_);
    if (areas[1] > areas[0]) std::swap(pair.behind, pair.in_front);
    mark_conflict(pair);
  }
}

void PlaneOrder::untie_level() {
  weights_.assign(graph_.edges.size(), 0);
  parallel_tasks(batches_.size(), [&](std::size_t task) {
    for (std::size_t i = task * weights_.size() / batches_.size();
         i < (task + 1) * weights_.size() / batches_.size(); ++i) {
      if (!graph_.is_in_knot(graph_.edges[i])) continue;
      const Pair& pair = pairs_[graph_.edges[i].pair];
      const Vec2d areas = facets_.shared_areas(pair.behind, pair.in_front, batches_[task].scratch);
      weights_[i] = static_cast<float>(
          std::min(pair.is_crossing ? std::abs(areas[0] - areas[1]) : areas.maxCoeff(), 1e30));
    }
  });
  graph_.untie(weights_);
}

/// `is_sorted` says that the graph already holds the only level's order.
void PlaneOrder::rank(bool is_sorted) {
  const int levels = is_nested_ ? level_count : 1;
  for (int level = 0; level < levels; ++level) {
    const bool has_knots = !is_sorted && !sort_level(level);
    if (has_knots) untie_level();
    std::vector<std::uint32_t>& ranks = ranks_[level];
    ranks.resize(facets_.size());
    for (std::uint32_t place = 0; place < ranks.size(); ++place)
      ranks[graph_.order()[place]] = place;
    for (std::size_t i = 0; i < graph_.edges.size() && has_knots; ++i) {
      const auto& [before, after, pair] = graph_.edges[i];
      if (ranks[before] > ranks[after]) mark_conflict(pairs_[pair]);
    }
  }

  order_.assign(graph_.order().begin(), graph_.order().end());
  if (!is_nested_ && facets_.size() == deck_->cards().size()) return;
  std::erase_if(order_, [&](std::uint32_t facet) { return facets_[facet].is_cut(); });
  std::ranges::sort(order_, {}, [&](std::uint32_t facet) {
    const auto rank_at = [&](int level) {
      return level < levels ? ranks_[level][node_of(facet, level)] : 0;
    };
    return std::tuple(Deck::band(card_of(facet)), rank_at(0), rank_at(1), facet);
  });
}

}  // namespace kiln::impl
