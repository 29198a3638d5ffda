#pragma once
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "bake/hemisphere.hpp"
#include "bake/sites.hpp"

namespace kiln::impl {

/// Room for one thread to trace in.
struct TraceScratch {
  Hemisphere::Scratch directions;
  std::vector<float> weights;
  std::vector<Vec3> lights;
  std::vector<Crossing> crossings;
  std::vector<std::uint32_t> triangles;
  std::size_t misses = 0;  ///< Counts the sites that found nothing on another model.
};

/// What was measured at a site. Variances are those of the largest channel.
struct Reading {
  Vec4 value;
  Vec4 soft = Vec4::Zero();  ///< The part of it that has no sharp edges.
  float soft_variance = 0;
  float sharp_variance = 0;
  /// The y of the steepest ray that is known to have left the scene.
  float steepest_escape = -unlimited;
};

/// Measures at one site, from any thread. It gives nothing where there is nothing to measure.
using Tracer = std::function<std::optional<Reading>(const Site&, TraceScratch&)>;

/// Does the same for sites that lie in a row, whose rays can share packets.
using RowTracer =
    std::function<void(std::span<const Site>, std::span<std::optional<Reading>>, TraceScratch&)>;

/// What must be done before a Tracer is used, in steps that are short enough to come between
/// frames.
using Chores = std::deque<std::function<void()>>;

/// The work that a Tracer is made for.
struct RayBudget {
  /// The rays of a site are cast in shares, each from another placement of it.
  std::size_t count;  ///< In each share.
  std::size_t shares = 1;
  /// The sites, for a Tracer that looks round first, and where it lists that work.
  std::size_t sites = 0;
  std::function<Site(std::size_t)> site_at{};
  Chores* chores = nullptr;
  /// Sites come in rows that no thread count or slice of time can change, so a result may depend on
  /// them.
  bool has_fixed_rows = false;
};

/// The variance of the mean of some rays' values, of which each pair went much the same way. Spread
/// rays are far steadier than the scatter of all their values would suggest.
template <class ValueOf>
float variance_of_mean(std::size_t count, const ValueOf& value_of) {
  float sum = 0;
  for (std::size_t i = 0; i + 1 < count; i += 2) {
    const float difference = value_of(i) - value_of(i + 1);
    sum += difference * difference;
  }
  return sum / static_cast<float>(count) / static_cast<float>(count);
}

}  // namespace kiln::impl
