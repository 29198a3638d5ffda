#pragma once

// A step is an operation that can be run by name: from the command line, a recipe or C.
// docs/extending.md shows how to write one.

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/geo/detail.hpp>
#include <kiln/io/files.hpp>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

class Arguments;
class Registry;
namespace impl {
struct NodeContext;
}

/// What is known of an option, apart from any struct.
struct Option {
  std::string name{};
  std::string help{};
  std::string form{};  ///< How help spells a value.
  OptionShape shape{};
  OptionTerms terms{};
  std::vector<std::pair<std::string, int>> choices{};  ///< Names and their enumerators.
  std::string default_text{};  ///< As the command line spells it; empty if there is none.
};

/// Some elements of a step's result, by their numbers.
struct Elements {
  explicit Elements(Domain of = Domain::primitive) : domain(of) {}
  template <Domain D>
  Elements(IdRange<D> ids) : domain(D) {
    if (!ids.empty()) runs.push_back({ids[0].slot, ids.size()});
  }
  template <Domain D>
  Elements(const std::vector<Id<D>>& ids) : domain(D) {
    for (const Id<D> id : ids) add(id.slot);
  }

  KILN_API void add(std::size_t number);
  KILN_API std::size_t size() const;
  /// A pattern that selects just these, to give to a later step as its `group`.
  KILN_API std::string pattern() const;

  Domain domain;
  std::vector<Interval> runs;
};

/// Something that a step found or made, beside the Detail.
struct StepResult {
  std::string name{};
  std::string help{};
  std::variant<double, std::vector<double>, std::string, Elements> value{};
};
using StepResults = std::vector<StepResult>;

/// What one run of a step works on, and reports to.
struct StepCall {
  /// Closes the holes in `detail`, and renumbers the elements in `results` to match.
  KILN_API void compact();
  /// Throws `not_found`.
  KILN_API const StepResult& result(std::string_view name) const;

  Detail detail{};               ///< The first input, if there is one; afterwards, the result.
  std::vector<Detail> others{};  ///< The further inputs, in order.
  Progress progress{};
  /// The parameters of a recipe that the node's options name, for code.
  std::map<std::string, OptionValue, std::less<>> parameters{};

  StepResults results{};  ///< Of the last step that ran.
  // Each step adds to these two.
  Warnings warnings{};
  std::string output{};  ///< Text for the user, such as a report. A recipe has nowhere to show it.

  const Registry* registry = nullptr;  ///< The one that is running the step.
  impl::NodeContext* node = nullptr;   ///< Kiln's own, for recipes that cook recipes.
};

/// How a step meets a Detail with instances; docs/scenes.md explains.
enum class WithInstances : std::uint8_t {
  as_points,       ///< It moves or changes the instances, and not what they show.
  each_prototype,  ///< It is run on the Detail's own geometry and on that of each prototype.
  seen_through,    ///< It looks into them by itself.
  unpacked,  ///< It needs real geometry, so what it touches is unpacked first, with a warning.
};

struct Step {
  /// Throws `not_found`, suggesting the nearest name.
  KILN_API const Option& option(std::string_view option_name) const;

  std::string name{};
  std::string summary{};
  std::string example{};   ///< A whole command line, less the program's name.
  std::size_t inputs = 1;  ///< With none, the step makes a new Detail.
  /// A recipe or C may give any number from one up. The command line takes `inputs`.
  bool takes_any_inputs = false;
  bool is_report = false;  ///< It leaves its input as it is, and has no place in a recipe.
  std::string section = "Other steps";  ///< The heading that help lists it under.

  // `Registry::add<Options>` fills in the rest from an options struct, and keeps any `check`.
  std::vector<Option> options{};
  StepResults results{};  ///< Their names, help and kinds, which are the same in every run.
  /// Throws for arguments that are wrong in a way that no range shows. May be empty.
  std::function<void(const Arguments&)> check{};
  /// If it throws, it should leave the Detail as it was. Recipes may run it on several threads at
  /// once.
  std::function<void(StepCall&, const Arguments&)> run{};
  bool is_built_in = false;  ///< It is one of Kiln's own.

  WithInstances with_instances = WithInstances::unpacked;
  /// For `unpacked`: picks the instances that the step touches, which are opened a level at a time
  /// until it picks none. If it is empty or gives nothing, they are those that `group` may reach.
  std::function<std::optional<std::vector<PointId>>(const StepCall&, const Arguments&)> touches{};
  /// As the first step of a command line or a recipe, it is given an empty Detail.
  bool can_start = false;
};

/// The values given for a step's options. Whatever spells them, they are read and checked here.
/// Members throw `not_found` for an unknown option, and `invalid_argument` naming the option and
/// the value.
class KILN_API Arguments {
 public:
  /// How messages name an option: as 'cusp', or as --cusp.
  enum class Spelling : std::uint8_t { plain, command_line };

  /// The step must outlive this.
  explicit Arguments(const Step& step, Spelling spelling = Spelling::plain);

  /// Takes a value as the command line writes it: "0.5", "1,2,3", "subtract". Only a repeatable
  /// option may be set twice.
  Arguments& set(std::string_view option, std::string_view text);
  /// For a flag, any number but 0 sets it.
  Arguments& set(std::string_view option, double number);
  Arguments& set_numbers(std::string_view option, std::vector<double> numbers);
  Arguments& set_flag(std::string_view option);
  /// Forgets what was given.
  Arguments& unset(std::string_view option);

  /// Throws unless the required options are there, and the step's own rules hold.
  void check() const;

  const Step& step() const { return *step_; }
  /// One for each time that it was given.
  std::span<const OptionValue> given(std::string_view option) const;
  /// The last that was given, or else the default, or else nothing.
  std::optional<OptionValue> value(std::string_view option) const;

 private:
  std::string label(const Option& option) const;
  Arguments& add(const Option& option, OptionValue value);

  const Step* step_;
  Spelling spelling_;
  std::vector<std::vector<OptionValue>> values_;  // By option.
};

}  // namespace kiln
