#include "command_line.hpp"

#include <algorithm>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "help.hpp"

namespace kiln::tool {

using impl::fail;
using impl::Option;
using impl::Step;

namespace {

/// Takes a step's options off the front of `arguments`, up to the first word that starts the next
/// step. Returns nothing if help was asked for.
std::optional<std::any> take_options(const Step& step, std::vector<std::string>& arguments) {
  CLI::App app;
  app.prefix_command();
  std::vector<CLI::Option*> parsed;
  for (const Option& option : step.options) {
    CLI::Option* added = option.type == Option::Type::flag
                             ? app.add_flag(option.label())->disable_flag_override()
                             : app.add_option(option.label())->required(option.is_required);
    if (option.is_repeatable) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    parsed.push_back(added);
  }
  std::ranges::reverse(arguments);  // CLI11 reads from the back.
  try {
    app.parse(std::move(arguments));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (const std::string_view text = error.what(); text.ends_with(" missing"))
      fail(ErrorCode::invalid_argument, "{} needs a value", text.substr(0, text.find(':')));
    fail(ErrorCode::invalid_argument, "{}", error.what());
  }
  arguments = app.remaining();
  if (!arguments.empty() && arguments[0].starts_with('-')) {
    const std::string& word = arguments[0];
    const std::size_t first = std::min(word.find_first_not_of('-'), word.size());
    if (!step.name.empty() && (word == "--quiet" || word.starts_with("--threads"))) {
      fail(ErrorCode::invalid_argument, "{} goes before the first step", impl::excerpt(word));
    }
    const Option& meant = step.option(word.substr(first, word.find('=') - first));
    fail(ErrorCode::invalid_argument, "'{}' is spelled {}", impl::excerpt(word), meant.label());
  }

  std::any options = step.defaults;
  for (std::size_t i = 0; i < parsed.size(); ++i) {
    for (const std::string& text : parsed[i]->results())
      step.options[i].assign(options, step.options[i].parse(text));
  }
  if (step.check) step.check(options);
  return options;
}

/// The options before the first step are read as those of a step that never runs.
Step global_options() {
  const auto threads = [](std::any& plan, const impl::Value& value) {
    std::any_cast<Plan&>(plan).threads = static_cast<int>(value.numbers[0]);
  };
  const auto quiet = [](std::any& plan, const impl::Value&) {
    std::any_cast<Plan&>(plan).quiet = true;
  };
  const auto version = [](std::any& plan, const impl::Value&) {
    std::any_cast<Plan&>(plan).reply = "kiln " KILN_VERSION "\n";
  };
  return {.options = {{.name = "threads",
                       .placeholder = "N",
                       .type = Option::Type::integer,
                       .range = {1, 4096},
                       .assign = threads},
                      {.name = "quiet", .assign = quiet},
                      {.name = "version", .assign = version}},
          .defaults = Plan()};
}

Plan reply(std::string text) {
  return {.reply = std::move(text)};
}

}  // namespace

Plan parse_command_line(std::vector<std::string> arguments) {
  const std::optional<std::any> globals = take_options(global_options(), arguments);
  if (!globals) return reply(overview());
  auto plan = std::any_cast<Plan>(*globals);
  if (plan.reply) return plan;
  if (arguments.empty()) fail(ErrorCode::invalid_argument, "no steps were given\n\n{}", overview());
  if (arguments[0] == "help") {
    if (arguments.size() == 1) return reply(overview());
    return reply(arguments[1] == "--markdown" ? reference()
                                              : step_help(impl::find_step(arguments[1])));
  }

  std::size_t depth = 0;
  std::vector<bool> is_reported;  // For each model on the stack.
  while (!arguments.empty()) {
    if (!plan.steps.empty() && arguments[0].find_first_of("0123456789,./") == 0)
      fail(ErrorCode::invalid_argument, "{0}: '{1}' follows no option; 'kiln help {0}' lists them",
           plan.steps.back().step->name, impl::excerpt(arguments[0]));
    const Step& step = impl::find_step(arguments[0]);
    arguments.erase(arguments.begin());
    try {
      std::optional<std::any> options = take_options(step, arguments);
      if (!options) return reply(step_help(step));
      if (step.kind == Step::Kind::source) ++depth;
      if (depth == 0) {
        fail(ErrorCode::invalid_argument,
             "there is no geometry yet; start with 'load FILE' or a shape");
      }
      if (step.kind == Step::Kind::combiner && --depth == 0) {
        fail(ErrorCode::invalid_argument, "it needs two models on the stack, and there is one");
      }
      is_reported.resize(depth);
      if (step.kind == Step::Kind::report) is_reported.back() = true;
      plan.steps.push_back({&step, std::move(*options)});
    } catch (const Error& error) {
      fail(error.code(), "{}: {}", step.name, error.what());
    }
  }
  plan.leaves_a_model =
      std::find(is_reported.begin(), is_reported.end() - 1, false) != is_reported.end() - 1;
  return plan;
}

}  // namespace kiln::tool
