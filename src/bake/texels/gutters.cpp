// Values spread outward ring by ring, from the texels that have them.

#include "bake/texels/texel_grid.hpp"

namespace kiln::impl {
namespace {

using TexelPlace = std::array<std::int16_t, 2>;

/// Those across a side come first.
constexpr std::array<TexelPlace, 8> ways_out{
    {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};

template <class MayCross>
void spread_values(TexelGrid& texels, std::vector<std::uint8_t>& has_value,
                   const MayCross& may_cross) {
  const auto can_reach = [&](const TexelPlace& from, const TexelPlace& way) {
    const int x = from[0] + way[0];
    const int y = from[1] + way[1];
    return texels.has(x, y) && has_value[texels.at(x, y)] == 0 &&
           may_cross(texels.at(from[0], from[1]), texels.at(x, y));
  };
  std::vector<TexelPlace> ring = parallel_collect<TexelPlace>(
      texels.size, 16, [&](std::uint32_t top, std::uint32_t bottom, std::vector<TexelPlace>& list) {
        for (auto y = static_cast<std::int16_t>(top); std::cmp_less(y, bottom); ++y) {
          for (TexelPlace own{0, y}; own[0] < texels.size; ++own[0]) {
            const auto is_open = [&](const TexelPlace& way) { return can_reach(own, way); };
            if (has_value[texels.at(own[0], y)] != 0 && std::ranges::any_of(ways_out, is_open))
              list.push_back(own);
          }
        }
      });

  for (std::vector<TexelPlace> next; !ring.empty(); ring.swap(next)) {
    next.clear();
    for (const std::size_t first : {0, 4}) {
      const std::span<const TexelPlace> ways(&ways_out[first], 4);
      for (const TexelPlace& from : ring) {
        for (const TexelPlace& way : ways) {
          if (!can_reach(from, way)) continue;
          const TexelPlace to{static_cast<std::int16_t>(from[0] + way[0]),
                              static_cast<std::int16_t>(from[1] + way[1])};
          texels.values[texels.at(to[0], to[1])] = texels.values[texels.at(from[0], from[1])];
          has_value[texels.at(to[0], to[1])] = 1;
          next.push_back(to);
        }
      }
    }
  }
}

}  // namespace

void fill_gutters(TexelGrid& texels, EmptyIslands empty) {
  std::vector<std::uint8_t> has_value(texels.values.size());
  std::atomic<bool> has_buried = false;
  parallel_for(has_value.size(), [&](std::uint32_t texel) {
    has_value[texel] = is_missing(texels.values[texel]) ? 0 : 1;
    if (has_value[texel] == 0 && texels.islands[texel] != no_slot)
      has_buried.store(true, std::memory_order_relaxed);
  });
  if (has_buried) {
    spread_values(texels, has_value, [&](std::size_t from, std::size_t to) {
      return texels.islands[from] == texels.islands[to];
    });
    for (std::size_t texel = 0; texel < has_value.size() && empty == EmptyIslands::left; ++texel) {
      if (texels.islands[texel] != no_slot) has_value[texel] = 1;
    }
  }
  spread_values(texels, has_value, [](std::size_t /*from*/, std::size_t /*to*/) { return true; });
}

double share_crowded(const TexelGrid& texels) {
  double edges = 0;
  double crowded = 0;
  for (int y = 0; y + 1 < texels.size; ++y) {
    for (int x = 0; x + 1 < texels.size; ++x) {
      const std::uint32_t own = texels.islands[texels.at(x, y)];
      for (const std::uint32_t other :
           {texels.islands[texels.at(x + 1, y)], texels.islands[texels.at(x, y + 1)]}) {
        if (own == other) continue;
        ++edges;
        if (own != no_slot && other != no_slot) ++crowded;
      }
    }
  }
  return edges > 0 ? crowded / edges : 0;
}

}  // namespace kiln::impl
