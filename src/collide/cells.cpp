#include <algorithm>

#include <kiln/collide/cells.hpp>

#include "base/fail.hpp"
#include "base/texels.hpp"
#include "collide/convex.hpp"

namespace kiln {
namespace impl {
namespace {

/// Cells, both ends included; empty if `first` is past `last`.
struct CellRun {
  std::int64_t first;
  std::int64_t last;
};

/// A convex shape touches one run of cells in each row.
class CellCover {
 public:
  CellCover(const TileGrid& grid, const Shape2& shape)
      : convex_(shape), origin_(grid.origin.cast<double>()), size_(grid.cell_size.cast<double>()) {
    require_finite(grid.origin, "origin");
    for (const float side : grid.cell_size) require_positive(side, "cell_size");
    for (std::size_t i = 0; i < convex_.size(); ++i) core_.extend(convex_.corner(i));
  }

  CellRun along(int axis) const {
    return run(axis, core_.min()[axis] - convex_.radius, core_.max()[axis] + convex_.radius);
  }

  CellRun in_row(std::int64_t row) const {
    const double bottom = edge(1, row);
    const double top = edge(1, row + 1);
    if (convex_.size() == 1) {
      const Vec2d centre = convex_.corner(0);
      const double rise = centre.y() - std::clamp(centre.y(), bottom, top);
      const double half = std::sqrt(std::max(0.0, convex_.radius * convex_.radius - rise * rise));
      return run(0, centre.x() - half, centre.x() + half);
    }
    Eigen::AlignedBox2d part;
    for (std::size_t i = 0; i < convex_.size(); ++i) {
      const Vec2d from = convex_.corner(i);
      const Vec2d to = convex_.corner(i + 1);
      if (from.y() >= bottom && from.y() <= top) part.extend(from);
      for (const double y : {bottom, top}) {
        if ((from.y() < y) != (to.y() < y))
          part.extend(from + (y - from.y()) * (to - from) / (to.y() - from.y()));
      }
    }
    return part.isEmpty() ? CellRun{1, 0} : run(0, part.min().x(), part.max().x());
  }

 private:
  CellRun run(int axis, double low, double high) const {
    const auto scaled = [&](double place) {
      return std::clamp((place - origin_[axis]) / size_[axis], -0x1p40, 0x1p40);
    };
    CellRun cells{static_cast<std::int64_t>(std::floor(scaled(low))) - 1,
                  static_cast<std::int64_t>(std::floor(scaled(high))) + 1};
    for (int i = 0; i < 2; ++i) {
      cells.first += edge(axis, cells.first + 1) < low ? 1 : 0;
      cells.last -= edge(axis, cells.last) > high ? 1 : 0;
    }
    return cells;
  }

  /// Where a cell starts, rounded as `TileGrid::box` rounds it.
  double edge(int axis, std::int64_t cell) const {
    return static_cast<float>(
        std::clamp(origin_[axis] + static_cast<double>(cell) * size_[axis], -3.4e38, 3.4e38));
  }

