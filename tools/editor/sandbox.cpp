#include "editor/sandbox.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <kiln/base/error.hpp>

namespace kiln::editor {

void Sandbox::allow(const fs::path& path) {
  std::error_code error;
  roots_.push_back(canonical(path, error));
  if (error)
    throw Error(ErrorCode::io, fmt::format("cannot allow {}: {}", path.string(), error.message()));
}

void Sandbox::check(const fs::path& file) const {
  // Past a folder that does not exist, ".." is taken as written. That may uncover a further link.
  std::error_code error;
  fs::path real = weakly_canonical(absolute(file), error);
  if (!error) real = weakly_canonical(real, error);
  const auto holds_it = [&](const fs::path& root) {
    return std::ranges::mismatch(root, real).in1 == root.end();
  };
  const bool is_whole = file.native().find('\0') == std::string::npos;
  if (!error && is_whole && std::ranges::any_of(roots_, holds_it)) return;
  throw Error(ErrorCode::io,
              fmt::format("{} is outside the recipe's folder; start the editor with --allow FOLDER "
                          "to reach it",
                          file.lexically_normal().string()));
}

}  // namespace kiln::editor
