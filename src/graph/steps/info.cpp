#include "graph/steps/info.hpp"

#include <array>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <kiln/ops/summarise.hpp>
#include <kiln/uv/uv.hpp>

#include "base/text.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/select/selected.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {
namespace {

constexpr std::array all_domains{Domain::point, Domain::vertex, Domain::primitive, Domain::detail};

std::array<std::pair<const char*, std::size_t>, 14> named_counts(const Detail& detail,
                                                                 const Summary& summary) {
  const Faults faults = find_faults(detail);
  return {{{"points", detail.point_count()},
           {"vertices", detail.vertex_count()},
           {"primitives", detail.primitive_count()},
           {"polygons", summary.polygons},
           {"polylines", summary.polylines},
           {"triangles", summary.triangles},
           {"unused_points", summary.unused_points},
           {"edges", summary.edges},
           {"open_edges", summary.open_edges},
           {"non_manifold_edges", summary.non_manifold_edges},
           {"degenerate_faces", faults.degenerate},
           {"duplicate_faces", faults.duplicate},
           {"wrongly_wound_faces", faults.wrongly_wound},
           {"t_junctions", faults.t_junctions}}};
}

/// Those of the prototypes too.
std::set<std::string_view> material_names(const Detail& detail) {
  std::set<std::string_view> names;
  for (const auto& [name, material] : detail.materials()) names.insert(name);
  for (const NamedPrototype& each : all_prototypes(detail)) {
    for (const auto& [name, material] : each.detail->materials()) names.insert(name);
  }
  return names;
}

/// Those that are placed and have primitives.
std::vector<NamedPrototype> shown_prototypes(const Detail& detail) {
  std::vector<NamedPrototype> list = placed_prototypes(detail);
  std::erase_if(list,
                [](const NamedPrototype& each) { return each.detail->primitive_count() == 0; });
  return list;
}

std::vector<std::string> attribute_names(const Detail& detail) {
  std::vector<std::string> names;
  for (const Domain domain : all_domains) {
    for (const AttributeInfo& info : detail.attributes(domain)) names.push_back(info.name);
  }
  return names;
}

struct UvSet {
  std::string name;
  std::string_view prototype;  // Empty for the Detail's own.
  UvSummary summary;
};

std::vector<UvSet> uv_sets_of(const Detail& detail) {
  std::vector<NamedPrototype> meshes = shown_prototypes(detail);
  meshes.insert(meshes.begin(), {"", &detail});
  std::vector<UvSet> sets;
  for (const NamedPrototype& mesh : meshes) {
    const Store& store = store_of(*mesh.detail);
    for (const Table* table : {&store.vertices, &store.points}) {
      for (const Attribute& each : table->attributes) {
        const bool is_set = each.info.role == Role::texcoord && holds_reals(each.info, 2);
        if (is_set && store.find(each.info.name) == &each &&
            store.primitives.live > store.polylines)
          sets.push_back({each.info.name, mesh.name, summarise_uv(*mesh.detail, each.info.name)});
      }
    }
  }
  return sets;
}

std::string cell_of(const Attribute& attribute, std::uint32_t row) {
  std::string cell;
  for (int i = 0; i < attribute.info.type.size; ++i) {
    const std::size_t at = std::size_t{row} * attribute.info.type.size + i;
    if (i > 0) cell += ',';
    switch (attribute.info.type.storage) {
      case Storage::float32: cell += fmt::to_string(attribute.data<float>()[at]); break;
      case Storage::float64: cell += fmt::to_string(attribute.data<double>()[at]); break;
      case Storage::int32: cell += fmt::to_string(attribute.data<std::int32_t>()[at]); break;
      case Storage::int64: cell += fmt::to_string(attribute.data<std::int64_t>()[at]); break;
      case Storage::string:
        const std::string text = attribute.spelled(attribute.data<std::int32_t>()[at]);
        cell += attribute.info.type.is_array() ? text : printable(text);
        break;
    }
  }
  return cell;
}

std::string table_of(const Store& store, Domain domain, const Selection& group) {
  const Table& table = store.table(domain);
  std::string text(name_of(domain));
  if (domain == Domain::vertex) text += "\tprimitive\tpoint";
  for (const Attribute& attribute : table.attributes) text += '\t' + printable(attribute.info.name);
  for (const auto& [name, each] : table.groups) text += "\tgroup:" + printable(name);
  text += '\n';
  for (const std::uint32_t row : Selected(store, group, domain)) {
    text += fmt::to_string(row);
    if (domain == Domain::vertex)
      text += fmt::format("\t{}\t{}", store.vertex_primitives[row], store.vertex_points[row]);
    for (const Attribute& attribute : table.attributes) text += '\t' + cell_of(attribute, row);
    for (const auto& [name, each] : table.groups)
      text += each.members->contains(row) ? "\t1" : "\t0";
    text += '\n';
  }
  return text;
}

}  // namespace

std::string info_table(const Detail& detail, std::optional<Domain> domain, const Selection& group) {
  const Store& store = store_of(detail);
  if (domain) return table_of(store, *domain, group);
  std::string text;
  for (const Domain each : all_domains) {
    if (store.table(each).attributes.empty() && store.table(each).groups.empty()) continue;
    if (!text.empty()) text += '\n';
    text += table_of(store, each, group);
  }
  return text;
}

