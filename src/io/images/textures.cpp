#include "io/images/textures.hpp"

#include <map>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "geo/materials/textures.hpp"
#include "geo/scene/hierarchy.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"

namespace kiln {

namespace impl {
namespace {

/// Visits the textures of a Detail's own materials that the use needs, and that lack their pixels.
template <class Materials, class Visit>
void for_each_wanted(const Store& store, Materials& materials, TextureUse use, const Visit& visit) {
  for (auto& [name, material] : materials) {
    for (const auto slot : core_textures) {
      auto& texture = material.*slot;
      TextureUse least = TextureUse::drawing;
      if (slot == &Material::emission_texture) least = TextureUse::light;
      if (slot == &Material::metallic_roughness_texture) least = TextureUse::all;
      if (slot == &Material::colour_texture) {
        const bool is_solid = material.alpha_mode == AlphaMode::opaque &&
                              !store.find(standard::alpha_cutoff) && !store.find(standard::blend);
        least = is_solid ? TextureUse::colour : TextureUse::holes;
      }
      const bool can_show = use == TextureUse::all || store.find(uv_set_name(texture.uv_set));
      if (use >= least && can_show && texture.is_set() && !texture.image) visit(name, texture);
    }
    for (auto& [slot, texture] : material.extra_textures) {
      const TextureUse least = slot == light_slot ? TextureUse::drawing : TextureUse::all;
      if (use >= least && texture.is_set() && !texture.image) visit(name, texture);
    }
  }
}

/// One picture, however many textures show it.
struct Picture {
  Texture source;
  std::string owner;
  std::shared_ptr<const Image> pixels{};
  std::string failure{};
};

}  // namespace

std::shared_ptr<const Image> pixels_of(const Texture& texture, std::string_view owner,
                                       const Limits& limits) {
  if (texture.image) return texture.image;
  if (!texture.encoded) return std::make_shared<Image>(load_image(texture.path, limits));
  return std::make_shared<Image>(
      decode_image(*texture.encoded, "the texture of " + excerpt(owner), limits));
}

Warnings load_textures_for(Detail& detail, TextureUse use) {
  std::vector<NamedPrototype> owners = all_prototypes(detail);
  owners.insert(owners.begin(), {"", &detail});
  const auto key_of = [](const Texture& texture) {
    return std::pair(texture.path, texture.encoded.get());
  };
  std::map<std::pair<std::filesystem::path, const std::string*>, std::size_t> numbers;
  std::vector<Picture> pictures;
  std::map<const Detail*, Detail> versions;
  for (const NamedPrototype& each : owners) {
    const Store& store = store_of(*each.detail);
    for_each_wanted(store, *store.materials, use,
                    [&](const std::string& name, const Texture& texture) {
                      versions.try_emplace(each.detail, *each.detail);
                      if (!numbers.try_emplace(key_of(texture), pictures.size()).second) return;
                      pictures.push_back({texture, name});
                      if (!texture.encoded)
                        FileListener::tell(texture.path);  // Another thread may read it.
                    });
  }

  parallel_tasks(pictures.size(), [&](std::size_t i) {
    try {
      pictures[i].pixels = pixels_of(pictures[i].source, pictures[i].owner, detail.limits());
    } catch (const Error& error) {
      pictures[i].failure = error.what();
    }
  });

  for (auto& [original, version] : versions) {
    Store& store = store_of(version);
    for_each_wanted(store, store.materials.edit(), use, [&](const std::string&, Texture& texture) {
      texture.image = pictures[numbers.at(key_of(texture))].pixels;
    });
  }
  if (auto own = versions.extract(&detail))
    store_of(detail).materials = store_of(own.mapped()).materials;
  replace_prototypes(detail, std::move(versions));

  Warnings warnings;
  for (const Picture& picture : pictures) {
    if (!picture.failure.empty()) warnings.push_back(picture.failure);
  }
  return warnings;
}

}  // namespace impl

Warnings load_textures(Detail& detail) {
  return impl::load_textures_for(detail, impl::TextureUse::all);
}

}  // namespace kiln
