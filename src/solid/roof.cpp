// A hip roof is the straight skeleton of its footprint, with time as height. A gable is an edge
// that does not move. An overhang is the skeleton of the outside, whose faces are the soffit, and
// whose front is the eaves.

#include <map>

#include <kiln/solid/outlines.hpp>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/model/flat_region.hpp"
#include "ops/topology/replace_faces.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "spatial/crossings.hpp"

namespace kiln {
namespace impl {
namespace {

/// The sets of polygons that share edges.
std::vector<std::vector<std::uint32_t>> footprints_of(const Store& store,
                                                      const Selected& polygons) {
  DisjointSets joined(polygons.size());
  for (std::uint32_t i = 0; i < polygons.size(); ++i) {
    for (std::uint32_t edge = store.corners[polygons[i]].first;
         edge < store.corners[polygons[i]].end(); ++edge) {
      for_each_twin(store, edge, [&](std::uint32_t twin) {
        if (polygons.contains(store.vertex_primitives[twin]))
          joined.join(i, polygons.index_of(store.vertex_primitives[twin]));
      });
    }
  }
  std::map<std::uint32_t, std::vector<std::uint32_t>> sets;
  for (std::uint32_t i = 0; i < polygons.size(); ++i) sets[joined.find(i)].push_back(polygons[i]);
  std::vector<std::vector<std::uint32_t>> footprints;
  footprints.reserve(sets.size());
  for (auto& entry : sets) footprints.push_back(std::move(entry.second));
  return footprints;
}

FlatRegion checked_region(const Store& store, std::span<const std::uint32_t> faces) {
  std::optional<FlatRegion> region = FlatRegion::of(store, faces);
  if (!region)
    fail(ErrorCode::invalid_argument,
         "polygon {} and those joined to it are no flat footprint; --group picks one", faces[0]);
  const PlaneRegion& outline = region->outline;
  std::vector<std::array<Vec2, 2>> edges;
  edges.reserve(outline.edges.size());
  for (const Link& edge : outline.edges)
    edges.push_back(
        {outline.places[edge.from].cast<float>(), outline.places[edge.to].cast<float>()});
  BoxSweep sweep;
  if (!crossings(edges, sweep).empty())
    fail(ErrorCode::invalid_argument, "the footprint of polygon {} crosses itself", faces[0]);
  return std::move(*region);
}

/// The new faces of all the roofs.
struct Roofing {
  enum class Kind : std::uint8_t { slope, gable, level };

  EditBuilder builder;
  std::vector<Kind> kinds{};
  std::vector<Vec2> uvs{};  // By corner.
};

class RoofMaker {
 public:
  RoofMaker(const Store& store, std::span<const std::uint32_t> faces, const RoofOptions& options,
            Roofing& roofing)
      : store_(store),
        region_(checked_region(store, faces)),
        sampler_(store, region_, faces),
        options_(options),
        roofing_(roofing),
        rise_(std::tan(radians(options.pitch_degrees))) {}

  void run(const Selected& gables, const Progress& progress) {
    Eaves eaves{region_.outline, region_.outline_points};
    if (options_.overhang > 0) eaves = add_soffit(eaves);
    PlaneRegion& plan = eaves.plan;
    Eigen::AlignedBox2d bounds;
    for (const Vec2d& place : plan.places) bounds.extend(place);
    for (const Link& edge : plan.edges) plan.speeds.push_back(gables.contains(edge.tag) ? 0 : 1);

    const double endless = 4 * bounds.diagonal().norm();
    const Skeleton skeleton = straight_skeleton(
        plan, options_.height ? std::min(*options_.height / rise_, endless) : endless, progress);
    if (!skeleton.front.empty() && !options_.height)
      fail(ErrorCode::invalid_argument,
           "the roof never closes; it needs a --height, or fewer gables");
    open(skeleton, eaves.points, rise_);
    for (std::size_t i = 0; i < plan.edges.size(); ++i) {
      const Link& edge = plan.edges[i];
      const Vec2d way = (plan.places[edge.to] - plan.places[edge.from]).normalized();
      const bool is_gable = plan.speeds[i] == 0;
      const double slant = is_gable ? rise_ : std::hypot(1, rise_);
      add_faces(skeleton.swept[i], edge.tag, is_gable ? Roofing::Kind::gable : Roofing::Kind::slope,
                [&](const Skeleton::Node& node) {
                  return Vec2d(way.dot(node.place - plan.places[edge.from]), slant * node.time);
                });
    }
    add_faces(skeleton.front, plan.edges[0].tag, Roofing::Kind::level,
              [](const Skeleton::Node& node) { return node.place; });
  }

 private:
  struct Eaves {
    PlaneRegion plan;                   // Each edge is tagged with the footprint's that it is of.
    std::vector<std::uint32_t> points;  // By place.
  };

