#include "graph/option.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {
namespace {

std::size_t count_of(std::string_view list) {
  return std::ranges::count(list, ',') + 1;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= text.size(); begin += parts.back().size() + 1) {
    parts.push_back(text.substr(begin, text.find_first_of(marks, begin) - begin));
  }
  return parts;
}

/// Repeats a lone number where that has a plain meaning, as in a scale of 2.
bool make_fit(std::vector<double>& numbers, const Option& option) {
  const std::size_t count = count_of(option.placeholder);
  const bool is_per_axis = option.name == "scale" || option.name == "divisions" ||
                           (option.name == "size" && option.type == Option::Type::real);
  if (numbers.size() == 1 && is_per_axis) numbers.resize(count, numbers[0]);
  const bool is_list = option.placeholder.ends_with("...");
  if (numbers.empty() || (is_list ? numbers.size() % count != 0 : numbers.size() != count))
    return false;
  return std::ranges::all_of(numbers, [&, range = option.range](double number) {
    const bool fits = range.is_open ? number > range.low && number < range.high
                                    : number >= range.low && number <= range.high;
    return fits && (option.type != Option::Type::integer || number == std::floor(number));
  });
}

}  // namespace

Value Option::parse(std::string_view text) const {
  if (type == Type::flag) return {.numbers = {1}};
  if (type == Type::choice) {
    const auto choices = split_at(placeholder, "|");
    const auto found = std::ranges::find(choices, text);
    require(found != choices.end(), label(), "one of " + placeholder,
            fmt::format("'{}'", excerpt(text)));
    return {.numbers = {static_cast<double>(found - choices.begin())}};
  }
  if (!takes_numbers()) return {.text = std::string(text)};
  Value value;
  for (std::string_view word : split_at(text, ", ")) {
    if (word.empty() && text.find(' ') < text.size()) continue;
    if (type == Type::integer && range.high == 1 && (word == "true" || word == "false"))
      word = word == "true" ? "1" : "0";
    if (word.starts_with('+')) word.remove_prefix(1);
    double number = std::nan("");
    const char* stop = std::from_chars(word.data(), word.data() + word.size(), number).ptr;
    value.numbers.push_back(stop == word.data() + word.size() ? number : std::nan(""));
  }
  require(make_fit(value.numbers, *this), label(), describe(), fmt::format("'{}'", excerpt(text)));
  return value;
}

Value Option::accept(std::vector<double> numbers) const {
  const std::string given = excerpt(fmt::format("{}", fmt::join(numbers, ",")));
  require(make_fit(numbers, *this), fmt::format("'{}'", name), describe(), given);
  return {.numbers = std::move(numbers)};
}

std::string Option::describe() const {
  if (!takes_numbers()) return {};
  const std::size_t count = count_of(placeholder);
  const char* noun = type == Type::integer ? "whole number" : "number";
  std::string what = count == 1 ? fmt::format("a {}", noun) : fmt::format("{} {}s", count, noun);
  if (placeholder.ends_with("..."))
    what = count == 1 ? "a list of numbers" : "a list of groups of " + what;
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
