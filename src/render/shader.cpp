#include "render/shader.hpp"

#include <algorithm>

#include "snapshot/packed.hpp"
#include "snapshot/stream_values.hpp"

namespace kiln::impl {
namespace {

constexpr float half_wire_samples = 0.55F * samples_a_side;

/// A key light over the camera's left shoulder, and soft light that is stronger from above.
float light(const Vec3& normal) {
  static const Vec3 key = Vec3(-0.45F, 0.65F, -0.62F).normalized();
  return 0.24F + 0.08F * normal.y() + 0.66F * std::max(0.0F, normal.dot(key));
}

}  // namespace

Vec3 ShapeShader::shade(const Vec3& weights, const Vec3& gradients) const {
  Vec3 colour = colours_ * weights;
  if (is_lit_) colour *= light((normals_ * weights).normalized());
  for (int i = 0; i < 3; ++i) {
    if (has_wire_[i] && weights[i] < half_wire_samples * gradients[i]) {
      return colour.maxCoeff() > 0.05F ? Vec3(colour * 0.06F) : Vec3::Constant(0.3F);
    }
  }
  return colour;
}

Shader::Shader(const Snapshot& snapshot, const Screen& screen, const View& view,
               const RenderOptions& options)
    : screen_(screen),
      view_(view),
      is_lit_(!options.unlit),
      colours_(stream_values<3>(snapshot.find_stream("Cd"))),
      normals_(stream_values<3>(snapshot.find_stream("N"))) {
  const auto add_runs = [&](std::span<const DrawRange> ranges, std::size_t first,
                            std::size_t arity) {
    for (const DrawRange& range : ranges) {
      const auto found = snapshot.materials().find(range.material);
      material_runs_.emplace_back(
          first + (range.first_index + range.index_count) / arity,
          found == snapshot.materials().end() ? Vec3::Ones() : found->second.colour);
    }
  };
  add_runs(snapshot.ranges(), 0, 3);
  add_runs(snapshot.line_ranges(), snapshot.triangle_count(), 2);
  if (options.wire) find_wires(snapshot);
}

// A polygon's corners have consecutive slots and its triangles lie together, so its own edges are
// those that go up by one slot, and the one from its last slot to its first.
void Shader::find_wires(const Snapshot& snapshot) {
  const Packed& packed = Packed::of(snapshot);
  const auto& owners = packed.triangles.primitives;
  wires_.resize(owners.size());
  for (std::size_t begin = 0, end = 0; begin < owners.size(); begin = end) {
    while (end < owners.size() && owners[end] == owners[begin]) ++end;
    const std::size_t last_to_first = end - begin + 1;
    for (std::size_t triangle = begin; triangle < end; ++triangle) {
      for (std::size_t i = 0; i < 3; ++i) {
        const std::size_t from = packed.triangle_vertices[triangle][(i + 1) % 3];
        const std::size_t to = packed.triangle_vertices[triangle][(i + 2) % 3];
        wires_[triangle][i] = to == from + 1 || from == to + last_to_first;
      }
    }
  }
}

Vec3 Shader::material_colour(std::size_t shape) const {
  return std::ranges::upper_bound(material_runs_, shape, {},
                                  [](const auto& run) { return run.first; })
      ->second;
}

ShapeShader Shader::prepare(std::size_t shape) const {
  const auto vertices = screen_.vertices(shape);
  ShapeShader result;
  result.colours_.colwise() = material_colour(shape);
  for (int i = 0; i < 3 && !colours_.empty(); ++i) {
    result.colours_.col(i).array() *= colours_[vertices[i]].array();
  }
  if (!screen_.is_triangle(shape)) return result;
  if (!wires_.empty()) result.has_wire_ = wires_[shape];
  result.is_lit_ = is_lit_;
  if (!is_lit_) return result;

  const auto corner = [&](std::size_t i) { return screen_.view_position(vertices[i]); };
  const Vec3d sight = view_.is_orthographic ? Vec3d::UnitZ() : corner(0);
  // View space is left-handed, so the winding gives the normal of the back.
  const Vec3d front = -polygon_normal(3, corner).normalized();
  const double side = front.dot(sight) > 0 ? -1 : 1;
  for (int i = 0; i < 3; ++i) {
    Vec3d normal = front;
    if (!normals_.empty()) normal = view_.axes * normals_[vertices[i]].cast<double>();
    if (!normal.allFinite() || normal.isZero(0)) normal = front;
    result.normals_.col(i) = (side * normal).cast<float>();
  }
  return result;
}

}  // namespace kiln::impl
