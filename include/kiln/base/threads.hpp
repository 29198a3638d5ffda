#pragma once

#include <functional>

namespace kiln {

/// Calls `work` on this thread, and keeps the Kiln calls in it to this many threads in all. It is
/// for hosts that do not use oneTBB; one that does calls Kiln inside its own arena. Throws
/// `invalid_argument` below 1, and what `work` throws.
void run_on_threads(int count, const std::function<void()>& work);

}  // namespace kiln
