// Makes room for a bevel on a curved surface that is divided more finely than the bevel is wide.
//
// A point that the bevel would overrun, and that is no feature of the shape, is collapsed into a
// neighbour farther out, so that the bevel's edges reach one face farther. The part of the surface
// that this flattens is the part that the bevel replaces. A point in a straight run of edges that a
// mitre would pass is collapsed into the mitre's corner.

#include "ops/hard_surface/bevel/clearing.hpp"

#include <set>
#include <tuple>

#include "geo/attributes/rows.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/bevel/face_areas.hpp"

namespace kiln::impl::bevelling {
namespace {

Vec3d place_of(const Store& store, std::uint32_t point) {
  return store.positions()[point].cast<double>();
}

/// The corner on `point` in the face that has `edge`, which starts or ends there.
std::uint32_t corner_on(const Store& store, std::uint32_t edge, std::uint32_t point) {
  return store.vertex_points[edge] == point ? edge : store.corners_around(edge).next(edge);
}

/// The host's corner whose values a corner on the obstacle takes: the one that is on its side of
/// any seam. If a seam lies across the way there is none, and it keeps its own.
std::uint32_t heir_of(const Store& store, const Obstacle& obstacle, std::uint32_t vertex) {
  std::uint32_t heir = no_slot;
  for_each_edge_between(store, obstacle.point, obstacle.host, [&](std::uint32_t edge) {
    if (corners_agree(store, vertex, corner_on(store, edge, obstacle.point)))
      heir = std::min(heir, corner_on(store, edge, obstacle.host));
  });
  return heir;
}

/// Tells which edges of a Store are creases.
class Creases {
 public:
  explicit Creases(const Store& store) : store_(store), areas_(store) {}

  bool has(std::uint32_t edge) const {
    const auto normal = [&](std::uint32_t each) {
      return areas_.of(store_.vertex_primitives[each]).normalized().eval();
    };
    const std::uint32_t twin = opposite_edge(store_, edge);
    return twin != no_slot && normal(edge).dot(normal(twin)) < std::cos(radians(30));
  }

  bool has_any_from(std::uint32_t point) const {
    bool found = false;
    store_.adjacency().for_each(point, [&](std::uint32_t edge) { found = found || has(edge); });
    return found;
  }

 private:
  const Store& store_;
  FaceAreas areas_;
};

/// Whether the point is on no feature, or on one that runs straight through it to the host.
bool can_slide(const Store& store, const Creases& creases, const Creases& old_creases,
               const Obstacle& obstacle, const Selected& bevelled) {
  // Collapses leave slender faces, whose angles are no features.
  const bool was_on_crease = old_creases.has_any_from(obstacle.point);

  const Vec3d here = place_of(store, obstacle.point);
  const Vec3d way = (place_of(store, obstacle.host) - here).normalized();
  std::set<std::uint32_t> features;  // The far points of edges that are open, sharp or bevelled.
  bool is_on_curve = false;
  store.adjacency().for_each(obstacle.point, [&](std::uint32_t vertex) {
    const Corners run = store.corners_around(vertex);
    is_on_curve = is_on_curve || run.open;
    if (run.open) return;
    for (const std::uint32_t edge : {vertex, run.previous(vertex)}) {
      if (opposite_edge(store, edge) == no_slot || bevelled.contains(edge) ||
          (was_on_crease && creases.has(edge)))
        features.insert(edge == vertex ? edge_end(store, edge) : store.vertex_points[edge]);
    }
  });
  if (is_on_curve || features.empty()) return !is_on_curve;
  if (features.size() != 2 || features.erase(obstacle.host) == 0) return false;
  return (here - place_of(store, *features.begin())).normalized().dot(way) > std::cos(radians(3));
}

bool is_in_fan(const Store& store, const Fans& fans, std::uint32_t point) {
  return fans.seats.contains(store.adjacency().first(point));
}

/// Whether the collapse turns no face over, and pinches the surface nowhere.
bool keeps_faces_sound(const Store& store, const Obstacle& obstacle) {
  bool is_sound = true;
  store.adjacency().for_each(obstacle.point, [&](std::uint32_t vertex) {
    const std::uint32_t face = store.vertex_primitives[vertex];
    const Corners run = store.corners[face];
    const auto points = store.points_of(face);
    const std::uint32_t after = edge_end(store, vertex);
    const bool has_edge =
        after == obstacle.host || store.vertex_points[run.previous(vertex)] == obstacle.host;
    if (has_edge && run.count() == 3) return;  // It vanishes.
    const Vec3d before = store.area_vector(face);
    const Vec3d moved = polygon_normal(points.size(), [&](std::size_t i) {
      return place_of(store, points[i] == obstacle.point ? obstacle.host : points[i]);
    });
    if (moved.dot(before) <=
        std::max(0.5 * moved.norm() * before.norm(), 1e-3 * before.squaredNorm()))
      is_sound = false;
    if (!has_edge && std::ranges::count(points, obstacle.host) > 0) is_sound = false;

    // A neighbour of both must be the tip of a triangle on the edge between them.
    if (after == obstacle.host) return;
    bool is_common = false;
    bool is_tip = false;
    for_each_edge_between(store, after, obstacle.host, [&](std::uint32_t edge) {
      const auto others = store.points_of(store.vertex_primitives[edge]);
      is_common = true;
      is_tip = is_tip || (others.size() == 3 && std::ranges::count(others, obstacle.point) > 0);
    });
    if (is_common && !is_tip) is_sound = false;
  });
  return is_sound;
}

/// Gathers collapses that do not touch one another's faces.
class ObstacleFinder {
 public:
  ObstacleFinder(const Store& store, const Store& original, const Fans& fans,
                 const Selected& bevelled)
      : store_(store), creases_(store), old_creases_(original), fans_(fans), bevelled_(bevelled) {}

