#include <algorithm>
#include <map>

#include <kiln/bake/paint.hpp>

#include "bake/bake_options.hpp"
#include "bake/sites.hpp"
#include "bake/target.hpp"
#include "base/fail.hpp"
#include "base/options.hpp"
#include "ray/closest_point.hpp"
#include "ray/scenes.hpp"
#include "snapshot/packed.hpp"

namespace kiln {
namespace impl {
namespace {

/// Finds how strongly a dab covers each element.
class Brush {
 public:
  Brush(const Store& store, const Scenes& scenes, const Ray& ray, const Hit& hit,
        const PaintOptions& options)
      : store_(store),
        scenes_(scenes),
        ray_(ray),
        options_(options),
        eye_(ray.origin - scenes.shift()),
        centre_(hit.position - scenes.shift()) {
    if (options.radius == 0) {
      cover_primitive(scenes.scene_of(hit), static_cast<std::uint32_t>(hit.triangle));
      return;
    }
    std::vector<std::uint32_t> triangles;
    scenes.around(hit.position, options.radius,
                  [&](const SceneAt& at, const Vec3& local, double radius) {
                    find_near(at.scene, local, options.radius, triangles);
                    for (const std::uint32_t triangle : triangles) cover(at.scene, triangle);
                    return radius;
                  });
  }

  /// By slot.
  const std::map<std::uint32_t, float>& strengths() const { return strengths_; }

 private:
  /// Covers all of the primitive that a triangle is from. Its triangles are in a row.
  void cover_primitive(const Scene& scene, std::uint32_t triangle) {
    const auto& owners = Packed::of(scene.snapshot()).triangles.primitives;
    const std::uint32_t owner = owners[triangle];
    while (triangle > 0 && owners[triangle - 1] == owner) --triangle;
    for (; triangle < owners.size() && owners[triangle] == owner; ++triangle)
      cover(scene, triangle);
  }

  bool is_seen(const Vec3& local) const {
    const Vec3 sight = eye_ - local;
    return !scenes_.first_hit({local.cast<double>() + scenes_.shift().cast<double>(),
                               unit_or(sight, Vec3::UnitY()), 0, sight.norm(), ray_.filter,
                               ray_.min_alpha});
  }

  void cover(const Scene& scene, std::uint32_t triangle) {
    if (!HitTest(scene, ray_.filter).accepts(triangle)) return;
    const auto corners = scene.corners(triangle);
    const Vec3 normal =
        polygon_normal(3, [&](std::size_t i) { return corners[i]; }).normalized().cast<float>();
    const bool is_front = normal.dot(eye_ - corners[0]) > 0;
    if (options_.facing && !is_front) return;
    const Vec3 middle = (corners[0] + corners[1] + corners[2]) / 3;
    const auto touch = [&](std::uint32_t slot, const Vec3& place) {
      const float strength = strength_at(place);
      if (strength == 0) return;
      // Looking from just inside the face is what tells the corners of one point apart.
      const Vec3 from =
          place + (middle - place) / 256 + (is_front ? 1.0F : -1.0F) * lift_over(corners) * normal;
      if (options_.visible && !is_seen(from)) return;
      strengths_[slot] = std::max(strengths_[slot], strength);
    };

    const auto vertices = scene.snapshot().vertices_of_triangle(triangle);
    if (options_.domain != Domain::primitive) {
      for (std::size_t i = 0; i < 3; ++i)
        touch(store_.row_of(store_.check(vertices[i]), options_.domain), corners[i]);
      return;
    }
    const Vec3 weights = nearest_on(scene, triangle, centre_).weights.cast<float>();
    touch(store_.vertex_primitives[store_.check(vertices[0])],
          weights[0] * corners[0] + weights[1] * corners[1] + weights[2] * corners[2]);
  }

  float strength_at(const Vec3& place) const {
    if (options_.radius == 0) return 1;
    const float depth = 1 - (place - centre_).norm() / options_.radius;
    if (!(depth >= 0)) return 0;
    if (depth >= options_.falloff) return 1;
    const float t = depth / options_.falloff;
    return t * t * (3 - 2 * t);
  }

  const Store& store_;
  const Scenes& scenes_;
  const Ray& ray_;
  const PaintOptions& options_;
  Vec3 eye_;
  Vec3 centre_;
  std::map<std::uint32_t, float> strengths_;
};

/// The same strengths by vertex, in slot order.
std::map<std::uint32_t, float> on_vertices(const Store& store,
                                           const std::map<std::uint32_t, float>& strengths,
                                           Domain domain) {
  std::map<std::uint32_t, float> result;
  for (const auto& each : strengths) {
    const auto add = [&](std::uint32_t vertex) { result[vertex] = each.second; };
    if (domain == Domain::point) {
      store.adjacency().for_each(each.first, add);
    } else {
      store.vertices.for_each(store.corners[each.first].first, store.corners[each.first].end(),
                              add);
    }
  }
  return result;
}

}  // namespace
}  // namespace impl

void PaintOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(colour, "colour", "R,G,B", "Linear", a_colour);
  list.require(colour.allFinite(), "colour must be finite");
  list.choice(domain, "domain", {"point", "vertex", "primitive"}, "The kind of element");
  list.require(!attribute.empty(), "an attribute needs a name");
  list.add(radius, "radius", "R", "Of the brush; 0 paints just the primitive that is hit",
           from_zero);
  list.add(falloff, "falloff", "PART", "The outer part of the radius over which paint fades",
           zero_to_one);
  list.add(opacity, "opacity", "A", "How much of the old colour is covered", zero_to_one);
  list.flag(facing, "facing", "Only faces whose front is toward the origin");
  list.flag(visible, "visible", "Only what is seen from the origin");
  list_target(list, attribute, combine, "A name or a channel");
}

PaintResult paint(Detail& detail, const Raycaster& raycaster, const Ray& ray,
                  const PaintOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  Target target(store, options.attribute, {Quantity::Kind::paint, 3}, options.combine);
  PaintResult result{raycaster.first_hit(ray)};
  if (!result.hit || result.hit->placement) return result;

  std::map<std::uint32_t, float> strengths =
      Brush(store, Scenes(raycaster), ray, *result.hit, options).strengths();
  result.painted = strengths.size();
  if (strengths.empty()) return result;
  const Domain domain = domain_for_both(store.find(target.name()), options.domain);
  if (domain != options.domain) strengths = on_vertices(store, strengths, options.domain);
  const Vec4 colour(options.colour.x(), options.colour.y(), options.colour.z(), 0);
  for (const auto& [row, strength] : strengths)
    target.write(target.open(store, domain, row, row + 1), row, colour, strength * options.opacity);
  return result;
}

}  // namespace kiln
