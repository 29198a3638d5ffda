#pragma once

#include <algorithm>
#include <optional>

#include <kiln/collide/contact.hpp>

namespace kiln::impl {

/// Gathers what is known of how two convex cores lie, in either dimension.
template <int N>
class Separation {
 public:
  using Vector = Eigen::Matrix<double, N, 1>;
  using Result = std::optional<Contact<Eigen::Matrix<float, N, 1>>>;

  /// `a(i)` and `b(i)` give the cores' corners. The axis may have any length.
  template <class A, class B>
  void try_axis(const Vector& axis, std::size_t a_count, const A& a, std::size_t b_count,
                const B& b) {
    const double length = axis.norm();
    if (length == 0 || are_apart()) return;
    const auto range = [&, origin = Vector(a(0))](std::size_t count, const auto& corner) {
      std::pair<double, double> ends(unlimited, -unlimited);
      for (std::size_t i = 0; i < count; ++i) {
        const double along = axis.dot(corner(i) - origin);
        ends = {std::min(ends.first, along), std::max(ends.second, along)};
      }
      return ends;
    };
    const auto [a_low, a_high] = range(a_count, a);
    const auto [b_low, b_high] = range(b_count, b);
    const double overlap = std::min(a_high - b_low, b_high - a_low) / length;
    if (overlap >= overlap_) return;
    overlap_ = overlap;
    axis_ = axis / (a_high - b_low <= b_high - a_low ? length : -length);
  }
  /// Whether only the gaps can now bring the shapes into contact.
  bool are_apart() const { return overlap_ < 0; }
  /// For cores with no volume, whose axes give a normal but prove nothing.
  void leave_to_gaps() { overlap_ = -1; }

  /// Offers the step from a place on the first core to one on the second.
  void try_gap(const Vector& gap) {
    if (gap.squaredNorm() >= squared_gap_) return;
    squared_gap_ = gap.squaredNorm();
    gap_ = gap;
  }

  /// `magnitude` is that of the coordinates, whose rounding must not part shapes that touch.
  Result result(double radius, double magnitude) const {
    if (!are_apart()) return made(axis_, radius + overlap_);
    const double distance = std::sqrt(squared_gap_);
    const double rounding = 1e-14 * magnitude;
    if (distance > radius + rounding) return std::nullopt;
    return made(distance > rounding ? Vector(gap_ / distance) : axis_,
                std::max(radius - distance, 0.0));
  }

 private:
  static Result made(const Vector& normal, double depth) {
    return {{normal.template cast<float>(),
             static_cast<float>(std::min<double>(depth, std::numeric_limits<float>::max()))}};
  }

  double overlap_ = unlimited;
  Vector axis_ = Vector::UnitY();
  double squared_gap_ = unlimited;
  Vector gap_ = Vector::Zero();
};

template <class Vector>
Vector nearest_on_segment(const Vector& place, const Vector& from, const Vector& to) {
  const double length = (to - from).squaredNorm();
  return length > 0 ? Vector(from + std::clamp((place - from).dot(to - from) / length, 0.0, 1.0) *
                                        (to - from))
                    : from;
}

}  // namespace kiln::impl
