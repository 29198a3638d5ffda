// Turns the faces that other surfaces touch into pieces. Each of such a face's triangles is divided
// by itself (see arrangement.cpp), or is one whole piece if no contact lies on it. Then corners at
// one rounded place get one id, which is how later stages know that two pieces meet.

#include "ops/hard_surface/boolean/cut_facets.hpp"

#include <numeric>

#include "base/assert.hpp"
#include "ops/hard_surface/boolean/arrangement.hpp"

namespace kiln::impl::csg {
namespace {

/// The contacts on each facet.
class ContactsByFacet {
 public:
  explicit ContactsByFacet(const Contacts& contacts) : starts_(contacts.facets.size() + 1) {
    for (const Contact& contact : contacts.found) {
      for (const std::uint32_t facet : contact.facets) ++starts_[facet + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    all_.resize(starts_.back());
    std::vector<std::size_t> cursors = starts_;
    for (const Contact& contact : contacts.found) {
      for (const std::uint32_t facet : contact.facets) all_[cursors[facet]++] = &contact;
    }
  }

  std::span<const Contact* const> operator[](std::uint32_t facet) const {
    return std::span(all_).subspan(starts_[facet], starts_[facet + 1] - starts_[facet]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<const Contact*> all_;
};

Selected touched_faces(const Operands& operands, const Contacts& contacts, Reach reach) {
  if (reach == Reach::everywhere) return operands.faces;
  SlotSet touched;
  for (const Contact& contact : contacts.found) {
    for (const std::uint32_t facet : contact.facets) touched.set(contacts.facets[facet].face, true);
  }
  return Selected(std::move(touched));
}

Piece whole_piece(const Facet& facet, const Corners3& corners) {
  Piece piece{facet, std::vector<PieceCorner>(3), probe_of(facet, corners)};
  for (std::size_t i = 0; i < 3; ++i) piece.corners[i] = {corners[i], {{facet.vertices[i]}}};
  return piece;
}

/// Sets each corner's `id`, and lists the places by id.
void number_places(const Operands& operands, Pieces& pieces, bool keeps_inputs_apart) {
  struct Listed {
    PieceCorner* corner;
    int input;  // 0 for both, unless they are kept apart.
  };
  std::vector<Listed> corners;
  for (Piece& piece : pieces.all) {
    const int input = keeps_inputs_apart ? operands.input_of(piece.facet.face) : 0;
    for (PieceCorner& corner : piece.corners) corners.push_back({&corner, input});
  }
  const Array<std::uint32_t> first_there = first_at_each_place(
      corners.size(), [&](std::uint32_t i) { return corners[i].corner->place; });

  // By the first corner at a place, and by input.
  std::vector<std::array<std::uint32_t, 2>> ids(corners.size(), {no_slot, no_slot});
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto [corner, input] = corners[i];
    std::uint32_t& id = ids[first_there[i]][input];
    if (id == no_slot) {
      id = static_cast<std::uint32_t>(pieces.places.size());
      pieces.places.push_back(corner->place);
    }
    corner->id = id;
  }
}

}  // namespace

Pieces cut_facets(const Operands& operands, const Contacts& contacts, Reach reach,
                  bool keeps_inputs_apart, const Progress& progress) {
  // Pieces come out in this order, which is what keeps those of one face together.
  KILN_ASSERT(std::ranges::is_sorted(contacts.facets, {}, &Facet::face));
  Pieces pieces{touched_faces(operands, contacts, reach)};
  std::vector<std::uint32_t> facets;
  for (std::uint32_t facet = 0; facet < contacts.facets.size(); ++facet) {
    if (pieces.faces.contains(contacts.facets[facet].face)) facets.push_back(facet);
  }

  const ContactsByFacet contacts_on(contacts);
  const auto cut = [&](std::uint32_t number, std::vector<Piece>& found) {
    const Facet& facet = contacts.facets[number];
    const Corners3 corners = operands.corners_of(facet);
    if (!contacts_on[number].empty()) {
      divide_facet(facet, corners, contacts_on[number], found);
    } else if (reach != Reach::everywhere || has_area(corners)) {
      // Even one with no area is needed, to keep the edges of its face complete.
      found.push_back(whole_piece(facet, corners));
    }
  };
  Meter meter(progress, facets.size());
  pieces.all = parallel_collect<Piece>(
      facets.size(), 64, [&](std::uint32_t begin, std::uint32_t end, std::vector<Piece>& found) {
        for (std::uint32_t i = begin; i < end; ++i) cut(facets[i], found);
        meter.advance(end - begin);
      });
  number_places(operands, pieces, keeps_inputs_apart);
  return pieces;
}

}  // namespace kiln::impl::csg
