// The bevel. It works point by point, as Blender's does, and in these words:
//
//   fan      the corners round one old point, with a spoke for each edge that leaves it
//   move     an offset by which the point draws back within some of its faces
//   profile  the arc of new points across a bevelled edge, from the move on one side to the other's
//   rim      all the moves and profiles that take a fan's point's place, in order round it
//   strip    the faces along a bevelled edge, between the profiles at its two ends
//   patch    the faces that close a rim, where strips do not meet edge to edge
//
// The stages, each a file:
//
//   fans      finds the fans of the chosen edges or points, and their moves for a width of 1
//   bands     on a fine mesh, joins the flat faces that the bevel reaches
//   clearing  takes in the points that are still in its way
//   clamp     narrows each fan until no face folds
//   rims      makes the new points, on the curves of rounding.cpp
//   faces     makes the old faces again on those, and the strips and patches between them
//
// The last three write one Edit.

#include "base/options.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/edit/working_copy.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/bevel/bands.hpp"
#include "ops/hard_surface/bevel/clearing.hpp"
#include "ops/hard_surface/bevel/faces.hpp"
#include "ops/surface/face_normals.hpp"
#include "ops/surface/normals.hpp"
#include "ops/topology/outlines.hpp"
#include "ops/topology/welds.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl::bevelling {
namespace {

/// The edges that lie between two different polygons and are sharper than an angle. At 0, that is
/// all of them, flat ones too.
Selected sharp_edges(const Store& store, const Selected& edges, float degrees) {
  const Selected sharp = degrees == 0 ? edges : Selected(EdgesByAngle(store, edges, degrees).sharp);
  return sharp.where([&](std::uint32_t edge) {
    const std::uint32_t twin = opposite_edge(store, edge);
    return twin != no_slot && store.vertex_primitives[twin] != store.vertex_primitives[edge];
  });
}

/// Edges, or with `at_points`, points.
Selected choose(const Store& store, const BevelOptions& options) {
  Selected chosen(store, options.group, options.at_points ? ElementKind::point : ElementKind::edge);
  const float degrees = options.angle_degrees.value_or(Selected::is_unset(options.group) ? 30 : 0);
  if (!options.at_points) return sharp_edges(store, chosen, degrees);
  if (degrees == 0) return chosen;
  // Only the points at which a sharp edge ends.
  const SlotSet leaving = convert(store, chosen.members(), ElementKind::point, ElementKind::vertex);
  const Selected sharp = sharp_edges(
      store, Selected(convert(store, leaving, ElementKind::vertex, ElementKind::edge)), degrees);
  const SlotSet ends = convert(store, sharp.members(), ElementKind::edge, ElementKind::point);
  return chosen.where([&](std::uint32_t point) { return ends.contains(point); });
}

/// Refuses, before any work, positions that are not finite and a result past the limits.
void check_size(const Store& store, const Fans& fans, const BevelOptions& options) {
  const auto segments = static_cast<std::size_t>(options.segments);
  std::size_t vertex_count = store.vertices.slots;
  for (const Fan& fan : fans.all) {
    for (const Spoke& spoke : fan.spokes) require_finite(spoke.direction, "a position");
    const std::size_t profiles = options.at_points ? fan.corners.size() : fan.bevelled_count();
    const bool has_patch = profiles > 2;  // Which grows with the square of the segments.
    vertex_count += profiles * segments * (has_patch ? segments : 2);
  }
  check_slot_count(store.limits, Domain::vertex, vertex_count);
}

/// The edges or points to be bevelled, as the mesh round them is changed to make room.
class Subject {
 public:
  Subject(const Store& store, const BevelOptions& options)
      : store_(store), options_(options), chosen_(choose(store, options)) {}

  Selected edges() const { return options_.at_points ? Selected() : chosen_; }
  Fans fans() const {
    return options_.at_points ? fans_for_points(store_, chosen_, options_.width)
                              : fans_for_edges(store_, chosen_, options_.width);
  }

  /// `change` returns the points that it welded. Vertices move, so edges are followed by their
  /// points.
  void follow(const std::function<Welds()>& change) {
    Links ends;
    for (const std::uint32_t edge : edges())
      ends.push_back({store_.vertex_points[edge], edge_end(store_, edge)});
    const Welds welds = change();
    const auto survivor = [&](std::uint32_t point) {
      return welds.contains(point) ? welds.at(point) : point;
    };
    SlotSet found;
    for (const Link& link : ends) {
      for_each_edge_between(
          store_, survivor(link.from), survivor(link.to),
          [&](std::uint32_t edge) { found.set(edge, opposite_edge(store_, edge) != no_slot); });
    }
    chosen_ = options_.at_points ? still_there(store_.points, chosen_) : Selected(std::move(found));
  }

