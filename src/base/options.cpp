#include "base/options.hpp"

#include <fmt/core.h>

#include "base/fail.hpp"

namespace kiln {
namespace impl {
namespace {

/// Checks what one field holds.
class FieldCheck final : public FieldReader {
 public:
  explicit FieldCheck(const OptionField& field) : field_(field) {}

  void number(double value) override {
    ++count_;
    is_zero_ = is_zero_ && value == 0;
    if (field_.shape.kind == OptionKind::choice) {
      if (!name_of_choice(field_.choices, value)) refuse(list_choices(), value);
    } else if (!field_.terms.is_lenient && !field_.terms.range.contains(value)) {
      refuse(describe_numbers(field_.shape, field_.terms.range), value);
    }
  }
  void text(std::string_view /*value*/) override {}

  void finish() const {
    if (field_.terms.is_direction && count_ > 0 && is_zero_)
      fail(ErrorCode::invalid_argument, "{} must not be zero", field_.name);
  }

 private:
  std::string list_choices() const {
    std::string names;
    for (const OptionChoice& choice : field_.choices)
      names += fmt::format("{}{}", names.empty() ? "one of " : ", ", choice.name);
    return names;
  }
  [[noreturn]] void refuse(const std::string& rule, double value) const {
    fail(ErrorCode::invalid_argument, "{} must be {}, not {:.7g}", field_.name, rule, value);
  }

  const OptionField& field_;
  std::size_t count_ = 0;
  bool is_zero_ = true;
};

class CheckingList final : public OptionList {
 public:
  CheckingList() : OptionList(true) {}

 private:
  void visit(const OptionField& field) override {
    FieldCheck check(field);
    field.read(field.address, check);
    check.finish();
  }
};

}  // namespace

std::string describe_numbers(const OptionShape& shape, const Range& range) {
  if (!takes_numbers(shape.kind)) return {};
  const char* noun = shape.kind == OptionKind::integer ? "whole number" : "number";
  std::string what =
      shape.size == 1 ? fmt::format("a {}", noun) : fmt::format("{} {}s", shape.size, noun);
  if (shape.is_list)
    what = shape.size == 1 ? fmt::format("a list of {}s", noun) : "a list of groups of " + what;

  // Bounds that only the type sets are not worth a mention.
  const bool has_low = range.low > std::numeric_limits<std::int32_t>::min();
  const bool has_high = range.high < std::numeric_limits<std::int32_t>::max();
  const char* up_to = range.excludes_high ? "below" : "at most";
  if (!has_low) return has_high ? fmt::format("{} {} {}", what, up_to, range.high) : what;
  what += fmt::format(" {} {}", range.excludes_low ? "above" : "from", range.low);
  if (!has_high) return range.excludes_low ? what : what + " up";
  if (range.excludes_low || range.excludes_high)
    return fmt::format("{} and {} {}", what, up_to, range.high);
  return fmt::format("{} to {}", what, range.high);
}

std::optional<std::string_view> name_of_choice(std::span<const OptionChoice> choices,
                                               double value) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (value_of(choices, i) == value) return choices[i].name;
  }
  return std::nullopt;
}

void check_described(const Described& options) {
  CheckingList list;
  options.describe(list);
}

}  // namespace impl

void OptionList::require(bool holds, std::string_view message) const {
  if (checks_rules_ && !holds) impl::fail(ErrorCode::invalid_argument, "{}", message);
}

}  // namespace kiln
