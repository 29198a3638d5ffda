#include "shapes/lattice.hpp"

#include <array>
#include <cmath>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {
namespace {

/// Numbers a lattice's points and corners.
struct Numbering {
  explicit Numbering(const Lattice& lattice)
      : rows(static_cast<std::uint32_t>(lattice.rows)),
        columns(static_cast<std::uint32_t>(lattice.columns)),
        lines(lattice.wraps_rows ? rows : rows + 1),
        line_length(lattice.wraps_columns ? columns : columns + 1),
        poles(lattice.poles) {}

  bool is_pole(std::uint32_t line) const {
    return (poles[0] && line == 0) || (poles[1] && line == rows);
  }

  std::uint32_t point(std::uint32_t line, std::uint32_t column) const {
    if (line == lines) line = 0;
    if (column == line_length || is_pole(line)) column = 0;
    return line * line_length + column - (poles[0] && line > 0 ? line_length - 1 : 0);
  }
  std::uint32_t point_count() const { return point(lines - 1, line_length - 1) + 1; }

  std::uint32_t first_vertex(std::uint32_t row) const {
    const std::uint32_t triangle_rows =
        (poles[0] && row > 0 ? 1 : 0) + (poles[1] && row == rows ? 1 : 0);
    return (4 * row - triangle_rows) * columns;
  }

  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t lines;
  std::uint32_t line_length;
  std::array<bool, 2> poles;
};

void add_lattice_points(Store& store, const Lattice& lattice, const Numbering& at) {
  const std::uint32_t count = at.point_count();
  store.points.add(Attribute(Domain::point, standard::normal, type_of<Vec3>));
  store.reserve(store.points, count);
  Vec3* positions = store.points.at(standard::position).overwrite<Vec3>(count, count);
  Vec3* normals = store.points.at(standard::normal).overwrite<Vec3>(count, count);
  parallel_tasks(at.lines, [&](std::size_t task) {
    const auto line = static_cast<std::uint32_t>(task);
    for (std::uint32_t column = 0; column < (at.is_pole(line) ? 1 : at.line_length); ++column) {
      const Lattice::Sample sample = lattice.sample(line, column);
      // Adding zero turns -0 into 0, which reads better in a file.
      positions[at.point(line, column)] = sample.position.cast<float>() + Vec3::Zero();
      normals[at.point(line, column)] = sample.normal.cast<float>() + Vec3::Zero();
    }
  });
  store.append_points(count, store.epoch);
}

void add_lattice_faces(Store& store, const Numbering& at) {
  const std::uint32_t face_count = at.rows * at.columns;
  const std::uint32_t vertex_count = at.first_vertex(at.rows);
  store.vertices.add(Attribute(Domain::vertex, standard::uv, type_of<Vec2>));
  store.reserve(store.primitives, face_count);
  store.reserve(store.vertices, vertex_count);
  Corners* faces = store.corners.edit(0, face_count);
  std::uint32_t* points = store.vertex_points.edit(0, vertex_count);
  Vec2* uvs = store.vertices.at(standard::uv).overwrite<Vec2>(vertex_count, vertex_count);

  parallel_tasks(at.rows, [&](std::size_t task) {
    const auto row = static_cast<std::uint32_t>(task);
    std::uint32_t vertex = at.first_vertex(row);
    const auto add_corner = [&](std::uint32_t line, std::uint32_t column) {
      // A pole's one corner takes the middle of the column.
      const double u = at.is_pole(line) ? column + 0.5 : column;
      points[vertex] = at.point(line, column);
      uvs[vertex++] = Vec2d(u / at.columns, 1.0 * line / at.rows).cast<float>();
    };
    for (std::uint32_t column = 0; column < at.columns; ++column) {
      const std::uint32_t first = vertex;
      add_corner(row, column);
      if (!at.is_pole(row)) add_corner(row, column + 1);
      if (!at.is_pole(row + 1)) add_corner(row + 1, column + 1);
      add_corner(row + 1, column);
      faces[row * at.columns + column] = Corners::make(first, vertex - first);
    }
  });
  store.append_primitives(face_count, vertex_count);
}

}  // namespace

Detail build_lattice(const Lattice& lattice, const Limits& limits) {
  Detail detail(limits);
  const Numbering numbering(lattice);
  add_lattice_points(store_of(detail), lattice, numbering);
  add_lattice_faces(store_of(detail), numbering);
  return detail;
}

void check_lattice_size(int rows, int columns, const Limits& limits) {
  check_slot_count(limits, Domain::vertex, std::size_t{4} * rows * columns);
}

}  // namespace kiln::impl
