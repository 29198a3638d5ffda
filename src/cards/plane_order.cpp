#include "cards/plane_order.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

void PlaneOrder::run(const Deck& deck, const View& view, const SortCardsOptions& options) {
  deck_ = &deck;
  facets_.build(deck, view);
  is_nested_ = deck.has_groups() || facets_.size() > deck.cards().size();
  is_split_.assign(deck.cards().size(), false);
  has_conflict_.assign(deck.cards().size(), false);
  find_pairs(options);
  // A bent polygon can hide part of itself, and a whole one draws its triangles in their own order.
  for (std::size_t i = 0; i < pairs_.size() && is_nested_; ++i) {
    const std::uint32_t card = facets_[pairs_[i].behind].card;
    if (card == facets_[pairs_[i].in_front].card && pairs_[i].behind > pairs_[i].in_front)
      (options.split ? is_split_ : has_conflict_)[card] = true;
  }

  // Each round can make four pairs of one, and the work of all rounds is bounded as well.
  const std::size_t most_pairs = pairs_.size() + options.max_pairs / 16;
  bool is_sorted = false;
  for (std::size_t work = 0;
       options.split && pairs_.size() < most_pairs && work < 4 * options.max_pairs;
       work += pairs_.size()) {
    report(options.progress, 0.5F);
    if (!cut_crossings()) {
      is_sorted = !is_nested_ && sort_level(0);
      if (is_sorted || !cut_cycles()) break;
    }
    pair_pieces();
  }
  report(options.progress, 0.75F);
  settle_crossings();
  rank(is_sorted);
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
           "more than {} pairs of cards overlap on screen, which is the limit", options.max_pairs);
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
    if (!pair.is_crossing) continue;
    const Vec2d areas = facets_.shared_areas(pair.behind, pair.in_front, scratch_);
    if (areas[1] > areas[0]) std::swap(pair.behind, pair.in_front);
    has_conflict_[facets_[pair.behind].card] = has_conflict_[facets_[pair.in_front].card] = true;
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
      if (ranks[before] > ranks[after])
        has_conflict_[facets_[pairs_[pair].behind].card] =
            has_conflict_[facets_[pairs_[pair].in_front].card] = true;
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
