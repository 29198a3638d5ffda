// Makes polygons of the kept pieces again, so that a cut face is a few N-gons and not a heap of
// triangles.
//
//   1. add_remnants             joins the pieces of each face, by cancelling their shared edges
//   2. find_seams               lists the edges at which the two inputs meet
//   3. find_old_points          gives each place the old point that is there, if one stays
//   4. remove_straight_corners  drops the corners that only a diagonal of a face had made
//   5. is_as_before             spots faces that are still whole; the rest become simple polygons

#include "ops/hard_surface/boolean/rejoin.hpp"

#include <map>

#include "base/disjoint_sets.hpp"

namespace kiln::impl::csg {
namespace {

bool is_flat(const Operands& operands, std::uint32_t face) {
  const Store& store = operands.store;
  const Vec3d normal = store.area_vector(face).normalized();
  Eigen::AlignedBox1d heights;
  for (const std::uint32_t point : store.points_of(face))
    heights.extend(
        Eigen::Matrix<double, 1, 1>(normal.dot(store.positions()[point].cast<double>())));
  return heights.volume() <= plane_tolerance(normal, operands.boxes[face]);
}

/// It is not if it was borrowed to fill a gap.
bool is_on(const Store& store, const PieceCorner& corner, std::uint32_t face) {
  return store.vertex_primitives[corner.sources.all()[0].slot] == face;
}

/// Joins those of the pieces whose verdict has this sign, if there are any.
void add_remnant(const Store& store, std::span<const Piece> pieces, Verdict verdict,
                 bool keeps_seams, std::vector<Remnant>& remnants) {
  Remnant remnant{pieces[0].facet.face, verdict};
  Links links;
  std::set<std::uint64_t> walls;  // Seams across which nothing may be joined.
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    if (sign_of(pieces[i].verdict) != verdict) continue;
    for (const PieceCorner& corner : pieces[i].corners) remnant.corners.push_back(&corner);
    for_each_link(pieces[i], [&](const PieceCorner& corner, Link link) {
      links.insert(links.end(), std::abs(pieces[i].verdict), {link.from, link.to, i});
      if (keeps_seams && corner.edge == Along::seam) walls.insert(link.key());
    });
  }
  if (remnant.corners.empty()) return;
  // Where several corners are at one place, the face's own old one gives the values.
  const auto rank = [&](const PieceCorner* corner) {
    return std::tuple(corner->id, !is_on(store, *corner, remnant.face), !corner->is_own());
  };
  std::stable_sort(remnant.corners.begin(), remnant.corners.end(),
                   [&](const PieceCorner* a, const PieceCorner* b) { return rank(a) < rank(b); });

