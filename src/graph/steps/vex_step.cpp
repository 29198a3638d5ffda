#include <kiln/vex/vex.hpp>

#include "base/text.hpp"
#include "graph/steps/built_in.hpp"
#include "io/file.hpp"
#include "vex/compile/source.hpp"

namespace kiln::impl {
namespace {

struct VexStep : VexOptions {
  void describe(OptionList& list) {
    list.add(code, "code", "CODE", "Statements, as in a wrangle of Houdini's",
             {.is_positional = true, .syntax = OptionSyntax::vex});
    list.add(file, "file", "FILE", "A file that has the code",
             {.is_path = true, .syntax = OptionSyntax::vex});
    VexOptions::describe(list);
    list.add(reference_count, "references", "N", "Take N more models, as inputs 1 to N",
             {.range = {0, 1000}});
    list.add(setting_texts, "set", "NAME=VALUE",
             "A parameter for chf and its kin; may be given again", {.is_repeatable = true});
    list.require(code.has_value() != file.has_value(),
                 "give either the code or a file that has it");
    list.rule([&] { settings(); });
    list.rule([&] { VexProgram(code.value_or("")); });
  }
  std::vector<std::pair<std::string, std::string>> settings() const {
    return split_at_equals(setting_texts, "--set", "NAME=VALUE");
  }

  std::optional<std::string> code;
  std::optional<std::string> file;
  std::optional<std::size_t> reference_count;
  std::vector<std::string> setting_texts;
};

std::string read_code(const std::filesystem::path& file) {
  std::error_code ignored;  // Reading says what is wrong.
  if (const std::uintmax_t size = file_size(file, ignored);
      !ignored && size > language::most_code_bytes)
    fail(ErrorCode::limit_exceeded, "{} is past the limit of {} bytes of code",
         printable(file.string()), language::most_code_bytes);
  return read_text(file);
}

void run_vex(StepCall& call, VexStep& options) {
  if (options.reference_count.value_or(call.others.size()) != call.others.size())
    fail(ErrorCode::invalid_argument, "references is {}, but it has {} further inputs",
         options.reference_count.value_or(0), call.others.size());
  options.references = call.others;
  for (const auto& [name, value] : call.parameters)
    options.parameters[name] =
        value.text.empty() ? VexParameter(value.numbers) : VexParameter(value.text);
  for (const auto& [name, text] : options.settings()) options.parameters[name] = text;

  const std::string code = options.file ? read_code(*options.file) : options.code.value_or("");
  const std::string source = options.file ? printable(*options.file) + ": " : "";
  try {
    const VexResult result = vex(call.detail, code, options);
    call.output += result.output;
    for (const std::string& warning : result.warnings) call.warnings.push_back(source + warning);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    throw Error(error.code(), source + error.what());
  }
}

}  // namespace

void add_vex_step(Section section) {
  section.as_points().add(
      {.name = "vex",
       .summary = "Runs VEX code on each element.",
       .example =
           "grid vex '@P.y = sin(length(@P) * chf(\"waves\")) * .1;' --set waves=20 save pond.glb",
       .takes_any_inputs = true,
       .can_start = true},
      run_vex);
}

}  // namespace kiln::impl
