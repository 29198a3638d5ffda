#pragma once

#include <chrono>
#include <string_view>

namespace kiln::tool {

/// A bar on standard error that appears once a step has taken a moment, and is wiped when it ends.
/// It draws nothing unless standard error is a terminal.
class ProgressBar {
 public:
  ProgressBar(std::string_view label, bool is_wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(float fraction);

 private:
  using Clock = std::chrono::steady_clock;

  std::string_view label_;
  bool is_enabled_;
  bool is_drawn_ = false;
  Clock::time_point next_draw_;
};

}  // namespace kiln::tool
