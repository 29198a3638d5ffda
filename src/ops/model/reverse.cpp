#include <kiln/ops/tidy.hpp>

#include "base/options.hpp"
#include "geo/edit/reversal.hpp"
#include "geo/select/queries.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {

void ReverseOptions::describe(OptionList& list) {
  list.group(group, "Primitives");
}

void reverse(Detail& detail, const ReverseOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected primitives(store, options.group, Domain::primitive);
  reverse_primitives(store, primitives.slots());
  faces_turned(store, primitives);
}

}  // namespace kiln
