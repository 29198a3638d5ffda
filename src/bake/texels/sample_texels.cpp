// The image is sampled in bands of a few rows. In each, the triangles are drawn on a grid that is
// finer than the texels, and a texel's value is the mean over those of its places that they cover.
// A texel that only the very edge of a chart reaches is read at the nearest place on that edge, so
// a chart of any thinness gets values.

#include "bake/texels/texel_grid.hpp"
#include "base/scan.hpp"

namespace kiln::impl {
namespace {

/// Neighbours in a square get keys in a row, and so rays that fill each other's gaps.
std::uint32_t key_of_texel(int x, int y) {
  const auto spread = [](std::uint32_t bits) {
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  return spread(x) | spread(y) << 1;
}

/// A triangle where it lies on the image.
struct Footprint {
  /// Never quite on a side, from which a ray could start inside the face next to it.
  Vec3 weights_at(const Vec2d& place) const {
    const Vec2d last = to_weights * (place - corners[0]);
    const Vec3 weights = Vec3d(1 - last.sum(), last.x(), last.y()).cast<float>().cwiseMax(1e-4F);
    return weights.allFinite() ? Vec3(weights / weights.sum()) : Vec3::Constant(1.0F / 3);
  }

  std::uint32_t triangle;
  std::array<Vec2d, 3> corners;
  Eigen::Matrix2d to_weights;
  float spacing;  // On the surface, between texels.
};

class TexelBand {
 public:
  TexelBand(const Atlas& atlas, TexelPattern pattern, int top, int bottom)
      : atlas_(atlas),
        pattern_(pattern),
        top_(top),
        bottom_(bottom),
        fine_width_(static_cast<std::size_t>(atlas.size) * pattern.grid),
        fine_(fine_width_ * (bottom - top) * pattern.grid, no_slot),
        edges_(static_cast<std::size_t>(atlas.size) * (bottom - top)) {}

  void draw(const Canvas& canvas, std::uint32_t triangle) {
    Footprint& own = footprints_.emplace_back();
    own.triangle = triangle;
    for (std::uint32_t i = 0; i < 3; ++i)
      own.corners[i] = atlas_.place_of(3 * triangle + i, canvas);
    Eigen::Matrix2d sides;
    sides << own.corners[1] - own.corners[0], own.corners[2] - own.corners[0];
    own.to_weights = sides.inverse();
    const double texels = std::max(std::abs(sides.determinant()) / 2, 1.0);
    own.spacing = static_cast<float>(
        std::sqrt(atlas_.surface.area_vector(atlas_.sources[triangle]).norm() / texels));

    cover(own);
    for (std::uint32_t i = 0; i < 3; ++i) {
      if (atlas_.islands.is_border(3 * triangle + i))
        touch(own.corners[i], own.corners[(i + 1) % 3]);
    }
  }

  void read_texel(int x, int y, const std::function<bool(std::uint32_t)>& is_due,
                  const Tracer& read, TexelGrid& texels) {
    list_places(x, y);
    if (places_.empty() || !is_due(footprints_[places_[0].footprint].triangle)) return;
    const std::uint32_t island = island_of(places_[0]);
    std::erase_if(places_, [&](const Place& place) { return island_of(place) != island; });

    // With fewer sites than places, each texel leaves out others.
    const std::uint32_t key = key_of_texel(x, y);
    const std::size_t count = std::min<std::size_t>(pattern_.sites, places_.size());
    const std::size_t first = mix_bits(key) % places_.size();
    Reading sum{Vec4::Zero()};
    float found = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::size_t opposite = places_.size() - 1 - first;
      const bool is_pair = count == 2 && opposite != first;
      const Place& place = places_[is_pair && i == 1 ? opposite : (first + i) % places_.size()];
      const Footprint& own = footprints_[place.footprint];
      const Site site = face_site(atlas_.surface, atlas_.sources[own.triangle],
                                  own.weights_at(place.at), own.spacing, key * pattern_.sites + i);
      const std::optional<Reading> reading = read(site, scratch_);
      ++tallies.sites;
      tallies.missed += static_cast<double>(std::exchange(scratch_.misses, 0));
      if (!reading) continue;
      sum.value += reading->value;
      sum.soft += reading->soft;
      sum.soft_variance += reading->soft_variance;
      sum.sharp_variance += reading->sharp_variance;
      ++found;
    }

    const std::size_t texel = texels.at(x, y);
    texels.islands[texel] = island;
    if (found == 0) return;
    texels.values[texel] = sum.value / found;
    if (!texels.variances.empty()) texels.variances[texel] = sum.soft_variance / (found * found);
    if (!texels.sharp_parts.empty())
      texels.sharp_parts[texel] << (sum.value - sum.soft).head<3>() / found,
          sum.sharp_variance / (found * found);
  }

  Tallies tallies;

 private:
  struct Place {
    std::uint32_t footprint = no_slot;
    Vec2d at = Vec2d::Zero();
  };

  std::uint32_t island_of(const Place& place) const {
    return atlas_.islands.island_of(footprints_[place.footprint].triangle);
  }
  std::uint32_t newest() const { return static_cast<std::uint32_t>(footprints_.size() - 1); }
  std::uint32_t& fine_at(int x, int y) {
    return fine_[(y - top_ * pattern_.grid) * fine_width_ + x];
  }
  Place& edge_at(int x, int y) {
    return edges_[static_cast<std::size_t>(y - top_) * atlas_.size + x];
  }

  /// Where triangles lie on each other, the first stays.
  void cover(const Footprint& own) {
    const int grid = pattern_.grid;
    const CellRange range{{0, top_ * grid}, {atlas_.size * grid, bottom_ * grid}};
    scan_triangle({grid * own.corners[0], grid * own.corners[1], grid * own.corners[2]}, range,
                  [&](int y, int begin, int end) {
                    tallies.covered += end - begin;
                    for (std::uint32_t& owner : std::span(&fine_at(begin, y), end - begin)) {
                      if (owner != no_slot) ++tallies.overlapped;
                      owner = std::min(owner, newest());
                    }
                  });
  }

  /// Offers each texel that an edge passes through the middle of its way through.
  void touch(Vec2d from, Vec2d to) {
    if (from.y() > to.y()) std::swap(from, to);
    const auto cells = [](double low, double high, int begin, int end) {
      const auto cell = [&](double place) {
        return static_cast<int>(std::clamp<double>(place, begin, end));
      };
      return std::pair(cell(std::floor(low)), cell(std::floor(high) + 1));
    };
    // The shares of the edge between which it is in one row or column.
    const auto shares = [&](int axis, int cell) -> std::pair<double, double> {
      const double way = to[axis] - from[axis];
      if (way == 0) return {0, 1};
      const std::pair<double, double> ends =
          std::minmax({(cell - from[axis]) / way, (cell + 1 - from[axis]) / way});
      return {std::max(ends.first, 0.0), std::min(ends.second, 1.0)};
    };
    const auto [first_row, end_row] = cells(from.y(), to.y(), top_, bottom_);
    for (int y = first_row; y < end_row; ++y) {
      const auto [enters, leaves] = shares(1, y);
      const auto [left, right] =
          std::minmax({std::lerp(from.x(), to.x(), enters), std::lerp(from.x(), to.x(), leaves)});
      const auto [first, end] = cells(left, right, 0, atlas_.size);
      for (int x = first; x < end; ++x) {
        const auto [low, high] = shares(0, x);
        const Vec2d at = from + (to - from) * (std::max(low, enters) + std::min(high, leaves)) / 2;
        const Vec2d centre(x + 0.5, y + 0.5);
        Place& best = edge_at(x, y);
        if (best.footprint == no_slot ||
            (at - centre).squaredNorm() < (best.at - centre).squaredNorm())
          best = {newest(), at};
      }
    }
  }

  void list_places(int x, int y) {
    places_.clear();
    const int grid = pattern_.grid;
    for (int row = y * grid; row < (y + 1) * grid; ++row) {
      for (int column = x * grid; column < (x + 1) * grid; ++column) {
        if (fine_at(column, row) != no_slot)
          places_.push_back({fine_at(column, row), Vec2d(column + 0.5, row + 0.5) / grid});
      }
    }
    if (places_.empty() && edge_at(x, y).footprint != no_slot) places_.push_back(edge_at(x, y));
  }

  const Atlas& atlas_;
  TexelPattern pattern_;
  int top_;
  int bottom_;
  std::size_t fine_width_;
  std::vector<Footprint> footprints_;
  Array<std::uint32_t> fine_;  // The footprint at each place.
  std::vector<Place> edges_;   // By texel.
  std::vector<Place> places_;  // Of one texel.
  TraceScratch scratch_;
};

std::vector<std::vector<std::uint32_t>> triangles_by_band(const Atlas& atlas, const Canvas& canvas,
                                                          int rows) {
  std::vector<std::vector<std::uint32_t>> bands(chunk_count(atlas.size, rows));
  for (const std::uint32_t face : canvas.faces) {
    atlas.islands.mesh.for_each_triangle(face, [&](std::uint32_t triangle) {
      const auto y_of = [&](std::uint32_t i) {
        return atlas.place_of(3 * triangle + i, canvas).y();
      };
      const auto [low, high] = std::minmax({y_of(0), y_of(1), y_of(2)});
      if (atlas.sources[triangle] == no_slot || high < 0 || low >= atlas.size) return;
      const int last = static_cast<int>(std::min<double>(high, atlas.size - 1)) / rows;
      for (int band = static_cast<int>(std::max(low, 0.0)) / rows; band <= last; ++band)
        bands[band].push_back(triangle);
    });
  }
  return bands;
}

}  // namespace

Tallies sample_texels(const Atlas& atlas, const Canvas& canvas, TexelPattern pattern,
                      const std::function<bool(std::uint32_t triangle)>& is_due, const Tracer& read,
                      TexelGrid& texels, const Progress& progress) {
  const int rows = std::clamp(16 / pattern.grid, 1, 8);
  const auto bands = triangles_by_band(atlas, canvas, rows);
  std::vector<Tallies> tallies(bands.size());
  Meter meter(progress, bands.size() * atlas.size);
  parallel_tasks(bands.size(), [&](std::size_t number) {
    if (bands[number].empty()) return meter.advance(atlas.size);
    const int top = static_cast<int>(number) * rows;
    const int bottom = std::min(top + rows, atlas.size);
    TexelBand band(atlas, pattern, top, bottom);
    for (const std::uint32_t triangle : bands[number]) band.draw(canvas, triangle);
    // Column by column, each ray is near the last.
    constexpr int columns = 64;
    for (int x = 0; x < atlas.size; ++x) {
      for (int y = top; y < bottom; ++y) band.read_texel(x, y, is_due, read, texels);
      if (x % columns == columns - 1) meter.advance(columns);
    }
    tallies[number] = band.tallies;
  });

  Tallies total;
  for (const Tallies& each : tallies) total += each;
  return total;
}

}  // namespace kiln::impl
