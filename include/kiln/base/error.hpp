#pragma once

#include <stdexcept>
#include <string>

#include <kiln/export.h>

namespace kiln {

enum class ErrorCode {
  invalid_argument,  ///< A value is out of range or makes no sense for the call.
  stale_handle,      ///< A handle is null, or its element is gone.
  not_found,         ///< No attribute, group or stream has that name.
  type_mismatch,     ///< An attribute is stored as another type than the one asked for.
  limit_exceeded,    ///< The job is past one of the `Limits`.
  bad_file,          ///< A file's content is damaged or of another format.
  io,                ///< The system could not read or write a file.
  cancelled,         ///< A `Progress` callback returned false.
  internal,          ///< An invariant is broken, or a dependency failed.
};

/// What Kiln throws for bad input; the call's Detail is then as it was. After `std::bad_alloc` it
/// is sound, but an operator may have made some of its changes, which `History::run` takes back.
class KILN_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace kiln
