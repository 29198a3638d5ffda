#include <iostream>

#include <kiln/kiln.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  kiln::Detail mesh = kiln::load(argv[1]).detail;
  kiln::compute_normals(mesh, {.cusp_degrees = 40});
  kiln::bake_ao(mesh, {.samples = 16});
  kiln::save(mesh, "main_job.glb");
  return kiln::load("main_job.glb").detail.find_attribute("Cd") ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
