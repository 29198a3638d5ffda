#pragma once

// What a layout must be, checked by brute force on the triangles that it compiles to.

#include <numbers>

#include "harness/harness.hpp"
#include "spatial/predicates.hpp"

namespace kiln::test {

struct LaidTriangle {
  double area() const { return impl::signed_area(uvs[0], uvs[1], uvs[2]) / 2; }
  double surface_area() const {
    return (places[1] - places[0])
               .cast<double>()
               .cross((places[2] - places[0]).cast<double>())
               .norm() /
           2;
  }

  std::array<Vec2, 3> uvs;
  std::array<Vec3, 3> places;
  Box2 box;
};

inline std::vector<LaidTriangle> laid_triangles(const Detail& mesh,
                                                const std::string& name = "uv") {
  const Snapshot snapshot = compile(mesh, {.attributes = {{name}}});
  std::vector<LaidTriangle> triangles(snapshot.triangle_count());
  for (std::size_t i = 0; i < snapshot.indices().size(); ++i) {
    LaidTriangle& own = triangles[i / 3];
    own.box.extend(own.uvs[i % 3] = snapshot.stream<Vec2>(name)[snapshot.indices()[i]]);
    own.places[i % 3] = snapshot.positions()[snapshot.indices()[i]];
  }
  return triangles;
}

/// Exactly: two counter-clockwise triangles are apart if a side of one has the other on its right.
inline std::size_t count_overlaps(std::vector<LaidTriangle> triangles) {
  const auto parts = [](const LaidTriangle& a, const LaidTriangle& b) {
    for (std::size_t i = 0; i < 3; ++i) {
      const auto is_out = [&](const Vec2& uv) {
        return impl::signed_area(a.uvs[i], a.uvs[(i + 1) % 3], uv) <= 0;
      };
      if (std::ranges::all_of(b.uvs, is_out)) return true;
    }
    return false;
  };
  std::ranges::sort(triangles, {}, [](const LaidTriangle& each) { return each.box.min().x(); });
  std::size_t count = 0;
  for (auto a = triangles.begin(); a != triangles.end(); ++a) {
    for (auto b = a + 1; b != triangles.end() && b->box.min().x() < a->box.max().x(); ++b) {
      if (a->box.intersects(b->box) && !parts(*a, *b) && !parts(*b, *a)) ++count;
    }
  }
  return count;
}

inline void check_layout(const Detail& mesh, const std::string& name = "uv") {
  mesh.validate();
  const std::vector<LaidTriangle> triangles = laid_triangles(mesh, name);
  const Box2 square(Vec2::Zero(), Vec2::Ones());
  CHECK(std::ranges::count_if(triangles,
                              [](const LaidTriangle& each) { return !(each.area() > 0); }) == 0);
  CHECK(std::ranges::all_of(triangles,
                            [&](const LaidTriangle& each) { return square.contains(each.box); }));
  CHECK(count_overlaps(triangles) == 0);
}

}  // namespace kiln::test
