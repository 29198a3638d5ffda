// Charts are made from the top down. Each piece is examined, and cut if it has a fault; what that
// leaves is examined in turn. Every cut parts at least one edge, and a lone polygon always has a
// layout, so this ends.
//
// Later cuts make some earlier ones needless. So neighbours are then sewn together again, wherever
// the two would pass as one.

#include "uv/charts/charts.hpp"

#include <map>
#include <set>

namespace kiln::impl {
namespace {

Charts cut_down(Cloth& cloth, const UnwrapOptions& options, const Progress& progress) {
  // After this many cuts that left a piece whole, it is cut in two. That bounds the time.
  constexpr int most_darts = 12;
  struct Piece {
    FaceList faces;
    int darts = 0;
  };
  std::vector<Piece> pieces;
  pieces.reserve(cloth.first_pieces.size());
  for (FaceList& faces : cloth.first_pieces) pieces.push_back({std::move(faces)});

  // How many rounds there will be is not known, so each has a share of what is left.
  Charts charts;
  for (float done = 0; !pieces.empty(); done += (1 - done) / 12) {
    const Progress round = part_of(progress, done, done + (1 - done) / 12);
    Meter meter(round, pieces.size());
    std::vector<std::optional<Chart>> made(pieces.size());
    std::vector<std::vector<FaceList>> parts(pieces.size());
    parallel_tasks(pieces.size(), [&](std::size_t i) {
      const Swatch swatch(cloth, pieces[i].faces);
      Finding finding = examine(swatch, options, pieces[i].darts < most_darts);
      made[i] = std::move(finding.chart);
      if (!made[i]) {
        finding.cut();
        parts[i] = cloth.pieces_of(pieces[i].faces);
      }
      meter.advance(1);
    });

    std::vector<Piece> next;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (made[i]) charts.all.push_back(std::move(*made[i]));
      if (!made[i]) ++charts.cuts;
      for (FaceList& faces : parts[i]) {
        const bool is_nearly_whole = 8 * faces.size() > 7 * pieces[i].faces.size();
        next.push_back({std::move(faces), is_nearly_whole ? pieces[i].darts + 1 : 0});
      }
    }
    pieces = std::move(next);
  }
  return charts;
}

/// Joins charts in pairs, round after round. One that is joined is left empty, and the new one goes
/// at the end.
class Mender {
 public:
  /// `first_twins` are those from before the cuts that may be undone.
  Mender(Cloth& cloth, std::span<const std::uint32_t> first_twins, const UnwrapOptions& options,
         std::vector<Chart>& charts)
      : cloth_(cloth), first_twins_(first_twins), options_(options), charts_(charts) {}

  /// Returns whether there was anything to try.
  bool try_some(const Progress& progress) {
    const std::vector<Seam> seams = choose_seams();
    std::vector<std::optional<Chart>> joined(seams.size());
    Meter meter(progress, seams.size());
    parallel_tasks(seams.size(), [&](std::size_t i) {
      joined[i] = sew(seams[i]);
      meter.advance(1);
    });
    for (std::size_t i = 0; i < seams.size(); ++i) {
      tried_.insert(seams[i].charts);
      if (!joined[i]) continue;
      charts_[seams[i].charts.first] = charts_[seams[i].charts.second] = {};
      charts_.push_back(std::move(*joined[i]));
    }
    return !seams.empty();
  }

 private:
  using Pair = std::pair<std::uint32_t, std::uint32_t>;
  struct Seam {
    Pair charts;
    std::vector<std::uint32_t> sides;
    double cost = 0;
  };

  std::map<Pair, Seam> find_seams() const {
    const TriangleMesh& mesh = cloth_.mesh;
    Array<std::uint32_t>& owners = cloth_.face_numbers;
    for (std::uint32_t chart = 0; chart < charts_.size(); ++chart) {
      for (const std::uint32_t face : charts_[chart].faces) owners[face] = chart;
    }
    std::map<Pair, Seam> seams;
    for (std::uint32_t side = 0; side < first_twins_.size(); ++side) {
      if (first_twins_[side] == mesh.twins[side]) continue;
      const Pair pair(owners[mesh.face_of(side)], owners[mesh.face_of(first_twins_[side])]);
      if (pair.first >= pair.second) continue;
      Seam& seam = seams[pair];
      seam.charts = pair;
      seam.sides.push_back(side);
      seam.cost += cloth_.costs[side];
    }
    return seams;
  }

  /// The longest for the size of their charts, with no chart twice.
  std::vector<Seam> choose_seams() const {
    std::vector<std::pair<double, Seam>> ranked;
    for (auto& [pair, seam] : find_seams()) {
      const Chart& a = charts_[pair.first];
      const Chart& b = charts_[pair.second];
      const double area = a.silhouette.area + b.silhouette.area;
      const double load = (a.load * a.silhouette.area + b.load * b.silhouette.area) / area;
      // Two of a size that each have most of the stretch that they may would have too much as one.
      const bool is_hopeless =
          load > 0.7 && std::min(a.silhouette.area, b.silhouette.area) > area / 9;
      if (!is_hopeless && !tried_.contains(pair))
        ranked.emplace_back(seam.cost / std::sqrt(area), std::move(seam));
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });

    std::vector<Seam> chosen;
    std::vector<bool> is_busy(charts_.size());
    for (auto& [rank, seam] : ranked) {
      if (is_busy[seam.charts.first] || is_busy[seam.charts.second]) continue;
      is_busy[seam.charts.first] = is_busy[seam.charts.second] = true;
      chosen.push_back(std::move(seam));
    }
    return chosen;
  }

  std::optional<Chart> sew(const Seam& seam) const {
    FaceList faces;
    std::ranges::merge(charts_[seam.charts.first].faces, charts_[seam.charts.second].faces,
                       std::back_inserter(faces));
    for (const std::uint32_t side : seam.sides) cloth_.mesh.join(side, first_twins_[side]);
    std::optional<Chart> chart = examine(Swatch(cloth_, faces), options_, false).chart;
    // A shorter seam is not worth much more empty texture.
    const double gaps = charts_[seam.charts.first].silhouette.gaps() +
                        charts_[seam.charts.second].silhouette.gaps();
    if (chart && chart->silhouette.gaps() < gaps + 0.3 * chart->silhouette.area) return chart;
    for (const std::uint32_t side : seam.sides) cloth_.mesh.cut(side);
    return std::nullopt;
  }

  Cloth& cloth_;
  std::span<const std::uint32_t> first_twins_;
  const UnwrapOptions& options_;
  std::vector<Chart>& charts_;
  std::set<Pair> tried_;
};

}  // namespace

Charts cut_into_charts(Cloth& cloth, const UnwrapOptions& options, const Progress& progress) {
  const Array<std::uint32_t> first_twins = cloth.mesh.twins;
  Charts charts = cut_down(cloth, options, part_of(progress, 0, 0.8F));

  constexpr int most_rounds = 10;
  Mender mender(cloth, first_twins, options, charts.all);
  const auto done_by = [&](int round) {
    return 0.8F + 0.2F * static_cast<float>(round) / most_rounds;
  };
  for (int round = 0; round < most_rounds && charts.cuts > 0; ++round) {
    if (!mender.try_some(part_of(progress, done_by(round), done_by(round + 1)))) break;
  }
  std::erase_if(charts.all, [](const Chart& chart) { return chart.faces.empty(); });
  return charts;
}

}  // namespace kiln::impl
