#include "io/gltf/gltf_file.hpp"

#include <charconv>

#include "base/text.hpp"
#include "io/file.hpp"
#include "io/import.hpp"
#include "io/raw_numbers.hpp"

namespace kiln::impl {
namespace {

RawType gltf_component(std::size_t code) {
  switch (code) {
    case 5120: return RawType::i8;
    case 5121: return RawType::u8;
    case 5122: return RawType::i16;
    case 5123: return RawType::u16;
    case 5125: return RawType::u32;
    case 5126: return RawType::f32;
    default: damaged("{} is not a component type", code);
  }
}

/// Rows and columns.
std::pair<std::size_t, std::size_t> gltf_shape(const std::string& type) {
  if (type == "SCALAR") return {1, 1};
  if (type.size() != 4 || type[3] < '2' || type[3] > '4' ||
      (!type.starts_with("VEC") && !type.starts_with("MAT")))
    damaged("'{}' is not an accessor type", excerpt(type));
  const auto size = static_cast<std::size_t>(type[3] - '0');
  return {size, type[0] == 'M' ? size : 1};
}

}  // namespace

GltfFile::GltfFile(std::filesystem::path path, Array<char> bytes)
    : path_(std::move(path)), bytes_(std::move(bytes)), bytes_read_(bytes_.size()) {
  std::string_view text(bytes_.data(), bytes_.size());
  if (is_utf16(text)) damaged("{}", utf16_advice);
  if (text.starts_with("glTF")) {
    const auto word = [](std::string_view from, std::size_t place) -> std::size_t {
      if (from.size() < place + 4) damaged("it is cut short");
      return RawNumbers{&from[place], 4, RawType::u32}.at<std::uint32_t>(0);
    };
    if (word(text, 4) != 2)
      damaged("it is GLB version {}, and Kiln reads version 2", word(text, 4));
    if (word(text, 8) > text.size())
      damaged("it is cut short: it should have {} bytes, and has {}", word(text, 8), text.size());
    std::string_view rest = text.substr(12, std::max<std::size_t>(word(text, 8), 12) - 12);
    for (text = {}; !rest.empty(); rest.remove_prefix(8 + word(rest, 0))) {
      if (word(rest, 0) + 8 > rest.size()) damaged("a chunk runs past its end");
      const std::string_view chunk = rest.substr(8, word(rest, 0));
      if (rest.substr(4, 4) == "JSON") text = chunk;
      if (rest.substr(4, 3) == "BIN") binary_chunk_ = chunk;
    }
  }
  root_ = Json::parse(text, [](int depth, Json::parse_event_t, Json& value) {
    // The specification lets a whole number be written as 1.0 or 1e2.
    if (const double number = value.is_number_float() ? value.get<double>() : -1;
        number >= 0 && number < 0x1p53 && number == std::floor(number))
      value = static_cast<std::uint64_t>(number);
    if (depth > 64) fail(ErrorCode::limit_exceeded, "its JSON is nested more than 64 deep");
    return true;
  });
  if (!root_.contains("asset")) damaged("it is not glTF");
  if (const std::string version = root_["asset"].value("version", ""); !version.starts_with("2."))
    damaged("it is glTF version '{}', and Kiln reads version 2", excerpt(version));
}

const GltfFile::Json& GltfFile::list(const Json& owner, const char* key) {
  static const Json none = Json::array();
  if (!owner.contains(key)) return none;
  if (!owner[key].is_array()) damaged("'{}' is not a list", key);
  return owner[key];
}

const GltfFile::Json& GltfFile::item(const char* list, const Json& index) const {
  const Json& all = GltfFile::list(root_, list);
  if (!index.is_number_unsigned() || index.get<std::size_t>() >= all.size())
    damaged("'{}' has no entry {}", list, excerpt(index.dump()));
  return all[index.get<std::size_t>()];
}

std::size_t GltfFile::whole(const Json& owner, const char* key, std::size_t fallback) {
  if (!owner.contains(key)) return fallback;
  if (!owner[key].is_number_unsigned() || owner[key].get<std::size_t>() >> 40 != 0)
    damaged("'{}' cannot be {}", key, excerpt(owner[key].dump()));
  return owner[key];
}

std::optional<std::string> GltfFile::embedded_bytes(std::string_view uri) {
  if (!uri.starts_with("data:")) return std::nullopt;
  constexpr std::string_view mark = ";base64,";
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (uri.find(mark) == std::string_view::npos) damaged("embedded data is not in base 64");
  std::string bytes;
  std::size_t bits = 0;
  int held = 0;
  for (const char letter : uri.substr(uri.find(mark) + mark.size())) {
    if (letter == '=') break;
    const std::size_t digit = digits.find(letter);
    if (digit == std::string_view::npos) damaged("embedded data is damaged");
    bits = bits << 6 | digit;
    if ((held += 6) >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

std::filesystem::path GltfFile::path_of(std::string_view uri) const {
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    auto byte = static_cast<std::uint8_t>(uri[i]);
    if (uri[i] == '%' && i + 2 < uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 1] + 2, byte, 16).ptr == &uri[i + 1] + 2)
      i += 2;
    name += static_cast<char>(byte);
  }
  if (name.find("://") < name.size() || name.starts_with('/') || name.find('\0') < name.size())
    damaged("'{}' is not a relative path", excerpt(uri));
  return (folder_of(path_) / name).lexically_normal();
}

std::string_view GltfFile::buffer(const Json& index) {
  const Json& entry = item("buffers", index);
  if (!entry.contains("uri")) return binary_chunk_;
  const auto [known, is_new] = buffers_.try_emplace(index.get<std::size_t>());
  if (!is_new) return known->second;
  const auto& uri = entry["uri"].get_ref<const std::string&>();
  if (auto bytes = embedded_bytes(uri)) return known->second = std::move(*bytes);
  const Array<char> bytes = read_file(path_of(uri));
  bytes_read_ += bytes.size();
  return known->second.assign(bytes.begin(), bytes.end());
}

std::string_view GltfFile::view_bytes(const Json& index) {
  const Json& view = item("bufferViews", index);
  const std::string_view bytes = buffer(view.at("buffer"));
  const std::size_t offset = whole(view, "byteOffset");
  if (offset + whole(view, "byteLength") > bytes.size())
    damaged("buffer view {} runs past the end of its buffer", index.dump());
  return bytes.substr(offset, whole(view, "byteLength"));
}

std::pair<Attribute, std::size_t> GltfFile::read_accessor(const Json& index, std::string_view name,
                                                          bool as_reals) {
  const Json& accessor = item("accessors", index);
  const RawType type = gltf_component(whole(accessor, "componentType"));
  const std::pair shape = gltf_shape(accessor.at("type"));
  const std::size_t size = shape.first * shape.second;
  // Each column of a matrix starts on a multiple of four bytes.
  const std::size_t column_bytes =
      shape.second > 1 ? (shape.first * bytes_of(type) + 3) / 4 * 4 : shape.first * bytes_of(type);
  const auto rows_in = [&](const Json& source, RawType own, std::size_t row_bytes,
                           std::size_t count) {
    const std::string_view bytes = view_bytes(source.at("bufferView"));
    const std::size_t stride =
        std::max(whole(item("bufferViews", source["bufferView"]), "byteStride"), row_bytes);
    const std::size_t offset = whole(source, "byteOffset");
    if (stride > 252 || offset + (count == 0 ? 0 : (count - 1) * stride + row_bytes) > bytes.size())
      damaged("accessor {} runs past the end of its buffer view", index.dump());
    return RawNumbers{bytes.data() + offset, static_cast<std::uint32_t>(stride), own};
  };

  const std::size_t count = whole(accessor, "count");
  const bool is_dense = accessor.contains("bufferView");
  const RawNumbers dense =
      is_dense ? rows_in(accessor, type, column_bytes * shape.second, count) : RawNumbers();
  if (count > bytes_read_)
    damaged("accessor {} has more values than the file has bytes", index.dump());
  const bool is_normalised = accessor.value("normalized", false) && type != RawType::f32;
  Attribute attribute(
      Domain::point, name,
      {as_reals || is_normalised ? Storage::float32 : storage_for(type), static_cast<int>(size)});
  with_type(attribute.info.type.storage, [&]<class T>(T) {
    T* out = attribute.overwrite<T>(count, count);
    const auto copy = [&](RawNumbers rows, std::size_t first, std::size_t many, std::size_t place) {
      for (std::size_t i = 0; i < size && many > 0; ++i) {
        RawNumbers{rows.data + i / shape.first * column_bytes + i % shape.first * bytes_of(type),
                   rows.stride, type}
            .copy(first, many, out + place * size + i, size);
      }
    };
    is_dense ? copy(dense, 0, count, 0) : void(std::fill_n(out, count * size, 0));
    if (accessor.contains("sparse")) {
      const Json& sparse = accessor["sparse"];
      const std::size_t changes = whole(sparse, "count");
      const RawType index_type = gltf_component(whole(sparse.at("indices"), "componentType"));
      const RawNumbers places =
          rows_in(sparse["indices"], index_type, bytes_of(index_type), changes);
      const RawNumbers values =
          rows_in(sparse.at("values"), type, column_bytes * shape.second, changes);
      for (std::size_t i = 0; i < changes; ++i) {
        if (places.at<std::uint32_t>(i) >= count)
          damaged("accessor {} has a sparse value past its end", index.dump());
        copy(values, i, 1, places.at<std::uint32_t>(i));
      }
    }
    const bool is_signed = type == RawType::i8 || type == RawType::i16;
    const auto full =
        static_cast<T>((std::int64_t{1} << (8 * bytes_of(type) - (is_signed ? 1 : 0))) - 1);
    for (T& value : std::span(out, is_normalised ? count * size : 0))
      value = std::max<T>(value / full, -1);
  });
  return {std::move(attribute), count};
}

}  // namespace kiln::impl
