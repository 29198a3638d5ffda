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

/// Floats as Blosc chunks in a row, with no wrapper; and back, which throws `bad_file`.
std::string compress_floats(std::string_view bytes);
Array<char> expand_chunks(std::string_view bytes);

}  // namespace kiln::impl
