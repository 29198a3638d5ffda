#include "ops/bevel/faces.hpp"

#include <cstring>

#include "geo/edges.hpp"
#include "ops/bevel/face_sampler.hpp"
#include "ops/bevel/rounding.hpp"

namespace kiln::impl::bevelling {
namespace {

/// A point of the result.
struct Node {
  bool operator==(const Node& other) const { return point == other.point; }

  std::uint32_t point = no_slot;
  Vec3d place = Vec3d::Zero();
  std::uint32_t home = no_slot;  // A corner of the old face that it is nearest.
};
using Nodes = std::vector<Node>;

/// What takes the place of a fan's point. Both lists run counter-clockwise round it.
struct Rim {
  std::vector<Nodes> spokes;   // The end of each, or its profile.
  std::vector<Nodes> corners;  // What lies between the ends of each corner's two spokes.
  bool has_patch = true;
};

void drop_repeats(Nodes& ring) {
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
  if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
}

double angle_between(const Vec3d& a, const Vec3d& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b));
}

class FacePlanner {
 public:
  FacePlanner(const Store& store, const Fans& fans, const BevelOptions& options)
      : store_(store), fans_(fans), options_(options), builder_(store), sampler_(store) {}

  FacePlan run() {
    const Progress progress = part_of(options_.progress, 0.3F, 0.9F);
    Meter meter(progress, 2 * fans_.all.size());
    for (const Fan& fan : fans_.all) {
      rims_.push_back(make_rim(fan));
      if (rims_.size() % 256 == 0) meter.advance(256);
    }
    for (const std::uint32_t face : fans_.faces) add_old_face(face);
    const std::size_t old_faces = builder_.edit.corners.size();
    for (std::size_t i = 0; i < rims_.size(); ++i) {
      const Fan& fan = fans_.all[i];
      for (std::size_t spoke = 0; spoke < fan.spokes.size(); ++spoke) {
        if (fan.spokes[spoke].is_bevelled) add_strip(fan.corners[spoke]);
      }
      if (rims_[i].has_patch) add_patch(fan, rims_[i]);
      if (i % 256 == 255) meter.advance(256);
    }
    builder_.edit.removed_primitives = fans_.faces.slots();
    return {std::move(builder_.edit), old_faces};
  }

 private:
  Node add_node(const Vec3d& place, std::uint32_t home) {
    return {builder_.add_point_like(place.cast<float>(), sampler_.sample(home, place)), place,
            home};
  }

  /// The nodes strictly between two.
  Nodes add_profile(const Node& from, const Vec3d& tip, const Node& to, double turn) {
    Nodes nodes;
    for (const Vec3d& place :
         profile_between(from.place, tip, to.place, turn, options_.segments, options_.roundness)) {
      const bool is_near_start = 2 * std::ssize(nodes) + 2 <= options_.segments;
      nodes.push_back(from == to ? from : add_node(place, is_near_start ? from.home : to.home));
    }
    return nodes;
  }

  Rim make_rim(const Fan& fan) {
    const auto end_of = [&](std::size_t move, std::size_t corner) {
      if (move == 0)
        return Node{store_.vertex_points[fan.corners[0]], fan.centre, fan.corners[corner]};
      const Fans::End end = fans_.welded_to({rims_.size(), move})[0];
      Node& node = ends_[end];
      if (node.point == no_slot) node = add_node(fans_.place(end), fan.corners[corner]);
      return Node{node.point, node.place, fan.corners[corner]};
    };
    Rim rim{std::vector<Nodes>(fan.spokes.size()), std::vector<Nodes>(fan.corners.size())};
    const std::size_t bevelled = fan.bevelled_count();
    const Nodes* latest = nullptr;
    for (std::size_t i = 0; i < fan.spokes.size(); ++i) {
      const Spoke& spoke = fan.spokes[i];
      const auto [before, after] = fan.corners_beside(i);
      Nodes& nodes = rim.spokes[i] = {end_of(spoke.after, after)};
      if (!spoke.is_bevelled) continue;
      const Node start = end_of(spoke.before, before);
      Nodes between;
      if (latest && bevelled == 2 && fan.is_closed()) {
        // Two strips meet in one mitre.
        between.assign(latest->rbegin() + 1, latest->rend() - 1);
        for (std::size_t k = 0; k < between.size(); ++k)
          between[k].home = 2 * k < between.size() ? start.home : nodes[0].home;
        rim.has_patch = false;
      } else {
        const Vec3d middle = (start.place + nodes[0].place) / 2 - fan.centre;
        const double back = bevelled > 2 ? middle.dot(spoke.direction) : 0;
        between = add_profile(start, fan.centre + back * spoke.direction, nodes[0],
                              angle_between(fan.normals[before], fan.normals[after]));
      }
      nodes.insert(nodes.begin(), between.begin(), between.end());
      nodes.insert(nodes.begin(), start);
      latest = &nodes;
    }
    if (options_.at_points) round_corners(fan, rim);
    if (bevelled == 1) end_in_face(fan, rim);
    return rim;
  }

