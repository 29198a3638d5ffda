#pragma once

#include <array>

#include <kiln/snapshot/triangulate_polygon.hpp>

#include "geo/attributes/writing.hpp"

namespace kiln::impl {

/// What MikkTSpace knows of a corner. It takes corners that agree on all three as one.
class TangentInputs {
 public:
  /// The attributes have at least three and two reals.
  TangentInputs(const Store& store, const Attribute& normals, const Attribute& uvs)
      : store_(store),
        normals_(converted(store.table(normals.info.domain), normals, type_of<Vec3>)),
        uvs_(converted(store.table(uvs.info.domain), uvs, type_of<Vec2>)) {}

  const Store& store() const { return store_; }
  const Vec3& normal(std::uint32_t vertex) const {
    return normals_.data<Vec3>()[store_.row_of(vertex, normals_.info.domain)];
  }
  const Vec2& uv(std::uint32_t vertex) const {
    return uvs_.data<Vec2>()[store_.row_of(vertex, uvs_.info.domain)];
  }
  bool shade_alike(std::uint32_t a, std::uint32_t b) const {
    return uv(a) == uv(b) && normal(a) == normal(b);
  }

 private:
  const Store& store_;
  Attribute normals_;
  Attribute uvs_;
};

/// Adds each triangle's direction of +u to its corners, in the plane of each corner's normal and
/// weighted by its angle there. The weight goes in w, negative where the texture is mirrored.
/// Triangles are set aside and done many at a time, one to a vector lane.
class TangentShares {
 public:
  TangentShares(const TangentInputs& inputs, Vec4* by_vertex) : inputs_(inputs), sums_(by_vertex) {}

  void add(const Triangle& corners) {
    triangles_[count_] = corners;
    if (++count_ == lanes) flush();
  }
  void flush();

  static constexpr std::size_t lanes = 64;
  template <std::size_t Size>
  using ByCorner = std::array<std::array<std::array<float, lanes>, Size>, 3>;

 private:
  const TangentInputs& inputs_;
  Vec4* sums_;
  std::size_t count_ = 0;
  std::array<Triangle, lanes> triangles_{};
  alignas(64) ByCorner<3> positions_{};
  alignas(64) ByCorner<3> normals_{};
  alignas(64) ByCorner<2> uvs_{};
  alignas(64) ByCorner<4> shares_{};
};

}  // namespace kiln::impl
