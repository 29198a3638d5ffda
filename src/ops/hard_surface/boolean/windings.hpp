#pragma once

#include <span>
#include <vector>

#include "ops/hard_surface/boolean/piece.hpp"

namespace kiln::impl::csg {

/// What one face adds to its shell's winding number on the two sides of a probe.
struct Winding {
  std::uint32_t probe;
  std::uint32_t shell;
  int in_front = 0;         ///< Just in front of the probe's facet.
  int step_behind = 0;      ///< What is added by going through that facet to just behind it.
  bool is_covered = false;  ///< An earlier facet lies in the same place as the probe.
};

/// For each probe and each face of a closed shell that its ray may meet, in the order of the
/// probes. Unless the reach is `everywhere`, a probe's own shell is left out.
std::vector<Winding> find_windings(const Operands& operands, std::span<const Probe> probes,
                                   Reach reach);

}  // namespace kiln::impl::csg
