#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/ops/arrange.hpp>

namespace kiln {

enum class BooleanOp : std::uint8_t {
  unite,      ///< What is in either. Both must be closed.
  intersect,  ///< What is in both. One must be closed.
  subtract,   ///< What is in the first and not the second, which must be closed.
  cut,        ///< Every face of both, divided where they meet. Neither need be closed.
};

struct BooleanOptions {
  BooleanOp op = BooleanOp::unite;
  /// Also resolve the places where one connected surface passes through itself, which otherwise
  /// stay in the result. It takes several times as long.
  bool untangle = false;
  std::string first_group{};   ///< If not empty, a primitive group of the first input's faces.
  std::string second_group{};  ///< The same for the second's.
  std::string seam_group{};    ///< An edge group of where they meet.
  Progress progress{};
  /// Faces that are this near count as coinciding, and no part of the result is thinner. Unset, it
  /// is what rounding to float can do to the inputs' coordinates. With 0, they are taken at their
  /// word.
  std::optional<float> tolerance{};

  KILN_API void describe(OptionList& list);
};

/// Combines `detail`, the first input, with `other` as solids. Returns the new points and the
/// pieces of the faces that were cut; a face that stays whole keeps its handle.
///
/// Beyond the tolerance every decision is exact, and new points are rounded to float at the end. An
/// input that is closed but for T-junctions counts as closed. Closed inputs give a closed result
/// that faces outward. An input may have many parts that overlap: a place is inside if their
/// surfaces wind round it at all. An open part is a sheet, which the other input trims, and a
/// closed one with no thickness is dropped. Where faces coincide, the first input's is kept. Its
/// polylines and unused points always stay, and the second's do for `unite` and `cut`.
///
/// Two flat inputs in one plane are combined as outlines.
///
/// Attributes are joined as by `merge`. Normals, texture coordinates and colours on points move to
/// vertices, so that each side of a seam keeps its own. Throws `invalid_argument`, with the number
/// and place of the open edges, if an input that must be closed is not.
KILN_API Made boolean(Detail& detail, const Detail& other, const BooleanOptions& options = {});

}  // namespace kiln
