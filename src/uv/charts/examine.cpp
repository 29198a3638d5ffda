// A piece is laid flat and checked. The first fault that is found gets the cut that suits it:
//
//   It is closed, or has a handle      Cut it in two.
//   It curves between two panels       Cut between those.
//   It is a tube or a cone             Slit it from end to end.
//   It is stretched                    Cut a dart to the worst place, or in two if it is far over.
//   A triangle is flipped              Cut a dart to it.
//   It overlaps itself                 Cut between the two places.
//   It would pack badly                Cut it in two.
//
// Lengths and areas are those of a surface with an area of 1, and so about those of the texture.

#include "uv/charts/examine.hpp"

#include "uv/charts/cuts.hpp"
#include "uv/charts/flattener.hpp"
#include "uv/charts/soundness.hpp"

namespace kiln::impl {
namespace {

/// A triangle that is lower than this could be flipped by rounding its coordinates to floats.
constexpr double least_height = 5e-7;
/// Flattening takes more than linear time and memory.
constexpr std::size_t most_wedges = 300'000;

// The next were chosen by trial. None is round, since a symmetric model falls into exact halves and
// eighths, which rounding would then put on either side.

/// A piece of more area than this is halved, not darted, if its stretch is far over.
constexpr double large_area = 0.11;
constexpr double far_over = 12;
/// Past this area, a chart is allowed less stretch as it grows.
constexpr double small_area = 0.02;
/// The longest side of a chart's box, and the area that it may leave empty there. One that is the
/// whole surface has the square to itself.
constexpr double most_length = 1.17;
constexpr double most_gaps = 0.1;
constexpr double most_length_alone = 1.6;
constexpr double most_gaps_alone = 0.45;

bool is_flat(const Swatch& swatch) {
  return swatch.has_one_density && swatch.facing.norm() > 1 - 1e-6;
}

bool has_several_panels(const Swatch& swatch) {
  std::uint32_t first = no_slot;
  return std::ranges::any_of(swatch.faces, [&](std::uint32_t face) {
    const std::uint32_t panel = swatch.cloth.panels[face];
    if (first == no_slot) first = panel;
    return panel != no_slot && panel != first;
  });
}

/// Half a texel across leaves room for its triangles among the floats.
void enlarge_if_tiny(Layout& layout, int size) {
  double radius = 0;
  for (const Complex place : layout) radius = std::max(radius, length_of(place - layout[0]));
  const double least = 0.5 / size;
  if (radius >= least || radius == 0) return;
  for (Complex& place : layout) place *= least / radius;
}

Chart chart_of(const Swatch& swatch, Layout layout) {
  const auto segment_of = [&](std::uint32_t side) {
    return Segment{layout[swatch.start_of(side)], layout[swatch.end_of(side)]};
  };
  std::vector<Segment> border;
  for (const auto& loop : swatch.loops)
    std::ranges::transform(loop, std::back_inserter(border), segment_of);

  const auto panel_at = [&](std::uint32_t side) {
    return side == no_slot ? no_slot : swatch.cloth.panels[swatch.face_of(side / 3)];
  };
  std::vector<Segment> straight = is_flat(swatch) ? border : std::vector<Segment>();
  for (std::uint32_t side = 0; side < 3 * swatch.triangles.size() && !is_flat(swatch); ++side) {
    if (panel_at(side) != no_slot && panel_at(side) != panel_at(swatch.twin_of(side)))
      straight.push_back(segment_of(side));
  }
  return {swatch.faces, swatch.triangles, std::move(layout),
          Silhouette(std::move(border), straight)};
}

/// For a polygon that crosses itself or has no shape. With its corners in order on a circle, any
/// triangles of them are sound.
Chart round_chart(const Swatch& swatch, int size) {
  const std::size_t corners = swatch.triangles.size() + 2;
  const double step = 2 * pi / static_cast<double>(corners);
  const double for_slivers = std::min(least_height / (step * step), 0.5);
  const double radius = std::max({std::sqrt(swatch.area / pi), 0.25 / size, for_slivers});
  Chart chart{swatch.faces, swatch.triangles, Layout(corners)};
  for (std::size_t i = 0; i < corners; ++i)
    chart.layout[i] = std::polar(radius, step * static_cast<double>(i));

  const std::span vertices = std::span(swatch.cloth.mesh.vertices)
                                 .subspan(swatch.mesh_side(0), 3 * swatch.triangles.size());
  const std::uint32_t first = std::ranges::min(vertices);
  for (std::size_t side = 0; side < vertices.size(); ++side)
    chart.triangles[side / 3][side % 3] = vertices[side] - first;

  std::vector<Segment> border(corners);
  for (std::size_t i = 0; i < corners; ++i)
    border[i] = {chart.layout[i], chart.layout[(i + 1) % corners]};
  chart.silhouette = Silhouette(border, border);
  chart.is_misshapen = swatch.area > 1.0 / size / size;
  return chart;
}

/// Draws a polygon's corners inward, which parts any that touch.
Layout eroded(const Swatch& swatch, const Layout& layout, double depth) {
  Layout result = layout;
  for (const auto& loop : swatch.loops) {
    for (const std::uint32_t side : loop) {
      const Complex way = layout[swatch.end_of(side)] - layout[swatch.start_of(side)];
      if (way == 0.0) continue;
      const Complex inward = way * Complex(0, depth / length_of(way));
      result[swatch.start_of(side)] += inward;
      result[swatch.end_of(side)] += inward;
    }
  }
  return result;
}

std::optional<Layout> lay_polygon(const Swatch& swatch, int size) {
  if (!swatch.is_planar_in_kind()) return std::nullopt;
  Layout layout = is_flat(swatch) || swatch.area == 0 ? project_flat(swatch, swatch.facing)
                                                      : Flattener(swatch).lay_out();
  if (!is_finite(layout)) return std::nullopt;
  enlarge_if_tiny(layout, size);
  // A fine curve has slivers that no nudge can raise far. They need only face up.
  for (const double height : {least_height, least_height / 8}) {
    for (const double depth : {0.0, 8 * height}) {
      Layout nudged = eroded(swatch, layout, depth);
      const bool faces_up = fatten(swatch.triangles, nudged, height) == no_slot;
      if (faces_up && !find_crossing(swatch, nudged, height / 2) && has_one_rim(swatch, nudged))
        return nudged;
    }
  }
  return std::nullopt;
}

Finding examine_polygon(const Swatch& swatch, int size) {
  if (std::optional<Layout> layout = lay_polygon(swatch, size))
    return {chart_of(swatch, std::move(*layout))};

  // It may be joined to itself, as a keyhole is, or a spike with no width.
  std::vector<std::uint32_t> joints;
  for (std::uint32_t side = 0; side < 3 * swatch.triangles.size(); ++side) {
    const std::uint32_t twin = swatch.twin_of(side);
    if (twin < side && swatch.cloth.mesh.is_edge(swatch.mesh_side(side)))
      joints.push_back(swatch.mesh_side(side));
  }
  if (joints.empty()) return {round_chart(swatch, size)};
  return {.cut = [&mesh = swatch.cloth.mesh, joints] {
    for (const std::uint32_t side : joints) mesh.cut(side);
  }};
}

class Examiner {
 public:
  Examiner(const Swatch& swatch, const UnwrapOptions& options, bool may_dart)
      : swatch_(swatch), options_(options), may_dart_(may_dart) {}

