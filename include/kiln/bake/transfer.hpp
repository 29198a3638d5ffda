#pragma once

// Taking values from another surface or from a picture. Each of these runs in parallel, and changes
// nothing if it fails or is cancelled.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <kiln/bake/bake.hpp>
#include <kiln/base/image.hpp>
#include <kiln/base/options.hpp>
#include <kiln/export.h>

namespace kiln {

enum class Search : std::uint8_t {
  closest,  ///< The nearest place on the source.
  normal,   ///< The nearest along the normal, either way, of the faces that face the same way.
};

struct TransferOptions {
  Selection group{};
  std::string attributes = "Cd";  ///< Names with spaces between. Wildcards never match `P`.
  Search search = Search::closest;
  float distance = unlimited;  ///< An element that finds nothing within it keeps its values.
  /// `surface` averages fine detail in place of picking it at the vertices. It applies to point and
  /// vertex attributes of up to four reals, other than texture coordinates.
  Fit fit = Fit::points;
  float refine = 0;  ///< As for a bake, as is the next.
  std::optional<int> max_triangles{};
  Progress progress{};
  /// `Cd` then stands for all of the source's colour, with its materials' and their loaded
  /// textures. It goes to the colour slot, where it replaces the Detail's own `Cd` and `Alpha`. Any
  /// other attribute goes to an extra texture of its name.
  TextureTarget texture{};

  KILN_API void describe(OptionList& list);
};

struct TransferResult {
  std::size_t missed = 0;  ///< Elements that found nothing.
  TextureResult texture{};
};

/// Copies attributes from the polygons of `source`, or if it has none from its polylines and
/// points, with the materials that they name. Each goes to the domain that it has there, and seams
/// stay sharp. Throws `not_found`, `type_mismatch`, or `invalid_argument` if the source is empty.
KILN_API TransferResult transfer_attributes(Detail& detail, const Detail& source,
                                            const TransferOptions& options = {});

struct SampleTextureOptions {
  Selection group{};  ///< Primitives.
  /// Null, each primitive samples its material's colour texture, and keeps its values without one.
  std::shared_ptr<const Image> image{};
  bool is_mask = false;          ///< The bytes are data, not sRGB.
  std::string attribute = "Cd";  ///< A name, or one channel.
  Combine combine = Combine::replace;
  Fit fit = Fit::points;
  float refine = 0;  ///< As for a bake, as is the next.
  std::optional<int> max_triangles{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Reads a texture at `uv`. If it has transparency and goes to all of `Cd`, that goes to `Alpha`.
/// Throws `not_found` without `uv` or any texture.
KILN_API void sample_texture(Detail& detail, const SampleTextureOptions& options = {});

struct ProjectOptions {
  Selection group{};  ///< Points.
  Vec3 direction = -Vec3::UnitY();
  float distance = unlimited;
  bool both_ways = false;   ///< Also look backward, and take the nearer hit.
  float offset = 0;         ///< Stop this far short of the surface.
  bool align = false;       ///< Set the point attribute `N` to the normal of the face that is hit.
  std::string new_group{};  ///< A group for the points that landed.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

struct ProjectResult {
  std::vector<PointId> missed;  ///< They stay where they were.
};

/// Moves points along a direction onto the polygons of `surface`.
KILN_API ProjectResult project(Detail& detail, const Detail& surface,
                               const ProjectOptions& options = {});

}  // namespace kiln
