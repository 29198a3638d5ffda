#pragma once

#include <functional>
#include <map>
#include <string>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

struct WrangleOptions {
  Selection group{};
  std::string code{};  ///< Such as "P.y += 0.2 * noise(P.x, 0, P.z)". See docs/expressions.md.
  Domain domain = Domain::point;
  /// Further names; a tuple is "a.0", "a.1".
  std::map<std::string, double, std::less<>> constants{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// Runs assignments on each selected element, in parallel, adding the attributes that are new.
/// Throws `invalid_argument`, pointing at the place, for a fault in the code or a result that is
/// not finite.
KILN_API void wrangle(Detail& detail, const WrangleOptions& options);

}  // namespace kiln
