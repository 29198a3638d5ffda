// Points where edges and planes meet, held without rounding.
//
// Such a point has exact homogeneous coordinates, and a double estimate, `near`. Each test is first
// tried on the estimates, with a bound on its error: `slack` times the sum of the sizes of its
// terms. Only a result within that bound of 0 is worked out again exactly.

#include "ops/hard_surface/boolean/exact_point.hpp"

namespace kiln::impl::csg {
namespace {

/// Covers the error of `near`, and the rounding of the sums and products below, with room to spare.
constexpr double slack = 3e-15;
/// Below this a product may have underflowed.
constexpr double least_trusted = 1e-200;

/// The coefficients of x, y, z and 1 in an expression that is 0 on a plane.
using Form = std::array<Exact, 4>;

std::shared_ptr<const Homogeneous> coordinates_of(const ExactPoint& point) {
  if (point.exact) return point.exact;
  return std::make_shared<Homogeneous>(
      Homogeneous{Exact(point.near.x()), Exact(point.near.y()), Exact(point.near.z()), Exact(1)});
}

Exact value_of(const Form& form, const Homogeneous& point) {
  return form[0] * point[0] + form[1] * point[1] + form[2] * point[2] + form[3] * point[3];
}

Form plane_form(const Corners3& plane) {
  std::array<Exact, 3> origin;
  std::array<Exact, 3> first;
  std::array<Exact, 3> second;
  for (int i = 0; i < 3; ++i) {
    origin[i] = Exact(plane[0][i]);
    first[i] = Exact(plane[1][i]) - origin[i];
    second[i] = Exact(plane[2][i]) - origin[i];
  }
  Form form;
  for (int i = 0; i < 3; ++i) {
    form[i] = first[(i + 1) % 3] * second[(i + 2) % 3] - first[(i + 2) % 3] * second[(i + 1) % 3];
    form[3] = form[3] - form[i] * origin[i];
  }
  return form;
}

/// Of the plane through two points that lies along an axis.
Form line_form(int axis, const Homogeneous& a, const Homogeneous& b) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  Form form;
  form[u] = a[v] * b[3] - a[3] * b[v];
  form[v] = a[3] * b[u] - a[u] * b[3];
  form[3] = a[u] * b[v] - a[v] * b[u];
  return form;
}

ExactPoint zero_between(const ExactPoint& from, const ExactPoint& to, const Form& form) {
  auto above = coordinates_of(from);
  auto below = coordinates_of(to);
  Exact high = value_of(form, *above);
  Exact low = value_of(form, *below);
  if (high.sign() < 0) {
    std::swap(above, below);
    std::swap(high, low);
  }
  Homogeneous point;
  for (int i = 0; i < 4; ++i) point[i] = high * (*below)[i] - low * (*above)[i];
  return ExactPoint(std::move(point));
}

}  // namespace

ExactPoint::ExactPoint(Homogeneous coordinates) {
  for (int i = 0; i < 3; ++i) {
    const auto against = [&](double value) {
      return (coordinates[i] - Exact(value) * coordinates[3]).sign();
    };
    near[i] = coordinates[i].over(coordinates[3]);
    // The true value is between two floats at most. If they differ, an exact test against their
    // middle says which is nearer.
    const double error = slack * std::abs(near[i]);
    const auto low = static_cast<float>(near[i] - error);
    const auto high = static_cast<float>(near[i] + error);
    const double middle = (double{low} + high) / 2;
    const int side = low == high ? 0 : against(middle);
    rounded[i] = (side == 0 ? static_cast<float>(middle) : side < 0 ? low : high) + 0.0F;
    is_rounded[i] = std::abs(near[i] - rounded[i]) > error || against(rounded[i]) != 0;
    if (!is_rounded[i]) near[i] = rounded[i];
  }
  if (is_rounded.any()) exact = std::make_shared<Homogeneous>(std::move(coordinates));
}

int compare(const ExactPoint& a, const ExactPoint& b) {
  if (a.exact && b.exact && a.near == b.near && *a.exact == *b.exact) return 0;
  for (int i = 0; i < 3; ++i) {
    const double difference = a.near[i] - b.near[i];
    int order = sign_of(difference);
    if ((a.is_rounded[i] || b.is_rounded[i]) &&
        std::abs(difference) <= slack * std::abs(a.near[i]) + least_trusted) {
      const auto first = coordinates_of(a);
      const auto second = coordinates_of(b);
      order = ((*first)[i] * (*second)[3] - (*second)[i] * (*first)[3]).sign();
    }
    if (order != 0) return order;
  }
  return 0;
}

int side_of(const Corners3& plane, const ExactPoint& place) {
  if (!place.exact) return impl::side_of(plane, place.rounded);
  const Vec3d origin = plane[0].cast<double>();
  const Vec3d first = plane[1].cast<double>() - origin;
  const Vec3d second = plane[2].cast<double>() - origin;
  double height = 0;
  double magnitude = 0;
  for (int i = 0; i < 3; ++i) {
    const double left = first[(i + 1) % 3] * second[(i + 2) % 3];
    const double right = first[(i + 2) % 3] * second[(i + 1) % 3];
    height += (left - right) * (place.near[i] - origin[i]);
    magnitude +=
        (std::abs(left) + std::abs(right)) * (std::abs(place.near[i]) + std::abs(origin[i]));
  }
  if (std::abs(height) > slack * magnitude + least_trusted) return sign_of(height);
  return value_of(plane_form(plane), *place.exact).sign();
}

ExactPoint crossing(const ExactPoint& from, const ExactPoint& to, const Corners3& plane) {
  return zero_between(from, to, plane_form(plane));
}

FlatView FlatView::facing(const Corners3& triangle) {
  const auto [u, v] = plane_axes(polygon_normal(3, [&](std::size_t i) { return triangle[i]; }));
  FlatView view{static_cast<int>(3 - u - v), 0};
  for (int tries = 0; tries < 3 && view.way == 0; ++tries) {
    if (tries > 0) view.axis = (view.axis + 1) % 3;
    view.way = turn_of(view.axis, triangle[0], triangle[1], triangle[2]);
  }
  return view;
}

int FlatView::turn(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c) const {
  if (!a.exact && !b.exact && !c.exact) return way * turn_of(axis, a.rounded, b.rounded, c.rounded);
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const Vec3d first = b.near - a.near;
  const Vec3d second = c.near - a.near;
  const Vec3d size = a.near.cwiseAbs().cwiseMax(b.near.cwiseAbs()).cwiseMax(c.near.cwiseAbs());
  const Vec3d spread = first.cwiseAbs() + second.cwiseAbs() + slack * size;
  const double area = first[u] * second[v] - first[v] * second[u];
  if (std::abs(area) > slack * (size[u] * spread[v] + size[v] * spread[u]) + least_trusted)
    return way * sign_of(area);
  return way * value_of(line_form(axis, *coordinates_of(a), *coordinates_of(b)), *coordinates_of(c))
                   .sign();
}

ExactPoint FlatView::crossing(const ExactPoint& from, const ExactPoint& to, const ExactPoint& a,
                              const ExactPoint& b) const {
  return zero_between(from, to, line_form(axis, *coordinates_of(a), *coordinates_of(b)));
}

}  // namespace kiln::impl::csg
