#include "ops/hard_surface/plane_cut.hpp"

#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "spatial/places.hpp"
#include "spatial/predicates.hpp"

namespace kiln::impl {

PlaneCut::PlaneCut(Store& store, const Selected& primitives, const Vec3& origin, const Vec3& normal)
    : store_(store),
      origin_(origin.cast<double>()),
      normal_(unit_vector(normal)),
      first_new_point_(store.points.slots) {
  // Each point is asked for many times. A small selection of a large mesh does not pay for them
  // all.
  if (primitives.size() > store.points.slots / 8) {
    Array<std::int8_t> signs(store.points.slots);
    store.points.parallel_for_each(
        [&](std::uint32_t point) { signs[point] = static_cast<std::int8_t>(measure_sign(point)); });
    signs_ = std::move(signs);
  }
  Array<std::array<bool, 3>> reaches(primitives.size());  // Below the plane, on it, and above.
  parallel_for(primitives.size(), [&](std::uint32_t i) {
    reaches[i] = {};
    for (const std::uint32_t point : store.points_of(primitives[i]))
      reaches[i][1 + sign_at(point)] = true;
  });

  EditBuilder builder(store);
  EdgeCuts cuts(store, builder);
  std::vector<EdgeCuts::Stop> corners;
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    const std::uint32_t primitive = primitives[i];
    const Corners run = store.corners[primitive];
    const auto [is_below, is_on, is_above] = reaches[i];
    if (!is_below || !is_above) {
      const bool goes_below =
          is_below || (!is_above && store.area_vector(primitive).dot(normal_) > 0);
      sides_[goes_below ? 1 : 0].set(primitive, true);
      touching_.set(primitive, is_on && !run.open);
      continue;
    }
    cut_edges(run, cuts);
    corners.clear();
    for (std::uint32_t edge = run.first; edge < run.end(); ++edge) {
      const std::uint32_t point = store.vertex_points[edge];
      const bool is_cut =
          run.next(edge) != no_slot && sign_at(point) * sign_at(edge_end(store, edge)) < 0;
      if (is_cut) {
        std::ranges::copy(cuts.along(edge), std::back_inserter(corners));
      } else {
        corners.push_back({point, {{edge}}});
      }
    }
    run.open ? add_polylines(primitive, corners, builder)
             : add_polygons(primitive, corners, builder);
    builder.edit.removed_primitives.push_back(primitive);
  }
  if (primitives.size() < store.primitives.live) cuts.mend_neighbours();
  const Added added = apply(store, builder.edit);
  for (std::size_t i = 0; i < new_sides_.size(); ++i) {
    const std::uint32_t slot = added.primitives[i].slot;
    sides_[new_sides_[i]].set(slot, true);
    touching_.set(slot, !store.corners[slot].open);
  }
}

int PlaneCut::measure_sign(std::uint32_t point) const {
  const Vec3& position = store_.positions()[point];
  const double height = height_of(position);
  const double rounding =
      0x1p-22 * normal_.cwiseAbs().dot(position.cast<double>().cwiseAbs() + origin_.cwiseAbs());
  return std::abs(height) > rounding ? sign_of(height) : 0;
}

void PlaneCut::cut_edges(Corners run, EdgeCuts& cuts) const {
  for (std::uint32_t edge = run.first; edge < run.end() - run.open; ++edge) {
    const std::array ends{store_.vertex_points[edge], edge_end(store_, edge)};
    if (sign_at(ends[0]) * sign_at(ends[1]) >= 0 || cuts.is_cut(edge)) continue;
    // From below, so that edges on split points are cut at one place.
    const bool rises = sign_at(ends[0]) < 0;
    const Vec3& from = store_.positions()[ends[rises ? 0 : 1]];
    const Vec3& to = store_.positions()[ends[rises ? 1 : 0]];
    const double t = height_of(from) / (height_of(from) - height_of(to));
    Vec3d place = from.cast<double>() + t * (to.cast<double>() - from.cast<double>());
    place -= normal_.dot(place - origin_) * normal_;
    cuts.add(edge, static_cast<float>(rises ? t : 1 - t), place.cast<float>());
  }
}

void PlaneCut::add_polylines(std::uint32_t polyline, const std::vector<EdgeCuts::Stop>& corners,
                             EditBuilder& builder) {
  for (std::size_t begin = 0, last = 0; last + 1 < corners.size(); begin = last) {
    int sign = sign_at(corners[begin].point);
    builder.add_corner(corners[begin].point, corners[begin].sources);
    while (last + 1 < corners.size() && sign * sign_at(corners[last + 1].point) >= 0) {
      const EdgeCuts::Stop& corner = corners[++last];
      if (sign == 0) sign = sign_at(corner.point);
      builder.add_corner(corner.point, corner.sources);
    }
    builder.end_primitive(polyline, true);
    new_sides_.push_back(sign < 0 ? 1 : 0);
  }
}

