#pragma once

// From the parsed chunks of an OBJ file to attributes and groups of a Store that has its elements.

#include <filesystem>
#include <span>

#include <kiln/io/files.hpp>

#include "geo/store/store.hpp"
#include "io/obj/obj_chunk.hpp"

namespace kiln::impl {

/// `Cd`, `Alpha`, `Pw` and `sculpt_mask`.
void add_obj_point_attributes(Store& store, std::span<const ObjChunk> chunks,
                              bool colours_are_masks, const std::filesystem::path& path,
                              Warnings& warnings);

/// `name`, `material`, `smoothing_group` and the groups.
void add_obj_primitive_attributes(Store& store, std::span<const ObjChunk> chunks);

/// `uv`, `uv_w` and `N`. Needs the smoothing groups.
void add_obj_corner_attributes(Store& store, std::span<const ObjChunk> chunks,
                               const ObjPools& pools, const std::filesystem::path& path,
                               Warnings& warnings);

}  // namespace kiln::impl
