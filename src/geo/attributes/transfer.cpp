#include "geo/attributes/transfer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/parallel.hpp"
#include "geo/attributes/skin.hpp"

namespace kiln::impl {
namespace {

template <std::size_t Stride>
void gather_rows(const Attribute& from, std::span<const std::uint32_t> rows, std::byte* out) {
  const std::size_t stride = Stride != 0 ? Stride : from.values.stride();
  const std::byte* values = from.values.row(0);
  for (const std::uint32_t row : rows) {
    std::memcpy(out, row == no_slot ? from.default_row.data() : values + row * stride, stride);
    out += stride;
  }
}

/// Returns false if the blend has no meaning: the weights or the directions cancel.
template <class Real>
bool blend_reals(const AttributeInfo& info, const std::byte* rows,
                 std::span<const std::uint32_t> sources, const float* weights, std::byte* out) {
  const auto size = static_cast<std::size_t>(info.type.size);
  const Role role = info.role;
  const auto value = [&](std::uint32_t slot) {
    return reinterpret_cast<const Real*>(rows) + slot * size;
  };

  std::array<double, 16> sum;
  std::fill_n(sum.begin(), size, 0.0);
  double total = 0;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    double weight = weights ? weights[i] : 1;
    if (weight == 0) continue;  // Else an infinite value with no say would make a NaN.
    total += weight;
    const Real* source = value(sources[i]);
    if (role == Role::quaternion) {  // q and -q are one rotation: take the nearer.
      double agreement = 0;
      for (std::size_t c = 0; c < size; ++c) agreement += sum[c] * source[c];
      if (agreement < 0) weight = -weight;
    }
    for (std::size_t c = 0; c < size; ++c) sum[c] += weight * source[c];
  }

  // Dividing by the total keeps a constant exact, though float weights never quite sum to 1.
  if (role == Role::normal || role == Role::quaternion) {
    total = 0;
    for (std::size_t c = 0; c < size; ++c) total += sum[c] * sum[c];
    total = std::sqrt(total);
  }
  if (total == 0) return false;
  if (role == Role::vector && size == 4) sum[3] = total * value(heaviest(sources, weights))[3];
  for (std::size_t c = 0; c < size; ++c) {
    const auto component = static_cast<Real>(sum[c] / total);
    std::memcpy(out + c * sizeof(Real), &component, sizeof(Real));
  }
  return true;
}

/// What `blend` gives for the commonest case, without its tests: the even mean of plain floats.
template <std::size_t Size>
void average_rows(const Attribute& from, const Origins& origins, std::uint32_t begin,
                  std::uint32_t end, std::byte* out) {
  using Row = std::array<float, Size>;
  const Row* rows = reinterpret_cast<const Row*>(from.values.row(0));
  for (std::uint32_t i = begin; i < end; ++i) {
    const std::span<const std::uint32_t> sources = origins.sources_of(i);
    Row mean;
    if (sources.size() > 1) {
      std::array<double, Size> sum{};
      for (const std::uint32_t source : sources) {
        for (std::size_t c = 0; c < Size; ++c) sum[c] += rows[source][c];
      }
      for (std::size_t c = 0; c < Size; ++c)
        mean[c] = static_cast<float>(sum[c] / static_cast<double>(sources.size()));
    } else {
      mean = sources.empty() ? *reinterpret_cast<const Row*>(from.default_row.data())
                             : rows[sources[0]];
    }
    std::memcpy(out + i * sizeof(Row), &mean, sizeof(Row));
  }
}

/// What a GroupCarrier does, for so many groups that sorting the new elements by their sources
/// pays. It does not matter then how those are shuffled.
class SortedCarrier {
 public:
  SortedCarrier(const Origins& origins, std::uint32_t first) : origins_(origins), first_(first) {}

  SlotSet carry(const SlotSet& from) {
    if (heirs_.empty()) sort_heirs();
    const auto at = [&](std::size_t source) {
      return std::ranges::lower_bound(heirs_, source, {}, &Heir::first);
    };
    SlotSet members;
    for (const auto& [source, slot] : std::span(at(from.window_begin()), at(from.window_end()))) {
      if (from.contains(static_cast<std::uint32_t>(source))) members.set(slot, true);
    }
    return members;
  }

 private:
  using Heir = std::pair<std::size_t, std::uint32_t>;  // An old slot, and a new one.

  void sort_heirs() {
    for (std::uint32_t i = 0; i < origins_.size(); ++i)
      heirs_.emplace_back(heaviest(origins_.sources_of(i), origins_.weights_of(i)), first_ + i);
    std::ranges::sort(heirs_);
  }

  const Origins& origins_;
  std::uint32_t first_;
  std::vector<Heir> heirs_;
};

template <class Carrier>
void carry_groups(const Table& from, const Origins& origins, const Origins& edges, Table& to,
                  PendingGroups& groups) {
  Carrier by_element(origins, to.slots);
  Carrier by_edge(edges, to.slots);
  for (const auto& [name, group] : from.groups) {
    Carrier& carrier = group.role == Role::edge ? by_edge : by_element;
    groups.add(to.group(name), carrier.carry(*group.members));
  }
}

}  // namespace

