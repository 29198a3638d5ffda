#pragma once

// The JSON, buffers and accessors of a glTF file, with every bound checked.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/array.hpp"
#include "geo/attributes/attribute.hpp"

namespace kiln::impl {

/// Members throw `bad_file`, or nlohmann's errors for JSON of the wrong shape.
class GltfFile {
 public:
  using Json = nlohmann::json;

  /// Tells GLB from text by the first bytes.
  GltfFile(std::filesystem::path path, Array<char> bytes);

  const Json& root() const { return root_; }
  /// An entry of a top-level list, such as "nodes".
  const Json& item(const char* list, const Json& index) const;
  /// A whole number that is not negative.
  static std::size_t whole(const Json& owner, const char* key, std::size_t fallback = 0);
  /// The member, or an empty list.
  static const Json& list(const Json& owner, const char* key);

  std::string_view view_bytes(const Json& index);
  /// The bytes of a "data:" URI, or nothing for any other.
  static std::optional<std::string> embedded_bytes(std::string_view uri);
  /// Only a relative path is followed.
  std::filesystem::path path_of(std::string_view uri) const;

  /// An accessor's values as a point attribute, and their count. Integers that are not normalised
  /// stay integers unless `as_reals`.
  std::pair<Attribute, std::size_t> read_accessor(const Json& index, std::string_view name,
                                                  bool as_reals);

 private:
  std::string_view buffer(const Json& index);

  std::filesystem::path path_;
  Array<char> bytes_;
  std::string_view binary_chunk_;
  Json root_;
  std::map<std::size_t, std::string> buffers_;
  std::size_t bytes_read_;
};

}  // namespace kiln::impl
