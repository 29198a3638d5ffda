#include <numeric>

#include <kiln/ops/model.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/queries.hpp"
#include "ops/curves/curve.hpp"

namespace kiln {
namespace impl {
namespace {

/// The shares of a curve's length at which it has a corner to keep, in order. An open curve's ends
/// count.
std::vector<double> kept_shares(const Store& store, const Curve& curve, Corners run,
                                const ResampleOptions& options) {
  std::vector<double> shares;
  for (std::uint32_t i = 0; i < run.count(); ++i) {
    const std::uint32_t vertex = run.first + i;
    const bool is_end = run.next(vertex) == no_slot || run.previous(vertex) == no_slot;
    if (!is_end && !options.keep_corners) continue;
    if (!is_end) {
      // Of several corners at one place, the last speaks for all.
      const Vec3& here = store.vertex_position(vertex);
      const Vec3 out = store.vertex_position(run.next(vertex)) - here;
      if (out.isZero(0)) continue;
      std::uint32_t before = run.previous(vertex);
      while (before != no_slot && store.vertex_position(before) == here)
        before = run.previous(before);
      if (before == no_slot) continue;
      const double cosine = unit_vector(here - store.vertex_position(before)).dot(unit_vector(out));
      if (cosine >= std::cos(radians(options.corner_angle_degrees))) continue;
    }
    shares.push_back(is_end && i > 0 ? 1 : curve.share_at(i));
  }
  if (shares.empty()) shares.push_back(0);
  if (!run.open) shares.push_back(shares[0] + 1);
  return shares;
}

/// How many segments each stretch between two kept corners gets.
std::vector<std::size_t> count_segments(const std::vector<double>& shares, const Curve& curve,
                                        Corners run, const ResampleOptions& options) {
  std::vector<std::size_t> counts;
  double so_far = 0;
  for (std::size_t i = 1; i < shares.size(); ++i) {
    const double wanted =
        options.length
            ? std::ceil((shares[i] - shares[i - 1]) * curve.length() / *options.length - 1e-6)
            : std::round((shares[i] - shares[0]) * options.segments) - so_far;
    const bool is_last_of_loop = !run.open && i + 1 == shares.size();
    const double count =
        std::clamp(wanted, is_last_of_loop ? std::max(3 - so_far, 1.0) : 1.0, 1e12);
    counts.push_back(static_cast<std::size_t>(count));
    so_far += count;
  }
  return counts;
}

void write_tangents(Store& store, const Added& added, const std::string& name) {
  Vec3* tangents = output_rows<Vec3>(store, Domain::point, name);
  Role& role = store.points.at(name).info.role;
  if (role == Role::none) role = Role::vector;
  for (std::uint32_t vertex = added.first_vertex; vertex < store.vertices.slots; ++vertex) {
    const Corners run = store.corners_around(vertex);
    const auto at = [&](std::uint32_t other) {
      return store.vertex_position(other == no_slot ? vertex : other);
    };
    tangents[store.vertex_points[vertex]] =
        unit_or(at(run.next(vertex)) - at(run.previous(vertex)), Vec3::UnitZ());
  }
}

}  // namespace
}  // namespace impl

void ResampleOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Primitives");
  list.add(segments, "segments", "N", "Edges in each outline", from_one);
  list.add(length, "length", "D", "The longest edge, in place of a count", above_zero);
  list.flag(smooth, "smooth", "Follow a smooth curve through the old points");
  list.add(tangent, "tangent", "NAME", "A point attribute for the direction");
  list_new_group(list, new_group);
  list.flag(keep_corners, "keep-corners",
            "Keep sharp corners, and space points evenly between them");
  list.add(corner_angle_degrees, "corner-angle", "DEGREES", "A corner turns by more than this",
           up_to_180);
}

Made resample(Detail& detail, const ResampleOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  check_output(store, options.tangent, type_of<Vec3>);
  const Selected curves(store, options.group, Domain::primitive);
  EditBuilder builder(store);
  for (const std::uint32_t slot : curves) {
    const Corners run = store.corners[slot];
    const Curve curve(store, run, options.smooth,
                      options.keep_corners ? options.corner_angle_degrees : 180);
    const std::vector<double> shares = kept_shares(store, curve, run, options);
    const std::vector<std::size_t> counts = count_segments(shares, curve, run, options);
    const std::size_t corners =
        std::accumulate(counts.begin(), counts.end(), std::size_t{run.open});
    store.check_corner_count(corners, run.open);
    check_slot_count(store.limits, Domain::vertex, builder.edit.vertex_points.size() + corners);
    for (std::size_t stretch = 0; stretch < counts.size(); ++stretch) {
      for (std::size_t i = 0; i < counts[stretch]; ++i) {
        const double share =
            std::lerp(shares[stretch], shares[stretch + 1],
                      static_cast<double>(i) / static_cast<double>(counts[stretch]));
        curve.add_corner(builder, share < 1 ? share : share - 1);
      }
    }
    if (run.open) curve.add_corner(builder, 1);
    builder.end_primitive(slot, run.open);
  }
  const Added added = replace_curves(store, builder.edit, curves, options.new_group);
  if (!options.tangent.empty()) write_tangents(store, added, options.tangent);
  return {added.points, added.primitives};
}

}  // namespace kiln