  Convex2 convex_;
  Vec2d origin_;
  Vec2d size_;
  Eigen::AlignedBox2d core_;
};

template <class IsSolid>
PixelMask mask_of(const Image& image, const Vec4& atlas, const IsSolid& is_solid) {
  check_image(image);
  for (const float side : atlas) require(side >= 0 && side <= 1, "atlas", "0 to 1", side);
  const Eigen::Array2f pixels(image.width, image.height);
  const Eigen::Array2i from = (atlas.head<2>().array() * pixels).round().cast<int>();
  const Eigen::Array2i to = (atlas.tail<2>().array() * pixels).round().cast<int>();
  PixelMask mask(std::abs(to.x() - from.x()), std::abs(to.y() - from.y()));
  const auto source = [&](int axis, int i) {
    return to[axis] > from[axis] ? from[axis] + i : from[axis] - 1 - i;
  };
  for (int y = 0; y < mask.height(); ++y) {
    for (int x = 0; x < mask.width(); ++x)
      mask.set({x, y}, is_solid(image.at(source(0, x), image.height - 1 - source(1, y))));
  }
  return mask;
}

}  // namespace
}  // namespace impl

std::vector<Cell> cells_touching(const TileGrid& grid, const Shape2& shape) {
  using namespace impl;
  const CellCover cover(grid, shape);
  const CellRun columns = cover.along(0);
  const CellRun rows = cover.along(1);
  constexpr std::int64_t most = 1 << 26;
  std::int64_t count = rows.last - rows.first;
  for (std::int64_t y = rows.first; y <= rows.last && count <= most; ++y)
    count += cover.in_row(y).last - cover.in_row(y).first;
  if (count > most || std::max({-columns.first, columns.last, -rows.first, rows.last}) >=
                          std::numeric_limits<int>::max())
    fail(ErrorCode::limit_exceeded,
         "the shape covers too many cells, or lies too far out to number them");
  std::vector<Cell> cells;
  for (std::int64_t y = rows.first; y <= rows.last; ++y) {
    for (auto [x, last] = cover.in_row(y); x <= last; ++x)
      cells.emplace_back(static_cast<int>(x), static_cast<int>(y));
  }
  return cells;
}

PixelMask::PixelMask(int width, int height)
    : width_(width), height_(height), row_words_((std::int64_t{width} + 63) / 64) {
  using namespace impl;
  require_at_least(std::min(width, height), 0, "a mask's size");
  if (std::max(width, height) > 1 << 16)
    fail(ErrorCode::limit_exceeded, "a mask's side of {} is past the limit of 65536",
         std::max(width, height));
  words_.resize(row_words_ * height);
}

PixelMask PixelMask::from_alpha(const Image& image, float cutoff, const Vec4& atlas) {
  using namespace impl;
  return mask_of(image, atlas, [&](const Image::Pixel& pixel) {
    return static_cast<float>(pixel[3]) / 255 >= cutoff;
  });
}

PixelMask PixelMask::from_colour_key(const Image& image, const std::array<std::uint8_t, 3>& key,
                                     const Vec4& atlas) {
  using namespace impl;
  return mask_of(image, atlas, [&](const Image::Pixel& pixel) {
    return !std::equal(key.begin(), key.end(), pixel.begin());
  });
}

void PixelMask::set(const Cell& cell, bool is_solid) {
  using namespace impl;
  if (cell.minCoeff() < 0 || cell.x() >= width_ || cell.y() >= height_)
    fail(ErrorCode::invalid_argument, "the cell {},{} is outside a mask of {} by {}", cell.x(),
         cell.y(), width_, height_);
  if (at(cell) != is_solid)
    words_[cell.y() * row_words_ + cell.x() / 64] ^= std::uint64_t{1} << cell.x() % 64;
}

std::uint64_t PixelMask::word_at(std::int64_t x, std::int64_t y) const {
  if (y < 0 || y >= height_) return 0;
  const auto word = [&](std::int64_t i) {
    return i >= 0 && i < row_words_ ? words_[y * row_words_ + i] : 0;
  };
  const std::int64_t shift = x & 63;
  return word(x >> 6) >> shift | (shift == 0 ? 0 : word((x >> 6) + 1) << (64 - shift));
}

bool PixelMask::overlaps(const PixelMask& other, const Cell& offset) const {
  const std::int64_t right =
      std::min<std::int64_t>(width_, std::int64_t{offset.x()} + other.width_);
  const std::int64_t top =
      std::min<std::int64_t>(height_, std::int64_t{offset.y()} + other.height_);
  for (std::int64_t y = std::max(0, offset.y()); y < top; ++y) {
    for (std::int64_t x = std::max(0, offset.x()); x < right; x += 64) {
      if ((word_at(x, y) & other.word_at(x - offset.x(), y - offset.y())) != 0) return true;
    }
  }
  return false;
}

bool PixelMask::overlaps(const Shape2& shape, const TileGrid& grid) const {
  using namespace impl;
  const CellCover cover(grid, shape);
  const CellRun rows = cover.along(1);
  for (std::int64_t y = std::max<std::int64_t>(0, rows.first); y <= rows.last && y < height_; ++y) {
    const CellRun run = cover.in_row(y);
    for (std::int64_t x = std::max<std::int64_t>(0, run.first); x <= run.last && x < width_;
         x += 64) {
      if (word_at(x, y) << (63 - std::min<std::int64_t>(run.last - x, 63)) != 0) return true;
    }
  }
  return false;
}

}  // namespace kiln
