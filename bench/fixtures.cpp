#include "fixtures.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>

#include <malloc.h>
#include <unistd.h>

#include <kiln/core.hpp>

namespace kiln::bench {

int& scale() {
  static int factor = 1;
  return factor;
}

int scaled(int side, int dimensions) {
  return static_cast<int>(side * std::pow(scale(), 1.0 / dimensions));
}

Detail torus_1m() {
  return torus({.rows = scaled(1000), .columns = scaled(1000)});
}

const FlatMesh& flat_torus_1m() {
  static const FlatMesh flat = [] {
    const Detail mesh = torus_1m();
    const auto copy = [](auto values) { return std::vector(values.begin(), values.end()); };
    FlatMesh result{copy(mesh.positions()),
                    copy(mesh.read<Vec3>(Domain::point, "N")),
                    copy(mesh.read<Vec2>(Domain::vertex, "uv")),
                    {}};
    result.quads.resize(mesh.primitive_count());
    for (const VertexId vertex : mesh.vertices()) {
      result.quads[vertex.slot / 4][vertex.slot % 4] = mesh.point(vertex).slot;
    }
    return result;
  }();
  return flat;
}

const std::vector<std::uint32_t>& random_half() {
  static const std::vector<std::uint32_t> half = [] {
    std::vector<std::uint32_t> numbers(flat_torus_1m().quads.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
    numbers.resize(numbers.size() / 2);
    return numbers;
  }();
  return half;
}

Detail lumpy_scan() {
  Detail mesh = torus({.rows = scaled(224), .columns = scaled(224)});
  const auto normals = mesh.read<Vec3>(Domain::point, "N");
  for (const PointId point : mesh.points()) {
    const Vec3 p = mesh.position(point);
    const auto lumps = [&](float frequency) {
      return (p * frequency).array().sin().prod() / frequency;
    };
    mesh.set_position(point, p + 0.5F * (lumps(9) + lumps(23) + lumps(71)) * normals[point.slot]);
  }
  mesh.remove_attribute(Domain::vertex, "uv");
  triangulate(mesh);
  compute_normals(mesh, {.cusp_degrees = 180});
  return mesh;
}

Detail boolean_input(bool is_second) {
  Detail mesh = lumpy_scan();
  mesh.remove_attribute(Domain::point, "N");
  if (is_second) transform(mesh, {.translate = {0.3F, 0.1F, 0.2F}, .rotate = {40, 0, 0}});
  return mesh;
}

Detail small_cutter() {
  Detail ball = sphere({.radius = 0.03F});
  transform(ball, {.translate = {0.5F, 0.2F, 0}});
  return ball;
}

std::vector<Detail> chain_of_cutters() {
  const Detail scan = boolean_input(false);
  std::vector<Detail> balls(200, sphere({.radius = 0.03F}));
  for (std::size_t i = 0; i < balls.size(); ++i) {
    Detail& ball = balls[i];
    ball.remove_attribute(Domain::point, "N");
    ball.remove_attribute(Domain::vertex, "uv");
    transform(ball, {.translate = scan.positions()[i * 104'729 % scan.point_count()]});
  }
  return balls;
}

Outcome outcome_of(const Detail& mesh) {
  Detail dense = mesh;  // The positions of removed points must not count.
  if (!dense.is_compact()) dense.compact();
  return {static_cast<double>(dense.point_count() + dense.primitive_count()),
          magnitude_of(dense.positions())};
}

double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  malloc_trim(0);
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double bytes_per_quad(bool with_adjacency) {
  const double before = resident_bytes();
  const Detail mesh = torus_1m();
  if (with_adjacency) mesh.vertices(mesh.point_at(0));
  return (resident_bytes() - before) / static_cast<double>(mesh.primitive_count());
}

}  // namespace kiln::bench