  Eaves add_soffit(const Eaves& walls) {
    PlaneRegion outside = walls.plan;
    for (Link& edge : outside.edges) std::swap(edge.from, edge.to);
    Skeleton skeleton = straight_skeleton(outside, options_.overhang);
    open(skeleton, walls.points, 0);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> owners;
    for (std::size_t i = 0; i < outside.edges.size(); ++i) {
      for (Outline& loop : skeleton.swept[i]) {
        for (std::size_t k = 0; k < loop.size(); ++k)
          owners[{loop[k], loop[(k + 1) % loop.size()]}] = outside.edges[i].tag;
        std::ranges::reverse(loop);  // To face down.
      }
      add_faces(skeleton.swept[i], outside.edges[i].tag, Roofing::Kind::level,
                [](const Skeleton::Node& node) { return node.place; });
    }

    Eaves eaves{{.tolerance = outside.tolerance}};
    std::map<std::uint32_t, std::uint32_t> numbers;  // By node.
    const auto number_of = [&](std::uint32_t node) {
      const auto [entry, is_new] = numbers.try_emplace(node, numbers.size());
      if (is_new) {
        eaves.plan.places.push_back(skeleton.nodes[node].place);
        eaves.points.push_back(point_at(node));
      }
      return entry->second;
    };
    for (const Outline& loop : skeleton.front) {
      for (std::size_t k = 0; k < loop.size(); ++k) {
        const std::uint32_t next = loop[(k + 1) % loop.size()];
        const auto owner = owners.find({next, loop[k]});
        eaves.plan.edges.push_back({number_of(next), number_of(loop[k]),
                                    owner == owners.end() ? outside.edges[0].tag : owner->second});
      }
    }
    return eaves;
  }

  /// Turns to the nodes of a skeleton, of which the first have points already.
  void open(const Skeleton& skeleton, std::vector<std::uint32_t> points, double rise) {
    nodes_ = skeleton.nodes;
    points_ = std::move(points);
    points_.resize(nodes_.size(), no_slot);
    samples_.clear();
    for (const Skeleton::Node& node : nodes_) {
      samples_.emplace_back(sampler_.at(node.place)).position =
          region_.position_at(node.place, rise * node.time);
    }
  }

  std::uint32_t point_at(std::uint32_t node) {
    if (points_[node] == no_slot)
      points_[node] = roofing_.builder.add_point_like(samples_[node].position.cast<float>(),
                                                      samples_[node].vertices);
    return points_[node];
  }

  template <class UvOf>
  void add_faces(const std::vector<Outline>& loops, std::uint32_t edge, Roofing::Kind kind,
                 const UvOf& uv_of) {
    const auto position = [&](std::uint32_t node) -> Vec3 {
      return samples_[node].position.cast<float>();
    };
    for (const Outline& outline : simple_polygons(loops, position)) {
      for (const std::uint32_t node : outline) {
        roofing_.builder.add_corner(point_at(node), samples_[node].vertices);
        roofing_.uvs.emplace_back(uv_of(nodes_[node]).template cast<float>());
      }
      roofing_.builder.end_primitive(store_.vertex_primitives[edge]);
      roofing_.kinds.push_back(kind);
    }
  }

  const Store& store_;
  FlatRegion region_;
  RegionSampler sampler_;
  const RoofOptions& options_;
  Roofing& roofing_;
  double rise_;
  // By node of the present skeleton:
  std::vector<Skeleton::Node> nodes_;
  std::vector<std::uint32_t> points_;
  std::vector<RegionSampler::Sample> samples_;
};

}  // namespace
}  // namespace impl

void RoofOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "The footprint: flat polygons");
  list.add(pitch_degrees, "pitch", "DEGREES", "Of the slopes",
           {.range = Range::strictly_between(0, 90)});
  list.add(gable, "gable", "PATTERN", "Edges that rise straight up",
           {.syntax = OptionSyntax::selection});
  list.add(overhang, "overhang", "D", "How far the eaves reach out", from_zero);
  list.add(height, "height", "H", "At which it is cut flat", above_zero);
  list_new_group(list, new_group, "A group for the slopes");
  list.add(gable_group, "gable-group", "NAME", "A group for the gables");
}

Made roof(Detail& detail, const RoofOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected polygons = select_polygons(store, options.group);
  if (polygons.empty()) return {};
  const Selected gables = Selected::is_unset(options.gable)
                              ? Selected()
                              : Selected(store, options.gable, ElementKind::edge);
  check_uvs(store);
  Roofing roofing{EditBuilder(store)};
  const auto footprints = footprints_of(store, polygons);
  for (std::size_t i = 0; i < footprints.size(); ++i)
    RoofMaker(store, footprints[i], options, roofing)
        .run(gables, nth_part_of(options.progress, i, footprints.size()));
  report(options.progress, 1);

  return all_or_nothing(store, [&] {
    const Made made = replace_faces(store, std::move(roofing.builder.edit), polygons, "");
    if (made.primitives.empty()) return made;
    uvs_from(store, store.corners[made.primitives[0].slot].first).set(0, roofing.uvs);
    shade_flat(store, Selected(slots_of(made.primitives)));
    std::array<SlotSet, 3> by_kind;
    for (std::size_t i = 0; i < roofing.kinds.size(); ++i)
      by_kind[static_cast<std::size_t>(roofing.kinds[i])].set(made.primitives[i].slot, true);
    name_group(store.primitives, options.new_group, std::move(by_kind[0]));
    name_group(store.primitives, options.gable_group, std::move(by_kind[1]));
    return made;
  });
}

}  // namespace kiln
