#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <kiln/base/math.hpp>
#include <kiln/export.h>
#include <kiln/geo/handles.hpp>

namespace kiln {

enum class Storage : std::uint8_t { float32, float64, int32, int64, string };

/// How a value transforms and blends.
enum class Role : std::uint8_t {
  none,
  position,    ///< 3 reals.
  vector,      ///< 3 reals, or 4 with a sign in the last, as a tangent has.
  normal,      ///< 3 reals; unit length again after a blend.
  colour,      ///< 3 or 4 reals, linear.
  texcoord,    ///< 2 or 3 reals, origin at the bottom left.
  quaternion,  ///< x, y, z, w; blended the short way round and made unit length again.
  matrix,      ///< 9 or 16 reals, column by column.
  edge,        ///< On vertices only: describes the edge that the vertex starts, and follows it.
};

/// A tuple of 1 to 16 components.
struct ValueType {
  Storage storage = Storage::float32;
  int size = 1;

  bool operator==(const ValueType&) const = default;
};

struct AttributeInfo {
  std::string name;
  Domain domain = Domain::point;
  ValueType type;
  Role role = Role::none;

  bool operator==(const AttributeInfo&) const = default;
};

namespace impl {

/// Throws `type_mismatch` unless `info` has this type.
KILN_API void expect_type(const AttributeInfo& info, ValueType type);

/// Size 0 marks a C++ type that no attribute can have.
template <class T>
inline constexpr ValueType type_of{Storage::float32, 0};
template <>
inline constexpr ValueType type_of<float>{Storage::float32, 1};
template <>
inline constexpr ValueType type_of<double>{Storage::float64, 1};
template <>
inline constexpr ValueType type_of<std::int32_t>{Storage::int32, 1};
template <>
inline constexpr ValueType type_of<std::int64_t>{Storage::int64, 1};
template <>
inline constexpr ValueType type_of<std::string>{Storage::string, 1};

constexpr ValueType tuple_of(ValueType component, int rows, int columns = 1) {
  return {component.storage, rows > 0 && columns > 0 ? component.size * rows * columns : 0};
}
template <class T, std::size_t N>
inline constexpr ValueType type_of<std::array<T, N>> = tuple_of(type_of<T>, N);
template <class T, int R, int C>
inline constexpr ValueType type_of<Eigen::Matrix<T, R, C>> = tuple_of(type_of<T>, R, C);
template <class T>
inline constexpr ValueType type_of<Eigen::Quaternion<T>> = tuple_of(type_of<T>, 4);

}  // namespace impl

/// `float`, `double`, `int32_t`, `int64_t` or `std::string`, or up to 16 of one of them in a
/// `std::array`, a fixed-size Eigen matrix or a quaternion.
template <class T>
concept AttributeValue = (impl::type_of<T>.size >= 1 && impl::type_of<T>.size <= 16);

/// An AttributeValue made of numbers, which a span can show directly.
template <class T>
concept NumericValue = (AttributeValue<T> && impl::type_of<T>.storage != Storage::string);

/// What is left unset follows the name: `N` is a normal, `Cd` a colour that starts white, `uv` a
/// texcoord, and so on (see docs/detail.md). Other names have no role and start at zero.
template <AttributeValue T>
struct AttributeOptions {
  std::optional<Role> role{};
  std::optional<T> default_value{};  ///< For existing elements and for those added later.
};

/// A row for each slot and a column for each component.
template <class Scalar>
using AttributeMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Write access to a whole attribute, by slot. While a Writer lives, copies of the Detail take
/// their own values, so that no write leaks into them, and a Compiler assumes that every value has
/// changed. Threads may write different elements.
///
/// It shows the attribute until the Detail's next edit of elements or next operator. Spans and maps
/// made from it must not outlive it.
template <NumericValue T>
class Writer {
 public:
  Writer(std::span<T> values, std::shared_ptr<void> pin) : values_(values), pin_(std::move(pin)) {}

  std::size_t size() const { return values_.size(); }
  /// Unchecked, as a span is.
  T& operator[](std::size_t slot) const { return values_[slot]; }
  T* data() const { return values_.data(); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

  std::span<T> span() const& { return values_; }
  std::span<T> span() const&& = delete;

 private:
  std::span<T> values_;
  std::shared_ptr<void> pin_;
};

/// A Writer in the form of an Eigen map, for whole-array expressions and for attributes whose tuple
/// size is known only at run time.
template <NumericValue Scalar>
class MatrixWriter : public Eigen::Map<AttributeMatrix<Scalar>> {
 public:
  using Map = Eigen::Map<AttributeMatrix<Scalar>>;

  MatrixWriter(const Map& map, std::shared_ptr<void> pin) : Map(map), pin_(std::move(pin)) {}
  using Map::operator=;

 private:
  const std::shared_ptr<void> pin_;
};

}  // namespace kiln
