#include <algorithm>

#include <kiln/ray/pick.hpp>

#include "base/fail.hpp"
#include "base/view.hpp"
#include "geo/store/edges.hpp"
#include "ray/scenes.hpp"
#include "spatial/inside.hpp"
#include "spatial/predicates.hpp"

namespace kiln {
namespace impl {
namespace {

View view_through(const Viewport& viewport) {
  require_at_least(viewport.width, 1, "the viewport's width");
  require_at_least(viewport.height, 1, "the viewport's height");
  if (!viewport.camera.eye || !viewport.camera.target)
    fail(ErrorCode::invalid_argument, "a viewport's camera needs an eye and a target");
  return {viewport.camera, static_cast<double>(viewport.width) / viewport.height, {}};
}

/// Maps positions to pixels times w, and w; and last, the depth past the near plane.
class Lens {
 public:
  explicit Lens(const Viewport& viewport)
      : view_(view_through(viewport)),
        middle_(viewport.width / 2.0, viewport.height / 2.0),
        scale_(middle_.y() / view_.half_frame.y()) {}

  Eigen::Vector4d project(const Vec3& position) const {
    const Vec3d p = view_.to_view(position);
    const double w = view_.is_orthographic ? 1 : p.z();
    return {middle_.x() * w + scale_ * p.x(), middle_.y() * w - scale_ * p.y(), w,
            p.z() - view_.near};
  }
  std::optional<Vec2> pixel(const Vec3& position) const {
    const Eigen::Vector4d p = project(position);
    if (!(p.w() >= 0)) return std::nullopt;
    return (p.head<2>() / p.z()).cast<float>();
  }

  /// A bit for each side of a square round the cursor that a position is beyond, as in Cohen and
  /// Sutherland's clipping. What lies between positions that share one cannot come near.
  std::uint8_t sides_beyond(const Vec3& position, const Vec2& cursor, float radius) const {
    const Eigen::Vector4d p = project(position);
    const Vec2d offset = p.head<2>() - p.z() * cursor.cast<double>();
    const double reach = radius * p.z();
    return static_cast<std::uint8_t>((offset.x() > reach ? 1 : 0) | (offset.x() < -reach ? 2 : 0) |
                                     (offset.y() > reach ? 4 : 0) | (offset.y() < -reach ? 8 : 0) |
                                     (p.w() < 0 ? 16 : 0));
  }

  Ray ray(const Vec2& cursor) const {
    const Vec3d offset((cursor.x() - middle_.x()) / scale_, (middle_.y() - cursor.y()) / scale_, 0);
    const Vec3d aside = view_.axes.transpose() * offset;
    const Vec3d forward = view_.axes.row(2);
    if (view_.is_orthographic) return {(view_.eye + aside).cast<float>(), forward.cast<float>()};
    return {view_.eye.cast<float>(), (forward + aside).normalized().cast<float>()};
  }

  /// Whether a place is in view. Polygons that `is_own` accepts do not hide it, nor does what the
  /// point `instance` shows.
  template <class IsOwn>
  bool sees(const Raycaster& raycaster, const Vec3& place, const IsOwn& is_own,
            std::uint32_t instance = no_slot) const {
    const Vec3d back = view_.is_orthographic ? Vec3d(-view_.to_view(place).z() * view_.axes.row(2))
                                             : Vec3d(view_.eye - place.cast<double>());
    if (back.isZero(0)) return true;
    const Scenes scenes(raycaster);
    const Vec3 from = place - scenes.shift();
    if (!is_traceable(from)) return false;
    // Starting a hair away clears the faces that meet at the place, but for the most oblique.
    const float size = from.cwiseAbs().maxCoeff() + scenes.bounds().sizes().cwiseMax(0).maxCoeff();
    PreciseRay sight{place.cast<double>(), back.normalized().cast<float>(), 0x1p-16F * size,
                     static_cast<float>(back.norm())};
    while (sight.near < sight.far) {
      const std::optional<Hit> hit = scenes.first_hit(sight);
      if (!hit) break;
      const bool hides = hit->placement
                             ? raycaster.snapshot().path_of(*hit->placement)[0].slot != instance
                             : !is_own(hit->primitive);
      if (hides) return false;
      sight.near = hit->distance * 1.001F + std::numeric_limits<float>::min();
    }
    return true;
  }

