#include <algorithm>

#include <kiln/base/limits.hpp>
#include <kiln/collide/broad_phase.hpp>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "collide/pair_list.hpp"
#include "spatial/hash_grid.hpp"
#include "spatial/loose_tree.hpp"

namespace kiln {

template <int N>
struct BroadPhase<N>::State {
  explicit State(const BroadPhaseOptions& options)
      : cell_size(options.cell_size.value_or(0)), tree(bodies), pairs(options.max_pairs) {
    if (!options.cell_size) return;
    impl::require_positive(*options.cell_size, "cell_size");
    grid.emplace(bodies, *options.cell_size);
  }

  static void check(const Box& box) {
    if (!box.min().allFinite() || !box.max().allFinite() || box.isEmpty())
      impl::fail(ErrorCode::invalid_argument,
                 "a box must be finite, with its low corner below its high one");
  }

  bool contains(BodyId id) const {
    return id.slot < bodies.size() && generations[id.slot] == id.generation &&
           bodies[id.slot].home != no_slot;
  }
  std::uint32_t slot_of(BodyId id) const {
    if (!contains(id))
      impl::fail(ErrorCode::stale_handle, "the body in slot {} is not there any more", id.slot);
    return id.slot;
  }

  void place(std::uint32_t slot) {
    const impl::Body<N>& body = bodies[slot];
    const bool is_in_tree = body.home != no_slot && !body.is_in_grid;
    // One that was too large stays in the tree until it is sure to fit.
    const bool may_fit = grid && (!is_in_tree || body.box.sizes().maxCoeff() <= cell_size);
    if (may_fit && is_in_tree) tree.remove(slot);
    if (!may_fit || !grid->place(slot)) tree.place(slot);
  }

  void set_filter(std::uint32_t slot, const Filter& filter) {
    filters[slot] = filter;
    has_filters = has_filters || filter != Filter();
  }
  bool accepts(std::uint32_t slot, const std::optional<Filter>& filter) const {
    return !filter || filter->meets(filters[slot]);
  }

