#pragma once

#include <string_view>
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

}  // namespace kiln::impl
