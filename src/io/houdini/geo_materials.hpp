#pragma once

// What a material has beyond the tuple of geo_schema.hpp, as one more tuple of strings: a JSON list
// with an entry for each material, and then the pictures that have no file, in base 64. One that
// was baked is its floats, in Blosc chunks; any other is a PNG or JPEG file. Pictures
// are numbered through the whole file, prototypes too, and each is in the first document that uses
// it.

#include <map>
#include <span>

#include <kiln/geo/material.hpp>

namespace kiln::impl {

inline constexpr std::string_view geo_material_details_role = "material_details";

class GeoMaterialWriter {
 public:
  explicit GeoMaterialWriter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Empty if the first tuple says it all.
  std::vector<std::string> details_of(const MaterialTable& table);

 private:
  std::filesystem::path folder_;
  std::map<const void*, std::size_t> pictures_;
};

class GeoMaterialReader {
 public:
  explicit GeoMaterialReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Completes a table that was read from the first tuple. Throws `bad_file`.
  void add_details(std::span<const std::string_view> strings, MaterialTable& table);

 private:
  std::filesystem::path folder_;
  std::vector<Texture> pictures_;
};

}  // namespace kiln::impl
