#include "bake/refine/proposals.hpp"

#include <algorithm>

namespace kiln::impl {
namespace {

using WorkFace = WorkMesh::Face;
using WorkChange = WorkMesh::Change;

/// A change that is not to add faces must take this share off the cost, or polishing would never
/// end.
constexpr float least_improvement = 0.02F;

/// The face from a Centre to the edge that starts at a corner.
WorkFace fan_face(const WorkFace& face, std::size_t corner, std::size_t centre_node) {
  const std::size_t next = (corner + 1) % 3;
  return {{no_slot, face.vertices[corner], face.vertices[next]},
          {static_cast<std::uint32_t>(centre_node), face.nodes[corner], face.nodes[next]},
          face.region};
}

float cost_of_faces(const WorkMesh& mesh, std::span<const std::uint32_t> faces) {
  float sum = 0;
  for (const std::uint32_t face : faces) sum += mesh.faces[face].cost;
  return sum;
}

double squared_length(const WorkMesh& mesh, const WorkFace& face, std::size_t corner) {
  return (mesh.vertices[face.vertices[(corner + 1) % 3]].position -
          mesh.vertices[face.vertices[corner]].position)
      .squaredNorm();
}

std::size_t longest_edge(const WorkMesh& mesh, const WorkFace& face) {
  return std::ranges::max(std::array<std::size_t, 3>{0, 1, 2}, {},
                          [&](std::size_t corner) { return squared_length(mesh, face, corner); });
}

WorkChange split_inside(const WorkMesh& mesh, std::uint32_t number, const Vec3& weights) {
  const WorkFace& face = mesh.faces[number];
  WorkChange change{{number}};
  WorkMesh::Centre centre{no_slot, Vec3d::Zero(), {no_slot, no_slot}, {}, {Vec4::Zero()}};
  const Vec3d exact = weights.cast<double>() / weights.cast<double>().sum();
  for (int corner = 0; corner < 3; ++corner) {
    centre.position += exact[corner] * mesh.vertices[face.vertices[corner]].position;
    centre.values[0] += weights[corner] * mesh.values[face.nodes[corner]];
    change.added.push_back(fan_face(face, corner, 0));
  }
  change.centre = std::move(centre);
  return change;
}

/// At a share of the way along the edge that starts at a corner.
WorkChange split_edge(const WorkMesh& mesh, std::uint32_t number, std::size_t corner, float share) {
  const WorkFace& face = mesh.faces[number];
  const std::uint32_t from = face.vertices[corner];
  const std::uint32_t to = face.vertices[(corner + 1) % 3];
  const WorkMesh::Vertex& start = mesh.vertices[from];
  const WorkMesh::Vertex& end = mesh.vertices[to];
  WorkChange change{mesh.faces_on_edge(number, corner)};
  WorkMesh::Centre centre{
      no_slot, start.position + share * (end.position - start.position), {no_slot, no_slot}};
  if (mesh.twin_of(face, corner) == no_slot)
    centre.line = start.is_new ? start.line : end.is_new ? end.line : std::array{from, to};

  // Faces that share the nodes at both ends share the new one.
  std::vector<std::array<std::uint32_t, 2>> ends;
  for (const std::uint32_t each : change.removed) {
    const WorkFace& old = mesh.faces[each];
    const std::size_t a = old.corner_at(from);
    const std::size_t b = old.corner_at(to);
    const std::array nodes{old.nodes[a], old.nodes[b]};
    const std::size_t node = std::ranges::find(ends, nodes) - ends.begin();
    if (node == ends.size()) {
      ends.push_back(nodes);
      centre.values.emplace_back((1 - share) * mesh.values[nodes[0]] +
                                 share * mesh.values[nodes[1]]);
    }
    const std::size_t opposite = 3 - a - b;
    change.added.push_back(fan_face(old, opposite, node));
    change.added.push_back(fan_face(old, (opposite + 2) % 3, node));
  }
  change.centre = std::move(centre);
  return change;
}

/// Follows longest edges from face to face, and halves the one at which that ends. Done again and
/// again, it reaches the first face without making needles (Rivara, "New Longest-Edge Algorithms
/// for the Refinement and/or Improvement of Unstructured Triangulations", 1997).
WorkChange halve_toward(const WorkMesh& mesh, std::uint32_t face) {
  for (;;) {
    const std::size_t corner = longest_edge(mesh, mesh.faces[face]);
    const double length = squared_length(mesh, mesh.faces[face], corner);
    const std::vector<std::uint32_t> beside = mesh.faces_on_edge(face, corner);
    const auto longer = std::ranges::find_if(beside, [&](std::uint32_t each) {
      const WorkFace& other = mesh.faces[each];
      return mesh.regions[other.region].kind <= CoplanarRegion::Kind::unbaked &&
             squared_length(mesh, other, longest_edge(mesh, other)) > 1.2 * length;
    });
    if (longer == beside.end()) return split_edge(mesh, face, corner, 0.5F);
    face = *longer;
  }
}

WorkChange moved_to(const WorkMesh& mesh, std::uint32_t vertex, const Vec3d& position) {
  WorkChange change{mesh.vertices[vertex].faces};
  WorkMesh::Centre centre{vertex, position, mesh.vertices[vertex].line};
  for (const std::uint32_t number : change.removed) {
    const WorkFace& face = mesh.faces[number];
    const std::size_t corner = face.corner_at(vertex);
    const std::size_t node =
        std::ranges::find(centre.nodes, face.nodes[corner]) - centre.nodes.begin();
    if (node == centre.nodes.size()) {
      centre.nodes.push_back(face.nodes[corner]);
      centre.values.push_back(mesh.values[face.nodes[corner]]);
    }
    change.added.push_back(fan_face(face, (corner + 1) % 3, node));
  }
  change.centre = std::move(centre);
  return change;
}

/// Merges a vertex into a neighbour, which must be in each region that it is.
Proposal merged_into(const WorkMesh& mesh, std::uint32_t vertex, std::uint32_t neighbour) {
  WorkChange change{mesh.vertices[vertex].faces};
  for (const std::uint32_t number : change.removed) {
    const WorkFace& old = mesh.faces[number];
    const auto with_both = std::ranges::find_if(change.removed, [&](std::uint32_t each) {
      return mesh.faces[each].region == old.region && mesh.faces[each].corner_at(neighbour) < 3;
    });
    if (with_both == change.removed.end()) return std::nullopt;
    if (old.corner_at(neighbour) < 3) continue;
    const WorkFace& source = mesh.faces[*with_both];
    WorkFace& face = change.added.emplace_back(WorkFace{old.vertices, old.nodes, old.region});
    face.vertices[old.corner_at(vertex)] = neighbour;
    face.nodes[old.corner_at(vertex)] = source.nodes[source.corner_at(neighbour)];
  }
  return change;
}

}  // namespace

Proposal best_split(const WorkMesh& mesh, const Judge& judge, std::uint32_t face) {
  WorkFace own = mesh.faces[face];
  const Vec3 weights = Weigher(mesh.flat_corners(own)).within(mesh.spots[judge.score(own)].place);
  Proposal best;
  const auto consider = [&](WorkChange change) {
    if (!judge.try_out(change)) return;
    change.gain /= static_cast<float>(change.growth());
    if (!best || change.gain > best->gain) best = std::move(change);
  };
  consider(split_inside(mesh, face, weights));
  for (int corner = 0; corner < 3; ++corner) {
    // The new edge from the opposite corner passes through the sample.
    const float next = weights[(corner + 1) % 3];
    const float share = next > 0 ? next / (weights[corner] + next) : 0;
    consider(split_edge(mesh, face, corner, std::clamp(share, 0.1F, 0.9F)));
  }
  if (best && best->gain > std::max(least_improvement * own.cost, own.luck / 2)) return best;

  // No one split helps, as when the detail is far smaller than the face. Smaller faces will get at
  // it.
  constexpr std::size_t fewest_to_halve = 12;
  WorkChange halved = halve_toward(mesh, face);
  if (own.spots.size() < fewest_to_halve || own.cost < 3 * own.luck ||
      !judge.try_out(halved, 0.45F))
    return std::nullopt;
  return halved;
}

Proposal better_diagonal(const WorkMesh& mesh, const Judge& judge, std::uint32_t face,
                         std::size_t corner) {
  const WorkFace& first = mesh.faces[face];
  const std::uint32_t twin = mesh.twin_of(first, corner);
  if (twin == no_slot) return std::nullopt;
  const WorkFace& second = mesh.faces[twin];
  const bool are_best_left = first.original != no_slot && second.original != no_slot &&
                             std::max(first.excess, second.excess) <= 1;
  if (are_best_left) return std::nullopt;

  // Each face keeps the start of the edge, and swaps its end for the other's apex.
  WorkChange change{{face, twin}};
  const auto turn = [&](const WorkFace& own, std::size_t start, const WorkFace& other,
                        std::size_t other_start) {
    WorkFace& turned = change.added.emplace_back(WorkFace{own.vertices, own.nodes, own.region});
    turned.vertices[(start + 1) % 3] = other.vertices[(other_start + 2) % 3];
    turned.nodes[(start + 1) % 3] = other.nodes[(other_start + 2) % 3];
  };
  const std::size_t twin_corner = second.corner_at(first.vertices[(corner + 1) % 3]);
  turn(first, corner, second, twin_corner);
  turn(second, twin_corner, first, corner);
  if (!judge.try_out(change) || change.gain <= least_improvement * (first.cost + second.cost))
    return std::nullopt;
  return change;
}

Proposal better_place(const WorkMesh& mesh, const Judge& judge, std::uint32_t vertex) {
  const WorkMesh::Vertex& own = mesh.vertices[vertex];
  const Vec3d step = judge.step_for(vertex);
  if (step.isZero(0)) return std::nullopt;
  const auto stepped = [&](double times, float least_gain) -> Proposal {
    WorkChange change = moved_to(mesh, vertex, own.position + times * step);
    if (!judge.try_out(change) || change.gain <= least_gain) return std::nullopt;
    return change;
  };

  // The step assumes that the value stays, and so falls short as a rule.
  const float least_gain = least_improvement * cost_of_faces(mesh, own.faces);
  if (Proposal longer = stepped(3, least_gain)) {
    Proposal longest = stepped(8, longer->gain);
    return longest ? std::move(longest) : std::move(longer);
  }
  return stepped(1, least_gain);
}

Proposal best_removal(const WorkMesh& mesh, const Judge& judge, std::uint32_t vertex) {
  const WorkMesh::Vertex& own = mesh.vertices[vertex];
  std::vector<std::uint32_t> tried;
  Proposal best;
  const auto consider = [&](const WorkFace& face, std::size_t corner, std::uint32_t neighbour) {
    // One on a border can only go along it.
    if (own.line[0] != no_slot && mesh.twin_of(face, corner) != no_slot) return;
    if (std::ranges::count(tried, neighbour) > 0) return;
    tried.push_back(neighbour);
    Proposal change = merged_into(mesh, vertex, neighbour);
    if (change && judge.try_out(*change) && (!best || change->gain > best->gain))
      best = std::move(change);
  };
  for (const std::uint32_t number : own.faces) {
    const WorkFace& face = mesh.faces[number];
    const std::size_t corner = face.corner_at(vertex);
    consider(face, corner, face.vertices[(corner + 1) % 3]);
    consider(face, (corner + 2) % 3, face.vertices[(corner + 2) % 3]);
  }
  return best;
}

}  // namespace kiln::impl
