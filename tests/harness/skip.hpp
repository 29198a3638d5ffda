#pragma once

#include <string_view>

namespace kiln::test {

/// Says why a test cannot run here. It is reported as skipped only if nothing in it fails.
void skip(std::string_view reason);

}  // namespace kiln::test
