#pragma once

#include <functional>

namespace kiln {

/// Hears the finished fraction of a long call, 0 to 1, always on the thread that made the call.
/// Return false to cancel: the call then throws `cancelled` and has changed nothing.
using Progress = std::function<bool(float fraction)>;

}  // namespace kiln
