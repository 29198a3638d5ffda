// Finding the pairs of facets that overlap on screen, and which of each is behind.
//
// A sweep over the facets' screen rectangles gives the candidates, and `Facets::relate` decides
// each. Only cards of one band, which is a queue and a layer, are compared: between bands the order
// is given.

#include <algorithm>
#include <atomic>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "cards/plane_order.hpp"

namespace kiln::impl {

/// Nothing if they do not overlap.
std::optional<PlaneOrder::Pair> PlaneOrder::decide(std::uint32_t a, std::uint32_t b,
                                                   Facets::Scratch& scratch) const {
  if (a > b) std::swap(a, b);  // So that the answer does not depend on how the pair was found.
  switch (facets_.relate(a, b, scratch)) {
    case Relation::apart: return std::nullopt;
    case Relation::behind: return Pair{a, b, false};
    case Relation::in_front: return Pair{b, a, false};
    case Relation::crossing: return Pair{a, b, true};
    case Relation::coplanar: break;
  }
  // In one plane, as a rug on a floor, the cards' own order decides.
  const bool is_b_first = deck_->precedes(facets_[b].card, facets_[a].card);
  return is_b_first ? Pair{b, a, false} : Pair{a, b, false};
}

/// Leaves in `items_` the rectangle of each facet that covers anything, band by band.
void PlaneOrder::list_rectangles() {
  resize_for_overwrite(items_, facets_.size());
  parallel_chunks(items_.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t facet = begin; facet < end; ++facet)
      items_[facet] = {facets_.screen_bounds(facet), facet};
  });
  std::erase_if(items_, [](const BoxSweep::Item& item) { return item.box.isEmpty(); });
  // Cards come band by band, but their further triangles come after them all.
  if (facets_.size() == deck_->cards().size()) return;
  std::ranges::sort(items_, {}, [&](const BoxSweep::Item& item) {
    return std::pair(facets_[item.id].card, item.id);
  });
}

/// Adds a band's pairs. Each task sweeps a fixed run of strips, and their lists are joined in
/// order, so the result is the same at any thread count. `count_tests(n)` hears of n more
/// candidates.
template <class Count>
void PlaneOrder::pair_band(std::span<const BoxSweep::Item> band, const Count& count_tests) {
  sweep_.deal(band);
  const std::size_t strips = sweep_.strip_count();
  const std::size_t tasks = std::min(batches_.size(), strips);
  parallel_tasks(tasks, [&](std::size_t task) {
    Batch& batch = batches_[task];
    batch.pairs.clear();
    std::size_t uncounted = 0;  // They are told in lots, which spares the shared counter.
    for (std::size_t strip = task * strips / tasks; strip < (task + 1) * strips / tasks; ++strip) {
      sweep_.sweep(strip, [&](std::uint32_t a, std::uint32_t b) {
        if (const auto pair = decide(a, b, batch.scratch)) batch.pairs.push_back(*pair);
        if (++uncounted == 65'536) count_tests(std::exchange(uncounted, 0));
      });
    }
    count_tests(uncounted);
  });
  for (const Batch& batch : std::span(batches_).first(tasks))
    pairs_.insert(pairs_.end(), batch.pairs.begin(), batch.pairs.end());
}

void PlaneOrder::find_pairs(const SortCardsOptions& options) {
  list_rectangles();
  // The second bound leaves room to number the pairs that cutting adds in 32 bits.
  const std::size_t most_tests = std::min<std::size_t>(options.max_pairs, no_slot / 8);
  std::atomic<std::size_t> tests = 0;
  Meter meter(options.progress, no_slot);
  const auto count_tests = [&](std::size_t more) {
    if ((tests += more) > most_tests)
      fail(ErrorCode::limit_exceeded,
           "more than {} pairs of cards overlap on screen, which is the limit; max-pairs raises it",
           options.max_pairs);
    meter.advance(0);  // The total is not known, but this lets the caller cancel.
  };

  pairs_.clear();
  const auto band_of = [&](const BoxSweep::Item& item) { return Deck::band(card_of(item.id)); };
  for (auto rest = std::span(items_); !rest.empty();) {
    const std::size_t size =
        std::ranges::upper_bound(rest, band_of(rest[0]), {}, band_of) - rest.begin();
    pair_band(rest.first(size), count_tests);
    rest = rest.subspan(size);
  }
}

/// After cuts: replaces each pair that has a cut facet by the pairs of its pieces. A piece overlaps
/// nothing that its parent did not, so no new sweep is needed.
void PlaneOrder::pair_pieces() {
  // The first, and the one after the last. A facet that is whole is its own one piece.
  const auto pieces_of = [&](std::uint32_t facet) {
    const std::uint32_t first = facets_[facet].children;
    return facets_[facet].is_cut() ? std::pair(first, first + 2) : std::pair(facet, facet + 1);
  };
  Array<Pair>& fresh = batches_[0].pairs;
  fresh.clear();
  std::erase_if(pairs_, [&](const Pair& pair) {
    if (!facets_[pair.behind].is_cut() && !facets_[pair.in_front].is_cut()) return false;
    for (auto [a, a_end] = pieces_of(pair.behind); a < a_end; ++a) {
      for (auto [b, b_end] = pieces_of(pair.in_front); b < b_end; ++b) {
        if (const auto found = decide(a, b, scratch_)) fresh.push_back(*found);
      }
    }
    return true;
  });
  pairs_.insert(pairs_.end(), fresh.begin(), fresh.end());
}

}  // namespace kiln::impl
