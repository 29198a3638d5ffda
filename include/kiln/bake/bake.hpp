#pragma once

// Bakes measure something across the surface and keep it at the vertices, or in a texture;
// docs/baking.md and docs/textures.md explain.
//
// Each runs in parallel, gives the same bytes at any thread count, and changes nothing if it fails
// or is cancelled. Values go on points, or on vertices if `N` can split a point or if what is kept
// of the attribute needs it. Besides `invalid_argument`, a bake throws `type_mismatch` if `N` is
// not a Vec3 or the attribute cannot hold the result.
//
// Bakes see the whole scene, and write to its prototypes; docs/scenes.md has the rules. Light
// passes through the holes in colour textures that are loaded, and bounces take on their colours.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <kiln/base/filter.hpp>
#include <kiln/base/light.hpp>
#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

enum class Fit : std::uint8_t {
  surface,  ///< The vertex values that best match samples all over the visible faces.
  points,   ///< One sample at each vertex.
};

/// What is done with the value that an attribute has.
enum class Combine : std::uint8_t { replace, multiply };

/// What a bake does with a prototype that is placed more than once.
enum class InstanceBake : std::uint8_t {
  shared,  ///< It stays one, and gets the mean over its placements.
  unique,  ///< Each placement gets a copy of its own.
};

/// Sends a bake to an image in the materials, in place of an attribute. A primitive with no
/// material gets one. Throws `not_found` if the coordinates are missing.
struct TextureTarget {
  std::optional<int> size{};  ///< In texels. Unset, the bake goes to the vertices.
  std::string uv = "uv";      ///< Or "uv2" and so on, to "uv8".
  /// "colour", "emission", "normal", "metallic-roughness", "occlusion", or any other name for an
  /// extra texture; or one channel, such as "masks.g". Empty, it is the bake's own.
  std::string slot{};
  bool noisy = false;  ///< Leave out the noise filter.
};

/// What a bake to a texture did, and the shares of the polygons for which it could not do well.
struct TextureResult {
  std::size_t images = 0;
  float overlapping = 0;  ///< Lies on other polygons, and shows their values.
  float outside = 0;      ///< Lies off the image.
  float unmapped = 0;     ///< Has no area in the layout.
  float missed = 0;       ///< Found nothing on the source.
  float crowded = 0;      ///< Of the edges of charts: has no texel between it and another chart.
};

/// How a place on a simple model finds its own on a detailed one.
struct SourceMatching {
  /// How far apart the two may be. Unset, a twentieth of the diagonal of the detailed one.
  std::optional<float> distance{};
  /// Only primitives with the same `name`, but for an ending of "_low" or "_high".
  bool by_name = false;
};

struct BakeOptions {
  Selection group{};           ///< Primitives. The others still occlude.
  int samples = 128;           ///< Rays for each vertex or texel; 1 to 1,048,576.
  float distance = unlimited;  ///< In model units. Each bake says what it means.
  /// With a finite distance, a hit at t occludes by (1 - t / distance) to this power.
  float falloff = 0;

  Fit fit = Fit::surface;
  float smoothness = 0.05F;  ///< 0 is pure least squares, and 1 a plain local average.
  /// Above 0, polygons are split where the fit misses the samples by more than this. AO and light
  /// are judged as they will be shown, in sRGB.
  float refine = 0;
  /// Refining stops at this many triangles in all. Unset, it may add 20,000.
  std::optional<int> max_triangles{};

  /// A name, or one channel such as "Cd.g". Empty, it is the bake's own.
  std::string attribute{};
  Combine combine = Combine::replace;
  /// The results that are written as 0 and 1; the rest are clamped. Unset, results are written as
  /// they are, except that lengths, curvatures and directions are fitted into a colour.
  std::optional<Vec2> range{};

  std::vector<Instance> occluders{};  ///< They cast shadows, glow and reflect, and are not baked.
  std::optional<float> ground{};      ///< The height of a level, mid-grey plane that does the same.
  std::optional<Filter> filter{};     ///< Rays pass through primitives that do not meet it.
  Progress progress{};
  InstanceBake instances = InstanceBake::shared;

  TextureTarget texture{};
  /// A detailed model to measure on. It takes the place of the Detail in the scene.
  std::shared_ptr<const Detail> source{};
  SourceMatching matching{};

