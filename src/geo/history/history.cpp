#include <deque>

#include <kiln/geo/history.hpp>

#include "base/fail.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/history/patch.hpp"

namespace kiln {

struct History::State {
  struct Step {
    std::string name;
    impl::Patch patch;  ///< It leads from the present state across the step.
  };
  using Steps = std::deque<Step>;  ///< The nearest is first.

  State(Detail& edited, const HistoryOptions& given)
      : detail(edited), options(given), shadow(impl::store_of(edited)) {}

  void expect_not_running() const {
    if (is_running)
      impl::fail(ErrorCode::invalid_argument, "a History cannot be changed from inside its run");
  }

  void forget(Steps& steps, std::size_t keep = 0) {
    for (; steps.size() > keep; steps.pop_back()) bytes -= steps.back().patch.bytes;
  }
  void clear() {
    forget(past);
    forget(future);
    last_key = 0;
  }

  void push(Steps& steps, Step step) {
    bytes += steps.emplace_front(std::move(step)).patch.bytes;
    for (Steps* each : {&past, &future}) {
      while (bytes > options.max_bytes && each->size() > (each == &steps ? 1 : 0))
        forget(*each, each->size() - 1);
    }
  }
  Step pop(Steps& steps) {
    Step step = std::move(steps.front());
    steps.pop_front();
    bytes -= step.patch.bytes;
    return step;
  }

  /// A patch fits only the state that it was made from, so a gap makes every step useless.
  template <class Change>
  bool or_forget_all(const Change& change) {
    try {
      return change();
    } catch (...) {
      clear();
      throw;
    }
  }

  bool record(std::string name, std::uint64_t merge_key) {
    return or_forget_all([&] {
      const bool merges = merge_key != 0 && merge_key == last_key && !past.empty();
      if (merges) shadow.rewind(pop(past).patch);
      std::optional<impl::Patch> patch = shadow.catch_up(impl::store_of(detail));
      if (patch || merges) last_key = patch ? merge_key : 0;
      if (!patch) return false;
      forget(future);
      push(past, {std::move(name), std::move(*patch)});
      return true;
    });
  }

  bool cross(Steps& from, Steps& to) {
    expect_not_running();
    record({}, 0);
    if (from.empty()) return false;
    return or_forget_all([&] {
      Step step = pop(from);
      last_key = 0;
      impl::apply_patch(step.patch, impl::store_of(detail));
      if (std::optional<impl::Patch> back = shadow.catch_up(impl::store_of(detail)))
        push(to, {std::move(step.name), std::move(*back)});
      return true;
    });
  }

  static std::vector<std::string> names(const Steps& steps) {
    std::vector<std::string> result;
    for (const Step& step : steps) result.push_back(step.name);
    return result;
  }

  Detail& detail;
  HistoryOptions options;
  impl::Shadow shadow;
  Steps past;
  Steps future;
  std::size_t bytes = 0;
  std::uint64_t last_key = 0;
  bool is_running = false;
};

History::History(Detail& detail, const HistoryOptions& options)
    : state_(std::make_unique<State>(detail, options)) {}
History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

bool History::record(std::string name, std::uint64_t merge_key) {
  state_->expect_not_running();
  return state_->record(std::move(name), merge_key);
}

void History::revert() {
  state_->expect_not_running();
  // Sharing the Shadow's columns needs next to no memory, which may be what ran out.
  impl::Store before = state_->shadow.state();
  before.forget_adjacency();
  before.advance_epoch();
  impl::store_of(state_->detail) = std::move(before);
}

bool History::run(std::string name, const std::function<void()>& edits, std::uint64_t merge_key) {
  if (state_->is_running) return impl::all_or_nothing(impl::store_of(state_->detail), edits), false;
  record({});
  state_->is_running = true;
  try {
    edits();
  } catch (...) {
    state_->is_running = false;
    revert();
    throw;
  }
  state_->is_running = false;
  return record(std::move(name), merge_key);
}

bool History::undo() {
  return state_->cross(state_->past, state_->future);
}
bool History::redo() {
  return state_->cross(state_->future, state_->past);
}

std::vector<std::string> History::undo_names() const {
  return State::names(state_->past);
}
std::vector<std::string> History::redo_names() const {
  return State::names(state_->future);
}

std::size_t History::bytes() const {
  return state_->bytes;
}

void History::clear() {
  record({});
  state_->clear();
}

}  // namespace kiln