  std::ranges::sort(links, {}, &Link::key);
  DisjointSets joined(pieces.size());
  for (std::size_t i = 1; i < links.size(); ++i) {
    if (links[i].key() == links[i - 1].key() && !walls.contains(links[i].key()))
      joined.join(links[i].tag, links[i - 1].tag);
  }
  std::map<std::uint32_t, Links> regions;
  for (const Link& link : links) regions[joined.find(link.tag)].push_back(link);
  for (auto& [first, region] : regions)
    std::ranges::move(trace_outlines(std::move(region)), std::back_inserter(remnant.outlines));
  remnants.push_back(std::move(remnant));
}

/// A bent face that is cut stays in triangles, since joined pieces would leave its surface.
void add_remnants(const Operands& operands, std::span<const Piece> pieces, bool keeps_seams,
                  std::vector<Remnant>& remnants) {
  const bool is_cut = std::ranges::any_of(pieces, [&](const Piece& piece) {
    return piece.verdict != pieces[0].verdict ||
           (keeps_seams && !std::ranges::all_of(piece.corners, &PieceCorner::is_own));
  });
  const bool by_triangle = is_cut && !is_flat(operands, pieces[0].facet.face);
  for (std::size_t begin = 0, end = 0; begin < pieces.size(); begin = end) {
    while (end < pieces.size() &&
           (!by_triangle || pieces[end].facet.vertices == pieces[begin].facet.vertices))
      ++end;
    for (const Verdict verdict : {1, -1})
      add_remnant(operands.store, pieces.subspan(begin, end - begin), verdict, keeps_seams,
                  remnants);
  }
}

Links links_of(const std::vector<Outline>& outlines) {
  Links links;
  for (const Outline& outline : outlines) {
    for (std::size_t i = 0; i < outline.size(); ++i)
      links.push_back({outline[i], outline[(i + 1) % outline.size()]});
  }
  return links;
}

/// When every piece is kept, a seam is any edge along which the other input touches.
std::set<std::uint64_t> find_seams_of_cut(const Pieces& pieces) {
  std::set<std::uint64_t> seams;
  for (const Piece& piece : pieces.all) {
    for_each_link(piece, [&](const PieceCorner& corner, Link link) {
      if (corner.edge == Along::seam) seams.insert(link.key());
    });
  }
  return seams;
}

/// Otherwise it is an edge that what is left of both inputs has.
std::set<std::uint64_t> find_seams(const Operands& operands, const std::vector<Remnant>& remnants) {
  std::array<std::vector<std::uint64_t>, 2> keys;  // By input.
  for (const Remnant& remnant : remnants) {
    for (const Link& link : links_of(remnant.outlines))
      keys[operands.input_of(remnant.face)].push_back(link.key());
  }
  for (std::vector<std::uint64_t>& each : keys) std::ranges::sort(each);
  std::set<std::uint64_t> seams;
  std::ranges::set_intersection(keys[0], keys[1], std::inserter(seams, seams.end()));
  return seams;
}

/// An old point stays if a kept piece or a kept untouched face has it. The first at a place is
/// chosen, and any others there are to be welded to it.
void find_old_points(const Store& store, const Pieces& pieces,
                     const std::vector<Verdict>& face_verdicts, Remnants& remnants) {
  remnants.points.assign(pieces.places.size(), no_slot);
  for (const Piece& piece : pieces.all) {
    for (const PieceCorner& corner : piece.corners) {
      if (!corner.is_own()) continue;
      const std::uint32_t point = store.vertex_points[corner.sources.all()[0].slot];
      bool stays = piece.verdict != 0;
      if (!stays) {
        store.adjacency().for_each(point, [&](std::uint32_t vertex) {
          const std::uint32_t face = store.vertex_primitives[vertex];
          stays = stays || (face_verdicts[face] != 0 && !pieces.faces.contains(face));
        });
      }
      if (!stays) continue;
      std::uint32_t& chosen = remnants.points[corner.id];
      if (chosen == no_slot) chosen = point;
      if (chosen != point) remnants.weld_targets[point] = chosen;
    }
  }
}

/// Whether a place is on a segment, but for the rounding of the three.
bool lies_between(const Vec3& place, const Vec3& from, const Vec3& to) {
  const Vec3d along = to.cast<double>() - from.cast<double>();
  const Vec3d offset = place.cast<double>() - from.cast<double>();
  const double t = std::clamp(offset.dot(along) / along.squaredNorm(), 0.0, 1.0);
  return (offset - t * along).norm() <=
         0x1p-21 * from.cwiseAbs().cwiseMax(to.cwiseAbs()).maxCoeff();
}

/// A new corner with just two neighbours, in line with them, is where a seam crossed a diagonal. It
/// leaves all its outlines at once, so the surface stays closed.
void remove_straight_corners(const std::vector<Vec3>& places, Remnants& remnants) {
  struct Node {
    std::array<std::uint32_t, 2> neighbours{no_slot, no_slot};
    bool has_more_neighbours = false;
    bool is_gone = false;

    void replace(std::uint32_t old, std::uint32_t now) {
      auto* const found = std::ranges::find(neighbours, old);
      if (found == neighbours.end()) {
        has_more_neighbours = true;
      } else {
        *found = now;
      }
    }
    void meet(std::uint32_t other) {
      if (std::ranges::count(neighbours, other) == 0) replace(no_slot, other);
    }
  };
  std::vector<Node> nodes(places.size());
  for (const Remnant& remnant : remnants.all) {
    for (const Link& link : links_of(remnant.outlines)) {
      nodes[link.from].meet(link.to);
      nodes[link.to].meet(link.from);
    }
  }
  for (std::uint32_t id = 0; id < nodes.size(); ++id) {
    const auto [a, b] = nodes[id].neighbours;
    if (remnants.points[id] != no_slot || nodes[id].has_more_neighbours || b == no_slot || a == b ||
        !lies_between(places[id], places[a], places[b]))
      continue;
    nodes[id].is_gone = true;
    nodes[a].replace(id, b);
    nodes[b].replace(id, a);
    if (remnants.seams.erase(Link{a, id}.key()) + remnants.seams.erase(Link{id, b}.key()) > 0)
      remnants.seams.insert(Link{a, b}.key());
  }
  for (Remnant& remnant : remnants.all) {
    for (Outline& outline : remnant.outlines)
      std::erase_if(outline, [&](std::uint32_t id) { return nodes[id].is_gone; });
    std::erase_if(remnant.outlines, [](const Outline& outline) { return outline.size() < 3; });
  }
}

/// Whether its outlines have just the edges that the face had.
bool is_as_before(const Store& store, const Remnant& remnant) {
  const Corners run = store.corners[remnant.face];
  if (remnant.corners.size() < run.count()) return false;
  Outline before(run.count(), no_slot);
  for (const PieceCorner* corner : remnant.corners) {
    if (corner->is_own() && is_on(store, *corner, remnant.face))
      before[corner->sources.all()[0].slot - run.first] = corner->id;
  }
  Links difference = links_of(remnant.outlines);
  const std::size_t edges = difference.size();
  for (const Link& link : links_of({before})) difference.push_back({link.to, link.from});
  cancel_opposites(difference);
  return difference.empty() && edges > 0 && edges <= run.count();
}

}  // namespace

