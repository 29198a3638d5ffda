#pragma once

// Operators that write attributes. One that is missing is added; one of the name that is on another
// domain is first moved to the domain asked for. Elements outside the selection keep their values.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

struct CreateAttributeOptions {
  Selection group{};
  std::string name{};
  Domain domain = Domain::point;
  std::vector<double> value{0};       ///< Its length is the tuple size.
  std::optional<std::string> text{};  ///< Set, it makes a string attribute.
  /// Unset, it is that of the attribute if it exists; else float32, or int64 for a filter's bits.
  std::optional<Storage> storage{};
  std::optional<Role> role{};

  KILN_API void describe(OptionList& list);
};

/// Sets the selected elements to one value. Throws `type_mismatch` if the name has another type.
KILN_API void create_attribute(Detail& detail, const CreateAttributeOptions& options);

struct DeleteAttributeOptions {
  std::string name{};  ///< May have wildcards, which never match `P`.
  std::optional<Domain> domain{};

  KILN_API void describe(OptionList& list);
};

/// Throws `not_found` if a name without wildcards matches nothing.
KILN_API void delete_attribute(Detail& detail, const DeleteAttributeOptions& options);

struct RenameAttributeOptions {
  std::string name{};
  std::string to{};  ///< Must be free.

  KILN_API void describe(OptionList& list);
};

/// Throws `not_found`, or `invalid_argument` if the new name is taken.
KILN_API void rename_attribute(Detail& detail, const RenameAttributeOptions& options);

struct CopyAttributeOptions {
  Selection group{};
  std::string name{};
  std::string to{};

  KILN_API void describe(OptionList& list);
};

/// Copies values to another name on the same domain.
KILN_API void copy_attribute(Detail& detail, const CopyAttributeOptions& options);

enum class Reduction : std::uint8_t { mean, min, max, sum, first };

struct PromoteOptions {
  std::string name{};
  Domain to = Domain::point;
  Reduction method = Reduction::mean;  ///< For integers and strings, the mean is the first.
  std::string new_name{};  ///< If not empty, the result's name; the original then stays.

  KILN_API void describe(OptionList& list);
};

/// Moves an attribute to another domain, reducing the values of the elements that each new one
/// touches.
KILN_API void promote(Detail& detail, const PromoteOptions& options);

struct RandomiseOptions {
  Selection group{};
  std::string name = "Cd";
  Domain domain = Domain::point;
  /// The longer is the tuple size of a new attribute, unless its name has a usual one.
  std::vector<double> min{0};
  std::vector<double> max{1};
  bool linked = false;  ///< One random number for all components: a blend from `min` to `max`.
  std::string by{};     ///< If not empty, elements with the same value of this get the same number.
  std::uint32_t seed = 0;

  KILN_API void describe(OptionList& list);
};

/// Uniform values. An integer takes either end, and a quaternion or normal is made unit length.
KILN_API void randomise(Detail& detail, const RandomiseOptions& options = {});

struct ColourOptions {
  Selection group{};
  Vec3 colour = Vec3::Ones();
  Domain domain = Domain::point;

  KILN_API void describe(OptionList& list);
};

/// Sets `Cd`.
KILN_API void colour(Detail& detail, const ColourOptions& options = {});

struct ColourRampOptions {
  Selection group{};
  std::string by = "P.y";
  std::vector<Vec3> colours{Vec3::Zero(), Vec3::Ones()};  ///< The keys.
  std::optional<Vec2> range{};  ///< The values at the two ends; unset, the least and the greatest.
  Domain domain = Domain::point;
  /// Where in the range each key is, from 0 to 1; two at one position make a step. Empty, they are
  /// even.
  std::vector<float> positions{};

  KILN_API void describe(OptionList& list);
};

/// Sets `Cd` from a number.
KILN_API void colour_ramp(Detail& detail, const ColourRampOptions& options = {});

