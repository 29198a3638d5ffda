#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "editor/json.hpp"

namespace kiln::editor {

/// An answer in pieces, which are sent from where they lie. With arrays in it, it is four bytes
/// that give the length of some JSON, the JSON, and then the arrays, to which the JSON refers by
/// their places after it. Each starts at a multiple of four, so the page can use it where it lands.
class Parcel {
 public:
  Parcel() = default;
  explicit Parcel(std::string text) { pieces_.emplace_back(keep(std::move(text))); }

  template <class T>
  const T& keep(T owner) {
    auto kept = std::make_shared<const T>(std::move(owner));
    owners_.push_back(kept);
    return *kept;
  }

  /// The values must be in something that is kept. Returns `[offset, bytes]`.
  template <class Values>
  Json add(const Values& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    const Json place{length_, bytes.size()};
    const std::string_view padding("\0\0\0", -bytes.size() % 4);
    pieces_.emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    pieces_.push_back(padding);
    length_ += bytes.size() + padding.size();
    return place;
  }

  void finish(const Json& header) {
    std::string text = text_of(header);
    text.append(-text.size() % 4, ' ');
    const auto length = static_cast<std::uint32_t>(text.size());
    text.insert(0, reinterpret_cast<const char*>(&length), sizeof(length));
    pieces_.insert(pieces_.begin(), keep(std::move(text)));
  }

  const std::vector<std::string_view>& pieces() const { return pieces_; }

 private:
  std::vector<std::string_view> pieces_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::size_t length_ = 0;
};

}  // namespace kiln::editor