  KILN_API void describe(OptionList& list);
};

struct BakeResult {
  Domain domain = Domain::point;  ///< Where the attribute is now.
  std::optional<Vec2> range;      ///< The results that became 0 and 1, if they were fitted so.
  std::size_t added_triangles = 0;
  bool is_out_of_triangles = false;  ///< Refining stopped at its budget.
  TextureResult texture{};
};

/// The cosine-weighted share of the sky that is seen, 1 where it is open, as grey `Cd`. Both sides
/// of every polygon occlude, within `distance`.
KILN_API BakeResult bake_ao(Detail& detail, const BakeOptions& options = {});

/// The mean direction of that open sky, of unit length, as `bent_normal`.
KILN_API BakeResult bake_bent_normals(Detail& detail, const BakeOptions& options = {});

/// How deep the solid is behind the surface, up to `distance`, as `thickness`. A flat sheet has 0.
/// Occluders play no part.
KILN_API BakeResult bake_thickness(Detail& detail, const BakeOptions& options = {});

/// Mean curvature as `curvature`: 1 / radius on a sphere, and negative in hollows. With a finite
/// `distance` it is averaged over that radius, which spreads sharp edges into bands; else it is
/// measured between neighbouring points. Refining needs the distance.
KILN_API BakeResult bake_curvature(Detail& detail, const BakeOptions& options = {});

enum class NormalSpace : std::uint8_t { tangent, object };

struct BakeNormalsOptions {
  Selection group{};  ///< Primitives.
  /// Its own slot is "normal", or "object_normal" in object space.
  TextureTarget texture{.size = 1024};
  int samples = 4;  ///< For each texel; 1 to 256.
  NormalSpace space = NormalSpace::tangent;
  bool directx = false;  ///< Green is down, in every file but glTF, which allows only up.
  SourceMatching matching{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Makes a normal map that shades the Detail as `source` is shaded. In tangent space it also sets
/// the MikkTSpace `tangent` that the map is for, and `N` if there is none. Throws `not_found`, or
/// `invalid_argument` if the source has no polygons within reach.
KILN_API TextureResult bake_normals(Detail& detail, const Detail& source,
                                    const BakeNormalsOptions& options = {});

struct PointLight {
  Vec3 position = Vec3::Zero();
  Vec3 colour = Vec3::Ones();  ///< What a surface that faces it gets at a distance of 1.
  float radius = 0;            ///< Softens its shadows.
};

/// Colours are linear and may pass 1. Black turns a light off.
struct Lighting {
  Vec3 sun_direction{0.55F, 0.75F, 0.35F};  ///< Toward the sun.
  Vec3 sun_colour{0.72F, 0.64F, 0.5F};      ///< What a surface that faces it gets.
  float sun_width_degrees = 3;              ///< Its apparent width, which softens shadows; to 90.
  Vec3 sky{0.2F, 0.25F, 0.34F};             ///< Straight up. An open surface gets just its colour.
  std::optional<Vec3> horizon{};            ///< Unset, it is the sky's colour.
  std::optional<Vec3> nadir{};              ///< Straight down. Unset, it is the horizon's.
  std::vector<PointLight> point_lights{};
  int bounces = 2;              ///< 0 to 64.
  std::vector<Light> lights{};  ///< More of any kind, such as those of `scene_lights`.
  /// It takes the place of the sky, the horizon and the nadir, but not of the sun.
  std::shared_ptr<const Environment> environment{};
  float environment_turn_degrees = 0;  ///< About Y.
  float exposure = 0;                  ///< In stops: each doubles the light.
  /// Leaves light of up to 0.5 as it is, and brings all that is brighter under 1.
  bool tone_curve = false;

  KILN_API void describe(OptionList& list);
};

/// The light that reaches the surface, as `Cd`: the colour that a white one would show. Multiply to
/// keep the model's own colours. Faces glow on both sides with their material's `emission`, and
/// bounces take on `Cd` times the material's colour. One channel gets the luminance. `distance`
/// plays no part.
KILN_API BakeResult bake_light(Detail& detail, const Lighting& lighting = {},
                               const BakeOptions& options = {});

}  // namespace kiln
