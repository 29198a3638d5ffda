#pragma once

#include "geo/attributes/transfer.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {

/// For each slot of `to`, the elements of `from` that it touches, each once and in slot order.
Origins origins_between(const Store& store, Domain from, Domain to);

/// A copy of the attribute on another domain: the mean of the elements that each one touches.
Attribute promoted(const Store& store, const Attribute& attribute, Domain to);

}  // namespace kiln::impl