  bool sees_on(const Store& store, const Raycaster& raycaster, const Vec3& place, std::uint32_t a,
               std::uint32_t b) const {
    return sees(
        raycaster, place,
        [&](PrimitiveId polygon) {
          if (!store.contains(polygon)) return false;
          const auto points = store.points_of(polygon.slot);
          return std::ranges::count(points, a) > 0 && std::ranges::count(points, b) > 0;
        },
        a == b ? a : no_slot);
  }

 private:
  View view_;
  Vec2d middle_;
  double scale_;
};

struct Nearby {
  /// Distances within rounding of each other are equal, so that depth decides between them.
  auto key() const { return std::tuple(std::round(pixels * 256), depth, slot); }

  double pixels;
  double depth;
  std::uint32_t slot;
  float t;
};

/// Visits the Snapshots of the chunks that may come within a radius of the cursor.
template <class Visit>
void for_each_chunk_near(const ChunkScenes& chunks, const Lens& lens, const Vec2& cursor,
                         float radius, const Visit& visit) {
  const auto is_off = [&](const Box4& local) {
    const Box3 box = local.narrowed();
    std::uint8_t shared = 0xFF;
    for (int corner = 0; corner < 8; ++corner)
      shared &= lens.sides_beyond(
          box.corner(static_cast<Box3::CornerType>(corner)) + chunks.shift(), cursor, radius);
    return shared != 0;
  };
  // As a measure, `is_off` is 0 or 1, and the limit stays at 0.
  chunks.tree().find_in_order(is_off, false, [&](std::uint32_t chunk) {
    visit(Packed::of(chunks.snapshots()[chunk]));
    return false;
  });
}

/// What `measure(slot, found)` finds among all the elements of a table.
template <class Measure>
std::vector<Nearby> measure_all(const Table& table, const Measure& measure) {
  return parallel_collect<Nearby>(
      table.slots, default_grain,
      [&](std::uint32_t begin, std::uint32_t end, std::vector<Nearby>& found) {
        table.for_each(begin, end, [&](std::uint32_t slot) { measure(slot, found); });
      });
}

template <class Accepts>
std::optional<Nearby> nearest_accepted(std::vector<Nearby>& all, const Accepts& accepts) {
  std::ranges::sort(all, {}, &Nearby::key);
  const auto found = std::ranges::find_if(all, accepts);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

Nearby nearest_on_edge(const Eigen::Vector4d& start, const Eigen::Vector4d& end,
                       const Vec2& cursor) {
  const double crossing = start.w() / (start.w() - end.w());
  const double low = start.w() < 0 ? crossing : 0;
  const double high = end.w() < 0 ? crossing : 1;
  const Eigen::Vector4d a = start + low * (end - start);
  const Eigen::Vector4d b = start + high * (end - start);
  const Vec2d from = a.head<2>() / a.z() - cursor.cast<double>();
  const Vec2d along = b.head<2>() / b.z() - a.head<2>() / a.z();
  const double on_screen =
      along.isZero(0) ? 0 : std::clamp(-from.dot(along) / along.squaredNorm(), 0.0, 1.0);
  const double in_space = on_screen * a.z() / (on_screen * a.z() + (1 - on_screen) * b.z());
  return {(from + on_screen * along).norm(), std::lerp(a.w(), b.w(), in_space), 0,
          static_cast<float>(std::lerp(low, high, in_space))};
}

/// By the nonzero winding rule, so that a loop drawn twice round something holds it.
bool is_in_lasso(std::span<const Vec2> lasso, const Vec2& pixel) {
  const auto corner = [&](std::size_t i) -> const Vec2& { return lasso[i]; };
  return winding_number(lasso.size(), corner, pixel) != 0;
}

template <class Place, class Sees>
std::vector<std::uint32_t> slots_in_lasso(const Table& table, const Lens& lens,
                                          std::span<const Vec2> lasso, const Place& place_of,
                                          const Sees& sees) {
  Box2 bounds;
  for (const Vec2& corner : lasso)
    require_finite(corner, "a lasso's corner"), bounds.extend(corner);
  Array<std::uint8_t> is_caught(table.slots);
  table.parallel_for_each([&](std::uint32_t slot) {
    const Vec3 place = place_of(slot);
    const std::optional<Vec2> pixel = lens.pixel(place);
    is_caught[slot] =
        pixel && bounds.contains(*pixel) && is_in_lasso(lasso, *pixel) && sees(slot, place);
  });
  std::vector<std::uint32_t> slots;
  table.for_each([&](std::uint32_t slot) {
    if (is_caught[slot] != 0) slots.push_back(slot);
  });
  return slots;
}

}  // namespace
}  // namespace impl

Ray ray_through(const Viewport& viewport, const Vec2& cursor) {
  using namespace impl;
  require_finite(cursor, "the cursor");
  return Lens(viewport).ray(cursor);
}

std::optional<Vec2> pixel_of(const Viewport& viewport, const Vec3& position) {
  using namespace impl;
  return Lens(viewport).pixel(position);
}

std::optional<Hit> pick_primitive(const Raycaster& raycaster, const Viewport& viewport,
                                  const Vec2& cursor) {
  return raycaster.first_hit(ray_through(viewport, cursor));
}

std::optional<PointId> pick_point(const Detail& detail, const Raycaster& raycaster,
                                  const Viewport& viewport, const Vec2& cursor,
                                  const PickOptions& options) {
  using namespace impl;
  require_at_least(options.radius, 0, "radius");
  const Store& store = store_of(detail);
  const Lens lens(viewport);
  const auto measure = [&](std::uint32_t point, std::vector<Nearby>& found) {
    const Eigen::Vector4d p = lens.project(store.positions()[point]);
    const double reach = options.radius * p.z();
    const double squared = (p.head<2>() - p.z() * cursor.cast<double>()).squaredNorm();
    if (squared <= reach * reach && p.w() >= 0)
      found.push_back({std::sqrt(squared) / p.z(), p.w(), point, 0});
  };
  std::vector<Nearby> near;
  if (const ChunkScenes* chunks = Scenes(raycaster).chunks()) {
    const auto offer = [&](std::uint32_t point) {
      if (store.points.is_alive(point)) measure(point, near);
    };
    chunks->loose_points.for_each(offer);
    for_each_chunk_near(*chunks, lens, cursor, options.radius, [&](const Packed& chunk) {
      for (const PointId point : chunk.points) offer(point.slot);
    });
  } else {
    near = measure_all(store.points, measure);
  }
  const auto nearest = nearest_accepted(near, [&](const Nearby& each) {
    return options.include_hidden ||
           lens.sees_on(store, raycaster, store.positions()[each.slot], each.slot, each.slot);
  });
  return nearest ? std::optional(store.point_id(nearest->slot)) : std::nullopt;
}

std::optional<EdgePick> pick_edge(const Detail& detail, const Raycaster& raycaster,
                                  const Viewport& viewport, const Vec2& cursor,
                                  const PickOptions& options) {
  using namespace impl;
  require_at_least(options.radius, 0, "radius");
  const Store& store = store_of(detail);
  const Lens lens(viewport);
  const auto sides_of = [&](std::uint32_t point) {
    return lens.sides_beyond(store.positions()[point], cursor, options.radius);
  };
  const auto measure = [&](std::uint32_t primitive, const auto& sides, std::vector<Nearby>& found) {
    const Corners run = store.corners[primitive];
    for (std::uint32_t edge = run.first; edge < run.end() - run.open; ++edge) {
      const std::uint32_t next = run.next(edge);
      if ((sides(store.vertex_points[edge]) & sides(store.vertex_points[next])) != 0) continue;
      Nearby near = nearest_on_edge(lens.project(store.vertex_position(edge)),
                                    lens.project(store.vertex_position(next)), cursor);
      near.slot = edge;
      if (near.pixels <= options.radius) found.push_back(near);
    }
  };
  std::vector<Nearby> edges;
  if (const ChunkScenes* chunks = Scenes(raycaster).chunks()) {
    for_each_chunk_near(*chunks, lens, cursor, options.radius, [&](const Packed& chunk) {
      for (const std::uint32_t primitive : chunk.slots) {
        if (store.primitives.is_alive(primitive)) measure(primitive, sides_of, edges);
      }
    });
  } else {
    Array<std::uint8_t> sides(store.points.slots);
    store.points.parallel_for_each([&](std::uint32_t point) { sides[point] = sides_of(point); });
    edges = measure_all(store.primitives, [&](std::uint32_t primitive, std::vector<Nearby>& found) {
      measure(
          primitive, [&](std::uint32_t point) { return sides[point]; }, found);
    });
  }
  const auto nearest = nearest_accepted(edges, [&](const Nearby& each) {
    const std::uint32_t end = edge_end(store, each.slot);
    const Vec3 place =
        (1 - each.t) * store.vertex_position(each.slot) + each.t * store.positions()[end];
    return options.include_hidden ||
           lens.sees_on(store, raycaster, place, store.vertex_points[each.slot], end);
  });
  return nearest ? std::optional(EdgePick{store.vertex_id(nearest->slot), nearest->t})
                 : std::nullopt;
}

std::vector<Vec2> box_lasso(const Vec2& from, const Vec2& to) {
  return {from, {to.x(), from.y()}, to, {from.x(), to.y()}};
}

std::vector<PointId> lasso_points(const Detail& detail, const Raycaster& raycaster,
                                  const Viewport& viewport, std::span<const Vec2> lasso,
                                  const PickOptions& options) {
  using namespace impl;
  const Store& store = store_of(detail);
  const Lens lens(viewport);
  const auto sees = [&](std::uint32_t point, const Vec3& place) {
    return options.include_hidden || lens.sees_on(store, raycaster, place, point, point);
  };
  std::vector<PointId> points;
  for (const std::uint32_t slot : slots_in_lasso(
           store.points, lens, lasso, [&](std::uint32_t point) { return store.positions()[point]; },
           sees))
    points.push_back(store.point_id(slot));
  return points;
}

std::vector<PrimitiveId> lasso_primitives(const Detail& detail, const Raycaster& raycaster,
                                          const Viewport& viewport, std::span<const Vec2> lasso,
                                          const PickOptions& options) {
  using namespace impl;
  const Store& store = store_of(detail);
  const Lens lens(viewport);
  const auto centre = [&](std::uint32_t primitive) -> Vec3 {
    Vec3d sum = Vec3d::Zero();
    for (const std::uint32_t point : store.points_of(primitive))
      sum += store.positions()[point].cast<double>();
    return (sum / store.corners[primitive].count()).cast<float>();
  };
  const auto sees = [&](std::uint32_t primitive, const Vec3& place) {
    return options.include_hidden ||
           lens.sees(raycaster, place, [&](PrimitiveId other) { return other.slot == primitive; });
  };
  std::vector<PrimitiveId> primitives;
  for (const std::uint32_t slot : slots_in_lasso(store.primitives, lens, lasso, centre, sees))
    primitives.push_back(store.primitive_id(slot));
  return primitives;
}

}  // namespace kiln
