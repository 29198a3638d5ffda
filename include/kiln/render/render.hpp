#pragma once

#include <kiln/base/camera.hpp>
#include <kiln/base/image.hpp>
#include <kiln/base/limits.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

struct RenderOptions {
  int width = 1024;
  int height = 768;
  Camera camera;
  Vec3 background{0.03F, 0.035F, 0.045F};  ///< Linear.
  bool unlit = false;                      ///< Show the colours as they are.
  bool wire = false;                       ///< Draw the edges of the polygons, not their diagonals.
  Limits limits;
  Progress progress;
};

/// Draws a preview with a depth buffer and nine samples a pixel, in parallel.
///
/// A surface's colour is `Cd` times its material's. Both sides are drawn, lit from beside the
/// camera by `N`, or flat without it. Polylines are thin lines. Textures and transparency are not
/// shown. Throws `invalid_argument` for a camera that gives no view, and `limit_exceeded`.
Image render(const Snapshot& snapshot, const RenderOptions& options = {});

}  // namespace kiln
