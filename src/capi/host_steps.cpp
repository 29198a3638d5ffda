// Steps that the host adds.

#include <new>

#include "capi/boundary.hpp"
#include "graph/registry/step_json.hpp"

namespace kiln::impl {
namespace {

/// A call keeps the Registry that it began with, so adding a step never waits for one.
struct KnownSteps {
  static KnownSteps& all() {
    static auto* steps = new KnownSteps;  // Never freed, so that calls during exit are safe.
    return *steps;
  }

  template <class Change>
  void change(const Change& add_to) {
    const std::scoped_lock lock(mutex);
    auto next = std::make_shared<Registry>(*registry);
    add_to(*next);
    registry = std::move(next);
  }

  std::mutex mutex;
  std::shared_ptr<const Registry> registry = std::make_shared<Registry>();
};

/// Gives Details handles for as long as it lives.
class LentDetails {
 public:
  LentDetails() = default;
  LentDetails(const LentDetails&) = delete;
  LentDetails& operator=(const LentDetails&) = delete;
  ~LentDetails() {
    for (const kiln_handle handle : handles_) take_object(handle);
  }

  void lend(const Detail& detail) {
    handles_.push_back(0);
    handles_.back() = add_object(std::make_shared<DetailObject>(detail));
  }
  std::span<const kiln_handle> handles() const { return handles_; }

 private:
  std::vector<kiln_handle> handles_;
};

/// The body works on copies, so one that fails has changed nothing.
void run_host_step(StepCall& call, const Arguments& arguments, kiln_step_body body, void* context) {
  std::vector<std::optional<OptionValue>> held;
  for (const Option& option : arguments.step().options)
    held.push_back(arguments.value(option.name));
  std::vector<kiln_value> values(held.size());
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (held[i])
      values[i] = {held[i]->numbers.data(), held[i]->numbers.size(), held[i]->text.c_str()};
  }
  LentDetails lent;
  lent.lend(call.detail);
  for (const Detail& other : call.others) lent.lend(other);

  // The body's own calls must not disturb what this thread's outer call has gathered.
  Caller outer = std::exchange(Caller::current(), {.progress = call.progress});
  const kiln_status status =
      body(lent.handles().data(), lent.handles().size(), values.data(), context);
  const Caller inner = std::exchange(Caller::current(), std::move(outer));

  if (status == KILN_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != KILN_OK) {
    const bool is_known = status > KILN_OK && status <= KILN_INTERNAL;
    fail(is_known ? static_cast<ErrorCode>(status - 1) : ErrorCode::internal, "{}",
         inner.error.empty() ? fmt::format("the step '{}' failed", arguments.step().name)
                             : inner.error);
  }
  call.detail = std::move(Locked<DetailObject>(lent.handles()[0])->detail);
}

}  // namespace

std::shared_ptr<const Registry> known_steps() {
  const std::scoped_lock lock(KnownSteps::all().mutex);
  return KnownSteps::all().registry;
}

extern "C" {

KILN_C_API kiln_status kiln_add_step(const char* description, kiln_step_body body, void* context) {
  return guarded([&] {
    Step step = step_from_json(not_null(description, "description"));
    for (const Option& option : step.options) {
      if (option.terms.is_repeatable)
        fail(ErrorCode::invalid_argument, "'{}' cannot be repeatable in a step from C",
             option.name);
    }
    step.run = [own = not_null(body, "body"), context](StepCall& call, const Arguments& arguments) {
      run_host_step(call, arguments, own, context);
    };
    KnownSteps::all().change([&](Registry& registry) { registry.add(std::move(step)); });
  });
}

KILN_C_API kiln_status kiln_add_steps(const Registry& steps) {
  return guarded([&] {
    KnownSteps::all().change([&](Registry& registry) {
      for (const Step* step : steps.steps()) {
        const Step* known = registry.find(step->name);
        if (!step->is_built_in && (!known || known->is_built_in)) registry.add(*step);
      }
    });
  });
}

}  // extern "C"
}  // namespace kiln::impl
