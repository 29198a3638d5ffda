#pragma once

#include <list>

#include "io/export.hpp"
#include "io/file.hpp"

namespace kiln::impl {

/// Whether a texture has light that 8 or 16 bits would clip.
bool is_too_bright(const Texture& texture);

/// For a format that names its textures. It writes the baked ones beside a model's file, and
/// returns the Detail with their paths. `files` are left to be committed.
Detail with_baked_files(Detail detail, const std::filesystem::path& model,
                        std::list<OutputFile>& files);

}  // namespace kiln::impl
