#pragma once

// KILN_ASSERT states an invariant where the code relies on it. It is for faults in Kiln, never for
// bad input. It is checked where KILN_ASSERTIONS is defined, as in the debug and sanitizer builds;
// elsewhere the condition is compiled but never run.

namespace kiln::impl {

#ifdef KILN_ASSERTIONS
inline constexpr bool checks_assertions = true;
#else
inline constexpr bool checks_assertions = false;
#endif

/// Names the place on standard error and aborts. An exception would not do: the half of an edit
/// that writes may not throw.
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line) noexcept;

}  // namespace kiln::impl

#define KILN_ASSERT(...)                                            \
  do {                                                              \
    if (kiln::impl::checks_assertions && !(__VA_ARGS__))            \
      kiln::impl::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__); \
  } while (false)
