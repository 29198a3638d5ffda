#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/select/selected.hpp"
#include "geo/store/edges.hpp"
#include "io/export.hpp"
#include "io/formats.hpp"
#include "io/houdini/geo_compression.hpp"
#include "io/houdini/geo_encoder.hpp"
#include "io/houdini/geo_schema.hpp"
#include "io/raw_numbers.hpp"

namespace kiln::impl {
namespace {

class GeoWriter {
 public:
  GeoWriter(Export& job, GeoEncoder& out, std::filesystem::path folder, const Progress& progress)
      : job_(job), store_(job.store()), out_(out), folder_(std::move(folder)), progress_(progress) {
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
  }

  void write() {
    list([&] {
      put("fileversion", "19.5.454", "hasindex", false, "pointcount", store_.points.live,
          "vertexcount", store_.vertices.live, "primitivecount", store_.primitives.live, "info");
      object([&] { put("software", "Kiln"); });
      write_topology();
      put("attributes");
      list([&] {
        for (const GeoDomain& each : geo_domains) write_attributes(each);
      });
      write_primitives();
      write_groups();
    });
    out_.finish();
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
      points[i] = point_numbers_[store_.vertex_points[vertices[i]]];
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

  void write_header(std::string_view name, Storage storage, const Options& options) {
    list([&] {
      put("scope", "public", "type", storage == Storage::string ? "string" : "numeric", "name",
          name, "options");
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
    const bool is_text = info.type.storage == Storage::string;
    for (int i = 0; i < info.type.size && is_text; ++i) {
      const std::string& text =
          attribute.strings->texts()[reinterpret_cast<const std::int32_t*>(defaults.data())[i]];
      if (!text.empty()) options.emplace_back(fmt::format("{}{}", geo_default_key, i), text);
    }
    list([&] {
      write_header(info.name, info.type.storage, options);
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
      fail(ErrorCode::invalid_argument,
           "cannot save {}: '{}' is not finite everywhere, which only .bgeo can hold",
           job_.path().string(), excerpt(info.name));
    });
  }

  void write_materials() {
    Attribute table(Domain::detail, "kiln_materials", type_of<std::string>);
    while (store_.detail.find(table.info.name)) table.info.name += '_';
    std::vector<std::int32_t> numbers;
    for (const std::string& text : materials_as_strings(*store_.materials, folder_))
      numbers.push_back(table.intern(text) - 1);
    list([&] {
      write_header(table.info.name, Storage::string,
                   {{std::string(geo_role_key), geo_materials_role}});
      write_strings(static_cast<int>(numbers.size()), table.strings->texts().subspan(1),
                    std::as_bytes(std::span(numbers)));
    });
    job_.warn_of_textures_without_files();
  }

  void write_primitives() {
    const auto& primitives = order_of(Domain::primitive).sources;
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
                        store_.table(each.domain).live);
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

  Export& job_;
  const Store& store_;
  GeoEncoder& out_;
  std::filesystem::path folder_;
  const Progress& progress_;
  std::array<Origins, 4> orders_;
  Origins edge_order_;
  Array<std::uint32_t> point_numbers_;
};

}  // namespace

SaveResult write_geo(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options) {
  Export job(detail, path);
  OutputFile file(path);
  const bool is_compressed = has_ending(path, ".sc");
  const bool is_text = has_ending(path, ".geo");
  std::string whole;
  const auto sink = [&](std::string_view bytes) {
    is_compressed ? void(whole += bytes) : file.write(bytes);
  };
  bool mended = false;
  GeoWriter(job, *(is_text ? make_text_encoder(sink, mended) : make_binary_encoder(sink)),
            folder_of(path), options.progress)
      .write();
  if (mended)
    job.warn("bytes that are not UTF-8 were replaced in names or strings; .bgeo keeps them");
  if (is_compressed) write_wrapped_geo(whole, file);
  report(options.progress, 1);
  file.commit();
  return job.finish_whole();
}

}  // namespace kiln::impl
