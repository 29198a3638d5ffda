#include "solid/remesh/pliable_mesh.hpp"

namespace kiln::impl {

bool PliableMesh::has_at_least(std::uint32_t point, int count) const {
  const std::uint32_t first = points[point].side;
  for (std::uint32_t side = first; side != no_slot;) {
    if (--count == 0) return true;
    side = sides[previous(side)].twin;
    if (side == first) return false;
  }
  for (std::uint32_t twin = sides[first].twin; twin != no_slot;
       twin = sides[next_side(twin)].twin) {
    if (--count == 0) return true;
  }
  return false;
}

bool PliableMesh::are_neighbours(std::uint32_t a, std::uint32_t b) const {
  constexpr int sides_of_a_pole = 32;
  if (has_at_least(a, sides_of_a_pole)) std::swap(a, b);
  bool is_found = false;
  for_each_neighbour(a, [&](std::uint32_t other) { is_found = is_found || other == b; });
  return is_found;
}

void PliableMesh::link(std::uint32_t a, std::uint32_t b) {
  if (a != no_slot) sides[a].twin = b;
  if (b != no_slot) sides[b].twin = a;
}

/// The side keeps its first half. Returns the second, which is in a new triangle.
std::uint32_t PliableMesh::split_triangle(std::uint32_t side, std::uint32_t middle) {
  const auto second = static_cast<std::uint32_t>(sides.size());
  const std::uint32_t after = next_side(side);
  const Side moved = sides[after];
  sides.insert(sides.end(),
               {{middle, no_slot, sides[side].hold}, moved, {apex(side), after, Hold::free}});
  sides[after] = {middle, second + 2, Hold::free};
  link(second + 1, moved.twin);
  points[moved.from].side = second + 1;
  return points[middle].side = second;
}

void PliableMesh::split(std::uint32_t side) {
  const Point& a = points[sides[side].from];
  const Point& b = points[to(side)];
  const auto middle = static_cast<std::uint32_t>(points.size());
  // A free end is sure to have its home on this side of any crease.
  const Point fresh{a.place + (b.place - a.place) / 2,
                    (a.length + b.length) / 2,
                    no_slot,
                    a.hold == Hold::free ? a.home : b.home,
                    no_slot,
                    sides[side].hold};
  points.push_back(fresh);
  const std::uint32_t twin = sides[side].twin;
  const std::uint32_t second = split_triangle(side, middle);
  if (twin == no_slot) return;
  link(side, split_triangle(twin, middle));
  link(twin, second);
}

bool PliableMesh::can_collapse(std::uint32_t side) const {
  int triangles = 0;
  for (const std::uint32_t own : {side, sides[side].twin}) {
    if (own == no_slot) continue;
    ++triangles;
    if (sides[next_side(own)].hold != Hold::free && sides[previous(own)].hold != Hold::free)
      return false;
    if (has_at_least(apex(own), 4)) continue;
    int valence = 0;
    const bool is_on_border =
        for_each_leaving(apex(own), [&](std::uint32_t /*leaving*/) { ++valence; }) != no_slot;
    if (valence <= (is_on_border ? 1 : 3)) return false;
  }
  // The link condition: the ends have no neighbours in common but the far corners.
  // Nor may a second edge join them, or one lead from either back to itself.
  const std::uint32_t from = sides[side].from;
  if (triangles == 2 && apex(side) == apex(sides[side].twin)) return false;
  int common = 0;
  int joining = 0;
  for_each_neighbour(from, [&](std::uint32_t other) {
    if (other == to(side)) ++joining;
    if (are_neighbours(other, to(side))) ++common;
  });
  return common == triangles && joining == 1;
}

/// Its other two sides become one edge.
void PliableMesh::remove_triangle(std::uint32_t side) {
  const Side after = sides[next_side(side)];
  const Side before = sides[previous(side)];
  link(after.twin, before.twin);
  for (const std::uint32_t outer : {after.twin, before.twin}) {
    if (outer == no_slot) continue;
    sides[outer].hold = std::max(after.hold, before.hold);
    points[sides[outer].from].side = outer;
    points[to(outer)].side = next_side(outer);
  }
  for (const std::uint32_t own : {side, next_side(side), previous(side)}) sides[own].from = no_slot;
}

void PliableMesh::collapse(std::uint32_t side, std::uint32_t kept) {
  const std::uint32_t gone = sides[side].from == kept ? to(side) : sides[side].from;
  const std::uint32_t twin = sides[side].twin;
  for_each_leaving(gone, [&](std::uint32_t leaving) { sides[leaving].from = kept; });
  KILN_ASSERT(gone != kept && points[kept].side != no_slot);
  points[gone].side = no_slot;
  remove_triangle(side);
  if (twin != no_slot) remove_triangle(twin);
}

void PliableMesh::flip(std::uint32_t side) {
  const std::uint32_t twin = sides[side].twin;
  // The four sides round the two triangles each move on one place.
  const std::array rim{next_side(side), previous(side), next_side(twin), previous(twin)};
  const std::array old{sides[rim[0]], sides[rim[1]], sides[rim[2]], sides[rim[3]]};
  sides[side].from = old[3].from;
  sides[twin].from = old[1].from;
  for (std::size_t i = 0; i < 4; ++i) {
    sides[rim[i]] = old[(i + 1) % 4];
    link(rim[i], sides[rim[i]].twin);
    points[sides[rim[i]].from].side = rim[i];
  }
}

void PliableMesh::compact() {
  // Triangles go in the order of a flood, and points in the order in which those use them.
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> numbers(sides.size() / 3, no_slot);
  const auto reach = [&](std::uint32_t side) {
    if (side == no_slot || !is_alive(side) || numbers[side / 3] != no_slot) return;
    numbers[side / 3] = static_cast<std::uint32_t>(order.size());
    order.push_back(side / 3);
  };
  for (std::uint32_t seed = 0, next = 0; seed < sides.size(); seed += 3) {
    for (reach(seed); next < order.size(); ++next) {
      for (std::uint32_t i = 0; i < 3; ++i) reach(sides[3 * order[next] + i].twin);
    }
  }

  PliableMesh packed;
  packed.sides.resize(3 * order.size());
  std::vector<std::uint32_t> point_numbers(points.size(), no_slot);
  for (std::uint32_t side = 0; side < packed.sides.size(); ++side) {
    const Side& old = sides[3 * order[side / 3] + side % 3];
    if (point_numbers[old.from] == no_slot) {
      point_numbers[old.from] = static_cast<std::uint32_t>(packed.points.size());
      packed.points.emplace_back(points[old.from]).side = side;
    }
    packed.sides[side] = {point_numbers[old.from],
                          old.twin == no_slot ? no_slot : 3 * numbers[old.twin / 3] + old.twin % 3,
                          old.hold};
  }
  *this = std::move(packed);
}

}  // namespace kiln::impl
