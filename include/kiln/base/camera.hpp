#pragma once

#include <optional>

#include <kiln/base/math.hpp>
#include <kiln/base/options.hpp>
#include <kiln/export.h>

namespace kiln {

/// A view. Whatever is left unset is chosen so that the model fills the frame.
struct Camera {
  std::optional<Vec3> eye{};
  std::optional<Vec3> target{};
  Vec3 up = Vec3::UnitY();
  float fov_degrees = 30;               ///< Vertical; above 0 and below 180.
  std::optional<float> ortho_height{};  ///< In model units. Set, it makes the view orthographic.

  KILN_API void describe(OptionList& list);
};

}  // namespace kiln
