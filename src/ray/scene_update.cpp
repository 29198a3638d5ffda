// Scenes that follow a changing mesh. Their triangles are in slices, each a geometry of its own, so
// that Embree refits only the slices in which something has moved.

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t position_block = 1024;

}  // namespace

void Scene::add_slices() {
  // Without both of these, Embree silently rebuilds in place of a refit.
  rtcSetSceneFlags(handle(), rtcGetSceneFlags(handle()) | RTC_SCENE_FLAG_DYNAMIC);
  rtcSetSceneBuildQuality(handle(), RTC_BUILD_QUALITY_LOW);
  const auto indices = snapshot().indices();
  own_->own_indices.assign(indices.begin(), indices.end());
  const Array<std::uint32_t>& own = own_->own_indices;
  for (std::size_t first = 0; first < own.size(); first += 3 * slice_triangles) {
    const auto slice =
        std::span(own).subspan(first, std::min(3 * slice_triangles, own.size() - first));
    Device::attach(handle(), device_.new_triangles(positions(), slice, RTC_BUILD_QUALITY_REFIT),
                   slice_vertices_.size());
    const auto [lowest, highest] = std::ranges::minmax(slice);
    slice_vertices_.emplace_back(lowest, highest);
  }
}

bool Scene::has_layout_of(const Snapshot& next) const {
  return !slice_vertices_.empty() && next.placements().empty() &&
         next.vertex_count() == positions().size() &&
         next.triangle_count() == snapshot().triangle_count() &&
         stays_exact(shift(), next.bounds());
}

bool Scene::follow(const Snapshot& next) {
  if (!has_layout_of(next)) return false;
  // Embree leaves out a triangle that it cannot trace, and a refit neither drops nor restores one.
  enum Change : std::uint8_t { none, moved, rewired, untraceable };
  std::vector<Change> blocks(chunk_count(own_->shifted.size(), position_block), none);
  std::vector<Change> slices(slice_vertices_.size(), none);
  const auto before = snapshot().positions();
  const auto now = next.positions();
  parallel_chunks(now.size(), position_block, [&](std::size_t begin, std::size_t end) {
    if (std::memcmp(before[begin].data(), now[begin].data(), (end - begin) * sizeof(Vec3)) == 0)
      return;
    bool is_sound = true;
    for (std::size_t i = begin; i < end; ++i)
      is_sound = is_sound && is_traceable(own_->shifted[i]) && is_traceable(now[i] - shift());
    blocks[begin / position_block] = is_sound ? moved : untraceable;
  });
  if (std::ranges::count(blocks, untraceable) > 0) return false;
  parallel_chunks(now.size(), position_block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end && blocks[begin / position_block] == moved; ++i)
      own_->shifted[i] = now[i] - shift();
  });
  parallel_chunks(
      next.indices().size(), 3 * slice_triangles, [&](std::size_t begin, std::size_t end) {
        const std::size_t slice = begin / (3 * slice_triangles);
        const auto indices = next.indices().subspan(begin, end - begin);
        auto& [lowest, highest] = slice_vertices_[slice];
        if (std::memcmp(&own_->own_indices[begin], indices.data(), indices.size_bytes()) != 0) {
          std::ranges::copy(indices, &own_->own_indices[begin]);
          lowest = std::ranges::min(indices);
          highest = std::ranges::max(indices);
          slices[slice] = rewired;
        } else {
          slices[slice] = *std::max_element(&blocks[lowest / position_block],
                                            &blocks[highest / position_block] + 1);
        }
      });
  own_->snapshot = next;

  for (unsigned slice = 0; slice < slices.size(); ++slice) {
    if (slices[slice] == none) continue;
    RTCGeometry mesh = rtcGetGeometry(handle(), slice);
    rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0);
    if (slices[slice] == rewired) rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0);
    rtcCommitGeometry(mesh);
  }
  device_.commit(handle(), {});
  return true;
}

}  // namespace kiln::impl
