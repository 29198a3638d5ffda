// Point normals with nothing split.

#include <algorithm>

#include "base/float3.hpp"
#include "base/platform.hpp"
#include "ops/surface/face_batch.hpp"
#include "ops/surface/normals.hpp"

namespace kiln::impl {
namespace {

/// Calls `visit(i)` for each corner number, unrolled for a quad.
template <class Visit>
void for_each_corner(Corners run, const Visit& visit) {
  if (run.count() == 4) return visit(0), visit(1), visit(2), visit(3);
  for (std::uint32_t i = 0; i < run.count(); ++i) visit(i);
}

/// False if no primitive in [first, last) has a point in [begin, end). It runs at the speed of
/// memory.
KILN_VECTORISED
bool may_touch(const Store& store, std::uint32_t first, std::uint32_t last, std::uint32_t begin,
               std::uint32_t end) {
  const std::uint32_t* points = store.vertex_points.data();
  std::uint32_t low = store.corners[first].first;
  if (points[low] - begin < end - begin) return true;
  std::uint32_t high = low;
  for (const Corners& run : std::span(&store.corners[first], last - first)) {
    low = std::min(low, run.first);
    high = std::max(high, run.end());
  }
  if (high - low > 16 * (last - first)) return true;  // Scattered runs are cheaper to visit.
  std::uint32_t nearest = no_slot;
  for (const std::uint32_t point : std::span(points + low, high - low)) {
    nearest = std::min(nearest, point - begin);
  }
  return nearest < end - begin;
}

/// `unit_normal` in a form that vectorises.
KILN_VECTORISED
void normalise_sums(std::span<Vec3> sums, Float3 fallback) {
  for (Vec3& sum : sums) {
    const Float3 v(sum);
    const float squared = dot(v, v);
    const float scale = 1 / std::sqrt(squared);
    const bool has_length = squared > least_squared_sum;
    sum.x() = has_length ? v.x * scale : fallback.x;
    sum.y() = has_length ? v.y * scale : fallback.y;
    sum.z() = has_length ? v.z * scale : fallback.z;
  }
}

}  // namespace

Attribute smooth_normals(const Store& store, const Vec3& fallback) {
  Attribute result(Domain::point, standard::normal, type_of<Vec3>);
  Vec3* normals = result.overwrite<Vec3>(store.points.slots, store.points.capacity);
  const std::uint32_t* points = store.vertex_points.data();

  // Each thread owns a range of points and adds every face that touches them, in primitive order.
  // So there are no atomics and no scratch arrays, and the sums are the same at any thread count.
  const std::size_t share =
      std::max(default_grain, chunk_count(store.points.slots, thread_count()));
  parallel_chunks(store.points.slots, share, [&](std::uint32_t begin, std::uint32_t end) {
    const auto owns = [begin, size = end - begin](std::uint32_t point) {
      return point - begin < size;
    };
    const auto add = [&](Corners run, const Vec3& normal, const auto& angle) {
      const std::uint32_t* own_points = points + run.first;
      for_each_corner(run, [&](std::uint32_t i) {
        const std::uint32_t point = own_points[i];
        if (!owns(point)) return;
        const float weight = angle(i);
        for (int axis = 0; axis < 3; ++axis) normals[point][axis] += weight * normal[axis];
      });
    };
    std::fill(normals + begin, normals + end, Vec3::Zero());
    FaceBatch batch(store);
    const auto visit = [&](std::uint32_t primitive) {
      const Corners run = store.corners[primitive];
      prefetch_ahead(points + run.first);
      std::uint32_t vertex = run.first;
      while (!owns(points[vertex])) {
        if (++vertex == run.end()) return;
      }
      if (!run.open) batch.add(run, add);
    };
    constexpr std::uint32_t block = 1024;
    for (std::uint32_t first = 0; first < store.primitives.slots; first += block) {
      const std::uint32_t last = std::min(first + block, store.primitives.slots);
      if (may_touch(store, first, last, begin, end)) store.primitives.for_each(first, last, visit);
    }
    batch.flush(add);
    normalise_sums({normals + begin, normals + end}, Float3(fallback));
  });
  return result;
}

Array<Vec3> point_normals(const Store& store, const Selected& points, const Vec3& fallback) {
  Array<Vec3> normals(points.size());
  if (points.size() * 16 > store.points.live) {
    const Attribute all = smooth_normals(store, fallback);
    parallel_for(points.size(), [&](std::uint32_t i) { normals[i] = all.data<Vec3>()[points[i]]; });
    return normals;
  }
  const FaceNormals faces(store, primitives_on(store, points));
  parallel_for(points.size(), [&](std::uint32_t i) {
    Vec3 sum = Vec3::Zero();
    store.adjacency().for_each(points[i], [&](std::uint32_t vertex) {
      sum += faces.angle(vertex) * faces.normal(vertex);
    });
    normals[i] = unit_normal(sum, fallback);
  });
  return normals;
}

}  // namespace kiln::impl
