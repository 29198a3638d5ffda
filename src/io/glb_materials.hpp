#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

#include "io/export.hpp"
#include "io/glb_document.hpp"

namespace kiln::impl {

/// What glTF can say of a render state.
struct AlphaMode {
  /// Unset, where no primitive has `blend`, it blends if anything has alpha below 1.
  std::optional<bool> blends;
  float cutoff = 0;

  bool operator<(const AlphaMode& other) const {
    return std::pair(blends, cutoff) < std::pair(other.blends, other.cutoff);
  }
};

/// Adds materials and their textures to a document, each once.
class GlbMaterials {
 public:
  GlbMaterials(GlbDocument& document, Export& job, bool has_uvs, bool has_vertex_alpha)
      : document_(document), job_(job), has_uvs_(has_uvs), has_vertex_alpha_(has_vertex_alpha) {}

  /// A name that is empty or not in the table gets a plain matte material: glTF's own default is
  /// fully metallic, which shows vertex colours nearly black.
  std::size_t index_of(std::string_view name, const AlphaMode& mode);

 private:
  void attach(const Texture& texture, GlbDocument::Json& owner, const char* key);
  std::optional<std::size_t> embed(const Texture& texture);

  GlbDocument& document_;
  Export& job_;
  bool has_uvs_;
  bool has_vertex_alpha_;
  std::map<std::pair<std::string_view, AlphaMode>, std::size_t> materials_;
  std::map<std::pair<std::filesystem::path, const std::string*>, std::optional<std::size_t>>
      textures_;
};

}  // namespace kiln::impl
