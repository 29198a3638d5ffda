#pragma once

#include <kiln/base/camera.hpp>
#include <kiln/base/image.hpp>
#include <kiln/base/limits.hpp>
#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

struct RenderOptions {
  int width = 1024;
  int height = 768;
  Camera camera{};
  Vec3 background{0.03F, 0.035F, 0.045F};  ///< Linear.
  bool unlit = false;                      ///< Show the colours as they are.
  bool wire = false;                       ///< Draw the edges of the polygons, not their diagonals.
  bool painter = false;                    ///< No depth buffer: later shapes cover earlier ones.
  Limits limits{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Draws a preview with a depth buffer and nine samples a pixel, in parallel.
///
/// A surface's colour is `Cd` and `Alpha` times its material's and its loaded colour texture's,
/// whose pixels stay square unless it asks for linear filtering. Polygons are drawn in the order
/// and with the state of `CardSorter::draw_list`, on both sides, lit from beside the camera by `N`,
/// or flat without it. Normal, occlusion, emission and light maps show if they are loaded.
/// Transparent polygons are sorted within each placement, and the placements by their centres.
/// Polylines are thin lines. Throws `invalid_argument` for a camera that gives no view, and what
/// the sorter does.
KILN_API Image render(const Snapshot& snapshot, const RenderOptions& options = {});

}  // namespace kiln
