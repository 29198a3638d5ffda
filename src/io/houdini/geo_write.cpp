#include <algorithm>

#include "geo/attributes/transfer.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/instances.hpp"
#include "geo/select/selected.hpp"
#include "geo/store/edges.hpp"
#include "io/export.hpp"
#include "io/formats.hpp"
#include "io/houdini/geo_attribute_writer.hpp"
#include "io/houdini/geo_bytes.hpp"
#include "io/houdini/geo_compression.hpp"
#include "io/houdini/geo_encoder.hpp"
#include "io/houdini/geo_materials.hpp"
#include "io/houdini/geo_schema.hpp"

namespace kiln::impl {
namespace {

/// What the documents of one file share.
struct GeoFile {
  Export& job;
  GeoEncoder& out;
  std::filesystem::path folder;
  const Progress& progress;
  GeoMaterialWriter materials{folder};
  std::map<const Detail*, std::string> keys{};
  std::set<const Detail*> written{};
  /// Houdini expects a prototype inside each document that uses it. That can multiply a file's size
  /// without bound, so only this many elements may be written again.
  std::int64_t spare_elements = 10'000'000;
};

/// Writes one document: that of the Detail, or of a prototype.
class GeoWriter : GeoSpeller {
 public:
  GeoWriter(GeoFile& file, const Store& store)
      : GeoSpeller(file.out),
        file_(file),
        job_(file.job),
        store_(store),
        folder_(file.folder),
        progress_(file.progress),
        attributes_(file.out, file.job),
        instances_(store) {
    for (const Domain domain : {Domain::point, Domain::primitive, Domain::detail})
      order_of(domain).sources = Selected(all_of(store_.table(domain))).release();
    point_numbers_.resize(store_.points.slots);
    for (std::uint32_t i = 0; i < store_.points.live; ++i)
      point_numbers_[order_of(Domain::point).sources[i]] = i;
    const bool has_edges = has_edge_data(store_.vertices);
    store_.primitives.for_each([&](std::uint32_t primitive) {
      const Corners run = store_.corners[primitive];
      for (std::uint32_t i = 0; i < run.count(); ++i) {
        order_of(Domain::vertex).sources.push_back(run.first + other_winding(run, i, false));
        if (has_edges) edge_order_.sources.push_back(run.first + other_winding(run, i, true));
      }
    });
    // Each instance is also a packed primitive, with one vertex. These take the defaults.
    for (Origins* order : {&order_of(Domain::vertex), &order_of(Domain::primitive), &edge_order_})
      order->sources.insert(order->sources.end(), instances_.points().size(), no_slot);
  }

  void write() {
    list([&] {
      put("fileversion", "19.5.454", "hasindex", false, "pointcount", store_.points.live,
          "vertexcount", order_of(Domain::vertex).size(), "primitivecount",
          order_of(Domain::primitive).size(), "info");
      object([&] {
        put("software", "Kiln");
        write_prototype_names();
      });
      write_topology();
      put("attributes");
      list([&] {
        for (const GeoDomain& each : geo_domains) write_attributes(each);
      });
      write_primitives();
      write_groups();
      write_prototypes();
    });
  }

 private:
  Origins& order_of(Domain domain, Role role = Role::none) {
    return role == Role::edge ? edge_order_ : orders_[static_cast<std::size_t>(domain)];
  }

  void write_topology() {
    const auto& vertices = order_of(Domain::vertex).sources;
    Array<std::uint32_t> points(vertices.size());
    parallel_for(points.size(), [&](std::uint32_t i) {
      const bool is_packed = i >= store_.vertices.live;
      points[i] = point_numbers_[is_packed ? instances_.points()[i - store_.vertices.live]
                                           : store_.vertex_points[vertices[i]]];
    });
    put("topology");
    list([&] { put("pointref"), list([&] { put("indices"), put_integers(points); }); });
  }

  void write_attributes(const GeoDomain& domain) {
    const bool has_materials = domain.domain == Domain::detail && !store_.materials->empty();
    if (store_.table(domain.domain).attributes.empty() && !has_materials) return;
    put(domain.attributes);
    list([&] {
      for (const Attribute& attribute : store_.table(domain.domain).attributes) {
        report(progress_, 0.5F);
        attributes_.write_attribute(attribute, order_of(domain.domain, attribute.info.role));
      }
      if (has_materials) write_materials();
    });
  }

