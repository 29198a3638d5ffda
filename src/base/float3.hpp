#pragma once

#include <kiln/base/math.hpp>

namespace kiln::impl {

/// Three plain floats, for the hottest loops: compilers keep them in registers and vectorise across
/// them, which Eigen's expressions can prevent.
struct Float3 {
  Float3(float x_value, float y_value, float z_value) : x(x_value), y(y_value), z(z_value) {}
  explicit Float3(const Vec3& v) : x(v.x()), y(v.y()), z(v.z()) {}

  float x;
  float y;
  float z;
};

inline Float3 operator+(Float3 a, Float3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Float3 operator-(Float3 a, Float3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline float dot(Float3 a, Float3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline Float3 cross(Float3 a, Float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace kiln::impl
