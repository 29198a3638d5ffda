// The one binder: from the text or numbers that a caller gives to checked values, and from those to
// the fields of an options struct.

#include "graph/registry/arguments.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <kiln/graph/registry.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/select/selected.hpp"

namespace kiln {
namespace impl {
namespace {

std::string label_of(const Option& option, Arguments::Spelling spelling) {
  return spelling == Arguments::Spelling::command_line ? command_line_label(option)
                                                       : fmt::format("'{}'", option.name);
}

/// NaN for a word that is not wholly a number, which no range then contains.
double read_word(std::string_view word, const Option& option) {
  const bool is_yes_or_no =
      option.shape.kind == OptionKind::integer && option.terms.range.high == 1;
  if (is_yes_or_no && word == "true") return 1;
  if (is_yes_or_no && word == "false") return 0;
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = std::nan("");
  const char* end = word.data() + word.size();
  return std::from_chars(word.data(), end, number).ptr == end ? number : std::nan("");
}

/// Commas or spaces divide the numbers.
std::vector<double> read_words(std::string_view text, const Option& option) {
  const bool has_spaces = text.find(' ') != std::string_view::npos;
  std::vector<double> numbers;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::string_view word = text.substr(begin, text.find_first_of(", ", begin) - begin);
    if (!word.empty() || !has_spaces) numbers.push_back(read_word(word, option));
    begin += word.size() + 1;
  }
  return numbers;
}

/// `as_given` is how the caller wrote them, for the message.
OptionValue fit_numbers(std::vector<double> numbers, const Option& option, const std::string& label,
                        const std::string& as_given) {
  const auto size = static_cast<std::size_t>(option.shape.size);
  if (numbers.size() == 1 && option.terms.spreads) numbers.resize(size, double{numbers[0]});
  const bool has_right_count = option.shape.is_list ? !numbers.empty() && numbers.size() % size == 0
                                                    : numbers.size() == size;
  const bool are_in_range = std::ranges::all_of(numbers, [&](double number) {
    return option.terms.range.contains(number) &&
           (option.shape.kind != OptionKind::integer || number == std::floor(number));
  });
  require(has_right_count && are_in_range, label,
          describe_numbers(option.shape, option.terms.range), as_given);
  return {std::move(numbers)};
}

OptionValue read_value(std::string_view text, const Option& option, const std::string& label) {
  const std::string as_given = fmt::format("'{}'", excerpt(text));
  if (takes_numbers(option.shape.kind))
    return fit_numbers(read_words(text, option), option, label, as_given);
  if (option.shape.kind == OptionKind::choice) {
    for (const auto& [name, enumerator] : option.choices) {
      if (name == text) return {{static_cast<double>(enumerator)}, name};
    }
    require(false, label, "one of " + option.form, as_given);
  }
  if (option.terms.syntax == OptionSyntax::selection) check_pattern(text);
  return {.text = std::string(text)};
}

/// Spells what a field holds as the command line would.
class DefaultText final : public FieldReader {
 public:
  explicit DefaultText(const OptionField& field) : field_(field) {}

  void number(double value) override {
    if (field_.shape.kind == OptionKind::choice) {
      spelled = name_of_choice(field_.choices, value).value_or("");
    } else if (field_.shape.kind == OptionKind::flag) {
      if (value != 0)
        fail(ErrorCode::invalid_argument,
             "the flag '{}' is on by default, so nothing could turn it off", field_.name);
    } else if (std::isfinite(value)) {
      const bool starts_group = field_.shape.size > 1 && count_ % field_.shape.size == 0;
      if (count_++ > 0) spelled += starts_group ? ' ' : ',';
      if (value == 0) value = 0;  // Negating a direction leaves zeros with a sign.
      // A float is spelled by the fewest digits that tell it from other floats.
      const bool is_float =
          field_.shape.kind == OptionKind::real && static_cast<float>(value) == value;
      spelled += is_float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    }
  }
  void text(std::string_view value) override {
    if (!field_.terms.is_repeatable) spelled = value;
  }

  std::string spelled;

 private:
  const OptionField& field_;
  int count_ = 0;
};

class CollectingList final : public OptionList {
 public:
  CollectingList() : OptionList(false) {}

  std::vector<Option> options;

 private:
  void visit(const OptionField& field) override {
    Option& option =
        options.emplace_back(Option{std::string(field.name), std::string(field.help),
                                    std::string(field.form), field.shape, field.terms});
    for (std::size_t i = 0; i < field.choices.size(); ++i)
      option.choices.emplace_back(field.choices[i].name, value_of(field.choices, i));
    DefaultText text(field);
    field.read(field.address, text);
    option.default_text = std::move(text.spelled);
  }
};

class FillingList final : public OptionList {
 public:
  explicit FillingList(const Arguments& arguments) : OptionList(false), arguments_(arguments) {}

