#pragma once

#include <map>
#include <set>

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// What is left of a face, or of one triangle of a face that is not flat.
struct Remnant {
  /// What the corner with this id is blended from.
  const Blended& sources_of(std::uint32_t id) const;

  std::uint32_t face;
  Verdict verdict;                          ///< 1 or -1.
  bool is_whole = false;                    ///< It is the face as it was.
  std::vector<Outline> outlines;            ///< Simple polygons of ids, wound as the face is.
  std::vector<const PieceCorner*> corners;  ///< Sorted by id.
};

struct Remnants {
  std::vector<Remnant> all;           ///< In the order of their faces.
  std::set<std::uint64_t> seams;      ///< Keys of links.
  std::vector<std::uint32_t> points;  ///< By id: the old point that stays there, or `no_slot`.
  /// For each further old point at one of those places, the one that stays.
  std::map<std::uint32_t, std::uint32_t> weld_targets;
};

/// Joins the pieces that are kept, and removes the corners that only triangulating had made. With
/// `keeps_seams`, nothing is joined across a seam. `face_verdicts` is for the untouched faces.
Remnants rejoin(const Operands& operands, const Pieces& pieces,
                const std::vector<Verdict>& face_verdicts, bool keeps_seams);

}  // namespace kiln::impl::csg
