// Chunks are compact in space, so that an edit touches few of them and a ray meets few.
//
// At first the primitives are halved again and again across their longest side, as in a k-d tree.
// After that a new primitive joins the chunk of a neighbour, and a chunk that has grown too large
// is halved in the same way. No other chunk changes, so a host's buffers for those stay good.

#include "snapshot/chunks/chunk_layout.hpp"

#include <algorithm>

#include "geo/select/selected.hpp"

namespace kiln::impl {
namespace {

struct Member {
  Vec3 place;
  std::uint32_t primitive;
};

/// Halfway between two of its corners, which is near enough to its middle.
Vec3 place_of(const Store& store, std::uint32_t primitive) {
  const auto points = store.points_of(primitive);
  const Vec3 place =
      store.positions()[points[0]] / 2 + store.positions()[points[points.size() / 2]] / 2;
  return place.allFinite() ? place : Vec3::Zero();
}

/// Shares the members evenly among the lists, each of which ends up in slot order.
void divide(std::span<Member> members, std::span<std::vector<std::uint32_t>> lists) {
  if (lists.size() == 1) {
    lists[0].reserve(members.size());
    for (const Member& member : members) lists[0].push_back(member.primitive);
    std::ranges::sort(lists[0]);
    return;
  }
  Box3 bounds;
  for (const Member& member : members) bounds.extend(member.place);
  Eigen::Index axis = 0;
  bounds.sizes().maxCoeff(&axis);
  const std::size_t first_lists = lists.size() / 2;
  const std::size_t first_members = members.size() * first_lists / lists.size();
  std::ranges::nth_element(members, members.begin() + static_cast<std::ptrdiff_t>(first_members),
                           {}, [&](const Member& member) { return member.place[axis]; });
  parallel_tasks(2, [&](std::size_t half) {
    if (half == 0) return divide(members.first(first_members), lists.first(first_lists));
    divide(members.subspan(first_members), lists.subspan(first_lists));
  });
}

bool shows_any(const Snapshot& chunk, const std::set<std::string, std::less<>>& materials) {
  const auto is_listed = [&](const DrawRange& range) { return materials.contains(range.material); };
  return std::ranges::any_of(chunk.ranges(), is_listed) ||
         std::ranges::any_of(chunk.line_ranges(), is_listed);
}

/// `no_slot` if all are empty.
std::uint32_t nearest_chunk(std::span<const Snapshot> compiled, const Vec3& place) {
  std::pair<float, std::uint32_t> nearest(unlimited, no_slot);
  for (std::uint32_t chunk = 0; chunk < compiled.size(); ++chunk) {
    if (compiled[chunk].vertex_count() > 0)
      nearest = std::min(nearest, {compiled[chunk].bounds().squaredExteriorDistance(place), chunk});
  }
  return nearest.second;
}

}  // namespace

void ChunkLayout::add_chunks(const Store& store, std::span<const std::uint32_t> primitives) {
  if (primitives.empty()) return;
  Array<Member> members(primitives.size());
  parallel_for(members.size(), [&](std::uint32_t i) {
    members[i] = {place_of(store, primitives[i]), primitives[i]};
  });
  std::vector<std::vector<std::uint32_t>> lists(impl::chunk_count(members.size(), size_));
  divide(members, lists);
  for (std::vector<std::uint32_t>& list : lists) {
    if (spare_.empty()) {
      spare_.push_back(static_cast<std::uint32_t>(members_.size()));
      members_.emplace_back();
    }
    const std::uint32_t chunk = spare_.back();
    spare_.pop_back();
    KILN_ASSERT(members_[chunk].empty());
    for (const std::uint32_t primitive : list) chunks_[primitive] = chunk;
    members_[chunk] = std::move(list);
    touched_.set(chunk, true);
  }
}

void ChunkLayout::start_anew(const Store& store) {
  members_.clear();
  spare_.clear();
  touched_ = {};
  chunks_.assign(store.primitives.slots, no_slot);
  add_chunks(store, Selected(all_of(store.primitives)).slots());
}

void ChunkLayout::drop_leavers() {
  touched_.for_each([&](std::uint32_t chunk) {
    std::erase_if(members_[chunk],
                  [&](std::uint32_t primitive) { return chunks_[primitive] != chunk; });
  });
}

std::uint32_t ChunkLayout::chunk_beside(const Store& store, std::uint32_t primitive) const {
  constexpr int most_asked = 16;  // Of the faces on one point, so that a huge pole costs no more.
  const Adjacency& adjacency = store.adjacency();
  for (const std::uint32_t point : store.points_of(primitive)) {
    std::uint32_t vertex = adjacency.first(point);
    for (int asked = 0; asked < most_asked && vertex != no_slot; ++asked) {
      const std::uint32_t chunk = chunks_[store.vertex_primitives[vertex]];
      if (chunk != no_slot) return chunk;
      vertex = adjacency.next(vertex);
    }
  }
  return no_slot;
}

void ChunkLayout::join(std::uint32_t primitive, std::uint32_t chunk) {
  chunks_[primitive] = chunk;
  members_[chunk].push_back(primitive);
  touched_.set(chunk, true);
}

void ChunkLayout::place(const Store& store, std::vector<std::uint32_t> primitives,
                        std::span<const Snapshot> compiled) {
  const auto joins_neighbour = [&](std::uint32_t primitive) {
    const std::uint32_t chunk = chunk_beside(store, primitive);
    if (chunk != no_slot) join(primitive, chunk);
    return chunk != no_slot;
  };
  // The second pass is for those that come before all their neighbours, as an extrusion's front
  // does.
  std::erase_if(primitives, joins_neighbour);
  std::erase_if(primitives, joins_neighbour);

  // A few that stand alone join the nearest chunk, and many get chunks of their own.
  constexpr std::size_t few = 64;
  if (primitives.size() <= few) {
    std::erase_if(primitives, [&](std::uint32_t primitive) {
      if (joins_neighbour(primitive)) return true;
      const std::uint32_t chunk = nearest_chunk(compiled, place_of(store, primitive));
      if (chunk != no_slot) join(primitive, chunk);
      return chunk != no_slot;
    });
  }
  add_chunks(store, primitives);
}

/// Sorts each touched chunk, divides it if it is too large, and notes it if it is empty.
void ChunkLayout::settle(const Store& store) {
  for (const std::uint32_t chunk : Selected(touched_)) {
    if (members_[chunk].size() / 2 > size_) {
      spare_.push_back(chunk);
      add_chunks(store, std::exchange(members_[chunk], {}));
    } else if (!std::ranges::is_sorted(members_[chunk])) {
      std::ranges::sort(members_[chunk]);
    }
  }
  touched_.for_each([&](std::uint32_t chunk) {
    if (members_[chunk].empty() && std::ranges::count(spare_, chunk) == 0) spare_.push_back(chunk);
  });
}

std::vector<std::size_t> ChunkLayout::follow(const Store& store, const Edits& edits,
                                             std::span<const Snapshot> compiled) {
  touched_ = {};
  std::vector<std::uint32_t> newcomers;
  edits.replaced.for_each([&](std::uint32_t primitive) {
    if (store.primitives.is_alive(primitive)) newcomers.push_back(primitive);
  });
  const bool is_mostly_new =
      newcomers.size() > std::max<std::size_t>(store.primitives.live / 2, size_);
  if (is_mostly_new || members_.empty()) {
    start_anew(store);
  } else {
    chunks_.resize(std::max<std::size_t>(chunks_.size(), store.primitives.slots), no_slot);
    const auto touch = [&](std::uint32_t primitive) {
      if (chunks_[primitive] != no_slot) touched_.set(chunks_[primitive], true);
    };
    edits.reshaped.for_each(touch);
    edits.replaced.for_each([&](std::uint32_t primitive) {
      touch(primitive);
      chunks_[primitive] = no_slot;
    });
    drop_leavers();
    for (std::uint32_t chunk = 0; !edits.materials.empty() && chunk < compiled.size(); ++chunk) {
      if (shows_any(compiled[chunk], edits.materials)) touched_.set(chunk, true);
    }
    place(store, std::move(newcomers), compiled);
    settle(store);
  }
  if (edits.is_everything) touched_.insert_range(0, static_cast<std::uint32_t>(members_.size()));
  const Selected touched(touched_);
  return {touched.begin(), touched.end()};
}

}  // namespace kiln::impl
