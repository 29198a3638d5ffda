#pragma once

// Finding elements under a cursor. The Raycaster must be of the Detail's present shape.

#include <optional>
#include <span>
#include <vector>

#include <kiln/base/camera.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>
#include <kiln/ray/raycaster.hpp>

namespace kiln {

/// A camera and its picture. A cursor is in pixels from the top left, so the middle of the first
/// pixel is 0.5, 0.5. Functions that take one throw `invalid_argument` if it gives no view.
struct Viewport {
  Camera camera{};  ///< Its eye and target must be set.
  int width = 0;
  int height = 0;
};

KILN_API Ray ray_through(const Viewport& viewport, const Vec2& cursor);
/// Nothing for a position behind the camera.
KILN_API std::optional<Vec2> pixel_of(const Viewport& viewport, const Vec3& position);

/// The polygon under the cursor, in logarithmic time. It may be on an instance.
KILN_API std::optional<Hit> pick_primitive(const Raycaster& raycaster, const Viewport& viewport,
                                           const Vec2& cursor);

struct PickOptions {
  float radius = 8;             ///< Pixels; for `pick_point` and `pick_edge`.
  bool include_hidden = false;  ///< Also find what lies behind polygons.
};

struct EdgePick {
  VertexId edge;
  float t = 0;  ///< The fraction of the way along it that is nearest the cursor.
};

// The rest also find silhouettes, polylines and unused points. They look at every point once, in
// parallel; but with the Raycaster of a LiveMesh, the next two look only near the cursor.

/// The point nearest the cursor on screen; of several there, the one nearest the camera.
KILN_API std::optional<PointId> pick_point(const Detail& detail, const Raycaster& raycaster,
                                           const Viewport& viewport, const Vec2& cursor,
                                           const PickOptions& options = {});
/// The same for edges. One is visible if its place nearest the cursor is.
KILN_API std::optional<EdgePick> pick_edge(const Detail& detail, const Raycaster& raycaster,
                                           const Viewport& viewport, const Vec2& cursor,
                                           const PickOptions& options = {});

/// A rectangle as a lasso, from two opposite corners.
KILN_API std::vector<Vec2> box_lasso(const Vec2& from, const Vec2& to);
/// The points inside a closed outline of pixels, in slot order. The outline may cross itself.
KILN_API std::vector<PointId> lasso_points(const Detail& detail, const Raycaster& raycaster,
                                           const Viewport& viewport, std::span<const Vec2> lasso,
                                           const PickOptions& options = {});
/// The primitives whose centres are inside it.
KILN_API std::vector<PrimitiveId> lasso_primitives(const Detail& detail, const Raycaster& raycaster,
                                                   const Viewport& viewport,
                                                   std::span<const Vec2> lasso,
                                                   const PickOptions& options = {});

}  // namespace kiln
