#include <atomic>
#include <csignal>
#include <iostream>
#include <new>

#include <tbb/global_control.h>

#include <kiln/base/error.hpp>
#include <kiln/command_line.hpp>

#include "plan.hpp"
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

class Runner {
 public:
  Runner(const Plan& plan, const Registry& registry, const std::string& program)
      : plan_(plan), registry_(registry), program_(program) {}

  /// Returns the exit status.
  int run() {
    std::optional<tbb::global_control> thread_limit;
    if (plan_.threads)
      thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *plan_.threads);
    catch_interruptions();
    if (plan_.edit) return run_editor(*plan_.edit);
    if (plan_.leaves_a_model) warn("a model is never used; 'merge' joins the top two");
    for (const Arguments& arguments : plan_.steps) {
      if (interruption != 0) break;
      try {
        run_step(arguments);
      } catch (const std::exception& error) {
        const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        std::cerr << program_ << ": " << arguments.step().name << ": "
                  << (is_memory ? "out of memory" : error.what()) << '\n';
        return step_failed;
      }
    }
    return 0;
  }

 private:
  void warn(const std::string& warning) const {
    if (!plan_.quiet) std::cerr << program_ << ": warning: " << warning << '\n';
  }

  int run_editor(const editor::EditOptions& options) const try {
    editor::edit(options, registry_, [] { return interruption != 0; });
    return 0;
  } catch (const std::exception& error) {
    std::cerr << program_ << ": edit: " << error.what() << '\n';
    return step_failed;
  }

  /// The inputs are the top models, in the order in which they were pushed.
  StepCall pop_inputs(std::size_t count) {
    StepCall call;
    if (count == 0) return call;
    const auto first = stack_.end() - static_cast<std::ptrdiff_t>(count);
    call.detail = std::move(*first);
    call.others.assign(std::make_move_iterator(first + 1), std::make_move_iterator(stack_.end()));
    stack_.erase(first, stack_.end());
    return call;
  }

  void run_step(const Arguments& arguments) {
    const Step& step = arguments.step();
    StepCall call = pop_inputs(models_taken(arguments, stack_.size()));
    {
      ProgressBar bar(step.name, !plan_.quiet);
      call.progress = [&](float fraction) {
        bar.show(fraction);
        return interruption == 0;
      };
      registry_.run(arguments, call);
    }
    // Holes are closed, so that slots are the numbers that a user sees in a saved file.
    if (!step.is_report) call.compact();
    stack_.push_back(std::move(call.detail));
    if (step.is_report) std::ranges::move(call.others, std::back_inserter(stack_));

    for (const std::string& warning : call.warnings) warn(warning);
    std::cout << call.output;
    if (plan_.prints_results && !call.results.empty())
      std::cout << R"({"step":")" << step.name << R"(","results":)" << to_json(call.results)
                << "}\n";
    if (!(std::cout << std::flush)) throw Error(ErrorCode::io, "cannot write to standard output");
  }

  const Plan& plan_;
  const Registry& registry_;
  const std::string& program_;
  std::vector<Detail> stack_;
};

}  // namespace
}  // namespace kiln::tool

int kiln::run_command_line(int argc, const char* const* argv, const Registry& steps) {
  using namespace tool;
  const std::string program = std::filesystem::path(argv[0]).filename().string();
  Plan plan;
  try {
    plan = plan_command_line({argv + 1, argv + argc}, steps, program);
  } catch (const std::exception& error) {
    std::cerr << program << ": " << error.what() << '\n';
    return wrong_call;
  }
  if (plan.reply) return std::cout << *plan.reply << std::flush ? 0 : step_failed;
  const int status = Runner(plan, steps, program).run();
  if (interruption != 0) {
    // Dying of the signal is what tells a shell to stop its own loop too.
    static_cast<void>(std::signal(interruption, SIG_DFL));
    static_cast<void>(std::raise(interruption));
  }
  return status;
}
