#include <algorithm>

#include "bake/bake_options.hpp"
#include "bake/surface_colour.hpp"
#include "bake/transfer_source.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"

namespace kiln::impl {
namespace {

/// `attribute` is null for all of the source's colour.
TextureResult transfer_to_texture(Detail& detail, const TransferSource& source,
                                  const Attribute* attribute, const BakeOptions& options) {
  const SurfaceColour colour(source.store(), Packed::of(source.snapshot()));
  const auto prepare = [&](const Surface& surface, std::size_t /*rays*/) -> Tracer {
    return [&](const Site& site, TraceScratch& scratch) -> std::optional<Reading> {
      const SourcePlace place = source.find(site, surface, scratch);
      if (place.triangle == no_slot) {
        ++scratch.misses;
        return std::nullopt;
      }
      return Reading{attribute ? blend_corners(source.store(), *attribute,
                                               source.vertices_of(place), place.weights)
                               : colour.at(place.triangle, place.weights)};
    };
  };
  Bake bake{standard::colour, {Quantity::Kind::paint, 4}, prepare};
  bake.usual_slot = attribute ? std::string_view(attribute->info.name) : core_slots[0];
  if (attribute) bake.quantity = quantity_of(attribute->info);
  bake.texel_grid = 2;
  return run_own_bake(detail, bake, options).texture;
}

/// An engine would multiply the texture by them.
void clear_vertex_colours(Detail& detail, const Selection& group) {
  Store& store = store_of(detail);
  const Selected baked(store, group, Domain::primitive);
  const Selected corners(
      convert(store, baked.members(), ElementKind::primitive, ElementKind::vertex));
  for (const char* name : {standard::colour, standard::alpha}) {
    const Attribute* old = store.find(name);
    if (!old || !is_real(old->info.type.storage)) continue;
    if (baked.size() == store.primitives.live) {
      while (const Attribute* next = store.find(name))
        detail.remove_attribute(next->info.domain, name);
      continue;
    }
    const ValueType type = old->info.type;
    std::byte* rows = output_attribute(store, Domain::vertex, name, type).values.change(0, 0);
    for (const std::uint32_t vertex : corners) {
      for (int i = 0; i < type.size; ++i) write_number(type, rows, vertex, i, 1);
    }
  }
}

}  // namespace

TextureResult transfer_to_textures(Detail& detail, const Detail& source,
                                   const TransferOptions& options) {
  // A source has a colour even without the attribute.
  const Store& from = store_of(source);
  std::vector<const Attribute*> attributes{nullptr};
  if (options.attributes != standard::colour)
    attributes = attributes_named(from, options.attributes);
  if (attributes.size() > 1 && !options.texture.slot.empty())
    fail(ErrorCode::invalid_argument, "one slot cannot take {} attributes", attributes.size());
  for (const Attribute*& each : attributes) {
    if (each && each->info.name == standard::colour) each = nullptr;
    if (each && (each->info.type.storage == Storage::string || each->info.type.size > 4))
      fail(ErrorCode::type_mismatch, "'{}' is {}, and a texture holds up to 4 numbers",
           excerpt(each->info.name), name_of(each->info.type));
  }

  const TransferSource finder(source, options);
  TextureResult total;
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const std::size_t images = total.images;
    total = transfer_to_texture(detail, finder, attributes[i],
                                {.group = options.group,
                                 .progress = nth_part_of(options.progress, i, attributes.size()),
                                 .texture = options.texture});
    total.images += images;
  }
  const bool is_for_colour = options.texture.slot.empty() || options.texture.slot == core_slots[0];
  if (is_for_colour && total.images > 0 && std::ranges::count(attributes, nullptr) > 0)
    clear_vertex_colours(detail, options.group);
  return total;
}

}  // namespace kiln::impl
