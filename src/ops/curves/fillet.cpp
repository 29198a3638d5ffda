// An arc of radius r that is tangent to both edges of a corner starts r·tan(turn / 2) back along
// each. That length is the corner's setback.

#include <kiln/ops/curves.hpp>

#include "base/options.hpp"
#include "ops/curves/curve.hpp"
#include "ops/model/ring_surface.hpp"

namespace kiln {
namespace impl {
namespace {

class Filleter {
 public:
  Filleter(const Store& store, Corners run, const Selected& points, const FilletOptions& options)
      : store_(store), run_(run), options_(options) {
    find_bends(points);
    // Each corner shrinks by the most that either of its stretches needs.
    std::vector<double> factors(bends_.size(), 1);
    for (std::size_t i = 0; i + run.open < bends_.size(); ++i) {
      const double wanted = bends_[i].setback + bends_[next(i)].setback;
      if (wanted <= stretch(i).norm()) continue;
      for (const std::size_t end : {i, next(i)})
        factors[end] = std::min(factors[end], stretch(i).norm() / wanted);
    }
    for (std::size_t i = 0; i < bends_.size(); ++i) bends_[i].setback *= factors[i];
  }

  bool changes_anything() const {
    return std::ranges::any_of(bends_, [](const Bend& bend) { return bend.setback > 0; });
  }

  void add_corners(EditBuilder& builder) const {
    for (std::size_t i = 0; i < bends_.size(); ++i) {
      if (bends_[i].setback > 0) {
        add_arc(builder, i);
      } else {
        builder.add_corner(bends_[i].vertex);
      }
      if (i + run_.open < bends_.size()) add_straight_corners(builder, i);
    }
  }

 private:
  /// A corner at which the curve turns or ends, or that must stay.
  struct Bend {
    std::uint32_t vertex;
    double turn;
    double setback;  // 0 for one that stays.
  };

  Vec3d place(std::uint32_t vertex) const { return store_.vertex_position(vertex).cast<double>(); }
  std::size_t next(std::size_t bend) const { return (bend + 1) % bends_.size(); }
  Vec3d stretch(std::size_t bend) const {
    return place(bends_[next(bend)].vertex) - place(bends_[bend].vertex);
  }

  bool is_shared(std::uint32_t vertex) const {
    const Adjacency& adjacency = store_.adjacency();
    for (std::uint32_t other = adjacency.first(store_.vertex_points[vertex]); other != no_slot;
         other = adjacency.next(other)) {
      if (store_.vertex_primitives[other] != store_.vertex_primitives[vertex]) return true;
    }
    return false;
  }

  /// Of several corners at one place, the last speaks for all.
  void find_bends(const Selected& points) {
    for (std::uint32_t vertex = run_.first; vertex < run_.end(); ++vertex) {
      const std::uint32_t after = run_.next(vertex);
      if (after == no_slot || run_.previous(vertex) == no_slot || is_shared(vertex)) {
        bends_.push_back({vertex, 0, 0});
        continue;
      }
      if (place(after) == place(vertex)) continue;
      std::uint32_t before = run_.previous(vertex);
      while (before != no_slot && place(before) == place(vertex)) before = run_.previous(before);
      if (before == no_slot) continue;

      const Vec3d in = place(vertex) - place(before);
      const Vec3d out = place(after) - place(vertex);
      const double turn = std::atan2(in.cross(out).norm(), in.dot(out));
      const bool is_rounded = points.contains(store_.vertex_points[vertex]) && turn < pi - 1e-3;
      if (turn > 1e-3)
        bends_.push_back({vertex, turn, is_rounded ? options_.radius * std::tan(turn / 2) : 0});
    }
  }

  /// Those along the stretch that leaves a bend, but for any that an arc has taken in.
  void add_straight_corners(EditBuilder& builder, std::size_t bend) const {
    const Bend& from = bends_[bend];
    const Bend& to = bends_[next(bend)];
    const auto is_clear_of = [&](std::uint32_t vertex, const Bend& end) {
      return end.setback == 0 || (place(vertex) - place(end.vertex)).norm() > 1.001 * end.setback;
    };
    for (std::uint32_t vertex = run_.next(from.vertex); vertex != to.vertex;
         vertex = run_.next(vertex)) {
      if (is_clear_of(vertex, from) && is_clear_of(vertex, to)) builder.add_corner(vertex);
    }
  }

  bool is_used_up(std::size_t bend) const {
    return bends_[bend].setback + bends_[next(bend)].setback > (1 - 1e-5) * stretch(bend).norm();
  }

  void add_arc(EditBuilder& builder, std::size_t bend) const {
    const auto [vertex, turn, setback] = bends_[bend];
    const std::size_t before = (bend + bends_.size() - 1) % bends_.size();
    const Vec3d back = -stretch(before);
    const Vec3d on = stretch(bend);
    const double radius = setback / std::tan(turn / 2);
    // An end of the arc is left out where the corner next to it is already there.
    const int first = is_used_up(before) ? 1 : 0;
    const int last = is_used_up(bend) && bends_[next(bend)].setback == 0 ? options_.segments - 1
                                                                         : options_.segments;
    for (int i = first; i <= last; ++i) {
      // The place, as distances along the two stretches. Those give its weights too.
      const double angle = turn * i / options_.segments;
      const double to_after = radius * (1 - std::cos(angle)) / std::sin(turn) / on.norm();
      const double to_before = radius * (1 - std::cos(turn - angle)) / std::sin(turn) / back.norm();
      const Blended sources{{vertex, static_cast<float>(1 - to_before - to_after)},
                            {bends_[before].vertex, static_cast<float>(to_before)},
                            {bends_[next(bend)].vertex, static_cast<float>(to_after)}};
      const Vec3d position = place(vertex) + to_before * back + to_after * on;
      builder.add_corner(builder.add_point_like(position.cast<float>(), sources), sources);
    }
  }

  const Store& store_;
  Corners run_;
  const FilletOptions& options_;
  std::vector<Bend> bends_;
};

}  // namespace
}  // namespace impl

void FilletOptions::describe(OptionList& list) {
  list.group(group, "Points");
  list.add(radius, "radius", "R", "Of the arcs, where there is room", impl::above_zero);
  list.add(segments, "segments", "N", "Edges in each arc", {.range = {1, 1024}});
  impl::list_new_group(list, new_group);
}

Made fillet(Detail& detail, const FilletOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected points(store, options.group, Domain::point);
  check_slot_count(store.limits, Domain::point, points.size() * options.segments);
  EditBuilder builder(store);
  SlotSet rounded;
  for (const std::uint32_t primitive : primitives_on(store, points)) {
    const Corners run = as_loop_if_closed(store, store.corners[primitive]);
    const Filleter filleter(store, run, points, options);
    if (!filleter.changes_anything()) continue;
    const std::size_t first = builder.edit.vertex_points.size();
    filleter.add_corners(builder);
    const bool is_open = store.corners[primitive].open;
    if (is_open && !run.open) builder.repeat_corner(first);
    builder.end_primitive(primitive, is_open);
    rounded.set(primitive, true);
  }
  const Added added =
      replace_curves(store, builder.edit, Selected(std::move(rounded)), options.new_group);
  return {added.points, added.primitives};
}

}  // namespace kiln
