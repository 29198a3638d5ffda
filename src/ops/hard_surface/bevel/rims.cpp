// Makes the rim that takes the place of each fan's point.
//
// Each move becomes a point. Each bevelled spoke gets a profile: an arc from its move in the face
// before it to its move in the face after. How many spokes are bevelled decides the rest:
//
//   none    A corner is being cut off. The arcs run across the faces, from spoke to spoke.
//   one     The strip ends here, in the face opposite if there is just one, and else in a patch.
//   two     In a closed fan the two strips share one profile, as a picture frame's sides do.
//   more    Each profile stands back along its own edge, and a patch closes the hole between them.

#include "ops/hard_surface/bevel/rims.hpp"

#include <map>

#include "base/assert.hpp"
#include "ops/hard_surface/bevel/rounding.hpp"

namespace kiln::impl::bevelling {
namespace {

double angle_between(const Vec3d& a, const Vec3d& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b));
}

/// The inner points of a profile, backward.
RimPoints inner_points_reversed(const RimPoints& profile) {
  KILN_ASSERT(profile.size() >= 2);
  return {profile.rbegin() + 1, profile.rend() - 1};
}

/// A lone strip needs no patch where it runs into the one other face at its point, which then takes
/// the profile as corners of its own, or where it runs off a border.
void end_in_face(const Fan& fan, Rim& rim) {
  if (fan.spokes.size() != 3) return;
  const std::size_t bevelled =
      std::ranges::find(fan.spokes, true, &Spoke::is_bevelled) - fan.spokes.begin();
  const RimPoints& profile = rim.spokes[bevelled];
  const bool ends_on_both_neighbours = rim.spokes[(bevelled + 1) % 3][0] == profile.back() &&
                                       rim.spokes[(bevelled + 2) % 3][0] == profile.front();
  if (!ends_on_both_neighbours) return;
  if (fan.is_closed()) rim.corners[(bevelled + 1) % 3] = inner_points_reversed(profile);
  rim.has_patch = false;
}

class RimMaker {
 public:
  RimMaker(const Store& store, const Fans& fans, const BevelOptions& options, BevelEdit& edit)
      : store_(store), fans_(fans), options_(options), edit_(edit) {}

  Rim make(std::size_t number) {
    const Fan& fan = fans_.all[number];
    Rim rim{std::vector<RimPoints>(fan.spokes.size()), std::vector<RimPoints>(fan.corners.size())};
    const std::size_t bevelled = fan.bevelled_count();
    const bool is_mitre = bevelled == 2 && fan.is_closed();
    const RimPoints* earlier_profile = nullptr;
    for (std::size_t i = 0; i < fan.spokes.size(); ++i) {
      const Spoke& spoke = fan.spokes[i];
      const auto [before, after] = fan.corners_beside(i);
      const RimPoint end = point_of_move(number, spoke.after, after);
      RimPoints& points = rim.spokes[i];
      if (spoke.is_bevelled) {
        const RimPoint start = point_of_move(number, spoke.before, before);
        points = is_mitre && earlier_profile ? shared_profile(*earlier_profile, start, end)
                                             : own_profile(fan, i, bevelled, start, end);
        points.insert(points.begin(), start);
        earlier_profile = &points;
      }
      points.push_back(end);
      KILN_ASSERT(std::ssize(points) == (spoke.is_bevelled ? options_.segments + 1 : 1));
    }
    if (is_mitre) rim.has_patch = false;
    if (options_.at_points) round_corners(fan, rim);
    if (bevelled == 1) end_in_face(fan, rim);
    return rim;
  }

 private:
  /// The point is made on first use, and serves all the ends that are welded together.
  RimPoint point_of_move(std::size_t number, std::size_t move, std::size_t corner) {
    const Fan& fan = fans_.all[number];
    const std::uint32_t home = fan.corners[corner];
    if (move == 0) return {store_.vertex_points[home], fan.centre, home};  // The old point stays.
    const Fans::End own(number, move);
    const Fans::End end = fans_.welded_to(own)[0];
    RimPoint& made = ends_[end];
    if (made.point == no_slot) made = edit_.add_point(fans_.place(end), home);
    return {made.point, made.place, home};
  }

  /// The points strictly between two, on an arc that leans toward `tip` and turns by an angle.
  RimPoints add_arc(const RimPoint& from, const Vec3d& tip, const RimPoint& to, double turn) {
    RimPoints points;
    for (const Vec3d& place :
         profile_between(from.place, tip, to.place, turn, options_.segments, options_.roundness)) {
      const bool is_near_start = 2 * std::ssize(points) + 2 <= options_.segments;
      // Between ends that are one point, the arc is that point too.
      points.push_back(from == to ? from
                                  : edit_.add_point(place, is_near_start ? from.home : to.home));
    }
    return points;
  }

  /// The inner points of a spoke's profile, which turns as its two faces do.
  RimPoints own_profile(const Fan& fan, std::size_t spoke, std::size_t bevelled,
                        const RimPoint& start, const RimPoint& end) {
    const Vec3d& direction = fan.spokes[spoke].direction;
    const Vec3d middle = (start.place + end.place) / 2 - fan.centre;
    const double stands_back = bevelled > 2 ? middle.dot(direction) : 0;
    const auto [before, after] = fan.corners_beside(spoke);
    return add_arc(start, fan.centre + stands_back * direction, end,
                   angle_between(fan.normals[before], fan.normals[after]));
  }

  /// The second strip of a mitre has the first one's inner points, at home in its own two faces.
  static RimPoints shared_profile(const RimPoints& first, const RimPoint& start,
                                  const RimPoint& end) {
    RimPoints points = inner_points_reversed(first);
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i].home = 2 * i < points.size() ? start.home : end.home;
    return points;
  }

  /// For a corner that is cut off: an arc across each face.
  void round_corners(const Fan& fan, Rim& rim) {
    // With two edges, what is cut off is flat, and leaves no hole.
    rim.has_patch = fan.spokes.size() > 2;
    if (!rim.has_patch && fan.is_closed()) return;
    for (std::size_t i = 0; i < fan.corners.size(); ++i) {
      RimPoint to = rim.spokes[(i + 1) % fan.spokes.size()][0];
      to.home = fan.corners[i];
      const double turn = pi - angle_between(fan.spokes[i].direction, fan.spoke_after(i).direction);
      rim.corners[i] = add_arc(rim.spokes[i][0], fan.centre, to, turn);
    }
  }

  const Store& store_;
  const Fans& fans_;
  const BevelOptions& options_;
  BevelEdit& edit_;
  std::map<Fans::End, RimPoint> ends_;
};

}  // namespace

std::vector<Rim> make_rims(const Store& store, const Fans& fans, const BevelOptions& options,
                           BevelEdit& edit, const Progress& progress) {
  RimMaker maker(store, fans, options, edit);
  Meter meter(progress, fans.all.size());
  std::vector<Rim> rims;
  for (std::size_t number = 0; number < fans.all.size(); ++number) {
    rims.push_back(maker.make(number));
    if (rims.size() % 256 == 0) meter.advance(256);
  }
  return rims;
}

}  // namespace kiln::impl::bevelling
