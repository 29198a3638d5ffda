#include "collide/pair_list.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {

void PairList::begin() {
  counted_ = 0;
  for (Found& own : found_) own.pairs.clear();
}

void PairList::check_count(std::size_t count) const {
  if (count > most_)
    fail(ErrorCode::limit_exceeded, "more than {} pairs of bodies touch, which is the limit",
         most_);
}

BodyPairs PairList::finish(std::span<const std::uint32_t> generations) {
  starts_.assign(generations.size() + 2, 0);
  for (const Found& own : found_) {
    for (const Slots& pair : own.pairs) ++starts_[pair.low + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  const std::size_t count = starts_.back();
  check_count(count);

  // The two lists change places each step, so both get the room now.
  for (Array<BodyPair>* list : {&all_, &earlier_}) {
    if (list->capacity() < count) list->reserve(count + count / 4);
  }
  std::swap(all_, earlier_);
  all_.resize(count);
  for (const Found& own : found_) {
    for (const auto [low, high] : own.pairs)
      all_[starts_[low + 1]++] = {{low, generations[low]}, {high, generations[high]}};
  }
  parallel_for(generations.size(), [&](std::uint32_t slot) {
    if (starts_[slot + 1] - starts_[slot] > 1)
      std::ranges::sort(std::span(all_).subspan(starts_[slot], starts_[slot + 1] - starts_[slot]),
                        {}, [](const BodyPair& pair) { return pair.b.slot; });
  });

  began_.clear();
  ended_.clear();
  auto old = earlier_.begin();
  for (const BodyPair& pair : all_) {
    while (old != earlier_.end() && *old != pair && *old < pair) ended_.push_back(*old++);
    if (old != earlier_.end() && *old == pair) {
      ++old;
    } else {
      began_.push_back(pair);
    }
  }
  ended_.insert(ended_.end(), old, earlier_.end());
  return {all_, began_, ended_};
}

}  // namespace kiln::impl
