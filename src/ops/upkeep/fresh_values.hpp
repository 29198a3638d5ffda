#pragma once

// Texture coordinates and normals for new faces, where those blended from the origins would be
// wrong. An operator gives the layout, and these functions know the attributes.

#include <functional>

#include "geo/attributes/writing.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// Whether there are texture coordinates that new faces should take part in.
bool has_uvs(const Store& store);
bool has_normals(const Store& store);
/// Throws what `uvs_from` would, for an operator that has other changes to make first.
void check_uvs(const Store& store);
/// The texture coordinates of new vertices from `first_vertex` on, to be filled. They are added if
/// there are none.
RealRows uvs_from(Store& store, std::uint32_t first_vertex);

/// Shades faces that lie in one plane flat, and lays the texture on them in model units.
void lay_flat(Store& store, const Selected& faces, const Vec3d& plane_normal);

/// Gives each face its own normal, if there are normals.
void shade_flat(Store& store, const Selected& faces);

/// Shades old faces flat at some points, and lets the narrow faces between them blend.
void shade_across(Store& store, const Selected& points, const SlotSet& narrow_faces);
/// Throws what `shade_across` would.
void check_normals(const Store& store);

/// Gives the points of a cloud normals, unless they have them.
void offer_point_normals(Store& cloud, const std::function<Vec3(std::uint32_t)>& normal_at);

}  // namespace kiln::impl
