#include <algorithm>

#include <kiln/render/render.hpp>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/parallel.hpp"
#include "base/view.hpp"
#include "render/screen.hpp"
#include "render/shader.hpp"
#include "render/tile.hpp"

namespace kiln {
namespace impl {
namespace {

/// Tiles [left, right) by [top, bottom).
struct TileSpan {
  int left = 0;
  int right = 0;
  int top = 0;
  int bottom = 0;
};

TileSpan tiles_under(const ScreenPolygon& polygon, int columns, int rows) {
  if (polygon.size == 0) return {};
  const auto corners = std::span(polygon.corners).first(polygon.size);
  const auto span_along = [&](std::int64_t ScreenCorner::*axis, int tiles) {
    const auto [low, high] = std::ranges::minmax_element(corners, {}, axis);
    const std::int64_t first = std::max<std::int64_t>(0, sample_after((*low).*axis));
    const std::int64_t last =
        std::min<std::int64_t>(tiles * Tile::side - 1, sample_before((*high).*axis));
    if (first > last) return std::pair(0, 0);
    return std::pair(static_cast<int>(first / Tile::side), static_cast<int>(last / Tile::side + 1));
  };
  const auto [left, right] = span_along(&ScreenCorner::x, columns);
  const auto [top, bottom] = span_along(&ScreenCorner::y, rows);
  return left < right ? TileSpan{left, right, top, bottom} : TileSpan{};
}

void check_picture_size(const RenderOptions& options) {
  for (const int side : {options.width, options.height}) {
    require(side >= 1, "size", "at least 1", side);
    // The second bound is what the fixed-point edge functions have room for.
    const std::size_t limit = std::min<std::size_t>(options.limits.image_side, 1 << 19);
    if (static_cast<std::size_t>(side) > limit) {
      fail(ErrorCode::limit_exceeded, "an image side of {} pixels is past the limit of {}", side,
           limit);
    }
  }
}

}  // namespace
}  // namespace impl

void RenderOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(background, "background", "R,G,B", "Linear colour behind the model", a_share);
  list.flag(unlit, "unlit", "Show the colours as they are");
  list.flag(wire, "wire", "Draw the edges of the polygons");
  list.flag(painter, "painter", "No depth buffer: what is drawn later covers the rest");
  camera.describe(list);
}

Image render(const Snapshot& snapshot, const RenderOptions& options) {
  using namespace impl;
  check_options(options);
  check_picture_size(options);
  const View view(options.camera, 1.0 * options.width / options.height, snapshot.positions());
  const Shapes shapes(snapshot, view, options);
  const Screen screen(shapes, view, options.width, options.height);
  const Shader shader(shapes, screen, view, options);
  const auto columns = static_cast<int>(chunk_count(options.width, Tile::side_pixels));
  const auto rows = static_cast<int>(chunk_count(options.height, Tile::side_pixels));

  std::vector<TileSpan> spans(shapes.size());
  parallel_for(spans.size(), [&](std::uint32_t shape) {
    spans[shape] = tiles_under(screen.project(shape), columns, rows);
  });

  Image image{options.width, options.height, {}};
  image.pixels.resize(static_cast<std::size_t>(options.width) * options.height);
  Meter meter(options.progress, static_cast<std::size_t>(rows) * columns);
  parallel_tasks(rows, [&](std::size_t task) {
    // Shapes are binned a row of tiles at a time, and keep their order.
    const auto row = static_cast<int>(task);
    std::vector<std::vector<std::uint32_t>> bins(columns);
    for (std::uint32_t shape = 0; shape < spans.size(); ++shape) {
      const TileSpan& span = spans[shape];
      if (row < span.top || row >= span.bottom) continue;
      for (int column = span.left; column < span.right; ++column) bins[column].push_back(shape);
    }
    for (int column = 0; column < columns; ++column) {
      Tile tile(column, row, options.background);
      for (const std::uint32_t shape : bins[column]) {
        tile.draw(screen.project(shape), shader.prepare(shape));
      }
      tile.resolve(image);
      meter.advance(1);
    }
  });
  meter.finish();
  return image;
}

}  // namespace kiln
