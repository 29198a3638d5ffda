#pragma once

#include <list>

#include "io/export.hpp"
#include "io/file.hpp"

namespace kiln::impl {

/// Whether a texture has values that 8 or 16 bits would clip.
bool is_too_bright(const Texture& texture);
inline constexpr std::string_view clipped_texture_warning =
    "values above 1 are clipped in a texture; save-textures keeps them";

/// For a format that names its textures. It writes the baked ones beside a model's file, and
/// returns the Detail with their paths. `files` are left to be committed.
Detail with_baked_files(Detail detail, const std::filesystem::path& model,
                        std::list<OutputFile>& files);

}  // namespace kiln::impl
