#include "io/obj/obj_attributes.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <functional>

#include <kiln/base/colour.hpp>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "ops/surface/normals.hpp"

namespace kiln::impl {
namespace {

/// The rows of an attribute, which is added with its defaults if it is new.
template <class T>
T* rows_of(Table& table, std::string_view name, ValueType type = type_of<T>) {
  Attribute* attribute = table.find(name);
  if (!attribute) attribute = &table.add(Attribute(table.domain, name, type));
  return reinterpret_cast<T*>(attribute->values.change(0, 0));
}

/// What stands for full intensity, 1 or 255, which the file does not say. Values a little over 1
/// are overshoot.
template <class T, class Greatest>
float full_scale(std::span<const ObjChunk> chunks, std::vector<std::optional<T>> ObjChunk::*values,
                 const Greatest& greatest) {
  for (const ObjChunk& chunk : chunks) {
    for (const std::optional<T>& value : chunk.*values) {
      if (value && greatest(*value) >= 2) return 255;
    }
  }
  return 1;
}

void add_colours(Store& store, std::span<const ObjChunk> chunks, bool are_masks) {
  const auto any = [&](auto member) {
    return std::ranges::any_of(chunks,
                               [&](const ObjChunk& chunk) { return !(chunk.*member).empty(); });
  };
  if (!any(&ObjChunk::colours)) return;
  const float full =
      full_scale(chunks, &ObjChunk::colours, [](const Vec3& colour) { return colour.maxCoeff(); });
  const float opaque = full_scale(chunks, &ObjChunk::alphas, std::identity());
  Vec3* colours = rows_of<Vec3>(store.points, standard::colour);
  if (are_masks) store.points.at(standard::colour).info.role = Role::none;
  float* alphas = any(&ObjChunk::alphas) ? rows_of<float>(store.points, standard::alpha) : nullptr;
  parallel_tasks(chunks.size(), [&](std::size_t index) {
    const ObjChunk& chunk = chunks[index];
    for (std::size_t i = 0; i < chunk.colours.size(); ++i) {
      const std::size_t point = chunk.firsts[obj_v] + i;
      if (chunk.colours[i]) {
        const Vec3 colour = *chunk.colours[i] / full;
        colours[point] = are_masks ? colour : Vec3(colour.unaryExpr(&srgb_to_linear));
      }
      if (i < chunk.alphas.size() && chunk.alphas[i]) alphas[point] = *chunk.alphas[i] / opaque;
    }
  });
}

/// Returns how many points the file paints.
std::size_t add_polypaint(Store& store, std::span<const ObjChunk> chunks) {
  std::vector<std::uint32_t> paint;
  for (const ObjChunk& chunk : chunks)
    paint.insert(paint.end(), chunk.polypaint.begin(), chunk.polypaint.end());
  if (paint.empty()) return 0;
  const auto channel = [&](std::size_t point, int shift) {
    return static_cast<float>(paint[point] >> shift & 0xFF) / 255;
  };
  const bool has_mask =
      std::ranges::any_of(paint, [&](std::uint32_t p) { return (p ^ paint[0]) >> 24 != 0; });
  Vec3* colours = rows_of<Vec3>(store.points, standard::colour);
  float* masks = has_mask ? rows_of<float>(store.points, "sculpt_mask") : nullptr;
  parallel_for(std::min<std::size_t>(paint.size(), store.points.slots), [&](std::uint32_t point) {
    colours[point] =
        Vec3(channel(point, 16), channel(point, 8), channel(point, 0)).unaryExpr(&srgb_to_linear);
    if (masks) masks[point] = channel(point, 24);
  });
  return paint.size();
}

/// Calls `apply(text, begin, end)` for each run of primitives that a marker of this kind governs.
void for_each_marked_run(
    std::span<const ObjChunk> chunks, ObjMarker::Kind kind,
    const std::function<void(std::string_view, std::uint32_t, std::uint32_t)>& apply) {
  std::string_view text;
  std::size_t begin = 0;
  const auto end_run = [&](std::size_t end) {
    if (!text.empty() && begin < end) {
      apply(text, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end));
    }
    begin = end;
  };
  std::size_t first = 0;
  for (const ObjChunk& chunk : chunks) {
    for (const ObjMarker& marker : chunk.markers) {
      if (marker.kind != kind) continue;
      end_run(first + marker.primitive);
      text = marker.text;
    }
    first += chunk.primitives.size();
  }
  end_run(first);
}

std::int32_t smoothing_group(std::string_view text) {
  if (text == "off" || text == "null") return 0;
  std::int32_t group = 1;  // For "on" and the like.
  std::from_chars(text.data(), text.data() + text.size(), group);
  return group;
}

/// Calls `visit(chunk, first_vertex)` for every chunk, in parallel.
template <class Visit>
void for_each_chunk(std::span<const ObjChunk> chunks, const Visit& visit) {
  std::vector<std::size_t> firsts{0};
  for (const ObjChunk& chunk : chunks)
    firsts.push_back(firsts.back() + chunk.indices[obj_v].size());
  parallel_tasks(chunks.size(), [&](std::size_t i) { visit(chunks[i], firsts[i]); });
}

/// A vertex attribute looked up in a pool. Corners that name no entry get `fallback(vertex)`.
template <class T, class Fallback>
void add_pooled(Store& store, std::span<const ObjChunk> chunks, std::string_view name,
                std::size_t pool, std::span<const T> values, const Fallback& fallback) {
  Attribute attribute(Domain::vertex, name, type_of<T>);
  T* rows = attribute.overwrite<T>(store.vertices.slots, store.vertices.capacity);
  for_each_chunk(chunks, [&](const ObjChunk& chunk, std::size_t vertex) {
    for (const std::uint32_t index : chunk.indices[pool]) {
      rows[vertex] =
          index != no_slot ? values[index] : fallback(static_cast<std::uint32_t>(vertex));
      ++vertex;
    }
  });
  store.vertices.put(std::move(attribute));
}

bool is_used(std::span<const ObjChunk> chunks, std::size_t pool) {
  return std::ranges::any_of(chunks, [&](const ObjChunk& chunk) {
    return std::ranges::any_of(chunk.indices[pool],
                               [](std::uint32_t index) { return index != no_slot; });
  });
}

void add_uvs(Store& store, std::span<const ObjChunk> chunks, const ObjPools& pools) {
  if (!is_used(chunks, obj_vt)) return;
  add_pooled<Vec2>(store, chunks, standard::uv, obj_vt, pools.uvs,
                   [](std::uint32_t) { return Vec2(0, 0); });
  std::vector<float> depths;
  for (const ObjChunk& chunk : chunks) {
    if (chunk.uv_depths.empty()) continue;
    depths.resize(pools.uvs.size());
    std::ranges::copy(chunk.uv_depths, &depths[chunk.firsts[obj_vt]]);
  }
  if (depths.empty()) return;
  add_pooled<float>(store, chunks, "uv_w", obj_vt, depths, [](std::uint32_t) { return 0.0F; });
}

/// The normals that the smoothing groups imply. A face in none is flat.
Attribute implied_normals(const Store& store) {
  if (const Attribute* groups = store.primitives.find("smoothing_group")) {
    return split_normals(store, 180, groups->data<std::int32_t>());
  }
  return split_normals(store, 0);
}

void add_normals(Store& store, std::span<const ObjChunk> chunks, const ObjPools& pools) {
  // With a normal for each point, numbered alike, the normals belong to the points. That is also
  // how a point cloud has them.
  std::atomic<bool> follows_points =
      !pools.normals.empty() && pools.normals.size() == store.points.slots;
  std::atomic<bool> has_gaps = false;
  for_each_chunk(chunks, [&](const ObjChunk& chunk, std::size_t /*first_vertex*/) {
    const Array<std::uint32_t>& normals = chunk.indices[obj_vn];
    if (normals.empty() || normals == chunk.indices[obj_v]) return;
    for (const Corners run : chunk.primitives) {
      for (std::uint32_t corner = run.first; corner < run.end(); ++corner) {
        const bool is_missing = normals[corner] == no_slot;
        if (is_missing) has_gaps = true;
        if (normals[corner] != chunk.indices[obj_v][corner] && !(is_missing && run.open))
          follows_points = false;
      }
    }
  });

  if (follows_points) {
    Attribute attribute(Domain::point, standard::normal, type_of<Vec3>);
    Vec3* rows = attribute.overwrite<Vec3>(store.points.slots, store.points.capacity);
    parallel_for(store.points.slots,
                 [&](std::uint32_t point) { rows[point] = pools.normals[point]; });
    store.points.put(std::move(attribute));
  } else if (is_used(chunks, obj_vn)) {
    std::optional<Attribute> implied;
    if (has_gaps) implied = implied_normals(store);
    add_pooled<Vec3>(store, chunks, standard::normal, obj_vn, pools.normals,
                     [&](std::uint32_t vertex) {
                       return implied->data<Vec3>()[store.row_of(vertex, implied->info.domain)];
                     });
  } else if (store.primitives.find("smoothing_group")) {
    store.replace_everywhere(implied_normals(store));
  }
}

}  // namespace

