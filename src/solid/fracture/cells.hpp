#pragma once

#include <span>
#include <string>
#include <vector>

#include <kiln/base/progress.hpp>
#include <kiln/geo/detail.hpp>

namespace kiln::impl {

/// The primitive group of the faces that cutting has made.
inline constexpr const char* cut_faces = "being_broken";

/// The part of a model that is nearest to each site. The sites are finite, and all differ. A
/// solid's parts are closed.
std::vector<Detail> cut_into_cells(const Detail& model, std::span<const Vec3> sites, bool is_solid,
                                   const Progress& progress);

/// Makes the cut faces of one cell bulge, just as those of its neighbours do.
class Roughener {
 public:
  Roughener(const Detail& model, float roughness, std::uint32_t seed);
  Roughener(const Roughener&) = delete;
  Roughener& operator=(const Roughener&) = delete;
  ~Roughener();

  /// How far apart its new points are.
  float spacing() const { return 3 * roughness_; }
  void run(Detail& cell) const;

 private:
  std::unique_ptr<class NearestFinder> outside_;
  Vec3 origin_;
  float roughness_;
  std::uint32_t seed_;
};

}  // namespace kiln::impl
