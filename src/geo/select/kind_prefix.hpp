#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <kiln/geo/selection.hpp>

namespace kiln::impl {

/// Takes the kind off the front of a term such as "points:0-3,7".
inline std::optional<ElementKind> take_kind(std::string_view& term) {
  constexpr std::array<std::string_view, 3> prefixes{"points:", "vertices:", "primitives:"};
  for (std::size_t kind = 0; kind < prefixes.size(); ++kind) {
    if (!term.starts_with(prefixes[kind])) continue;
    term.remove_prefix(prefixes[kind].size());
    return static_cast<ElementKind>(kind);
  }
  return std::nullopt;
}

}  // namespace kiln::impl
