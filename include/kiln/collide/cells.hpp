#pragma once

// Tiles and pixels. X goes right and Y up.

#include <array>
#include <cstdint>
#include <vector>

#include <kiln/base/image.hpp>
#include <kiln/collide/contact.hpp>
#include <kiln/export.h>

namespace kiln {

using Cell = Eigen::Vector2i;

/// Cell 0,0 has its bottom left corner at `origin`.
struct TileGrid {
  Vec2 origin = Vec2::Zero();
  Vec2 cell_size = Vec2::Ones();

  /// For `contact`.
  Box2 box(const Cell& cell) const {
    const auto corner = [&](double step) -> Vec2 {
      return (origin.cast<double>().array() +
              (cell.cast<double>().array() + step) * cell_size.cast<double>().array())
          .cast<float>();
    };
    return {corner(0), corner(1)};
  }
};

/// The cells that a shape touches, row by row. Throws `limit_exceeded` past 2^26 of them, and
/// `invalid_argument`.
KILN_API std::vector<Cell> cells_touching(const TileGrid& grid, const Shape2& shape);

/// A bit for each cell: the solid pixels of a sprite, or the solid tiles of a map.
class KILN_API PixelMask {
 public:
  /// All clear. Throws `limit_exceeded` past 65,536 a side.
  PixelMask(int width, int height);

  // These read a rectangle of the image, given as a card's `atlas` is; a mirrored one gives a
  // mirrored mask.

  /// Solid where alpha is at least `cutoff`.
  static PixelMask from_alpha(const Image& image, float cutoff = 0.5F,
                              const Vec4& atlas = {0, 0, 1, 1});
  /// Solid wherever the colour is not the key.
  static PixelMask from_colour_key(const Image& image, const std::array<std::uint8_t, 3>& key,
                                   const Vec4& atlas = {0, 0, 1, 1});

  int width() const { return width_; }
  int height() const { return height_; }
  /// False outside the mask.
  bool at(const Cell& cell) const { return (word_at(cell.x(), cell.y()) & 1) != 0; }
  /// Throws `invalid_argument` outside it.
  void set(const Cell& cell, bool is_solid = true);

  /// Whether a cell is solid in both, with the other's cell 0,0 on this one's `offset`. It tests 64
  /// cells at a time, and only where the two rectangles overlap.
  bool overlaps(const PixelMask& other, const Cell& offset) const;
  /// Whether a shape touches a solid cell, with the mask laid on a grid.
  bool overlaps(const Shape2& shape, const TileGrid& grid = {}) const;

 private:
  /// The 64 cells from one rightward, with 0 for those outside.
  std::uint64_t word_at(std::int64_t x, std::int64_t y) const;

  int width_;
  int height_;
  std::int64_t row_words_;
  std::vector<std::uint64_t> words_;
};

}  // namespace kiln
