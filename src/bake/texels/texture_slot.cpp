#include "bake/texels/texture_slot.hpp"

#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/texels.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/namesakes.hpp"

namespace kiln::impl {
namespace {

/// How many polygons have each material.
std::map<std::string_view, std::size_t> count_users(const Store& store) {
  const PrimitiveText names(store, standard::material);
  std::map<std::string_view, std::size_t> users;
  store.primitives.for_each([&](std::uint32_t primitive) {
    if (!store.corners[primitive].open) ++users[names[primitive]];
  });
  return users;
}

}  // namespace

TextureSlot::TextureSlot(const Bake& bake, const BakeOptions& options)
    : uv_set_(uv_set_of(options.texture.uv)), quantity_(bake.quantity), combine_(options.combine) {
  const std::string_view usual = bake.usual_slot.empty() ? bake.usual_attribute : bake.usual_slot;
  const std::string_view given = options.texture.slot.empty() ? usual : options.texture.slot;
  const ComponentName parts = split_component(given);
  name_ = parts.attribute;
  channel_ = parts.component;
  const int channels = quantity_.kind == Quantity::Kind::direction ? 3 : 4;
  if (name_.empty() || name_.find('.') < name_.size() || channel_ >= channels)
    fail(ErrorCode::invalid_argument,
         "'{}' is no slot, nor one with a channel that can hold the result", excerpt(given));
  if (name_ == core_slots[2] && channel_ < 0 && quantity_.kind != Quantity::Kind::direction &&
      quantity_.kind != Quantity::Kind::plain)
    fail(ErrorCode::invalid_argument,
         "the slot 'normal' is for directions, which 'bake-normals' makes");
  if (const auto* core = std::ranges::find(core_slots, name_); core != core_slots.end())
    core_ = core_textures[core - core_slots.begin()];

  using enum FloatImage::Content;
  content_ = is_colour_slot(name_) ? colour : data;
  if (content_ == colour && bake.is_light) content_ = light;
  if (content_ == data && bake.has_green_down) content_ = directx_normals;
}

bool TextureSlot::is_normal_map() const {
  return core_ == &Material::normal_texture && quantity_.kind == Quantity::Kind::direction;
}

const Texture* TextureSlot::old_texture(const Atlas& atlas, std::uint32_t face) const {
  const MaterialTable& table = atlas.surface.detail.materials();
  const auto material = table.find(atlas.material_of(face));
  if (material == table.end()) return nullptr;
  const auto extra = material->second.extra_textures.find(name_);
  if (!core_ && extra == material->second.extra_textures.end()) return nullptr;
  const Texture& texture = core_ ? material->second.*core_ : extra->second;
  if (!texture.is_set()) return nullptr;
  if (!texture.image) {
    fail(ErrorCode::not_found, "part of the {} texture of '{}' is to be kept, but it is not loaded",
         excerpt(name_), excerpt(material->first));
  }
  check_image(*texture.image);
  return &texture;
}

/// What leaves a surface as it was.
Vec4 TextureSlot::blank() const {
  if (core_ == &Material::normal_texture && combine_ == Combine::replace) return {0.5F, 0.5F, 1, 1};
  const bool is_neutral_at_one = core_ ? core_ != &Material::emission_texture : name_ == light_slot;
  return is_neutral_at_one || combine_ == Combine::multiply ? Vec4::Ones() : Vec4(0, 0, 0, 1);
}

std::vector<Vec4> TextureSlot::old_values(const Atlas& atlas, const Canvas& canvas) const {
  std::vector<const Texture*> by_face(atlas.islands.mesh.face_count());
  for (const std::uint32_t face : canvas.faces) by_face[face] = old_texture(atlas, face);
  const Texture* first = by_face[canvas.faces[0]];
  const auto is_like_first = [&](std::uint32_t face) {
    const Texture* own = by_face[face];
    if (!own || !first) return own == first;
    return own->image == first->image && own->uv_set == uv_set_ && !has_transform(*own);
  };
  const bool is_one = std::ranges::all_of(canvas.faces, is_like_first);
  const bool is_mask = !is_colour_slot(name_);

  // Case 1: there is none.
  if (is_one && !first) return {static_cast<std::size_t>(atlas.size) * atlas.size, blank()};

  // Case 2: it has the same texels.
  if (is_one && first->image->width == atlas.size && first->image->height == atlas.size) {
    if (first->baked && first->baked->pixels.size() == first->image->pixels.size())
      return first->baked->pixels;
    return in_floats(*first->image, is_mask).pixels;
  }

  // Case 3: it is baked across from wherever it lies on the surface.
  const Surface& surface = atlas.surface;
  std::vector<const Texture*> by_triangle(surface.indices.size() / 3);
  for (std::size_t i = 0; i < atlas.sources.size(); ++i) {
    if (atlas.sources[i] != no_slot)
      by_triangle[atlas.sources[i]] = by_face[atlas.islands.mesh.faces[i]];
  }
  const UvSets sets = uv_sets_in(store_of(surface.detail));
  const auto read = [&](const Site& site, TraceScratch& /*scratch*/) -> std::optional<Reading> {
    const Texture* texture = by_triangle[site.triangle];
    const Attribute* uvs = texture ? sets.at(texture->uv_set) : nullptr;
    if (!uvs) return Reading{blank()};
    return Reading{blended_texel_at(
        *texture, surface.interpolate(*uvs, site.triangle, site.weights).head<2>(), is_mask)};
  };
  TexelGrid texels(atlas.size);
  sample_texels(atlas, canvas, {2, 4}, [](std::uint32_t /*triangle*/) { return true; }, read,
                texels, {});
  fill_gutters(texels, EmptyIslands::filled);
  std::ranges::replace_if(texels.values, is_missing, blank());
  return std::move(texels.values);
}

Vec4 TextureSlot::painted(Vec4 old, const Vec4& value) const {
  const int first = std::max(channel_, 0);
  const int count = channel_ >= 0 ? 1 : std::max(quantity_.size, 3);
  for (int i = first; i < first + count; ++i) {
    float number = quantity_.size == 1 ? value.x() : value[i];
    const bool is_a_colour =
        quantity_.kind == Quantity::Kind::colour || quantity_.kind == Quantity::Kind::paint;
    if (channel_ >= 0 && quantity_.size > 1 && is_a_colour)
      number = static_cast<float>(luminance(value.head<3>()));
    old[i] = combine_ == Combine::multiply ? old[i] * number : number;
  }
  return old;
}

FloatImage TextureSlot::paint(const Atlas& atlas, const Canvas& canvas,
                              std::vector<Vec4> values) const {
  const std::vector<Vec4> old = keeps_old() ? old_values(atlas, canvas) : std::vector<Vec4>();
  const Vec4 usual = blank();
  parallel_for(values.size(), [&](std::uint32_t i) {
    const Vec4& before = old.empty() ? usual : old[i];
    values[i] = is_missing(values[i]) ? before : painted(before, values[i]);
  });
  return {atlas.size, atlas.size, std::move(values), content_};
}

void TextureSlot::put(const Texture& texture, Material& material) const {
  (core_ ? material.*core_ : material.extra_textures[name_]) = texture;
  // A factor that would hide the new values, or count them twice, becomes 1.
  if (core_ == &Material::emission_texture && material.emission.isZero(0))
    material.emission.setOnes();
  if (core_ == &Material::metallic_roughness_texture && combine_ == Combine::replace) {
    if (channel_ < 0 || channel_ == 1) material.roughness = 1;
    if (channel_ < 0 || channel_ == 2) material.metallic = 1;
  }
  if (core_ == &Material::colour_texture && quantity_.kind == Quantity::Kind::paint &&
      !keeps_old()) {
    material.colour.setOnes();
    material.alpha = 1;
    if (material.alpha_mode != AlphaMode::mask && has_transparency(*texture.image))
      material.alpha_mode = AlphaMode::blend;
  }
}

void TextureSlot::attach(const Atlas& atlas, std::vector<FloatImage> images, Detail& detail) const {
  const MaterialTable& before = atlas.surface.detail.materials();
  std::map<std::string_view, std::size_t> unbaked = count_users(store_of(atlas.surface.detail));
  for (std::uint32_t face = 0; face < atlas.islands.mesh.face_count(); ++face)
    --unbaked[atlas.material_of(face)];

  const bool has_pages = std::ranges::any_of(
      atlas.canvases, [](const Canvas& each) { return (each.page != 0).any(); });
  std::set<std::string_view> changed;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const Canvas& canvas = atlas.canvases[i];
    const bool is_first_page = (canvas.page == 0).all();
    // Among several, a page is known by its number in UDIM.
    const std::string page =
        has_pages ? fmt::format("_{}", 1001 + canvas.page.x() + 10 * canvas.page.y()) : "";
    const Wrap wrap = is_first_page ? Wrap::clamp : Wrap::repeat;
    const Texture texture{.image = std::make_shared<const Image>(in_eight_bits(images[i])),
                          .name = name_ + page,
                          .uv_set = uv_set_,
                          .wrap_u = wrap,
                          .wrap_v = wrap,
                          .magnify = Filtering::linear,
                          .minify = Filtering::linear_linear,
                          .baked = std::make_shared<const FloatImage>(std::move(images[i]))};

    std::map<std::string_view, SlotSet> users;
    for (const std::uint32_t face : canvas.faces)
      users[atlas.material_of(face)].set(atlas.islands.mesh.primitives[face], true);
    for (auto& [name, primitives] : users) {
      const auto old = before.find(name);
      Material material = old == before.end() ? Material() : old->second;
      put(texture, material);
      if (!name.empty() && unbaked[name] == 0 && changed.insert(name).second) {
        detail.set_material(std::string(name), material);
        continue;
      }
      std::string wanted(name.empty() ? "baked" : name);
      if (!is_first_page && !wanted.ends_with(page)) wanted += page;
      const std::string copy =
          free_name(wanted, detail.materials().size(), [&](const std::string& each) {
            return !detail.materials().contains(each) && !unbaked.contains(each);
          });
      detail.set_material(copy, material);
      set_text(store_of(detail), Domain::primitive, Selected(std::move(primitives)),
               standard::material, copy);
    }
  }
}

}  // namespace kiln::impl
