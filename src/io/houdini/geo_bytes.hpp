#pragma once

#include <filesystem>
#include <string>

#include <kiln/geo/detail.hpp>

namespace kiln::impl {

/// What a .bgeo file at the path would hold. Nothing is written there.
std::string geo_bytes(const Detail& detail, const std::filesystem::path& path);

}  // namespace kiln::impl
