#include "spatial/exact.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::impl {

Exact::Exact(double value) {
  if (value == 0) return;
  int exponent = 0;
  const auto whole = static_cast<std::uint64_t>(std::frexp(std::abs(value), &exponent) * 0x1p53);
  const int shift = (exponent - 53) & 31;
  digits_ = {static_cast<std::uint32_t>(whole << shift),
             static_cast<std::uint32_t>(whole >> (32 - shift)),
             static_cast<std::uint32_t>(whole >> 32 >> (32 - shift))};
  scale_ = (exponent - 53) >> 5;
  sign_ = value < 0 ? -1 : 1;
  trim();
}

void Exact::trim() {
  while (!digits_.empty() && digits_.back() == 0) digits_.pop_back();
  const auto first = std::ranges::find_if(digits_, [](std::uint32_t each) { return each != 0; });
  scale_ += static_cast<int>(first - digits_.begin());
  digits_.erase(digits_.begin(), first);
  if (digits_.empty()) scale_ = sign_ = 0;
}

Exact Exact::plus(const Exact& other, int other_sign) const {
  if (other_sign == 0) return *this;
  const int low = sign_ == 0 ? other.scale_ : std::min(scale_, other.scale_);
  const int high = sign_ == 0 ? other.top() : std::max(top(), other.top());
  int differs = high - 1;
  while (differs > low && digit(differs) == other.digit(differs)) --differs;

  Exact sum;
  sum.sign_ = digit(differs) > other.digit(differs) ? sign_ : other_sign;
  sum.scale_ = low;
  sum.digits_.resize(high - low + 1);
  std::int64_t carry = 0;
  for (int place = low; place <= high; ++place) {
    carry += sum.sign_ *
             (sign_ * std::int64_t{digit(place)} + other_sign * std::int64_t{other.digit(place)});
    sum.digits_[place - low] = static_cast<std::uint32_t>(carry);
    carry >>= 32;
  }
  sum.trim();
  return sum;
}

Exact Exact::operator*(const Exact& other) const {
  Exact product;
  if (sign_ == 0 || other.sign_ == 0) return product;
  product.sign_ = sign_ * other.sign_;
  product.scale_ = scale_ + other.scale_;
  product.digits_.resize(digits_.size() + other.digits_.size());
  for (std::size_t i = 0; i < digits_.size(); ++i) {
    std::uint64_t carry = 0;
    for (std::size_t k = 0; k < other.digits_.size(); ++k) {
      carry += std::uint64_t{digits_[i]} * other.digits_[k] + product.digits_[i + k];
      product.digits_[i + k] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    product.digits_[i + other.digits_.size()] = static_cast<std::uint32_t>(carry);
  }
  product.trim();
  return product;
}

double Exact::over(const Exact& divisor) const {
  const auto leading = [](const Exact& number) {
    const int end = number.top();
    return number.sign_ * (number.digit(end - 1) * 0x1p64 + number.digit(end - 2) * 0x1p32 +
                           number.digit(end - 3));
  };
  return std::ldexp(leading(*this) / leading(divisor), 32 * (top() - divisor.top()));
}

}  // namespace kiln::impl
