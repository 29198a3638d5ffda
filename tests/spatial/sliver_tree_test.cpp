#include "spatial/sliver_tree.hpp"

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// Two fans and some loose triangles, on a lattice so coarse that many touch or lie in one plane.
std::vector<impl::Corners3> touching_slivers(Random& random) {
  const auto place = [&]() -> Vec3 { return (6 * random.in_cube()).array().round(); };
  const std::array poles{place(), place()};
  std::vector<impl::Corners3> triangles;
  while (triangles.size() < 150) {
    const Vec3 rim = 3 * place();
    const std::size_t kind = random.below(3);
    const impl::Corners3 triangle{rim, rim + (place() / 4).array().round().matrix(),
                                  kind < 2 ? poles[kind] : place()};
    if (impl::has_area(triangle)) triangles.push_back(triangle);
  }
  return triangles;
}

}  // namespace

TEST_CASE("a sliver tree misses no intruder, and no nearest triangle") {
  Random random(GENERATE(range(0U, 8U)));
  const std::vector<impl::Corners3> triangles = touching_slivers(random);
  const impl::SliverTree tree(triangles);
  for (const impl::Corners3& own : triangles) {
    std::vector<bool> is_found(triangles.size());
    tree.find_intruders(own, [&](std::uint32_t item) { is_found[item] = true; });
    int missed = 0;
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      if (!is_found[i] && impl::triangles_intrude(own, triangles[i])) ++missed;
    }
    REQUIRE(missed == 0);

    const Eigen::Vector3d place = 20 * random.in_cube().cast<double>();
    double least = unlimited;
    const auto come_nearer = [&](std::uint32_t item) {
      std::array<Eigen::Vector3d, 3> offsets;
      for (std::size_t i = 0; i < 3; ++i) offsets[i] = triangles[item][i].cast<double>() - place;
      const Eigen::Vector3d weights = impl::nearest_weights(offsets);
      const Eigen::Vector3d gap =
          weights[0] * offsets[0] + weights[1] * offsets[1] + weights[2] * offsets[2];
      return least = std::min(least, gap.squaredNorm());
    };
    tree.find_nearest(place, least, come_nearer);
    const double by_tree = least;
    for (std::uint32_t item = 0; item < triangles.size(); ++item) come_nearer(item);
    REQUIRE(by_tree == least);
  }
}

}  // namespace kiln::test
