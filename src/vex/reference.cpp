#include "vex/reference.hpp"

#include "vex/functions/library.hpp"

namespace kiln::impl {

std::string vex_reference(std::string_view program) {
  return fmt::format(
      "# VEX functions\n\n"
      "`{} help --vex` writes this page from the table of functions, and a test keeps it current.\n"
      "[The VEX language](vex-language.md) has the syntax. An argument with a default may be left "
      "out from the "
      "end, or by\n"
      "itself if it is in square brackets. One with `&` is written to.\n\n{}",
      program, language::library().markdown());
}

}  // namespace kiln::impl
