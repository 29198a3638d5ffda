// Two pieces still fit if both have the same triangles on the face that they share, and those move
// by one function of position. So the faces are cut by one grid for the whole model, each part is
// fanned from its middle, and noise moves the points. It fades to nothing at the old surface.

#include "base/noise.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"
#include "ops/attributes/nearest.hpp"
#include "ops/hard_surface/plane_cut.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "solid/fracture/cells.hpp"

namespace kiln::impl {
namespace {

Selected cut_faces_of(const Store& store) {
  return {store, cut_faces, Domain::primitive};
}

/// A face that cannot all be seen from its middle stays as it is.
void fan_from_middles(Store& store) {
  EditBuilder builder(store);
  for (const std::uint32_t face : cut_faces_of(store)) {
    const Corners run = store.corners[face];
    if (run.count() == 3) continue;
    // The middle of its area, which points along its sides do not shift.
    const Vec3d normal = store.area_vector(face).normalized();
    const auto corner = [&](std::uint32_t vertex) -> Vec3d {
      return store.vertex_position(vertex).cast<double>();
    };
    const auto area_with = [&](const Vec3d& apex, std::uint32_t vertex) {
      return normal.dot((corner(vertex) - apex).cross(corner(run.next(vertex)) - apex));
    };
    std::vector<Weighted> vertices(run.count(), {0, 0});
    const double area = store.area_vector(face).norm();
    for (std::uint32_t i = 0; i < run.count(); ++i) {
      const auto share = static_cast<float>(area_with(corner(run.first), run.first + i) / area / 3);
      vertices[i].slot = run.first + i;
      for (const std::uint32_t own : {0U, i, (i + 1) % run.count()}) vertices[own].weight += share;
    }
    Vec3d middle = corner(run.first);
    for (const Weighted& each : vertices)
      middle += each.weight * (corner(each.slot) - corner(run.first));
    const auto is_seen = [&](const Weighted& each) {
      return area_with(middle, each.slot) > 1e-5 * area;
    };
    if (!std::ranges::all_of(vertices, is_seen)) continue;

    std::vector<Weighted> points = vertices;
    for (Weighted& each : points) each.slot = store.vertex_points[each.slot];
    const std::uint32_t point = store.points.slots + builder.edit.points.size();
    add_origin(builder.edit.points, points);
    builder.edit.positions.emplace_back(middle.cast<float>());
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      builder.add_corner(vertex);
      builder.add_corner(run.next(vertex));
      builder.edit.vertex_points.push_back(point);
      add_origin(builder.edit.vertices, vertices);
      builder.end_primitive(face);
    }
    builder.edit.removed_primitives.push_back(face);
  }
  apply(store, builder.edit);
}

}  // namespace

Roughener::Roughener(const Detail& model, float roughness, std::uint32_t seed)
    : outside_(std::make_unique<NearestFinder>(store_of(model))),
      origin_(model.positions()[0] + roughness * Vec3(0.37F, 0.61F, 0.23F)),
      roughness_(roughness),
      seed_(seed) {}

Roughener::~Roughener() = default;

void Roughener::run(Detail& cell) const {
  Store& store = store_of(cell);
  const Box3d bounds = bounds_of(store, points_of(store, cut_faces_of(store)));
  if (bounds.isEmpty()) return;
  for (int axis = 0; axis < 3; ++axis) {
    const auto planes_below = [&](const Vec3d& place) {
      return static_cast<int>(std::ceil((place[axis] - origin_[axis]) / spacing()));
    };
    for (int i = planes_below(bounds.min()); i < planes_below(bounds.max()); ++i)
      PlaneCut(store, cut_faces_of(store),
               origin_ + static_cast<float>(i) * spacing() * Vec3::Unit(axis), Vec3::Unit(axis));
  }
  fan_from_middles(store);

  // Its slope stays under 1, so no face is pushed through another.
  const float depth = 3 * roughness_;
  const Selected points = points_of(store, cut_faces_of(store));
  Vec3* positions = edit_positions(store, points);
  for (const std::uint32_t point : points) {
    const auto nearest = outside_->find(positions[point], depth);
    const float fade =
        nearest ? std::max(0.0F, 1.01F * static_cast<float>(nearest->distance) / depth - 0.01F) : 1;
    const Float3 place(Vec3((positions[point] - origin_) / (2.3F * spacing())));
    const Vec3 way(gradient_noise(place, 3 * seed_), gradient_noise(place, 3 * seed_ + 1),
                   gradient_noise(place, 3 * seed_ + 2));
    positions[point] += roughness_ * fade * way;
  }
  cell.compact();
  shade_flat(store, cut_faces_of(store));
}

}  // namespace kiln::impl
