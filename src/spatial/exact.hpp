#pragma once

#include <cstdint>
#include <vector>

namespace kiln::impl {

/// A binary fraction of any length, so that sums and products are never rounded. Unlike the
/// expansions in `predicates.cpp`, it cannot overflow, however many products are nested.
class Exact {
 public:
  Exact() = default;
  /// The value must be finite.
  explicit Exact(double value);

  int sign() const { return sign_; }

  Exact operator+(const Exact& other) const { return plus(other, other.sign_); }
  Exact operator-(const Exact& other) const { return plus(other, -other.sign_); }
  Exact operator*(const Exact& other) const;
  bool operator==(const Exact& other) const = default;

  /// The quotient, to a relative error of 6e-16.
  double over(const Exact& divisor) const;

 private:
  Exact plus(const Exact& other, int other_sign) const;
  int top() const { return scale_ + static_cast<int>(digits_.size()); }
  std::uint32_t digit(int place) const {
    return place >= scale_ && place < top() ? digits_[place - scale_] : 0;
  }
  void trim();

  std::vector<std::uint32_t> digits_;  // In base 2^32, lowest first, with no zero at either end.
  int scale_ = 0;                      // The place of the first.
  int sign_ = 0;
};

}  // namespace kiln::impl