/// The usual case, in which the plane meets the polygon at just two corners. Returns false for any
/// other.
bool PlaneCut::add_halves(std::uint32_t polygon, const std::vector<EdgeCuts::Stop>& corners,
                          EditBuilder& builder) {
  constexpr std::size_t most_corners = 32;
  if (corners.size() > most_corners) return false;
  std::array<int, most_corners> signs{};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    signs[i] = sign_at(corners[i].point);
    if (std::ranges::count(std::span(corners).first(i), corners[i].point, &EdgeCuts::Stop::point) >
        0)
      return false;
  }
  if (std::count(signs.begin(), signs.begin() + std::ssize(corners), 0) != 2) return false;

  // Each half starts at its lowest point, as a traced outline does.
  for (const int side : {0, 1}) {
    const int other_sign = side == 0 ? -1 : 1;
    std::size_t first = corners.size();
    for (std::size_t i = 0; i < corners.size(); ++i) {
      if (signs[i] != other_sign &&
          (first == corners.size() || corners[i].point < corners[first].point))
        first = i;
    }
    for (std::size_t step = 0; step < corners.size(); ++step) {
      const std::size_t i = (first + step) % corners.size();
      if (signs[i] != other_sign) builder.add_corner(corners[i].point, corners[i].sources);
    }
    builder.end_primitive(polygon);
    new_sides_.push_back(side);
  }
  return true;
}

void PlaneCut::add_polygons(std::uint32_t polygon, const std::vector<EdgeCuts::Stop>& corners,
                            EditBuilder& builder) {
  if (add_halves(polygon, corners, builder)) return;
  std::map<std::uint32_t, const Blended*> sources;
  for (const EdgeCuts::Stop& corner : corners) sources.emplace(corner.point, &corner.sources);
  const auto position = [&](std::uint32_t point) -> Vec3 {
    return point < first_new_point_ ? store_.positions()[point]
                                    : builder.edit.positions[point - first_new_point_];
  };
  // The polygon's part above the plane is left of this direction.
  const Vec3d along = normal_.cross(store_.area_vector(polygon));
  const auto distance = [&](std::uint32_t point) {
    return along.dot(position(point).cast<double>());
  };

  // Each side takes its own edges. Where those above stop and start, edges along the cut close
  // both.
  std::array<Links, 2> links;
  std::map<std::pair<double, std::uint32_t>, int> arriving;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Link link{corners[i].point, corners[(i + 1) % corners.size()].point};
    const int sign = sign_at(link.from) + sign_at(link.to);
    const bool is_above = sign != 0 ? sign > 0 : distance(link.to) > distance(link.from);
    links[is_above ? 0 : 1].push_back(link);
    if (sign_at(link.from) == 0) arriving[{distance(link.from), link.from}] -= is_above ? 1 : 0;
    if (sign_at(link.to) == 0) arriving[{distance(link.to), link.to}] += is_above ? 1 : 0;
  }
  int owed = 0;
  std::uint32_t last = no_slot;
  for (const auto& [stop, count] : arriving) {
    for (int i = 0; i < std::abs(owed); ++i) {
      links[owed > 0 ? 0 : 1].push_back({last, stop.second});
      links[owed > 0 ? 1 : 0].push_back({stop.second, last});
    }
    owed += count;
    last = stop.second;
  }

  for (const int side : {0, 1}) {
    for (const Outline& outline : simple_polygons(trace_outlines(links[side]), position)) {
      for (const std::uint32_t point : outline) builder.add_corner(point, *sources[point]);
      builder.end_primitive(polygon);
      new_sides_.push_back(side);
    }
  }
}

Links PlaneCut::border_of(int side, bool flat_faces) const {
  Links links;
  const auto is_on = [&](std::uint32_t point) { return sign_at(point) == 0; };
  touching_.for_each([&](std::uint32_t polygon) {
    if (!sides_[side].contains(polygon) ||
        (!flat_faces && std::ranges::all_of(store_.points_of(polygon), is_on)))
      return;
    const Corners run = store_.corners[polygon];
    for (std::uint32_t edge = run.first; edge < run.end(); ++edge) {
      const Link link{edge_end(store_, edge), store_.vertex_points[edge], run.next(edge)};
      if (is_on(link.from) && is_on(link.to)) links.push_back(link);
    }
  });
  cancel_opposites(links);
  if (std::ranges::all_of(trace_paths(links), is_loop)) return links;

  // A section through split points is closed by their places.
  const auto end = [&](std::size_t i) -> std::uint32_t& {
    return i % 2 == 0 ? links[i / 2].from : links[i / 2].to;
  };
  const Array<std::uint32_t> firsts = first_at_each_place(
      2 * links.size(), [&](std::uint32_t i) { return store_.positions()[end(i)]; });
  for (std::size_t i = 0; i < firsts.size(); ++i) end(i) = end(firsts[i]);
  cancel_opposites(links);
  return links;
}

}  // namespace kiln::impl
