#include "plan.hpp"

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "other_names.hpp"
#include "reference.hpp"
#include "vex/reference.hpp"

namespace kiln::tool {

using impl::excerpt;
using impl::fail;

namespace {

/// The options before the first step are read as those of a step that never runs.
struct GlobalOptions {
  void describe(OptionList& list) {
    list.add(threads, "threads", "N", "Use at most N threads; the results are the same",
             {.range = {1, 4096}});
    list.flag(quiet, "quiet", "Show no warnings and no progress");
    list.flag(results, "results", "Print each step's results, as a line of JSON");
    list.flag(version, "version", "Print the version");
  }

  std::optional<int> threads;
  bool quiet = false;
  bool results = false;
  bool version = false;
};

const Step& global_step() {
  static const Step step = [] {
    GlobalOptions defaults;
    return Step{.name = "the program", .options = impl::list_options(impl::Described(defaults))};
  }();
  return step;
}

/// `edit` is read and explained as a step is, but it is in no Registry that runs.
const Registry& with_edit() {
  static const Registry registry = [] {
    Registry own;
    own.add<editor::EditOptions>(
        {.name = "edit",
         .summary = "Opens a recipe in the editor, which is a page in the browser.",
         .example = "edit data/recipes/tower.json",
         .inputs = 0},
        [](StepCall& /*call*/, const editor::EditOptions& /*options*/) {});
    return own;
  }();
  return registry;
}

std::string overview(const Registry& registry, const std::string& program) {
  std::string globals;
  for (const Option& option : global_step().options)
    globals += fmt::format("  --{:<17} {}\n", option.name + ' ' + option.form, option.help);
  return fmt::format(
      "Usage: {0} [--threads N] [--quiet] [--results] STEP [STEP...]\n"
      "       {0} [--threads N] edit FILE [--port N] [--no-open] [--allow FOLDER]\n"
      "\n"
      "Steps run left to right over a stack. 'load' and the shapes push a model, operators change\n"
      "the top one, and 'save', 'info' and 'render' leave it as it is.\n"
      "\n"
      "  {0} load statue.obj normals --cusp 40 bake-ao --samples 256 save statue.glb\n"
      "\n{1}\n"
      "Before the first step:\n{2}\n"
      "'{0} help STEP' shows a step's options and an example. 'help --markdown' and 'help --json'\n"
      "show them all, and 'help --vex' the functions of the step vex. A name from Houdini or "
      "Blender\n"
      "finds its step, and 'help --names' lists those. 'help --man' is a man page, and 'help "
      "--bash'\n"
      "a script that completes steps and options.\n",
      program, registry.help(), globals);
}

std::string help_on(const std::string& topic, const Registry& registry,
                    const std::string& program) {
  if (topic == "help") return overview(registry, program);
  if (topic == "--json") return registry.json() + '\n';
  if (topic == "--vex") return impl::vex_reference(program);
  if (topic == "edit" && !registry.find(topic)) return with_edit().help(topic, program);
  if (topic == "--markdown") return steps_page(registry, program);
  if (topic == "--names") return other_names_page(program);
  if (topic == "--man") return man_page(registry, with_edit().at("edit"), global_step(), program);
  if (topic == "--bash")
    return bash_completion(registry, with_edit().at("edit"), global_step(), program);

  const std::vector<Counterpart> found = counterparts_of(topic);
  if (registry.find(topic) || found.empty()) return registry.help(topic, program);
  std::string text;
  for (const Counterpart& each : found)
    text += fmt::format("For {}'s {}, see '{}'.\n", each.program, each.name, each.step);
  return text + '\n' + registry.help(found[0].step, program);
}

const Step& step_named(const std::string& word, const Registry& registry) {
  if (const Step* step = registry.find(word)) return *step;
  if (const auto found = counterparts_of(word); !found.empty())
    fail(ErrorCode::not_found, "there is no step '{}'; did you mean '{}'? It is like {}'s {}",
         excerpt(word), found[0].step, found[0].program, found[0].name);
  return registry.at(word);
}

/// For a word with a dash that is none of the step's options as it stands.
[[noreturn]] void refuse_option(const Step& step, const std::string& word) {
  const std::size_t first = std::min(word.find_first_not_of('-'), word.size());
  const std::string name = word.substr(first, word.find('=') - first);
  std::vector<std::string> labels;
  for (const Option& option : step.options) {
    const std::string label = option.terms.is_positional ? option.form : "--" + option.name;
    if (option.name == name)
      fail(ErrorCode::invalid_argument, "'{}' is spelled {}", excerpt(word), label);
    if (!option.terms.is_positional) labels.push_back(label);
  }
  if (std::ranges::count(global_step().options, name, &Option::name) > 0)
    fail(ErrorCode::invalid_argument, "{} goes before the first step", excerpt(word));
  const std::string label = "--" + excerpt(name);
  fail(ErrorCode::not_found, "there is no option '{}'{}", label, impl::suggestion(label, labels));
}

/// Takes a step's options off the front of `words`, up to the first that starts the next step.
/// CLI11 only sorts the words by option; Arguments reads and checks them. Returns nothing if help
/// was asked for.
std::optional<Arguments> take_arguments(const Step& step, std::vector<std::string>& words,
                                        const Registry& registry) {
  CLI::App app;
  app.prefix_command();
  app.validate_positionals();
  std::vector<CLI::Option*> sorted;
  for (const Option& option : step.options) {
    if (option.shape.kind == OptionKind::flag) {
      sorted.push_back(app.add_flag("--" + option.name)->disable_flag_override());
    } else if (option.terms.is_positional) {
      // One that may be left out does not take the name of the next step.
      sorted.push_back(app.add_option(option.name + "_value")->check([&](const std::string& word) {
        return std::string(!option.terms.is_required && registry.find(word) ? "a step" : "");
      }));
    } else {
      sorted.push_back(
          app.add_option("--" + option.name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
    }
  }
  std::ranges::reverse(words);  // CLI11 reads from the back.
  try {
    app.parse(std::move(words));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (const std::string_view text = error.what(); text.ends_with(" missing"))
      fail(ErrorCode::invalid_argument, "{} needs a value", text.substr(0, text.find(':')));
    fail(ErrorCode::invalid_argument, "{}", error.what());
  }
  words = app.remaining();
  if (!words.empty() && words[0].starts_with('-')) refuse_option(step, words[0]);

  Arguments arguments(step, Arguments::Spelling::command_line);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const Option& option = step.options[i];
    if (option.shape.kind != OptionKind::flag) {
      for (const std::string& text : sorted[i]->results()) arguments.set(option.name, text);
    } else if (sorted[i]->count() > 0) {
      arguments.set_flag(option.name);
    }
  }
  arguments.check();
  return arguments;
}

/// Follows what the steps will do to the stack, by whether each model on it has been reported.
void follow_stack(const Arguments& arguments, std::vector<bool>& is_reported) {
  const Step& step = arguments.step();
  const std::size_t inputs = models_taken(arguments, is_reported.size());
  const std::size_t depth = is_reported.size();
  if (depth == 0 && inputs > 0)
    fail(ErrorCode::invalid_argument,
         "there is no geometry yet; start with 'load FILE' or a shape");
  if (depth < inputs) {
    fail(ErrorCode::invalid_argument, "it needs {} models on the stack, and there {}",
         inputs == 2 ? "two" : std::to_string(inputs),
         depth == 1 ? "is one" : fmt::format("are {}", depth));
  }
  if (step.is_built_in && step.name == "duplicate") {
    is_reported.push_back(is_reported.back());
  } else if (step.is_built_in && step.name == "swap") {
    std::vector<bool>::swap(is_reported[depth - 1], is_reported[depth - 2]);
  } else if (step.is_report) {
    std::fill(is_reported.end() - static_cast<std::ptrdiff_t>(inputs), is_reported.end(), true);
  } else {
    is_reported.resize(depth + 1 - inputs);
  }
}

Plan reply(std::string text) {
  return {.reply = std::move(text)};
}

Plan plan_to_edit(Plan plan, std::vector<std::string> words, const std::string& program) try {
  const std::optional<Arguments> given = take_arguments(with_edit().at("edit"), words, with_edit());
  if (!given) return reply(with_edit().help("edit", program));
  if (!words.empty())
    fail(ErrorCode::invalid_argument, "it takes one file, and no steps such as '{}'",
         excerpt(words[0]));
  plan.edit = impl::options_from<editor::EditOptions>(*given);
  return plan;
} catch (const Error& error) {
  fail(error.code(), "edit: {}", error.what());
}

}  // namespace

std::size_t models_taken(const Arguments& arguments, std::size_t depth) {
  const Step& step = arguments.step();
  const bool has_references =
      step.is_built_in && step.name == "vex" && !arguments.given("references").empty();
  const std::size_t references =
      has_references ? static_cast<std::size_t>(arguments.given("references")[0].numbers[0]) : 0;
  return depth == 0 && references == 0 && step.can_start ? 0 : step.inputs + references;
}

Plan plan_command_line(std::vector<std::string> words, const Registry& registry,
                       const std::string& program) {
  const std::optional<Arguments> given = take_arguments(global_step(), words, registry);
  if (!given) return reply(overview(registry, program));
  const auto globals = impl::options_from<GlobalOptions>(*given);
  if (globals.version) return reply("kiln " KILN_VERSION "\n");
  if (words.empty())
    fail(ErrorCode::invalid_argument, "no steps were given\n\n{}", overview(registry, program));
  if (words[0] == "help" && words.size() > 2)
    fail(ErrorCode::invalid_argument, "help takes one step, or --json or --markdown for them all");
  if (words[0] == "help")
    return reply(words.size() == 1 ? overview(registry, program)
                                   : help_on(words[1], registry, program));

  Plan plan{globals.threads, globals.quiet, globals.results};
  if (words[0] == "edit" && !registry.find("edit"))
    return plan_to_edit(plan, {words.begin() + 1, words.end()}, program);
  std::vector<bool> is_reported;
  while (!words.empty()) {
    if (!plan.steps.empty() && words[0].find_first_of("0123456789,./") == 0)
      fail(ErrorCode::invalid_argument, "{0}: '{1}' follows no option; '{2} help {0}' lists them",
           plan.steps.back().step().name, excerpt(words[0]), program);
    const Step& step = step_named(words[0], registry);
    words.erase(words.begin());
    try {
      std::optional<Arguments> arguments = take_arguments(step, words, registry);
      if (!arguments) return reply(registry.help(step.name, program));
      follow_stack(*arguments, is_reported);
      plan.steps.push_back(std::move(*arguments));
    } catch (const Error& error) {
      fail(error.code(), "{}: {}", step.name, error.what());
    }
  }
  is_reported.pop_back();
  plan.leaves_a_model = std::ranges::count(is_reported, false) > 0;
  return plan;
}

}  // namespace kiln::tool
