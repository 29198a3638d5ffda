#include "spatial/predicates.hpp"

#include <array>

namespace kiln::impl {
namespace {

/// An exact sum, as parts that grow in size and do not overlap.
class Expansion {
 public:
  /// Adding the term to each part in turn leaves the rounding errors behind.
  void add(double term) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const double sum = term + parts_[i];
      const double taken = sum - term;
      const double error = (term - (sum - taken)) + (parts_[i] - taken);
      if (error != 0) parts_[kept++] = error;
      term = sum;
    }
    if (term != 0) parts_[kept++] = term;
    size_ = kept;
  }

  /// A product of two floats is exact in a double, and so is either half of that times a third.
  void add_product(float a, float b, float c) {
    const double product = double{a} * b;
    const double scaled = product * (0x1p27 + 1);
    const double high = scaled - (scaled - product);
    add(high * c);
    add((product - high) * c);
  }

  /// It has the sum's sign.
  double largest_part() const { return size_ == 0 ? 0 : parts_[size_ - 1]; }

 private:
  std::array<double, 48> parts_;
  std::size_t size_ = 0;
};

}  // namespace

double exact_signed_area(const Vec2& a, const Vec2& b, const Vec2& p) {
  if (p == b) return 0;
  Expansion area;
  for (const auto& [u, v] : {std::pair(a, b), {b, p}, {p, a}}) {
    area.add(double{u.x()} * v.y());
    area.add(-double{v.x()} * u.y());
  }
  return area.largest_part();
}

double exact_signed_volume(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& p) {
  if (p == b || p == c || b == c) return 0;
  Expansion volume;
  for (const auto& [u, v, w] : {std::array{b, c, p}, {a, p, c}, {a, b, p}, {a, c, b}}) {
    for (int x = 0; x < 3; ++x) {
      volume.add_product(u[x], v[(x + 1) % 3], w[(x + 2) % 3]);
      volume.add_product(-u[x], v[(x + 2) % 3], w[(x + 1) % 3]);
    }
  }
  return volume.largest_part();
}

}  // namespace kiln::impl
