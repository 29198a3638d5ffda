#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include <kiln/base/progress.hpp>

namespace kiln::impl {

/// Elements in a chunk, for loops that do a few nanoseconds of work on each.
inline constexpr std::size_t default_grain = 8192;

/// Threads that the caller's arena can use. It may shape a loop only where no result depends on it.
std::size_t thread_count();

void run_tasks(std::size_t count, const void* context, void (*task)(const void*, std::size_t));

/// Calls `task(i)` for each i below `count`, in the caller's TBB arena.
template <class Task>
void parallel_tasks(std::size_t count, const Task& task) {
  run_tasks(count, &task,
            [](const void* context, std::size_t i) { (*static_cast<const Task*>(context))(i); });
}

/// Runs `work`, during which a waiting thread helps only with tasks that `work` started.
void isolated(const std::function<void()>& work);

constexpr std::size_t chunk_count(std::size_t count, std::size_t grain) {
  return (count + grain - 1) / grain;
}

/// Calls `body(begin, end)` for each chunk of `grain` elements. The chunks are the same at any
/// thread count, so `begin / grain` numbers them.
template <class Body>
void parallel_chunks(std::size_t count, std::size_t grain, const Body& body) {
  parallel_tasks(chunk_count(count, grain), [&](std::size_t chunk) {
    body(static_cast<std::uint32_t>(chunk * grain),
         static_cast<std::uint32_t>(std::min(count, (chunk + 1) * grain)));
  });
}

template <class Body>
void parallel_for(std::size_t count, const Body& body) {
  parallel_chunks(count, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t i = begin; i < end; ++i) body(i);
  });
}

/// Folds the results of `map(begin, end)` into `total` in chunk order, so that floating-point sums
/// do not depend on the thread count.
template <class T, class Map, class Fold>
T parallel_reduce(std::size_t count, T total, const Map& map, const Fold& fold) {
  std::vector<T> parts(chunk_count(count, default_grain));
  parallel_chunks(count, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    parts[begin / default_grain] = map(begin, end);
  });
  for (const T& part : parts) total = fold(total, part);
  return total;
}

/// Joins, in chunk order, what `body(begin, end, list)` adds to a list for each chunk.
template <class T, class Body>
std::vector<T> parallel_collect(std::size_t count, std::size_t grain, const Body& body) {
  std::vector<std::vector<T>> parts(chunk_count(count, grain));
  parallel_chunks(count, grain, [&](std::uint32_t begin, std::uint32_t end) {
    body(begin, end, parts[begin / grain]);
  });
  std::size_t total = 0;
  for (const std::vector<T>& part : parts) total += part.size();
  std::vector<T> all;
  all.reserve(total);
  for (std::vector<T>& part : parts) std::ranges::move(part, std::back_inserter(all));
  return all;
}

/// Throws `cancelled` if the Progress says so.
void report(const Progress& progress, float fraction);

/// The Progress of one stage of a call, which takes it from one fraction to another. It refers to
/// the whole, which must outlive it.
Progress part_of(const Progress& whole, float from, float to);

/// That of one of some equal stages, which together take it from one fraction to another.
inline Progress nth_part_of(const Progress& whole, std::size_t number, std::size_t count,
                            float from = 0, float to = 1) {
  const auto share = [&](std::size_t done) {
    return from + (to - from) * static_cast<float>(done) / static_cast<float>(count);
  };
  return part_of(whole, share(number), share(number + 1));
}

/// Counts work done on any thread and reports it to a Progress from the thread that made the Meter.
class Meter {
 public:
  /// Reports 0, which gives the caller a chance to cancel before any work.
  Meter(const Progress& progress, std::size_t total);

  /// Throws `cancelled` if the Progress says so.
  void advance(std::size_t work);
  void finish() { report(progress_, 1); }

 private:
  const Progress& progress_;
  std::size_t total_;
  std::atomic<std::size_t> done_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
};

/// Lets work on any thread ask whether to go on, where no exception may be thrown. The Progress is
/// called only on the thread that made the Watch.
class Watch {
 public:
  explicit Watch(const Progress& progress) : progress_(progress) {}

  bool goes_on(float fraction = 0) noexcept;
  /// Throws `cancelled`, or what the Progress threw.
  void throw_if_stopped() const;

 private:
  const Progress& progress_;
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr failure_;
  std::thread::id caller_ = std::this_thread::get_id();
};

/// `parallel_tasks` for tasks that may take any time. Each must call `poll` now and then, which
/// throws once the work is cancelled or an earlier task has failed. The Progress is heard even
/// while the caller has no task left, and the error that comes out is that of the first task to
/// have one.
void watched_tasks(
    std::size_t count, const Progress& progress,
    const std::function<void(std::size_t task, const std::function<void()>& poll)>& task);

}  // namespace kiln::impl
