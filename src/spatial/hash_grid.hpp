#pragma once

#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "base/array.hpp"
#include "spatial/moving_boxes.hpp"

namespace kiln::impl {

/// Bodies that reach at most into the next cell on each axis, each filed under the cell of its low
/// corner. Two that touch are therefore in the same cell or in neighbours.
///
/// The hash is linear in the cell's coordinates, so neighbours are at fixed offsets in the table,
/// and those along X are side by side.
template <int N>
class HashGrid {
 public:
  HashGrid(Bodies<N>& bodies, float cell_size) : bodies_(bodies), scale_(1.0 / cell_size) {
    resize(4096);
  }

  /// Files a body that is in no index or in this one. Returns false if it is too large.
  bool place(std::uint32_t slot) {
    Body<N>& body = bodies_[slot];
    const Cells low = cells_at(body.box.min().template cast<double>());
    const bool fits = ((cells_at(body.box.max().template cast<double>()) - low).array() <= 1).all();
    if (fits) reach_.extend(body.box);
    if (fits && body.home == bucket_of(low)) return true;
    if (body.home != no_slot) remove(slot);
    if (!fits) return false;
    const std::uint32_t bucket = bucket_of(low);
    bodies_.link(slot, bucket, firsts_[bucket]);
    body.is_in_grid = true;
    ++count_;
    return true;
  }

  void remove(std::uint32_t slot) {
    bodies_.unlink(slot, firsts_[bodies_[slot].home]);
    bodies_[slot].is_in_grid = false;
    --count_;
  }

  /// Grows the table to suit this many bodies.
  void make_room(std::size_t count) {
    if (2 * count > firsts_.size()) resize(2 * firsts_.size());
  }

  /// Visits at least the bodies that touch a region, some perhaps twice.
  template <class Visit>
  void for_each_near(const Place<N>& from, const Place<N>& to, const Visit& visit) const {
    const Cells low = cells_at(from) - Cells::Ones();
    const Cells high = cells_at(to);
    if (((high - low).template cast<double>().array() + 1).prod() >
        static_cast<double>(bodies_.size() + 64))
      return for_each(visit);
    for (Cells cell = low; cell[N - 1] <= high[N - 1];) {
      bodies_.for_each_from(firsts_[bucket_of(cell)], visit);
      ++cell[0];
      for (int i = 0; i + 1 < N && cell[i] > high[i]; ++i) {
        cell[i] = low[i];
        ++cell[i + 1];
      }
    }
  }

  /// The same for a ray, which it takes a cell's length at a time.
  template <class Visit>
  void for_each_near(const Beam<N>& beam, const Visit& visit) const {
    if (count_ == 0) return;
    const auto stretch =
        beam.within(reach_.min().template cast<double>(), reach_.max().template cast<double>());
    if (!stretch) return;
    const auto [enter, leave] = *stretch;
    const double steps = std::floor((leave - enter) * scale_) + 1;
    if (steps * (2 << N) > static_cast<double>(bodies_.size())) return for_each(visit);
    const Place<N> rounding =
        Place<N>::Constant(1e-14 * (beam.origin.cwiseAbs().maxCoeff() + leave));
    for (int step = 0; step < steps; ++step) {
      const Place<N> from = beam.origin + (enter + step / scale_) * beam.direction;
      const Place<N> to = from + beam.direction / scale_;
      for_each_near(from.cwiseMin(to) - rounding, from.cwiseMax(to) + rounding, visit);
    }
  }

