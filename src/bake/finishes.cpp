#include "bake/finishes.hpp"

#include <algorithm>

#include <kiln/snapshot/compile.hpp>

#include "snapshot/stream_values.hpp"

namespace kiln::impl {

Finishes::Look::Look(const Snapshot& source) : snapshot(source) {
  const Stream* stream = source.find_stream(standard::colour);
  if (stream && stream->info.role == Role::colour) colours = stream_values<3>(stream);
  for (const DrawRange& range : source.ranges()) {
    const Material* material = Packed::of(source).material_named(range.material);
    runs.emplace_back((range.first_index + range.index_count) / 3,
                      material ? *material : Material());
  }
}

Finishes::Finishes(const Surface& surface) {
  const Scene& scene = surface.scene;
  for (std::uint32_t part = 0; part < scene.part_count(); ++part) {
    // The Surface has no colours, and another compile has the same triangles.
    const bool needs_colours = part == 0 && surface.detail.find_attribute(standard::colour);
    const Snapshot snapshot = needs_colours
                                  ? compile(surface.detail, {.attributes = {{standard::colour}}})
                                  : scene.snapshot(part);
    parts_.push_back(&looks_.try_emplace(&Packed::of(snapshot), snapshot).first->second);

    std::size_t begin = 0;
    for (const auto& [end, used] : parts_.back()->runs) {
      const double brightness = luminance(used.emission.cwiseMax(0));
      for (std::size_t triangle = std::exchange(begin, end); triangle < end && brightness > 0;
           ++triangle) {
        const auto corners = scene.corners(triangle, part);
        const double power =
            brightness * polygon_normal(3, [&](std::size_t i) { return corners[i]; }).norm() / 2;
        if (!std::isnormal(power) || scene.is_left_out(triangle, part)) continue;
        emitters_.emplace_back(part, triangle);
        powers_.push_back(power + (powers_.empty() ? 0 : powers_.back()));
      }
    }
  }
}

const Material& Finishes::material(std::size_t part, std::size_t triangle) const {
  return std::ranges::upper_bound(parts_[part]->runs, triangle, {},
                                  [](const auto& run) { return run.first; })
      ->second;
}

Vec3 Finishes::albedo(const Crossing& hit) const {
  Vec3 colour = material(hit.part, hit.triangle).colour;
  if (const Look& look = *parts_[hit.part]; !look.colours.empty()) {
    Vec3 tint = Vec3::Zero();
    for (int i = 0; i < 3; ++i)
      tint += hit.weights()[i] *
              look.colours[look.snapshot.indices()[3 * std::size_t{hit.triangle} + i]];
    colour.array() *= tint.array();
  }
  return colour.cwiseMax(0).cwiseMin(1);
}

Crossing Finishes::pick_emitter(const Vec3& random) const {
  const std::size_t index =
      std::ranges::lower_bound(powers_, random[0] * powers_.back()) - powers_.begin();
  const auto [part, triangle] = emitters_[std::min(index, emitters_.size() - 1)];
  const float reach = std::sqrt(random[1]);
  return {part, triangle, reach * random[2], reach * (1 - random[2])};
}

}  // namespace kiln::impl
