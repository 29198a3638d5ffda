#pragma once

#include "bake/samples.hpp"

namespace kiln::impl {

/// The value at each node that brings the interpolated surface nearest to the samples, by least
/// squares (Kavan, Bargteil and Sloan, "Least Squares Vertex Baking", 2011).
///
/// The smoothness term weighs differences along edges, not changes of gradient as theirs does: that
/// would carry a darkening slope on into a buried corner. A node with no sample takes its
/// neighbours' value, and is left as a dropped sample is if none of its piece has any. The result
/// is by render vertex, and set only at nodes.
Array<Vec4> fit_surface(const Surface& surface, const Samples& samples, int channels,
                        float smoothness);

/// For each triangle that is baked, how far the fit is from its samples at the worst place.
std::vector<float> fit_errors(const Surface& surface, const Samples& samples,
                              std::span<const Vec4> values, bool is_noisy);

}  // namespace kiln::impl
