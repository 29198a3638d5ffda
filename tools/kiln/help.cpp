#include "help.hpp"

#include <utility>

#include <fmt/core.h>

namespace kiln::tool {

using impl::Option;
using impl::Step;

namespace {

std::string usage_of(const Option& option) {
  const bool takes_value = !option.is_positional && option.type != Option::Type::flag;
  return takes_value ? option.label() + " " + option.placeholder : option.label();
}

std::string in_table(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

}  // namespace

std::string overview() {
  std::string text =
      "Usage: kiln [--threads N] [--quiet] STEP [STEP...]\n"
      "\n"
      "Steps run left to right over a stack. 'load' and the shapes push a model, operators change\n"
      "the top one, and 'save', 'info' and 'render' leave it as it is.\n"
      "\n"
      "  kiln load statue.obj normals --cusp 40 bake-ao --samples 256 save statue.glb\n";
  std::string section;
  for (const Step& step : impl::all_steps()) {
    if (std::exchange(section, step.section) != step.section)
      text += fmt::format("\n{}:\n", section);
    text += fmt::format("  {:<19} {}{}\n", step.name, step.summary,
                        step.inputs() == 2 ? " Two inputs." : "");
  }
  return text +
         "\n"
         "Before the first step:\n"
         "  --threads N       Use at most N threads; the results are the same\n"
         "  --quiet           Show no warnings and no progress\n"
         "  --version         Print the version\n"
         "\n"
         "'kiln help STEP' shows a step's options and an example; 'kiln help --markdown' shows "
         "all.\n";
}

std::string step_help(const Step& step) {
  std::string usage = step.name;
  std::string details;
  for (const Option& option : step.options) {
    usage += fmt::format(fmt::runtime(option.is_required ? " {}" : " [{}]"), usage_of(option));
    details += fmt::format("  {:<21} {}\n", usage_of(option), option.help);
    std::string terms = option.describe();
    if (!option.default_text.empty())
      terms += (terms.empty() ? "default " : "; default ") + option.default_text;
    if (!terms.empty()) details += fmt::format("  {:<22}({})\n", "", terms);
  }
  return fmt::format("Usage: kiln ... {}\n\n{}\n\n{}{}Example:\n  kiln {}\n", usage, step.summary,
                     details, details.empty() ? "" : "\n", step.example);
}

std::string reference() {
  std::string text =
      "# Steps\n\n"
      "`kiln help --markdown` writes this page from the registry, and a test keeps it current.\n"
      "[The command line](command-line.md) says how steps combine.\n";
  for (const Step& step : impl::all_steps()) {
    text += fmt::format("\n## {}\n\n{}\n\n    kiln {}\n", step.name, step.summary, step.example);
    if (!step.options.empty())
      text += "\n| Option | Meaning | Takes | Default |\n|---|---|---|---|\n";
    for (const Option& option : step.options) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", in_table(usage_of(option)), option.help,
                          option.describe(), option.default_text);
    }
  }
  return text;
}

}  // namespace kiln::tool
