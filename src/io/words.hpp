#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "io/import.hpp"

namespace kiln::impl {

/// The words of a text format in which any white space parts them.
class Words {
 public:
  /// Throws `bad_file` for UTF-16.
  explicit Words(std::string_view text)
      : text_(text), place_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
      damaged("the text is UTF-16; save it as UTF-8");
  }

  std::size_t place() const { return place_; }

  /// Empty at the end.
  std::string_view next() {
    while (place_ < text_.size() && is_space(text_[place_])) ++place_;
    const std::size_t first = place_;
    while (place_ < text_.size() && !is_space(text_[place_])) ++place_;
    return text_.substr(first, place_ - first);
  }

  /// Without the white space round it.
  std::string_view rest_of_line() {
    std::string_view line = text_.substr(place_, text_.find_first_of("\r\n", place_) - place_);
    place_ += line.size();
    while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
    while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
    return line;
  }

  /// A decimal comma will do for a point.
  template <class T>
  T number() {
    const std::string_view word = next();
    if (word.empty()) refuse("it is cut short");
    const auto parse = [](std::string_view spelling, auto& value) {
      const auto [stop, error] =
          std::from_chars(spelling.data(), spelling.data() + spelling.size(), value);
      return error == std::errc() && stop == spelling.data() + spelling.size();
    };
    if (T value{}; parse(word, value)) return value;
    std::string plain(word.substr(word.starts_with('+') ? 1 : 0));
    std::ranges::replace(plain, ',', '.');
    double wide = 0;
    const bool is_number = parse(plain, wide);
    const bool fits = wide >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
                      wide <= static_cast<double>(std::numeric_limits<T>::max());
    if (!is_number || !fits || (std::is_integral_v<T> && wide != std::floor(wide)))
      refuse(fmt::format("'{}' is not {}", excerpt(word),
                         std::is_integral_v<T> ? "a whole number that fits its type" : "a number"));
    return static_cast<T>(wide);
  }

  /// Throws `bad_file`, with the line.
  [[noreturn]] void refuse(std::string_view reason) const {
    const std::string_view before = text_.substr(0, place_);
    damaged("line {}: {}",
            1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')),
            reason);
  }

 private:
  static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1A'; }

  std::string_view text_;
  std::size_t place_;
};

}  // namespace kiln::impl
