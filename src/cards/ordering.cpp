#include "cards/ordering.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

/// `away` is level, and leads from the viewer into the scene.
std::array<double, 3> key_of(const Deck& deck, const Card& card, const Vec3d& away,
                             const SortCardsOptions& options) {
  const auto corners =
      std::span(deck.packed().triangles.indices)
          .subspan(3 * std::size_t{card.first_triangle}, 3 * std::size_t{card.triangle_count});
  Box3 bounds;
  for (const std::uint32_t vertex : corners) bounds.extend(deck.positions()[vertex]);
  Box3 foot;
  for (const std::uint32_t vertex : corners) {
    const Vec3& corner = deck.positions()[vertex];
    if (corner.y() <= bounds.min().y() + 1e-4F * bounds.sizes().maxCoeff()) foot.extend(corner);
  }
  if (foot.isEmpty() || !bounds.sizes().allFinite() || !foot.center().allFinite()) return {};

  const double top = bounds.max().y();
  const Vec3d anchor = foot.center().cast<double>() / options.tile_size;
  if (options.order == CardOrder::highest_point) return {top};
  if (options.order == CardOrder::rows) return {-std::floor(anchor.dot(away)), top};
  return {-anchor.array().floor().matrix().dot(away), bounds.min().y(), top};
}

}  // namespace

void Ordering::run(const Snapshot& snapshot, const SortCardsOptions& options, bool by_queue) {
  check_options(options);
  report(options.progress, 0);
  deck_.read(snapshot, by_queue);
  // With an eye, the view needs only the bounds.
  const std::array bounds{snapshot.bounds().min(), snapshot.bounds().max()};
  const bool has_bounds =
      options.camera.eye && !snapshot.bounds().isEmpty() && snapshot.bounds().sizes().allFinite();
  const View view(options.camera, usual_aspect,
                  has_bounds ? std::span<const Vec3>(bounds) : snapshot.positions());
  entries_.clear();
  split_.clear();
  conflicts_.clear();
  options.order == CardOrder::planes ? order_by_planes(view, options)
                                     : order_by_keys(view, options);
  report(options.progress, 1);
}

void Ordering::order_by_planes(const View& view, const SortCardsOptions& options) {
  planes_.run(deck_, view, options);
  for (const std::uint32_t facet : planes_.order()) {
    const std::uint32_t card = facets()[facet].card;
    if (planes_.is_split(card)) {
      entries_.push_back({card, facet, planes_.has_conflict(facet)});
    } else if (facet == card) {
      entries_.push_back({card, no_slot, planes_.has_conflict(facet)});
    }
    if (planes_.has_conflict(facet)) conflicts_.push_back(primitive_of(deck_[card]));
  }
  for (std::uint32_t card = 0; card < deck_.cards().size(); ++card) {
    if (planes_.is_split(card)) split_.push_back(primitive_of(deck_[card]));
  }
  std::ranges::sort(split_, {}, &PrimitiveId::slot);
  std::ranges::sort(conflicts_, {}, &PrimitiveId::slot);
  conflicts_.erase(std::unique(conflicts_.begin(), conflicts_.end()), conflicts_.end());
}

void Ordering::order_by_keys(const View& view, const SortCardsOptions& options) {
  // Seen from straight above, the far side is the top of the picture.
  Vec3d away = view.axes.row(std::abs(view.axes(2, 1)) > 0.999999 ? 1 : 2);
  away.y() = 0;
  away.normalize();
  keys_.resize(deck_.cards().size());
  for (std::uint32_t card = 0; card < keys_.size(); ++card) {
    keys_[card] = key_of(deck_, deck_[card], away, options);
    entries_.push_back({card, no_slot});
  }
  std::ranges::sort(entries_, [&](const Entry& first, const Entry& second) {
    const auto [a, b] = std::pair(first.card, second.card);
    if (Deck::band(deck_[a]) != Deck::band(deck_[b]))
      return Deck::band(deck_[a]) < Deck::band(deck_[b]);
    const auto& key_a = keys_[deck_[a].leader];
    const auto& key_b = keys_[deck_[b].leader];
    return key_a != key_b ? key_a < key_b : deck_.precedes(a, b);
  });
}

}  // namespace kiln::impl
