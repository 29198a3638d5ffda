#pragma once

#include <kiln/bake/progressive.hpp>
#include <kiln/graph/registry.hpp>

#include "io/images/textures.hpp"

namespace kiln::impl {

/// Loads the textures that a bake will read, and passes on what is wrong with them.
void add_textures(Detail& detail, TextureUse use, Warnings& warnings);
/// Says what in the layout `uv` has spoilt a baked image.
void warn_of_layout(const TextureResult& result, const std::string& uv, Warnings& warnings);

/// `bake-ao` or `bake-light`, run progressively. As the steps do, it loads textures and finds the
/// scene's own lights.
class ProgressiveStep {
 public:
  ProgressiveStep(std::string_view name, const Arguments& arguments, Detail detail,
                  const Progress& progress, Warnings& warnings);

  ProgressiveBake& bake() { return *bake_; }
  void update(Detail detail, Warnings& warnings);

 private:
  std::optional<ProgressiveBake> bake_;
  std::function<Lighting(const Detail&)> lighting_for_;  // Empty for AO.
};

}  // namespace kiln::impl
