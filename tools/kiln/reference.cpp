#include "reference.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace kiln::tool {
namespace {

bool has_picture(const Step& step) {
  // What these do cannot be seen in a plain picture.
  constexpr std::array<std::string_view, 23> unseen{"cook",
                                                    "pack",
                                                    "unpack",
                                                    "reverse",
                                                    "fuse",
                                                    "split-points",
                                                    "clean",
                                                    "join",
                                                    "sort",
                                                    "create-attribute",
                                                    "delete-attribute",
                                                    "delete-group",
                                                    "project-uv",
                                                    "tangents",
                                                    "lods",
                                                    "optimise-order",
                                                    "unwrap",
                                                    "pack-uv",
                                                    "bake-bent-normals",
                                                    "sample-texture",
                                                    "sort-cards",
                                                    "match-size",
                                                    "transfer"};
  return step.is_built_in && !step.is_report && step.example.find(" save ") != std::string::npos &&
         std::ranges::count(unseen, step.name) == 0;
}

/// Nothing in it can start a request or an escape.
std::string in_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-' || c == '\'') {
      escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : "\\(aq";
    } else {
      escaped += c == '\n' ? ' ' : c;
    }
  }
  return escaped;
}

std::string options_in_roff(const Step& step) {
  std::string text;
  for (const Option& option : step.options) {
    const std::string usage =
        option.terms.is_positional ? option.form : "--" + option.name + ' ' + option.form;
    const std::string standard =
        option.default_text.empty() ? "" : fmt::format(" (default {})", option.default_text);
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", in_roff(usage), in_roff(option.help + standard));
  }
  return text;
}

std::string step_in_roff(const Step& step, const std::string& program) {
  std::string text = fmt::format(".SS {}\n{}\n", in_roff(step.name), in_roff(step.summary));
  if (!step.example.empty())
    text += fmt::format(".IP\n.EX\n{}\n.EE\n", in_roff(program + ' ' + step.example));
  return text + options_in_roff(step);
}

std::string in_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

/// The cases of the script below for one step, whose name is empty for the program's own options.
std::string cases_of(const Step& step, const std::string& name) {
  std::string cases;
  std::string options;
  bool takes_file = false;
  for (const Option& option : step.options) {
    const bool is_path = option.terms.is_path;
    takes_file = takes_file || (option.terms.is_positional && is_path);
    if (option.terms.is_positional) continue;
    options += " --" + option.name;
    if (option.shape.kind == OptionKind::flag) continue;
    std::string values;
    for (const auto& [choice, number] : option.choices) values += ' ' + in_shell(choice);
    cases += fmt::format("    '{} --{}') {} ;;\n", name, option.name,
                         is_path ? "is_file=1" : "offered=(" + values + " )");
  }
  if (takes_file) cases += fmt::format("    '{0} {0}') is_file=1 ;;\n", name);
  return cases + fmt::format("    '{} '*) offered+=({} ) ;;\n", name, options);
}

}  // namespace

std::string steps_page(const Registry& registry, const std::string& program) {
  std::string page = registry.markdown(program);
  for (const Step* step : registry.steps()) {
    if (!has_picture(*step)) continue;
    const std::string example = fmt::format("\n    {} {}\n", program, step->example);
    const std::size_t at = page.find(example, page.find(fmt::format("\n## {}\n", step->name)));
    page.insert(at + example.size(),
                fmt::format("\n![Its result](images/steps/{}.png)\n", step->name));
  }
  return fmt::format(
      "# Steps\n\n"
      "`{} help --markdown` writes this page from the registry, and a test keeps it current.\n"
      "[The command line](command-line.md) says how steps combine.\n{}",
      program, page);
}

std::string man_page(const Registry& registry, const Step& edit, const Step& globals,
                     const std::string& program) {
  std::string page = fmt::format(
      ".TH {0} 1\n.SH NAME\n{0} \\- make, change, bake and convert meshes\n"
      ".SH SYNOPSIS\n\\fB{0}\\fR [\\fIOPTION\\fR...] \\fISTEP\\fR [\\fISTEP\\fR...]\n.br\n"
      "\\fB{0}\\fR edit \\fIFILE\\fR\n.br\n\\fB{0}\\fR help [\\fISTEP\\fR]\n"
      ".SH DESCRIPTION\nSteps run left to right over a stack. The shapes and \\fBload\\fR push a "
      "model, operators change the top one, and \\fBsave\\fR, \\fBinfo\\fR and \\fBrender\\fR "
      "leave "
      "it as it is.\n.SH EXIT STATUS\n0 if every step ran, 1 if one failed, and 2 if the call was "
      "wrong and nothing ran.\n.SH OPTIONS\n{1}.SH THE EDITOR\n{2}",
      in_roff(program), options_in_roff(globals), step_in_roff(edit, program));
  std::string section;
  for (const Step* step : registry.steps()) {
    if (std::exchange(section, step->section) != step->section)
      page += fmt::format(".SH {}\n", in_roff(section));
    page += step_in_roff(*step, program);
  }
  return page;
}

// The names of steps and options are plain words, which the Registry has checked.
std::string bash_completion(const Registry& registry, const Step& edit, const Step& globals,
                            const std::string& program) {
  std::string names;
  std::string cases = cases_of(edit, edit.name) + cases_of(globals, "");
  for (const Step* step : registry.steps()) {
    names += ' ' + step->name;
    cases += cases_of(*step, step->name);
  }
  return fmt::format(R"sh(_kiln_complete() {{
  local steps=({0} ) step= word is_file= typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ " ${{steps[*]}} edit " == *" $word "* ]] && step=$word
  done
  local offered=("${{steps[@]}}")
  [[ $step ]] || offered+=(edit help)
  case "$step ${{COMP_WORDS[COMP_CWORD-1]}}" in
    ' help') offered+=(--json --markdown --names --vex --man --bash) ;;
{1}  esac
  COMPREPLY=()
  if [[ $is_file ]]; then
    compopt -o default 2>/dev/null
  else
    for word in "${{offered[@]}}"; do [[ $word == "$typed"* ]] && COMPREPLY+=("$word"); done
  fi
  return 0
}}
complete -F _kiln_complete {2}
)sh",
                     names, cases, in_shell(program));
}

}  // namespace kiln::tool
