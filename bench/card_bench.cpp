// A frame's exact order, against a sort of the cards' depths.

#include <algorithm>

#include <benchmark/benchmark.h>

#include <kiln/core.hpp>

#include "base/random.hpp"
#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

/// 90 x 90 tiles, 400 rugs that span tiles, and 1,500 figures.
Detail tile_scene() {
  Detail scene;
  for (int x = 0; x < scaled(90); ++x) {
    for (int z = 0; z < scaled(90); ++z)
      add_card(scene, Eigen::Vector3i(x, 0, z).cast<float>(), {CardKind::flat});
  }
  for (int i = 0; i < 1900 * scale(); ++i) {
    const Vec3 place = static_cast<float>(scaled(90) - 1) *
                       Vec3(impl::random_unit(1, i), 0, impl::random_unit(2, i));
    add_card(scene, place,
             i < 400 * scale() ? CardOptions{CardKind::flat, {2.5F, 1.5F}}
                               : CardOptions{CardKind::upright, {0.8F, 1.7F}});
  }
  return scene;
}

enum class Stand : std::uint8_t { square, turned, among };

/// The camera drifts, so that no frame repeats the last.
Camera next_camera(Stand stand) {
  static std::uint32_t frame = 0;
  const float drift = impl::random_unit(3, ++frame);
  const float size = static_cast<float>(scaled(90)) / 90;
  const Vec3 target = size * Vec3(45 + drift, 0, 45);
  if (stand == Stand::among)
    return {.eye = target + Vec3(drift, 8, 12), .target = target, .fov_degrees = 60};
  if (stand == Stand::turned)
    return {.eye = target + size * Vec3(60 + 9 * drift, 90, 110), .target = target};
  return {.eye = target + size * Vec3(0, 90 + 9 * drift, 110),
          .target = target,
          .ortho_height = 70 * size};
}

template <Stand From>
void sort_by_planes(Trial& trial) {
  static const Snapshot scene = compile(tile_scene());
  static CardSorter sorter;
  const SortCardsOptions options{next_camera(From)};
  trial.time([&] { sorter.sort(scene, options); });
}

template <Stand From>
void sort_by_depth(Trial& trial) {
  static const Detail scene = tile_scene();
  const Camera camera = next_camera(From);
  const Vec3 forward = (*camera.target - *camera.eye).normalized();
  std::vector<std::pair<float, std::uint32_t>> depths(scene.primitive_count());
  const auto corners = scene.positions();
  for (std::uint32_t i = 0; i < depths.size(); ++i)
    depths[i] = {-forward.dot(corners[4 * i] + corners[4 * i + 2]), i};
  trial.time([&] { std::sort(depths.begin(), depths.end()); });
  benchmark::DoNotOptimize(depths.data());
}

const KilnSide cards("cards", sort_by_planes<Stand::square>);
const PeerSide cards_peer("cards", sort_by_depth<Stand::square>);
const KilnSide turned_cards("cards_turned", sort_by_planes<Stand::turned>);
const PeerSide turned_cards_peer("cards_turned", sort_by_depth<Stand::turned>);
const KilnSide near_cards("cards_among", sort_by_planes<Stand::among>);
const PeerSide near_cards_peer("cards_among", sort_by_depth<Stand::among>);

}  // namespace
}  // namespace kiln::bench
