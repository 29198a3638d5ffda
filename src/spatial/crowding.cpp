// A Bloom filter of grid cells. Each position sets a bit for its own cell, and a second bit if the
// first was set already. It is alone if its own cell lacks the second, and the other cells that its
// ball reaches lack the first. Bits are only ever set, so the order of threads plays no part.

#include "spatial/crowding.hpp"

#include <atomic>
#include <bit>

#include "base/parallel.hpp"
#include "base/random.hpp"

namespace kiln::impl {

Array<std::uint8_t> mark_crowded(std::span<const Vec3> positions, double distance,
                                 const Eigen::AlignedBox3d& bounds) {
  using Cell = Eigen::Matrix<std::int64_t, 3, 1>;
  // The odd origin keeps the planes that models are built on away from the walls of cells.
  const double side = std::max({8 * distance, bounds.diagonal().norm() * 0x1p-30, 1e-300});
  const Vec3d origin = bounds.min() - Vec3d::Constant(1.41 * side);
  const auto cell_of = [&, per_side = 1 / side](const Vec3& position, double shift) -> Cell {
    return (((position.cast<double>() - origin).array() + shift) * per_side).cast<std::int64_t>();
  };

  // The two bits of a cell are side by side, in one word.
  Array<std::uint64_t> words(std::bit_ceil(positions.size()), 0);
  const auto bits_of = [&](const Cell& cell) {
    const auto own = cell.cast<std::uint64_t>().eval();
    const std::uint64_t hash = mix_bits(mix_bits(own.x() << 32 | own.y()) + own.z());
    return std::pair(&words[hash / 32 & (words.size() - 1)], std::uint64_t{1} << 2 * (hash % 32));
  };
  parallel_for(positions.size(), [&](std::uint32_t i) {
    const auto [word, first] = bits_of(cell_of(positions[i], 0));
    const std::atomic_ref shared(*word);
    if ((shared.fetch_or(first, std::memory_order_relaxed) & first) != 0)
      shared.fetch_or(2 * first, std::memory_order_relaxed);
  });

  Array<std::uint8_t> is_crowded(positions.size());
  parallel_for(positions.size(), [&](std::uint32_t i) {
    const Cell own = cell_of(positions[i], 0);
    const Cell low = cell_of(positions[i], -1.01 * distance);
    const Cell high = cell_of(positions[i], 1.01 * distance);
    std::uint64_t found = 0;
    for (std::int64_t x = low.x(); x <= high.x(); ++x) {
      for (std::int64_t y = low.y(); y <= high.y(); ++y) {
        for (std::int64_t z = low.z(); z <= high.z(); ++z) {
          const auto [word, first] = bits_of({x, y, z});
          found |= *word & (Cell(x, y, z) == own ? 2 * first : first);
        }
      }
    }
    is_crowded[i] = found != 0;
  });
  return is_crowded;
}

}  // namespace kiln::impl
