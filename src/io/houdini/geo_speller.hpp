#pragma once

#include <type_traits>

#include "io/houdini/geo_encoder.hpp"

namespace kiln::impl {

/// A base for writers, whose code then nests as the document does.
class GeoSpeller {
 protected:
  explicit GeoSpeller(GeoEncoder& out) : out_(out) {}

  template <class... Values>
  void put(const Values&... values) {
    const auto one = [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, bool>) {
        out_.boolean(value);
      } else if constexpr (std::is_integral_v<T>) {
        out_.integer(static_cast<std::int64_t>(value));
      } else {
        out_.text(value);
      }
    };
    (one(values), ...);
  }
  template <class Body>
  void list(const Body& body) {
    out_.open('[');
    body();
    out_.close();
  }
  template <class Body>
  void object(const Body& body) {
    out_.open('{');
    body();
    out_.close();
  }
  void put_integers(std::span<const std::uint32_t> values) {
    out_.numbers(Storage::int32, std::as_bytes(values));
  }

  GeoEncoder& out_;
};

}  // namespace kiln::impl
