#pragma once

// Cards are ordinary polygons with `uv`. These build the usual ones; any planar polygon will sort.

#include <cstdint>
#include <string>

#include <kiln/base/camera.hpp>
#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

enum class CardKind : std::uint8_t {
  flat,     ///< Lies centred on its anchor and faces +Y, with the picture's top toward -Z.
  upright,  ///< Stands on its anchor and faces +Z or, if the camera has an eye, the camera.
  facing,   ///< Stands on its anchor and leans back, parallel to the camera's picture.
};

struct CardOptions {
  CardKind kind = CardKind::upright;
  Vec2 size = Vec2::Ones();
  Vec4 atlas{0, 0, 1, 1};  ///< Left, bottom, right and top, in `uv`. Swap two to mirror.
  Camera camera{};         ///< Only its direction counts. With no target, it looks at the origin.

  KILN_API void describe(OptionList& list);
};

/// Adds one quad on new points. Throws `type_mismatch` if `uv` is not a Vec2.
KILN_API PrimitiveId add_card(Detail& detail, const Vec3& anchor, const CardOptions& options = {});

/// Replaces the geometry by a card on each selected point. A point's `size` (two numbers) and
/// `atlas` (four) stand in for the options, and `pscale` scales its card. Its other attributes and
/// its groups go to the card's points, except that strings, integers and the attributes that the
/// sorter and renderer read go to the primitive.
KILN_API void cards_on_points(Detail& detail, const CardOptions& options = {},
                              const Selection& group = {});

}  // namespace kiln
