// Closes the slits that are left in the kept surface.
//
// Where a seam crosses a triangle with no area, or a place where a shell crosses itself, one face
// gains a corner that its neighbour does not. Their edges then no longer match, and between them is
// a gap: a loop of open edges with no width.
//
//   1. `is_balanced` sums a checksum over all kept edges. It is nearly always 0, and then that is
//      all.
//   2. `missing_links` lists the edges that have no opposite, which chain into loops.
//   3. Each loop is filled by cutting off ears: triangles on two of its edges in a row.

#include "ops/hard_surface/boolean/gaps.hpp"

namespace kiln::impl::csg {
namespace {

bool is_balanced(const Operands& operands, const Pieces& pieces,
                 const std::vector<Verdict>& face_verdicts) {
  std::uint64_t sum = 0;
  const auto add = [&](std::uint32_t face, Verdict verdict, std::uint64_t imbalance) {
    if (!operands.shell_of(face).is_open()) sum += verdict * imbalance;
  };
  for (const std::uint32_t face : operands.faces) {
    if (!pieces.faces.contains(face)) add(face, face_verdicts[face], operands.imbalances[face]);
  }
  for (const Piece& piece : pieces.all) {
    add(piece.facet.face, piece.verdict,
        imbalance_of(piece.corners.size(), [&](std::size_t i) { return piece.corners[i].place; }));
  }
  return sum == operands.rim_imbalance;
}

/// The edges that would close the result, each tagged with the piece that it would lie against, or
/// with `no_slot`.
Links missing_links(const Operands& operands, const Pieces& pieces,
                    const std::vector<Verdict>& face_verdicts) {
  const Store& store = operands.store;
  Links links;
  const auto add = [&](std::uint32_t face, Verdict verdict, Link link) {
    if (verdict > 0) std::swap(link.from, link.to);
    if (!operands.shell_of(face).is_open()) links.insert(links.end(), std::abs(verdict), link);
  };
  Array<std::uint32_t> ids(store.points.slots, no_slot);
  for (std::uint32_t i = 0; i < pieces.all.size(); ++i) {
    const Piece& piece = pieces.all[i];
    for (const PieceCorner& corner : piece.corners) {
      if (corner.is_own()) ids[store.vertex_points[corner.sources.all()[0].slot]] = corner.id;
    }
    for_each_link(piece, [&](const PieceCorner&, Link link) {
      add(piece.facet.face, piece.verdict, {link.from, link.to, i});
    });
  }
  for (const std::uint32_t face : operands.faces) {
    if (pieces.faces.contains(face)) continue;
    const auto points = store.points_of(face);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Link link{ids[points[i]], ids[points[(i + 1) % points.size()]], no_slot};
      if (link.from != no_slot && link.to != no_slot) add(face, face_verdicts[face], link);
    }
  }
  cancel_opposites(links);
  return links;
}

/// Turns the loop so that its last two edges are those of the ear with the least area.
void bring_thinnest_ear_last(const std::vector<Vec3>& places, Links& loop) {
  std::pair<double, std::size_t> thinnest(unlimited, 0);
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const std::array ear{loop[i].from, loop[i].to, loop[(i + 1) % loop.size()].to};
    thinnest = std::min(
        thinnest, {polygon_normal(3, [&](std::size_t k) { return places[ear[k]]; }).norm(), i});
  }
  std::rotate(loop.begin(),
              loop.begin() + static_cast<std::ptrdiff_t>((thinnest.second + 2) % loop.size()),
              loop.end());
}

/// A new corner takes the values of the facet. An old one keeps its source, which names its point.
PieceCorner moved_to(const Operands& operands, const Facet& facet, PieceCorner corner) {
  corner.edge = Along::nothing;
  if (corner.is_own()) return corner;
  const auto [a, b, c] = operands.corners_of(facet);
  const Vec3d at = corner.place.cast<double>();
  const Vec3 weights =
      nearest_weights({a.cast<double>() - at, b.cast<double>() - at, c.cast<double>() - at})
          .cast<float>()
          .cwiseMax(1e-30F);
  const Triangle& vertices = facet.vertices;
  corner.sources = {
      {vertices[0], weights[0]}, {vertices[1], weights[1]}, {vertices[2], weights[2]}};
  return corner;
}

}  // namespace

void close_gaps(const Operands& operands, Pieces& pieces,
                const std::vector<Verdict>& face_verdicts) {
  if (is_balanced(operands, pieces, face_verdicts)) return;
  // For each id, a piece that has it and the corner there, which is an old one if any is.
  std::vector<std::pair<std::uint32_t, const PieceCorner*>> holders(pieces.places.size());
  for (std::uint32_t i = 0; i < pieces.all.size(); ++i) {
    for (const PieceCorner& corner : pieces.all[i].corners) {
      if (!holders[corner.id].second || corner.is_own()) holders[corner.id] = {i, &corner};
    }
  }
  std::vector<Piece> fillings;
  for (Links& gap : trace_paths(missing_links(operands, pieces, face_verdicts))) {
    // A gap can turn corners, so it is filled by its thinnest triangles first. Each joins the piece
    // that it lies along, which stays flat and gains the corner that it lacked.
    while (is_loop(gap) && gap.size() >= 3) {
      bring_thinnest_ear_last(pieces.places, gap);
      const Link second = gap.back();
      gap.pop_back();
      Link& first = gap.back();
      const auto length = [&](const Link& link) {
        return link.tag == no_slot ? -1
                                   : (pieces.places[link.to] - pieces.places[link.from]).norm();
      };
      Link longest = std::ranges::max(first, second, {}, length);
      const bool is_last_ear = gap.size() == 2;  // Then its third side is an edge of the gap too.
      if (is_last_ear) longest = std::ranges::max(longest, gap[0], {}, length);
      const std::uint32_t number = longest.tag != no_slot ? longest.tag : holders[first.to].first;
      const Piece& host = pieces.all[number];
      Piece& filling =
          fillings.emplace_back(Piece{.facet = host.facet, .verdict = host.verdict < 0 ? -1 : 1});
      for (const std::uint32_t id : {first.from, first.to, second.to})
        filling.corners.push_back(moved_to(operands, host.facet, *holders[id].second));
      if (filling.verdict < 0) std::ranges::reverse(filling.corners);
      first = {first.from, second.to, number};  // The ear's third side takes the place of its two.
    }
  }
  std::ranges::move(fillings, std::back_inserter(pieces.all));
  std::stable_sort(pieces.all.begin(), pieces.all.end(),
                   [](const Piece& a, const Piece& b) { return a.facet < b.facet; });
}

}  // namespace kiln::impl::csg
