// The cuts that sort faces into parts. Cutting in two has three stages:
//
//   1. Faces are ranked by how much nearer they are to one far end than to the other.
//   2. Of the cuts between the first faces and the rest, the best for its balance is taken. That
//      finds necks.
//   3. The cut is drawn tight: it becomes the cheapest within a band round it, by maximum flow.

#include <numeric>

#include "uv/charts/cuts.hpp"
#include "uv/charts/shortest_paths.hpp"

namespace kiln::impl {
namespace {

bool is_never_a_goal(std::uint32_t /*node*/) {
  return false;
}

/// A Swatch's faces, numbered from 0, with the edges that join them.
class FaceGraph {
 public:
  explicit FaceGraph(const Swatch& swatch) : cloth(swatch.cloth), faces(swatch.faces) {
    for (std::uint32_t i = 0; i < faces.size(); ++i) cloth.face_numbers[faces[i]] = i;
    for (const std::uint32_t face : faces) {
      cloth.mesh.for_each_neighbour(face, [&](std::uint32_t side, std::uint32_t other) {
        const std::uint32_t twin = cloth.mesh.twins[side];
        const double length = (cloth.centres[other] - cloth.centres[face]).norm() + 1e-9;
        joints_.push_back({cloth.face_numbers[other], side, twin,
                           static_cast<float>(length * tie_breaker(std::min(side, twin)))});
      });
      firsts_.push_back(static_cast<std::uint32_t>(joints_.size()));
    }
  }

  struct Joint {
    std::uint32_t other;
    std::uint32_t side;
    std::uint32_t twin;
    float length;  // Between the two centres.
  };
  std::size_t size() const { return faces.size(); }
  std::span<const Joint> joints_of(std::uint32_t node) const {
    return std::span(joints_).subspan(firsts_[node], firsts_[node + 1] - firsts_[node]);
  }

  /// Each node's label is the one before it.
  ShortestPaths spread_from(std::span<const std::uint32_t> starts) const {
    const auto for_each_step = [&](std::uint32_t node, const auto& step) {
      for (const Joint& joint : joints_of(node)) step(joint.other, joint.length, node);
    };
    return {size(), starts, for_each_step, is_never_a_goal};
  }

  void cut_between(std::span<const std::uint32_t> parts) const {
    [[maybe_unused]] bool has_cut = false;
    for (std::uint32_t node = 0; node < size(); ++node) {
      for (const Joint& joint : joints_of(node)) {
        if (parts[node] >= parts[joint.other]) continue;
        cloth.mesh.cut(joint.side);
        has_cut = true;
      }
    }
    KILN_ASSERT(has_cut);
  }

  Cloth& cloth;
  const FaceList& faces;

 private:
  std::vector<Joint> joints_;
  std::vector<std::uint32_t> firsts_{0};
};

constexpr std::uint32_t near_part = 0;
constexpr std::uint32_t far_part = 1;
constexpr std::uint32_t undecided = 2;

/// Two parts, and the nodes that must stay in them.
struct Halves {
  std::vector<std::uint32_t> parts;
  std::vector<bool> is_fixed;
};

/// By node, from -1 at one end to 1 at the other.
std::vector<double> rank_between(const FaceGraph& graph, std::uint32_t near, std::uint32_t far) {
  const ShortestPaths from_near = graph.spread_from({&near, 1});
  if (far == no_slot) far = from_near.order.back();
  std::vector<double> ranks = graph.spread_from({&far, 1}).distances;
  for (std::size_t node = 0; node < ranks.size(); ++node) {
    // All that lies behind an end would tie with it.
    const double to_near = from_near.distances[node];
    const double lead = (to_near - ranks[node]) / from_near.distances[far];
    ranks[node] = 0.99 * lead + 0.01 * (to_near - ranks[node]) / (to_near + ranks[node]);
  }
  return ranks;
}

Halves sweep_for_neck(const FaceGraph& graph, std::span<const double> ranks) {
  std::vector<std::uint32_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t node) { return std::pair(ranks[node], node); });

  // A little of each face's weight is the same for all, for the sake of those with no area.
  double area = 1e-30;
  for (const std::uint32_t face : graph.faces) area += graph.cloth.areas[face];
  const auto weight_of = [&](std::uint32_t node) {
    return 0.95 * graph.cloth.areas[graph.faces[node]] / area +
           0.05 / static_cast<double>(graph.size());
  };

  Halves halves{std::vector(graph.size(), far_part), std::vector<bool>(graph.size())};
  double cost = 0;
  double share = 0;
  std::pair best(std::numeric_limits<double>::infinity(), std::size_t{1});
  for (std::size_t count = 1; count < order.size(); ++count) {
    const std::uint32_t node = order[count - 1];
    halves.parts[node] = near_part;
    for (const FaceGraph::Joint& joint : graph.joints_of(node))
      cost += (halves.parts[joint.other] == far_part ? 1.0 : -1.0) * graph.cloth.costs[joint.side];
    share += weight_of(node);
    best = std::min(best, {cost / (share * (1 - share)), count});
  }

  // Drawing the cut tight may take no more than half of either part.
  for (std::size_t i = 0; i < order.size(); ++i) {
    halves.parts[order[i]] = i < best.second ? near_part : far_part;
    halves.is_fixed[order[i]] = 2 * i < best.second || 2 * i + 1 >= best.second + order.size();
  }
  return halves;
}