 private:
  const Store& store_;
  const BevelOptions& options_;
  Selected chosen_;
};

/// Joins the bands and takes in the obstacles. Returns the fans as they then are, which refer to
/// `bands`.
Fans make_room(Store& store, Subject& subject, std::vector<Band>& bands,
               const BevelOptions& options) {
  const Store original = store;
  const Fans at_first = options.at_points ? subject.fans() : Fans();
  subject.follow([&] {
    bands = repave_bands(store, bands);
    return Welds();
  });
  for (;;) {
    report(options.progress, 0.1F);
    Fans fans = subject.fans();
    if (options.at_points) keep_corner_cuts(fans, at_first);
    for (Band& band : bands) {
      std::erase_if(band, [&](std::uint32_t face) { return !store.primitives.is_alive(face); });
      for (const std::uint32_t face : band) fans.bands[face] = band;
    }
    const std::vector<Obstacle> obstacles = find_obstacles(store, original, fans, subject.edges());
    if (obstacles.empty()) return fans;
    subject.follow([&] { return clear_obstacles(store, obstacles); });
  }
}

Made bevel_fans(Store& store, Fans& fans, std::vector<Band> bands, const BevelOptions& options) {
  report(options.progress, 0.15F);
  clamp_widths(store, fans);

  const Selected old_points = points_of(store, fans.faces);
  const auto [edit, old_faces] = plan_faces(store, fans, options);
  const Added added = apply(store, edit);
  remove_if_unused(store, old_points);
  std::erase_if(bands, [](const Band& band) { return band.size() < 2; });
  if (!bands.empty()) {
    std::map<std::uint32_t, std::uint32_t> remade;
    for (std::size_t i = 0; i < old_faces; ++i)
      remade[edit.primitives.sources[i]] = added.primitives[i].slot;
    for (Band& band : bands) {
      for (std::uint32_t& face : band) face = remade.contains(face) ? remade[face] : face;
      std::erase_if(band, [&](std::uint32_t face) { return !store.primitives.is_alive(face); });
    }
    repave_bands(store, bands);
  }
  // The old faces come first, made again. Only the strips and patches after them count as new.
  const Made made{added.points, {added.primitives[old_faces], added.primitives.size() - old_faces}};

  SlotSet reshaped = points_of(store, Selected(slots_of(made.primitives))).members();
  reshaped.unite(slots_of(made.points));
  const Selected points(std::move(reshaped));
  if (options.weighted_normals || (has_normals(store) && !options.plain_normals)) {
    shade_across(store, points, slots_of(made.primitives));
  } else {
    surface_changed(store, Change::reshaped, points);
  }
  name_group(store.primitives, options.new_group, slots_of(made.primitives));
  return made;
}

/// The faces round some fans as far as a bevel is likely to reach, or nothing if those are many.
std::optional<Selected> faces_in_reach(const Store& store, const Fans& fans, float width) {
  Eigen::AlignedBox3d reach;
  for (const Fan& fan : fans.all) reach.extend(fan.centre);
  const auto is_in_reach = [&](std::uint32_t point) {
    return reach.exteriorDistance(store.positions()[point].cast<double>()) <= 3.0 * width;
  };
  SlotSet faces = fans.faces.members();
  std::size_t count = fans.faces.size();
  for (Selected front = fans.faces; !front.empty(); faces.unite(front.members())) {
    if (!WorkingCopy::pays(store, count)) return std::nullopt;
    front = primitives_on(store, points_of(store, front).where(is_in_reach))
                .where([&](std::uint32_t face) { return !faces.contains(face); });
    count += front.size();
  }
  return with_neighbours(store, Selected(std::move(faces)), 3);
}

/// Making room takes several edits, which must fail as one. A copy of the faces in reach is far
/// cheaper for that than a copy of a large mesh. Nothing, if the bevel turns out to reach farther.
std::optional<Made> bevel_locally(Store& store, const Subject& subject, const Fans& fans,
                                  const BevelOptions& options) {
  std::optional<Selected> faces = faces_in_reach(store, fans, options.width);
  if (!faces) return std::nullopt;
  WorkingCopy copy(store, std::move(*faces));
  std::vector<PointId> points;
  std::vector<VertexId> edges;
  points.reserve(fans.all.size());
  for (const Fan& fan : fans.all) points.push_back(copy.point_for(fan.point));
  for (const std::uint32_t edge : subject.edges()) edges.push_back(copy.vertex_for(edge));

  BevelOptions own = options;
  own.group = options.at_points ? Selection(points) : Selection(edges);
  own.angle_degrees = 0;
  own.new_group.clear();
  own.progress = part_of(options.progress, 0, 0);
  const Made made = bevel(copy.detail(), own);
  const std::optional<Added> added = copy.put_back({made.points, made.primitives});
  if (!added) return std::nullopt;
  name_group(store.primitives, options.new_group, slots_of(added->primitives));
  return Made{added->points, added->primitives};
}

}  // namespace
}  // namespace impl::bevelling

void BevelOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Edges, or with --at-points, points");
  list.flag(at_points, "at-points", "Cut off corners, and leave the edges sharp");
  list.add(angle_degrees, "angle", "DEGREES",
           "Only edges sharper than this; 30 without a group, else 0", up_to_180);
  list.add(width, "width", "D", "How far each face draws back, at most", above_zero);
  list.add(segments, "segments", "N", "Faces across the bevel", {.range = {1, 64}});
  list.add(roundness, "roundness", "R", "From a flat chamfer to an arc", zero_to_one);
  list.flag(weighted_normals, "weighted-normals", "Add normals if there are none");
  list.flag(plain_normals, "plain-normals",
            "Recompute normals as other steps do, which bends the shading of the old faces");
  list_new_group(list, new_group, "A group for the bevels");
  list.require(!weighted_normals || !plain_normals,
               "weighted-normals and plain-normals exclude each other");
}

Made bevel(Detail& detail, const BevelOptions& options) {
  using namespace impl;
  using namespace bevelling;
  check_options(options);
  Store& store = store_of(detail);
  if (options.weighted_normals) check_normals(store);

  Subject subject(store, options);
  Fans fans = subject.fans();
  check_size(store, fans, options);
  std::vector<Band> bands = find_bands(store, fans, subject.edges());
  if (bands.empty() && find_obstacles(store, store, fans, subject.edges()).empty())
    return bevel_fans(store, fans, {}, options);
  if (const std::optional<Made> made = bevel_locally(store, subject, fans, options)) return *made;
  return all_or_nothing(store, [&] {
    fans = make_room(store, subject, bands, options);
    return bevel_fans(store, fans, bands, options);
  });
}

}  // namespace kiln
