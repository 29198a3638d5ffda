#pragma once

namespace kiln {

/// The sRGB transfer curve for one channel, 0 to 1. Every colour in Kiln is linear.
float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);

}  // namespace kiln
