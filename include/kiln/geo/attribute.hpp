#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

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

/// A tuple of 1 to 16 components, or an array of any length.
struct ValueType {
  static constexpr ValueType array_of(ValueType item) {
    return {Storage::string, 1, item.storage, item.size};
  }
  constexpr bool is_array() const { return item_size > 0; }

  Storage storage = Storage::float32;
  int size = 1;
  // An array is stored and blended as one string is. These describe its items.
  Storage item_storage = Storage::float32;
  int item_size = 0;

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
  return {component.storage,
          rows > 0 && columns > 0 && !component.is_array() ? component.size * rows * columns : 0};
}
template <class T, std::size_t N>
inline constexpr ValueType type_of<std::array<T, N>> = tuple_of(type_of<T>, N);
template <class T, int R, int C>
inline constexpr ValueType type_of<Eigen::Matrix<T, R, C>> = tuple_of(type_of<T>, R, C);
template <class T>
inline constexpr ValueType type_of<Eigen::Quaternion<T>> = tuple_of(type_of<T>, 4);
template <class T>
inline constexpr ValueType type_of<std::vector<T>> = type_of<T>.size > 0 &&
                                                             (std::is_same_v<T, std::string> ||
                                                              type_of<T>.storage != Storage::string)
                                                         ? ValueType::array_of(type_of<T>)
                                                         : type_of<void>;

KILN_API void append_text(std::string& bytes, std::string_view text);
KILN_API std::vector<std::string_view> texts_in_array(std::string_view bytes);

/// How a value goes into a Detail and comes out: as itself, or as the bytes of an array.
template <class T>
struct Stored {
  using Type = T;
  static const T& from(const T& value) { return value; }
  template <class Fill>
  static T read(const Fill& fill) {
    T value;
    fill(&value);
    return value;
  }
};

template <class T>
struct Stored<std::vector<T>> {
  using Type = std::string;
  static std::string from(const std::vector<T>& items) {
    if constexpr (std::is_same_v<T, std::string>) {
      std::string bytes;
      for (const std::string& item : items) append_text(bytes, item);
      return bytes;
    } else {
      return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
    }
  }
  template <class Fill>
  static std::vector<T> read(const Fill& fill) {
    const std::string bytes = Stored<std::string>::read(fill);
    if constexpr (std::is_same_v<T, std::string>) {
      const std::vector<std::string_view> texts = texts_in_array(bytes);
      return {texts.begin(), texts.end()};
    } else {
      std::vector<T> items(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(items.data()), bytes.size());
      return items;
    }
  }
};

}  // namespace impl

/// `float`, `double`, `int32_t`, `int64_t` or `std::string`, or up to 16 of one of them in a
/// `std::array`, a fixed-size Eigen matrix or a quaternion. An array is a `std::vector` of strings,
/// or of any of those that are numbers.
template <class T>
concept AttributeValue = (impl::type_of<T>.size >= 1 && impl::type_of<T>.size <= 16);

/// An AttributeValue made of numbers, which a span can show directly.
template <class T>
concept NumericValue = (AttributeValue<T> && impl::type_of<T>.storage != Storage::string);

/// What is left unset follows the name: `N` is a normal, `Cd` a colour that starts white, `uv` a
/// texcoord, and so on (see docs/attributes.md). Other names have no role and start at zero.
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
