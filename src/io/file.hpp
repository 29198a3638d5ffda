#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <kiln/export.h>

#include "base/array.hpp"

namespace kiln::impl {

/// All of a regular file, with capacity for one more byte. Throws `io`.
Array<char> read_file(const std::filesystem::path& path);

// What is exported is for the editor, which is a part of the command line's library.

KILN_API std::string read_text(const std::filesystem::path& path);
/// Through an OutputFile.
KILN_API void write_text(const std::filesystem::path& path, std::string_view text);

enum class FileUse : std::uint8_t { read, write };

/// For as long as it lives, hears of each file that its thread is about to open, and may throw to
/// forbid that. So a recipe learns of a model's buffers, materials and textures, which no option
/// names.
class KILN_API FileListener {
 public:
  using Hear = std::function<void(const std::filesystem::path&, FileUse)>;

  explicit FileListener(Hear hear);
  FileListener(const FileListener&) = delete;
  FileListener& operator=(const FileListener&) = delete;
  ~FileListener();

  static void tell(const std::filesystem::path& path, FileUse use = FileUse::read);
  /// For listeners on other threads: passes on what they hear, one at a time, to this thread's.
  static Hear relay();

 private:
  static FileListener*& innermost();

  Hear hear_;
  FileListener* outer_;
};

/// In any letter case. The ending is in lower case.
bool has_ending(const std::filesystem::path& path, std::string_view ending);

/// Absolute, with no "..".
std::filesystem::path folder_of(const std::filesystem::path& path);

/// A file that appears at its path whole, on `commit`, or not at all. Members throw `io`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Ends the writing, which is when a full disk may first show. `commit` does it if need be.
  void close();
  void commit();

 private:
  [[noreturn]] void fail_with(std::error_code error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // With links followed, so that a link stays one.
  std::filesystem::path draft_;
  std::FILE* stream_ = nullptr;
};

}  // namespace kiln::impl
