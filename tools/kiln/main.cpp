#include <atomic>
#include <csignal>
#include <iostream>
#include <new>

#include <tbb/global_control.h>

#include "command_line.hpp"
#include "progress_bar.hpp"

namespace kiln::tool {
namespace {

constexpr int step_failed = 1;
constexpr int wrong_call = 2;

std::atomic<int> interruption = 0;

/// An interruption only sets a flag. The running step sees it through its Progress and unwinds,
/// which removes any file that it had begun.
void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int received) { interruption = received; });
    if (before == SIG_IGN && number == SIGHUP)
      static_cast<void>(std::signal(number, SIG_IGN));  // nohup
  }
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A file size limit then fails the write.
}

void run_step(const PlannedStep& planned, std::vector<Detail>& stack, bool quiet) {
  impl::Call call;
  for (std::size_t input = planned.step->inputs(); input > 0; --input) {
    (input == 2 ? call.second : call.detail) = std::move(stack.back());
    stack.pop_back();
  }
  {
    ProgressBar bar(planned.step->name, !quiet);
    call.progress = [&](float fraction) {
      bar.show(fraction);
      return interruption == 0;
    };
    planned.step->perform(call, planned.options);
  }
  stack.push_back(std::move(call.detail));
  for (const std::string& warning : call.warnings) {
    if (!quiet) std::cerr << "kiln: warning: " << warning << '\n';
  }
  if (!(std::cout << call.output << std::flush)) {
    throw Error(ErrorCode::io, "cannot write to standard output");
  }
}

int run(const Plan& plan) {
  std::optional<tbb::global_control> thread_limit;
  if (plan.threads)
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *plan.threads);
  catch_interruptions();
  if (plan.leaves_a_model && !plan.quiet)
    std::cerr << "kiln: warning: a model is never used; 'merge' joins the top two\n";
  std::vector<Detail> stack;
  for (const PlannedStep& planned : plan.steps) {
    if (interruption != 0) break;
    try {
      run_step(planned, stack, plan.quiet);
    } catch (const std::exception& error) {
      const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
      std::cerr << "kiln: " << planned.step->name << ": "
                << (is_memory ? "out of memory" : error.what()) << '\n';
      return step_failed;
    }
  }
  return 0;
}

}  // namespace
}  // namespace kiln::tool

int main(int argc, char** argv) {
  using namespace kiln::tool;
  Plan plan;
  try {
    plan = parse_command_line({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "kiln: " << error.what() << '\n';
    return wrong_call;
  }
  if (plan.reply) return std::cout << *plan.reply << std::flush ? 0 : step_failed;

  const int status = run(plan);
  if (interruption != 0) {
    // Dying of the signal is what tells a shell to stop its own loop too.
    static_cast<void>(std::signal(interruption, SIG_DFL));
    static_cast<void>(std::raise(interruption));
  }
  return status;
}
