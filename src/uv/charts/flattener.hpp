#pragma once

#include <memory>

#include "uv/charts/swatch.hpp"

namespace kiln::impl {

/// How badly a layout fits its surface, by means that are weighted by area.
struct Strain {
  double area = 1;
  double angle = 1;
  double worst_area = 1;  ///< A mean in which small places that are far off count for much more.
  std::uint32_t peak = no_slot;  ///< The inner wedge that a cut would relieve most, if any.
};

/// Lays a Swatch flat, with little change to its angles and the least to its areas that this
/// allows. The Swatch is planar in kind, and outlives it.
class Flattener {
 public:
  explicit Flattener(const Swatch& swatch);
  Flattener(const Flattener&) = delete;
  Flattener& operator=(const Flattener&) = delete;
  ~Flattener();

  /// Whether it would unroll with no stretch at all.
  bool is_developable() const;

  /// What can be told of the layout before it is made.
  Strain foresee();

  /// The hole that is furthest from closing in the plane, and by what angle. The end of a tube
  /// misses by a whole turn. It needs `foresee`.
  struct Gape {
    std::uint32_t loop = no_slot;
    double angle = 0;
  };
  Gape widest_gape() const;

  Layout lay_out();
  Strain strain_of(const Layout& layout) const;

 private:
  class Laplacian;

  void find_scales();
  std::vector<Complex> conformal_maps() const;
  Layout follow(std::span<const Complex> maps) const;
  void hold_panel(std::span<Complex> maps) const;
  double stiffness(std::size_t triangle) const;
  Strain strain_from(std::span<const double> area_scales) const;

  const Swatch& swatch_;
  std::vector<FlatTriangle> shapes_;
  std::unique_ptr<Laplacian> laplacian_;
  // By wedge:
  std::vector<double> curvatures_;  // Inside, 2 pi less the angles; on a loop, pi less them.
  std::vector<double> wanted_;      // The logarithm of the density.
  std::vector<double> scales_;      // That of the scale which it gets.
  bool has_panel_ = false;
};

/// A flat Swatch as it is seen from the front.
Layout project_flat(const Swatch& swatch, const Vec3d& normal);

}  // namespace kiln::impl
