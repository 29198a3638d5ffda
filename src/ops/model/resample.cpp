#include <kiln/ops/model.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/edit_builder.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"

namespace kiln {
namespace impl {
namespace {

/// A primitive's outline, by a parameter that is a corner's number at that corner.
class Curve {
 public:
  Curve(const Store& store, Corners run, bool is_smooth)
      : store_(store), run_(run), is_smooth_(is_smooth), steps_(is_smooth ? 32 : 1) {
    lengths_.push_back(0);
    for (std::size_t i = 0; i < edges() * steps_; ++i) {
      const auto at = [&](std::size_t k) {
        return position(static_cast<double>(k) / static_cast<double>(steps_));
      };
      lengths_.push_back(lengths_.back() + (at(i + 1) - at(i)).norm());
    }
    require(std::isfinite(length()), "a curve's length", "finite", length());
  }

  double length() const { return lengths_.back(); }

  double parameter_at(double share) const {
    const double wanted = share * length();
    const auto after = std::upper_bound(lengths_.begin() + 1, lengths_.end() - 1, wanted);
    const double span = *after - after[-1];
    const double within = span > 0 ? (wanted - after[-1]) / span : 0;
    return (static_cast<double>(after - lengths_.begin() - 1) + within) /
           static_cast<double>(steps_);
  }

  /// The vertices before and after a place, with their weights.
  std::array<Weighted, 2> neighbours(double parameter) const {
    const auto [edge, t] = split(parameter);
    return {{{vertex(edge), static_cast<float>(1 - t)}, {vertex(edge + 1), static_cast<float>(t)}}};
  }

  Vec3d position(double parameter) const {
    const auto [edge, t] = split(parameter);
    const Vec3d a = corner(edge);
    const Vec3d b = corner(edge + 1);
    if (!is_smooth_) return (1 - t) * a + t * b;
    const Vec3d leaving = (b - corner(edge - 1)) / 2 - (b - a);
    const Vec3d arriving = (corner(edge + 2) - a) / 2 - (b - a);
    return (1 - t) * a + t * b + t * (1 - t) * ((1 - t) * leaving - t * arriving);
  }

 private:
  std::size_t edges() const { return run_.count() - run_.open; }
  std::pair<std::int64_t, double> split(double parameter) const {
    const double edge = std::min(std::floor(parameter), static_cast<double>(edges() - 1));
    return {static_cast<std::int64_t>(edge), parameter - edge};
  }
  std::uint32_t vertex(std::int64_t i) const {
    return run_.first + static_cast<std::uint32_t>((i + run_.count()) % run_.count());
  }
  /// A polyline runs on straight past its ends.
  Vec3d corner(std::int64_t i) const {
    if (run_.open && i < 0) return 2 * corner(0) - corner(1);
    if (run_.open && i >= run_.count()) return 2 * corner(i - 1) - corner(i - 2);
    return store_.vertex_position(vertex(i)).cast<double>();
  }

  const Store& store_;
  Corners run_;
  bool is_smooth_;
  std::size_t steps_;
  std::vector<double> lengths_;
};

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
}

Made resample(Detail& detail, const ResampleOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  check_output(store, options.tangent, type_of<Vec3>);
  const Selected curves(store, options.group, Domain::primitive);
  const auto segments_of = [&](const Curve& curve, Corners run) {
    const double wanted =
        options.length ? std::ceil(curve.length() / *options.length - 1e-6) : options.segments;
    return static_cast<std::size_t>(std::clamp(wanted, run.open ? 1.0 : 3.0, 1e12));
  };
  std::size_t total = 0;
  for (const std::uint32_t slot : curves) {
    const Corners run = store.corners[slot];
    const std::size_t count = segments_of(Curve(store, run, options.smooth), run) + run.open;
    store.check_corner_count(count, run.open);
    check_slot_count(store.limits, Domain::vertex, total += count);
  }

  EditBuilder builder(store);
  for (const std::uint32_t slot : curves) {
    const Corners run = store.corners[slot];
    const Curve curve(store, run, options.smooth);
    const std::size_t segments = segments_of(curve, run);
    for (std::size_t i = 0; i < segments + run.open; ++i) {
      const double parameter =
          curve.parameter_at(static_cast<double>(i) / static_cast<double>(segments));
      const auto [a, b] = curve.neighbours(parameter);
      const std::uint32_t point = builder.add_point(
          curve.position(parameter).cast<float>(),
          {{store.vertex_points[a.slot], a.weight}, {store.vertex_points[b.slot], b.weight}});
      builder.add_corner(point, {a, b});
    }
    builder.end_primitive(slot, run.open);
  }
  builder.edit.removed_primitives = curves.slots();
  const Selected old_points = points_of(store, curves);
  const Added added = apply(store, builder.edit);
  remove_if_unused(store, old_points);
  if (!options.tangent.empty()) write_tangents(store, added, options.tangent);
  name_group(store.primitives, options.new_group, slots_of(added.primitives));
  return {added.points, added.primitives};
}

}  // namespace kiln
