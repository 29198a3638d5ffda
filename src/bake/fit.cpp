#include "bake/fit.hpp"

#include <algorithm>
#include <map>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

namespace kiln::impl {
namespace {

using ChannelColumns = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic>;

/// One triangle's share of the normal equations.
struct Moments {
  Eigen::Matrix3d mass = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 3, 4> load = Eigen::Matrix<double, 3, 4>::Zero();
};

/// Each sample holds for its whole cell, so the integrals are exact and one sample is enough to
/// make the mass positive definite.
Moments moments_of(const Surface& surface, const Samples& samples, std::size_t i,
                   double smoothness) {
  Moments sum;
  samples.for_each(surface, i, [&](std::uint32_t, const Eigen::Matrix3f& cell, const Vec4& value) {
    const Eigen::Matrix3d corners = cell.cast<double>();
    const Vec3d total = corners.rowwise().sum();
    sum.mass += (corners * corners.transpose() + total * total.transpose()) / 12;
    sum.load += total / 3 * value.cast<double>().transpose();
  });
  const Eigen::Matrix3d differences = 3 * Eigen::Matrix3d::Identity() - Eigen::Matrix3d::Ones();
  sum.mass += smoothness * sum.mass.sum() / 12 * differences;
  const double area =
      surface.area_vector(surface.triangles[i]).norm() / static_cast<double>(samples.of(i).size());
  return {area * sum.mass, area * sum.load};
}

Triangle nodes_of(const Surface& surface, std::uint32_t triangle) {
  const Triangle vertices = surface.vertices_of(triangle);
  return {surface.nodes[vertices[0]], surface.nodes[vertices[1]], surface.nodes[vertices[2]]};
}

/// Returns the rows that have samples; the others hold nothing.
std::vector<bool> solve(const Surface& surface, const Samples& samples, float smoothness,
                        ChannelColumns& values) {
  const Eigen::Index size = values.rows();
  Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(size);
  Eigen::VectorXd totals = Eigen::VectorXd::Zero(size);
  ChannelColumns loads = ChannelColumns::Zero(size, values.cols());
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(3 * surface.triangles.size() + surface.nodes.size());
  for (std::size_t i = 0; i < surface.triangles.size(); ++i) {
    const Moments moments = moments_of(surface, samples, i, smoothness);
    if (moments.mass.isZero(0)) continue;
    const Triangle nodes = nodes_of(surface, surface.triangles[i]);
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3;
      diagonal[nodes[a]] += moments.mass(a, a);
      totals[nodes[a]] += moments.mass.row(a).sum();
      loads.row(nodes[a]) += moments.load.row(a).head(values.cols());
      entries.emplace_back(std::max(nodes[a], nodes[b]), std::min(nodes[a], nodes[b]),
                           moments.mass(a, b));
    }
  }

  // Scaled to a unit diagonal, the system's condition does not depend on the triangles' sizes.
  std::vector<bool> has_samples(size);
  const Eigen::VectorXd scales =
      (diagonal.array() > 0).select(diagonal.cwiseSqrt().cwiseInverse(), 1);
  for (Eigen::Triplet<double>& entry : entries)
    entry = {entry.row(), entry.col(), entry.value() * scales[entry.row()] * scales[entry.col()]};
  for (int row = 0; row < size; ++row) {
    entries.emplace_back(row, row, 1);
    has_samples[row] = diagonal[row] > 0;
    if (!has_samples[row]) totals[row] = 1;
  }
  Eigen::SparseMatrix<double> matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());

  parallel_tasks(values.cols(), [&](std::size_t task) {
    const auto channel = static_cast<Eigen::Index>(task);
    Eigen::ConjugateGradient<Eigen::SparseMatrix<double>, Eigen::Lower,
                             Eigen::IdentityPreconditioner>
        solver(matrix);
    solver.setTolerance(1e-8).setMaxIterations(1000);
    const Eigen::VectorXd means = loads.col(channel).cwiseQuotient(totals).cwiseQuotient(scales);
    const Eigen::VectorXd scaled =
        solver.solveWithGuess(loads.col(channel).cwiseProduct(scales), means);
    values.col(channel) = scaled.cwiseProduct(scales);
  });
  return has_samples;
}

