#pragma once

#include <string>

#include <kiln/geo/detail.hpp>

namespace kiln::impl {

/// What the `info` step prints. Both end in a newline.
std::string info_text(const Detail& detail);
std::string info_json(const Detail& detail);

}  // namespace kiln::impl
