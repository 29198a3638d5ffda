#include "ops/normals.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include <kiln/ops/normals.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/parallel.hpp"
#include "base/simd.hpp"
#include "ops/face_batch.hpp"

namespace kiln {
namespace impl {
namespace {

/// For a sum of unit normals times angles, which cannot overflow.
Vec3 unit_normal(const Vec3& sum, const Vec3& fallback = Vec3::UnitY()) {
  const float squared = sum.squaredNorm();
  return squared > 1e-30F ? Vec3(sum * (1 / std::sqrt(squared))) : fallback;
}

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

/// Every face's normal and every corner's angle. Polylines have zeros.
struct Faces {
  explicit Faces(const Store& store)
      : normals(store.primitives.slots), angles(store.vertices.slots) {
    const auto keep = [&](Corners run, const Vec3& normal, const auto& angle) {
      normals[store.vertex_primitives[run.first]] = normal;
      for (std::uint32_t i = 0; i < run.count(); ++i) angles[run.first + i] = angle(i);
    };
    parallel_chunks(store.primitives.slots, default_grain,
                    [&](std::uint32_t begin, std::uint32_t end) {
                      FaceBatch batch(store);
                      store.primitives.for_each(begin, end, [&](std::uint32_t primitive) {
                        const Corners run = store.corners[primitive];
                        if (run.open)
                          return keep(run, Vec3::Zero(), [](std::uint32_t) { return 0.0F; });
                        batch.add(run, keep);
                      });
                      batch.flush(keep);
                    });
  }

  Array<Vec3> normals;
  Array<float> angles;
};

/// Divides the corners round a point into fans that soft edges join, and gives each its normal.
class FanSolver {
 public:
  FanSolver(const Store& store, const Faces& faces, float cusp_degrees, const std::int32_t* groups)
      : store_(store),
        adjacency_(store.adjacency()),
        faces_(faces),
        groups_(groups),
        // The slack keeps an edge of exactly the cusp angle soft, and flat faces whole at 0.
        least_cosine_(static_cast<float>(std::cos(radians(cusp_degrees))) - 1e-6F),
        half_cosine_(static_cast<float>(std::cos(radians(cusp_degrees) / 2))) {}

  /// Writes the normals of the point's vertices. Returns whether they differ.
  bool solve(std::uint32_t point, Vec3* out) {
    vertices_.clear();
    Vec3 sum = Vec3::Zero();
    adjacency_.for_each(point, [&](std::uint32_t vertex) {
      vertices_.push_back(vertex);
      sum += faces_.angles[vertex] * face_normal(vertex);
    });
    // Faces that are all within half the cusp angle of their mean are within it of each other.
    const Vec3 mean = unit_normal(sum);
    const bool is_smooth = std::ranges::all_of(vertices_, [&](std::uint32_t vertex) {
      return !has_face(vertex) ||
             (face_normal(vertex).dot(mean) >= half_cosine_ && share_group(vertex, vertices_[0]));
    });
    if (!is_smooth) return solve_fans(out);
    for (const std::uint32_t vertex : vertices_) out[vertex] = mean;
    return false;
  }

 private:
  /// An edge of one of the point's corners.
  struct Spoke {
    std::uint32_t far_point;
    std::uint32_t corner;  // Among `vertices_`.

    bool operator<(const Spoke& other) const {
      return std::pair(far_point, corner) < std::pair(other.far_point, other.corner);
    }
  };

  const Vec3& face_normal(std::uint32_t vertex) const {
    return faces_.normals[store_.vertex_primitives[vertex]];
  }
  bool has_face(std::uint32_t vertex) const { return face_normal(vertex).squaredNorm() > 0; }

  bool share_group(std::uint32_t a, std::uint32_t b) const {
    if (!groups_) return true;
    const std::uint32_t first = store_.vertex_primitives[a];
    const std::uint32_t second = store_.vertex_primitives[b];
    return first == second || (groups_[first] != 0 && groups_[first] == groups_[second]);
  }

  std::uint32_t fan_of(std::uint32_t corner) {
    while (fans_[corner] != corner) corner = fans_[corner] = fans_[fans_[corner]];
    return corner;
  }

