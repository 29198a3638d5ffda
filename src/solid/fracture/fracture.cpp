#include <set>

#include <kiln/ops/attributes.hpp>
#include <kiln/ops/model.hpp>
#include <kiln/ops/scene.hpp>
#include <kiln/ops/tidy.hpp>
#include <kiln/ops/triangulate.hpp>
#include <kiln/solid/solid.hpp>

#include "base/disjoint_sets.hpp"
#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/random.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/combine.hpp"
#include "geo/edit/extractor.hpp"
#include "geo/edit/merge_points.hpp"
#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/scene/packing.hpp"
#include "ops/topology/loose_triangles.hpp"
#include "ops/topology/outlines.hpp"
#include "ops/topology/slivers.hpp"
#include "ops/upkeep/fresh_values.hpp"
#include "snapshot/triangulator.hpp"
#include "solid/fracture/cells.hpp"
#include "solid/fracture/fracture_options.hpp"
#include "solid/old_surface.hpp"
#include "spatial/places.hpp"
#include "spatial/winding_tree.hpp"

namespace kiln {
namespace impl {
namespace {

constexpr int most_sites = 100'000;

/// For a compact Store: by point, the first at its position.
Array<std::uint32_t> places_in(const Store& store) {
  return first_at_each_place(store.points.slots,
                             [&](std::size_t i) { return store.positions()[i]; });
}

/// For a compact Store: by point, the first in its connected part.
DisjointSets parts_in(const Store& store, std::span<const std::uint32_t> places) {
  DisjointSets joined(store.points.slots);
  store.vertices.for_each([&](std::uint32_t vertex) {
    joined.join(places[store.vertex_points[vertex]],
                places[store.vertex_points[store.corners_around(vertex).first]]);
  });
  return joined;
}

/// The edges that no other runs back along. `number_of(point)` says which points are one.
template <class NumberOf>
Links open_edges_of(const Store& store, const NumberOf& number_of) {
  Links edges;
  store.vertices.for_each([&](std::uint32_t vertex) {
    if (opposite_edge(store, vertex) == no_slot)
      edges.push_back({number_of(store.vertex_points[vertex]), number_of(edge_end(store, vertex))});
  });
  cancel_opposites(edges);
  return edges;
}

/// The closed parts of a model, and the open ones.
std::array<Detail, 2> solids_and_sheets(const Detail& model) {
  const Store& store = store_of(model);
  if (open_edges_of(store, std::identity()).empty()) return {model, Detail()};
  const Array<std::uint32_t> places = places_in(store);
  DisjointSets parts = parts_in(store, places);
  std::vector<bool> is_open(places.size());
  for (const Link& edge : open_edges_of(store, [&](std::uint32_t point) { return places[point]; }))
    is_open[parts.find(edge.from)] = true;

  std::array<Detail, 2> kinds;
  for (const bool wants_open : {false, true}) {
    const Selected faces = Selected(all_of(store.primitives)).where([&](std::uint32_t face) {
      return is_open[parts.find(places[store.points_of(face)[0]])] == wants_open;
    });
    kinds[wants_open ? 1 : 0] = extract_piece(store, points_of(store, faces), faces);
  }
  // What is closed only by position is made so by its points too.
  if (!open_edges_of(store_of(kinds[0]), std::identity()).empty()) fuse(kinds[0], {.distance = 0});
  kinds[0].compact();
  return kinds;
}

/// The polygons alone. One that is bent is split, or each cut would give it another shape.
Detail model_to_break(const Store& store, const Selected& polygons) {
  const Selected finite =
      polygons.where([&](std::uint32_t polygon) { return store.area_vector(polygon).allFinite(); });
  Detail model = extract_piece(store, points_of(store, finite), finite);
  const Store& own = store_of(model);
  const Selected bent = Selected(all_of(own.primitives)).where([&](std::uint32_t polygon) {
    const Vec3d normal = own.area_vector(polygon).normalized();
    Box3 bounds;
    Eigen::AlignedBox1d heights;
    for (const std::uint32_t point : own.points_of(polygon)) {
      bounds.extend(own.positions()[point]);
      heights.extend(
          Eigen::Matrix<double, 1, 1>(normal.dot(own.positions()[point].cast<double>())));
    }
    return heights.sizes().x() > 4 * plane_tolerance(normal, bounds);
  });
  if (!bent.empty()) triangulate(model, {.group = handles_of(own, bent)});
  model.compact();

  return model;
}

/// Inside a solid. If it is too thin for random places to find, or is a sheet, they are on its
/// surface.
std::vector<Vec3> random_sites(const Detail& model, bool is_solid, const FractureOptions& options) {
  const Store& store = store_of(model);
  const auto count = static_cast<std::size_t>(options.count);
  std::vector<Vec3> sites;
  if (is_solid) {
    const WindingTree solid(corners_of(store, Selected(all_of(store.primitives))));
    const Box3d bounds = bounds_of(store, Selected(all_of(store.points)));
    constexpr std::size_t tries_a_site = 50;
    for (std::uint32_t i = 0; i < tries_a_site * count && sites.size() < count; ++i) {
      const Vec3d shares(random_unit(options.seed, i, 0), random_unit(options.seed, i, 1),
                         random_unit(options.seed, i, 2));
      const Vec3d place = bounds.min() + shares.cwiseProduct(bounds.sizes());
      if (solid.encloses(place)) sites.emplace_back(place.cast<float>());
    }
  }
  Detail cloud = model;
  if (sites.size() == count) return sites;
  scatter(cloud, {.count = static_cast<int>(count - sites.size()), .seed = options.seed});
  sites.insert(sites.end(), cloud.positions().begin(), cloud.positions().end());
  return sites;
}

std::vector<Vec3> distinct(std::span<const Vec3> sites) {
  const Array<std::uint32_t> firsts =
      first_at_each_place(sites.size(), [&](std::size_t i) { return sites[i]; });
  std::vector<Vec3> kept;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (firsts[i] == i && sites[i].allFinite()) kept.push_back(sites[i]);
  }
  return kept;
}

/// Some faces, and the weight of what they enclose; or for a sheet, of themselves.
struct Lump {
  Vec3 centre() const { return (mass != 0 ? Vec3d(moment / mass) : bounds.center()).cast<float>(); }

