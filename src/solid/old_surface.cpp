#include "solid/old_surface.hpp"

#include <map>

#include "base/fail.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln::impl {
namespace {

Selected finite_ones(const Store& store, const Selected& polygons) {
  return polygons.where(
      [&](std::uint32_t polygon) { return store.area_vector(polygon).allFinite(); });
}

/// Reals may differ by the rounding of a blend.
bool agree_at(const Store& store, std::uint32_t a, std::uint32_t b) {
  return std::ranges::all_of(store.vertices.attributes, [&](const Attribute& each) {
    if (each.info.role == Role::edge) return true;
    if (!is_real(each.info.type.storage))
      return std::memcmp(each.values.row(a), each.values.row(b), each.values.stride()) == 0;
    for (int i = 0; i < each.info.type.size; ++i) {
      const double own = read_number(each, a, i);
      if (std::abs(own - read_number(each, b, i)) > 1e-5 * (1 + std::abs(own))) return false;
    }
    return true;
  });
}

void set_origin(Origins& origins, std::size_t number, const Triangle& sources,
                const Vec3& weights) {
  std::ranges::copy(sources, &origins.sources[3 * number]);
  std::ranges::copy(weights, &origins.weights[3 * number]);
}

}  // namespace

OldSurface::OldSurface(const Store& store, const Selected& polygons)
    : mesh(store, finite_ones(store, polygons)), store_(store), is_seam_(mesh.vertices.size()) {
  // For each side, the ends at which values change.
  constexpr std::uint8_t at_start = 1;
  constexpr std::uint8_t at_end = 2;
  parallel_for(is_seam_.size(), [&](std::uint32_t side) {
    const std::uint32_t twin = mesh.twins[side];
    const bool starts =
        twin == no_slot || !agree_at(store, mesh.vertices[side], mesh.vertices[next_side(twin)]);
    const bool ends =
        twin == no_slot || !agree_at(store, mesh.vertices[twin], mesh.vertices[next_side(side)]);
    is_seam_[side] = (starts ? at_start : 0) | (ends ? at_end : 0);
  });
  // At the pole of a sphere or the tip of a cone, each face has values of its own. Those spokes are
  // no seams.
  const auto point_at = [&](std::uint32_t side) {
    return store.vertex_points[mesh.vertices[side]];
  };
  std::map<std::uint32_t, int> spokes;
  for (std::uint32_t side = 0; side < is_seam_.size(); ++side) {
    if (is_seam_[side] == at_start) ++spokes[point_at(side)];
  }
  for (std::uint32_t side = 0; side < is_seam_.size(); ++side) {
    if (is_seam_[side] == at_start && spokes[point_at(side)] > 4)
      is_seam_[side] = is_seam_[mesh.twins[side]] = 0;
  }
  Array<Box3> boxes(mesh.triangle_count());
  parallel_for(boxes.size(), [&](std::uint32_t triangle) {
    for (const Vec3& corner : corners(triangle)) boxes[triangle].extend(corner);
  });
  tree_ = BoxTree(boxes);
}

Corners3 OldSurface::corners(std::uint32_t triangle) const {
  const std::uint32_t* own = &mesh.vertices[std::size_t{3} * triangle];
  return {store_.vertex_position(own[0]), store_.vertex_position(own[1]),
          store_.vertex_position(own[2])};
}

Vec3 OldSurface::position_of(const Foothold& hold) const {
  const auto [a, b, c] = corners(hold.triangle);
  return a + hold.weights[1] * (b - a) + hold.weights[2] * (c - a);
}

Foothold OldSurface::nearest_on(std::uint32_t triangle, const Vec3& place) const {
  const Corners3 own = corners(triangle);
  std::array<Vec3d, 3> offsets;
  for (std::size_t i = 0; i < 3; ++i) offsets[i] = own[i].cast<double>() - place.cast<double>();
  const Vec3d weights = nearest_weights(offsets);
  return {triangle, weights.cast<float>(),
          (weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2]).norm()};
}

Foothold OldSurface::nearest(const Vec3& place) const {
  Foothold best;
  tree_.find_nearest(place, unlimited, [&](std::uint32_t triangle) {
    const Foothold found = nearest_on(triangle, place);
    if (found.distance < best.distance) best = found;
    return best.distance * best.distance;
  });
  return best;
}

