#include <cmath>

#include <kiln/base/colour.hpp>

namespace kiln {

// Worked in double so that 0 and 1 map to themselves exactly.

float srgb_to_linear(float encoded) {
  return static_cast<float>(encoded <= 0.04045 ? encoded / 12.92
                                               : std::pow((encoded + 0.055) / 1.055, 2.4));
}

float linear_to_srgb(float linear) {
  return static_cast<float>(linear <= 0.0031308 ? linear * 12.92
                                                : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

}  // namespace kiln
