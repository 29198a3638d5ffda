#pragma once

#include <vector>

#include "bake/pieces.hpp"
#include "bake/tracer.hpp"

namespace kiln::impl {

/// Tells whether a site on a triangle lies where nobody can see it.
class Burial {
 public:
  /// Anything below the height `ground` is buried.
  Burial(const Scene& scene, const Pieces& pieces, float ground)
      : scene_(scene), pieces_(pieces), ground_(ground - scene.shift().y()) {}

  /// `shells` is how many solids may enclose a site that is seen, as a building's outside does its
  /// rooms.
  bool hides(const Site& site, int shells, TraceScratch& scratch) const {
    return site.origin.y() < ground_ || is_in_solid(site, shells, scratch.crossings) ||
           (shells == 0 && is_under_ground(site, scratch.crossings));
  }

 private:
  /// A ray starts in a solid if, somewhere along it, it has left more solids than it has entered.
  /// That must hold for every probe. Some of them graze the surface, and so get out from under a
  /// leaf, however wide.
  bool is_in_solid(const Site& site, int shells, std::vector<Crossing>& crossings) const;
  /// How many pieces the ray leaves more often than it enters them.
  int pieces_left(std::vector<Crossing>& crossings) const;
  /// The back of a sheet is close overhead, for the size of the triangle or of the model, and
  /// reaches out on every side, and there is no sheet below.
  bool is_under_ground(const Site& site, std::vector<Crossing>& crossings) const;

  const Scene& scene_;
  const Pieces& pieces_;
  float ground_;
};

}  // namespace kiln::impl
