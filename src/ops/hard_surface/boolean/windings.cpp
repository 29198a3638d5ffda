// Winding numbers at probes, by the inside test of spatial/inside.hpp: a ray toward +X, and the
// signed count of the triangles that it crosses.
//
// A probe stands for a place just in front of a piece. It is a corner of the piece, moved by three
// infinitesimal nudges, each far smaller than the last: along an edge, into the piece, and off its
// plane to the front. So it lies on no triangle and its ray meets no edge, yet every question about
// it is answered exactly: ask it of the corner, and only on a tie of each nudge in turn.

#include "ops/hard_surface/boolean/windings.hpp"

#include "base/assert.hpp"
#include "spatial/box_tree.hpp"
#include "spatial/inside.hpp"

namespace kiln::impl::csg {
namespace {

/// The sign, after a probe's first two nudges, of a function that is linear in position. Each nudge
/// is toward the next point, so where the function is 0 so far, that point's sign decides.
template <class Sign>
int sign_at(const Probe& probe, const Sign& sign) {
  for (const ExactPoint& point : probe.points) {
    if (const int result = sign(point); result != 0) return result;
  }
  return 0;
}

/// 1 if the probe is left of an edge in some view, and -1 if it is right. `own` is the view that
/// faces the probe's facet, along whose axis the third nudge goes; its `way` is 1 or -1, for the
/// end of the axis that the facet faces. It gives 0 only for an edge that the view sees end on, or
/// one in line with all three nudges.
int turn_at(const Probe& probe, FlatView own, FlatView view, const Vec3& start, const Vec3& end) {
  const ExactPoint from(start);
  const ExactPoint to(end);
  const int turn =
      sign_at(probe, [&](const ExactPoint& point) { return view.turn(from, to, point); });
  if (turn != 0 || view.axis == own.axis) return turn;
  // The facet is seen edge on, in line with the edge, and the third nudge decides.
  const Vec3d leftward = Vec3d::Unit(view.axis).cross(to.near - from.near);
  return own.way * sign_of(leftward[own.axis]);
}

/// Adds one triangle's part to a winding.
void count_facet(const Operands& operands, const Probe& probe, const Facet& facet,
                 Winding& winding) {
  const Corners3 corners = operands.corners_of(facet);
  const FlatView own = FlatView::facing(operands.corners_of(probe.facet));
  KILN_ASSERT(own.way != 0);
  const auto turns_in = [&](FlatView view) {
    return [&, view](std::size_t i) {
      return turn_at(probe, own, view, corners[i], corners[(i + 1) % 3]);
    };
  };

  int side = sign_at(probe, [&](const ExactPoint& point) { return side_of(corners, point); });
  const bool is_in_same_plane = side == 0;
  if (is_in_same_plane) {
    // The third nudge puts the probe in front of the triangle if the two face the same way.
    side = own.way * turn_of(own.axis, corners[0], corners[1], corners[2]);
    // If the triangle also lies over the probe, going behind the one goes through the other.
    if (const int facing = way_round(turns_in(own)); facing != 0) {
      winding.step_behind += facing;
      if (facet < probe.facet) winding.is_covered = true;
    }
  }
  winding.in_front += triangle_crossing(side, turns_in(FlatView{.axis = 0}));
}

/// A ray along X is then a point, and meets a box just if that point is in it.
Box3 seen_along_x(Box3 box) {
  box.min().x() = box.max().x() = 0;
  return box;
}

/// Finds the rays that each face may meet. The tree is of the rays and not of the faces, so that a
/// large mesh with few probes costs one pass over its boxes.
class RayCounter {
 public:
  RayCounter(const Operands& operands, std::span<const Probe> probes, Reach reach)
      : operands_(operands), probes_(probes), reach_(reach), rays_(probes.size()) {
    for (std::size_t i = 0; i < probes.size(); ++i)
      rays_[i] = seen_along_x(Box3(probes[i].points[0].rounded));
    tree_ = BoxTree(rays_);
  }

  void count_faces(std::span<const std::uint32_t> faces, std::vector<Winding>& found) const {
    Triangulator triangulator;
    std::vector<Facet> facets;
    for (const std::uint32_t face : faces) {
      const Shell& shell = operands_.shell_of(face);
      if (shell.is_open() || shell.is_flat()) continue;  // It has no inside.
      facets.clear();
      tree_.find(seen_along_x(operands_.boxes[face]), [&](std::uint32_t ray) {
        if (!may_count(probes_[ray], face, shell)) return false;
        // Most faces meet no ray, so one is triangulated only now.
        if (facets.empty()) {
          triangulator.run(operands_.store, operands_.store.corners[face],
                           [&](const Triangle& vertices) {
                             facets.push_back({face, vertices});
                           });
        }
        found.push_back(count_ray(ray, facets));
        return false;  // The search goes on.
      });
    }
  }

 private:
  bool may_count(const Probe& probe, std::uint32_t face, const Shell& shell) const {
    const Vec3& origin = probe.points[0].rounded;
    if (origin.x() > operands_.boxes[face].max().x()) return false;  // The face is behind the ray.
    if (!shell.bounds.contains(origin)) return false;  // All the shell's crossings would cancel.
    return reach_ == Reach::everywhere || &shell != &operands_.shell_of(probe.facet.face);
  }

  Winding count_ray(std::uint32_t ray, std::span<const Facet> facets) const {
    Winding winding{ray, operands_.shell_numbers[facets[0].face]};
    for (const Facet& facet : facets) {
      const auto [a, b, c] = operands_.corners_of(facet);
      if (seen_along_x(Box3(a).extend(b).extend(c)).contains(rays_[ray]))
        count_facet(operands_, probes_[ray], facet, winding);
    }
    return winding;
  }

  const Operands& operands_;
  std::span<const Probe> probes_;
  Reach reach_;
  std::vector<Box3> rays_;
  BoxTree tree_;
};

}  // namespace

std::vector<Winding> find_windings(const Operands& operands, std::span<const Probe> probes,
                                   Reach reach) {
  const RayCounter counter(operands, probes, reach);
  const std::span<const std::uint32_t> faces = operands.faces.slots();
  std::vector<Winding> windings = parallel_collect<Winding>(
      faces.size(), 1024, [&](std::uint32_t begin, std::uint32_t end, std::vector<Winding>& found) {
        counter.count_faces(faces.subspan(begin, end - begin), found);
      });
  std::ranges::sort(windings, {}, &Winding::probe);
  return windings;
}

}  // namespace kiln::impl::csg
