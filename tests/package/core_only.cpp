#include <kiln/core.hpp>

int main() try {
  kiln::Detail mesh = kiln::box();
  kiln::compute_normals(mesh, {.cusp_degrees = 30});
  kiln::optimise_order(mesh);
  return kiln::compile(mesh).vertex_count() == 24 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
