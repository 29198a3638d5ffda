#pragma once

#include "base/options.hpp"

namespace kiln::impl {

/// A place along an edge, as the edits of single edges take it.
struct EdgeFraction {
  void describe(OptionList& list) {
    list.add(t, "position", "T", "How far along the edge, from its lower-numbered point",
             zero_to_one);
  }

  float t = 0.5F;
};

}  // namespace kiln::impl
