#include "ops/bevel/fans.hpp"

#include "geo/edges.hpp"

namespace kiln::impl::bevelling {
namespace {

/// Sliding along an edge that turns less than this from the bevelled one would go too far.
constexpr double least_sine = 0.2;

Fan fan_through(const Store& store, std::uint32_t start,
                const std::unordered_map<std::uint32_t, Vec3d>& normals) {
  const auto clockwise = [&](std::uint32_t vertex) {
    const std::uint32_t twin = opposite_edge(store, vertex);
    return twin == no_slot ? no_slot : store.corners_around(twin).next(twin);
  };
  std::uint32_t first = start;
  for (std::uint32_t next = clockwise(start); next != no_slot && next != start;
       next = clockwise(next))
    first = next;

  Fan fan{store.vertex_position(start).cast<double>()};
  const auto add_spoke = [&](std::uint32_t far) {
    fan.spokes.push_back({(store.vertex_position(far).cast<double>() - fan.centre).normalized()});
  };
  std::uint32_t vertex = first;
  do {
    const Corners run = store.corners_around(vertex);
    fan.corners.push_back(vertex);
    fan.normals.push_back(normals.at(store.vertex_primitives[vertex]));
    add_spoke(run.next(vertex));
    const std::uint32_t arriving = run.previous(vertex);
    vertex = opposite_edge(store, arriving);
    if (vertex != no_slot) continue;
    add_spoke(arriving);
    fan.spokes.front().is_pinned = twins_of(store, first).count > 0;
    fan.spokes.back().is_pinned = twins_of(store, arriving).count > 0;
  } while (vertex != no_slot && vertex != first);
  return fan;
}

/// The fans that have any of the vertices.
Fans find_fans(const Store& store, const Selected& vertices, double width) {
  const Selected points(
      convert(store, vertices.members(), ElementKind::vertex, ElementKind::point));
  std::unordered_map<std::uint32_t, Vec3d> normals;
  for (const std::uint32_t face : primitives_on(store, points))
    normals[face] = store.area_vector(face).normalized();
  Fans fans;
  SlotSet faces;
  for (const std::uint32_t vertex : vertices) {
    if (fans.seats.contains(vertex) || store.corners_around(vertex).open) continue;
    Fan& fan = fans.all.emplace_back(fan_through(store, vertex, normals));
    fan.width = width;
    for (std::size_t i = 0; i < fan.corners.size(); ++i) {
      fans.seats[fan.corners[i]] = {fans.all.size() - 1, i};
      faces.set(store.vertex_primitives[fan.corners[i]], true);
    }
  }
  fans.faces = Selected(std::move(faces));
  return fans;
}

std::size_t add_move(Fan& fan, const Vec3d& move) {
  fan.moves.push_back(move);
  return fan.moves.size() - 1;
}

/// The way into a corner's face from the spoke before it, and from the one after it.
std::array<Vec3d, 2> ways_in(const Fan& fan, std::size_t corner) {
  return {fan.normals[corner].cross(fan.spokes[corner].direction).normalized(),
          fan.spoke_after(corner).direction.cross(fan.normals[corner]).normalized()};
}

/// Ends a bevelled spoke in one of its faces, where no other bevelled spoke is there to meet it: on
/// the face's next edge if that leads away from it, and else square to it.
std::size_t end_alone(Fan& fan, const Vec3d& way_in, Spoke& neighbour) {
  const double sine = way_in.dot(neighbour.direction);
  if (sine < least_sine || neighbour.is_pinned) return add_move(fan, way_in);
  if (neighbour.after == 0)
    neighbour.before = neighbour.after = add_move(fan, neighbour.direction / sine);
  return neighbour.after;
}

/// The faces between two bevelled spokes draw back to one point. It slides along the edge between
/// them if there is just one that shapes the surface.
void meet_between(Fan& fan, std::size_t first, std::size_t faces) {
  const std::size_t count = fan.spokes.size();
  const Vec3d from_first = ways_in(fan, first)[0];
  const Vec3d from_last = ways_in(fan, (first + faces - 1) % count)[1];
  Vec3d move = (from_first + from_last) / std::max(1 + from_first.dot(from_last), 0.04);

  std::vector<std::size_t> creases;
  for (std::size_t i = first + 1; i < first + faces; ++i) {
    if (fan.normals[i % count].dot(fan.normals[(i - 1) % count]) < 1 - 1e-6)
      creases.push_back(i % count);
  }
  if (creases.size() == 1) {
    const Vec3d& along = fan.spokes[creases[0]].direction;
    const double sine = (along.dot(from_first) + along.dot(from_last)) / 2;
    if (sine >= least_sine) move = along / sine;
  }
  const std::size_t number = add_move(fan, move);
  for (std::size_t i = first; i < first + faces; ++i)
    fan.spokes[i % count].after = fan.spokes[(i + 1) % count].before = number;
}

void plan_moves(Fan& fan) {
  const std::size_t count = fan.spokes.size();
  std::vector<std::size_t> bevelled;
  for (std::size_t i = 0; i < count; ++i) {
    if (fan.spokes[i].is_bevelled) bevelled.push_back(i);
  }
  for (std::size_t i = 1; i < bevelled.size(); ++i)
    meet_between(fan, bevelled[i - 1], bevelled[i] - bevelled[i - 1]);
  const std::size_t first = bevelled.front();
  const std::size_t last = bevelled.back();
  if (fan.is_closed() && first != last) return meet_between(fan, last, first + count - last);
  const std::size_t before = fan.corners_beside(first)[0];
  fan.spokes[first].before = end_alone(fan, ways_in(fan, before)[1], fan.spokes[before]);
  fan.spokes[last].after = end_alone(fan, ways_in(fan, last)[0], fan.spokes[(last + 1) % count]);
}

}  // namespace

Fans fans_for_edges(const Store& store, const Selected& edges, double width) {
  Fans fans = find_fans(store, edges, width);
  for (Fan& fan : fans.all) {
    for (std::size_t i = 0; i < fan.corners.size(); ++i)
      fan.spokes[i].is_bevelled = edges.contains(fan.corners[i]);
    plan_moves(fan);
  }
  return fans;
}

Fans fans_for_points(const Store& store, const Selected& points, double width) {
  Fans fans = find_fans(
      store, Selected(convert(store, points.members(), ElementKind::point, ElementKind::vertex)),
      width);
  for (Fan& fan : fans.all) {
    for (Spoke& spoke : fan.spokes) {
      if (!spoke.is_pinned) spoke.before = spoke.after = add_move(fan, spoke.direction);
    }
  }
  return fans;
}

}  // namespace kiln::impl::bevelling
