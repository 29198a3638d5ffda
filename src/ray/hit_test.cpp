#include "ray/hit_test.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/texels.hpp"
#include "snapshot/stream_values.hpp"

namespace kiln::impl {
namespace {

template <int Size>
std::optional<Eigen::Matrix<float, Size, 1>> stream_at(const Snapshot& snapshot,
                                                       std::string_view name, std::size_t triangle,
                                                       const Vec3& weights) {
  const Stream* stream = snapshot.find_stream(name);
  if (!stream || !holds_reals(stream->info, Size)) return std::nullopt;
  const ValueType type = stream->info.type;
  const auto corner = [&](std::size_t i) {
    return reals_of<Size>(&stream->bytes[snapshot.indices()[3 * triangle + i] *
                                         component_bytes(type.storage) * type.size],
                          type.storage);
  };
  return corner(0) + weights[1] * (corner(1) - corner(0)) + weights[2] * (corner(2) - corner(0));
}

}  // namespace

HitTest::HitTest(const Snapshot& snapshot, const std::optional<Filter>& filter, float min_alpha)
    : snapshot_(snapshot), packed_(Packed::of(snapshot)), filter_(filter), min_alpha_(min_alpha) {
  require(min_alpha >= 0 && min_alpha <= 1, "min_alpha", "0 to 1", min_alpha);
  if (filter && snapshot.triangle_count() > 0) accepts(0);
}

float HitTest::alpha_at(std::size_t triangle, const Vec3& weights) const {
  float alpha = 1;
  if (const auto own = stream_at<1>(snapshot_, standard::alpha, triangle, weights))
    alpha *= own->x();
  if (const auto colour = stream_at<4>(snapshot_, standard::colour, triangle, weights))
    alpha *= colour->w();
  const Material* material = Packed::of(snapshot_).material_of(triangle);
  if (!material) return alpha;
  const Image* image = material->colour_texture.image.get();
  const auto uv = stream_at<2>(snapshot_, standard::uv, triangle, weights);
  if (image && uv && is_whole(*image)) alpha *= decode_pixel(pixel_at(*image, *uv)).w();
  return alpha * material->alpha;
}

}  // namespace kiln::impl
