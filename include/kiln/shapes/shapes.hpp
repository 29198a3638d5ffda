#pragma once

// Generators. Each shape is centred on the origin, faces outward, and has `N` and a vertex `uv`.
// They throw `invalid_argument` for a size or count out of range, and `limit_exceeded`.

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

struct BoxOptions {
  Vec3 size = Vec3::Ones();
  Eigen::Vector3i divisions = Eigen::Vector3i::Ones();  ///< Quads along each axis.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// Closed, with hard normals: 8 points and 6 quads unless it is divided. Each side has the whole UV
/// square.
KILN_API Detail box(const BoxOptions& options = {});

struct GridOptions {
  Vec2 size = Vec2::Ones();  ///< Along X and Z.
  int rows = 10;             ///< Quads along Z.
  int columns = 10;          ///< Quads along X.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A sheet in the XZ plane that faces up.
KILN_API Detail grid(const GridOptions& options = {});

struct SphereOptions {
  float radius = 0.5F;
  int rows = 16;     ///< Bands of faces from pole to pole; at least 2.
  int columns = 32;  ///< Faces round the Y axis; at least 3.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A closed UV sphere: quads, with triangles at the two poles.
KILN_API Detail sphere(const SphereOptions& options = {});

struct TorusOptions {
  float radius = 0.5F;  ///< From the Y axis to the middle of the tube.
  float tube_radius = 0.2F;
  int rows = 16;     ///< Quads round the tube; at least 3.
  int columns = 32;  ///< Quads round the Y axis; at least 3.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A closed ring of quads round the Y axis.
KILN_API Detail torus(const TorusOptions& options = {});

struct IcosphereOptions {
  float radius = 0.5F;
  int frequency = 4;  ///< Parts that each edge of the icosahedron is cut into.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A closed sphere of 20 times frequency squared even triangles.
KILN_API Detail icosphere(const IcosphereOptions& options = {});

struct CylinderOptions {
  float radius = 0.5F;
  float height = 1;
  int rows = 1;
  int columns = 32;
  bool open = false;  ///< Leave out the caps.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// Along the Y axis. Each cap is one polygon.
KILN_API Detail cylinder(const CylinderOptions& options = {});

struct ConeOptions {
  float radius = 0.5F;
  float top_radius = 0;  ///< At 0 the top is one point.
  float height = 1;
  int rows = 1;
  int columns = 32;
  bool open = false;  ///< Leave out the caps.
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// Along the Y axis, with its base at the bottom.
KILN_API Detail cone(const ConeOptions& options = {});

struct CapsuleOptions {
  float radius = 0.25F;
  float height = 1;  ///< From pole to pole; more than twice the radius.
  int rows = 8;      ///< Bands of faces in each half sphere.
  int columns = 32;
  Limits limits{};

  KILN_API void describe(OptionList& list);
};

/// A closed cylinder with round ends, along the Y axis.
KILN_API Detail capsule(const CapsuleOptions& options = {});

}  // namespace kiln
