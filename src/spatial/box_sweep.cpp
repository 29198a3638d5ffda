#include "spatial/box_sweep.hpp"

#include <array>
#include <numeric>

namespace kiln::impl {

void BoxSweep::deal(std::span<const Item> items) {
  // Quantiles of a sample size the strips, so a few huge or far-flung boxes do not spoil them.
  constexpr std::size_t sampled = 64;
  float base = 0;
  float scale = 0;
  float last = 0;
  if (items.size() > sampled) {
    std::array<float, sampled> bottoms;
    std::array<float, sampled> heights;
    for (std::size_t i = 0; i < sampled; ++i) {
      const Box2& box = items[i * 0x9E3779B1 % items.size()].box;
      bottoms[i] = box.min().y();
      heights[i] = box.sizes().y();
    }
    std::ranges::sort(bottoms);
    std::ranges::sort(heights);
    const float span = bottoms[sampled - 2] - bottoms[1];
    if (const float strips = std::min(span / (2 * heights[sampled * 3 / 4]), 1024.0F);
        strips > 1 && span > 1e-30F) {
      scale = strips / span;
      base = bottoms[1] - span / 8;
      last = std::floor(1.25F * strips);
    }
  }
  const auto strip_at = [&](float y) {
    return static_cast<std::size_t>(std::clamp((y - base) * scale, 0.0F, last));
  };

  starts_.assign(static_cast<std::size_t>(last) + 3, 0);
  for (const Item& item : items) {
    for (std::size_t strip = strip_at(item.box.min().y()), end = strip_at(item.box.max().y());
         strip <= end; ++strip)
      ++starts_[strip + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  resize_for_overwrite(dealt_, starts_.back());
  for (const auto& [box, id] : items) {
    const std::size_t first = strip_at(box.min().y());
    for (std::size_t strip = first, end = strip_at(box.max().y()); strip <= end; ++strip)
      dealt_[starts_[strip + 1]++] = {
          box.min().x(), box.max().x(), box.min().y(), box.max().y(), id, strip == first};
  }
  starts_.pop_back();
}

}  // namespace kiln::impl