/// Marks the nodes that are near the cut as undecided, and lists them.
std::vector<std::uint32_t> open_band(const FaceGraph& graph, Halves& halves) {
  std::vector<std::uint32_t> band;
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    const auto is_across = [&](const FaceGraph::Joint& joint) {
      return halves.parts[joint.other] != halves.parts[node];
    };
    if (!halves.is_fixed[node] && std::ranges::any_of(graph.joints_of(node), is_across))
      band.push_back(node);
  }
  for (const std::uint32_t node : band) halves.parts[node] = undecided;

  constexpr int rings = 10;
  std::size_t next = 0;
  for (int ring = 1; ring < rings; ++ring) {
    for (const std::size_t end = band.size(); next < end; ++next) {
      for (const FaceGraph::Joint& joint : graph.joints_of(band[next])) {
        if (halves.is_fixed[joint.other] || halves.parts[joint.other] == undecided) continue;
        halves.parts[joint.other] = undecided;
        band.push_back(joint.other);
      }
    }
  }
  return band;
}

/// Decides the band by Goldberg and Tarjan's push-relabel method (1988), in waves. The near part
/// floods it, and each wave pushes what it can toward the far part, along the shortest ways that
/// have room. What then still has a way there belongs to the far part.
void decide_band(const FaceGraph& graph, std::span<const std::uint32_t> band,
                 std::span<std::uint32_t> parts) {
  Array<double>& room = graph.cloth.side_room;
  std::vector<double> excess(graph.size());
  std::vector<double> drain(graph.size());  // The room that leads straight to the far part.
  for (const std::uint32_t node : band) {
    for (const FaceGraph::Joint& joint : graph.joints_of(node)) {
      room[joint.side] = graph.cloth.costs[joint.side];
      if (parts[joint.other] == near_part) excess[node] += room[joint.side];
      if (parts[joint.other] == far_part) drain[node] += room[joint.side];
    }
  }

  std::vector<std::uint32_t> heights(graph.size(), no_slot);
  std::vector<std::uint32_t> uphill;
  const auto find_heights = [&] {
    uphill.clear();
    for (const std::uint32_t node : band) {
      heights[node] = drain[node] > 0 ? 0 : no_slot;
      if (drain[node] > 0) uphill.push_back(node);
    }
    for (std::size_t next = 0; next < uphill.size(); ++next) {
      for (const FaceGraph::Joint& joint : graph.joints_of(uphill[next])) {
        if (parts[joint.other] != undecided || heights[joint.other] != no_slot) continue;
        if (room[joint.twin] == 0) continue;
        heights[joint.other] = heights[uphill[next]] + 1;
        uphill.push_back(joint.other);
      }
    }
  };
  const auto push = [&](std::uint32_t node) {
    const double drained = std::min(excess[node], drain[node]);
    excess[node] -= drained;
    drain[node] -= drained;
    for (const FaceGraph::Joint& joint : graph.joints_of(node)) {
      if (heights[joint.other] >= heights[node]) continue;
      const double flow = std::min(excess[node], room[joint.side]);
      excess[node] -= flow;
      room[joint.side] -= flow;
      excess[joint.other] += flow;
      room[joint.twin] += flow;
    }
  };
  for (bool has_pushed = true; has_pushed;) {
    find_heights();
    has_pushed = false;
    for (std::size_t i = uphill.size(); i-- > 0;) {
      if (excess[uphill[i]] == 0) continue;
      push(uphill[i]);
      has_pushed = true;
    }
  }
  for (const std::uint32_t node : band)
    parts[node] = heights[node] == no_slot ? near_part : far_part;
}

}  // namespace

void bisect(const Swatch& swatch, std::optional<std::array<std::uint32_t, 2>> apart) {
  KILN_ASSERT(swatch.faces.size() > 1);
  const FaceGraph graph(swatch);
  std::uint32_t near = 0;
  std::uint32_t far = no_slot;
  if (apart) {
    near = swatch.cloth.face_numbers[(*apart)[0]];
    far = swatch.cloth.face_numbers[(*apart)[1]];
  } else {
    near = graph.spread_from({&near, 1}).order.back();
  }

  Halves halves = sweep_for_neck(graph, rank_between(graph, near, far));
  constexpr int tightenings = 2;
  for (int i = 0; i < tightenings; ++i) decide_band(graph, open_band(graph, halves), halves.parts);
  graph.cut_between(halves.parts);
}

void cut_between_panels(const Swatch& swatch) {
  const FaceGraph graph(swatch);
  std::vector<std::uint32_t> owners(graph.size());
  std::vector<std::uint32_t> starts;
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    owners[node] = swatch.cloth.panels[swatch.faces[node]];
    if (owners[node] != no_slot) starts.push_back(node);
  }
  const auto for_each_step = [&](std::uint32_t node, const auto& step) {
    const Vec3d& normal = swatch.cloth.normals[swatch.faces[node]];
    for (const FaceGraph::Joint& joint : graph.joints_of(node)) {
      const double bend = (swatch.cloth.normals[swatch.faces[joint.other]] - normal).norm();
      step(joint.other, bend + 1e-2 * joint.length, node);
    }
  };
  const ShortestPaths paths(graph.size(), starts, for_each_step, is_never_a_goal);
  for (const std::uint32_t node : paths.order) {
    if (owners[node] == no_slot) owners[node] = owners[paths.labels[node]];
  }
  graph.cut_between(owners);
}

}  // namespace kiln::impl
