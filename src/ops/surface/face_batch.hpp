#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Works out the unit normals and corner angles of polygons. Triangles and quads are set aside and
/// done many at a time, one to a vector lane. A polygon with no area has a zero normal.
class FaceBatch {
 public:
  explicit FaceBatch(const Store& store) : store_(store), positions_(store.positions()) {}

  /// Sooner or later calls `sink(run, normal, angle)`, where `angle(i)` is that of corner i in
  /// radians. Calls come in the order in which polygons were added.
  template <class Sink>
  void add(Corners run, const Sink& sink) {
    if (run.count() > 4) {
      flush(sink);
      const Vec3 normal = solve_large(run);
      sink(run, normal, [&](std::uint32_t corner) { return large_angles_[corner]; });
      return;
    }
    runs_[count_] = run;
    if (++count_ == lanes) flush(sink);
  }

  template <class Sink>
  void flush(const Sink& sink) {
    if (count_ == 0) return;
    solve();
    for (std::size_t i = 0; i < count_; ++i) {
      sink(runs_[i], Vec3(normals_[0][i], normals_[1][i], normals_[2][i]),
           [&](std::uint32_t corner) { return angles_[corner][i]; });
    }
    count_ = 0;
  }

  static constexpr std::size_t lanes = 64;
  using Lanes = std::array<float, lanes>;
  using Vectors = std::array<Lanes, 3>;

 private:
  void solve();
  Vec3 solve_large(Corners run);

  const Store& store_;
  const Vec3* positions_;
  std::size_t count_ = 0;
  std::array<Corners, lanes> runs_{};
  alignas(64) std::array<Vectors, 4> corners_{};
  alignas(64) Vectors normals_{};
  alignas(64) std::array<Lanes, 4> angles_{};
  std::vector<float> large_angles_;
};

}  // namespace kiln::impl
