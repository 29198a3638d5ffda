#include "base/predicates.hpp"
#include "ops/bevel/fans.hpp"

namespace kiln::impl::bevelling {
namespace {

/// The share of an edge that bevels may use up. What is left keeps its faces from vanishing.
constexpr double most_used = 0.98;
constexpr std::size_t no_fan = no_slot;

/// A corner of a face once it has drawn back.
struct Drawn {
  Vec3d from;
  Vec3d move = Vec3d::Zero();
  std::size_t fan = no_fan;
  Fans::End weld{no_fan, 0};  // The first of the ends that it is one with.
};

std::vector<Drawn> drawn_back(const Store& store, const Fans& fans, std::uint32_t face) {
  std::vector<Drawn> corners;
  for (std::uint32_t vertex = store.corners[face].first; vertex < store.corners[face].end();
       ++vertex) {
    const auto seat = fans.seats.find(vertex);
    if (seat == fans.seats.end()) {
      corners.push_back({store.vertex_position(vertex).cast<double>()});
      continue;
    }
    const auto [number, corner] = seat->second;
    const Fan& fan = fans.all[number];
    const std::array moves{fan.spoke_after(corner).before, fan.spokes[corner].after};
    for (std::size_t i = moves[0] == moves[1] ? 1 : 0; i < 2; ++i) {
      const Fans::End end(number, moves[i]);
      corners.push_back({fan.centre, fans.place(end) - fan.centre, number, fans.welded_to(end)[0]});
    }
  }
  return corners;
}

/// Whether a fan is a point in a run of bevelled edges that goes nearly straight on.
bool is_in_run(const Fan& fan) {
  Vec3d sum = Vec3d::Zero();
  for (const Spoke& spoke : fan.spokes) {
    if (spoke.is_bevelled) sum += spoke.direction;
  }
  return fan.is_closed() && fan.bevelled_count() == 2 && sum.norm() < 0.8;
}

/// A boolean's seam has edges of every length, and narrowing at each short one would pinch it.
bool weld_short_edges(const Store& store, Fans& fans) {
  bool has_welded = false;
  for (std::size_t number = 0; number < fans.all.size(); ++number) {
    const Fan& fan = fans.all[number];
    for (std::size_t i = 0; i < fan.corners.size() && is_in_run(fan); ++i) {
      if (!fan.spokes[i].is_bevelled) continue;
      const Fans::Seat& seat =
          fans.seats.at(store.corners_around(fan.corners[i]).next(fan.corners[i]));
      const Fan& far = fans.all[seat.fan];
      const Fans::End from(number, fan.spokes[i].after);
      const Fans::End to(seat.fan, far.spoke_after(seat.corner).before);
      const Vec3d edge = far.centre - fan.centre;
      std::vector<Fans::End> ends = fans.welded_to(from);
      if (!is_in_run(far) || std::ranges::count(ends, to) > 0 ||
          (fans.place(to) - fans.place(from)).dot(edge) > 0.1 * edge.squaredNorm())
        continue;
      std::ranges::copy(fans.welded_to(to), std::back_inserter(ends));
      Eigen::AlignedBox3d reach;
      for (const Fans::End& end : ends) reach.extend(fans.all[end.first].centre);
      if (reach.diagonal().norm() > 1.5 * fan.width) continue;
      for (const Fans::End& end : ends) fans.welds[end] = ends;
      has_welded = true;
    }
  }
  return has_welded;
}

class Narrowing {
 public:
  explicit Narrowing(std::size_t fans) : factors_(fans, 1) {}

  void ask(const Drawn& corner, double factor) {
    if (corner.fan != no_fan) factors_[corner.fan] = std::min(factors_[corner.fan], factor);
  }
  /// Returns whether anything was asked.
  bool apply(Fans& fans) const {
    for (std::size_t i = 0; i < factors_.size(); ++i) fans.all[i].width *= factors_[i];
    return std::ranges::any_of(factors_, [](double factor) { return factor < 1 - 1e-9; });
  }

