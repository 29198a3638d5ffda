#include "progress_bar.hpp"

#include <iostream>
#include <string>

#include <fmt/core.h>
#include <unistd.h>

namespace kiln::tool {

ProgressBar::ProgressBar(std::string_view label, bool is_wanted)
    : label_(label),
      is_enabled_(is_wanted && isatty(STDERR_FILENO) != 0),
      next_draw_(Clock::now() + std::chrono::milliseconds(150)) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) std::cerr << "\r\x1B[K";
}

void ProgressBar::show(float fraction) {
  if (!is_enabled_ || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(50);
  is_drawn_ = true;
  constexpr int width = 40;
  const std::string filled(static_cast<std::size_t>(fraction * width), '#');
  std::cerr << fmt::format("\r{} [{:<{}}] {:3.0f}%", label_, filled, width, 100 * fraction);
}

}  // namespace kiln::tool