std::string info_text(const Detail& detail) {
  const Summary summary = summarise(detail);
  std::string text;
  const auto line = [&](std::string label, const auto& value) {
    std::ranges::replace(label, '_', ' ');
    text += fmt::format("{:<21}{}\n", label, value);
  };
  const auto vector = [](const Vec3& v) { return fmt::format("{},{},{}", v.x(), v.y(), v.z()); };
  for (const auto& [name, count] : named_counts(detail, summary)) line(name, count);
  if (summary.instances > 0) {
    line("instances", summary.instances);
    line("placements", summary.placements);
    line("prototypes", summary.prototypes);
  }
  const Box3& bounds = summary.bounds;
  line("bounds", bounds.isEmpty() ? "empty" : vector(bounds.min()) + " to " + vector(bounds.max()));
  line("area", fmt::format("{:.7g}", summary.area));
  line("volume",
       fmt::format("{:.7g}{}", summary.volume, summary.open_edges > 0 ? " (not closed)" : ""));
  for (const Domain domain : all_domains) {
    for (const AttributeInfo& info : detail.attributes(domain)) {
      line(fmt::format("{} attribute", name_of(domain)),
           fmt::format("{}: {}{}", printable(info.name), name_of(info.type),
                       info.role == Role::none ? "" : fmt::format(", {}", name_of(info.role))));
    }
  }
  for (const Domain domain : all_domains) {
    for (const auto& [name, group] : store_of(detail).table(domain).groups) {
      line(fmt::format("{} group", group.role == Role::edge ? "edge" : name_of(domain)),
           fmt::format("{}: {}", printable(name), group.members->size()));
    }
  }
  for (const auto& [name, prototype, uv] : uv_sets_of(detail)) {
    line("uv set",
         fmt::format("{}{}{}: {} charts, {:.1f}% coverage, stretch {:.3f} in area and {:.3f} in "
                     "angle, seams of {:.4g}, {} flipped, {:.3g}% overlap",
                     printable(name), prototype.empty() ? "" : " of ", printable(prototype),
                     uv.charts, 100 * uv.coverage, uv.area_stretch, uv.angle_stretch,
                     uv.seam_length, uv.flipped, 100 * uv.overlap));
  }
  for (const std::string_view name : material_names(detail)) line("material", printable(name));
  for (const NamedPrototype& each : shown_prototypes(detail)) {
    line("prototype",
         fmt::format("{}: {} placed, {} primitives, with {}", printable(each.name), each.copies,
                     each.detail->primitive_count(),
                     printable(fmt::format("{}", fmt::join(attribute_names(*each.detail), " ")))));
  }
  return text;
}

std::string info_json(const Detail& detail) {
  using Json = nlohmann::ordered_json;
  const Summary summary = summarise(detail);
  const auto vector = [](const Vec3& v) { return Json{v.x(), v.y(), v.z()}; };
  Json json;
  for (const auto& [name, count] : named_counts(detail, summary)) json[name] = count;
  const Box3& bounds = summary.bounds;
  json["bounds"] = bounds.isEmpty()
                       ? Json()
                       : Json{{"min", vector(bounds.min())}, {"max", vector(bounds.max())}};
  json["area"] = summary.area;
  json["volume"] = summary.volume;
  for (const char* list : {"attributes", "groups", "materials"}) json[list] = Json::array();
  for (const Domain domain : all_domains) {
    for (const AttributeInfo& info : detail.attributes(domain)) {
      json["attributes"].push_back({{"name", info.name},
                                    {"domain", name_of(domain)},
                                    {"storage", name_of(info.type.storage)},
                                    {"size", info.type.size},
                                    {"role", name_of(info.role)}});
    }
    for (const auto& [name, group] : store_of(detail).table(domain).groups) {
      json["groups"].push_back({{"name", name},
                                {"domain", name_of(domain)},
                                {"role", name_of(group.role)},
                                {"count", group.members->size()}});
    }
  }
  for (const std::string_view name : material_names(detail)) json["materials"].push_back(name);
  json["instances"] = summary.instances;
  json["placements"] = summary.placements;
  json["prototypes"] = Json::array();
  for (const NamedPrototype& each : shown_prototypes(detail)) {
    json["prototypes"].push_back({{"name", each.name},
                                  {"placements", static_cast<std::size_t>(each.copies)},
                                  {"primitives", each.detail->primitive_count()},
                                  {"attributes", attribute_names(*each.detail)}});
  }
  json["uv_sets"] = Json::array();
  for (const auto& [name, prototype, uv] : uv_sets_of(detail)) {
    json["uv_sets"].push_back({{"name", name},
                               {"prototype", prototype},
                               {"charts", uv.charts},
                               {"coverage", uv.coverage},
                               {"area_stretch", uv.area_stretch},
                               {"angle_stretch", uv.angle_stretch},
                               {"seam_length", uv.seam_length},
                               {"flipped", uv.flipped},
                               {"overlap", uv.overlap}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kiln::impl
