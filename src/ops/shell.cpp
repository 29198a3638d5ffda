#include <kiln/ops/model.hpp>
#include <kiln/ops/tidy.hpp>

#include "ops/support.hpp"

namespace kiln {

ExtrudeResult shell(Detail& detail, const ShellOptions& options) {
  using namespace impl;
  require_positive(options.thickness, "thickness");
  Store& store = store_of(detail);
  const Selection faces = handles_of(store, select_polygons(store, options.group));
  return all_or_nothing(store, [&] {
    // The back that an extrusion leaves is reversed, which turns these faces the right way again.
    if (!options.outward) reverse(detail, {.group = faces});
    return extrude(detail, {.group = faces,
                            .distance = options.thickness,
                            .back = true,
                            .front_group = options.new_group,
                            .side_group = options.side_group,
                            .progress = options.progress});
  });
}

}  // namespace kiln
