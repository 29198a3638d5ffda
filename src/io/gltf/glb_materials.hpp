#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "io/export.hpp"
#include "io/gltf/glb_document.hpp"

namespace kiln::impl {

/// What a glTF material must say of the primitives that use it.
struct MaterialUsage {
  /// Unset, where no primitive has `blend`, it blends if anything has alpha below 1.
  std::optional<bool> blends;
  float cutoff = 0;
  bool has_uvs = false;
  bool has_vertex_alpha = false;

  auto key() const { return std::tie(blends, cutoff, has_uvs, has_vertex_alpha); }
  bool operator<(const MaterialUsage& other) const { return key() < other.key(); }
};

/// Adds materials and their textures to a document, each once.
class GlbMaterials {
 public:
  GlbMaterials(GlbDocument& document, Export& job) : document_(document), job_(job) {}

  /// A name that is empty or not in the table gets a plain matte material: glTF's own default is
  /// fully metallic, which shows vertex colours nearly black.
  std::size_t index_of(std::string_view name, const MaterialUsage& usage);

 private:
  void attach(const Texture& texture, bool has_uvs, GlbDocument::Json& owner, const char* key);
  std::optional<std::size_t> embed(const Texture& texture);

  GlbDocument& document_;
  Export& job_;
  std::map<std::pair<std::string_view, MaterialUsage>, std::size_t> materials_;
  std::map<std::pair<std::filesystem::path, const void*>, std::optional<std::size_t>> textures_;
};

}  // namespace kiln::impl