  Finding run() const {
    if (!swatch_.is_planar_in_kind()) return halve();
    // A seam of one edge in the midst of a piece has the same two wedges on both its sides.
    for (std::uint32_t loop = 0; loop < swatch_.loops.size(); ++loop) {
      if (swatch_.loops[loop].size() <= 2) return slit(loop);
    }
    return is_flat(swatch_) ? check(project_flat(swatch_, swatch_.facing), 0) : flatten();
  }

 private:
  Finding halve() const {
    return {.cut = [&swatch = swatch_] { bisect(swatch); }};
  }
  /// Makes a cut that may find no way.
  template <class Cut>
  Finding or_halve(Cut cut) const {
    if (!may_dart_) return halve();
    return {.cut = [&swatch = swatch_, cut] {
      if (!cut(swatch)) bisect(swatch);
    }};
  }
  Finding slit(std::uint32_t loop) const {
    return or_halve([loop](const Swatch& swatch) { return cut_between_loops(swatch, loop); });
  }

  /// As a share of the stretch that is allowed.
  double load_of(const Strain& strain) const {
    if (options_.only_seams) return 0;
    // A skewed texel shows more than a small one. And a cut relieves an area but costs only a
    // length, so it pays sooner in a large chart.
    const double excess =
        std::max({strain.area - 1, 3 * (strain.angle - 1), (strain.worst_area - 1) / 4});
    const double thrift = std::max(1.0, std::sqrt(swatch_.area / small_area));
    return thrift * excess / (options_.max_stretch - 1);
  }

