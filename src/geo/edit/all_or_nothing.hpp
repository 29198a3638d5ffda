#pragma once

#include <utility>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Runs the several steps of an operator, and puts the Store back if one throws. Columns that the
/// steps write are copied first, so this is for operators whose cost follows the mesh anyway.
template <class Steps>
auto all_or_nothing(Store& store, const Steps& steps) {
  Store before = store;
  try {
    return steps();
  } catch (...) {
    store = std::move(before);
    throw;
  }
}

}  // namespace kiln::impl