  void write_materials() {
    attributes_.write_own_tuple(store_, "kiln_materials", geo_materials_role,
                                materials_as_strings(*store_.materials, folder_));
    const std::vector<std::string> details = file_.materials.details_of(*store_.materials);
    if (!details.empty())
      attributes_.write_own_tuple(store_, "kiln_material_details", geo_material_details_role,
                                  details);
  }

  const std::string& key_of(const Detail& prototype) {
    return file_.keys.try_emplace(&prototype, fmt::format("embed:{:08x}", file_.keys.size() + 1))
        .first->second;
  }

  void write_prototype_names() {
    if (store_.prototypes->table.empty()) return;
    put(geo_prototypes_key);
    list([&] {
      for (const auto& [name, prototype] : store_.prototypes->table) put(name, key_of(*prototype));
    });
  }

  void write_packed_primitive(std::uint32_t point, std::size_t vertex) {
    const Affine placement = instances_.placement(point);
    // Houdini moves the pivot to the point, which stands in for a 4 by 4 `transform`'s own move.
    const Vec3d further = placement.translation() - store_.positions()[point].cast<double>();
    const auto put_reals = [&](const auto& matrix) {
      const auto floats = matrix.template cast<float>().eval();
      const auto finite = floats.array().isFinite().select(floats, 0).matrix().eval();
      out_.numbers(Storage::float32, std::as_bytes(std::span(finite.data(), finite.size())));
    };
    list([&] {
      list([&] { put("type", geo_packed_type); });
      list([&] {
        put("parameters");
        object([&] {
          put("pointinstancetransform", false, "embedded", key_of(instances_.prototype(point)));
        });
        put("pivot");
        put_reals(further.isZero(0) ? further : Vec3d(-placement.linear().inverse() * further));
        put("transform");
        put_reals(placement.linear());
        put("vertex", vertex, "viewportlod", "full");
      });
    });
  }

  void write_prototypes() {
    if (store_.prototypes->table.empty()) return;
    put("sharedprimitivedata");
    list([&] {
      std::set<const Detail*> here;
      for (const auto& entry : store_.prototypes->table) {
        const Detail& prototype = *entry.second;
        if (!here.insert(&prototype).second) continue;
        if (!file_.written.insert(&prototype).second) {
          constexpr std::size_t overhead = 100;  // Of a document, in elements.
          file_.spare_elements -= static_cast<std::int64_t>(overhead + prototype.point_count() +
                                                            prototype.vertex_count());
          if (file_.spare_elements < 0) {
            job_.warn(
                "prototypes that many others share are written only once; Kiln reads that, but "
                "Houdini may not");
            continue;
          }
        }
        put(geo_packed_type);
        list([&] {
          put(geo_embedded_type, key_of(prototype));
          GeoWriter(file_, store_of(prototype)).write();
        });
      }
    });
  }

  void write_primitives() {
    const auto primitives =
        std::span(order_of(Domain::primitive).sources).first(store_.primitives.live);
    put("primitives");
    list([&] {
      for (std::size_t begin = 0, end = 0, vertex = 0; begin < primitives.size(); begin = end) {
        const bool is_open = store_.corners[primitives[begin]].open;
        const std::size_t first_vertex = vertex;
        std::vector<std::uint32_t> runs;  // Sizes, each with how often it repeats.
        for (; end < primitives.size() && (store_.corners[primitives[end]].open != 0) == is_open;
             ++end) {
          const std::uint32_t size = store_.corners[primitives[end]].count();
          if (runs.empty() || runs[runs.size() - 2] != size) runs.insert(runs.end(), {size, 0});
          ++runs.back();
          vertex += size;
        }
        list([&] {
          list([&] { put("type", is_open ? "PolygonCurve_run" : "Polygon_run"); });
          list([&] {
            put("startvertex", first_vertex, "nprimitives", end - begin, "nvertices_rle"),
                put_integers(runs);
          });
        });
      }
      for (std::size_t i = 0; i < instances_.points().size(); ++i)
        write_packed_primitive(instances_.points()[i], store_.vertices.live + i);
    });
  }

