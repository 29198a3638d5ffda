#pragma once

// Operators that make and reshape faces. If there is an `N`, they recompute it where they change
// the surface: smooth if it is on points, and with a cusp of 45 degrees if it is on vertices. A
// named output group is set to just what was made.

#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>
#include <kiln/ops/arrange.hpp>

namespace kiln {

struct ExtrudeOptions {
  Selection group{};  ///< Polygons.
  float distance = 0.1F;
  bool individual = false;  ///< Move each face by itself, not joined regions as one.
  float inset = 0;          ///< How far the front's border moves in.
  bool back = false;        ///< Also leave the faces behind, reversed, which closes a sheet.
  std::string front_group{};
  std::string side_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

struct ExtrudeResult {
  /// In place of the selected faces, in their order, unless an inset collapses some.
  IdRange<Domain::primitive> front;
  IdRange<Domain::primitive> sides;
};

/// Moves faces along their normals, and joins them to where they were. If there is a `uv`, the
/// sides get the length along the border as u and the distance as v, in model units.
KILN_API ExtrudeResult extrude(Detail& detail, const ExtrudeOptions& options = {});

struct InsetOptions {
  Selection group{};  ///< Polygons.
  float distance = 0.1F;
  bool individual = false;
  std::string front_group{};
  std::string side_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Shrinks faces within a ring of new ones. Attributes follow, so a texture stays where it was.
/// Where the distance is wider than a feature, the front follows the straight skeleton: edges drop
/// out, and it may split or vanish. On a region that bends by more than 30 degrees, it stops short
/// there instead.
KILN_API ExtrudeResult inset(Detail& detail, const InsetOptions& options = {});

struct ShellOptions {
  Selection group{};  ///< Polygons.
  float thickness = 0.1F;
  bool outward = false;     ///< Grow in front of the surface, not behind it.
  std::string new_group{};  ///< The second surface.
  std::string side_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Gives a surface thickness: it stays, and a second one is joined to it along its borders. A
/// closed surface becomes hollow. The result's `front` is the second surface. It is thinner
/// just where it would fold, or meet itself from another side.
KILN_API ExtrudeResult shell(Detail& detail, const ShellOptions& options = {});

struct BridgeOptions {
  Selection group{};  ///< Edges. The open ones among them must form two loops.
  int segments = 1;
  int twist = 0;  ///< Steps round the second loop, from the match with the least twist.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Joins two loops of open edges by a tube: of quads, and of triangles where one loop has more
/// points. If there is a `uv`, it runs 0 to 1 round the tube and along it. Throws
/// `invalid_argument` for any other number of loops.
KILN_API Made bridge(Detail& detail, const BridgeOptions& options = {});

struct SweepOptions {
  Selection group{};  ///< The paths: polylines, or polygons for loops.
  float scale = 1;
  float end_scale = 1;  ///< A further factor, reached evenly along the length. So is `pscale`.
  float twist_degrees = 0;
  bool open = false;  ///< Leave out the caps.
  std::string new_group{};
  std::string cap_group{};
  /// The profile's top is held toward this, as a road's must be. Unset, it is held toward the
  /// path's attribute `up`, and without that it turns as little as it can.
  std::optional<Vec3> up{};

  KILN_API void describe(OptionList& list);
};

/// Replaces each path by the surface that the primitives of `profile` trace along it. Corners are
/// mitred, and a polyline that ends where it starts is a loop. The profile lies in the XY plane, or
/// in XZ if it has no height. `uv` runs 0 to 1 round the profile and along the path. The attributes
/// of both inputs are carried, the path's first.
KILN_API Made sweep(Detail& detail, const Detail& profile, const SweepOptions& options = {});

struct RevolveOptions {
  Selection group{};  ///< The profiles: polylines or polygons.
  int segments = 32;
  float degrees = 360;
  Vec3 axis = Vec3::UnitY();
  Vec3 origin = Vec3::Zero();
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces each profile by its surface of revolution, with `uv`. A polygon faces outward, as does
/// a polyline that runs along the axis. Points on the axis are not repeated.
KILN_API Made revolve(Detail& detail, const RevolveOptions& options = {});

struct ResampleOptions {
  Selection group{};  ///< Primitives.
  int segments = 16;
  std::optional<float> length{};  ///< If set, as many even segments as keep each within this.
  bool smooth = false;            ///< Follow a Catmull-Rom curve through the old points.
  std::string tangent{};          ///< If not empty, a point attribute for the curve's direction.
  std::string new_group{};
  /// Keep each corner that turns by more than `corner_angle_degrees`, and space points evenly
  /// between those.
  bool keep_corners = false;
  float corner_angle_degrees = 30;

  KILN_API void describe(OptionList& list);
};

/// Replaces outlines by ones with evenly spaced points.
KILN_API Made resample(Detail& detail, const ResampleOptions& options = {});

struct SubdivideOptions {
  Selection group{};  ///< Polygons.
  int levels = 1;
  std::string new_group{};
  Progress progress{};
  bool linear = false;      ///< Divide the faces and move no point.
  bool linear_uvs = false;  ///< Blend texture coordinates as other attributes are.

  KILN_API void describe(OptionList& list);
};

/// Catmull-Clark. Borders and non-manifold edges are sharp, and the corner of a lone face stays
/// put. An edge is sharp for as many levels as its `crease` says (DeRose, Kass and Truong, 1998).
/// Texture coordinates follow the same rules, with their seams as creases, and other attributes
/// blend linearly within each face. Faces next to the selection gain corners and keep their shape.
/// A result past the limits is refused before any work.
KILN_API void subdivide(Detail& detail, const SubdivideOptions& options = {});

struct SmoothOptions {
  Selection group{};  ///< Points.
  int iterations = 5;
  float strength = 0.5F;     ///< 0 to 1.
  bool keep_volume = false;  ///< Follow each step by one back out (Taubin, 1995).
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Moves points toward the mean of their neighbours. Borders and the ends of polylines stay.
KILN_API void smooth(Detail& detail, const SmoothOptions& options = {});

struct FillOptions {
  Selection group{};  ///< Outlines: polygons, and polylines that end where they start.
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Replaces outlines by faces. An outline inside another in the same plane is a hole in it, and one
/// inside a hole is a face again. A face is one polygon, wound as its outer outline, with a bridge
/// to each hole. The time is the corners of a face times its holes.
KILN_API Made fill(Detail& detail, const FillOptions& options = {});

struct CapHolesOptions {
  Selection group{};  ///< Polygons whose open edges count.
  std::optional<int> max_edges{};
  std::string new_group{};

  KILN_API void describe(OptionList& list);
};

/// Closes each loop of open edges with one polygon. Cracks along T-junctions are stitched instead.
KILN_API Made cap_holes(Detail& detail, const CapHolesOptions& options = {});

}  // namespace kiln
