#pragma once

// What the calls on Snapshots and on live meshes share.

#include <kiln/base/camera.hpp>
#include <kiln/ray/raycaster.hpp>
#include <kiln/snapshot/compile.hpp>

#include "capi/boundary.hpp"

namespace kiln::impl {

/// A null list means the usual attributes.
CompileOptions compile_options_from(const char* const* attributes, std::size_t count);
Camera camera_from(const kiln_camera& camera);
std::vector<Ray> rays_from(std::span<const kiln_ray> rays);

/// `placements` may be null.
void return_hits(std::span<const std::optional<Hit>> found, kiln_hit* hits,
                 std::uint32_t* placements);

/// Gives the caller a handle to a Snapshot that is already compiled.
kiln_handle adopt(const Snapshot& snapshot);

}  // namespace kiln::impl
