#pragma once

#include <cmath>
#include <string_view>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include <kiln/base/error.hpp>

namespace kiln::impl {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws `invalid_argument` as "`option` must be `rule`, not `value`" unless `holds`.
template <class T>
void require(bool holds, std::string_view option, std::string_view rule, const T& value) {
  if (!holds) fail(ErrorCode::invalid_argument, "{} must be {}, not {}", option, rule, value);
}

inline void require_positive(double value, std::string_view option) {
  require(value > 0 && std::isfinite(value), option, "above 0", value);
}

inline void require_at_least(double value, double least, std::string_view option) {
  if (!(value >= least && std::isfinite(value)))
    require(false, option, fmt::format("at least {}", least), value);
}

/// For a number or a vector.
template <class T>
void require_finite(const T& value, std::string_view option) {
  if constexpr (std::is_arithmetic_v<T>) {
    require(std::isfinite(value), option, "finite", value);
  } else {
    for (const auto component : value) require_finite(component, option);
  }
}

}  // namespace kiln::impl