 private:
  void visit(const OptionField& field) override {
    std::vector<double> numbers;  // Of every use so far, since a list of them is written whole.
    for (const OptionValue& value : arguments_.given(field.name)) {
      numbers.insert(numbers.end(), value.numbers.begin(), value.numbers.end());
      field.write(field.address, numbers, value.text);
    }
  }

  const Arguments& arguments_;
};

}  // namespace

std::string command_line_label(const Option& option) {
  return option.terms.is_positional ? option.form : "--" + option.name;
}

void check_required(const Step& step, Arguments::Spelling spelling,
                    const std::function<bool(const Option&)>& is_given) {
  for (const Option& option : step.options) {
    if (option.terms.is_required && !is_given(option))
      fail(ErrorCode::invalid_argument, "it needs {}", label_of(option, spelling));
  }
}

void check_input_count(const Step& step, std::size_t count) {
  if (step.takes_any_inputs ? count >= 1 : count == step.inputs) return;
  fail(ErrorCode::invalid_argument, "the count of its inputs must be {}, not {}",
       step.takes_any_inputs ? "1 or more" : std::to_string(step.inputs), count);
}

std::vector<Option> list_options(const Described& defaults) {
  CollectingList list;
  defaults.describe(list);
  return std::move(list.options);
}

void fill_options(const Described& options, const Arguments& arguments) {
  FillingList list(arguments);
  options.describe(list);
}

}  // namespace impl

Arguments::Arguments(const Step& step, Spelling spelling)
    : step_(&step), spelling_(spelling), values_(step.options.size()) {}

Arguments& Arguments::set(std::string_view option, std::string_view text) {
  const Option& own = step_->option(option);
  if (own.shape.kind == OptionKind::flag)
    impl::fail(ErrorCode::invalid_argument, "{} takes no value", label(own));
  return add(own, impl::read_value(text, own, label(own)));
}

Arguments& Arguments::set(std::string_view option, double number) {
  return set_numbers(option, {number});
}

Arguments& Arguments::set_numbers(std::string_view option, std::vector<double> numbers) {
  using namespace impl;
  const Option& own = step_->option(option);
  const std::string as_given = excerpt(fmt::format("{}", fmt::join(numbers, ",")));
  if (own.shape.kind == OptionKind::flag) {
    require(numbers.size() == 1, label(own), "true or false", "a list");
    return add(own, {{numbers[0] != 0 ? 1.0 : 0.0}});
  }
  require(takes_numbers(own.shape.kind), label(own), "text", as_given);
  return add(own, fit_numbers(std::move(numbers), own, label(own), as_given));
}

Arguments& Arguments::unset(std::string_view option) {
  values_[&step_->option(option) - step_->options.data()].clear();
  return *this;
}

Arguments& Arguments::set_flag(std::string_view option) {
  const Option& own = step_->option(option);
  if (own.shape.kind != OptionKind::flag)
    impl::fail(ErrorCode::invalid_argument, "{} needs a value", label(own));
  return add(own, {{1.0}});
}

void Arguments::check() const {
  impl::check_required(*step_, spelling_,
                       [&](const Option& option) { return !given(option.name).empty(); });
  if (step_->check) step_->check(*this);
}

std::span<const OptionValue> Arguments::given(std::string_view option) const {
  return values_[&step_->option(option) - step_->options.data()];
}

std::optional<OptionValue> Arguments::value(std::string_view option) const {
  if (const auto values = given(option); !values.empty()) return values.back();
  const Option& own = step_->option(option);
  if (own.shape.kind == OptionKind::flag) return OptionValue{{0.0}};
  if (own.default_text.empty()) return std::nullopt;
  return impl::read_value(own.default_text, own, "the default of " + label(own));
}

std::string Arguments::label(const Option& option) const {
  return impl::label_of(option, spelling_);
}

Arguments& Arguments::add(const Option& option, OptionValue value) {
  std::vector<OptionValue>& values = values_[&option - step_->options.data()];
  if (!values.empty() && !option.terms.is_repeatable)
    impl::fail(ErrorCode::invalid_argument, "{} is given twice", label(option));
  const auto is_zero = [](double number) { return number == 0; };
  if (option.terms.is_direction && std::ranges::all_of(value.numbers, is_zero))
    impl::fail(ErrorCode::invalid_argument, "{} must not be zero", label(option));
  values.push_back(std::move(value));
  return *this;
}

}  // namespace kiln
