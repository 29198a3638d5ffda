#pragma once

// Generators. Each shape is centred on the origin, faces outward, and has `N` and a vertex `uv`.
// They throw `invalid_argument` for a size or count out of range, and `limit_exceeded`.

#include <kiln/geo/detail.hpp>

namespace kiln {

struct BoxOptions {
  Vec3 size = Vec3::Ones();
  Limits limits;
};

/// 8 points and 6 quads, with hard normals. Each face has the whole UV square.
Detail box(const BoxOptions& options = {});

struct GridOptions {
  Vec2 size = Vec2::Ones();  ///< Along X and Z.
  int rows = 10;             ///< Quads along Z.
  int columns = 10;          ///< Quads along X.
  Limits limits;
};

/// A sheet in the XZ plane that faces up.
Detail grid(const GridOptions& options = {});

struct SphereOptions {
  float radius = 0.5F;
  int rows = 16;     ///< Bands of faces from pole to pole; at least 2.
  int columns = 32;  ///< Faces round the Y axis; at least 3.
  Limits limits;
};

/// A closed UV sphere: quads, with triangles at the two poles.
Detail sphere(const SphereOptions& options = {});

struct TorusOptions {
  float radius = 0.5F;  ///< From the Y axis to the middle of the tube.
  float tube_radius = 0.2F;
  int rows = 16;     ///< Quads round the tube; at least 3.
  int columns = 32;  ///< Quads round the Y axis; at least 3.
  Limits limits;
};

/// A closed ring of quads round the Y axis.
Detail torus(const TorusOptions& options = {});

}  // namespace kiln