void add_obj_point_attributes(Store& store, std::span<const ObjChunk> chunks,
                              bool colours_are_masks, const std::filesystem::path& path,
                              Warnings& warnings) {
  add_colours(store, chunks, colours_are_masks);
  if (const std::size_t painted = add_polypaint(store, chunks);
      painted != 0 && painted != store.points.slots) {
    warnings.push_back(
        fmt::format("{}: the #MRGB lines have {} colours for {} points; they were "
                    "given out in order",
                    path.string(), painted, store.points.slots));
  }
  for (const ObjChunk& chunk : chunks) {
    if (chunk.weights.empty()) continue;
    std::ranges::copy(chunk.weights,
                      rows_of<float>(store.points, standard::weight) + chunk.firsts[obj_v]);
  }
}

void add_obj_primitive_attributes(Store& store, std::span<const ObjChunk> chunks) {
  using Kind = ObjMarker::Kind;
  Table& primitives = store.primitives;
  for (const auto& [kind, name] :
       {std::pair(Kind::object, standard::name), std::pair(Kind::material, standard::material)}) {
    for_each_marked_run(
        chunks, kind, [&, name = name](std::string_view text, auto begin, auto end) {
          auto* rows = rows_of<std::int32_t>(primitives, name, type_of<std::string>);
          std::fill(rows + begin, rows + end, primitives.at(name).intern(text));
        });
  }
  for_each_marked_run(chunks, Kind::smoothing, [&](std::string_view text, auto begin, auto end) {
    if (const std::int32_t group = smoothing_group(text); group != 0) {
      auto* rows = rows_of<std::int32_t>(primitives, "smoothing_group");
      std::fill(rows + begin, rows + end, group);
    }
  });
  for_each_marked_run(chunks, Kind::group, [&](std::string_view text, auto begin, auto end) {
    for (Scanner names(text); names.place() < text.data() + text.size();) {
      const std::string_view name = names.word();
      if (name.starts_with('#') && !is_digit(*(name.data() + 1)))
        break;  // A comment, unlike "#25".
      primitives.add_group(name).members.edit().insert_range(begin, end);
    }
  });
}

void add_obj_corner_attributes(Store& store, std::span<const ObjChunk> chunks,
                               const ObjPools& pools, const std::filesystem::path& path,
                               Warnings& warnings) {
  add_uvs(store, chunks, pools);
  add_normals(store, chunks, pools);
  for (const auto& [pool, keyword] : {std::pair(obj_vt, "vt"), std::pair(obj_vn, "vn")}) {
    if (pools.sizes[pool] == 0 || is_used(chunks, pool) ||
        (pool == obj_vn && store.points.find(standard::normal)))
      continue;
    warnings.push_back(fmt::format("{}: no corner uses a '{}'; lines left out: {}", path.string(),
                                   keyword, pools.sizes[pool]));
  }
}

}  // namespace kiln::impl