using Links = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// Gives nodes that have no value the mean of those that link to them, ring after ring.
void spread(Links& links, Array<Vec4>& values) {
  std::ranges::sort(links);
  std::vector<std::uint32_t> front;
  for (const auto& [from, to] : links) {
    if (!Samples::is_dropped(values[from]) && (front.empty() || front.back() != from))
      front.push_back(from);
  }
  while (!front.empty()) {
    std::map<std::uint32_t, std::pair<Vec4, float>> reached;
    for (const std::uint32_t from : front) {
      for (auto link = std::ranges::lower_bound(links, std::pair(from, 0U));
           link != links.end() && link->first == from; ++link) {
        if (!Samples::is_dropped(values[link->second])) continue;
        auto& [mean, count] = reached.try_emplace(link->second, Vec4::Zero(), 0.0F).first->second;
        mean += (values[from] - mean) / ++count;
      }
    }
    front.clear();
    for (const auto& [node, found] : reached) {
      values[node] = found.first;
      front.push_back(node);
    }
  }
}

/// First within each smooth patch, and only then across hard edges.
void fill_from_neighbours(const Surface& surface, Array<Vec4>& values) {
  const auto is_empty = [&](std::uint32_t node) { return Samples::is_dropped(values[node]); };
  Links links;
  for (const std::uint32_t triangle : surface.triangles) {
    const Triangle nodes = nodes_of(surface, triangle);
    for (std::size_t i = 0; i < 3; ++i) {
      if (is_empty(nodes[i]))
        links.insert(links.end(), {{nodes[(i + 1) % 3], nodes[i]}, {nodes[(i + 2) % 3], nodes[i]}});
    }
  }
  spread(links, values);
  if (std::ranges::none_of(links, [&](const auto& link) { return is_empty(link.second); })) return;

  // Nodes at one position meet in an extra one, which keeps the links linear.
  const auto count = static_cast<std::uint32_t>(values.size());
  values.resize(2 * values.size(), Vec4::Constant(std::nanf("")));
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    if (!surface.is_baked[vertex]) continue;
    const std::uint32_t hub = count + surface.places[vertex];
    links.insert(links.end(), {{surface.nodes[vertex], hub}, {hub, surface.nodes[vertex]}});
  }
  spread(links, values);
  values.resize(count);
}

}  // namespace

Array<Vec4> fit_surface(const Surface& surface, const Samples& samples, int channels,
                        float smoothness) {
  Array<Vec4> values(surface.nodes.size(), Vec4::Constant(std::nanf("")));
  Eigen::AlignedBox4f bounds;
  for (const Vec4& sample : samples.all()) {
    if (!Samples::is_dropped(sample)) bounds.extend(sample);
  }
  if (bounds.isEmpty()) return values;
  bounds.min() = bounds.min().cwiseMin(0);

  ChannelColumns solved(static_cast<Eigen::Index>(values.size()), channels);
  const std::vector<bool> has_samples = solve(surface, samples, smoothness, solved);
  parallel_for(values.size(), [&](std::uint32_t node) {
    if (!has_samples[node]) return;
    Vec4 value = Vec4::Zero();
    for (int i = 0; i < channels; ++i) value[i] = static_cast<float>(solved(node, i));
    values[node] = value.cwiseMax(bounds.min()).cwiseMin(bounds.max());
  });
  fill_from_neighbours(surface, values);
  return values;
}

std::vector<float> fit_errors(const Surface& surface, const Samples& samples,
                              std::span<const Vec4> values, bool is_noisy) {
  std::vector<float> errors(surface.triangles.size());
  parallel_for(errors.size(), [&](std::uint32_t i) {
    const Triangle nodes = nodes_of(surface, surface.triangles[i]);
    // Neighbouring cells are averaged, so that noise does not pass for detail.
    const std::size_t run = std::clamp<std::size_t>(samples.of(i).size() / 2, 1, is_noisy ? 4 : 1);
    std::size_t current = 0;
    Vec4 sum = Vec4::Zero();
    const auto end_run = [&] {
      errors[i] = std::max(errors[i], sum.cwiseAbs().maxCoeff() / static_cast<float>(run));
      sum.setZero();
    };
    samples.for_each(surface, i,
                     [&](std::uint32_t index, const Eigen::Matrix3f& cell, const Vec4& value) {
                       if (std::exchange(current, index / run) != index / run) end_run();
                       const Vec3 weights = cell.rowwise().mean();
                       sum += value - weights[0] * values[nodes[0]] -
                              weights[1] * values[nodes[1]] - weights[2] * values[nodes[2]];
                     });
    end_run();
  });
  return errors;
}

}  // namespace kiln::impl
