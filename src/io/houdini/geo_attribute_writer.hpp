#pragma once

#include <string>
#include <utility>
#include <vector>

#include "geo/attributes/transfer.hpp"
#include "io/export.hpp"
#include "io/houdini/geo_speller.hpp"

namespace kiln::impl {

/// Writes the entries of a document's lists of attributes.
class GeoAttributeWriter : GeoSpeller {
 public:
  GeoAttributeWriter(GeoEncoder& out, const Export& job) : GeoSpeller(out), job_(job) {}

  /// With its rows in `order`. As text, it throws `invalid_argument` unless they are finite.
  void write_attribute(const Attribute& attribute, const Origins& order);
  /// Texts of Kiln's own, as a detail attribute under a name that `store` does not use.
  void write_own_tuple(const Store& store, std::string_view name, std::string_view role,
                       const std::vector<std::string>& texts);

 private:
  using Options = std::vector<std::pair<std::string, std::string_view>>;

  void write_header(std::string_view name, std::string_view kind, const Options& options);
  void write_table(ValueType type, std::span<const std::byte> rows);
  void write_strings(int size, std::span<const std::string> strings,
                     std::span<const std::byte> indices);
  void write_arrays(const Attribute& attribute, const Options& options,
                    std::span<const std::int32_t> rows);
  void check_finite(const AttributeInfo& info, std::span<const std::byte> bytes) const;
  [[noreturn]] void refuse_not_finite(const AttributeInfo& info) const;

  const Export& job_;
};

}  // namespace kiln::impl
