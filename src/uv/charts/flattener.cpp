// A map that keeps angles scales each place by some e^u, and turns it by some angle. It is made in
// three linear steps, after Ben-Chen, Gotsman and Bunin, "Conformal Flattening by Curvature
// Prescription and Metric Scaling" (2008):
//
//   1. The Laplacian of u must cancel the curvature. With u = 0 on the border, areas change least
//      (Springborn, Schröder and Pinkall, "Conformal Equivalence of Triangle Meshes", 2008).
//   2. The angle is the harmonic conjugate of u, and is summed from triangle to triangle.
//   3. The wedges are placed to fit those scaled and turned triangles, by least squares.
//
// Step 3 is then repeated a few times, with each triangle scaled and turned as it last came out.

#include "uv/charts/flattener.hpp"

#include <Eigen/SparseCholesky>

namespace kiln::impl {

/// The cotangent Laplacian, ready to solve with. All its forms share one ordering.
class Flattener::Laplacian {
 public:
  template <class Stiffness>
  void assemble(const Swatch& swatch, std::span<const FlatTriangle> shapes,
                const Stiffness& stiffness) {
    const auto size = static_cast<int>(swatch.wedge_count());
    std::vector<double> diagonal(size);
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(3 * shapes.size() + size);
    for (std::uint32_t side = 0; side < 3 * shapes.size(); ++side) {
      const auto from = static_cast<int>(swatch.start_of(side));
      const auto to = static_cast<int>(swatch.end_of(side));
      if (from == to) continue;
      const double weight = shapes[side / 3].weights[side % 3] * stiffness(side / 3);
      entries.emplace_back(std::max(from, to), std::min(from, to), -weight);
      diagonal[from] += weight;
      diagonal[to] += weight;
    }
    for (int i = 0; i < size; ++i) entries.emplace_back(i, i, diagonal[i]);
    const bool is_first = lower_.size() == 0;
    lower_.resize(size, size);
    lower_.setFromTriplets(entries.begin(), entries.end());
    if (is_first) solver_.analyzePattern(lower_);
  }

  /// Ties each wedge to 0 by a spring of some strength.
  void factorise(const Eigen::VectorXd& springs) {
    Eigen::SparseMatrix<double> held = lower_;
    held.diagonal() += springs;
    solver_.factorize(held);
  }

  Eigen::VectorXd solve(const Eigen::VectorXd& loads) const {
    if (solver_.info() != Eigen::Success) return Eigen::VectorXd::Zero(loads.size());
    return solver_.solve(loads);
  }

 private:
  Eigen::SparseMatrix<double> lower_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
};

Flattener::Flattener(const Swatch& swatch)
    : swatch_(swatch),
      shapes_(swatch.triangles.size()),
      laplacian_(std::make_unique<Laplacian>()),
      curvatures_(swatch.wedge_count()),
      wanted_(swatch.wedge_count()) {
  for (std::size_t wedge = 0; wedge < curvatures_.size(); ++wedge)
    curvatures_[wedge] = swatch.is_inner(wedge) ? 2 * pi : pi;
  std::vector<int> corners(swatch.wedge_count());
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const Triangle& own = swatch.triangles[i];
    shapes_[i] =
        FlatTriangle({swatch.places[own[0]], swatch.places[own[1]], swatch.places[own[2]]});
    const double density = std::log(swatch.cloth.densities[swatch.face_of(i)]);
    for (std::size_t corner = 0; corner < 3; ++corner) {
      curvatures_[own[corner]] -= shapes_[i].angle_at(corner);
      wanted_[own[corner]] += (density - wanted_[own[corner]]) / ++corners[own[corner]];
    }
    has_panel_ = has_panel_ || swatch.cloth.panels[swatch.face_of(i)] != no_slot;
  }
  has_panel_ = has_panel_ && swatch.has_one_density && !is_developable();
}

Flattener::~Flattener() = default;

bool Flattener::is_developable() const {
  for (std::size_t wedge = 0; wedge < curvatures_.size(); ++wedge) {
    if (swatch_.is_inner(wedge) && std::abs(curvatures_[wedge]) > 2e-3) return false;
  }
  return true;
}

