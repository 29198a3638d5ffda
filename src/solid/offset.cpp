// Clipper does the work in the plane, in whole numbers. Here the outlines are taken there and back.

#include <map>
#include <set>

#include <clipper.hpp>

#include <kiln/solid/outlines.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/select/queries.hpp"
#include "ops/attributes/nearest.hpp"
#include "ops/topology/outlines.hpp"
#include "ops/topology/replace_faces.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/upkeep/fresh_values.hpp"

namespace kiln {
namespace impl {
namespace {

/// That of the polygons; or for polylines alone that of their plane, if they lie in one.
Vec3d normal_of_outlines(const Store& store, const Selected& primitives, const Box3d& bounds) {
  Vec3d sum = Vec3d::Zero();
  for (const std::uint32_t primitive : primitives) {
    const Vec3d area = store.corners[primitive].open ? Vec3d::Zero() : store.area_vector(primitive);
    sum += area.dot(sum) < 0 ? -area : area;
  }
  if (!sum.isZero(0)) return sum.normalized();

  // Three points that span them give the plane.
  const Selected points = points_of(store, primitives);
  const auto from_first = [&](std::uint32_t point) -> Vec3d {
    return (store.positions()[point] - store.positions()[points[0]]).cast<double>();
  };
  const Vec3d way = from_first(std::ranges::max(points, {}, [&](std::uint32_t i) {
                      return from_first(i).norm();
                    })).normalized();
  const Vec3d across = way.cross(from_first(std::ranges::max(
      points, {}, [&](std::uint32_t i) { return way.cross(from_first(i)).norm(); })));
  const double tolerance = 1e-5 * bounds.diagonal().norm() + 1e-6 * bounds.center().norm();
  const auto is_in_plane = [&](std::uint32_t i) {
    return std::abs(across.normalized().dot(from_first(i))) <= tolerance;
  };
  if (across.norm() <= 10 * tolerance || !std::ranges::all_of(points, is_in_plane))
    return Vec3d::UnitY();
  return (across.dot(Vec3d(1e-3, 1, 1e-2)) < 0 ? -across : across).normalized();
}

class OutlinePlane {
 public:
  OutlinePlane(const Box3d& bounds, const Vec3d& normal, double distance)
      : origin_(bounds.center()) {
    axes_ << normal.unitOrthogonal(), normal.cross(normal.unitOrthogonal()), normal;
    // A power of two, so that round numbers stay so.
    constexpr int bits = 26;
    scale =
        std::ldexp(1, bits - std::ilogb(bounds.diagonal().norm() + 4 * std::abs(distance) + 1e-30));
  }

  Vec3d local(const Vec3& position) const {
    return axes_.transpose() * (position.cast<double>() - origin_);
  }
  ClipperLib::IntPoint whole(const Vec3& position) const {
    return {std::llround(scale * local(position).x()), std::llround(scale * local(position).y())};
  }
  Vec3 position(const ClipperLib::IntPoint& place, double height) const {
    return (origin_ + axes_ * Vec3d(static_cast<double>(place.X) / scale,
                                    static_cast<double>(place.Y) / scale, height))
        .cast<float>();
  }

  ClipperLib::Path path_of(const Store& store, std::uint32_t primitive) const {
    ClipperLib::Path path;
    for (const std::uint32_t point : store.points_of(primitive))
      path.push_back(whole(store.positions()[point]));
    return path;
  }

  double scale;

