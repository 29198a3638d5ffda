// Makes a bevel's faces on the points of its rims (bevel.cpp has the words): first each old face
// again, then for each fan the strips that start there and its patch.
//
// A new corner takes its attributes from the nearest place on an old face. Where the old faces on
// the two sides agree, that is whichever is nearer, so values run smoothly across. Where they have
// a seam, all corners of one new face look to the same old face, so the seam runs along an edge and
// is not smeared over a face.

#include "ops/hard_surface/bevel/faces.hpp"

#include "base/assert.hpp"
#include "geo/attributes/rows.hpp"
#include "geo/store/edges.hpp"
#include "ops/hard_surface/bevel/rims.hpp"
#include "ops/hard_surface/bevel/rounding.hpp"
#include "spatial/box_tree.hpp"

namespace kiln::impl::bevelling {
namespace {

/// Neighbours are the same point wherever a move is shared or welded.
void drop_repeats(RimPoints& ring) {
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
  if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
}

std::uint32_t nearest_home(const RimPoints& points, const Vec3d& place) {
  const auto distance = [&](const RimPoint& point) { return (point.place - place).squaredNorm(); };
  return std::ranges::min(points, {}, distance).home;
}

/// `nearest_home` for many places. A ring round a pole may have thousands of points.
std::vector<std::uint32_t> nearest_homes(const RimPoints& ring, std::span<const Vec3d> places) {
  std::vector<std::uint32_t> homes;
  homes.reserve(places.size());
  constexpr std::size_t most_without_tree = 256;
  if (ring.size() <= most_without_tree) {
    for (const Vec3d& place : places) homes.push_back(nearest_home(ring, place));
    return homes;
  }

  // The tree has floats, so it is measured from the ring itself, and searched a little too far.
  const auto local = [&](const Vec3d& place) -> Vec3 {
    return (place - ring[0].place).cast<float>();
  };
  std::vector<Box3> boxes;
  boxes.reserve(ring.size());
  for (const RimPoint& point : ring) boxes.emplace_back(local(point.place));
  const BoxTree tree(boxes);
  for (const Vec3d& place : places) {
    const double rounding =
        rounding_noise * (tree.bounds().diagonal().norm() + local(place).norm());
    std::pair<double, std::uint32_t> best(unlimited, 0);
    tree.find_nearest(local(place), unlimited, [&](std::uint32_t i) {
      best = std::min(best, {(ring[i].place - place).squaredNorm(), i});
      return std::pow(std::sqrt(best.first) + rounding, 2);
    });
    homes.push_back(ring[best.second].home);
  }
  return homes;
}

/// All of a rim's points, counter-clockwise.
RimPoints ring_of(const Rim& rim) {
  RimPoints ring;
  for (std::size_t i = 0; i < rim.spokes.size(); ++i) {
    ring.insert(ring.end(), rim.spokes[i].begin(), rim.spokes[i].end());
    if (i < rim.corners.size())
      ring.insert(ring.end(), rim.corners[i].begin(), rim.corners[i].end());
  }
  drop_repeats(ring);
  return ring;
}

class FaceMaker {
 public:
  FaceMaker(const Store& store, const Fans& fans, const std::vector<Rim>& rims,
            const BevelOptions& options, BevelEdit& edit)
      : store_(store), fans_(fans), rims_(rims), options_(options), edit_(edit) {}

  /// Each corner that is in a fan gives way to its stretch of that fan's rim.
  void add_old_face(std::uint32_t face) {
    RimPoints points;
    for (std::uint32_t vertex = store_.corners[face].first; vertex < store_.corners[face].end();
         ++vertex) {
      const auto seat = fans_.seats.find(vertex);
      if (seat == fans_.seats.end()) {
        points.push_back(
            {store_.vertex_points[vertex], store_.vertex_position(vertex).cast<double>(), vertex});
        continue;
      }
      // A face runs the other way round the old point than the rim does.
      const Rim& rim = rims_[seat->second.fan];
      const std::size_t corner = seat->second.corner;
      const std::size_t first = points.size();
      points.push_back(rim.spokes[(corner + 1) % rim.spokes.size()].front());
      points.insert(points.end(), rim.corners[corner].rbegin(), rim.corners[corner].rend());
      points.push_back(rim.spokes[corner].back());
      for (RimPoint& point : std::span(points).subspan(first)) point.home = vertex;
    }
    add_face(std::move(points), store_.corners[face].first, true);
  }

  /// A quad for each segment, between the profiles at the edge's two ends.
  void add_strip(std::uint32_t edge) {
    const std::uint32_t twin = opposite_edge(store_, edge);
    KILN_ASSERT(twin != no_slot);
    if (twin < edge) return;  // The fan at the other end makes it.
    const RimPoints& near = profile_at(edge);
    const RimPoints& far = profile_at(twin);
    KILN_ASSERT(near.size() == far.size());
    const auto next = [&](std::uint32_t vertex) {
      return store_.corners_around(vertex).next(vertex);
    };
    const bool is_seamless =
        corners_agree(store_, edge, next(twin)) && corners_agree(store_, twin, next(edge));

    // The near profile runs from the twin's face to the edge's, and the far one back.
    const std::size_t count = near.size() - 1;
    for (std::size_t k = 0; k < count; ++k) {
      std::uint32_t source = 2 * k < count ? twin : edge;
      const bool is_middle = 2 * k + 1 == count;
      if (is_middle) source = leader(edge, twin);
      add_face({near[k + 1], near[k], far[count - k], far[count - k - 1]}, source, is_seamless);
    }
  }

