#include "ops/hard_surface/bevel/face_sampler.hpp"

namespace kiln::impl::bevelling {

const FaceSampler::Triangulated& FaceSampler::triangulated(std::uint32_t face) {
  const std::span<const std::uint32_t> band = fans_.band_of(face);
  const auto [entry, is_new] = bands_.try_emplace(band[0]);
  Triangulated& made = entry->second;
  if (!is_new) return made;
  for (const std::uint32_t each : band) {
    triangulator_.run(store_, store_.corners[each],
                      [&](const Triangle& triangle) { made.triangles.push_back(triangle); });
  }

  constexpr std::size_t most_without_tree = 32;
  if (made.triangles.size() <= most_without_tree) return made;
  std::vector<Corners3> places;
  for (const auto& [a, b, c] : made.triangles) {
    places.push_back(
        {store_.vertex_position(a), store_.vertex_position(b), store_.vertex_position(c)});
    const auto is_finite = [](const Vec3& place) { return place.allFinite(); };
    if (!std::ranges::all_of(places.back(), is_finite)) return made;
  }
  made.tree.emplace(places);
  return made;
}

Blended FaceSampler::sample(std::uint32_t corner, const Vec3d& place) {
  if (place == store_.vertex_position(corner).cast<double>()) return {{corner}};
  const Triangulated& face = triangulated(store_.vertex_primitives[corner]);

  const auto offset = [&](std::uint32_t vertex) -> Vec3d {
    return store_.vertex_position(vertex).cast<double>() - place;
  };
  Blended best{{corner}};
  double least = offset(corner).squaredNorm();
  std::uint32_t nearest = 0;  // A tie goes to the corner, and else to the first triangle.
  const auto try_triangle = [&](std::uint32_t number) {
    const auto [a, b, c] = face.triangles[number];
    const std::array offsets{offset(a), offset(b), offset(c)};
    const Vec3d weights = nearest_weights(offsets);
    const double distance =
        (weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2]).squaredNorm();
    if (distance < least || (distance == least && number < nearest)) {
      least = distance;
      nearest = number;
      // A place on an edge must have only that edge's ends as sources, or its edge data is lost.
      const Vec3 kept = (weights.array() > 1e-6).select(weights, 0).cast<float>();
      best = {{a, kept[0]}, {b, kept[1]}, {c, kept[2]}};
    }
    return least;
  };
  if (face.tree) {
    face.tree->find_nearest(place, least, try_triangle);
  } else {
    for (std::uint32_t number = 0; number < face.triangles.size(); ++number) try_triangle(number);
  }
  return best;
}

}  // namespace kiln::impl::bevelling
