#include "graph/option.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {
namespace {

std::size_t count_of(std::string_view list) {
  return std::ranges::count(list, ',') + 1;
}

std::optional<double> parse_number(std::string_view text, const Option& option) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const Range& range = option.range;
  const bool fits = range.is_open ? number > range.low && number < range.high
                                  : number >= range.low && number <= range.high;
  const bool is_whole = number == std::floor(number);
  if (error != std::errc() || stop != text.data() + text.size() || !fits) return std::nullopt;
  if (option.type == Option::Type::integer && !is_whole) return std::nullopt;
  return number;
}

}  // namespace

Value Option::parse(std::string_view text) const {
  if (type == Type::text) return {.text = std::string(text)};
  if (type == Type::flag) return {.numbers = {1}};
  Value value;
  bool is_good = count_of(text) == count_of(placeholder);
  for (std::size_t begin = 0; is_good && begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::optional<double> number = parse_number(text.substr(begin, end - begin), *this);
    is_good = number.has_value();
    value.numbers.push_back(number.value_or(0));
    begin = end + 1;
  }
  require(is_good, label(), describe(), fmt::format("'{}'", excerpt(text)));
  return value;
}

std::string Option::describe() const {
  if (type == Type::flag || type == Type::text) return {};
  const std::size_t count = count_of(placeholder);
  const char* noun = type == Type::integer ? "whole number" : "number";
  std::string what = count == 1 ? fmt::format("a {}", noun) : fmt::format("{} {}s", count, noun);
  const bool has_high = range.high < std::numeric_limits<std::int32_t>::max();
  if (range.low <= std::numeric_limits<std::int32_t>::min()) return what;
  if (range.is_open) {
    return fmt::format("{} above {}{}", what, range.low,
                       has_high ? fmt::format(" and below {}", range.high) : "");
  }
  return fmt::format("{} from {}{}", what, range.low,
                     has_high ? fmt::format(" to {}", range.high) : " up");
}

std::string Option::label() const {
  return is_positional ? placeholder : "--" + name;
}

}  // namespace kiln::impl
