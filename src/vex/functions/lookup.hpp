#pragma once

// What the functions that read geometry share.

#include "vex/functions/bodies.hpp"

namespace kiln::impl::language {

/// An attribute of a domain, or null. `P` is seen from every domain, and so are those of seams.hpp.
const Attribute* find_attribute(Context& context, const Input& input, Domain domain,
                                std::string_view name);

/// `read_row`, with a warning if the value loses much. The checker has to guess the type of such a
/// call as `printf("%g", point(0, "dir", 0))`.
void read_for_code(Context& context, const Attribute& attribute, const std::byte* row, Cell result);

/// Houdini's name for each Role.
inline constexpr std::array<std::string_view, 9> role_names{
    "none", "point", "vector", "normal", "color", "texturecoord", "quaternion", "matrix", ""};

/// For `Context::derived`: the members of a group or a pattern.
template <Domain D>
struct Members {
  Members(const Input& input, std::string_view pattern, std::string_view /*unused*/)
      : slots(members_of(input, D, pattern)) {}
  std::size_t bytes() const { return slots.bytes(); }

  SlotSet slots;
};

}  // namespace kiln::impl::language
