// The filter of sampling/site_filter.cpp, with a texel's neighbours found on the image.

#include "bake/sampling/site_filter.hpp"
#include "bake/texels/texel_grid.hpp"

namespace kiln::impl {
namespace {

/// The texels of one island round a texel: five by five, without the corners.
class TexelNeighbours {
 public:
  explicit TexelNeighbours(const TexelGrid& texels) : texels_(texels) {}

  void find(int x, int y) {
    const std::uint32_t island = texels_.islands[texels_.at(x, y)];
    std::uint32_t present = 0;
    numbers_.clear();
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (!texels_.has(x + offsets[i][0], y + offsets[i][1])) continue;
      const std::size_t texel = texels_.at(x + offsets[i][0], y + offsets[i][1]);
      if (texels_.islands[texel] != island || is_missing(texels_.values[texel])) continue;
      present |= 1U << i;
      numbers_.push_back(texel);
    }
    // Most texels have the same ones as the last.
    if (std::exchange(present_, present) == present) return;
    constexpr float radius = 2.6F;
    near_.members.clear();
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const Vec3 terms(1, static_cast<float>(offsets[i][0]) / radius,
                       static_cast<float>(offsets[i][1]) / radius);
      if ((present >> i & 1) != 0)
        near_.members.push_back({static_cast<std::uint32_t>(near_.members.size()), 0, terms});
    }
    near_.weigh_members();
  }

  template <class ValueOf>
  Vec4 filter(const ValueOf& value_of) {
    std::ranges::transform(numbers_, values_.begin(), value_of);
    return filtered(near_, values_[0], values_).value;
  }

 private:
  /// The texel itself is first.
  static constexpr std::array<std::array<int, 2>, 21> offsets{
      {{0, 0},  {-1, -2}, {0, -2}, {1, -2}, {-2, -1}, {-1, -1}, {0, -1},
       {1, -1}, {2, -1},  {-2, 0}, {-1, 0}, {1, 0},   {2, 0},   {-2, 1},
       {-1, 1}, {0, 1},   {1, 1},  {2, 1},  {-1, 2},  {0, 2},   {1, 2}}};

  const TexelGrid& texels_;
  std::uint32_t present_ = 0;
  std::vector<std::size_t> numbers_;
  std::array<Noisy, offsets.size()> values_;
  Neighbourhood near_;
};

}  // namespace

void filter_texels(TexelGrid& texels, const Progress& progress) {
  // Filtered together, the noise of soft light would blur the edges of sharp light.
  const bool has_sharp_part = !texels.sharp_parts.empty();
  const auto sharp_of = [&](std::size_t texel) -> Noisy {
    const Vec4& part = texels.sharp_parts[texel];
    return {{part.x(), part.y(), part.z(), 0}, part.w()};
  };
  const auto soft_of = [&](std::size_t texel) -> Noisy {
    if (!has_sharp_part) return {texels.values[texel], texels.variances[texel]};
    return {texels.values[texel] - sharp_of(texel).value, texels.variances[texel]};
  };

  std::vector<Vec4> results = texels.values;
  Meter meter(progress, texels.size);
  parallel_chunks(texels.size, 8, [&](std::uint32_t top, std::uint32_t bottom) {
    TexelNeighbours neighbours(texels);
    for (auto y = static_cast<int>(top); std::cmp_less(y, bottom); ++y) {
      for (int x = 0; x < texels.size; ++x) {
        Vec4& result = results[texels.at(x, y)];
        if (is_missing(result)) continue;
        neighbours.find(x, y);
        result = neighbours.filter(soft_of);
        if (has_sharp_part) result += neighbours.filter(sharp_of);
      }
    }
    meter.advance(bottom - top);
  });
  texels.values = std::move(results);
  texels.variances = Array<float>();
  texels.sharp_parts = Array<Vec4>();
}

}  // namespace kiln::impl
