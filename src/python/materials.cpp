// Materials, and the pixels of their textures.

#include "geo/materials/textures.hpp"
#include "io/formats.hpp"
#include "python/boundary.hpp"

namespace kiln::python {
namespace {

template <class Scalar, class Picture>
View pixels_of(std::shared_ptr<const Picture> picture) {
  const void* pixels = picture->pixels.data();
  const std::array<std::size_t, 3> shape{static_cast<std::size_t>(picture->height),
                                         static_cast<std::size_t>(picture->width), 4};
  return {pixels,  shape.size(),       shape.data(), keep(std::move(picture)),
          nullptr, nb::dtype<Scalar>()};
}

View pixels_of(const Texture& texture) {
  if (texture.baked) return pixels_of<float>(texture.baked);
  if (texture.image) return pixels_of<std::uint8_t>(texture.image);
  return pixels_of<std::uint8_t>(std::make_shared<const Image>(
      texture.encoded ? impl::decode_image(*texture.encoded, texture.name, {})
                      : load_image(texture.path)));
}

using Slots = std::vector<std::pair<std::string, Texture>>;

Slots textures_of(const Material& material) {
  Slots slots;
  for (std::size_t i = 0; i < impl::core_slots.size(); ++i) {
    const Texture& texture = material.*impl::core_textures[i];
    if (texture.is_set()) slots.emplace_back(impl::core_slots[i], texture);
  }
  slots.insert(slots.end(), material.extra_textures.begin(), material.extra_textures.end());
  return slots;
}

void set_textures(Material& material, const Slots& slots) {
  for (const auto slot : impl::core_textures) material.*slot = {};
  material.extra_textures.clear();
  for (const auto& [slot, texture] : slots) {
    const auto* core = std::ranges::find(impl::core_slots, slot);
    if (core == impl::core_slots.end()) {
      material.extra_textures[slot] = texture;
    } else {
      material.*impl::core_textures[core - impl::core_slots.begin()] = texture;
    }
  }
}

}  // namespace

void bind_materials(nb::module_& module) {
  nb::class_<Texture>(module, "Texture")
      .def("__init__", [](Texture* own, const std::string& path,
                          int uv_set) { new (own) Texture{.path = path, .uv_set = uv_set}; })
      .def_ro("uv_set", &Texture::uv_set)
      .def("path", [](const Texture& texture) { return texture.path.string(); })
      .def("equals", [](const Texture& a, const Texture& b) { return a == b; })
      .def("pixels", [](const Texture& texture) { return pixels_of(texture); });

  nb::class_<Material> type(module, "Material");
  type.def(nb::init<>())
      .def(nb::init<const Material&>())
      .def_rw("alpha", &Material::alpha)
      .def_rw("roughness", &Material::roughness)
      .def_rw("metallic", &Material::metallic)
      .def_rw("double_sided", &Material::double_sided)
      .def_rw("unlit", &Material::unlit)
      .def_prop_rw("textures", textures_of, set_textures);
  const auto bind_colour = [&](const char* name, Vec3 Material::*field) {
    type.def_prop_rw(
        name, [field](const Material& own) { return triple_of(own.*field); },
        [field](Material& own, const Triple& colour) { own.*field = vector_of(colour); });
  };
  bind_colour("colour", &Material::colour);
  bind_colour("emission", &Material::emission);
}

}  // namespace kiln::python