  Finding flatten() const {
    if (swatch_.wedge_count() > most_wedges) return halve();
    Flattener flattener(swatch_);
    if (!flattener.is_developable()) {
      if (has_several_panels(swatch_))
        return {.cut = [&swatch = swatch_] { cut_between_panels(swatch); }};
      // Much of a fine mesh, facing all ways, is not worth the solving.
      const bool is_hopeless = swatch_.wedge_count() > 4000 && swatch_.area > 1.5 * large_area &&
                               swatch_.facing.norm() < 0.45;
      if (is_hopeless && !options_.only_seams) return halve();
    }

    const Strain foreseen = flattener.foresee();
    const Flattener::Gape gape = flattener.widest_gape();
    double load = load_of(foreseen);
    if (const bool is_tube = gape.angle > 0.3; !is_tube && load <= 1) {
      Layout layout = flattener.lay_out();
      if (!is_finite(layout)) return halve();
      load = load_of(flattener.strain_of(layout));
      if (load <= 1) return check(std::move(layout), load);
    }

    if (load > far_over && swatch_.area > large_area) return halve();
    if (gape.angle > 0.05) return slit(gape.loop);
    return or_halve(
        [peak = foreseen.peak](const Swatch& swatch) { return cut_dart(swatch, peak); });
  }

  Finding check(Layout layout, double load) const {
    enlarge_if_tiny(layout, options_.size);
    if (const std::uint32_t flipped = fatten(swatch_.triangles, layout, least_height);
        flipped != no_slot) {
      return or_halve([flipped](const Swatch& swatch) {
        const auto relieves = [&](std::uint32_t wedge) { return cut_dart(swatch, wedge); };
        if (std::ranges::none_of(swatch.triangles[flipped], relieves))
          cut_round(swatch, swatch.face_of(flipped));
        return true;
      });
    }
    if (const auto crossing = find_crossing(swatch_, layout, least_height / 2)) {
      const std::array faces{swatch_.face_of((*crossing)[0]), swatch_.face_of((*crossing)[1])};
      if (faces[0] == faces[1])
        return {.cut = [&swatch = swatch_, faces] { cut_round(swatch, faces[0]); }};
      return {.cut = [&swatch = swatch_, faces] { bisect(swatch, faces); }};
    }
    if (!has_one_rim(swatch_, layout)) return halve();

    Chart chart = chart_of(swatch_, std::move(layout));
    chart.load = load;
    if (!options_.only_seams && packs_badly(chart)) return halve();
    return {std::move(chart)};
  }

  /// One that is longer than the texture would shrink all the others, and one that sprawls leaves
  /// gaps that they cannot fill. A flat one may sprawl, since a seam across it would show.
  bool packs_badly(const Chart& chart) const {
    const Silhouette& silhouette = chart.silhouette;
    const bool is_alone = swatch_.area > 0.99;
    const double length = std::max(silhouette.size.real(), silhouette.size.imag());

    if (length > (is_alone ? most_length_alone : most_length)) return true;
    // The wedges of a cone fill each other's gaps.
    const bool is_wedge =
        chart.load < 0.01 && silhouette.gaps() < 1.1 * silhouette.area && swatch_.area < 0.55;
    return !is_flat(swatch_) && !is_wedge &&
           silhouette.gaps() > (is_alone ? most_gaps_alone : most_gaps);
  }

  const Swatch& swatch_;
  const UnwrapOptions& options_;
  bool may_dart_;
};

}  // namespace

Finding examine(const Swatch& swatch, const UnwrapOptions& options, bool may_dart) {
  if (swatch.faces.size() == 1) return examine_polygon(swatch, options.size);
  return Examiner(swatch, options, may_dart).run();
}

}  // namespace kiln::impl