  void round_corners(const Fan& fan, Rim& rim) {
    rim.has_patch = fan.spokes.size() > 2;
    if (!rim.has_patch && fan.is_closed()) return;
    for (std::size_t i = 0; i < fan.corners.size(); ++i) {
      Node to = rim.spokes[(i + 1) % fan.spokes.size()][0];
      to.home = fan.corners[i];
      rim.corners[i] =
          add_profile(rim.spokes[i][0], fan.centre, to,
                      pi - angle_between(fan.spokes[i].direction, fan.spoke_after(i).direction));
    }
  }

  /// A lone strip needs no patch where it runs into the one other face at its point, or off a
  /// border.
  static void end_in_face(const Fan& fan, Rim& rim) {
    if (fan.spokes.size() != 3) return;
    const std::size_t i =
        std::ranges::find(fan.spokes, true, &Spoke::is_bevelled) - fan.spokes.begin();
    const Nodes& profile = rim.spokes[i];
    if (rim.spokes[(i + 1) % 3][0] != profile.back() ||
        rim.spokes[(i + 2) % 3][0] != profile.front())
      return;
    if (fan.is_closed()) rim.corners[(i + 1) % 3].assign(profile.rbegin() + 1, profile.rend() - 1);
    rim.has_patch = false;
  }

  /// Corners take their attributes from the face of `source`, or from their own homes if the old
  /// faces there agree.
  void add_face(Nodes nodes, std::uint32_t source, bool is_seamless) {
    drop_repeats(nodes);
    if (nodes.size() < 3) return;
    for (const Node& node : nodes)
      builder_.add_corner(node.point,
                          sampler_.sample(is_seamless ? node.home : source, node.place));
    builder_.end_primitive(store_.vertex_primitives[source]);
  }

  void add_old_face(std::uint32_t face) {
    Nodes nodes;
    for (std::uint32_t vertex = store_.corners[face].first; vertex < store_.corners[face].end();
         ++vertex) {
      const auto seat = fans_.seats.find(vertex);
      if (seat == fans_.seats.end()) {
        nodes.push_back(
            {store_.vertex_points[vertex], store_.vertex_position(vertex).cast<double>(), vertex});
        continue;
      }
      const Rim& rim = rims_[seat->second.fan];
      const std::size_t i = seat->second.corner;
      const std::size_t first = nodes.size();
      nodes.push_back(rim.spokes[(i + 1) % rim.spokes.size()].front());
      nodes.insert(nodes.end(), rim.corners[i].rbegin(), rim.corners[i].rend());
      nodes.push_back(rim.spokes[i].back());
      for (Node& node : std::span(nodes).subspan(first)) node.home = vertex;
    }
    add_face(std::move(nodes), store_.corners[face].first, true);
  }

  /// Of two corners, the one whose face lends its attributes to what lies midway between them. The
  /// choice goes by their values first, so that a whole run between two materials takes one.
  std::uint32_t leader(std::uint32_t a, std::uint32_t b) const {
    const std::array faces{store_.vertex_primitives[a], store_.vertex_primitives[b]};
    for (const Attribute& each : store_.primitives.attributes) {
      const int order =
          std::memcmp(each.values.row(faces[0]), each.values.row(faces[1]), each.values.stride());
      if (order != 0) return order > 0 ? a : b;
    }
    for (const auto& [name, group] : store_.primitives.groups) {
      if (group.members->contains(faces[0]) != group.members->contains(faces[1]))
        return group.members->contains(faces[0]) ? b : a;
    }
    return a;
  }