  impl::Bodies<N> bodies;
  std::vector<Filter> filters;
  std::vector<std::uint32_t> generations;
  std::vector<std::uint32_t> free_slots;
  bool has_filters = false;  // Any but the default, ever.
  float cell_size;
  std::optional<impl::HashGrid<N>> grid;
  impl::LooseTree<N> tree;
  impl::PairList pairs;
};

template <int N>
BroadPhase<N>::BroadPhase(const BroadPhaseOptions& options)
    : state_(std::make_unique<State>(options)) {}
template <int N>
BroadPhase<N>::BroadPhase(BroadPhase&& other) noexcept = default;
template <int N>
BroadPhase<N>& BroadPhase<N>::operator=(BroadPhase&& other) noexcept = default;
template <int N>
BroadPhase<N>::~BroadPhase() = default;

template <int N>
BodyId BroadPhase<N>::insert(const Box& box, const Filter& filter) {
  using namespace impl;
  State& state = *state_;
  State::check(box);
  if (state.free_slots.empty()) {
    const std::size_t count = state.bodies.size() + 1;
    if (count > Limits().elements)
      fail(ErrorCode::limit_exceeded, "{} bodies are past the limit", count);
    if (state.grid) state.grid->make_room(count);
    state.filters.resize(count);
    state.generations.resize(count);
    state.bodies.resize(count);
    state.free_slots.push_back(static_cast<std::uint32_t>(count - 1));
  }
  const std::uint32_t slot = state.free_slots.back();
  state.free_slots.pop_back();
  state.bodies[slot].box = box;
  state.set_filter(slot, filter);
  state.place(slot);
  return {slot, state.generations[slot]};
}

template <int N>
void BroadPhase<N>::move(BodyId body, const Box& box) {
  const std::uint32_t slot = state_->slot_of(body);
  State::check(box);
  state_->bodies[slot].box = box;
  state_->place(slot);
}

template <int N>
void BroadPhase<N>::set_filter(BodyId body, const Filter& filter) {
  state_->set_filter(state_->slot_of(body), filter);
}

template <int N>
void BroadPhase<N>::remove(BodyId body) {
  const std::uint32_t slot = state_->slot_of(body);
  state_->free_slots.push_back(slot);
  state_->bodies[slot].is_in_grid ? state_->grid->remove(slot) : state_->tree.remove(slot);
  ++state_->generations[slot];
}

template <int N>
std::size_t BroadPhase<N>::size() const {
  return state_->bodies.size() - state_->free_slots.size();
}

template <int N>
bool BroadPhase<N>::contains(BodyId body) const {
  return state_->contains(body);
}

template <int N>
auto BroadPhase<N>::box(BodyId body) const -> const Box& {
  return state_->bodies[state_->slot_of(body)].box;
}

template <int N>
BodyPairs BroadPhase<N>::step() {
  using namespace impl;
  State& state = *state_;
  if (state.grid) state.grid->pack();
  state.tree.pack();
  const std::size_t gridded = state.grid ? state.grid->packed().slots.size() : 0;
  const std::size_t cells = state.tree.packed_cells();
  const std::size_t tasks = std::min(PairList::task_count, chunk_count(size(), 512));
  state.pairs.begin();
  parallel_tasks(tasks, [&](std::size_t task) {
    const auto add = [&](std::uint32_t a, std::uint32_t b) {
      if (!state.has_filters || state.filters[a].meets(state.filters[b]))
        state.pairs.add(task, a, b);
    };
    for (auto i = static_cast<std::uint32_t>(task * gridded / tasks);
         i < (task + 1) * gridded / tasks; ++i) {
      state.grid->for_each_pair(i, add);
      if (cells == 0) continue;
      const PackedBodies& own = state.grid->packed();
      state.tree.for_each_touching(own.boxes[i], [&](auto others) {
        for (const std::uint32_t other : others)
          add(own.slots[i], state.tree.packed().slots[other]);
      });
    }
    for (std::size_t i = task * cells / tasks; i < (task + 1) * cells / tasks; ++i)
      state.tree.for_each_pair(i, add);
  });
  return state.pairs.finish(state.generations);
}

template <int N>
void BroadPhase<N>::query(const Box& region, std::vector<BodyId>& found,
                          const std::optional<Filter>& filter) const {
  using namespace impl;
  const State& state = *state_;
  State::check(region);
  found.clear();
  const auto test = [&](std::uint32_t slot) {
    if (state.bodies[slot].box.intersects(region) && state.accepts(slot, filter))
      found.push_back({slot, state.generations[slot]});
  };
  const auto wide = region.template cast<double>();
  if (state.grid) state.grid->for_each_near(wide.min(), wide.max(), test);
  state.tree.for_each_near(
      [&](const Place<N>& low, const Place<N>& high) {
        return wide.intersects({low, high});
      },
      test);
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

template <int N>
void BroadPhase<N>::cast(const Vector& origin, const Vector& direction, float max_distance,
                         std::vector<BodyHit>& found, const std::optional<Filter>& filter) const {
  using namespace impl;
  const State& state = *state_;
  require_finite(origin, "origin");
  require_finite(direction, "direction");
  if (direction.isZero(0)) fail(ErrorCode::invalid_argument, "direction must not be zero");
  require(max_distance >= 0, "max_distance", "at least 0", max_distance);
  const Beam<N> beam{origin.template cast<double>(), direction.template cast<double>().normalized(),
                     max_distance};
  found.clear();
  const auto test = [&](std::uint32_t slot) {
    if (!state.accepts(slot, filter)) return;
    const auto box = state.bodies[slot].box.template cast<double>();
    if (const auto stretch = beam.within(box.min(), box.max()))
      found.push_back({{slot, state.generations[slot]},
                       static_cast<float>(
                           std::min<double>(stretch->first, std::numeric_limits<float>::max()))});
  };
  if (state.grid) state.grid->for_each_near(beam, test);
  state.tree.for_each_near(
      [&](const Place<N>& low, const Place<N>& high) { return beam.within(low, high).has_value(); },
      test);
  std::ranges::sort(found, {},
                    [](const BodyHit& hit) { return std::pair(hit.distance, hit.body.slot); });
  found.erase(std::unique(found.begin(), found.end(),
                          [](const BodyHit& a, const BodyHit& b) { return a.body == b.body; }),
              found.end());
}

template class BroadPhase<2>;
template class BroadPhase<3>;

}  // namespace kiln
