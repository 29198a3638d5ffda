#pragma once

#include <kiln/export.h>

namespace kiln {

/// The sRGB transfer curve for one channel, 0 to 1. Every colour in Kiln is linear.
KILN_API float srgb_to_linear(float encoded);
KILN_API float linear_to_srgb(float linear);

}  // namespace kiln
