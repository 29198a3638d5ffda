#pragma once

// The one routine that carries attributes and groups from old elements to new ones.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/array.hpp"
#include "geo/store/table.hpp"

namespace kiln::impl {

/// Where each of a run of new elements comes from.
///
/// Without `offsets`, element i is a copy of `sources[i]`, or takes the defaults if that is
/// `no_slot`. With them, it blends entries `offsets[i]` to `offsets[i + 1]` of `sources` by
/// `weights`, or evenly if there are no weights; with no entries it takes the defaults.
struct Origins {
  Array<std::uint32_t> sources;
  Array<std::uint32_t> offsets;
  Array<float> weights;

  /// Sizes the arrays for `count` elements with `width` sources each.
  void resize(std::size_t count, std::uint32_t width) {
    sources.resize(count * width);
    if (width == 1) return;
    weights.resize(count * width);
    offsets.resize(count + 1);
    parallel_for(count + 1, [&](std::uint32_t i) { offsets[i] = i * width; });
  }

  std::uint32_t size() const {
    return static_cast<std::uint32_t>(offsets.empty() ? sources.size() : offsets.size() - 1);
  }
  std::span<const std::uint32_t> sources_of(std::size_t i) const {
    if (offsets.empty()) return {&sources[i], sources[i] == no_slot ? 0U : 1U};
    return {sources.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  const float* weights_of(std::size_t i) const {
    return weights.empty() ? nullptr : weights.data() + offsets[i];
  }
};

/// The source with the greatest weight, the first among equals; `no_slot` if there is none.
/// Null `weights` are even.
std::uint32_t heaviest(std::span<const std::uint32_t> sources, const float* weights);

/// Writes one blended row, which may be one of the sources. A single source is copied bit for bit.
void blend(const Attribute& from, std::span<const std::uint32_t> sources, const float* weights,
           std::byte* out);

/// The same for bare rows, of which there is at least one source.
void blend(const AttributeInfo& info, const std::byte* rows, std::span<const std::uint32_t> sources,
           const float* weights, std::byte* out);

/// Copies rows by index, on the calling thread. `no_slot` gives the default.
void gather(const Attribute& from, std::span<const std::uint32_t> rows, std::byte* out);

/// Writes a row for each of `origins`, in parallel.
void transfer(const Attribute& from, const Origins& origins, std::byte* out);

/// Finds the new members of each group. Blocks of new elements whose sources all miss a group's
/// window are skipped, so thousands of small groups cost little more than one large one.
class GroupCarrier {
 public:
  /// The new elements have the slots from `first` on.
  GroupCarrier(const Origins& origins, std::uint32_t first) : origins_(origins), first_(first) {}

  SlotSet carry(const SlotSet& from);

 private:
  static constexpr std::size_t block = 512;

  std::uint32_t source(std::size_t i) const {
    return heaviest(origins_.sources_of(i), origins_.weights_of(i));
  }
  void measure();

  const Origins& origins_;
  std::uint32_t first_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> reaches_;
};

/// Group memberships of elements that are not alive yet.
class PendingGroups {
 public:
  void add(Group& group, SlotSet members);
  /// Cannot throw: `add` has made the room.
  void commit();

 private:
  std::vector<std::pair<SlotSet*, SlotSet>> additions_;
};

/// Fills the rows just past the end of `to`, which has the room and the same attributes and groups
/// as `from`, and may be `from`. Data with the role `edge` goes by `edges`.
void transfer(const Table& from, const Origins& origins, const Origins& edges, Table& to,
              PendingGroups& groups);

/// Whether any attribute or group has the role `edge`.
bool has_edge_data(const Table& table);

}  // namespace kiln::impl
