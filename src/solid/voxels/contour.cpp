// Dual contouring (Ju, Losasso, Schaefer and Warren, 2002): a point in each cell that the surface
// passes, and a quad round each edge that it crosses. Two things keep that manifold:
//
//   - A cell gets a point for each separate sheet in it (Nielson, "Dual Marching Cubes", 2004).
//   - Two sheets may pass through one face of a cell, and both join the same two points. So each
//   then
//     gets a point on that face.

#include <map>

#include <Eigen/LU>

#include "base/disjoint_sets.hpp"
#include "solid/voxels/voxels.hpp"

namespace kiln::impl {
namespace {

// A cell's corner has a bit for each axis. Its edge 4 * axis + i is the one along that axis, with
// bit 0 of i for the next axis and bit 1 for the last.

int low_corner_of(int edge) {
  const int axis = edge / 4;
  return (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
}
int high_corner_of(int edge) {
  return low_corner_of(edge) | 1 << edge / 4;
}

struct CellCase {
  std::array<std::uint8_t, 12> sheets{};  // By edge.
  std::uint8_t sheet_count = 0;
  std::uint8_t crowded_faces = 0;  // Bit 2 * axis + side, for those that two sheets pass.
};

/// Where two corners of a face are inside and lie across from each other, they are kept apart.
CellCase case_of(int inside) {
  const auto is_inside = [&](int corner) { return (inside >> corner & 1) != 0; };
  const auto is_crossed = [&](int edge) {
    return is_inside(low_corner_of(edge)) != is_inside(high_corner_of(edge));
  };
  const auto inner_end = [&](int edge) {
    return is_inside(low_corner_of(edge)) ? low_corner_of(edge) : high_corner_of(edge);
  };
  CellCase result;
  DisjointSets joined(12);
  for (int face = 0; face < 6; ++face) {
    std::vector<int> edges;
    for (int edge = 0; edge < 12; ++edge) {
      if (is_crossed(edge) && edge / 4 != face / 2 &&
          (low_corner_of(edge) >> face / 2 & 1) == face % 2)
        edges.push_back(edge);
    }
    if (edges.size() == 4) result.crowded_faces |= static_cast<std::uint8_t>(1 << face);
    for (const int a : edges) {
      for (const int b : edges) {
        if (edges.size() == 2 || inner_end(a) == inner_end(b)) joined.join(a, b);
      }
    }
  }
  for (std::uint32_t edge = 0; edge < 12; ++edge) {
    if (is_crossed(static_cast<int>(edge)))
      result.sheets[edge] =
          joined.find(edge) == edge ? result.sheet_count++ : result.sheets[joined.find(edge)];
  }
  return result;
}

/// By the edges that are crossed, and whether corner 0 is inside.
class CellCases {
 public:
  CellCases() {
    for (int inside = 0; inside < 256; ++inside) {
      int crossed = 0;
      for (int edge = 0; edge < 12; ++edge)
        crossed |= ((inside >> low_corner_of(edge) ^ inside >> high_corner_of(edge)) & 1) << edge;
      cases_[inside] = case_of(inside);
      if ((inside & 1) == 0) corners_[crossed] = static_cast<std::uint8_t>(inside);
    }
  }

  /// One corner tells which of the two sets that those edges part is the inside.
  const CellCase& find(int crossed, int corner, bool is_inside) const {
    const int some = corners_[crossed];
    return cases_[((some >> corner & 1) != 0) == is_inside ? some : 255 - some];
  }

 private:
  std::array<CellCase, 256> cases_;
  std::array<std::uint8_t, 4096> corners_{};
};

/// The four cells round an edge, counter-clockwise seen from its high end, as the number that it
/// has in each.
constexpr std::array<int, 4> turns_round_edge{3, 2, 0, 1};

/// One piercing as one of its four cells has it.
struct CellEdge {
  std::uint64_t cell;
  std::uint32_t corner;  // 4 * piercing + turn.
  int edge;
};

/// By layer, each in the order of its cells.
std::vector<std::vector<CellEdge>> edges_by_cell(std::span<const Piercing> piercings) {
  std::vector<std::vector<CellEdge>> layers(piercings.empty() ? 0 : piercings.back().node.z() + 1);
  for (std::uint32_t corner = 0; corner < 4 * piercings.size(); ++corner) {
    const Piercing& own = piercings[corner / 4];
    const int place = turns_round_edge[corner % 4];
    GridNode cell = own.node;
    cell[(own.axis + 1) % 3] -= place & 1;
    cell[(own.axis + 2) % 3] -= place >> 1;
    layers[cell.z()].push_back({key_of_node(cell), corner, 4 * own.axis + place});
  }
  parallel_tasks(layers.size(),
                 [&](std::size_t z) { std::ranges::stable_sort(layers[z], {}, &CellEdge::cell); });
  return layers;
}

Vec3 place_of_piercing(const Piercing& own) {
  return own.node.cast<float>().matrix() + own.along * Vec3::Unit(own.axis);
}

/// Nearest to the planes at its piercings, and held toward their mean by a spring.
Vec3 fit_point(std::span<const Piercing* const> piercings, bool is_sharp) {
  const Vec3 origin = place_of_piercing(*piercings[0]);
  Vec3 mean = Vec3::Zero();
  Vec3 pull = Vec3::Zero();
  Eigen::Matrix3f stiffness = Eigen::Matrix3f::Zero();
  for (const Piercing* each : piercings) {
    const Vec3 place = place_of_piercing(*each) - origin;
    mean += place;
    pull += each->normal * each->normal.dot(place);
    stiffness += each->normal * each->normal.transpose();
  }
  const auto count = static_cast<float>(piercings.size());
  const Eigen::Matrix3f give =
      (stiffness + count * (is_sharp ? 0.03F : 0.3F) * Eigen::Matrix3f::Identity()).inverse();
  mean /= count;
  Vec3 point = mean;
  // Each round moves the spring's end to where the last one came to rest.
  for (int round = 0; round < (is_sharp ? 6 : 1); ++round)
    point += give * (pull - stiffness * point);
  return origin + mean + (point - mean).cwiseMax(-1.2F).cwiseMin(1.2F);
}

struct CellPoints {
  std::vector<Vec3> places;
  // By corner of a quad:
  Array<std::uint32_t> points;
  Array<std::uint8_t> crowded_faces;
};

CellPoints place_points(std::span<const Piercing> piercings, bool is_sharp) {
  static const CellCases cases;
  const auto layers = edges_by_cell(piercings);
  CellPoints result{
      {}, Array<std::uint32_t>(4 * piercings.size()), Array<std::uint8_t>(4 * piercings.size())};
  std::vector<std::vector<Vec3>> places(layers.size());
  parallel_tasks(layers.size(), [&](std::size_t z) {
    std::vector<const Piercing*> members;
    for (std::span<const CellEdge> rest = layers[z]; !rest.empty();) {
      int crossed = 0;
      std::size_t count = 0;
      for (; count < rest.size() && rest[count].cell == rest[0].cell; ++count)
        crossed |= 1 << rest[count].edge;
      const CellCase& own = cases.find(crossed, low_corner_of(rest[0].edge),
                                       piercings[rest[0].corner / 4].starts_inside);
      for (int sheet = 0; sheet < own.sheet_count; ++sheet) {
        members.clear();
        for (const CellEdge& each : rest.first(count)) {
          if (own.sheets[each.edge] != sheet) continue;
          members.push_back(&piercings[each.corner / 4]);
          result.points[each.corner] = static_cast<std::uint32_t>(places[z].size());
          result.crowded_faces[each.corner] = own.crowded_faces;
        }
        places[z].push_back(fit_point(members, is_sharp));
      }
      rest = rest.subspan(count);
    }
  });
  for (std::size_t z = 0; z < layers.size(); ++z) {
    for (const CellEdge& each : layers[z])
      result.points[each.corner] += static_cast<std::uint32_t>(result.places.size());
    result.places.insert(result.places.end(), places[z].begin(), places[z].end());
  }
  return result;
}

}  // namespace

NewSurface contour(std::span<const Piercing> piercings, bool is_sharp) {
  const CellPoints cells = place_points(piercings, is_sharp);
  NewSurface surface{{cells.places.begin(), cells.places.end()}};
  surface.corner_points.reserve(4 * piercings.size());
  surface.faces.reserve(piercings.size());
  // A sheet on a face is known by the node that it cuts off, and the way from there to the face's
  // middle.
  std::map<std::pair<std::uint64_t, int>, std::uint32_t> face_points;

  for (std::size_t i = 0; i < piercings.size(); ++i) {
    const Piercing& own = piercings[i];
    const std::size_t first = surface.corner_points.size();
    for (std::size_t turn = 0; turn < 4; ++turn) {
      surface.corner_points.push_back(cells.points[4 * i + turn]);
      // The face between this cell and the next is square to one axis, and reaches out along the
      // other.
      const int place = turns_round_edge[turn];
      const int bit = static_cast<int>(turn % 2);
      const int across = (own.axis + 1 + bit) % 3;
      if ((cells.crowded_faces[4 * i + turn] >> (2 * across + (place >> bit & 1)) & 1) == 0)
        continue;

      GridNode way = GridNode::Zero();
      way[own.axis] = own.starts_inside ? 1 : -1;
      way[(own.axis + 2 - bit) % 3] = (place >> (1 - bit) & 1) != 0 ? -1 : 1;
      GridNode inner = own.node;
      if (!own.starts_inside) ++inner[own.axis];
      const auto [entry, is_new] =
          face_points.try_emplace({key_of_node(inner), way.x() + 3 * way.y() + 9 * way.z()},
                                  static_cast<std::uint32_t>(surface.positions.size()));
      if (is_new) surface.positions.emplace_back(Vec3::Zero());
      surface.positions[entry->second] += place_of_piercing(own) / 2;
      surface.corner_points.push_back(entry->second);
    }
    if (!own.starts_inside)
      std::reverse(surface.corner_points.begin() + static_cast<std::ptrdiff_t>(first),
                   surface.corner_points.end());
    surface.faces.push_back(Corners::make(first, surface.corner_points.size() - first));
  }
  return surface;
}

}  // namespace kiln::impl
