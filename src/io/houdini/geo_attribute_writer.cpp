#include "io/houdini/geo_attribute_writer.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/arrays.hpp"
#include "io/houdini/geo_arrays.hpp"
#include "io/houdini/geo_schema.hpp"
#include "io/raw_numbers.hpp"

namespace kiln::impl {
namespace {

std::string_view storage_name(Storage storage) {
  return std::array{"fpreal32", "fpreal64", "int32", "int64",
                    "int32"}[static_cast<std::size_t>(storage)];
}

/// Returns the strings that are in use, so that those which were overwritten do not leak into the
/// file.
std::vector<std::string> renumber_strings(const Attribute& attribute,
                                          std::span<std::int32_t> values) {
  std::vector<std::string> used;
  std::vector<std::int32_t> numbers(attribute.strings->texts().size(), -1);
  for (std::int32_t& value : values) {
    if (value != 0 && numbers[value] < 0) {
      numbers[value] = static_cast<std::int32_t>(used.size());
      used.push_back(attribute.strings->texts()[value]);
    }
    value = numbers[value];
  }
  return used;
}

}  // namespace

void GeoAttributeWriter::write_header(std::string_view name, std::string_view kind,
                                      const Options& options) {
  list([&] {
    put("scope", "public", "type", kind, "name", name, "options");
    object([&] {
      for (const auto& option : options)
        put(option.first), object([&] { put("type", "string", "value", option.second); });
    });
  });
}

void GeoAttributeWriter::write_table(ValueType type, std::span<const std::byte> rows) {
  list([&] {
    put("size", type.size, "storage", storage_name(type.storage));
    if (out_.is_binary())
      return put("pagesize", 1024, "rawpagedata"), out_.numbers(type.storage, rows);
    put(type.size == 1 ? "arrays" : "tuples");
    list([&] {
      const std::size_t stride = component_bytes(type.storage) * type.size;
      if (type.size == 1) return out_.numbers(type.storage, rows);
      for (std::size_t i = 0; i < rows.size(); i += stride)
        out_.numbers(type.storage, rows.subspan(i, stride));
    });
  });
}

/// The indices count from -1, for the empty string.
void GeoAttributeWriter::write_strings(int size, std::span<const std::string> strings,
                                       std::span<const std::byte> indices) {
  list([&] {
    put("size", size, "storage", "int32", "strings");
    list([&] {
      for (const std::string& text : strings) put(text);
    });
    put("indices");
    write_table({Storage::string, size}, indices);
  });
}

void GeoAttributeWriter::write_attribute(const Attribute& attribute, const Origins& order) {
  const AttributeInfo& info = attribute.info;
  Array<std::byte> rows(order.size() * attribute.values.stride());
  transfer(attribute, order, rows.data());
  const std::span<const std::byte> defaults(attribute.default_row.data(),
                                            attribute.values.stride());
  if (!out_.is_binary()) check_finite(info, rows), check_finite(info, defaults);

  Options options;
  if (const std::string_view meaning = geo_meanings[static_cast<std::size_t>(info.role)];
      !meaning.empty()) {
    options.emplace_back("type", meaning);
  } else if (info.role == Role::edge ||
             Attribute(info.domain, info.name, info.type).info.role != info.role) {
    options.emplace_back(geo_role_key, name_of(info.role));
  }
  if (info.type.is_array())
    return write_arrays(attribute, options,
                        {reinterpret_cast<std::int32_t*>(rows.data()), rows.size() / 4});
  const bool is_text = info.type.storage == Storage::string;
  for (int i = 0; i < info.type.size && is_text; ++i) {
    const std::string& text =
        attribute.strings->texts()[reinterpret_cast<const std::int32_t*>(defaults.data())[i]];
    if (!text.empty()) options.emplace_back(fmt::format("{}{}", geo_default_key, i), text);
  }
  list([&] {
    write_header(info.name, is_text ? "string" : "numeric", options);
    if (is_text) {
      const std::vector<std::string> used = renumber_strings(
          attribute, {reinterpret_cast<std::int32_t*>(rows.data()), rows.size() / 4});
      return write_strings(info.type.size, used, rows);
    }
    list([&] {
      put("size", info.type.size, "storage", storage_name(info.type.storage), "defaults");
      list([&] {
        put("size", info.type.size, "storage", storage_name(info.type.storage), "values"),
            out_.numbers(info.type.storage, defaults);
      });
      put("values");
      write_table(info.type, rows);
    });
  });
}

void GeoAttributeWriter::write_arrays(const Attribute& attribute, const Options& options,
                                      std::span<const std::int32_t> rows) {
  const ValueType type = attribute.info.type;
  if (!out_.is_binary() && is_real(type.item_storage)) {
    for (const std::int32_t row : rows) {
      const std::string& bytes = attribute.strings->texts()[row];
      for (std::size_t i = 0; i < number_count(type, bytes); ++i) {
        if (!std::isfinite(number_in_array(type, bytes, i))) refuse_not_finite(attribute.info);
      }
    }
  }
  list([&] {
    write_header(attribute.info.name, geo_array_kind(type), options);
    list([&] {
      put("size", type.item_size, "storage", storage_name(type.item_storage));
      write_geo_arrays(out_, attribute, rows);
    });
  });
}

void GeoAttributeWriter::check_finite(const AttributeInfo& info,
                                      std::span<const std::byte> bytes) const {
  with_type(info.type.storage, [&]<class T>(T) {
    if (std::ranges::all_of(
            std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)),
            [](T value) { return std::isfinite(value); }))
      return;
    refuse_not_finite(info);
  });
}

void GeoAttributeWriter::refuse_not_finite(const AttributeInfo& info) const {
  fail(ErrorCode::invalid_argument,
       "cannot save {}: '{}' is not finite everywhere, which only .bgeo can hold",
       job_.path().string(), excerpt(info.name));
}

void GeoAttributeWriter::write_own_tuple(const Store& store, std::string_view name,
                                         std::string_view role,
                                         const std::vector<std::string>& texts) {
  Attribute table(Domain::detail, name, type_of<std::string>);
  while (store.detail.find(table.info.name)) table.info.name += '_';
  std::vector<std::int32_t> numbers(texts.size());
  std::ranges::transform(texts, numbers.begin(),
                         [&](const std::string& text) { return table.intern(text) - 1; });
  list([&] {
    write_header(table.info.name, "string", {{std::string(geo_role_key), role}});
    write_strings(static_cast<int>(numbers.size()), table.strings->texts().subspan(1),
                  std::as_bytes(std::span(numbers)));
  });
}

}  // namespace kiln::impl
