// Unwrapping has three stages: the cuts that must be (charts/cloth.cpp), those that make each piece
// lie flat (charts/charts.cpp), and packing (packing/packer.cpp).

#include <kiln/uv/uv.hpp>

#include "base/options.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "spatial/predicates.hpp"
#include "uv/charts/charts.hpp"
#include "uv/charts/soundness.hpp"
#include "uv/packing/packer.hpp"

namespace kiln {
namespace impl {
namespace {

/// Moves a chart to its place. Where that is small, rounding may yet flip a sliver.
void place_chart(Chart& chart, const Pose& pose) {
  for (Complex& place : chart.layout) place = pose(place);
  const auto faces_up = [&](const Triangle& triangle) {
    const auto [a, b, c] = corners_in(chart.layout, triangle);
    return signed_area(rounded_uv(a), rounded_uv(b), rounded_uv(c)) > 0;
  };
  constexpr double rounding = 1.5 * std::numeric_limits<float>::epsilon() / 2;
  if (!std::ranges::all_of(chart.triangles, faces_up))
    fatten(chart.triangles, chart.layout, rounding);
}

}  // namespace
}  // namespace impl

void UnwrapOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list_page(list, attribute, size, padding);
  list.add(max_stretch, "max-stretch", "RATIO",
           "The most that any chart's areas or angles may be off, on average; less cuts more",
           {.range = Range::above(1, 10)});
  list.add(seams, "seams", "PATTERN", "Edges that must be cut",
           {.syntax = OptionSyntax::selection});
  list.flag(only_seams, "only-seams", "Cut no others, unless a chart would fold or overlap");
  list.add(density, "density", "NAME", "An attribute that multiplies the texels per unit");
}

UvResult unwrap(Detail& detail, const UnwrapOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  if (const Attribute* old = store.find(options.attribute);
      old && (!holds_reals(old->info, 2) || meaning_of(old->info.name).size == 3))
    expect_type(old->info, type_of<Vec2>);
  report(options.progress, 0);
  TriangleMesh mesh(store, Selected(store, options.group, Domain::primitive));
  Cloth cloth(store, mesh, options);
  if (mesh.face_count() == 0) return {};
  Charts charts = cut_into_charts(cloth, options, part_of(options.progress, 0.05F, 0.7F));

  std::vector<Silhouette> silhouettes;
  silhouettes.reserve(charts.all.size());
  for (Chart& chart : charts.all) silhouettes.push_back(std::move(chart.silhouette));
  const Packing packing = pack_silhouettes(silhouettes, {options.size, options.padding},
                                           part_of(options.progress, 0.7F, 1));

  Array<Vec2> uvs(store.vertices.slots);
  parallel_tasks(charts.all.size(), [&](std::size_t number) {
    Chart& chart = charts.all[number];
    place_chart(chart, packing.poses[number]);
    auto own = chart.triangles.begin();
    for (const std::uint32_t face : chart.faces) {
      mesh.for_each_triangle(face, [&](std::size_t triangle) {
        for (std::size_t i = 0; i < 3; ++i)
          uvs[mesh.vertices[3 * triangle + i]] =
              rounded_uv(chart.layout[(*own)[i]]).cwiseMax(0).cwiseMin(1);
        ++own;
      });
    }
  });
  report(options.progress, 1);
  return all_or_nothing(store, [&] {
    write_uvs(store, mesh, options.attribute, uvs);
    return UvResult{.charts = silhouettes.size(),
                    .pages = 1,
                    .coverage = static_cast<float>(packing.coverage(silhouettes)),
                    .texels_per_unit = static_cast<float>(packing.scale * options.size / mesh.unit),
                    .forced_cuts = options.only_seams ? charts.cuts : 0,
                    .misshapen = static_cast<std::size_t>(
                        std::ranges::count_if(charts.all, &Chart::is_misshapen))};
  });
}

}  // namespace kiln
