#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <kiln/graph/step.hpp>

namespace kiln {

namespace impl {
KILN_API std::vector<Option> list_options(const Described& defaults);
KILN_API void fill_options(const Described& options, const Arguments& arguments);

template <class Options>
Options options_from(const Arguments& arguments) {
  Options options{};
  fill_options(Described(options), arguments);
  return options;
}
}  // namespace impl

/// The steps that can be run by name. It is a plain value, cheap to copy, and any number of threads
/// may use its const members at once. A Step stays where it is while any copy has it.
class KILN_API Registry {
 public:
  /// With Kiln's own steps.
  Registry();

  /// A step takes the place of Kiln's own of the same name, so one that a later release adds cannot
  /// break a host. Throws `invalid_argument` for any other name that is taken, or for a description
  /// that is not sound.
  void add(Step step);

  /// Adds a step whose options are a struct with a member `describe` (see base/options.hpp).
  /// `body(StepCall&, const Options&)` returns nothing, or a struct whose member `results()` gives
  /// its StepResults. A field `progress` is set to the call's.
  template <class Options, class Body>
  void add(Step step, Body body) {
    using Result = std::invoke_result_t<const Body&, StepCall&, Options&>;
    Options defaults{};
    step.options = impl::list_options(impl::Described(defaults));
    if constexpr (!std::is_void_v<Result>) step.results = Result{}.results();
    step.check = [further = std::move(step.check)](const Arguments& given) {
      check_options(impl::options_from<Options>(given));
      if (further) further(given);
    };
    step.run = [body = std::move(body)](StepCall& call, const Arguments& given) {
      auto options = impl::options_from<Options>(given);
      if constexpr (requires { options.progress; }) options.progress = call.progress;
      if constexpr (std::is_void_v<Result>) {
        body(call, options);
      } else {
        call.results = body(call, options).results();
      }
    };
    add(std::move(step));
  }

  /// In the order in which they were added.
  std::vector<const Step*> steps() const;
  /// Null if there is none.
  const Step* find(std::string_view name) const;
  /// Throws `not_found`, suggesting the nearest name.
  const Step& at(std::string_view name) const;

  /// Checks the arguments and the count of inputs, and runs their step. Elements that it does not
  /// touch keep their handles.
  void run(const Arguments& arguments, StepCall& call) const;

  /// Each step's name and summary, by section.
  std::string help() const;
  /// A step's options, results and example.
  std::string help(std::string_view step, std::string_view program = "kiln") const;
  /// All of that for every step, as Markdown sections.
  std::string markdown(std::string_view program = "kiln") const;
  /// The same as one line of JSON, which docs/registry.md describes.
  std::string json() const;

 private:
  struct Empty {};
  explicit Registry(Empty /*tag*/) {}

  std::vector<std::shared_ptr<const Step>> steps_;
};

/// One line of JSON, with a key for each result.
KILN_API std::string to_json(const StepResults& results);

}  // namespace kiln
