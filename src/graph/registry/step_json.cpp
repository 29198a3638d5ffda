// Steps and their results as JSON, for hosts in other languages.

#include "graph/registry/step_json.hpp"

#include <array>

#include <nlohmann/json.hpp>

#include <kiln/graph/registry.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/attributes/attribute.hpp"
#include "graph/registry/with_instances.hpp"

namespace kiln {
namespace impl {
namespace {

using StepJson = nlohmann::ordered_json;

// Each is in the order of its enumeration or variant.
constexpr std::array<std::string_view, 6> kind_names{"flag", "integer", "real",
                                                     "text", "choice",  "path"};
constexpr std::array<std::string_view, 4> syntax_names{"plain", "selection", "code", "vex"};
constexpr std::array<std::string_view, 4> result_names{"number", "numbers", "text", "elements"};

/// The yes-or-no terms of an option, by their keys.
constexpr std::array term_keys{std::pair("required", &OptionTerms::is_required),
                               std::pair("positional", &OptionTerms::is_positional),
                               std::pair("repeatable", &OptionTerms::is_repeatable),
                               std::pair("direction", &OptionTerms::is_direction),
                               std::pair("spreads", &OptionTerms::spreads)};

std::string one_line(const StepJson& json) {
  return json.dump(-1, ' ', false, StepJson::error_handler_t::replace);
}

StepJson json_of(const Option& option) {
  StepJson json{{"name", option.name},
                {"type", kind_names.at(static_cast<std::size_t>(option.shape.kind))},
                {"help", option.help},
                {"form", option.form},
                {"default", option.default_text}};
  for (const auto& [key, term] : term_keys) json[key] = option.terms.*term;
  if (takes_numbers(option.shape.kind)) {
    // JSON has no infinity, and a host may hold the bounds as floats.
    constexpr double most = std::numeric_limits<float>::max();
    const Range& range = option.terms.range;
    json["range"] = {std::max(range.low, -most), std::min(range.high, most)};
    json["excludes"] = {range.excludes_low, range.excludes_high};
    json["size"] = option.shape.size;
    json["list"] = option.shape.is_list;
  }
  if (option.shape.kind == OptionKind::text)
    json["syntax"] = syntax_names.at(static_cast<std::size_t>(option.terms.syntax));
  for (const auto& [name, enumerator] : option.choices) json["choices"].push_back(name);
  return json;
}

StepJson json_of(const Step& step) {
  StepJson json{{"name", step.name},           {"summary", step.summary},
                {"example", step.example},     {"section", step.section},
                {"inputs", step.inputs},       {"any_inputs", step.takes_any_inputs},
                {"report", step.is_report},    {"options", StepJson::array()},
                {"results", StepJson::array()}};
  json["instances"] = with_instances_names.at(static_cast<std::size_t>(step.with_instances));
  for (const Option& option : step.options) json["options"].push_back(json_of(option));
  for (const StepResult& result : step.results) {
    json["results"].push_back({{"name", result.name},
                               {"type", result_names.at(result.value.index())},
                               {"help", result.help}});
    if (const auto* elements = std::get_if<Elements>(&result.value))
      json["results"].back()["domain"] = name_of(elements->domain);
  }
  return json;
}

/// A whole number is written as one.
StepJson json_of(double number) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53;
  return is_whole ? StepJson(static_cast<std::int64_t>(number)) : StepJson(number);
}
StepJson json_of(const std::vector<double>& numbers) {
  return numbers;
}
StepJson json_of(const std::string& text) {
  return text;
}
StepJson json_of(const Elements& elements) {
  return {{"domain", name_of(elements.domain)},
          {"count", elements.size()},
          {"pattern", elements.pattern()}};
}

template <class Enum>
Enum enumerator_named(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail(ErrorCode::invalid_argument, "'{}' is not one of {}", excerpt(name),
         StepJson(names).dump());
  return static_cast<Enum>(found - names.begin());
}

Option option_from(const StepJson& json) {
  Option option{json.at("name"), json.value("help", ""), json.value("form", "")};
  option.shape = {enumerator_named<OptionKind>(kind_names, json.at("type")), json.value("size", 1),
                  json.value("list", false)};
  const double most = option.shape.kind == OptionKind::integer
                          ? std::numeric_limits<std::int32_t>::max()
                          : Range::most;
  const auto bounds = json.value("range", std::array{-most, most});
  const auto excludes = json.value("excludes", std::array{false, false});
  option.terms.range = {bounds[0], bounds[1], excludes[0], excludes[1]};
  for (const auto& [key, term] : term_keys) option.terms.*term = json.value(key, false);
  option.terms.syntax = enumerator_named<OptionSyntax>(syntax_names, json.value("syntax", "plain"));
  for (const std::string& name : json.value("choices", std::vector<std::string>()))
    option.choices.emplace_back(name, static_cast<int>(option.choices.size()));
  option.default_text = json.value("default", "");
  return option;
}

}  // namespace

Step step_from_json(std::string_view text) try {
  const StepJson json = StepJson::parse(text);
  Step step{json.at("name"), json.value("summary", ""), json.value("example", "")};
  const int inputs = json.value("inputs", 1);
  require(inputs >= 0, "inputs", "at least 0", inputs);
  step.inputs = static_cast<std::size_t>(inputs);
  step.takes_any_inputs = json.value("any_inputs", false);
  step.is_report = json.value("report", false);
  step.section = json.value("section", step.section);
  step.with_instances =
      enumerator_named<WithInstances>(with_instances_names, json.value("instances", "unpacked"));
  if (json.contains("options")) {
    for (const StepJson& option : json["options"]) step.options.push_back(option_from(option));
  }
  return step;
} catch (const StepJson::exception& error) {
  const std::string_view message = error.what();
  fail(ErrorCode::invalid_argument, "the step's description is wrong: {}",
       printable(message.substr(message.find(' ') + 1, 300)));
}

}  // namespace impl

std::string Registry::json() const {
  impl::StepJson all = impl::StepJson::array();
  for (const auto& step : steps_) all.push_back(impl::json_of(*step));
  return impl::one_line(all);
}

std::string to_json(const StepResults& results) {
  impl::StepJson json = impl::StepJson::object();
  for (const StepResult& result : results)
    json[result.name] =
        std::visit([](const auto& own) { return impl::json_of(own); }, result.value);
  return impl::one_line(json);
}

}  // namespace kiln
