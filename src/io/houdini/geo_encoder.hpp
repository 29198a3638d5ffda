#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <kiln/geo/attribute.hpp>

namespace kiln::impl {

/// Spells a Houdini document, as text or as binary JSON.
class GeoEncoder {
 public:
  using Sink = std::function<void(std::string_view)>;

  virtual ~GeoEncoder() = default;

  virtual bool is_binary() const = 0;
  /// '[' or '{'.
  virtual void open(char bracket) = 0;
  virtual void close() = 0;
  virtual void text(std::string_view value) = 0;
  virtual void integer(std::int64_t value) = 0;
  virtual void boolean(bool value) = 0;
  /// One flat list. Strings are their numbers.
  virtual void numbers(Storage storage, std::span<const std::byte> bytes) = 0;
  virtual void finish() = 0;
};

/// `mended` is set if a string had bytes that are not UTF-8, which JSON cannot hold. The numbers
/// must be finite.
std::unique_ptr<GeoEncoder> make_text_encoder(GeoEncoder::Sink sink, bool& mended);
std::unique_ptr<GeoEncoder> make_binary_encoder(GeoEncoder::Sink sink);

}  // namespace kiln::impl