  void join_across_soft_edges() {
    spokes_.clear();
    for (std::uint32_t corner = 0; corner < vertices_.size(); ++corner) {
      const std::uint32_t vertex = vertices_[corner];
      if (!has_face(vertex)) continue;
      const Corners run = store_.corners_around(vertex);
      spokes_.push_back({store_.vertex_points[run.next(vertex)], corner});
      spokes_.push_back({store_.vertex_points[run.previous(vertex)], corner});
    }
    std::sort(spokes_.begin(), spokes_.end());
    // Any two faces on a non-manifold edge may join. The reach keeps a pile of thousands linear.
    constexpr std::size_t reach = 16;
    for (std::size_t i = 0; i < spokes_.size(); ++i) {
      const std::size_t end = std::min(spokes_.size(), i + 1 + reach);
      for (std::size_t j = i + 1; j < end && spokes_[j].far_point == spokes_[i].far_point; ++j) {
        const std::uint32_t a = vertices_[spokes_[i].corner];
        const std::uint32_t b = vertices_[spokes_[j].corner];
        if (face_normal(a).dot(face_normal(b)) >= least_cosine_ && share_group(a, b)) {
          fans_[fan_of(spokes_[j].corner)] = fan_of(spokes_[i].corner);
        }
      }
    }
  }

  bool solve_fans(Vec3* out) {
    const auto count = static_cast<std::uint32_t>(vertices_.size());
    fans_.resize(count);
    std::iota(fans_.begin(), fans_.end(), 0);
    join_across_soft_edges();

    sums_.assign(count, Vec3::Zero());
    std::uint32_t any_face = 0;
    for (std::uint32_t corner = 0; corner < count; ++corner) {
      const std::uint32_t vertex = vertices_[corner];
      sums_[fan_of(corner)] += faces_.angles[vertex] * face_normal(vertex);
      if (has_face(vertex)) any_face = corner;
    }
    bool is_split = false;
    for (std::uint32_t corner = 0; corner < count; ++corner) {
      // A corner with no face of its own borrows a normal, so that it never splits the point.
      const std::uint32_t fan = fan_of(has_face(vertices_[corner]) ? corner : any_face);
      out[vertices_[corner]] = unit_normal(sums_[fan], face_normal(vertices_[fan]));
      is_split = is_split || out[vertices_[corner]] != out[vertices_[0]];
    }
    return is_split;
  }

  const Store& store_;
  const Adjacency& adjacency_;
  const Faces& faces_;
  const std::int32_t* groups_;
  float least_cosine_;
  float half_cosine_;
  std::vector<std::uint32_t> vertices_;
  std::vector<std::uint32_t> fans_;
  std::vector<Spoke> spokes_;
  std::vector<Vec3> sums_;
};

}  // namespace

Attribute smooth_normals(const Store& store) {
  Attribute result(Domain::point, "N", type_of<Vec3>);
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
    for (std::uint32_t point = begin; point < end; ++point)
      normals[point] = unit_normal(normals[point]);
  });
  return result;
}

Attribute split_normals(const Store& store, float cusp_degrees,
                        const std::int32_t* smoothing_groups) {
  const Faces faces(store);
  const Adjacency& adjacency = store.adjacency();
  Attribute on_vertices(Domain::vertex, "N", type_of<Vec3>);
  Vec3* normals = on_vertices.overwrite<Vec3>(store.vertices.slots, store.vertices.capacity);
  std::atomic<bool> is_split = false;
  parallel_chunks(store.points.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    FanSolver solver(store, faces, cusp_degrees, smoothing_groups);
    bool any = false;
    for (std::uint32_t point = begin; point < end; ++point) any |= solver.solve(point, normals);
    if (any) is_split = true;
  });
  if (is_split) return on_vertices;

  Attribute on_points(Domain::point, "N", type_of<Vec3>);
  Vec3* shared = on_points.overwrite<Vec3>(store.points.slots, store.points.capacity);
  parallel_for(store.points.slots, [&](std::uint32_t point) {
    const std::uint32_t vertex = adjacency.first(point);
    shared[point] = vertex == no_slot ? Vec3::UnitY() : normals[vertex];
  });
  return on_points;
}

}  // namespace impl

NormalsResult compute_normals(Detail& detail, const NormalsOptions& options) {
  const float cusp = options.cusp_degrees;
  impl::require(cusp >= 0 && cusp <= 180, "cusp", "0 to 180 degrees", cusp);
  impl::Store& store = impl::store_of(detail);
  impl::Attribute normals = cusp == 180 ? smooth_normals(store) : split_normals(store, cusp);
  const Domain domain = normals.info.domain;
  store.replace_everywhere(std::move(normals));
  return {domain};
}

}  // namespace kiln
