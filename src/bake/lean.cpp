#include "bake/lean.hpp"

#include "base/disjoint_sets.hpp"

namespace kiln::impl {

Lean::Lean(const Surface& surface, float width)
    : surface_(surface), regions_(surface.indices.size() / 3) {
  const TriangleEdges edges(surface);
  const auto node = [&](std::uint32_t side) { return surface.nodes[surface.indices[side]]; };
  DisjointSets smooth(regions_.size());
  std::vector<std::array<std::uint32_t, 2>> hard;
  for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
    if (edges.sides_of(edge).size() != 2) continue;
    const std::uint32_t a = edges.sides_of(edge)[0];
    const std::uint32_t b = edges.sides_of(edge)[1];
    if (node(a) == node(next_side(b)) && node(b) == node(next_side(a))) {
      smooth.join(a / 3, b / 3);
    } else {
      hard.insert(hard.end(), {{a, b}, {b, a}});
    }
  }
  std::vector<double> areas(regions_.size());
  for (std::uint32_t triangle = 0; triangle < regions_.size(); ++triangle)
    areas[regions_[triangle] = smooth.find(triangle)] += surface.area_vector(triangle).norm();

  std::vector<Box3> boxes;
  for (const auto& [side, twin] : hard) {
    const std::uint32_t from = surface.indices[twin];
    const std::uint32_t to = surface.indices[next_side(twin)];
    const HardEdge own{
        regions_[side / 3],
        regions_[twin / 3],
        {surface.scene.positions()[from], surface.scene.positions()[to]},
        {unit_or(surface.normals[from], Vec3::Zero()), unit_or(surface.normals[to], Vec3::Zero())},
        std::min(width, static_cast<float>(std::sqrt(areas[regions_[side / 3]]) / 2))};
    if (!(own.width > 0) || !std::ranges::all_of(own.ends, is_traceable) ||
        own.ends[0] == own.ends[1])
      continue;
    edges_.push_back(own);
    boxes.emplace_back(own.ends[0].cwiseMin(own.ends[1]).array() - own.width,
                       own.ends[0].cwiseMax(own.ends[1]).array() + own.width);
  }
  tree_ = BoxTree(boxes);
}

Vec3 Lean::at(const Site& site) const {
  const Triangle vertices = surface_.vertices_of(site.triangle);
  Vec3 lean = Vec3::Zero();
  for (int i = 0; i < 3; ++i) lean += site.weights[i] * surface_.normals[vertices[i]];
  lean = unit_or(lean, site.face);

  // Each region beyond pulls by its nearest edge. Few are ever in reach at once.
  struct Pull {
    std::uint32_t region = no_slot;
    float strength = 0;
    Vec3 normal = Vec3::Zero();
  };
  std::array<Pull, 6> pulls;
  tree_.find(Box3(site.origin), [&](std::uint32_t item) {
    const HardEdge& edge = edges_[item];
    if (edge.region != regions_[site.triangle]) return false;
    const Vec3d way = (edge.ends[1] - edge.ends[0]).cast<double>();
    const Vec3d offset = (site.origin - edge.ends[0]).cast<double>();
    const double share = std::clamp(offset.dot(way) / way.squaredNorm(), 0.0, 1.0);
    const auto strength = static_cast<float>(1 - (offset - share * way).norm() / edge.width);
    auto* pull = std::ranges::find(pulls, edge.beyond, &Pull::region);
    if (pull == pulls.end()) pull = std::ranges::min_element(pulls, {}, &Pull::strength);
    if (strength > pull->strength)
      *pull = {edge.beyond, strength,
               edge.normals[0] + static_cast<float>(share) * (edge.normals[1] - edge.normals[0])};
    return false;
  });
  for (const Pull& pull : pulls) lean += pull.strength * pull.normal;
  return lean.dot(site.face) > 0.1F ? lean : site.face;
}

}  // namespace kiln::impl
