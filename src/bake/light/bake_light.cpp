// The options of light, and its bake.

#include <algorithm>
#include <memory>

#include "bake/light/light_tracer.hpp"
#include "bake/measures.hpp"
#include "base/options.hpp"

namespace kiln {
namespace impl {

/// As an option, a light is its position and its colour.
template <>
struct FieldType<PointLight> {
  static constexpr OptionShape shape{OptionKind::real, 6};
  static constexpr Range limits = FieldType<float>::limits;
  static void read(const PointLight& field, FieldReader& reader) {
    FieldType<Vec3>::read(field.position, reader);
    FieldType<Vec3>::read(field.colour, reader);
  }
  static void write(PointLight& field, std::span<const double> numbers, std::string_view text) {
    FieldType<Vec3>::write(field.position, numbers, text);
    FieldType<Vec3>::write(field.colour, numbers.subspan(3), text);
  }
};

namespace {

void list_rules_for(OptionList& list, const Light& light) {
  list.require(light.position.allFinite(), "a light's position must be finite");
  list.require(light.colour.allFinite() && light.colour.minCoeff() >= 0,
               "a light's colour must be at least 0");
  list.require(light.kind == Light::Kind::point ||
                   (light.direction.allFinite() && !light.direction.isZero(0)),
               "a spot or a sun needs a direction");
  const float widest = light.kind == Light::Kind::sun ? 1 : unlimited;
  list.require(light.radius >= 0 && light.radius < widest,
               "a light's radius must be at least 0, and a sun's less than 1");
  list.require(light.range > 0, "a light's range must be above 0");
  list.require(light.inner_degrees >= 0 && light.inner_degrees <= light.outer_degrees &&
                   light.outer_degrees <= 180,
               "a spot's angles must be from 0 to 180, and the inner no more than the outer");
}

void list_rules_for(OptionList& list, const Environment& image) {
  list.require(image.width > 0 && image.height > 0 &&
                   image.pixels.size() == static_cast<std::size_t>(image.width) * image.height,
               "an environment needs a pixel for each place in its width and height");
  const auto is_light = [](const Vec3& pixel) {
    return pixel.allFinite() && pixel.minCoeff() >= 0;
  };
  list.require(std::ranges::all_of(image.pixels, is_light),
               "an environment's colours must be at least 0");
}

}  // namespace

Bake light_measure(const Lighting& lighting) {
  const auto prepare = [&lighting](World& world, const RayBudget& rays) -> Tracer {
    return [tracer = std::make_shared<LightTracer>(world, lighting, rays)](
               const Site& site, TraceScratch& scratch) { return tracer->trace(site, scratch); };
  };
  return {.usual_attribute = standard::colour,
          .quantity = {Quantity::Kind::colour, 3},
          .gather = prepare,
          .is_light = true,
          .has_tone_curve = lighting.tone_curve,
          .usual_slot = light_slot,
          .is_noisy = true};
}

}  // namespace impl

void Lighting::describe(OptionList& list) {
  using namespace impl;
  list.add(sun_direction, "sun-direction", "X,Y,Z", "The direction toward the sun", a_direction);
  list.add(sun_colour, "sun-colour", "R,G,B", "What a surface that faces it gets", from_zero);
  list.add(sun_width_degrees, "sun-width", "DEGREES", "Softens its shadows", {.range = {0, 90}});
  list.add(sky, "sky", "R,G,B", "The colour straight up", from_zero);
  list.add(horizon, "horizon", "R,G,B", "The sky's if not given", from_zero);
  list.add(nadir, "nadir", "R,G,B", "The colour straight down; the horizon's if not given",
           from_zero);
  list.add(point_lights, "point-lights", "X,Y,Z,R,G,B ...",
           "A point light, and its colour at a distance of 1; may be given again",
           {.is_repeatable = true});
  list.add(bounces, "bounces", "N", "Diffuse bounces", {.range = {0, 64}});
  list.add(environment_turn_degrees, "environment-turn", "DEGREES",
           "Turns the environment about Y");
  list.add(exposure, "exposure", "STOPS", "Each doubles the light; below 0, each halves it",
           {.range = {-64, 64}});
  list.flag(tone_curve, "tone-curve", "Bring any brightness under 1, where it would be clipped");
  for (const Light& light : lights) list_rules_for(list, light);
  if (environment) list_rules_for(list, *environment);
  for (const PointLight& lamp : point_lights) {
    list.require(lamp.colour.minCoeff() >= 0, "a point light's colour must be at least 0");
    list.require(lamp.radius >= 0 && std::isfinite(lamp.radius),
                 "a point light's radius must be at least 0");
  }
}

BakeResult bake_light(Detail& detail, const Lighting& lighting, const BakeOptions& options) {
  check_options(lighting);
  return impl::run_bake(detail, impl::light_measure(lighting), options);
}

}  // namespace kiln