  /// Lays the bodies out bucket by bucket, for `for_each_pair`.
  void pack() {
    starts_.assign(firsts_.size() + 2, 0);
    for_each([&](std::uint32_t slot) { ++starts_[bodies_[slot].home + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    packed_.resize(count_);
    reach_.setEmpty();
    resize_for_overwrite(packed_buckets_, count_);
    for_each([&](std::uint32_t slot) {
      const std::uint32_t place = starts_[bodies_[slot].home + 1]++;
      packed_.boxes[place] = Box4::of(bodies_[slot].box);
      packed_.slots[place] = slot;
      reach_.extend(bodies_[slot].box);
      packed_buckets_[place] = bodies_[slot].home;
    });
  }
  const PackedBodies& packed() const { return packed_; }

  /// Calls `visit(slot, slot)` for the touching pairs that belong to one packed body.
  template <class Visit>
  void for_each_pair(std::uint32_t index, const Visit& visit) const {
    const std::size_t size = firsts_.size();
    // The runs are short and their lengths are hard to foresee, so they are joined into one list by
    // copies of a fixed length.
    constexpr std::uint32_t stride = 8;
    std::array<std::uint32_t, 64 + stride> near;
    std::size_t count = 0;
    const auto test = [&](std::uint32_t begin, std::uint32_t end) {
      do {
        if (count > near.size() - stride)
          packed_.match(index, {near.data(), std::exchange(count, 0)}, visit);
        for (std::uint32_t i = 0; i < stride; ++i) near[count + i] = begin + i;
        count += std::min(end - begin, stride);
      } while ((begin += stride) < end);
    };
    const auto test_up_to = [&](std::uint32_t begin, std::size_t end_bucket) {
      test(begin, starts_[std::min(end_bucket, size)]);
      if (end_bucket > size) test(0, starts_[end_bucket - size]);
    };
    const std::size_t bucket = packed_buckets_[index];
    test_up_to(index + 1, bucket + 2);
    for (const std::uint64_t offset : later_rows_) {
      const std::size_t first = (bucket + offset - 1) & (size - 1);
      test_up_to(starts_[first], first + 3);
    }
    packed_.match(index, {near.data(), count}, visit);
  }

 private:
  using Cells = Eigen::Matrix<std::int64_t, N, 1>;

  /// It never decreases along an axis, however far out, which is all that correctness needs.
  Cells cells_at(const Place<N>& place) const {
    Cells cells;
    for (int i = 0; i < N; ++i) {
      const double scaled = std::clamp(place[i] * scale_, -0x1p60, 0x1p60);
      cells[i] = static_cast<std::int64_t>(scaled);
      cells[i] -= static_cast<double>(cells[i]) > scaled ? 1 : 0;
    }
    return cells;
  }

  std::uint32_t bucket_of(const Cells& cells) const {
    std::uint64_t sum = 0;
    for (int i = 0; i < N; ++i) sum += static_cast<std::uint64_t>(cells[i]) * strides_[i];
    return static_cast<std::uint32_t>(sum & (firsts_.size() - 1));
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
      if (bodies_[slot].is_in_grid) visit(slot);
    }
  }

  void resize(std::size_t size) {
    firsts_ = std::vector<std::uint32_t>(size, no_slot);
    // Strides near irrational shares of the table scatter a flat or thin world as well as a square
    // one, and leave all 3^N neighbours in different buckets.
    const auto share = [&](double part) {
      return static_cast<std::uint64_t>(part * static_cast<double>(size)) | 1;
    };
    if constexpr (N == 2) {
      strides_ = {1, share(0.6180339887498949)};
      later_rows_ = {strides_[1]};
    } else {
      strides_ = {1, share(0.7548776662466927), share(0.5698402909980532)};
      later_rows_ = {strides_[1], strides_[2] - strides_[1], strides_[2],
                     strides_[2] + strides_[1]};
    }
    for_each([&](std::uint32_t slot) {
      const std::uint32_t bucket =
          bucket_of(cells_at(bodies_[slot].box.min().template cast<double>()));
      bodies_.link(slot, bucket, firsts_[bucket]);
    });
  }

  Bodies<N>& bodies_;
  double scale_;
  std::size_t count_ = 0;
  BoxOf<N> reach_;  // Round all that has been here since the last packing.
  std::vector<std::uint32_t> firsts_;
  std::array<std::uint64_t, N> strides_{};
  std::array<std::uint64_t, N == 2 ? 1 : 4>
      later_rows_{};  // Half of the neighbouring rows along X.

  std::vector<std::uint32_t> starts_;
  PackedBodies packed_;
  Array<std::uint32_t> packed_buckets_;
};

}  // namespace kiln::impl
