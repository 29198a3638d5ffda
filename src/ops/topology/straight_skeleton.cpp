// The straight skeleton (Aichholzer, Aurenhammer, Alberts and Gärtner, 1995), by moving a
// wavefront.
//
// The wavefront starts as the outline. Each of its corners moves in a straight line, until one of
// two things happens: an edge shrinks to nothing, or a reflex corner runs into an edge and splits
// the region. In what people draw, many of those happen at once, as when the two walls of a
// corridor meet all along. So events are not handled one by one. The whole wavefront moves to the
// time of the next, and is then settled as it stands:
//
//   1. Corners at one place become one junction, and an edge is cut at each junction that is on it.
//   2. Edges that now lie back to back cancel. They are a ridge of the skeleton.
//   3. At each junction, the edges that arrive and leave are paired into new corners.
//
// The path of a corner borders the areas that its two edges sweep. Each such link is given to both,
// in opposite ways, so the areas always fit together.

#include "ops/topology/straight_skeleton.hpp"

#include <algorithm>

#include <kiln/base/slot.hpp>

#include "base/assert.hpp"
#include "base/disjoint_sets.hpp"
#include "base/parallel.hpp"
#include "spatial/box_tree.hpp"

namespace kiln::impl {
namespace {

Vec2d left_of(const Vec2d& direction) {
  return {-direction.y(), direction.x()};
}

/// From one direction to another, positive to the left. A full turn back counts as to the left.
double turn_between(const Vec2d& from, const Vec2d& to) {
  const double turn = std::atan2(left_of(from).dot(to), from.dot(to));
  return turn < 1e-5 - pi ? pi : turn;
}

Box3 box_round(std::initializer_list<Vec2d> places, double margin) {
  Eigen::AlignedBox2d box;
  for (const Vec2d& place : places) box.extend(place);
  const auto flat = [](const Vec2d& place) {
    return Vec3d(place.x(), place.y(), 0).cast<float>().eval();
  };
  return {flat(box.min().array() - margin), flat(box.max().array() + margin)};
}

class Wavefront {
 public:
  explicit Wavefront(const PlaneRegion& region)
      : tolerance_(region.tolerance), speeds_(region.speeds), borders_(region.edges.size()) {
    speeds_.resize(region.edges.size(), 1);
    std::vector<Junction> junctions;
    for (const Vec2d& place : region.places) {
      junctions.push_back({place, static_cast<std::uint32_t>(nodes_.size())});
      nodes_.push_back({place, 0});
    }
    Links edges;
    for (const Link& edge : region.edges) {
      const auto number = static_cast<std::uint32_t>(edges.size());
      const Vec2d along = region.places[edge.to] - region.places[edge.from];
      directions_.push_back(along.isZero(0) ? Vec2d::UnitX() : along.normalized());
      borders_[number].push_back(edge);
      edges.push_back({edge.from, edge.to, number});
    }
    make_corners(junctions, edges);
  }

  bool is_empty() const { return corners_.empty(); }
  /// Whether a corner lies on an edge that it is not an end of.
  bool touches_itself() const {
    DisjointSets together(corners_.size());
    return !find_touches(together).empty();
  }
  double time() const { return time_; }

  /// How long until the next event, or `limit` if there is none by then.
  double time_to_event(double limit) const {
    for (const FrontCorner& corner : corners_) {
      const Vec2d& direction = directions_[corner.leaving];
      const FrontCorner& next = corners_[corner.next];
      const double length = direction.dot(next.place - corner.place);
      const double shrinking = direction.dot(corner.velocity - next.velocity);
      if (length <= tolerance_) return 0;
      if (shrinking > 0) limit = std::min(limit, length / shrinking);
    }
    if (std::ranges::none_of(corners_, &FrontCorner::is_reflex)) return limit;

    const BoxTree edges = tree_of_edges(limit);
    for (const FrontCorner& corner : corners_) {
      if (!corner.is_reflex) continue;
      edges.find(box_round({corner.place, corner.at(limit)}, tolerance_), [&](std::uint32_t start) {
        limit = std::min(limit, time_to_hit(corner, corners_[start]));
        return false;  // The search goes on.
      });
    }
    return limit;
  }

  void advance(double step) {
    time_ += step;
    for (FrontCorner& corner : corners_) corner.place = corner.at(step);
  }

  void settle() {
    DisjointSets together(corners_.size());
    const std::vector<Touch> touches = find_touches(together);
    Links edges = cut_edges(together, touches);
    const Links ridges = take_ridges(edges);

    // A junction is numbered as its first corner. It is an event unless one corner just passes it.
    std::vector<bool> is_event(corners_.size());
    for (std::uint32_t i = 0; i < corners_.size(); ++i) {
      if (together.find(i) != i) is_event[together.find(i)] = true;
    }
    for (const Touch& touch : touches) is_event[together.find(touch.corner)] = true;
    for (const Link& ridge : ridges) is_event[ridge.from] = is_event[ridge.to] = true;

    std::vector<Junction> junctions(corners_.size());
    for (std::uint32_t i = 0; i < corners_.size(); ++i) {
      const std::uint32_t first = together.find(i);
      if (first == i)
        junctions[i] = {corners_[i].place, is_event[i] ? node_at(corners_[i]) : corners_[i].birth};
      if (is_event[first]) end_path(corners_[i], junctions[first].node);
    }
    for (const Link& ridge : ridges)
      borders_[ridge.tag].push_back({junctions[ridge.to].node, junctions[ridge.from].node});
    make_corners(junctions, edges);
  }