struct AssignMaterialOptions {
  Selection group{};  ///< Primitives.
  std::string name{};
  std::optional<Vec3> colour{};
  std::optional<Vec3> emission{};
  std::optional<float> roughness{};
  std::optional<float> metallic{};
  std::optional<float> alpha{};
  std::optional<bool> double_sided{};
  std::optional<Texture> colour_texture{};
  std::optional<Texture> normal_texture{};
  std::optional<Texture> emission_texture{};
  std::optional<Texture> metallic_roughness_texture{};
  std::optional<Texture> occlusion_texture{};
  std::optional<float> normal_scale{};
  std::optional<float> occlusion_strength{};
  std::optional<float>
      emission_strength{};  ///< What the brightest channel of the emission becomes.
  std::optional<AlphaMode> alpha_mode{};
  std::optional<float> alpha_cutoff{};  ///< It makes the mode `mask`, unless that is given.
  std::optional<bool> unlit{};
  // These are for the textures that are given with them or, if none is, for all of the material's.
  std::optional<int> uv_set{};
  std::optional<Vec2> uv_scale{};
  std::optional<Vec2> uv_offset{};
  std::optional<float> uv_rotation_degrees{};
  std::optional<Wrap> wrap{};
  std::optional<Filtering> filter{};  ///< For magnifying and minifying.

  KILN_API void describe(OptionList& list);
};

/// Sets `material`, adds the name to the table if it is new, and sets the fields that are given.
KILN_API void assign_material(Detail& detail, const AssignMaterialOptions& options);

enum class Measure : std::uint8_t { area, perimeter, volume };

struct MeasureOptions {
  Selection group{};  ///< Primitives.
  Measure what = Measure::area;
  std::string name{};  ///< Empty for the name of the measure.

  KILN_API void describe(OptionList& list);
};

/// Writes a float on primitives. A face's volume is that of its cone to the origin, so the sum over
/// a closed surface is what it encloses.
KILN_API void measure(Detail& detail, const MeasureOptions& options = {});

struct DistanceOptions {
  Selection group{};  ///< Points.
  std::string name = "distance";
  float max_distance = unlimited;  ///< A point that is farther gets this, which is faster.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Writes each point's distance to the nearest polygon, polyline or unused point of `other`. Throws
/// `invalid_argument` if that is empty.
KILN_API void measure_distance(Detail& detail, const Detail& other,
                               const DistanceOptions& options = {});

struct BlurOptions {
  Selection group{};  ///< Elements of the domain that the attribute is on.
  std::string name = "Cd";
  int iterations = 5;
  float strength = 0.5F;  ///< 0 to 1.
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Moves each value toward the mean of its neighbours'. Integers are rounded at the end. Throws
/// `not_found`, or `type_mismatch` for text.
KILN_API void blur(Detail& detail, const BlurOptions& options = {});

struct ConnectivityOptions {
  Selection group{};  ///< Primitives. They are joined by the points that they share.
  std::string name = "piece";
  Domain domain = Domain::primitive;  ///< Or point.

  KILN_API void describe(OptionList& list);
};

/// Numbers the connected pieces from 0, in order of their first primitive, and returns how many
/// there are. Elements in none get -1.
KILN_API std::size_t connectivity(Detail& detail, const ConnectivityOptions& options = {});

struct SortOptions {
  Selection group{};
  Domain domain = Domain::primitive;  ///< Or point.
  std::string by = "P.y";             ///< A number, a string attribute, or empty for a shuffle.
  bool descending = false;
  std::uint32_t seed = 0;

  KILN_API void describe(OptionList& list);
};

/// Reorders the selected elements among their places, stably, and compacts: every handle goes
/// stale.
KILN_API SlotMap sort(Detail& detail, const SortOptions& options = {});

enum class Projection : std::uint8_t { planar, box, cylindrical, spherical };

struct ProjectUvOptions {
  Selection group{};  ///< Primitives.
  Projection projection = Projection::box;
  Vec3 axis = Vec3::UnitY();  ///< What a plane faces, or a cylinder or sphere stands along.
  Vec2 scale = Vec2::Ones();
  /// The length in the model that one repeat covers, counted from the origin. Round a cylinder or
  /// sphere it is as near to that as a whole number of repeats allows. Unset, it is the bounds.
  std::optional<float> size{};

  KILN_API void describe(OptionList& list);
};

/// Sets `uv` on vertices, over the selection's bounds. A box keeps the same density on all sides. A
/// face across the seam of a cylinder or sphere runs on past 1, not back across the texture.
KILN_API void project_uv(Detail& detail, const ProjectUvOptions& options = {});

}  // namespace kiln
