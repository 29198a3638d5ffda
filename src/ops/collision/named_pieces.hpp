#pragma once

#include <string>
#include <vector>

#include "geo/select/selected.hpp"

namespace kiln::impl {

struct NamedPiece {
  std::string name;
  std::vector<std::uint32_t> primitives;
};

enum class Joining : std::uint8_t { by_points, by_position };

/// The selected polygons by `name`, in the order of the names; then those without one, by connected
/// part.
std::vector<NamedPiece> named_pieces(const Store& store, const Selection& group,
                                     Joining joining = Joining::by_points);

}  // namespace kiln::impl
