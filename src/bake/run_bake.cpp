#include "bake/run_bake.hpp"

#include <algorithm>

#include <kiln/shapes/shapes.hpp>
#include <kiln/snapshot/compile.hpp>

#include "bake/detailed_model.hpp"
#include "bake/scene_bake.hpp"
#include "cards/render_state.hpp"
#include "geo/select/queries.hpp"
#include "ops/scene/packing.hpp"

namespace kiln::impl {
namespace {

/// So wide that less than a thousandth of any site's rays get past it.
Instance ground_under(const Detail& detail, float height) {
  const Eigen::AlignedBox3d bounds =
      placed_bounds(detail, Selected(all_of(store_of(detail).points)));
  const double size = bounds.diagonal().norm() + std::abs(bounds.center().y() - height);
  const auto width = static_cast<float>(size > 0 ? 2000 * size : 1);
  Detail plane = grid({.size = {width, width}, .rows = 1, .columns = 1});
  plane.add_attribute<Vec3>(Domain::detail, standard::colour,
                            {.default_value = Vec3::Constant(0.3F)});
  const Vec3 centre = bounds.center().cast<float>();
  return {compile(plane), Affine3(Eigen::Translation3f(centre.x(), height, centre.z()))};
}

BakeResult run_checked(Detail& detail, const Bake& bake, const BakeOptions& options,
                       bool sees_instances) {
  check_options(options);
  const Bake measured = options.source ? measured_on_source(bake, options) : bake;
  SceneBake scene(detail, measured, options, sees_instances);
  return options.texture.size ? scene.write_textures(detail) : scene.write(detail);
}

}  // namespace

std::vector<Instance> occluders_for(const Detail& detail, const Bake& bake,
                                    const BakeOptions& options) {
  if (!bake.gather) return {};
  std::vector<Instance> others = options.occluders;
  if (options.ground) others.push_back(ground_under(detail, *options.ground));
  return others;
}

HeldSelection::HeldSelection(Store& store, const Selection& selection) : store_(store) {
  while (store.primitives.groups.contains(name_)) name_ += '_';
  name_group(store.primitives, name_, Selected(store, selection, Domain::primitive).members());
}

bool has_cut_outs(const Detail& detail) {
  return std::ranges::any_of(detail.materials(),
                             [](const auto& entry) { return may_cut_out(entry.second); });
}

BakeResult run_own_bake(Detail& detail, const Bake& bake, const BakeOptions& options) {
  return run_checked(detail, bake, options, false);
}

BakeResult run_bake(Detail& detail, const Bake& bake, const BakeOptions& options) {
  return run_checked(detail, bake, options, true);
}

}  // namespace kiln::impl
