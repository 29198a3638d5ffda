#pragma once

#include <filesystem>
#include <vector>

namespace kiln::editor {

namespace fs = std::filesystem;

/// The folders and files that the page may read and write.
class Sandbox {
 public:
  /// Throws `io` if there is no such folder or file.
  void allow(const fs::path& path);
  /// Throws `io` unless the file is in one of them, once links are followed.
  void check(const fs::path& file) const;

 private:
  std::vector<fs::path> roots_;
};

}  // namespace kiln::editor
