// Each segment, widened by the margin, covers one run in each row that it passes. Between those
// runs, the winding number of the row's centre line says what is inside.

#include "uv/packing/stencil.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::impl {
namespace {

/// One segment's part of one row.
struct Stroke {
  int begin;
  int end;
  int winding;  // What crossing it adds.
};

/// The cells from `first` up to `second` that an interval reaches into. One that only grazes a cell
/// by rounding does not.
std::pair<int, int> cells_between(double low, double high) {
  constexpr double graze = 1e-4;
  const auto first = static_cast<int>(low + graze);  // It is never below 0.
  return {first, std::max(first, static_cast<int>(high - graze)) + 1};
}

template <class Visit>
void for_each_stroke(Complex from, Complex to, double margin, const Visit& visit) {
  const int winding = from.imag() < to.imag() ? -1 : 1;
  if (winding > 0) std::swap(from, to);
  const double rise = to.imag() - from.imag();
  const double slope = rise > 0 ? (to.real() - from.real()) / rise : 0;
  const auto [bottom, top] = cells_between(from.imag() - margin, to.imag() + margin);
  for (int row = bottom; row < top; ++row) {
    const double below = row - margin - from.imag();
    const double above = row + 1 + margin - from.imag();
    const double enters = below > 0 ? from.real() + slope * std::min(below, rise) : from.real();
    const double leaves = above < rise ? from.real() + slope * above : to.real();
    const auto [begin, end] =
        cells_between(std::min(enters, leaves) - margin, std::max(enters, leaves) + margin);
    const bool crosses_centre = from.imag() <= row + 0.5 && row + 0.5 < to.imag();
    visit(row, Stroke{begin, end, crosses_centre ? winding : 0});
  }
}

/// Reorders them in steps of about the golden section.
std::vector<Stencil::Run> scattered(std::span<const Stencil::Run> runs) {
  std::size_t step = runs.size() * 5 / 8 + 1;
  while (std::gcd(step, runs.size()) != 1) ++step;
  std::vector<Stencil::Run> result(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i)
    result[i] = runs[(runs.size() / 2 + i * step) % runs.size()];
  return result;
}

}  // namespace

Stencil::Stencil(const Silhouette& silhouette, Complex turn, double margin) {
  const auto [low, high] = bounds_of(silhouette.segments, turn);
  pose = {turn, Complex(margin, margin) - low};
  width = cells_between(0, pose.shift.real() + high.real() + margin).second;
  height = cells_between(0, pose.shift.imag() + high.imag() + margin).second;

  // Each row's strokes are a linked list.
  std::vector<std::pair<Stroke, int>> strokes;
  std::vector<int> firsts(height, -1);
  strokes.reserve(silhouette.segments.size() * 4 + 2 * firsts.size());
  for (const auto& [from, to] : silhouette.segments) {
    for_each_stroke(pose(from), pose(to), margin, [&](int row, const Stroke& stroke) {
      int& first = firsts[std::min(row, height - 1)];
      strokes.emplace_back(stroke, std::exchange(first, static_cast<int>(strokes.size())));
    });
  }

  std::vector<Stroke> own;
  double cells = 0;
  for (int row = 0; row < height; ++row) {
    own.clear();
    for (int i = firsts[row]; i >= 0; i = strokes[i].second) own.push_back(strokes[i].first);
    std::ranges::sort(own, {}, &Stroke::begin);
    int winding = 0;
    for (const Stroke& stroke : own) {
      const bool is_first = runs.empty() || runs.back().row != row;
      const int begin = std::min(stroke.begin, width - 1);
      if (is_first || (winding == 0 && begin > runs.back().end))
        runs.push_back({row, begin, begin});
      runs.back().end = std::clamp(stroke.end, runs.back().end, width);
      winding += stroke.winding;
    }
  }
  for (const Run& run : runs) {
    cells += run.end - run.begin;
    middle += (run.end - run.begin) * (run.row + 0.5);
  }
  middle /= cells;
  runs = scattered(runs);
}

Stencil Stencil::upside_down() const {
  Stencil turned = *this;
  turned.pose = {-pose.turn, Complex(width, height) - pose.shift};
  turned.middle = height - middle;
  for (Run& run : turned.runs) run = {height - 1 - run.row, width - run.end, width - run.begin};
  return turned;
}

}  // namespace kiln::impl
