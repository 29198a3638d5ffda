#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <nlohmann/json.hpp>

#include <kiln/base/progress.hpp>

#include "io/file.hpp"

namespace kiln::impl {

inline constexpr int gltf_unsigned_short = 5123;
inline constexpr int gltf_unsigned_int = 5125;
inline constexpr int gltf_float = 5126;

/// A glTF 2.0 document and the blocks of its one binary buffer, which go to the file uncopied.
class GlbDocument {
 public:
  using Json = nlohmann::json;

  enum class Target : int { none = 0, vertices = 34962, indices = 34963 };

  GlbDocument();

  Json& root() { return root_; }

  /// Appends to a top-level array, which glTF forbids to be empty, and returns the index.
  std::size_t add(const char* array, Json value);

  /// Adds a buffer view over bytes that outlive the document.
  std::size_t add_view(std::span<const std::byte> bytes, Target target);
  /// Adds a buffer view over values that the document keeps.
  template <class T>
  std::size_t add_view(Array<T> values, Target target) {
    const auto kept = std::make_shared<Array<T>>(std::move(values));
    kept_.push_back(kept);
    return add_view(std::as_bytes(std::span(*kept)), target);
  }

  /// Throws `limit_exceeded` past the 4 GB that a GLB can hold.
  void write_binary(OutputFile& file, const Progress& progress);
  /// The buffer goes to a file of its own in the same folder.
  void write_text(OutputFile& file, const std::filesystem::path& buffer_path,
                  const Progress& progress);

 private:
  void write_blocks(OutputFile& file, const Progress& progress) const;

  Json root_;
  std::vector<std::span<const std::byte>> blocks_;
  std::vector<std::shared_ptr<void>> kept_;
  std::size_t buffer_size_ = 0;
};

}  // namespace kiln::impl
