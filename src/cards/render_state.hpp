#pragma once

#include <string_view>

#include <kiln/cards/render_state.hpp>

#include "snapshot/settings.hpp"

namespace kiln::impl {

bool has_render_state(const Settings& settings);

/// Throws `invalid_argument` for an unknown name, and `type_mismatch`.
RenderState render_state_of(const Settings& settings, std::uint32_t primitive);

/// A whole number, or a name such as "transparent". Throws `invalid_argument`.
int parse_queue(std::string_view text);

}  // namespace kiln::impl
