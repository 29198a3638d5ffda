#include "render/shapes.hpp"

#include <algorithm>
#include <bit>

#include "base/texels.hpp"
#include "snapshot/packed.hpp"

namespace kiln::impl {

Shapes::Shapes(const Snapshot& snapshot, const Camera& camera, const RenderOptions& options)
    : snapshot_(snapshot),
      list_(sorter_.draw_list(snapshot,
                              {.camera = camera, .progress = part_of(options.progress, 0, 0)})),
      lines_(snapshot.line_indices()),
      positions_(values<3>(standard::position)) {
  colours = values<3>(standard::colour);
  four_channels = values<4>(standard::colour);
  alphas = values<1>(standard::alpha);
  normals = values<3>(standard::normal);
  tangents = values<4>(standard::tangent);
  for (int set = 0; set < most_uv_sets; ++set) uvs[set] = values<2>(uv_set_name(set));

  const auto add = [&](std::size_t count, std::string_view name, RenderState state) {
    const Material* material = Packed::of(snapshot).material_named(name);
    if (material) {
      for_each_texture(*material, [](const Texture& texture) {
        if (texture.image) check_image(*texture.image);
      });
    }
    if (options.painter) state.ztest = DepthTest::always;
    looks_.push_back({count + (looks_.empty() ? 0 : looks_.back().end), material, state});
  };
  auto run = list_.runs.begin();
  for (; run != list_.runs.end() && run->state.queue <= queue::last_opaque; ++run)
    add(run->index_count / 3, run->material, run->state);
  first_line_ = looks_.empty() ? 0 : looks_.back().end;
  for (const DrawRange& range : snapshot.line_ranges())
    add(range.index_count / 2, range.material, {});
  for (; run != list_.runs.end(); ++run) add(run->index_count / 3, run->material, run->state);
  if (options.wire) find_outlines();
}

Triangle Shapes::vertices(std::size_t shape) const {
  if (is_triangle(shape)) {
    const std::uint32_t* own = &list_.indices[3 * triangle_of(shape)];
    return {own[0], own[1], own[2]};
  }
  const std::uint32_t* own = &lines_[2 * (shape - first_line_)];
  return {own[0], own[1], own[1]};
}

const Shapes::Look& Shapes::look(std::size_t shape) const {
  return *std::ranges::upper_bound(looks_, shape, {}, &Look::end);
}

std::array<bool, 3> Shapes::outline(std::size_t shape) const {
  return outlines_.empty() ? std::array<bool, 3>{} : outlines_[triangle_of(shape)];
}

// An edge is a diagonal if another triangle of its card runs back along it.
void Shapes::find_outlines() {
  using Place = std::array<std::uint32_t, 3>;
  const auto place = [&](std::size_t triangle, std::size_t corner) {
    const Vec3& position = positions_[list_.indices[3 * triangle + corner % 3]];
    return std::bit_cast<Place>(std::array{position.x(), position.y(), position.z()});
  };
  outlines_.resize(list_.indices.size() / 3);
  parallel_chunks(list_.cards.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    std::vector<std::pair<Place, Place>> edges;
    for (const DrawnCard& card : list_.cards.subspan(begin, end - begin)) {
      const auto for_each_edge = [&](const auto& visit) {
        for (std::size_t i = card.first_index; i < card.first_index + card.index_count; ++i)
          visit(i, place(i / 3, i % 3 + 1), place(i / 3, i % 3 + 2));
      };
      edges.clear();
      for_each_edge(
          [&](std::size_t, const Place& from, const Place& to) { edges.emplace_back(from, to); });
      std::ranges::sort(edges);
      for_each_edge([&](std::size_t i, const Place& from, const Place& to) {
        outlines_[i / 3][i % 3] = !std::ranges::binary_search(edges, std::pair(to, from));
      });
    }
  });
}

}  // namespace kiln::impl
