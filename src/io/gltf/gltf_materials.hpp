#pragma once

#include <string>
#include <vector>

#include <kiln/io/files.hpp>

#include "io/gltf/gltf_file.hpp"

namespace kiln::impl {

/// What a glTF material says of the primitives that use it.
struct GltfLook {
  std::string name;  ///< Empty for a nameless one that says nothing.
  bool blends = false;
  float cutoff = 0;
  bool has_alpha = false;
};

/// Adds the file's materials to the Detail, each under a name of its own.
std::vector<GltfLook> read_gltf_materials(GltfFile& file, LoadResult& result);

}  // namespace kiln::impl