  /// Whether two corners on a point agree in all that is not made afresh.
  bool agree(std::uint32_t a, std::uint32_t b) const {
    return std::ranges::all_of(store_.vertices.attributes, [&](const Attribute& each) {
      return each.info.role == Role::edge || each.info.name == "N" || each.info.name == "tangent" ||
             std::memcmp(each.values.row(a), each.values.row(b), each.values.stride()) == 0;
    });
  }

  void add_strip(std::uint32_t edge) {
    const std::uint32_t twin = opposite_edge(store_, edge);
    if (twin < edge) return;
    const auto profile_at = [&](std::uint32_t vertex) -> const Nodes& {
      const Fans::Seat& seat = fans_.seats.at(vertex);
      return rims_[seat.fan].spokes[seat.corner];
    };
    const Nodes& near = profile_at(edge);
    const Nodes& far = profile_at(twin);
    const bool is_seamless = agree(edge, store_.corners_around(twin).next(twin)) &&
                             agree(twin, store_.corners_around(edge).next(edge));
    const std::size_t count = near.size() - 1;
    for (std::size_t k = 0; k < count; ++k)
      add_face({near[k + 1], near[k], far[count - k], far[count - k - 1]},
               2 * k + 1 == count ? leader(edge, twin)
               : 2 * k < count    ? twin
                                  : edge,
               is_seamless);
  }

  static std::uint32_t nearest_home(const Nodes& nodes, const Vec3d& place) {
    return std::ranges::min(nodes, {},
                            [&](const Node& node) { return (node.place - place).squaredNorm(); })
        .home;
  }

  /// The surface's normal where each of a rim's profiles starts, if the rim is nothing else.
  std::vector<Vec3d> profile_normals(const Fan& fan) const {
    std::vector<Vec3d> normals;
    for (std::size_t i = 0; i < fan.spokes.size() && fan.is_closed(); ++i) {
      const auto [before, after] = fan.corners_beside(i);
      if (options_.at_points)
        normals.push_back((fan.normals[before] + fan.normals[after]).normalized());
      if (fan.spokes[i].is_bevelled) normals.push_back(fan.normals[before]);
    }
    return normals;
  }

  void add_patch(const Fan& fan, const Rim& rim) {
    Nodes ring;
    for (std::size_t i = 0; i < rim.spokes.size(); ++i) {
      ring.insert(ring.end(), rim.spokes[i].begin(), rim.spokes[i].end());
      if (i < rim.corners.size())
        ring.insert(ring.end(), rim.corners[i].begin(), rim.corners[i].end());
    }
    drop_repeats(ring);
    const bool is_seamless = std::ranges::all_of(
        fan.corners, [&](std::uint32_t corner) { return agree(corner, fan.corners[0]); });
    const auto add = [&](const Nodes& face) {
      Vec3d middle = Vec3d::Zero();
      for (const Node& node : face) middle += node.place / static_cast<double>(face.size());
      add_face(face, nearest_home(face, middle), is_seamless);
    };

    const std::vector<Vec3d> normals = profile_normals(fan);
    if (normals.size() < 3) {
      // Where the old point stays, the faces fan out from it.
      const auto hub = std::ranges::find(ring, store_.vertex_points[fan.corners[0]], &Node::point);
      if (hub == ring.end()) return add(ring);
      std::rotate(ring.begin(), hub, ring.end());
      for (std::size_t i = 2; i < ring.size(); ++i) add({ring[0], ring[i - 1], ring[i]});
      return;
    }
    std::vector<Vec3d> border(ring.size());
    std::ranges::transform(ring, border.begin(), &Node::place);
    const Patch patch = patch_within(std::move(border), normals, options_.roundness);
    Nodes nodes = ring;
    for (const Vec3d& place : std::span(patch.places).subspan(ring.size()))
      nodes.push_back(add_node(place, nearest_home(ring, place)));
    for (const std::vector<std::size_t>& numbers : patch.faces) {
      Nodes face(numbers.size());
      std::ranges::transform(numbers, face.begin(), [&](std::size_t i) { return nodes[i]; });
      add(face);
    }
  }

  const Store& store_;
  const Fans& fans_;
  const BevelOptions& options_;
  EditBuilder builder_;
  FaceSampler sampler_;
  std::vector<Rim> rims_;
  std::map<Fans::End, Node> ends_;
};

}  // namespace

FacePlan plan_faces(const Store& store, const Fans& fans, const BevelOptions& options) {
  return FacePlanner(store, fans, options).run();
}

}  // namespace kiln::impl::bevelling
