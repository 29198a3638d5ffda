// Makes room for a bevel on a flat surface that is divided more finely than the bevel is wide.
//
// A band is the faces of one flat region that the bevel reaches. Only its outline matters, so its
// faces are joined, which changes no shape. If it has holes, that takes several polygons. The clamp
// overlooks the edges between those, and they are chosen anew once the outline has drawn back.

#include "ops/hard_surface/bevel/bands.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>

#include "base/disjoint_sets.hpp"
#include "geo/attributes/rows.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/bevel/face_areas.hpp"
#include "ops/topology/repave.hpp"
#include "ops/topology/slivers.hpp"

namespace kiln::impl::bevelling {
namespace {

using Stretch = std::array<Vec3d, 2>;

double distance_to(const Stretch& stretch, const Vec3d& place) {
  const Vec3d along = stretch[1] - stretch[0];
  const double t = along.isZero(0) ? 0 : (place - stretch[0]).dot(along) / along.squaredNorm();
  return (stretch[0] + std::clamp(t, 0.0, 1.0) * along - place).norm();
}

/// For two that do not cross.
double distance_between(const Stretch& a, const Stretch& b) {
  return std::min(
      {distance_to(a, b[0]), distance_to(a, b[1]), distance_to(b, a[0]), distance_to(b, a[1])});
}

Stretch stretch_of(const Store& store, std::uint32_t edge) {
  return {store.vertex_position(edge).cast<double>(),
          store.positions()[edge_end(store, edge)].cast<double>()};
}

/// The face across an edge, if nothing would show that the two had been joined.
std::optional<std::uint32_t> like_neighbour(const Store& store, const FaceAreas& areas,
                                            std::uint32_t edge, const Selected& bevelled) {
  const std::uint32_t twin = opposite_edge(store, edge);
  if (twin == no_slot || bevelled.contains(edge)) return std::nullopt;
  const std::uint32_t own = store.vertex_primitives[edge];
  const std::uint32_t other = store.vertex_primitives[twin];
  const bool is_flat = areas.of(own).normalized().dot(areas.of(other).normalized()) > 1 - 1e-6;
  const bool is_alike = own != other && is_flat &&
                        compare_rows(store.primitives, own, other) == 0 &&
                        corners_agree(store, edge, store.corners[other].next(twin)) &&
                        corners_agree(store, twin, store.corners[own].next(edge));
  return is_alike ? std::optional(other) : std::nullopt;
}

/// A bevelled edge or a fan's point, and how far from it the bevel may take up the surface.
struct Reach {
  Stretch from;
  double radius;
  std::uint32_t face;
};

std::vector<Reach> list_reaches(const Store& store, const Fans& fans) {
  constexpr double margin = 1.1;
  std::vector<Reach> reaches;
  for (const Fan& fan : fans.all) {
    for (std::size_t i = 0; i < fan.corners.size(); ++i) {
      const std::uint32_t face = store.vertex_primitives[fan.corners[i]];
      const double move = std::max(fan.moves[fan.spokes[i].after].norm(),
                                   fan.moves[fan.spoke_after(i).before].norm());
      reaches.push_back({{fan.centre, fan.centre}, margin * fan.width * move, face});
      if (fan.spokes[i].is_bevelled)
        reaches.push_back({stretch_of(store, fan.corners[i]), margin * fan.width, face});
    }
  }
  return reaches;
}

/// The pairs of like faces whose edge is within a reach. Reaches spread from face to face, the
/// deepest first, and each face hands on only the few that get to it first.
std::vector<std::array<std::uint32_t, 2>> spread(const Store& store, const FaceAreas& areas,
                                                 const std::vector<Reach>& reaches,
                                                 const Selected& bevelled) {
  constexpr std::size_t most_each = 8;
  using Arrival = std::tuple<double, std::uint32_t,
                             std::size_t>;  // How far past its radius, the face, and the reach.
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> queue;
  for (std::size_t i = 0; i < reaches.size(); ++i) queue.emplace(-unlimited, reaches[i].face, i);

  std::vector<std::array<std::uint32_t, 2>> pairs;
  std::unordered_map<std::uint32_t, std::vector<std::size_t>> arrived;
  // By face: the edges that lead to like faces, and those.
  using Ways = std::vector<std::array<std::uint32_t, 2>>;
  std::unordered_map<std::uint32_t, Ways> ways;
  const auto ways_from = [&](std::uint32_t face) -> const Ways& {
    const auto [entry, is_new] = ways.try_emplace(face);
    const Corners run = store.corners[face];
    for (std::uint32_t edge = run.first; is_new && edge < run.end(); ++edge) {
      if (const std::optional<std::uint32_t> other = like_neighbour(store, areas, edge, bevelled))
        entry->second.push_back({edge, *other});
    }
    return entry->second;
  };
  while (!queue.empty()) {
    const auto [depth, face, number] = queue.top();
    queue.pop();
    std::vector<std::size_t>& known = arrived[face];
    if (depth != -unlimited) {
      if (known.size() >= most_each || std::ranges::count(known, number) > 0) continue;
      known.push_back(number);
    }
    for (const auto& [edge, other] : ways_from(face)) {
      const double past =
          distance_between(reaches[number].from, stretch_of(store, edge)) - reaches[number].radius;
      if (!(past < 0)) continue;
      pairs.push_back({face, other});
      queue.emplace(past, other, number);
    }
  }
  return pairs;
}

}  // namespace

std::vector<Band> find_bands(const Store& store, const Fans& fans, const Selected& bevelled) {
  const FaceAreas areas(store);
  const Selected candidates = fans.faces.where([&](std::uint32_t face) {
    for (std::uint32_t edge = store.corners[face].first; edge < store.corners[face].end(); ++edge) {
      if (like_neighbour(store, areas, edge, bevelled)) return true;
    }
    return false;
  });
  const Selected folding = candidates.empty() ? Selected() : folding_faces(store, fans, candidates);
  if (folding.empty()) return {};

  std::vector<Reach> reaches = list_reaches(store, fans);
  std::erase_if(reaches, [&](const Reach& reach) { return !candidates.contains(reach.face); });
  const auto pairs = spread(store, areas, reaches, bevelled);
  SlotSet members;
  for (const auto& pair : pairs) {
    for (const std::uint32_t face : pair) members.set(face, true);
  }
  const Selected faces(std::move(members));
  DisjointSets sets(faces.size());
  for (const auto& [a, b] : pairs) sets.join(faces.index_of(a), faces.index_of(b));

  std::map<std::uint32_t, Band> by_first;
  for (std::uint32_t i = 0; i < faces.size(); ++i) by_first[sets.find(i)].push_back(faces[i]);
  std::vector<Band> bands;
  for (auto& [first, band] : by_first) {
    if (std::ranges::any_of(band, [&](std::uint32_t face) { return folding.contains(face); }))
      bands.push_back(std::move(band));
  }
  return bands;
}

std::vector<Band> repave_bands(Store& store, const std::vector<Band>& bands) {
  const auto is_straight = [&](std::uint32_t before, std::uint32_t point, std::uint32_t after) {
    const Vec3* places = store.positions();
    const double miss = distance_to({places[before].cast<double>(), places[after].cast<double>()},
                                    places[point].cast<double>());
    return miss <= precision_of(Box3(places[before]).extend(places[after])).maxCoeff();
  };
  EditBuilder builder(store);
  std::vector<std::size_t> ends;
  SlotSet old_faces;
  for (const Band& band : bands) {
    repave(store, band, builder, is_straight);
    ends.push_back(builder.edit.corners.size());
    for (const std::uint32_t face : band) old_faces.set(face, true);
  }
  const Selected old_points = points_of(store, Selected(std::move(old_faces)));
  const Added added = apply(store, builder.edit);
  remove_if_unused(store, old_points);

  std::vector<Band> paved(bands.size());
  for (std::size_t band = 0, i = 0; band < bands.size(); ++band) {
    for (; i < ends[band]; ++i) paved[band].push_back(added.primitives[i].slot);
  }
  return paved;
}

}  // namespace kiln::impl::bevelling
