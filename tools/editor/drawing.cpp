#include "editor/drawing.hpp"

#include <set>

#include <fmt/core.h>

#include <kiln/io/files.hpp>
#include <kiln/ops/scene.hpp>
#include <kiln/snapshot/buffers.hpp>
#include <kiln/snapshot/compile.hpp>

namespace kiln::editor {
namespace {

constexpr int uv_sets = 8;

std::string uv_name(int set) {
  return set == 0 ? "uv" : fmt::format("uv{}", set + 1);
}

void list_prototypes(const Detail& detail, std::set<const Detail*>& seen,
                     std::vector<const Detail*>& order) {
  for (const auto& [name, prototype] : detail.prototypes()) {
    if (seen.insert(prototype.get()).second) list_prototypes(*prototype, seen, order);
  }
  order.push_back(&detail);
}

// ---- Materials ----

/// The textures that the page draws, by its names for them.
std::vector<std::pair<const char*, const Texture*>> drawn_textures(const Material& material) {
  const auto light = material.extra_textures.find("light");
  std::vector<std::pair<const char*, const Texture*>> textures{
      {"colour", &material.colour_texture},
      {"emission", &material.emission_texture},
      {"normal", &material.normal_texture},
      {"metallicRoughness", &material.metallic_roughness_texture},
      {"occlusion", &material.occlusion_texture},
      {"light", light == material.extra_textures.end() ? nullptr : &light->second}};
  std::erase_if(textures, [](const auto& each) { return !each.second || !each.second->is_set(); });
  return textures;
}

/// The same picture has the same key in every cook, so the page fetches it once.
std::string key_of(const Texture& texture) {
  std::error_code ignored;
  std::string file;
  std::string_view bytes;
  if (texture.encoded) {
    bytes = *texture.encoded;
  } else if (!texture.path.empty()) {
    const auto time = last_write_time(texture.path, ignored).time_since_epoch().count();
    bytes = file = fmt::format("{} {}", texture.path.string(), time);
  } else {
    bytes = {reinterpret_cast<const char*>(texture.image->pixels.data()),
             texture.image->pixels.size() * sizeof(Image::Pixel)};
  }
  return fmt::format("{:x}", std::hash<std::string_view>()(bytes));
}

template <class Vector>
Json list_of(const Vector& vector) {
  return std::vector<float>(vector.begin(), vector.end());
}

Json json_of(const Material& material) {
  Json textures = Json::object();
  for (const auto& [slot, texture] : drawn_textures(material)) {
    textures[slot] = {{"key", key_of(*texture)},
                      {"uvSet", texture->uv_set},
                      {"scale", list_of(texture->scale)},
                      {"offset", list_of(texture->offset)},
                      {"rotation", texture->rotation_radians},
                      {"wrap", {texture->wrap_u, texture->wrap_v}},
                      {"isBlocky", texture->magnify == Filtering::nearest}};
  }
  const bool is_mask = material.alpha_mode == AlphaMode::mask;
  return {{"colour", list_of(material.colour)},
          {"alpha", material.alpha_mode == AlphaMode::opaque ? 1 : material.alpha},
          {"blends", material.alpha_mode == AlphaMode::blend},
          {"cutoff", is_mask ? material.alpha_cutoff : 0},
          {"emission", list_of(material.emission)},
          {"roughness", material.roughness},
          {"metallic", material.metallic},
          {"isUnlit", material.unlit},
          {"textures", textures}};
}

// ---- Geometry ----

/// Null unless the Snapshot has the attribute, as numbers.
Json add_stream(Parcel& parcel, const Snapshot& part, const std::string& name, NumberFormat format,
                int size) {
  const Stream* stream = part.find_stream(name);
  if (!stream || stream->info.type.storage == Storage::string) return nullptr;
  if (format == NumberFormat::float32 && stream->info.type == ValueType{Storage::float32, size})
    return parcel.add(stream->bytes);
  const std::size_t stride =
      static_cast<std::size_t>(size) * (format == NumberFormat::float32 ? 4 : 2);
  std::vector<std::byte> bytes(stride * part.vertex_count());
  write_vertices(part, {.fields = {{name, format, size}}, .stride = stride}, bytes);
  return parcel.add(parcel.keep(std::move(bytes)));
}

/// The sides of triangles that are sides of their polygons too, as pairs of render vertices.
std::vector<std::uint32_t> edges_of(const Detail& detail, const Snapshot& part) {
  std::vector<std::uint32_t> edges;
  edges.reserve(2 * detail.vertex_count());
  const std::span<const std::uint32_t> indices = part.indices();
  for (std::size_t triangle = 0; triangle < part.triangle_count(); ++triangle) {
    const std::array<VertexId, 3> corners = part.vertices_of_triangle(triangle);
    for (std::size_t from = 0; from < 3; ++from) {
      const std::size_t to = (from + 1) % 3;
      if (detail.next(corners[from]) == corners[to])
        edges.insert(edges.end(), {indices[3 * triangle + from], indices[3 * triangle + to]});
    }
  }
  return edges;
}

Json add_part(Parcel& parcel, const Detail& detail, const Snapshot& part, bool with_edges) {
  Json uvs = Json::array();
  for (int set = 0; set < uv_sets; ++set)
    uvs.push_back(add_stream(parcel, part, uv_name(set), NumberFormat::float32, 2));
  Json ranges = Json::array();
  for (const DrawRange& range : part.ranges()) {
    const auto found = part.materials().find(range.material);
    ranges.push_back(
        {{"first", range.first_index},
         {"count", range.index_count},
         {"material", found == part.materials().end() ? Json() : json_of(found->second)}});
  }
  return {{"positions", parcel.add(part.positions())},
          {"normals", add_stream(parcel, part, "N", NumberFormat::snorm16, 3)},
          {"colours", add_stream(parcel, part, "Cd", NumberFormat::unorm16, 4)},
          {"hasAlpha", part.find_stream("Alpha") != nullptr},
          {"uvs", uvs},
          {"triangles", parcel.add(part.indices())},
          {"lines", parcel.add(part.line_indices())},
          {"edges", with_edges ? parcel.add(parcel.keep(edges_of(detail, part))) : Json()},
          {"ranges", ranges}};
}

/// The points that nothing else would show, such as those that `scatter` makes: a position and a
/// colour for each.
std::vector<Vec3> loose_points_of(const Detail& detail, const Snapshot& snapshot) {
  std::vector<bool> is_used(detail.slot_count(Domain::point));
  for (std::size_t vertex = 0; vertex < snapshot.vertex_count(); ++vertex)
    is_used[snapshot.point_of(vertex).slot] = true;
  const auto has = [&](const char* name, ValueType type) {
    const std::vector<AttributeInfo> own = detail.attributes(Domain::point);
    const auto found = std::ranges::find(own, name, &AttributeInfo::name);
    return found != own.end() && found->type == type;
  };
  const bool has_colours = has("Cd", {Storage::float32, 3});
  const bool has_instances = has("instance", {Storage::string, 1});
  std::vector<Vec3> loose;
  for (std::size_t slot = 0; slot < is_used.size(); ++slot) {
    const PointId point = is_used[slot] ? PointId() : detail.point_at(slot);
    if (!point ||
        (has_instances && detail.prototypes().contains(detail.get<std::string>(point, "instance"))))
      continue;
    loose.push_back(detail.position(point));
    loose.push_back(has_colours ? detail.get<Vec3>(point, "Cd") : Vec3(0.35F, 0.6F, 1));
  }
  return loose;
}

}  // namespace

std::vector<const Detail*> with_prototypes(const Detail& detail) {
  std::set<const Detail*> seen;
  std::vector<const Detail*> order;
  list_prototypes(detail, seen, order);
  return order;
}

Snapshot compile_for_drawing(const Detail& detail) {
  std::vector<std::string> names{"N", "Cd", "Alpha"};
  for (int set = 0; set < uv_sets; ++set) names.push_back(uv_name(set));
  const std::vector<const Detail*> all = with_prototypes(detail);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(
        all, [&](const Detail* each) { return each->find_attribute(name).has_value(); });
  });
  return compile(detail, {names});
}