void Flattener::find_scales() {
  constexpr double rigid = 1e14;
  Eigen::VectorXd springs(curvatures_.size());
  Eigen::VectorXd loads(curvatures_.size());
  for (int wedge = 0; wedge < loads.size(); ++wedge) {
    springs[wedge] = swatch_.is_inner(wedge) ? 0 : rigid;
    loads[wedge] = swatch_.is_inner(wedge) ? -curvatures_[wedge] : rigid * wanted_[wedge];
  }
  laplacian_->assemble(swatch_, shapes_, [](std::size_t /*triangle*/) { return 1; });
  laplacian_->factorise(springs);
  const Eigen::VectorXd scales = laplacian_->solve(loads);
  scales_.assign(scales.begin(), scales.end());
}

Flattener::Gape Flattener::widest_gape() const {
  // How far each loop turns once the inside is flat. The rim should turn once to the left, and each
  // hole once to the right.
  std::vector<double> turns(swatch_.loops.size());
  const auto add = [&](std::size_t wedge, double angle) {
    if (!swatch_.is_inner(wedge)) turns[swatch_.wedge_loops[wedge]] += angle;
  };
  for (std::size_t wedge = 0; wedge < curvatures_.size(); ++wedge) add(wedge, curvatures_[wedge]);
  for (std::uint32_t side = 0; side < 3 * shapes_.size(); ++side) {
    const double rise = scales_[swatch_.end_of(side)] - scales_[swatch_.start_of(side)];
    add(swatch_.end_of(side), rise * shapes_[side / 3].weights[side % 3]);
    add(swatch_.start_of(side), -rise * shapes_[side / 3].weights[side % 3]);
  }
  std::vector<double> misses(turns.size());
  for (std::size_t loop = 0; loop < turns.size(); ++loop)
    misses[loop] = (turns[loop] + 2 * pi) * tie_breaker(loop);

  const auto rim = static_cast<std::size_t>(std::ranges::max_element(misses) - misses.begin());
  Gape widest;
  for (std::uint32_t loop = 0; loop < misses.size(); ++loop) {
    if (loop != rim && std::abs(misses[loop]) > widest.angle)
      widest = {loop, std::abs(misses[loop])};
  }
  return widest;
}

/// What each triangle is to be multiplied by.
std::vector<Complex> Flattener::conformal_maps() const {
  std::vector<Complex> maps(shapes_.size());
  std::vector<bool> is_reached(shapes_.size());
  std::vector<std::uint32_t> queue{0};
  maps[0] = 1;
  is_reached[0] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::uint32_t triangle = queue[next];
    for (std::uint32_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const std::uint32_t twin = swatch_.twin_of(side);
      if (twin == no_slot || is_reached[twin / 3]) continue;
      const FlatTriangle& here = shapes_[triangle];
      const FlatTriangle& there = shapes_[twin / 3];
      const double rise = scales_[swatch_.end_of(side)] - scales_[swatch_.start_of(side)];
      const double turn = -rise * (here.weights[side % 3] + there.weights[twin % 3]);
      const Complex hinge = -here.sides[side % 3] * std::conj(there.sides[twin % 3]);
      maps[twin / 3] = maps[triangle] * hinge * std::polar(1 / length_of(hinge), turn);
      is_reached[twin / 3] = true;
      queue.push_back(twin / 3);
    }
  }
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const Triangle& own = swatch_.triangles[i];
    maps[i] *= std::exp((scales_[own[0]] + scales_[own[1]] + scales_[own[2]]) / 3);
  }
  return maps;
}

double Flattener::stiffness(std::size_t triangle) const {
  return has_panel_ && swatch_.cloth.panels[swatch_.face_of(triangle)] != no_slot ? 1e5 : 1;
}

/// Makes the triangles of the panel turn as one, at their true size.
void Flattener::hold_panel(std::span<Complex> maps) const {
  Layout seen;
  std::vector<std::pair<std::size_t, Complex>> turns;
  Complex common;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (stiffness(i) == 1) continue;
    if (seen.empty()) seen = project_flat(swatch_, swatch_.cloth.normals[swatch_.face_of(i)]);
    turns.emplace_back(i, shapes_[i].map_to(corners_in(seen, swatch_.triangles[i])).similar);
    common += shapes_[i].area * maps[i] * std::conj(turns.back().second);
  }
  for (const auto& [triangle, turn] : turns) maps[triangle] = turn * common / length_of(common);
}