  SlotSet faces;
  Box3d bounds;
  double mass = 0;
  Vec3d moment = Vec3d::Zero();
};

/// The connected parts of a cell. The wall of a hollow goes with the smallest that is round it.
std::vector<Lump> lumps_of(const Store& store, bool is_solid) {
  const Array<std::uint32_t> places = places_in(store);
  DisjointSets joined = parts_in(store, places);
  std::map<std::uint32_t, Lump> shells;
  Triangulator triangulator;
  store.primitives.for_each([&](std::uint32_t face) {
    const std::uint32_t root = joined.find(places[store.points_of(face)[0]]);
    const Vec3d origin = store.positions()[root].cast<double>();
    Lump& own = shells[root];
    own.faces.set(face, true);
    triangulator.run(store, store.corners[face], [&](const Triangle& vertices) {
      Eigen::Matrix3d corners;
      for (int i = 0; i < 3; ++i) {
        corners.col(i) = store.vertex_position(vertices[i]).cast<double>() - origin;
        own.bounds.extend(origin + corners.col(i));
      }
      const double mass =
          is_solid ? corners.determinant() : polygon_normal(3, [&](std::size_t i) {
                                               return store.vertex_position(vertices[i]);
                                             }).norm();
      own.mass += mass;
      own.moment += mass * (origin + corners.rowwise().sum() / (is_solid ? 4 : 3));
    });
  });

  std::vector<Lump> lumps;
  for (auto& [root, shell] : shells) {
    if (shell.mass >= 0) lumps.push_back(shell);
  }
  for (auto& [root, shell] : shells) {
    Lump* outer = nullptr;
    if (shell.mass >= 0) continue;
    for (Lump& each : lumps) {
      if (each.bounds.contains(shell.bounds) &&
          (!outer || each.bounds.volume() < outer->bounds.volume()))
        outer = &each;
    }
    if (!outer) outer = &lumps.emplace_back(Lump{{}, shell.bounds});
    outer->faces.unite(shell.faces);
    outer->mass += shell.mass;
    outer->moment += shell.moment;
  }
  return lumps;
}

struct Shard {
  Detail detail;
  Vec3 centre;
};

std::vector<Shard> shards_of(Detail cell, bool is_solid, const Roughener* roughener,
                             const FractureOptions& options) {
  if (cell.primitive_count() == 0) return {};
  if (roughener) roughener->run(cell);
  Store& store = store_of(cell);
  // Where several cells meet in one place, rounding leaves specks of faces.
  if (Selected faces(store, cut_faces, Domain::primitive); mend_slivers(store, faces)) {
    remove_if_unused(store, Selected(all_of(store.points)));
    cell.compact();
  }
  const Selected inner(store, cut_faces, Domain::primitive);
  if (!options.inner_material.empty())
    set_text(store, Domain::primitive, inner, standard::material, options.inner_material);
  store.primitives.groups.erase(cut_faces);
  // Faces that an earlier fracture made stay in the group.
  SlotSet members = inner.members();
  if (const auto old = store.primitives.groups.find(options.inner_group);
      old != store.primitives.groups.end())
    members.unite(*old->second.members);
  if (is_solid) name_group(store.primitives, options.inner_group, std::move(members));

  const std::vector<Lump> lumps = lumps_of(store, is_solid);
  if (lumps.size() == 1) return {{cell, lumps[0].centre()}};
  const Extractor extractor(store);
  std::vector<Shard> shards;
  shards.reserve(lumps.size());
  for (const Lump& lump : lumps) {
    const Selected faces(lump.faces);
    const Selected points = points_of(store, faces);
    // Where they are all to be merged, one can bring the groups that it has no members of.
    const bool needs_all_groups = options.pack || shards.empty();
    shards.push_back({needs_all_groups ? extract_piece(store, points, faces)
                                       : as_piece(store, extractor.extract(points, faces)),
                      lump.centre()});
  }
  return shards;
}

void add_shards(Detail& detail, std::span<const std::vector<Shard>> cells,
                const FractureOptions& options, FractureResult& result) {
  std::set<std::string> taken;
  store_of(detail).primitives.for_each([&, names = PrimitiveText(store_of(detail), standard::name)](
                                           std::uint32_t slot) { taken.emplace(names[slot]); });
  std::size_t number = 0;
  for (const std::vector<Shard>& cell : cells) {
    for (Shard shard : cell) {
      std::string name;
      do name = fmt::format("{}_{}", options.name, number++);
      while (taken.contains(name) || detail.prototypes().contains(name));
      Store& own = store_of(shard.detail);
      set_text(own, Domain::primitive, Selected(all_of(own.primitives)), standard::name, name);
      ++result.pieces;
      if (!options.pack) {
        merge(detail, shard.detail);
        continue;
      }
      transform(shard.detail, {.translate = -shard.centre});
      detail.set_prototype(name, std::move(shard.detail));
      const PointId point = add_instance(detail, name, Affine3(Eigen::Translation3f(shard.centre)));
      if (!detail.has_attribute(Domain::point, standard::name))
        detail.add_attribute<std::string>(Domain::point, standard::name);
      detail.set(point, standard::name, name);
    }
  }
}

/// By cell.
std::vector<std::vector<Shard>> break_model(Detail model, bool is_solid,
                                            std::span<const Vec3> sites,
                                            const FractureOptions& options,
                                            const Progress& progress) {
  if (model.primitive_count() == 0) return {};
  model.add_group(Domain::primitive, cut_faces);
  if (is_solid && !has_uvs(store_of(model))) project_uv(model, {.size = 1});

  std::optional<Roughener> roughener;
  if (is_solid && options.roughness > 0) {
    // There are about as many cut faces as there would be in cubes of the same number.
    const Vec3d sides =
        bounds_of(store_of(model), Selected(all_of(store_of(model).points))).sizes();
    const double area =
        6 * std::cbrt(static_cast<double>(sites.size()) * sides.prod() * sides.prod());
    const double spacing = roughener.emplace(model, options.roughness, options.seed).spacing();
    check_face_count(8 * area / (spacing * spacing), options.roughness, "--roughness",
                     model.limits());
  }

  std::vector<Detail> cells = cut_into_cells(model, sites, is_solid, part_of(progress, 0, 0.8F));
  std::vector<std::vector<Shard>> shards(cells.size());
  const Progress finishing = part_of(progress, 0.8F, 1);
  Meter meter(finishing, cells.size());
  parallel_tasks(cells.size(), [&](std::size_t i) {
    shards[i] =
        shards_of(std::move(cells[i]), is_solid, roughener ? &*roughener : nullptr, options);
    meter.advance(1);
  });
  return shards;
}

/// With no sites, they are random.
FractureResult break_up(Detail& detail, std::vector<Vec3> sites, const FractureOptions& options) {
  check_options(options);
  Store& store = store_of(detail);
  const Selected polygons = select_polygons(store, options.group);
  check_output(store, standard::name, type_of<std::string>);
  const Detail model = model_to_break(store, polygons);
  if (model.primitive_count() == 0) return {};
  std::array<Detail, 2> kinds = solids_and_sheets(model);
  const bool has_sheets = kinds[1].primitive_count() > 0;
  if (sites.empty()) sites = random_sites(model, !has_sheets, options);
  sites = distinct(sites);
  if (const std::string& name = options.inner_material; !name.empty())
    kinds[0].set_material(name,
                          store.materials->contains(name) ? store.materials->at(name) : Material());

  const float middle = has_sheets ? 0.5F : 1;
  auto shards =
      break_model(std::move(kinds[0]), true, sites, options, part_of(options.progress, 0, middle));
  std::ranges::move(
      break_model(std::move(kinds[1]), false, sites, options, part_of(options.progress, middle, 1)),
      std::back_inserter(shards));
  report(options.progress, 1);

  return all_or_nothing(store, [&] {
    const Selected points = points_of(store, polygons);
    remove_primitives(store, polygons);
    remove_if_unused(store, points);
    FractureResult result{.is_sheet = has_sheets};
    add_shards(detail, shards, options, result);
    return result;
  });
}

}  // namespace
}  // namespace impl

void FractureOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Polygons");
  list.add(count, "count", "N", "Of random sites", {.range = {1, most_sites}});
  list_piece_options(list, *this);
}

FractureResult fracture(Detail& detail, const FractureOptions& options) {
  return impl::break_up(detail, {}, options);
}

FractureResult fracture_at(Detail& detail, const Detail& sites, const FractureOptions& options) {
  using namespace impl;
  std::vector<Vec3> places;
  for (const PointId point : sites.points()) {
    if (sites.position(point).allFinite()) places.push_back(sites.position(point));
  }
  if (places.empty())
    fail(ErrorCode::invalid_argument, "the other model has no points to be the sites");
  if (places.size() > most_sites)
    fail(ErrorCode::limit_exceeded, "{} sites are past the limit of {}", places.size(), most_sites);
  return break_up(detail, std::move(places), options);
}

}  // namespace kiln
