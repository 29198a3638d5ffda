// Sorts the polygons of both inputs into shells, and finds which of those are closed.
//
// Faces that share a point are in one shell. Each shell sums its faces' areas, their signed volumes
// (of the cones from the origin), and a checksum of their edges that is 0 if each has an opposite.
// That takes one pass and no adjacency. Open shells are then joined where they have points at the
// same place, and summed again.

#include "ops/hard_surface/boolean/operands.hpp"

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "ops/topology/outlines.hpp"

namespace kiln::impl::csg {
namespace {

void gather_shells(Operands& operands, DisjointSets& sets, const Array<Vec2d>& measures) {
  const Store& store = operands.store;
  operands.shells.clear();
  Array<std::uint32_t> numbers(store.points.slots, no_slot);
  for (const std::uint32_t face : operands.faces) {
    std::uint32_t& number = numbers[sets.find(store.points_of(face)[0])];
    if (number == no_slot) {
      number = static_cast<std::uint32_t>(operands.shells.size());
      operands.shells.push_back({operands.input_of(face)});
    }
    Shell& shell = operands.shells[operands.shell_numbers[face] = number];
    shell.bounds.extend(operands.boxes[face]);
    shell.area += measures[face][0];
    shell.volume += measures[face][1];
    shell.imbalance += operands.imbalances[face];
  }
}

/// The vertices of an input's open shells, and for each the first of them that is at its place.
std::pair<Array<std::uint32_t>, Array<std::uint32_t>> open_vertices(const Operands& operands,
                                                                    int input) {
  Array<std::uint32_t> vertices;
  for (const std::uint32_t face : operands.faces) {
    if (operands.input_of(face) != input || !operands.shell_of(face).is_open()) continue;
    const Corners run = operands.store.corners[face];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) vertices.push_back(vertex);
  }
  Array<std::uint32_t> firsts = first_at_each_place(vertices.size(), [&](std::uint32_t i) {
    return operands.store.vertex_position(vertices[i]);
  });
  for (std::uint32_t& first : firsts) first = vertices[first];
  return {std::move(vertices), std::move(firsts)};
}

}  // namespace

Operands::Operands(const Store& both, std::uint32_t second, const std::optional<Box3>& whole)
    : store(both),
      second_start(second),
      faces(all_of(both.primitives)),
      whole_bounds(whole),
      boxes(both.primitives.slots),
      imbalances(both.primitives.slots),
      shell_numbers(both.primitives.slots) {
  if (store.polylines > 0)
    faces = faces.where([&](std::uint32_t slot) { return !store.corners[slot].open; });
  Array<Vec2d> measures(store.primitives.slots);  // Area and volume.
  DisjointSets sets(store.points.slots);
  const auto measure = [&](std::uint32_t face) {
    const auto points = store.points_of(face);
    const auto position = [&](std::size_t i) -> const Vec3& {
      return store.positions()[points[i]];
    };
    Box3 box;
    for (std::size_t i = 0; i < points.size(); ++i) box.extend(position(i));
    boxes[face] = box;
    imbalances[face] = imbalance_of(points.size(), position);
    const Vec3d area = store.area_vector(face) / 2;
    measures[face] = {area.norm(), area.dot(position(0).cast<double>()) / 3};
    if (!measures[face].allFinite())
      fail(ErrorCode::invalid_argument, "a polygon has a position that is not finite");
  };
  parallel_tasks(2, [&](std::size_t task) {
    if (task == 0) return faces.parallel_for_each(measure);
    for (const std::uint32_t face : faces) sets.join_all(store.points_of(face));
  });
  for (std::size_t i = 0; whole && i < faces.size() && faces[i] < second; ++i)
    sets.join(store.points_of(faces[0])[0], store.points_of(faces[i])[0]);
  gather_shells(*this, sets, measures);

  // Files often split points along seams, and such parts close each other.
  for (const int input : {0, 1}) {
    if (std::ranges::count_if(shells, [&](const Shell& shell) {
          return shell.input == input && shell.is_open();
        }) < 2)
      continue;
    const auto [vertices, firsts] = open_vertices(*this, input);
    for (std::size_t i = 0; i < vertices.size(); ++i)
      sets.join(store.vertex_points[vertices[i]], store.vertex_points[firsts[i]]);
    gather_shells(*this, sets, measures);
  }
  if (!whole) return;
  rim_imbalance = shells[0].imbalance;
  shells[0] = {.bounds = *whole, .volume = 1};  // Only the volume's sign is ever asked.
}

bool Operands::is_closed(int input) const {
  return std::ranges::none_of(
      shells, [&](const Shell& shell) { return shell.input == input && shell.is_open(); });
}

std::string Operands::describe_opening(int input) const {
  const auto [vertices, firsts] = open_vertices(*this, input);
  Links links;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const std::uint32_t next = store.corners_around(vertices[i]).next(vertices[i]);
    // A face's vertices are in a row in the list too, so the next is as far away there.
    links.push_back({firsts[i], firsts[i + next - vertices[i]]});
  }
  cancel_opposites(links);
  std::size_t doubled = 0;
  for (std::size_t i = 1; i < links.size(); ++i) doubled += links[i].key() == links[i - 1].key();
  const Vec3 place =
      store.vertex_position(links[0].from) / 2 + store.vertex_position(links[0].to) / 2;
  return fmt::format("the {} input has {} open edges{}, one at {:g},{:g},{:g}",
                     input == 0 ? "first" : "second", links.size() - doubled,
                     doubled > 0 ? fmt::format(" ({} of them between faces that are wound in "
                                               "opposite ways)",
                                               doubled)
                                 : "",
                     place.x(), place.y(), place.z());
}

}  // namespace kiln::impl::csg