Layout Flattener::follow(std::span<const Complex> maps) const {
  Eigen::VectorXcd loads = Eigen::VectorXcd::Zero(static_cast<int>(swatch_.wedge_count()));
  for (std::size_t triangle = 0; triangle < shapes_.size(); ++triangle) {
    const Complex map = maps[triangle] * stiffness(triangle);
    for (std::size_t i = 0; i < 3; ++i) {
      const Complex pull = map * shapes_[triangle].sides[i] * shapes_[triangle].weights[i];
      loads[swatch_.triangles[triangle][i]] -= pull;
      loads[swatch_.triangles[triangle][(i + 1) % 3]] += pull;
    }
  }
  const Eigen::VectorXd x = laplacian_->solve(loads.real());
  const Eigen::VectorXd y = laplacian_->solve(loads.imag());
  Layout layout(swatch_.wedge_count());
  for (int wedge = 0; wedge < x.size(); ++wedge) layout[wedge] = {x[wedge], y[wedge]};
  return layout;
}

Layout Flattener::lay_out() {
  if (scales_.empty()) find_scales();
  if (has_panel_)
    laplacian_->assemble(swatch_, shapes_, [&](std::size_t i) { return stiffness(i); });
  laplacian_->factorise(Eigen::VectorXd::Unit(static_cast<int>(swatch_.wedge_count()), 0));

  constexpr int rounds = 6;
  std::vector<Complex> maps = conformal_maps();
  Layout layout;
  double area = 0;
  for (int round = 0; round < rounds; ++round) {
    if (has_panel_) hold_panel(maps);
    layout = follow(maps);
    area = 0;
    for (std::size_t i = 0; i < maps.size(); ++i) {
      const PlaneMap map = shapes_[i].map_to(corners_in(layout, swatch_.triangles[i]));
      maps[i] = map.similar;
      area += shapes_[i].area * map.area_scale();
    }
  }
  if (!has_panel_ && area > 0 && swatch_.area > 0) {
    for (Complex& place : layout) place *= std::sqrt(swatch_.area / area);
  }
  return layout;
}

/// From what each triangle's area is multiplied by, beyond its density.
Strain Flattener::strain_from(std::span<const double> area_scales) const {
  double before = 0;
  double after = 0;
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    before += shapes_[i].area;
    after += shapes_[i].area * area_scales[i];
  }
  double sum = 0;
  double sum_of_powers = 0;
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const double excess = std::min(stretch_of(area_scales[i] * before / after), 10.0) - 1;
    sum += shapes_[i].area * excess;
    sum_of_powers += shapes_[i].area * excess * excess * excess * excess;
  }
  Strain strain{.area = 1 + sum / before,
                .worst_area = 1 + std::sqrt(std::sqrt(sum_of_powers / before))};

  double highest = 0;
  for (std::uint32_t wedge = 0; wedge < scales_.size(); ++wedge) {
    const double height = std::abs(scales_[wedge] - wanted_[wedge]) * tie_breaker(wedge);
    if (!swatch_.is_inner(wedge) || !(height > highest)) continue;
    highest = height;
    strain.peak = wedge;
  }
  return strain;
}

Strain Flattener::foresee() {
  find_scales();
  std::vector<double> area_scales(shapes_.size());
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    double sum = 0;
    for (const std::uint32_t wedge : swatch_.triangles[i]) sum += scales_[wedge] - wanted_[wedge];
    area_scales[i] = std::exp(2 * sum / 3);
  }
  return strain_from(area_scales);
}

Strain Flattener::strain_of(const Layout& layout) const {
  std::vector<double> area_scales(shapes_.size());
  double area = 0;
  double angles = 0;
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const PlaneMap map = shapes_[i].map_to(corners_in(layout, swatch_.triangles[i]));
    const double density = swatch_.cloth.densities[swatch_.face_of(i)];
    area_scales[i] = std::abs(map.area_scale()) / (density * density);
    area += shapes_[i].area;
    angles += shapes_[i].area * std::min(10.0, map.angle_stretch());
  }
  Strain strain = strain_from(area_scales);
  strain.angle = angles / area;
  return strain;
}

Layout project_flat(const Swatch& swatch, const Vec3d& normal) {
  const Vec3d front = normal.isZero(0) ? Vec3d::UnitZ() : normal.normalized();
  // The first edge is level, so the layout does not depend on how the model is turned.
  Vec3d up = front.cross(swatch.places[1] - swatch.places[0]);
  up = up.isZero(0) ? front.unitOrthogonal() : up.normalized();
  const Vec3d right = up.cross(front);
  const double density = swatch.cloth.densities[swatch.faces[0]];
  Layout layout(swatch.wedge_count());
  for (std::size_t wedge = 0; wedge < layout.size(); ++wedge) {
    const Vec3d offset = density * (swatch.places[wedge] - swatch.places[0]);
    layout[wedge] = {right.dot(offset), up.dot(offset)};
  }
  return layout;
}

}  // namespace kiln::impl