  std::vector<Obstacle> run() && {
    // Points that a mitre passes go first, so that its corner takes in what is behind them.
    for (const Fan& fan : fans_.all) try_mitre(fan);
    if (!found_.empty()) return std::move(found_);

    const Selected folding = folding_faces(store_, fans_, fans_.faces);
    std::vector<Choice> choices;
    for (const std::uint32_t face : folding) list_choices(face, choices);
    std::ranges::sort(choices, {}, &Choice::rank);
    for (const Choice& choice : choices) try_collapse(choice.obstacle);
    return std::move(found_);
  }

 private:
  struct Choice {
    /// The better is the less.
    std::tuple<double, double, std::uint32_t, std::uint32_t> rank() const {
      return {depth, turn, obstacle.point, obstacle.host};
    }

    double depth;  // How far the point is from the bevel, in widths.
    double turn;   // How far its way is from the bevel's own, as a negative cosine.
    Obstacle obstacle;
  };

  void try_mitre(const Fan& fan) {
    const auto try_edge = [&](std::uint32_t edge, std::uint32_t point, std::size_t move) {
      const Vec3d along = place_of(store_, point) - fan.centre;
      const bool keeps_a_tenth =
          fan.width * fan.moves[move].dot(along) <= 0.9 * along.squaredNorm();
      if (!keeps_a_tenth && (bevelled_.contains(edge) || !is_in_fan(store_, fans_, point)) &&
          is_on_line(point))
        try_collapse({point, fan.point});
    };
    for (std::size_t i = 0; i < fan.corners.size(); ++i) {
      const std::uint32_t leaving = fan.corners[i];
      const std::uint32_t arriving = store_.corners_around(leaving).previous(leaving);
      try_edge(leaving, edge_end(store_, leaving), fan.spokes[i].after);
      try_edge(arriving, store_.vertex_points[arriving], fan.spoke_after(i).before);
    }
  }

  /// Whether a point is on the bevel, or only on the edge between two faces.
  bool is_on_line(std::uint32_t point) const {
    int faces = 0;
    store_.adjacency().for_each(point, [&](std::uint32_t) { ++faces; });
    return faces <= 2 || is_in_fan(store_, fans_, point);
  }

  /// Each corner of a face that folds may give way to a neighbour that is no nearer to the bevel.
  /// Going outward, no point is ever hemmed in.
  void list_choices(std::uint32_t face, std::vector<Choice>& choices) const {
    const Corners run = store_.corners[face];
    std::vector<Fans::Seat> seats;
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      if (fans_.seats.contains(vertex)) seats.push_back(fans_.seats.at(vertex));
    }
    for (const std::uint32_t point : store_.points_of(face)) {
      if (is_in_fan(store_, fans_, point)) continue;
      const Vec3d place = place_of(store_, point);
      const auto [number, corner] = std::ranges::min(seats, {}, [&](const Fans::Seat& seat) {
        return (fans_.all[seat.fan].centre - place).squaredNorm();
      });
      const Fan& fan = fans_.all[number];
      const Vec3d outward =
          (fan.moves[fan.spokes[corner].after] + fan.moves[fan.spoke_after(corner).before])
              .normalized();
      const double depth = outward.dot(place - fan.centre) / fan.width;
      constexpr double deepest = 2;  // The surface beyond keeps its shape.
      if (!(depth <= deepest)) continue;
      store_.adjacency().for_each(point, [&](std::uint32_t vertex) {
        if (store_.corners_around(vertex).open) return;
        const std::uint32_t other = edge_end(store_, vertex);
        const double cosine = outward.dot((place_of(store_, other) - place).normalized());
        if (cosine > -0.3 && !is_in_fan(store_, fans_, other))
          choices.push_back({depth, -cosine, {point, other}});
      });
    }
  }

  void try_collapse(const Obstacle& obstacle) {
    bool is_free = true;
    store_.adjacency().for_each(obstacle.point, [&](std::uint32_t vertex) {
      is_free = is_free && !is_busy_.contains(store_.vertex_primitives[vertex]);
    });
    if (!is_free || !can_slide(store_, creases_, old_creases_, obstacle, bevelled_) ||
        !keeps_faces_sound(store_, obstacle))
      return;
    store_.adjacency().for_each(obstacle.point, [&](std::uint32_t vertex) {
      is_busy_.set(store_.vertex_primitives[vertex], true);
    });
    found_.push_back(obstacle);
  }

  const Store& store_;
  Creases creases_;
  Creases old_creases_;
  const Fans& fans_;
  const Selected& bevelled_;
  std::vector<Obstacle> found_;
  SlotSet is_busy_;  // The faces that those change.
};

}  // namespace

std::vector<Obstacle> find_obstacles(const Store& store, const Store& original, const Fans& fans,
                                     const Selected& bevelled) {
  return ObstacleFinder(store, original, fans, bevelled).run();
}

Welds clear_obstacles(Store& store, const std::vector<Obstacle>& obstacles) {
  Welds welds;
  store.own_vertex_rows(store.vertices.slots);
  for (const Obstacle& obstacle : obstacles) {
    welds[obstacle.point] = obstacle.host;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> heirs;
    store.adjacency().for_each(obstacle.point, [&](std::uint32_t vertex) {
      heirs.emplace_back(vertex, heir_of(store, obstacle, vertex));
    });
    for (const auto& [vertex, heir] : heirs) {
      if (heir != no_slot) blend_row(store.vertices, vertex, {heir, heir}, 0);
    }
  }

  const ListedWelds listed(welds);
  merge_points(store, listed.doomed, listed.targets);
  return welds;
}

}  // namespace kiln::impl::bevelling