  Skeleton finish() && {
    std::vector<std::uint32_t> ends;
    for (const FrontCorner& corner : corners_) {
      ends.push_back(node_at(corner));
      end_path(corner, ends.back());
    }
    Links front;
    for (std::size_t i = 0; i < corners_.size(); ++i) {
      front.push_back({ends[i], ends[corners_[i].next]});
      borders_[corners_[i].leaving].push_back({front.back().to, front.back().from});
    }
    Skeleton skeleton{std::move(nodes_), {}, trace_outlines(std::move(front))};
    for (Links& border : borders_) skeleton.swept.push_back(trace_outlines(std::move(border)));
    return skeleton;
  }

 private:
  struct FrontCorner {
    Vec2d at(double step) const { return place + step * velocity; }

    Vec2d place;
    Vec2d velocity;
    std::uint32_t birth;     // The node that it set out from.
    std::uint32_t arriving;  // Edges of the region.
    std::uint32_t leaving;
    std::uint32_t next;  // The corner at the other end of the edge that leaves.
    bool is_reflex;
  };
  struct Junction {
    Vec2d place = Vec2d::Zero();
    std::uint32_t node = no_slot;
  };
  /// A corner that lies part-way along the edge that leaves another.
  struct Touch {
    std::uint32_t start;
    double t;
    std::uint32_t corner;
  };

  /// Of all that each edge covers in some time. An edge is numbered as the corner that it leaves.
  BoxTree tree_of_edges(double step) const {
    std::vector<Box3> boxes;
    boxes.reserve(corners_.size());
    for (const FrontCorner& from : corners_) {
      const FrontCorner& to = corners_[from.next];
      boxes.push_back(box_round({from.place, to.place, from.at(step), to.at(step)}, tolerance_));
    }
    return BoxTree(boxes);
  }

  /// When a corner meets the edge that leaves another, from the front; `unlimited` if it never
  /// does.
  double time_to_hit(const FrontCorner& corner, const FrontCorner& from) const {
    const FrontCorner& to = corners_[from.next];
    const Vec2d& direction = directions_[from.leaving];
    const Vec2d normal = left_of(direction);
    const double closing = speeds_[from.leaving] - normal.dot(corner.velocity);
    if (&corner == &from || &corner == &to || closing < 1e-9) return unlimited;

    // Joining junctions can leave an edge a little askew, so the gap is measured again where the
    // corner will arrive.
    const double estimate = normal.dot(corner.place - from.place) / closing;
    const double along = direction.dot(corner.at(estimate) - from.at(estimate));
    const double length = direction.dot(to.at(estimate) - from.at(estimate));
    if (along < -tolerance_ || along > length + tolerance_ || length <= 0) return unlimited;
    const Vec2d foot = from.place + std::clamp(along / length, 0.0, 1.0) * (to.place - from.place);
    const double gap = normal.dot(corner.place - foot);
    // One that touches already has been settled, and is moving away along the edge.
    return gap > tolerance_ / 4 ? gap / closing : unlimited;
  }

  /// Joins the corners that are at one place, and returns those that lie on an edge.
  std::vector<Touch> find_touches(DisjointSets& together) const {
    std::vector<Touch> touches;
    const BoxTree edges = tree_of_edges(0);
    for (std::uint32_t i = 0; i < corners_.size(); ++i) {
      const FrontCorner& corner = corners_[i];
      const double length =
          directions_[corner.leaving].dot(corners_[corner.next].place - corner.place);
      if (length <= tolerance_) together.join(i, corner.next);
      edges.find(box_round({corner.place}, 0), [&](std::uint32_t start) {
        const Vec2d offset = corner.place - corners_[start].place;
        const Vec2d along = corners_[corners_[start].next].place - corners_[start].place;
        const double t = offset.dot(along) / along.squaredNorm();
        if (offset.norm() <= tolerance_) {
          together.join(i, start);
        } else if (t > 0 && t < 1 && (offset - t * along).norm() <= tolerance_ &&
                   (offset - along).norm() > tolerance_) {
          touches.push_back({start, t, i});
        }
        return false;  // The search goes on.
      });
    }
    std::ranges::sort(
        touches, {}, [](const Touch& each) { return std::tuple(each.start, each.t, each.corner); });
    return touches;
  }

  /// The wavefront's edges, between junctions, each tagged with the region's edge that it is of.
  Links cut_edges(DisjointSets& together, const std::vector<Touch>& touches) const {
    Links edges;
    auto touch = touches.begin();
    for (std::uint32_t i = 0; i < corners_.size(); ++i) {
      std::uint32_t from = together.find(i);
      const auto go_to = [&](std::uint32_t corner) {
        const std::uint32_t to = together.find(corner);
        if (to != from) edges.push_back({from, to, corners_[i].leaving});
        from = to;
      };
      for (; touch != touches.end() && touch->start == i; ++touch) go_to(touch->corner);
      go_to(corners_[i].next);
    }
    return edges;
  }

