#include <kiln/ops/arrange.hpp>

#include "ops/motion.hpp"

namespace kiln {

using namespace impl;

namespace {

void move_rigidly(Detail& detail, const Selected& points, const Affine& map) {
  const auto motion_of = [motion = Motion(map)](std::uint32_t) { return motion; };
  move_points(detail, points, motion_of);
  Store& store = store_of(detail);
  if (points.size() == store.points.live)
    move_rows(store.detail, Selected(all_of(store.detail)), motion_of);
}

}  // namespace

void transform(Detail& detail, const TransformOptions& options) {
  move_rigidly(detail, Selected(store_of(detail), options.group, Domain::point),
               compose(options.translate, options.rotate, options.scale, options.pivot));
}

void match_size(Detail& detail, const MatchSizeOptions& options) {
  const Vec3d size = options.size.value_or(Vec3::Zero()).cast<double>();
  for (const double side : size) require_at_least(side, 0, "size");
  require_finite(options.anchor, "anchor");
  require_finite(options.at, "at");
  const Selected points(store_of(detail), options.group, Domain::point);
  const Eigen::AlignedBox3d bounds = bounds_of(store_of(detail), points);
  const Vec3d extent = bounds.sizes();

  Vec3d scale = (size.array() > 0 && extent.array() > 0)
                    .select(size.cwiseQuotient(extent), double{unlimited});
  if (!options.stretch) scale.setConstant(scale.minCoeff());
  scale = scale.array().isFinite().select(scale, 1);
  const Vec3d anchor = bounds.center() + options.anchor.cast<double>().cwiseProduct(extent) / 2;
  Affine map = Affine::Identity();
  move_rigidly(detail, points,
               map.translate(options.at.cast<double>()).scale(scale).translate(-anchor));
}

}  // namespace kiln
