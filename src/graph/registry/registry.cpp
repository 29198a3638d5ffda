#include <algorithm>
#include <set>

#include <kiln/graph/registry.hpp>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "graph/registry/arguments.hpp"
#include "graph/registry/with_instances.hpp"
#include "graph/steps/built_in.hpp"

namespace kiln {
namespace impl {
namespace {

/// A name has to stand as it is on a command line, in JSON and in Markdown.
void check_plain_name(std::string_view name, std::string_view what,
                      std::initializer_list<std::string_view> reserved) {
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  const auto is_plain = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_';
  };
  require(!name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_plain), what,
          "letters, digits, '-' and '_', with a letter first", fmt::format("'{}'", excerpt(name)));
  if (std::ranges::count(reserved, name) > 0)
    fail(ErrorCode::invalid_argument, "{} cannot be '{}', which has a meaning of its own", what,
         name);
}

/// Fills in what follows from the rest of an option.
void complete(Option& option) {
  check_plain_name(option.name, "an option's name",
                   {"step", "input", "inputs", "note", "bypass", "help"});
  require(option.shape.size >= 1 && option.shape.size <= 16, "an option's size", "1 to 16",
          option.shape.size);
  if (option.terms.is_path) {
    if (option.shape.kind != OptionKind::text && option.shape.kind != OptionKind::path)
      fail(ErrorCode::invalid_argument, "the option '{}' is a path, so it must be text",
           option.name);
    option.shape.kind = OptionKind::path;
  }
  if (option.shape.kind == OptionKind::choice) {
    if (option.choices.empty())
      fail(ErrorCode::invalid_argument, "the option '{}' has no choices", option.name);
    option.form.clear();
    for (const auto& [name, enumerator] : option.choices)
      option.form += (option.form.empty() ? "" : "|") + name;
  }
  if (option.form.empty() && option.shape.kind != OptionKind::flag) option.form = "VALUE";
}

/// Over the blocks of positions that have changed since they were last all finite.
struct Finiteness {
  explicit Finiteness(const Store& store) {
    const ChangedBlocks blocks =
        store.points.attributes.front().values.blocks_changed_since(store.last_finite);
    parallel_chunks(
        store.points.slots, 64 * Column::block_rows, [&](std::uint32_t begin, std::uint32_t end) {
          for (std::uint32_t first = begin; first < end; first += Column::block_rows) {
            if (blocks.contains(first / Column::block_rows))
              look_at(store, first, std::min<std::uint32_t>(end, first + Column::block_rows));
          }
        });
  }

  void look_at(const Store& store, std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t point = begin; point < end; ++point) {
      if (store.positions()[point].allFinite()) continue;
      of_slots = false;
      if (store.points.is_alive(point)) of_points = false;
    }
  }

  std::atomic<bool> of_points = true;
  std::atomic<bool> of_slots = true;  ///< Holes too, which an undo may bring back as they are.
};

bool has_finite_points(const Detail& detail) {
  return Finiteness(store_of(detail)).of_points;
}

/// The same, and it saves the next call from looking at what has not changed.
bool check_finite_points(Detail& detail) {
  Store& store = store_of(detail);
  const Finiteness found(store);
  if (found.of_slots) store.last_finite = store.points.attributes.front().values.version();
  return found.of_points;
}

/// A step may not make positions that are not finite of ones that are. A file may have any.
void run_keeping_finite(const Arguments& arguments, StepCall& call) {
  const Step& step = arguments.step();
  const bool reads_file =
      step.inputs == 0 && std::ranges::any_of(step.options, [](const Option& option) {
        return option.shape.kind == OptionKind::path;
      });
  // Were all that it adds to looked through and copied, a loop of merges would be quadratic.
  const bool only_copies_positions = step.is_built_in && step.name == "merge";
  if (reads_file || only_copies_positions || !check_finite_points(call.detail) ||
      !std::ranges::all_of(call.others, has_finite_points))
    return run_with_instances(arguments, call);

  // While a copy is held, each array that the step writes to is copied whole. That would undo the
  // speed of a small edit to a large model, so there a host has to rely on its History.
  constexpr std::size_t large = 100'000;
  const bool has_group = std::ranges::count(step.options, "group", &Option::name) > 0 &&
                         !arguments.given("group").empty();
  std::optional<Detail> before;
  if (!has_group || call.detail.point_count() < large) before = call.detail;
  run_with_instances(arguments, call);
  if (check_finite_points(call.detail)) return;
  if (before) store_of(call.detail) = std::move(store_of(*before));
  fail(ErrorCode::invalid_argument, "its result has positions that are not finite");
}

}  // namespace
}  // namespace impl

Registry::Registry() {
  static const Registry built_in = [] {
    Registry registry{Empty{}};
    impl::add_built_in_steps(registry);
    return registry;
  }();
  steps_ = built_in.steps_;
}

void Registry::add(Step step) {
  using namespace impl;
  check_plain_name(step.name, "a step's name", {"help", "input", "repeat", "for-each"});
  const Step* namesake = find(step.name);
  if (namesake && (!namesake->is_built_in || step.is_built_in))
    fail(ErrorCode::invalid_argument, "there is already a step '{}'", step.name);
  if (!step.run) fail(ErrorCode::invalid_argument, "the step '{}' has nothing to run", step.name);
  if (step.inputs == 0 && (step.takes_any_inputs || step.is_report))
    fail(ErrorCode::invalid_argument, "the step '{}' needs an input", step.name);
  std::set<std::string_view> names;
  for (Option& option : step.options) {
    complete(option);
    if (!names.insert(option.name).second)
      fail(ErrorCode::invalid_argument, "the option '{}' is listed twice", option.name);
  }
  // Reading each default shows that its own option takes it.
  const Arguments none(step);
  for (const Option& option : step.options) none.value(option.name);
  std::erase_if(steps_, [&](const auto& each) { return each.get() == namesake; });
  steps_.push_back(std::make_shared<const Step>(std::move(step)));
}

std::vector<const Step*> Registry::steps() const {
  std::vector<const Step*> all(steps_.size());
  std::ranges::transform(steps_, all.begin(), [](const auto& step) { return step.get(); });
  return all;
}

const Step* Registry::find(std::string_view name) const {
  const auto found = std::ranges::find(steps_, name, &Step::name);
  return found == steps_.end() ? nullptr : found->get();
}

const Step& Registry::at(std::string_view name) const {
  using namespace impl;
  if (const Step* step = find(name)) return *step;
  std::vector<std::string> names(steps_.size());
  std::ranges::transform(steps_, names.begin(), &Step::name);
  fail(ErrorCode::not_found, "there is no step '{}'{}", excerpt(name), suggestion(name, names));
}

void Registry::run(const Arguments& arguments, StepCall& call) const {
  const Step& step = arguments.step();
  const bool has_first = step.inputs > 0 || !call.others.empty();
  impl::check_input_count(step, call.others.size() + (has_first ? 1 : 0));
  arguments.check();
  call.registry = this;
  call.results.clear();
  if (step.is_report) return impl::run_with_instances(arguments, call);
  impl::run_keeping_finite(arguments, call);
}

}  // namespace kiln
