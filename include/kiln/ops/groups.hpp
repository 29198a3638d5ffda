#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

struct GroupOptions {
  Selection group{};  ///< The elements to choose among.
  std::string name{};
  ElementKind kind = ElementKind::primitive;
  /// Only those whose centre is in a box. Either corner may be left open.
  std::optional<Vec3> box_min{};
  std::optional<Vec3> box_max{};
  /// Only those that face within `spread_degrees` of a direction.
  std::optional<Vec3> normal{};
  float spread_degrees = 30;
  /// Only edges whose faces differ by more than this, or the elements at such edges.
  std::optional<float> edge_angle_degrees{};
  bool border = false;  ///< Only open edges, or the elements at them.

  KILN_API void describe(OptionList& list);
};

/// Sets a group to the elements that pass every test given, and returns how many there are.
KILN_API std::size_t make_group(Detail& detail, const GroupOptions& options);

struct GrowGroupOptions {
  std::string name{};
  int steps = 1;

  KILN_API void describe(OptionList& list);
};

/// Adds the neighbours: points across an edge, and other elements that share a point.
KILN_API void grow_group(Detail& detail, const GrowGroupOptions& options);
/// Drops the members that have a neighbour outside.
KILN_API void shrink_group(Detail& detail, const GrowGroupOptions& options);

struct PromoteGroupOptions {
  std::string name{};
  ElementKind to = ElementKind::point;
  bool touching = false;   ///< Take elements with any point in the group, not only those with all.
  std::string new_name{};  ///< If not empty, the result's name; the original then stays.

  KILN_API void describe(OptionList& list);
};

/// Turns a group into one of another kind of element.
KILN_API void promote_group(Detail& detail, const PromoteGroupOptions& options);

struct DeleteGroupOptions {
  std::string name{};  ///< May have wildcards.

  KILN_API void describe(OptionList& list);
};

/// Deletes groups of every kind, not their elements. Throws `not_found` if a name without wildcards
/// matches nothing.
KILN_API void delete_group(Detail& detail, const DeleteGroupOptions& options);

}  // namespace kiln