  void add_patch(const Fan& fan, const Rim& rim) {
    RimPoints ring = ring_of(rim);
    const bool is_seamless = std::ranges::all_of(fan.corners, [&](std::uint32_t corner) {
      return corners_agree(store_, corner, fan.corners[0]);
    });

    // Three or more profiles, and nothing else: a rounded corner.
    if (const std::vector<Vec3d> normals = profile_normals(fan); normals.size() >= 3)
      return add_rounded_patch(ring, normals, is_seamless);

    // The old point is gone: one polygon.
    const auto hub =
        std::ranges::find(ring, store_.vertex_points[fan.corners[0]], &RimPoint::point);
    if (hub == ring.end()) return add_patch_face(ring, is_seamless);

    // The old point stays: triangles that fan out from it.
    std::rotate(ring.begin(), hub, ring.end());
    for (std::size_t i = 2; i < ring.size(); ++i)
      add_patch_face({ring[0], ring[i - 1], ring[i]}, is_seamless);
  }

 private:
  /// The face takes after that of the vertex `source`. So do its corners, unless it is seamless,
  /// when each takes after its own home. A face that has shrunk to a line is left out.
  void add_face(RimPoints points, std::uint32_t source, bool is_seamless) {
    drop_repeats(points);
    if (points.size() < 3) return;
    for (const RimPoint& point : points)
      edit_.builder.add_corner(
          point.point, edit_.sampler.sample(is_seamless ? point.home : source, point.place));
    edit_.builder.end_primitive(store_.vertex_primitives[source]);
  }

  const RimPoints& profile_at(std::uint32_t edge) const {
    const Fans::Seat& seat = fans_.seats.at(edge);
    return rims_[seat.fan].spokes[seat.corner];
  }

  /// Of two corners, the one whose face lends its attributes to what lies midway between them. The
  /// choice goes by their values first, so that a whole run between two materials takes one.
  std::uint32_t leader(std::uint32_t a, std::uint32_t b) const {
    const int order =
        compare_rows(store_.primitives, store_.vertex_primitives[a], store_.vertex_primitives[b]);
    return order >= 0 ? a : b;
  }

  /// The surface's normal where each of a rim's profiles starts. An open fan has none, since its
  /// rim is not all profiles.
  std::vector<Vec3d> profile_normals(const Fan& fan) const {
    std::vector<Vec3d> normals;
    if (!fan.is_closed()) return normals;
    for (std::size_t i = 0; i < fan.spokes.size(); ++i) {
      const auto [before, after] = fan.corners_beside(i);
      if (options_.at_points) {
        normals.push_back((fan.normals[before] + fan.normals[after]).normalized());
      } else if (fan.spokes[i].is_bevelled) {
        normals.push_back(fan.normals[before]);
      }
    }
    return normals;
  }

  /// It takes after the old face that its middle is nearest.
  void add_patch_face(const RimPoints& face, bool is_seamless) {
    Vec3d middle = Vec3d::Zero();
    for (const RimPoint& point : face) middle += point.place / static_cast<double>(face.size());
    add_face(face, nearest_home(face, middle), is_seamless);
  }

  void add_rounded_patch(const RimPoints& ring, const std::vector<Vec3d>& normals,
                         bool is_seamless) {
    std::vector<Vec3d> border(ring.size());
    std::ranges::transform(ring, border.begin(), &RimPoint::place);
    const Patch patch = patch_within(std::move(border), normals, options_.roundness);
    RimPoints points = ring;
    const std::span<const Vec3d> inner = std::span(patch.places).subspan(ring.size());
    const std::vector<std::uint32_t> homes = nearest_homes(ring, inner);
    for (std::size_t i = 0; i < inner.size(); ++i)
      points.push_back(edit_.add_point(inner[i], homes[i]));
    for (const std::vector<std::size_t>& numbers : patch.faces) {
      RimPoints face(numbers.size());
      std::ranges::transform(numbers, face.begin(), [&](std::size_t i) { return points[i]; });
      add_patch_face(face, is_seamless);
    }
  }

  const Store& store_;
  const Fans& fans_;
  const std::vector<Rim>& rims_;
  const BevelOptions& options_;
  BevelEdit& edit_;
};

}  // namespace

FacePlan plan_faces(const Store& store, const Fans& fans, const BevelOptions& options) {
  BevelEdit edit(store, fans);
  const std::vector<Rim> rims =
      make_rims(store, fans, options, edit, part_of(options.progress, 0.3F, 0.6F));
  FaceMaker maker(store, fans, rims, options, edit);
  for (const std::uint32_t face : fans.faces) maker.add_old_face(face);
  const std::size_t old_faces = edit.builder.edit.corners.size();

  const Progress progress = part_of(options.progress, 0.6F, 0.9F);
  Meter meter(progress, rims.size());
  for (std::size_t i = 0; i < rims.size(); ++i) {
    const Fan& fan = fans.all[i];
    for (std::size_t spoke = 0; spoke < fan.spokes.size(); ++spoke) {
      if (fan.spokes[spoke].is_bevelled) maker.add_strip(fan.corners[spoke]);
    }
    if (rims[i].has_patch) maker.add_patch(fan, rims[i]);
    if (i % 256 == 255) meter.advance(256);
  }
  edit.builder.edit.removed_primitives = fans.faces.slots();
  return {std::move(edit.builder.edit), old_faces};
}

}  // namespace kiln::impl::bevelling