Foothold OldSurface::walk(std::uint32_t triangle, const Vec3& place) const {
  // At a corner it may have to go some way round, with no gain, to find the triangle that is
  // nearer.
  constexpr int most_level_steps = 12;
  Foothold best = nearest_on(triangle, place);
  std::uint32_t before = no_slot;
  for (int level_steps = 0; level_steps < most_level_steps;) {
    Foothold next;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const std::uint32_t side = 3 * best.triangle + i;
      const bool is_on_side = best.weights[(i + 2) % 3] <= 0;
      if (!is_on_side) continue;
      best.is_held_back = best.is_held_back || is_seam(side);
      if (is_seam(side) || mesh.twins[side] / 3 == before) continue;
      const Foothold found = nearest_on(mesh.twins[side] / 3, place);
      if (found.distance < next.distance) next = found;
    }
    if (!(next.distance <= best.distance * (1 + 1e-9))) break;
    if (next.distance >= best.distance * (1 - 1e-9)) {
      ++level_steps;
      next.is_held_back = best.is_held_back;
    }
    before = std::exchange(best, next).triangle;
  }
  return best;
}

Made resurface(Store& store, const Selected& polygons, const OldSurface& old,
               const NewSurface& fresh, std::string_view new_group, const Progress& progress) {
  const auto vertices_of = [&](const Foothold& hold) {
    const std::uint32_t* own = &old.mesh.vertices[std::size_t{3} * hold.triangle];
    return Triangle{own[0], own[1], own[2]};
  };
  Edit edit;
  Array<std::uint32_t> slots = fresh.kept_points;
  slots.resize(fresh.positions.size(), no_slot);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] != no_slot) continue;
    slots[i] = store.points.slots + static_cast<std::uint32_t>(edit.positions.size());
    edit.positions.push_back(fresh.positions[i]);
  }
  edit.points.resize(edit.positions.size(), 3);
  edit.resize_primitives(fresh.faces.size(), fresh.corner_points.size(), 3);
  edit.corners = fresh.faces;
  edit.removed_primitives = polygons.slots();

  // The searches are most of the cost, and a bare model needs none.
  const bool has_face_values = !store.primitives.attributes.empty() ||
                               !store.primitives.groups.empty() ||
                               !store.vertices.attributes.empty() || !store.vertices.groups.empty();
  const bool has_point_values =
      has_face_values || store.points.attributes.size() > 1 || !store.points.groups.empty();
  const Foothold anywhere{0, Vec3::UnitX()};
  Meter meter(progress, slots.size() + fresh.faces.size());
  std::vector<Foothold> holds(slots.size(), anywhere);
  parallel_chunks(slots.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i) {
      if (has_point_values) holds[i] = old.nearest(fresh.positions[i]);
      Triangle points = vertices_of(holds[i]);
      for (std::uint32_t& each : points) each = store.vertex_points[each];
      if (slots[i] >= store.points.slots)
        set_origin(edit.points, slots[i] - store.points.slots, points, holds[i].weights);
    }
    meter.advance(end - begin);
  });

  parallel_chunks(fresh.faces.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t face = begin; face < end; ++face) {
      const Corners run = fresh.faces[face];
      Vec3d sum = Vec3d::Zero();
      for (std::uint32_t corner = run.first; corner < run.end(); ++corner)
        sum += fresh.positions[fresh.corner_points[corner]].cast<double>();
      const Foothold middle =
          has_face_values ? old.nearest((sum / run.count()).cast<float>()) : anywhere;
      edit.primitives.sources[face] = old.mesh.primitives[old.mesh.faces[middle.triangle]];

      for (std::uint32_t corner = run.first; corner < run.end(); ++corner) {
        const std::uint32_t point = fresh.corner_points[corner];
        Foothold hold = holds[point];
        if (hold.triangle != middle.triangle && !store.vertices.attributes.empty()) {
          // The point's own place will do, unless it is across a seam or on another part.
          const Foothold reached = old.walk(middle.triangle, fresh.positions[point]);
          const double span = (fresh.positions[point] - old.position_of(middle)).norm();
          const bool is_on_seam =
              hold.weights.minCoeff() < 1e-3F && reached.distance < hold.distance + span / 100;
          if (reached.is_held_back || is_on_seam || reached.distance > hold.distance + span / 100)
            hold = reached;
        }
        edit.vertex_points[corner] = slots[point];
        set_origin(edit.vertices, corner, vertices_of(hold), hold.weights);
      }
    }
    meter.advance(end - begin);
  });
  meter.finish();

  const Selected old_points = points_of(store, polygons);
  const Added added = apply(store, std::move(edit));
  remove_if_unused(store, old_points);
  name_group(store.primitives, new_group, slots_of(added.primitives));
  if (needs_upkeep(store))
    surface_changed(store, Change::reshaped,
                    points_of(store, Selected(slots_of(added.primitives))));
  return {added.points, added.primitives};
}

void check_face_count(double faces, double size, const char* option, const Limits& limits) {
  // A face takes far more memory while it is being made than it does after.
  const double most = static_cast<double>(limits.elements) / 10;
  if (faces <= most) return;
  fail(ErrorCode::limit_exceeded,
       "that would make about {:.2g} faces, past the limit of {:.2g}; {} {:.2g} would fit", faces,
       most, option, 1.06 * size * std::sqrt(faces / most));
}

}  // namespace kiln::impl
