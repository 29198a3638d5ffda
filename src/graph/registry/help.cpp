// The registry in words: for a terminal, and as Markdown.

#include <algorithm>

#include <fmt/core.h>

#include <kiln/graph/registry.hpp>

#include "base/options.hpp"
#include "graph/registry/arguments.hpp"
#include "graph/registry/with_instances.hpp"

namespace kiln {
namespace impl {
namespace {

std::string usage_of(const Option& option) {
  const bool has_value = !option.terms.is_positional && option.shape.kind != OptionKind::flag;
  return command_line_label(option) + (has_value ? " " + option.form : "");
}

std::string inputs_of(const Step& step) {
  if (step.inputs < 2) return "";
  return step.inputs == 2 ? " Two inputs." : fmt::format(" {} inputs.", step.inputs);
}

std::string instances_of(const Step& step) {
  if (step.inputs == 0) return "";
  return fmt::format(" Instances: {}.",
                     with_instances_names.at(static_cast<std::size_t>(step.with_instances)));
}

std::string in_table(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '|') escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return escaped;
}

}  // namespace
}  // namespace impl

std::string Registry::help() const {
  std::vector<std::string_view> sections;
  for (const auto& step : steps_) {
    if (std::ranges::count(sections, step->section) == 0) sections.push_back(step->section);
  }
  std::string text;
  for (const std::string_view section : sections) {
    text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", section);
    for (const auto& step : steps_) {
      if (step->section == section)
        text += fmt::format("  {:<19} {}{}\n", step->name, step->summary, impl::inputs_of(*step));
    }
  }
  return text;
}

std::string Registry::help(std::string_view step, std::string_view program) const {
  using namespace impl;
  const Step& own = at(step);
  std::string usage = own.name;
  std::string options;
  for (const Option& option : own.options) {
    usage += option.terms.is_required ? " " + usage_of(option) : " [" + usage_of(option) + "]";
    options += fmt::format("  {:<21}", usage_of(option));
    if (usage_of(option).size() > 21) options += fmt::format("\n  {:<21}", "");
    options += fmt::format(" {}\n", option.help);
    std::string terms = describe_numbers(option.shape, option.terms.range);
    if (!option.default_text.empty())
      terms += (terms.empty() ? "default " : "; default ") + option.default_text;
    if (!terms.empty()) options += fmt::format("  {:<22}({})\n", "", terms);
  }
  std::string text = fmt::format("Usage: {} ... {}\n\n{}{}\n", program, usage, own.summary,
                                 inputs_of(own) + instances_of(own));
  if (!options.empty()) text += "\n" + options;
  if (!own.results.empty()) text += "\nResults:\n";
  for (const StepResult& result : own.results)
    text += fmt::format("  {:<21} {}\n", result.name, result.help);
  if (!own.example.empty()) text += fmt::format("\nExample:\n  {} {}\n", program, own.example);
  return text;
}

std::string Registry::markdown(std::string_view program) const {
  using namespace impl;
  std::string text;
  for (const auto& step : steps_) {
    text += fmt::format("\n## {}\n\n{}{}\n", step->name, step->summary,
                        inputs_of(*step) + instances_of(*step));
    if (!step->example.empty()) text += fmt::format("\n    {} {}\n", program, step->example);
    if (!step->options.empty())
      text += "\n| Option | Meaning | Takes | Default |\n|---|---|---|---|\n";
    for (const Option& option : step->options) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", in_table(usage_of(option)),
                          in_table(option.help), describe_numbers(option.shape, option.terms.range),
                          in_table(option.default_text));
    }
    if (!step->results.empty()) text += "\n| Result | Meaning |\n|---|---|\n";
    for (const StepResult& result : step->results)
      text += fmt::format("| `{}` | {} |\n", in_table(result.name), in_table(result.help));
  }
  return text;
}

}  // namespace kiln
