#pragma once

// The lines, words and numbers that OBJ and MTL files share.

#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fast_float/fast_float.h>

#include "base/array.hpp"

namespace kiln::impl {

/// A text file in memory that ends in a newline, so that scans need no other bound.
class ObjText {
 public:
  /// Throws `bad_file` for UTF-16.
  ObjText(std::filesystem::path path, Array<char> bytes);
  /// Reads the file. Throws `io` too.
  explicit ObjText(const std::filesystem::path& path);

  /// Without a byte-order mark.
  std::span<char> chars() { return std::span(bytes_).subspan(start_); }
  /// Whether a place is on a last line that the file did not end.
  bool is_on_unended_line(const char* place) const;
  /// "name:line", for a message. It counts the lines, so it is not for every line.
  std::string locate(const char* place) const;

 private:
  std::filesystem::path path_;
  Array<char> bytes_;
  std::size_t start_ = 0;
  bool was_ended_ = true;
};

/// Makes each statement one line that ends in '\n': a lone '\r' becomes one, and a line that is
/// wrapped with a backslash is joined to the next. The text keeps its length and its line numbers.
void join_statements(std::span<char> text);

/// What is wrong with a statement. Whoever catches it adds the file and line.
struct BadStatement {
  const char* place;
  std::string reason;
};

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\v' || c == '\f';
}
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Reads statements from joined text. Members that take a value throw BadStatement.
class Scanner {
 public:
  explicit Scanner(std::span<const char> text)
      : at_(text.data()), end_(text.data() + text.size()) {}

  bool is_done() const { return at_ == end_; }
  const char* place() const { return at_; }
  void next_line() {
    at_ = *at_ == '\n' ? at_ + 1 : static_cast<const char*>(std::memchr(at_, '\n', end_ - at_)) + 1;
  }

  /// Skips blanks, and tells whether anything but a comment is left on the line.
  bool has_more() {
    while (is_blank(*at_)) ++at_;
    return *at_ != '\n' && *at_ != '#';
  }
  bool is_at_end_of_word() const {
    return *at_ == ' ' || *at_ == '\n' || is_blank(*at_) || *at_ == '#';
  }

  /// Empty at the end of the line.
  std::string_view word() {
    while (is_blank(*at_)) ++at_;
    const char* first = at_;
    while (!is_blank(*at_) && *at_ != '\n') ++at_;
    return {first, at_};
  }

  /// The rest of the line, trimmed. Names such as "Material #25" are common, so here a comment
  /// starts only at a '#' that stands alone.
  std::string_view name();

  /// A finite number. Needs `has_more`.
  float number() {
    float value = 0;
    const auto [stop, error] = fast_float::from_chars(at_, end_, value);
    const char* first = std::exchange(at_, stop);
    if (error == std::errc() && *at_ != '#' && is_at_end_of_word() && std::isfinite(value))
      return value;
    at_ = first;
    return static_cast<float>(precise_number());
  }

  /// The same at full precision, and slower.
  double precise_number();

  /// Reads numbers up to the end of the line, and returns how many there were. Any that do not fit
  /// are checked and dropped.
  std::size_t numbers(std::span<float> values) {
    std::size_t count = 0;
    for (; has_more(); ++count) {
      const float value = number();
      if (count < values.size()) values[count] = value;
    }
    return count;
  }

  bool take(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }

  /// A run of digits, 0 if there is none. Huge values saturate.
  std::int64_t digits() {
    std::int64_t value = 0;
    for (; is_digit(*at_); ++at_)
      value = std::min(value * 10 + (*at_ - '0'), std::int64_t{1} << 40);
    return value;
  }

  /// Throws with the word that starts at `first`, as "'word' `complaint`".
  [[noreturn]] void refuse_word(const char* first, std::string_view complaint);

 private:
  const char* at_;
  const char* end_;
};

/// Where a file that is named inside `owner` is. Backslashes are read as Windows meant them.
std::filesystem::path path_beside(const std::filesystem::path& owner, std::string_view name);

/// A name as it can stand on a line and be read back whole. Spaces go too unless `allows_spaces`.
std::string writable_name(std::string_view name, bool allows_spaces);

}  // namespace kiln::impl