Parcel drawing_of(const Detail& detail, const Snapshot& snapshot, bool with_edges, Json header) {
  Parcel parcel;
  parcel.keep(snapshot);
  const std::size_t count = snapshot.parts().size();
  std::vector<std::vector<Eigen::Matrix4f>> matrices(count);
  std::vector<std::vector<Vec3>> tints(count);
  std::vector<const Detail*> prototypes(count);
  for (std::size_t i = 0; i < snapshot.placements().size(); ++i) {
    const Placement& placement = snapshot.placements()[i];
    if (!prototypes[placement.part])
      prototypes[placement.part] = &prototype_at(detail, snapshot.path_of(i));
    matrices[placement.part].push_back(Eigen::Affine3f(placement.transform).matrix());
    tints[placement.part].push_back(placement.tint);
  }

  Json parts = Json::array({add_part(parcel, detail, snapshot, with_edges)});
  for (std::size_t i = 0; i < count; ++i) {
    Json part = add_part(parcel, *prototypes[i], snapshot.parts()[i], with_edges);
    part["matrices"] = parcel.add(parcel.keep(std::move(matrices[i])));
    part["tints"] = parcel.add(parcel.keep(std::move(tints[i])));
    parts.push_back(std::move(part));
  }
  const std::vector<Vec3>& loose = parcel.keep(loose_points_of(detail, snapshot));
  Box3 bounds = snapshot.bounds();
  for (std::size_t i = 0; i < loose.size(); i += 2) bounds.extend(loose[i]);
  const bool has_bounds = !bounds.isEmpty() && bounds.sizes().allFinite();

  header["parts"] = std::move(parts);
  header["loosePoints"] = parcel.add(loose);
  header["bounds"] = has_bounds ? Json{list_of(bounds.min()), list_of(bounds.max())} : Json();
  parcel.finish(header);
  return parcel;
}

Parcel picture_of(const Snapshot& snapshot, const std::string& key, const Sandbox& sandbox) {
  std::vector<Snapshot> parts(snapshot.parts().begin(), snapshot.parts().end());
  parts.push_back(snapshot);
  for (const Snapshot& part : parts) {
    for (const auto& [name, material] : part.materials()) {
      for (const auto& [slot, texture] : drawn_textures(material)) {
        if (key_of(*texture) != key) continue;
        Parcel parcel;
        if (texture->encoded) {  // The browser reads more formats than Kiln does.
          parcel.finish({{"bytes", parcel.add(*parcel.keep(texture->encoded))}});
          return parcel;
        }
        if (!texture->image) sandbox.check(texture->path);
        const Image& image =
            texture->image ? *parcel.keep(texture->image) : parcel.keep(load_image(texture->path));
        parcel.finish({{"bytes", parcel.add(image.pixels)}, {"width", image.width}});
        return parcel;
      }
    }
  }
  throw Error(ErrorCode::stale_handle, "that picture has been replaced");
}

}  // namespace kiln::editor
