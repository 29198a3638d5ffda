#pragma once

// Numbers as binary files hold them.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include <Eigen/Core>

#include <kiln/geo/attribute.hpp>

namespace kiln::impl {

static_assert(std::endian::native == std::endian::little);

enum class RawType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, f16, f32, f64 };

constexpr std::size_t bytes_of(RawType type) {
  return std::array<std::size_t, 10>{1, 1, 2, 2, 4, 4, 8, 2, 4, 8}[static_cast<std::size_t>(type)];
}

/// The narrowest storage that holds every value of the type.
constexpr Storage storage_for(RawType type) {
  if (type >= RawType::f16) return type == RawType::f64 ? Storage::float64 : Storage::float32;
  return type >= RawType::u32 ? Storage::int64 : Storage::int32;
}

/// Calls `visit` with a zero of the C++ type that a storage has; strings are their numbers.
template <class Visit>
void with_type(Storage storage, const Visit& visit) {
  switch (storage) {
    case Storage::float32: return visit(float{});
    case Storage::float64: return visit(double{});
    case Storage::int64: return visit(std::int64_t{});
    default: return visit(std::int32_t{});
  }
}

/// The same for a raw type.
template <class Visit>
void with_type(RawType type, const Visit& visit) {
  switch (type) {
    case RawType::i8: return visit(std::int8_t{});
    case RawType::u8: return visit(std::uint8_t{});
    case RawType::i16: return visit(std::int16_t{});
    case RawType::u16: return visit(std::uint16_t{});
    case RawType::u32: return visit(std::uint32_t{});
    case RawType::f16: return visit(Eigen::half{});
    default: return with_type(storage_for(type), visit);
  }
}

/// What an integer cannot hold is clamped, and NaN becomes 0.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<From, Eigen::half>) {
    return converted<To>(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    return converted<To>(
        std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp<double>(value, -9e18, 9e18)));
  } else {
    return static_cast<To>(std::clamp<std::int64_t>(value, std::numeric_limits<To>::min(),
                                                    std::numeric_limits<To>::max()));
  }
}

/// Numbers of one type, a fixed step apart and of any alignment. It checks no bounds.
struct RawNumbers {
  /// Converts `count` of them, from number `first` on, to every `step`-th place of `out`.
  template <class To>
  void copy(std::size_t first, std::size_t count, To* out, std::size_t step = 1) const {
    with_type(type, [&]<class From>(From) {
      for (std::size_t i = 0; i < count; ++i) {
        std::array<char, sizeof(From)> bytes;
        std::memcpy(bytes.data(), data + (first + i) * stride, sizeof(From));
        if (is_big_endian) std::ranges::reverse(bytes);
        out[i * step] = converted<To>(std::bit_cast<From>(bytes));
      }
    });
  }

  template <class To>
  To at(std::size_t i) const {
    To value{};
    copy(i, 1, &value);
    return value;
  }

  const char* data = nullptr;
  std::uint32_t stride = 0;
  RawType type = RawType::u8;
  bool is_big_endian = false;
};

}  // namespace kiln::impl