 private:
  Vec3d origin_;
  Eigen::Matrix3d axes_;
};

ClipperLib::Paths united(const ClipperLib::Paths& paths) {
  ClipperLib::Clipper clipper;
  clipper.StrictlySimple(true);
  clipper.AddPaths(paths, ClipperLib::ptSubject, true);
  ClipperLib::Paths result;
  clipper.Execute(ClipperLib::ctUnion, result, ClipperLib::pftNonZero);
  return result;
}

/// Paths that wind round each place as these do, without the edges that two of them share.
ClipperLib::Paths without_shared_edges(const ClipperLib::Paths& paths) {
  std::map<std::pair<ClipperLib::cInt, ClipperLib::cInt>, std::uint32_t> numbers;
  ClipperLib::Path places;
  const auto number_of = [&](const ClipperLib::IntPoint& place) {
    const auto [entry, is_new] = numbers.try_emplace({place.X, place.Y}, places.size());
    if (is_new) places.push_back(place);
    return entry->second;
  };
  Links links;
  for (const ClipperLib::Path& path : paths) {
    for (std::size_t i = 0; i < path.size(); ++i)
      links.push_back({number_of(path[i]), number_of(path[(i + 1) % path.size()])});
  }
  ClipperLib::Paths outlines;
  for (const Outline& outline : trace_outlines(std::move(links))) {
    ClipperLib::Path& path = outlines.emplace_back();
    for (const std::uint32_t number : outline) path.push_back(places[number]);
  }
  return outlines;
}

/// Clipper leaves polygons apart that only touch along a slant. Growing them a hair and back joins
/// them.
ClipperLib::Paths joined_polygons(const Store& store, const Selected& primitives,
                                  const OutlinePlane& plane, double hair) {
  ClipperLib::Paths regions;
  for (const std::uint32_t primitive : primitives) {
    if (store.corners[primitive].open) continue;
    ClipperLib::Path& path = regions.emplace_back(plane.path_of(store, primitive));
    if (!ClipperLib::Orientation(path)) ClipperLib::ReversePath(path);
  }
  // Clipper is very slow where many edges meet at a point.
  constexpr std::size_t many_polygons = 256;
  regions = united(regions.size() < many_polygons ? regions : without_shared_edges(regions));
  for (const double distance : {2 * hair, -2 * hair}) {
    constexpr double any_mitre = 100;
    ClipperLib::ClipperOffset offsetter(any_mitre);
    offsetter.AddPaths(regions, ClipperLib::jtMiter, ClipperLib::etClosedPolygon);
    offsetter.Execute(regions, distance);
  }
  ClipperLib::CleanPolygons(regions, 4 * hair);
  return regions;
}

/// Outer loops run counter-clockwise, and holes the other way.
ClipperLib::Paths offset_paths(const Store& store, const Selected& primitives,
                               const OutlinePlane& plane, double tolerance,
                               const OffsetOptions& options) {
  const double distance = options.distance * plane.scale;
  const ClipperLib::JoinType join =
      std::array{ClipperLib::jtMiter, ClipperLib::jtRound,
                 ClipperLib::jtSquare}[static_cast<std::size_t>(options.join)];
  const ClipperLib::EndType end =
      std::array{ClipperLib::etOpenButt, ClipperLib::etOpenRound,
                 ClipperLib::etOpenSquare}[static_cast<std::size_t>(options.join)];
  constexpr double longest_mitre = 4;
  ClipperLib::ClipperOffset offsetter(
      longest_mitre, std::abs(distance) * (1 - std::cos(pi / 4 / options.segments)));

  const ClipperLib::Paths regions =
      joined_polygons(store, primitives, plane, tolerance * plane.scale);
  offsetter.AddPaths(regions, join, ClipperLib::etClosedPolygon);
  for (const std::uint32_t primitive : primitives) {
    if (!store.corners[primitive].open) continue;
    const ClipperLib::Path path = plane.path_of(store, primitive);
    offsetter.AddPath(
        path, join,
        path.size() > 3 && path.front() == path.back() ? ClipperLib::etClosedLine : end);
  }

  ClipperLib::Paths result;
  offsetter.Execute(result, distance);
  ClipperLib::CleanPolygons(result, tolerance * plane.scale);
  return united(result);
}

/// Gives each side a corner abreast of every old point that it runs past, so that it can follow a
/// hill.
void add_corners_abreast(ClipperLib::Paths& paths, const ClipperLib::Path& old, double distance) {
  const auto in_plane = [](const ClipperLib::IntPoint& place) {
    return Vec3d(static_cast<double>(place.X), static_cast<double>(place.Y), 0);
  };
  const double reach = 1.02 * std::abs(distance) + 16;
  std::vector<Box3> boxes;
  boxes.reserve(old.size());
  for (const ClipperLib::IntPoint& place : old)
    boxes.push_back(
        Box3d(in_plane(place).array() - reach, in_plane(place).array() + reach).cast<float>());
  const BoxTree tree(boxes);
  for (ClipperLib::Path& path : paths) {
    ClipperLib::Path finer;
    for (std::size_t i = 0; i < path.size(); ++i) {
      const Vec3d start = in_plane(path[i]);
      const Vec3d way = in_plane(path[(i + 1) % path.size()]) - start;
      std::set<double> shares;
      tree.find_along(start, way, [&](std::uint32_t number) {
        const double share = way.dot(in_plane(old[number]) - start) / way.squaredNorm();
        if ((start + share * way - in_plane(old[number])).norm() < reach) shares.insert(share);
      });
      finer.push_back(path[i]);
      const double least_step = reach / 20 / way.norm();
      double last = 0;
      for (const double share : shares) {
        if (share < last + least_step || share > 1 - least_step) continue;
        last = share;
        finer.emplace_back(std::llround(start.x() + share * way.x()),
                           std::llround(start.y() + share * way.y()));
      }
    }
    path = std::move(finer);
  }
}

/// Whether the points are all at one height.
bool are_level(const Store& store, const Selected& points, const OutlinePlane& plane,
               double tolerance) {
  const auto height = [&](std::uint32_t point) {
    return plane.local(store.positions()[point]).z();
  };
  return std::ranges::all_of(points, [&](std::uint32_t point) {
    return std::abs(height(point) - height(points[0])) <= tolerance;
  });
}

Made offset_store(Store& store, const Selected& primitives, const OffsetOptions& options) {
  const Selected points = points_of(store, primitives);
  for (const std::uint32_t point : points)
    require_finite(store.positions()[point], "a point of an outline");
  const Box3d bounds = bounds_of(store, points);
  const Vec3d normal =
      options.normal ? unit_vector(*options.normal) : normal_of_outlines(store, primitives, bounds);
  const OutlinePlane plane(bounds, normal, options.distance);
  const double tolerance = precision_of(bounds.cast<float>()).maxCoeff();
  const Selected polygons =
      primitives.where([&](std::uint32_t slot) { return !store.corners[slot].open; });
  if (!options.normal && !are_level(store, points_of(store, polygons), plane,
                                    1e-3 * bounds.diagonal().norm() + 4 * tolerance))
    fail(ErrorCode::invalid_argument,
         "the polygons are not in one plane; pick some with --group, or give the --normal to see "
         "them along");
  ClipperLib::Paths paths = offset_paths(store, primitives, plane, tolerance, options);
  if (!are_level(store, points, plane, 4 * tolerance)) {
    ClipperLib::Path old;
    for (const std::uint32_t point : points) old.push_back(plane.whole(store.positions()[point]));
    add_corners_abreast(paths, old, options.distance * plane.scale);
  }
  report(options.progress, 0.5F);

  // The nearest place is sought as it is seen along the normal.
  Store flat = store;
  Vec3* flat_positions = edit_positions(flat, points);
  for (const std::uint32_t point : points)
    flat_positions[point] = plane.position(plane.whole(flat_positions[point]), 0);
  const NearestFinder finder(flat, primitives.members());

  EditBuilder builder(store);
  std::vector<Blended> sources;
  std::vector<Vec3> seen;
  std::vector<Outline> loops;
  for (const ClipperLib::Path& path : paths) {
    Outline& loop = loops.emplace_back();
    for (const ClipperLib::IntPoint& place : path) {
      const auto nearest = finder.find(seen.emplace_back(plane.position(place, 0)), unlimited);
      if (!nearest)
        fail(ErrorCode::invalid_argument, "the distance takes the outline past the largest number");
      const auto [a, b, c] = finder.part(nearest->part).vertices;
      const Blended& own = sources.emplace_back(
          Blended{{a, nearest->weights[0]}, {b, nearest->weights[1]}, {c, nearest->weights[2]}});
      double height = 0;
      for (const Weighted& each : own.all())
        height += each.weight * plane.local(store.vertex_position(each.slot)).z();
      loop.push_back(builder.add_point_like(plane.position(place, height), own) -
                     store.points.slots);
    }
  }
  for (const Outline& outline :
       simple_polygons(std::move(loops), [&](std::uint32_t i) { return seen[i]; })) {
    for (const std::uint32_t i : outline) builder.add_corner(store.points.slots + i, sources[i]);
    builder.end_primitive(store.vertex_primitives[sources[outline[0]].all()[0].slot]);
  }
  report(options.progress, 1);
  const Made made = replace_faces(store, std::move(builder.edit), primitives, options.new_group);
  lay_flat(store, Selected(slots_of(made.primitives)), normal);
  return made;
}

}  // namespace
}  // namespace impl

void OffsetOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons and polylines");
  list.add(distance, "distance", "D", "Below 0, polygons shrink; a polyline gets it on each side");
  list.choice(join, "join", {"mitre", "round", "square"}, "The corners, and the ends of polylines");
  list.add(segments, "segments", "N", "Of a round join, in a quarter turn", {.range = {1, 1000}});
  list.add(normal, "normal", "X,Y,Z",
           "What they are seen along; their plane's, or else +Y, if not given", a_direction);
  list_new_group(list, new_group);
}

Made offset(Detail& detail, const OffsetOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  if (primitives.empty()) return {};
  const auto is_polyline = [&](std::uint32_t primitive) -> bool {
    return store.corners[primitive].open;
  };
  if (options.distance <= 0 && std::ranges::any_of(primitives, is_polyline))
    fail(ErrorCode::invalid_argument,
         "a polyline needs a distance above 0; 'fill' makes a closed one a polygon");
  return all_or_nothing(store, [&] { return offset_store(store, primitives, options); });
}

}  // namespace kiln
