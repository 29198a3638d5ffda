#pragma once

#include <functional>

#include <kiln/export.h>

namespace kiln {

/// Calls `work` on this thread, and keeps the Kiln calls in it to this many threads in all. It is
/// for hosts that do not use oneTBB; one that does calls Kiln inside its own arena. Throws
/// `invalid_argument` below 1, and what `work` throws.
KILN_API void run_on_threads(int count, const std::function<void()>& work);

}  // namespace kiln