 private:
  std::vector<double> factors_;
};

void keep_edges_forward(const std::vector<Drawn>& corners, Narrowing& narrowing) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Drawn& a = corners[i];
    const Drawn& b = corners[(i + 1) % corners.size()];
    const Vec3d edge = b.from - a.from;
    const double used = std::max(a.move.dot(edge), 0.0) + std::max(-b.move.dot(edge), 0.0);
    if (a.weld == b.weld || (a.move - b.move).dot(edge) <= most_used * edge.squaredNorm()) continue;
    narrowing.ask(a, most_used * edge.squaredNorm() / used);
    narrowing.ask(b, most_used * edge.squaredNorm() / used);
  }
}

/// The edges that cross another, each with that other.
std::vector<std::pair<std::size_t, std::size_t>> crossings(const std::vector<Vec2>& ring) {
  const auto end = [&](std::size_t i) -> const Vec2& { return ring[(i + 1) % ring.size()]; };
  const auto straddles = [&](std::size_t a, std::size_t b) {
    return sign_of(signed_area(ring[a], end(a), ring[b])) *
               sign_of(signed_area(ring[a], end(a), end(b))) <
           0;
  };
  std::vector<std::pair<float, std::size_t>> order(ring.size());
  for (std::size_t i = 0; i < ring.size(); ++i) order[i] = {std::min(ring[i].x(), end(i).x()), i};
  std::ranges::sort(order);
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (auto a = order.begin(); a != order.end(); ++a) {
    const float reach = std::max(ring[a->second].x(), end(a->second).x());
    for (auto b = a + 1; b != order.end() && b->first <= reach; ++b) {
      if (straddles(a->second, b->second) && straddles(b->second, a->second))
        found.emplace_back(a->second, b->second);
    }
  }
  return found;
}

/// A face that crossed itself from the start is past help.
void keep_simple(const std::vector<Drawn>& corners, const Vec3d& normal, Narrowing& narrowing) {
  constexpr double step = 0.85;
  const auto ring_at = [&, axes = plane_axes(normal)](double share) {
    std::vector<Vec2> ring;
    ring.reserve(corners.size());
    for (const Drawn& corner : corners) {
      const Vec3d place = corner.from + share * corner.move;
      ring.emplace_back(Vec2d(place[axes.first], place[axes.second]).cast<float>());
    }
    return ring;
  };
  const auto crossed = crossings(ring_at(1));
  const bool is_turned_over = polygon_normal(corners.size(), [&](std::size_t i) -> Vec3d {
                                return corners[i].from + corners[i].move;
                              }).dot(normal) < 0;
  if ((crossed.empty() && !is_turned_over) || !crossings(ring_at(0)).empty()) return;
  for (const auto& [a, b] : crossed) {
    for (const std::size_t i : {a, a + 1, b, b + 1})
      narrowing.ask(corners[i % corners.size()], step);
  }
  for (std::size_t i = 0; i < corners.size() && crossed.empty(); ++i)
    narrowing.ask(corners[i], step);
}

}  // namespace

void clamp_widths(const Store& store, Fans& fans) {
  for (bool goes_on = true; goes_on;) goes_on = weld_short_edges(store, fans);
  // Narrowing one end of an edge can take away the room that it made for the other.
  for (int round = 0; round < 40; ++round) {
    Narrowing by_length(fans.all.size());
    for (const std::uint32_t face : fans.faces)
      keep_edges_forward(drawn_back(store, fans, face), by_length);
    if (!by_length.apply(fans)) break;
  }
  for (int round = 0; round < 40; ++round) {
    Narrowing by_shape(fans.all.size());
    for (const std::uint32_t face : fans.faces)
      keep_simple(drawn_back(store, fans, face), store.area_vector(face), by_shape);
    if (!by_shape.apply(fans)) break;
  }
}

}  // namespace kiln::impl::bevelling
