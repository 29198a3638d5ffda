#pragma once

// The options of a bake, in the parts that the different bakes put together.

#include <kiln/bake/bake.hpp>

#include "base/options.hpp"

namespace kiln::impl {

void list_target(OptionList& list, std::string& attribute, Combine& combine, std::string_view help);
void list_fit(OptionList& list, Fit& fit, float& refine, std::optional<int>& max_triangles);

void list_texture(OptionList& list, TextureTarget& texture, std::string_view slot_help);
void list_noisy(OptionList& list, BakeOptions& options);
void list_matching(OptionList& list, SourceMatching& matching, std::string_view distance_name);

/// What every bake has: the selection, the target, its range and the fit.
void list_common(OptionList& list, BakeOptions& options, std::string_view attribute_help,
                 std::string_view slot_help);
void list_samples(OptionList& list, BakeOptions& options);
void list_ground(OptionList& list, BakeOptions& options);
void list_distance(OptionList& list, BakeOptions& options, std::string_view help);
/// The distance, and how occlusion fades over it.
void list_reach(OptionList& list, BakeOptions& options);

/// What `bake_curvature` asks beyond the others.
void check_curvature_options(const BakeOptions& options);

}  // namespace kiln::impl
