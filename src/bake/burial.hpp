#pragma once

#include <map>
#include <vector>

#include "bake/surface.hpp"
#include "bake/tracer.hpp"

namespace kiln::impl {

/// Tells whether a site on a triangle lies where nobody can see it.
class Burial {
 public:
  /// Anything below the height `ground` is buried.
  Burial(const Surface& surface, float ground);

  bool hides(const Site& site, TraceScratch& scratch) const {
    return site.origin.y() < ground_ || is_in_solid(site, scratch.crossings) ||
           is_under_ground(site, scratch.crossings);
  }

 private:
  /// A ray starts in a solid if, somewhere along it, it has left more solids than it has entered.
  /// That must hold for every probe. Some of them graze the surface, and so get out from under a
  /// leaf, however wide.
  bool is_in_solid(const Site& site, std::vector<Crossing>& crossings) const;
  /// Whether the ray leaves any one connected piece more often than it enters it.
  bool leaves_a_piece(std::vector<Crossing>& crossings) const;
  /// The back of a sheet is close overhead, for the size of the triangle or of the model, and
  /// reaches out on every side, and there is no sheet below.
  bool is_under_ground(const Site& site, std::vector<Crossing>& crossings) const;

  const Scene& scene_;
  float ground_;
  std::map<const Packed*, std::vector<std::uint32_t>> pieces_;
};

}  // namespace kiln::impl
