#pragma once

#include <map>
#include <vector>

#include "bake/surface.hpp"

namespace kiln::impl {

/// What the triangles of a Surface's scene, occluders too, do to light.
class Finishes {
 public:
  explicit Finishes(const Surface& surface);

  Vec3 albedo(const Crossing& hit) const;
  Vec3 emission(const Crossing& hit) const {
    return material(hit.part, hit.triangle).emission.cwiseMax(0);
  }

  bool has_emitters() const { return !emitters_.empty(); }
  /// A place on a glowing triangle, chosen by its power, from three numbers in [0, 1).
  Crossing pick_emitter(const Vec3& random) const;
  /// The chance, for a unit of area, that such a choice lands on a triangle of this emission.
  float density(const Vec3& emission) const {
    return static_cast<float>(luminance(emission) / powers_.back());
  }

 private:
  struct Look {
    explicit Look(const Snapshot& source);

    Snapshot snapshot;
    Array<Vec3> colours;  // Empty without `Cd`.
    std::vector<std::pair<std::size_t, Material>>
        runs;  // Each material, with where its triangles end.
  };

  const Material& material(std::size_t part, std::size_t triangle) const;

  std::map<const Packed*, Look> looks_;
  std::vector<const Look*> parts_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> emitters_;  // Part and triangle.
  std::vector<double> powers_;                                     // Running totals.
};

}  // namespace kiln::impl
