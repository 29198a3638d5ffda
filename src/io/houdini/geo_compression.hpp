#pragma once

// The wrapper of a .bgeo.sc file: Blosc chunks of 1 MiB, and then a table of where they are.

#include <string_view>

#include "base/array.hpp"
#include "io/file.hpp"

namespace kiln::impl {

inline constexpr std::string_view geo_wrapper_start = "scf1";

/// Throws `bad_file`.
Array<char> unwrap_geo(std::string_view bytes);
void write_wrapped_geo(std::string_view bytes, OutputFile& file);

}  // namespace kiln::impl
