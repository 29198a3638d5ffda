#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/arrays.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/instances.hpp"
#include "geo/select/selected.hpp"
#include "geo/store/edges.hpp"
#include "io/export.hpp"
#include "io/formats.hpp"
#include "io/houdini/geo_arrays.hpp"
#include "io/houdini/geo_bytes.hpp"
#include "io/houdini/geo_compression.hpp"
#include "io/houdini/geo_encoder.hpp"
#include "io/houdini/geo_materials.hpp"
#include "io/houdini/geo_schema.hpp"
#include "io/raw_numbers.hpp"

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
class GeoWriter {
 public:
  GeoWriter(GeoFile& file, const Store& store)
      : file_(file),
        job_(file.job),
        store_(store),
        out_(file.out),
        folder_(file.folder),
        progress_(file.progress),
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
  using Options = std::vector<std::pair<std::string, std::string_view>>;

  Origins& order_of(Domain domain, Role role = Role::none) {
    return role == Role::edge ? edge_order_ : orders_[static_cast<std::size_t>(domain)];
  }

  template <class... Values>
  void put(const Values&... values) {
    const auto one = [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, bool>) {
        out_.boolean(value);
      } else if constexpr (std::is_integral_v<T>) {
        out_.integer(static_cast<std::int64_t>(value));
      } else {
        out_.text(value);
      }
    };
    (one(values), ...);
  }
  template <class Body>
  void list(const Body& body) {
    out_.open('[');
    body();
    out_.close();
  }
  template <class Body>
  void object(const Body& body) {
    out_.open('{');
    body();
    out_.close();
  }
  void put_integers(std::span<const std::uint32_t> values) {
    out_.numbers(Storage::int32, std::as_bytes(values));
  }

  static std::string_view storage_name(Storage storage) {
    return std::array{"fpreal32", "fpreal64", "int32", "int64",
                      "int32"}[static_cast<std::size_t>(storage)];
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
      for (const Attribute& attribute : store_.table(domain.domain).attributes)
        write_attribute(attribute);
      if (has_materials) write_materials();
    });
  }

  void write_header(std::string_view name, std::string_view kind, const Options& options) {
    list([&] {
      put("scope", "public", "type", kind, "name", name, "options");
      object([&] {
        for (const auto& option : options)
          put(option.first), object([&] { put("type", "string", "value", option.second); });
      });
    });
  }

  void write_table(ValueType type, std::span<const std::byte> rows) {
    list([&] {
      put("size", type.size, "storage", storage_name(type.storage));
      if (out_.is_binary())
        return put("pagesize", 1024, "rawpagedata"), out_.numbers(type.storage, rows);
      put(type.size == 1 ? "arrays" : "tuples");
      list([&] {
        const std::size_t stride = component_bytes(type.storage) * type.size;
        if (type.size == 1) return out_.numbers(type.storage, rows);
        for (std::size_t i = 0; i < rows.size(); i += stride)
          out_.numbers(type.storage, rows.subspan(i, stride));
      });
    });
  }

  /// The indices count from -1, for the empty string.
  void write_strings(int size, std::span<const std::string> strings,
                     std::span<const std::byte> indices) {
    list([&] {
      put("size", size, "storage", "int32", "strings");
      list([&] {
        for (const std::string& text : strings) put(text);
      });
      put("indices");
      write_table({Storage::string, size}, indices);
    });
  }

  void write_attribute(const Attribute& attribute) {
    report(progress_, 0.5F);
    const AttributeInfo& info = attribute.info;
    const Origins& order = order_of(info.domain, info.role);
    Array<std::byte> rows(order.size() * attribute.values.stride());
    transfer(attribute, order, rows.data());
    const std::span<const std::byte> defaults(attribute.default_row.data(),
                                              attribute.values.stride());
    if (!out_.is_binary()) check_finite(info, rows), check_finite(info, defaults);

    Options options;
    if (const std::string_view meaning = geo_meanings[static_cast<std::size_t>(info.role)];
        !meaning.empty()) {
      options.emplace_back("type", meaning);
    } else if (info.role == Role::edge ||
               Attribute(info.domain, info.name, info.type).info.role != info.role) {
      options.emplace_back(geo_role_key, name_of(info.role));
    }
    if (info.type.is_array())
      return write_arrays(attribute, options,
                          {reinterpret_cast<std::int32_t*>(rows.data()), rows.size() / 4});
    const bool is_text = info.type.storage == Storage::string;
    for (int i = 0; i < info.type.size && is_text; ++i) {
      const std::string& text =
          attribute.strings->texts()[reinterpret_cast<const std::int32_t*>(defaults.data())[i]];
      if (!text.empty()) options.emplace_back(fmt::format("{}{}", geo_default_key, i), text);
    }
    list([&] {
      write_header(info.name, is_text ? "string" : "numeric", options);
      if (is_text) {
        const std::vector<std::string> used = renumber_strings(
            attribute, {reinterpret_cast<std::int32_t*>(rows.data()), rows.size() / 4});
        return write_strings(info.type.size, used, rows);
      }
      list([&] {
        put("size", info.type.size, "storage", storage_name(info.type.storage), "defaults");
        list([&] {
          put("size", info.type.size, "storage", storage_name(info.type.storage), "values"),
              out_.numbers(info.type.storage, defaults);
        });
        put("values");
        write_table(info.type, rows);
      });
    });
  }

  void write_arrays(const Attribute& attribute, const Options& options,
                    std::span<const std::int32_t> rows) {
    const ValueType type = attribute.info.type;
    if (!out_.is_binary() && is_real(type.item_storage)) {
      for (const std::int32_t row : rows) {
        const std::string& bytes = attribute.strings->texts()[row];
        for (std::size_t i = 0; i < number_count(type, bytes); ++i) {
          if (!std::isfinite(number_in_array(type, bytes, i))) refuse_not_finite(attribute.info);
        }
      }
    }
    list([&] {
      write_header(attribute.info.name, geo_array_kind(type), options);
      list([&] {
        put("size", type.item_size, "storage", storage_name(type.item_storage));
        write_geo_arrays(out_, attribute, rows);
      });
    });
  }

  /// Returns the strings that are in use, so that those which were overwritten do not leak into the
  /// file.
  static std::vector<std::string> renumber_strings(const Attribute& attribute,
                                                   std::span<std::int32_t> values) {
    std::vector<std::string> used;
    std::vector<std::int32_t> numbers(attribute.strings->texts().size(), -1);
    for (std::int32_t& value : values) {
      if (value != 0 && numbers[value] < 0) {
        numbers[value] = static_cast<std::int32_t>(used.size());
        used.push_back(attribute.strings->texts()[value]);
      }
      value = numbers[value];
    }
    return used;
  }

  void check_finite(const AttributeInfo& info, std::span<const std::byte> bytes) const {
    with_type(info.type.storage, [&]<class T>(T) {
      if (std::ranges::all_of(
              std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)),
              [](T value) { return std::isfinite(value); }))
        return;
      refuse_not_finite(info);
    });
  }

  [[noreturn]] void refuse_not_finite(const AttributeInfo& info) const {
    fail(ErrorCode::invalid_argument,
         "cannot save {}: '{}' is not finite everywhere, which only .bgeo can hold",
         job_.path().string(), excerpt(info.name));
  }

  void write_materials() {
    write_own_tuple("kiln_materials", geo_materials_role,
                    materials_as_strings(*store_.materials, folder_));
    const std::vector<std::string> details = file_.materials.details_of(*store_.materials);
    if (!details.empty())
      write_own_tuple("kiln_material_details", geo_material_details_role, details);
  }

  void write_own_tuple(std::string_view name, std::string_view role,
                       const std::vector<std::string>& texts) {
    Attribute table(Domain::detail, name, type_of<std::string>);
    while (store_.detail.find(table.info.name)) table.info.name += '_';
    std::vector<std::int32_t> numbers(texts.size());
    std::ranges::transform(texts, numbers.begin(),
                           [&](const std::string& text) { return table.intern(text) - 1; });
    list([&] {
      write_header(table.info.name, "string", {{std::string(geo_role_key), role}});
      write_strings(static_cast<int>(numbers.size()), table.strings->texts().subspan(1),
                    std::as_bytes(std::span(numbers)));
    });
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
  GeoEncoder& out_;
  const std::filesystem::path& folder_;
  const Progress& progress_;
  Instances instances_;
  std::array<Origins, 4> orders_;
  Origins edge_order_;
  Array<std::uint32_t> point_numbers_;
};

}  // namespace

std::string geo_bytes(const Detail& detail, const std::filesystem::path& path) {
  check_placement_count(detail);
  Export job(detail, path);
  std::string whole;
  const auto out = make_binary_encoder([&](std::string_view bytes) { whole += bytes; });
  const Progress unheard;
  GeoFile shared{job, *out, folder_of(path), unheard};
  GeoWriter(shared, job.store()).write();
  out->finish();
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
  GeoFile shared{job, *out, folder_of(path), options.progress};
  GeoWriter(shared, job.store()).write();
  out->finish();
  if (mended)
    job.warn("bytes that are not UTF-8 were replaced in names or strings; .bgeo keeps them");
  if (is_compressed) write_wrapped_geo(whole, file);
  report(options.progress, 1);
  file.commit();
  return job.finish_whole();
}

}  // namespace kiln::impl
