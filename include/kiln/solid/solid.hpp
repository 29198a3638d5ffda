#pragma once

// Remeshing and breaking solids; docs/solids.md explains. Each of these replaces the selected
// polygons, carries their attributes and groups, gives the same bytes at any thread count, and
// changes nothing if it fails or is cancelled. One that would make too much throws `limit_exceeded`
// first, and names a size that would fit.

#include <cstdint>
#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/ops/arrange.hpp>

namespace kiln {

struct VoxelRemeshOptions {
  Selection group{};                  ///< Polygons.
  std::optional<float> voxel_size{};  ///< Unset, a hundredth of the longest side.
  float offset = 0;                   ///< Grows the solid, and thickens sheets; or shrinks it.
  float blend = 0;                    ///< The radius to which hollows and joins are rounded.
  bool sharp = false;                 ///< Keep edges and corners.
  std::string new_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Makes one closed, manifold surface round all that the polygons enclose, holes or not. Attributes
/// come from the nearest place on them. Throws `invalid_argument` if nothing would be left.
KILN_API Made voxel_remesh(Detail& detail, const VoxelRemeshOptions& options = {});

struct RemeshOptions {
  Selection group{};                   ///< Polygons. Their border with the others stays as it is.
  std::optional<float> edge_length{};  ///< Unset, the present mean.
  std::string scale_by{};              ///< A number on points, which multiplies the length.
  float angle_degrees = 45;            ///< Edges that turn by more are kept.
  int iterations = 5;
  std::string new_group{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Makes even triangles on the same surface. It keeps borders, sharp edges, and edges at which any
/// attribute or group of vertices or primitives changes.
KILN_API Made remesh(Detail& detail, const RemeshOptions& options = {});

struct FractureOptions {
  Selection group{};  ///< Polygons.
  int count = 20;     ///< Of random sites. `fracture_at` does not read it.
  std::uint32_t seed = 0;
  std::string name = "piece";  ///< The pieces are "piece_0" and so on.
  std::string inner_group = "inside";
  std::string inner_material{};  ///< Empty, an inner face has that of an outer one nearby.
  float roughness = 0;           ///< How far the inner faces may bulge.
  bool pack = false;  ///< Make each piece an instance, with its pivot at its centre of mass.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

struct FractureResult {
  std::size_t pieces = 0;
  bool is_sheet = false;  ///< The polygons were not closed, so the pieces have no inner faces.
};

/// Breaks a solid along the Voronoi cells of random sites in it. Each connected part of a cell is a
/// closed piece, with a `name` of its own.
KILN_API FractureResult fracture(Detail& detail, const FractureOptions& options = {});
/// The same, with the points of `sites`. Throws `invalid_argument` if it has none.
KILN_API FractureResult fracture_at(Detail& detail, const Detail& sites,
                                    const FractureOptions& options = {});

}  // namespace kiln