const Blended& Remnant::sources_of(std::uint32_t id) const {
  return (*std::ranges::lower_bound(corners, id, {}, &PieceCorner::id))->sources;
}

Remnants rejoin(const Operands& operands, const Pieces& pieces,
                const std::vector<Verdict>& face_verdicts, bool keeps_seams) {
  Remnants remnants;
  remnants.all = parallel_collect<Remnant>(
      pieces.faces.size(), 64,
      [&](std::uint32_t begin, std::uint32_t end, std::vector<Remnant>& found) {
        const auto first_of = [&](std::uint32_t face) {
          return std::ranges::lower_bound(pieces.all, face, {},
                                          [](const Piece& piece) { return piece.facet.face; });
        };
        for (std::uint32_t i = begin; i < end; ++i) {
          const std::span own(first_of(pieces.faces[i]), first_of(pieces.faces[i] + 1));
          if (!own.empty()) add_remnants(operands, own, keeps_seams, found);
        }
      });
  remnants.seams = keeps_seams ? find_seams_of_cut(pieces) : find_seams(operands, remnants.all);
  find_old_points(operands.store, pieces, face_verdicts, remnants);
  remove_straight_corners(pieces.places, remnants);
  parallel_chunks(remnants.all.size(), 64, [&](std::uint32_t begin, std::uint32_t end) {
    for (Remnant& remnant : std::span(remnants.all).subspan(begin, end - begin)) {
      remnant.is_whole = is_as_before(operands.store, remnant);
      if (remnant.is_whole) continue;
      remnant.outlines = simple_polygons(std::move(remnant.outlines),
                                         [&](std::uint32_t id) { return pieces.places[id]; });
    }
  });
  return remnants;
}

}  // namespace kiln::impl::csg
