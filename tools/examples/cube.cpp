// Why a cube has 8 points but may need 24 render vertices. Draws both kinds side by side.
//
//     example_cube [FILE.png]

#include <algorithm>
#include <iostream>

#include <kiln/kiln.hpp>

namespace {

kiln::Image show(const char* label, const kiln::Detail& cube) {
  const kiln::Snapshot snapshot = kiln::compile(cube);
  std::cout << label << ": " << cube.point_count() << " points, " << cube.vertex_count()
            << " vertices, " << cube.primitive_count() << " primitives -> "
            << snapshot.vertex_count() << " render vertices, " << snapshot.indices().size()
            << " indices\n";
  return kiln::render(snapshot, {.width = 400, .height = 400, .wire = true});
}

}  // namespace

int main(int argc, char** argv) try {
  // One normal for each point, and no UV seams: the three corners on a point can share a vertex.
  kiln::Detail smooth = kiln::box();
  smooth.remove_attribute(kiln::Domain::vertex, "uv");
  kiln::compute_normals(smooth, {.cusp_degrees = 180});

  // The same points, but each face has its own normal, so no two corners agree.
  kiln::Detail hard = smooth;
  kiln::compute_normals(hard, {.cusp_degrees = 30});

  const kiln::Image left = show("smooth", smooth);
  const kiln::Image right = show("hard", hard);
  kiln::Image both{left.width + right.width, left.height, {}};
  for (int y = 0; y < both.height; ++y) {
    std::copy_n(&left.at(0, y), left.width, std::back_inserter(both.pixels));
    std::copy_n(&right.at(0, y), right.width, std::back_inserter(both.pixels));
  }
  kiln::save(both, argc > 1 ? argv[1] : "cube.png");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