  /// Takes out the pairs of edges that lie back to back, and returns them.
  static Links take_ridges(Links& edges) {
    std::ranges::sort(edges, {}, [](const Link& edge) { return std::pair(edge.key(), edge.tag); });
    Links kept;
    Links ridges;
    for (const Link& edge : edges) {
      if (!kept.empty() && kept.back().from == edge.to && kept.back().to == edge.from) {
        ridges.insert(ridges.end(), {kept.back(), edge});
        kept.pop_back();
      } else {
        kept.push_back(edge);
      }
    }
    edges = std::move(kept);
    return ridges;
  }

  /// Corner i is the one that edge i leaves. Each edge that arrives at a junction goes on by the
  /// sharpest left turn there, which keeps apart the parts of the region that only touch.
  void make_corners(const std::vector<Junction>& junctions, Links edges) {
    std::ranges::sort(edges, {},
                      [](const Link& edge) { return std::tuple(edge.from, edge.tag, edge.to); });
    corners_.assign(edges.size(),
                    {Vec2d::Zero(), Vec2d::Zero(), no_slot, no_slot, no_slot, no_slot, false});
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const Vec2d& direction = directions_[edges[i].tag];
      std::size_t best = edges.size();
      double best_turn = -unlimited;
      for (std::size_t k =
               std::ranges::lower_bound(edges, edges[i].to, {}, &Link::from) - edges.begin();
           k < edges.size() && edges[k].from == edges[i].to; ++k) {
        const double turn = turn_between(direction, directions_[edges[k].tag]);
        if (corners_[k].arriving != no_slot || turn <= best_turn) continue;
        best = k;
        best_turn = turn;
      }
      KILN_ASSERT(best < edges.size());  // As many edges leave a junction as arrive at it.
      corners_[i].next = static_cast<std::uint32_t>(best);

      // The corner keeps pace with the edge that arrives, and slides along it to keep up with the
      // other. At the tip of a needle that is very fast, but not without bound.
      constexpr double fastest = 1e6;
      const double speed = speeds_[edges[i].tag];
      const double lead = speed - speeds_[edges[best].tag];
      const double overtaking =
          lead == 0 ? 0 : lead / std::sin(std::abs(best_turn) < 1e-6 ? 1e-6 : best_turn);
      const double slide =
          std::clamp(speed * std::tan(best_turn / 2) - overtaking, -fastest, fastest);
      FrontCorner& corner = corners_[best];
      corner.place = junctions[edges[i].to].place;
      corner.velocity = speed * left_of(direction) - slide * direction;
      corner.birth = junctions[edges[i].to].node;
      corner.arriving = edges[i].tag;
      corner.leaving = edges[best].tag;
      corner.is_reflex = best_turn < 0;
    }
  }

  /// A node where a corner now is: the one that it set out from, if it has not left that yet.
  std::uint32_t node_at(const FrontCorner& corner) {
    const Skeleton::Node& birth = nodes_[corner.birth];
    const bool has_risen = corner.velocity.isZero(0) && time_ - birth.time > tolerance_;
    if ((birth.place - corner.place).norm() <= tolerance_ && !has_risen) return corner.birth;
    nodes_.push_back({corner.place, time_});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  void end_path(const FrontCorner& corner, std::uint32_t node) {
    borders_[corner.arriving].push_back({corner.birth, node});
    borders_[corner.leaving].push_back({node, corner.birth});
  }

  double tolerance_;
  double time_ = 0;
  std::vector<Vec2d> directions_;  // By edge of the region.
  std::vector<double> speeds_;     // The same.
  std::vector<Links> borders_;     // By edge of the region: round the area that it has swept.
  std::vector<Skeleton::Node> nodes_;
  std::vector<FrontCorner> corners_;
};

}  // namespace

bool changes_within(const PlaneRegion& region, double distance) {
  // An edge that would be left shorter than the tolerance counts too.
  const double reach = distance + region.tolerance;
  const Wavefront front(region);
  return front.time_to_event(reach) < reach || front.touches_itself();
}

Skeleton straight_skeleton(const PlaneRegion& region, double distance, const Progress& progress) {
  Wavefront front(region);
  front.settle();  // The outline may touch itself from the start.
  // Each event takes away an edge or a reflex corner. The limit ends an outline that crosses
  // itself, which has no skeleton; the wavefront then stops where it is.
  const std::size_t most_steps = 8 * region.edges.size();
  for (std::size_t step = 0; step < most_steps && !front.is_empty(); ++step) {
    report(progress, static_cast<float>(step) / static_cast<float>(most_steps));
    const double remaining = distance - front.time();
    const double wait = front.time_to_event(remaining);
    front.advance(wait);
    front.settle();
    if (wait == remaining) break;
  }
  return std::move(front).finish();
}

}  // namespace kiln::impl