std::uint32_t heaviest(std::span<const std::uint32_t> sources, const float* weights) {
  if (sources.empty()) return no_slot;
  return sources[weights ? std::max_element(weights, weights + sources.size()) - weights : 0];
}

void blend(const AttributeInfo& info, const std::byte* rows, std::span<const std::uint32_t> sources,
           const float* weights, std::byte* out) {
  const Storage storage = info.type.storage;
  if (sources.size() > 1) {
    if (storage == Storage::float32 && blend_reals<float>(info, rows, sources, weights, out))
      return;
    if (storage == Storage::float64 && blend_reals<double>(info, rows, sources, weights, out))
      return;
  }
  const std::size_t stride = component_bytes(storage) * info.type.size;
  std::memmove(out, rows + heaviest(sources, weights) * stride, stride);
}

void blend(const Attribute& from, std::span<const std::uint32_t> sources, const float* weights,
           std::byte* out) {
  if (!sources.empty()) return blend(from.info, from.values.row(0), sources, weights, out);
  std::memcpy(out, from.default_row.data(), from.values.stride());
}

void gather(const Attribute& from, std::span<const std::uint32_t> rows, std::byte* out) {
  switch (from.values.stride()) {
    case 4: return gather_rows<4>(from, rows, out);
    case 8: return gather_rows<8>(from, rows, out);
    case 12: return gather_rows<12>(from, rows, out);
    case 16: return gather_rows<16>(from, rows, out);
    default: return gather_rows<0>(from, rows, out);
  }
}

void transfer(const Attribute& from, const Origins& origins, std::byte* out) {
  const std::size_t stride = from.values.stride();
  parallel_chunks(origins.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    if (origins.offsets.empty()) {
      gather(from, std::span(origins.sources).subspan(begin, end - begin), out + begin * stride);
      return;
    }
    if (origins.weights.empty() && from.info.role != Role::normal) {
      if (from.info.type == type_of<Vec2>) return average_rows<2>(from, origins, begin, end, out);
      if (from.info.type == type_of<Vec3>) return average_rows<3>(from, origins, begin, end, out);
    }
    for (std::uint32_t i = begin; i < end; ++i) {
      blend(from, origins.sources_of(i), origins.weights_of(i), out + i * stride);
    }
  });
}

SlotSet GroupCarrier::carry(const SlotSet& from) {
  if (reaches_.empty()) measure();
  SlotSet members;
  for (std::size_t index = 0; index < reaches_.size(); ++index) {
    const auto [lowest, highest] = reaches_[index];
    if (highest < from.window_begin() || lowest >= from.window_end()) continue;
    const std::size_t end = std::min<std::size_t>((index + 1) * block, origins_.size());
    for (std::size_t i = index * block; i < end; ++i) {
      if (from.contains(source(i))) members.set(first_ + static_cast<std::uint32_t>(i), true);
    }
  }
  return members;
}

void GroupCarrier::measure() {
  reaches_.assign(chunk_count(origins_.size(), block), {no_slot, 0});
  parallel_chunks(origins_.size(), block, [&](std::uint32_t begin, std::uint32_t end) {
    auto& [lowest, highest] = reaches_[begin / block];
    for (std::uint32_t i = begin; i < end; ++i) {
      const std::uint32_t slot = source(i);
      if (slot == no_slot) continue;
      lowest = std::min(lowest, slot);
      highest = std::max(highest, slot);
    }
  });
}

void PendingGroups::add(Group& group, SlotSet members) {
  if (members.window_begin() == members.window_end()) return;
  SlotSet& target = group.members.edit();
  target.cover(members.window_begin(), members.window_end());
  additions_.emplace_back(&target, std::move(members));
}

void PendingGroups::commit() {
  for (const auto& [target, members] : additions_) target->unite(members);
}

void transfer(const Table& from, const Origins& origins, const Origins& edges, Table& to,
              PendingGroups& groups) {
  if (origins.size() == 0) return;
  for (std::size_t i = 0; i < from.attributes.size(); ++i) {
    const Attribute& attribute = from.attributes[i];
    transfer(attribute, attribute.info.role == Role::edge ? edges : origins,
             to.attributes[i].values.change(to.slots, origins.size()));
  }
  if (const std::optional<Skin> skin = Skin::of(from); skin && !origins.offsets.empty()) {
    const std::size_t stride = skin->joints.values.stride();
    std::byte* joints = to.at(standard::joints).values.change(to.slots, origins.size());
    std::byte* weights = to.at(standard::joint_weights).values.change(to.slots, origins.size());
    parallel_for(origins.size(), [&](std::uint32_t i) {
      if (origins.sources_of(i).size() > 1)
        skin->blend(origins.sources_of(i), origins.weights_of(i), joints + i * stride,
                    weights + i * stride);
    });
  }

  constexpr std::size_t many_groups = 256;
  if (from.groups.size() < many_groups) {
    carry_groups<GroupCarrier>(from, origins, edges, to, groups);
  } else {
    carry_groups<SortedCarrier>(from, origins, edges, to, groups);
  }
}

bool has_edge_data(const Table& table) {
  return std::ranges::any_of(table.attributes,
                             [](const Attribute& each) { return each.info.role == Role::edge; }) ||
         std::ranges::any_of(table.groups,
                             [](const auto& each) { return each.second.role == Role::edge; });
}

}  // namespace kiln::impl