  /// The ends of a group's edges, if naming those gives the group back.
  std::optional<std::vector<std::uint32_t>> as_point_pairs(const Group& group) const {
    if (group.role != Role::edge) return std::nullopt;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    group.members->for_each([&](std::uint32_t edge) {
      pairs.emplace_back(std::minmax({store_.vertex_points[edge], edge_end(store_, edge)}));
    });
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    std::vector<std::uint32_t> ends;
    for (const auto& [from, to] : pairs) ends.insert(ends.end(), {from, to});
    if (std::ranges::count(ends, no_slot) > 0 ||
        edges_joining(store_, ends).size() != group.members->size())
      return std::nullopt;
    for (std::uint32_t& end : ends) end = point_numbers_[end];
    return ends;
  }

  void write_groups() {
    std::map<std::string_view, std::vector<std::uint32_t>> edge_groups;
    for (const auto& [name, group] : store_.vertices.groups) {
      if (auto ends = as_point_pairs(group)) edge_groups[name] = std::move(*ends);
    }
    for (const GeoDomain& each : {geo_domains[1], geo_domains[2], geo_domains[0]}) {
      const auto& groups = store_.table(each.domain).groups;
      const bool has_edges = each.domain == Domain::vertex;
      if (groups.size() == (has_edges ? edge_groups.size() : 0)) continue;
      GroupCarrier by_element(order_of(each.domain), 0);
      GroupCarrier by_edge(edge_order_, 0);
      put(each.groups);
      list([&] {
        for (const auto& [name, group] : groups) {
          if (!has_edges || !edge_groups.contains(name))
            write_group(name, group.role,
                        (group.role == Role::edge ? by_edge : by_element).carry(*group.members),
                        order_of(each.domain).size());
        }
      });
    }
    if (edge_groups.empty()) return;
    put("edgegroups");
    list([&] {
      for (const auto& group : edge_groups)
        list([&] {
          list([&] { put("name", group.first); }),
              list([&] { put("points"), put_integers(group.second); });
        });
    });
  }

  void write_group(std::string_view name, Role role, const SlotSet& members, std::uint32_t count) {
    std::vector<std::uint32_t> changes;  // Where each run of members starts and ends.
    members.for_each([&](std::uint32_t row) {
      if (changes.empty() || changes.back() != row) changes.insert(changes.end(), {row, row});
      ++changes.back();
    });
    changes.push_back(count);
    const auto put_runs = [&] {
      for (std::uint32_t i = 0, start = 0; i < changes.size(); start = changes[i++]) {
        if (changes[i] > start) put(changes[i] - start, i % 2 == 1);
      }
    };
    list([&] {
      list([&] {
        role == Role::edge ? put("name", name, geo_role_key, name_of(role)) : put("name", name);
      });
      list([&] {
        put("selection"),
            list([&] { put("unordered"), list([&] { put("boolRLE"), list(put_runs); }); });
      });
    });
  }

  GeoFile& file_;
  Export& job_;
  const Store& store_;
  const std::filesystem::path& folder_;
  const Progress& progress_;
  GeoAttributeWriter attributes_;
  Instances instances_;
  std::array<Origins, 4> orders_;
  Origins edge_order_;
  Array<std::uint32_t> point_numbers_;
};

void write_document(Export& job, GeoEncoder& out, const Progress& progress) {
  GeoFile shared{job, out, folder_of(job.path()), progress};
  GeoWriter(shared, job.store()).write();
  out.finish();
}

}  // namespace

std::string geo_bytes(const Detail& detail, const std::filesystem::path& path) {
  check_placement_count(detail);
  Export job(detail, path);
  std::string whole;
  const auto out = make_binary_encoder([&](std::string_view bytes) { whole += bytes; });
  write_document(job, *out, {});
  return whole;
}

SaveResult write_geo(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options) {
  check_placement_count(detail);  // Or it could not be read back.
  Export job(detail, path);
  OutputFile file(path);
  const bool is_compressed = has_ending(path, ".sc");
  const bool is_text = has_ending(path, ".geo");
  std::string whole;
  const auto sink = [&](std::string_view bytes) {
    is_compressed ? void(whole += bytes) : file.write(bytes);
  };
  bool mended = false;
  const std::unique_ptr<GeoEncoder> out =
      is_text ? make_text_encoder(sink, mended) : make_binary_encoder(sink);
  write_document(job, *out, options.progress);
  if (mended)
    job.warn("bytes that are not UTF-8 were replaced in names or strings; .bgeo keeps them");
  if (is_compressed) write_wrapped_geo(whole, file);
  report(options.progress, 1);
  file.commit();
  return job.finish_whole();
}

}  // namespace kiln::impl
