#include "base/predicates.hpp"

#include <array>
#include <utility>

namespace kiln::impl {

double exact_signed_area(const Vec2& a, const Vec2& b, const Vec2& p) {
  if (p == b) return 0;
  // A product of two floats is exact in a double. Adding each term to all before it, and leaving
  // the rounding errors behind, gives parts that grow in size and do not overlap.
  const auto product = [](const Vec2& u, const Vec2& v) { return double{u.x()} * v.y(); };
  std::array parts{product(a, b),  -product(b, a), product(b, p),
                   -product(p, b), product(p, a),  -product(a, p)};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double sum = parts[i] + parts[j];
      const double taken = sum - parts[i];
      parts[j] = (parts[i] - (sum - taken)) + (parts[j] - taken);
      parts[i] = sum;
    }
  }
  for (std::size_t i = parts.size(); i-- > 0;) {
    if (parts[i] != 0) return parts[i];
  }
  return 0;
}

}  // namespace kiln::impl
