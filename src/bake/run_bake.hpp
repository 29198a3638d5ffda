#pragma once

// What every bake does: place samples, trace, fit, write.

#include <functional>
#include <string_view>

#include <kiln/bake/bake.hpp>

#include "bake/surface.hpp"
#include "bake/target.hpp"
#include "bake/tracer.hpp"

namespace kiln::impl {

struct Bake {
  std::string_view usual_attribute;
  Quantity quantity;
  /// Makes the tracer for a surface, which outlives it, given the rays to cast from each site.
  std::function<Tracer(const Surface& surface, std::size_t rays)> prepare;
  /// Whether it gathers random rays from the scene, as against reading the shape or a picture.
  bool gathers_light = false;
};

/// Throws `invalid_argument`.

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

BakeResult run_bake(Detail& detail, const Bake& bake, const BakeOptions& options);

}  // namespace kiln::impl
