#pragma once

// Every step, described once. The command line and its help are made from these descriptions.

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kiln/io/files.hpp>

#include "graph/option.hpp"

namespace kiln::impl {

/// What a step works on and reports to.
struct Call {
  Detail detail;  ///< The first input, or empty; afterwards, the result.
  Detail second;  ///< The second input, for a step that combines two.
  /// Numbers that a recipe makes known to expressions.
  std::map<std::string, double, std::less<>> constants;
  std::vector<std::filesystem::path>
      recipes;  ///< Those that are cooking this step, outermost first.
  Progress progress;
  Warnings warnings;
  std::string output;  ///< For standard output.
};

struct Step {
  enum class Kind : std::uint8_t {
    source,    ///< Makes a Detail.
    modifier,  ///< Changes one.
    combiner,  ///< Changes one by means of a second.
    report,    ///< Leaves it as it is.
  };

  /// Throws `not_found`, suggesting the nearest name.
  const Option& option(std::string_view option_name) const;

  /// Runs the step and closes any holes that it leaves, so that slots are the numbers that a user
  /// sees in a saved file.
  void perform(Call& call, const std::any& given) const;
  std::size_t inputs() const { return kind == Kind::source ? 0 : kind == Kind::combiner ? 2 : 1; }

  std::string name;
  Kind kind = Kind::modifier;
  std::string summary;
  std::string example;  ///< A whole command line, less "kiln".
  std::vector<Option> options;
  std::any defaults;  ///< The options struct.
  /// Throws for options that are wrong in a way that no range shows. May be empty.
  std::function<void(const std::any& options)> check;
  std::function<void(Call& call, const std::any& options)> run;
  std::string section;  ///< The heading that help lists it under.
};

/// In the order in which help lists them.
std::span<const Step> all_steps();
/// Throws `not_found`, suggesting the nearest name.
const Step& find_step(std::string_view name);

void add_file_steps(std::vector<Step>& steps);
void add_shape_steps(std::vector<Step>& steps);
void add_arrange_steps(std::vector<Step>& steps);
void add_model_steps(std::vector<Step>& steps);
void add_hard_surface_steps(std::vector<Step>& steps);
void add_attribute_steps(std::vector<Step>& steps);
void add_surface_steps(std::vector<Step>& steps);
void add_card_steps(std::vector<Step>& steps);
void add_collide_steps(std::vector<Step>& steps);
void add_bake_steps(std::vector<Step>& steps);

}  // namespace kiln::impl
