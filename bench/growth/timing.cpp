#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include "growth.hpp"

namespace kiln::bench {
namespace {

/// SIGPROF ends the process once it has used this much more processor time.
void restart_time_limit() {
  const itimerval limit{.it_value = {.tv_sec = time_limit}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

/// While a timer is set, `std::clock` moves only at each tick of the scheduler.
double processor_seconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

Timing time_here(const Job& job, int size) try {
  // A thread that waits for work spins, and that would count.
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  restart_time_limit();
  const std::function<void()> work = job.prepare(size);
  restart_time_limit();
  const double start = processor_seconds();
  work();
  return {Timing::End::done, processor_seconds() - start};
} catch (const Error& error) {
  return {error.code() == ErrorCode::internal ? Timing::End::crashed : Timing::End::refused};
}

}  // namespace

// The parent never runs a step, so it has no threads, and is safe to fork.
Timing time_job(const Job& job, int size) {
  std::string folder = std::filesystem::temp_directory_path() / "kiln-growth-XXXXXX";
  std::array<int, 2> ends{};
  if (!mkdtemp(folder.data()) || pipe(ends.data()) != 0)
    throw std::runtime_error("cannot make a folder and a pipe for a job");
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start a process");
  Timing timing;
  if (child == 0) {
    std::filesystem::current_path(folder);
    timing = time_here(job, size);
    std::_Exit(write(ends[1], &timing, sizeof(timing)) < 0 ? 1 : 0);
  }

  close(ends[1]);
  const bool has_answered = read(ends[0], &timing, sizeof(timing)) > 0;
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  std::filesystem::remove_all(folder);
  if (has_answered) return timing;
  const bool is_stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
  return {is_stopped ? Timing::End::stopped : Timing::End::crashed};
}

}  // namespace kiln::bench
