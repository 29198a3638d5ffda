#pragma once

// What the stages of the boolean pass on: the parts into which other surfaces divide a triangle.

#include <optional>
#include <vector>

#include "geo/edit/edit_builder.hpp"
#include "ops/hard_surface/boolean/contacts.hpp"
#include "ops/topology/outlines.hpp"

namespace kiln::impl::csg {

/// A place on a facet that is on no other surface's edge: the first point, moved an infinitesimal
/// nudge toward the second and a far smaller one toward the third. windings.cpp adds a last nudge,
/// off the facet.
struct Probe {
  Facet facet;
  std::array<ExactPoint, 3> points;
};

/// Nothing if the facet has no area.
inline std::optional<Probe> probe_of(const Facet& facet, const Corners3& corners) {
  if (!has_area(corners)) return std::nullopt;
  return Probe{facet, {ExactPoint(corners[0]), ExactPoint(corners[1]), ExactPoint(corners[2])}};
}

/// How many times something is in the result: 0 to drop it, and -1 to turn it over. Others come
/// only from a shell that passes through itself, as the result then does.
using Verdict = int;

/// What an edge of a piece lies along: only its triangle's border, another surface, or a surface of
/// the other input. Where several hold, the last counts.
enum class Along : std::uint8_t { nothing, contact, seam };

struct PieceCorner {
  /// Whether it is a corner of the face.
  bool is_own() const { return sources.all().size() == 1; }

  Vec3 place;
  Blended sources;              ///< Vertices.
  Along edge = Along::nothing;  ///< The one that it starts.
  std::uint32_t id = 0;         ///< The same for all corners at one place.
};

/// One loop round a part of a triangle that nothing crosses: its outline, or that of a hole in it.
struct Piece {
  Facet facet;
  std::vector<PieceCorner> corners;
  std::optional<Probe> probe;  ///< Nothing if it has no area.
  Verdict verdict = 1;
};

/// Calls `visit(corner, link)` with each corner and the edge that leaves it.
template <class Visit>
void for_each_link(const Piece& piece, const Visit& visit) {
  const PieceCorner* from = &piece.corners.back();
  for (const PieceCorner& to : piece.corners) {
    if (from->id != to.id) visit(*from, Link{from->id, to.id});
    from = &to;
  }
}

struct Pieces {
  Selected faces;            ///< Those that were touched.
  std::vector<Piece> all;    ///< In the order of their faces, and together for each facet.
  std::vector<Vec3> places;  ///< By id.
};

}  // namespace kiln::impl::csg
