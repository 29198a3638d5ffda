#pragma once

#include <list>

#include "bake/range_finder.hpp"
#include "bake/subject.hpp"
#include "bake/texels/texture_slot.hpp"

namespace kiln::impl {

/// Bakes one Detail's own primitives to textures: first `sample`, and then `write`. The Subject and
/// the slot outlive it.
class TexelBaker {
 public:
  /// Throws `not_found` without the texture coordinates.
  TexelBaker(Subject& subject, const TextureSlot& slot);

  const Atlas& atlas() const { return atlas_; }
  void sample(RangeFinder& ranges, const Progress& progress);
  /// `range` has the values that become 0 and 1, and `detail` is a copy of the Subject's.
  void write(const std::optional<Vec2>& range, Detail& detail, const Progress& progress);

  Tallies tallies;
  double crowded = 0;

 private:
  TexelPattern choose_pattern() const;

  Tracer reader(const SiteTracer& tracer, int shells, std::span<std::atomic<bool>> is_seen);

  Subject& subject_;
  const TextureSlot& slot_;
  Atlas atlas_;
  std::vector<TexelGrid> grids_;  // By canvas.
};

/// Throws `invalid_argument` if nothing was found on a source, or the layout has no area.
TextureResult report_of(const std::list<TexelBaker>& bakers, const BakeOptions& options);

/// Gives the Detail the `N` and `tangent` that a normal map on some coordinates is read with.
void prepare_for_normal_map(Detail& detail, const std::string& uv);

}  // namespace kiln::impl
