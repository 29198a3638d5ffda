#include "bake/surface.hpp"

#include <algorithm>

#include <kiln/snapshot/compile.hpp>

#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "ops/surface/normals.hpp"
#include "spatial/places.hpp"

namespace kiln::impl {
namespace {

Snapshot compile_with_normals(Detail detail) {
  store_of(detail).prototypes = {};
  if (!detail.find_attribute(standard::normal))
    store_of(detail).points.put(smooth_normals(store_of(detail)));
  Store& store = store_of(detail);
  const Attribute& normals = store.at(standard::normal);
  if (holds_reals(normals.info, 3))
    convert_attribute(store.table(normals.info.domain), normals, type_of<Vec3>);
  expect_type(*detail.find_attribute(standard::normal), type_of<Vec3>);
  return compile(detail, {.attributes = {{standard::normal}}});
}

void find_nodes(Surface& surface) {
  // Smooth normals that were made here differ across a split seam by the bend of the surface.
  const auto agreement = static_cast<float>(std::cos(radians(surface.has_normals ? 1 : 30)));
  constexpr int most_compared = 32;  // Keeps the apex of a huge fan linear.
  const auto normal = [&](std::uint32_t vertex) {
    return unit_or(surface.normals[vertex], Vec3::Zero());
  };
  surface.nodes.resize(surface.places.size());
  std::vector<std::uint32_t> next_here(surface.places.size(),
                                       no_slot);  // Lists each place's nodes.
  for (std::uint32_t vertex = 0; vertex < surface.places.size(); ++vertex) {
    std::uint32_t node = surface.places[vertex];
    for (int compared = 1; node != vertex && normal(node).dot(normal(vertex)) <= agreement;
         ++compared) {
      if (next_here[node] == no_slot) next_here[node] = vertex;
      node = compared < most_compared ? next_here[node] : vertex;
    }
    surface.nodes[vertex] = node;
  }
}

}  // namespace

Array<std::uint32_t> places_of(const Snapshot& snapshot) {
  return first_at_each_place(snapshot.vertex_count(), [positions = snapshot.positions()](
                                                          std::size_t i) { return positions[i]; });
}

Surface::Surface(const Detail& source, const Selected& primitives, const SceneOptions& options)
    : detail(source),
      has_normals(source.find_attribute(standard::normal).has_value()),
      scene(compile_with_normals(source), options),
      indices(scene.snapshot().indices()),
      normals(scene.snapshot().stream<Vec3>(standard::normal)),
      places(places_of(scene.snapshot())),
      is_baked(normals.size()) {
  const Store& store = store_of(source);
  const Attribute* splitter = store.find(standard::normal);
  weld.run(store, {&splitter, has_normals ? 1U : 0U});
  find_nodes(*this);
  for (const std::uint32_t primitive : primitives) {
    const Corners run = store.corners[primitive];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex)
      is_baked[weld.render_vertex(vertex, store.vertex_points[vertex])] = true;
  }
  const auto& owners = packed().triangles.primitives;
  triangles.reserve(owners.size());
  for (std::uint32_t triangle = 0; triangle < owners.size(); ++triangle) {
    if (!primitives.contains(owners[triangle]) ||
        !std::ranges::all_of(scene.corners(triangle), is_traceable))
      continue;
    const double own = area_vector(triangle).norm();
    if (own > 0) triangles.push_back(triangle);
    area += own;
  }
}

Vec3d Surface::area_vector(std::size_t triangle) const {
  return polygon_normal(
             3, [&](std::size_t i) { return scene.positions()[indices[3 * triangle + i]]; }) /
         2;
}

Vec4 Surface::interpolate(const Attribute& attribute, std::size_t triangle,
                          const Vec3& weights) const {
  return blend_corners(store_of(detail), attribute, packed().triangle_vertices[triangle], weights);
}

UvSets uv_sets_in(const Store& store) {
  UvSets sets{};
  for (int set = 0; set < most_uv_sets; ++set) {
    const Attribute* found = store.find(uv_set_name(set));
    if (found && holds_reals(found->info, 2)) sets[set] = found;
  }
  return sets;
}

Vec4 blend_corners(const Store& store, const Attribute& attribute, const Triangle& vertices,
                   const Vec3& weights) {
  Vec4 value = Vec4::Zero();
  for (int corner = 0; corner < 3; ++corner) {
    const std::uint32_t row = store.row_of(vertices[corner], attribute.info.domain);
    for (int i = 0; i < std::min(attribute.info.type.size, 4); ++i)
      value[i] += weights[corner] * static_cast<float>(read_number(attribute, row, i));
  }
  return value;
}

TriangleEdges::TriangleEdges(const Surface& surface)
    : edges_(surface.indices.size()), sides_(surface.indices.size()) {
  Array<std::pair<std::uint64_t, std::uint32_t>> keys(edges_.size());
  parallel_for(keys.size(), [&](std::uint32_t side) {
    const auto [low, high] = std::minmax(surface.places[surface.indices[side]],
                                         surface.places[surface.indices[next_side(side)]]);
    keys[side] = {std::uint64_t{low} << 32 | high, side};
  });
  std::ranges::sort(keys);
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i].first != keys[i - 1].first) starts_.push_back(i);
    sides_[i] = keys[i].second;
    edges_[keys[i].second] = static_cast<std::uint32_t>(starts_.size() - 1);
  }
  starts_.push_back(static_cast<std::uint32_t>(keys.size()));
}

}  // namespace kiln::impl
