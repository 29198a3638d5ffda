#pragma once

// What every bake does: place samples, trace, fit, write.

#include <functional>
#include <string_view>

#include <kiln/bake/bake.hpp>

#include "bake/surface.hpp"
#include "bake/target.hpp"
#include "bake/tracer.hpp"
#include "bake/world.hpp"

namespace kiln::impl {

/// It has one of two ways to make its Tracer. What that is made from outlives it.
struct Bake {
  /// What is copied from another surface is right even where it is buried.
  bool is_a_copy() const { return texel_grid > 0; }

  std::string_view usual_attribute;
  Quantity quantity;
  /// For a bake that reads the shape or a picture, given the rays to cast from each site.
  std::function<Tracer(const Surface& surface, std::size_t rays)> measure{};
  /// For one that gathers random rays from the scene.
  std::function<Tracer(World& world, const RayBudget& rays)> gather{};
  /// A quicker way to gather, for work that has one. It gives an empty RowTracer for any other.
  std::function<RowTracer(World& world, const RayBudget& rays)> gather_rows{};
  bool is_light = false;  ///< Its rays are dear, and its values may be of any brightness.
  bool has_tone_curve = false;

  // For a texture:
  std::string_view usual_slot{};  ///< Empty, it is an extra one that is named as the attribute is.
  bool is_noisy = false;          ///< Its Readings have variances for the filter to go by.
  /// Above 0, it copies from another surface, at a square of this many sites a side in each texel.
  int texel_grid = 0;
  bool has_green_down = false;
};

/// Keeps a selection of primitives as a group for a while, so that it outlasts their refining.
class HeldSelection {
 public:
  HeldSelection(Store& store, const Selection& selection);
  HeldSelection(const HeldSelection&) = delete;
  HeldSelection& operator=(const HeldSelection&) = delete;
  ~HeldSelection() { store_.primitives.groups.erase(name_); }

  Selection now() const { return name_; }

 private:
  Store& store_;
  std::string name_ = "being_baked";
};

/// Those of the options, and any ground under the Detail.
std::vector<Instance> occluders_for(const Detail& detail, const Bake& bake,
                                    const BakeOptions& options);

/// Whether any of its materials has holes for rays to pass through.
bool has_cut_outs(const Detail& detail);

/// On the Detail's own primitives and those of its prototypes. Throws `invalid_argument`.
BakeResult run_bake(Detail& detail, const Bake& bake, const BakeOptions& options);
/// On its own primitives, as if it had no instances.
BakeResult run_own_bake(Detail& detail, const Bake& bake, const BakeOptions& options);

}  // namespace kiln::impl
