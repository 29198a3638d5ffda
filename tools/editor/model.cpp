#include "editor/model.hpp"

#include <algorithm>
#include <set>

#include <kiln/ray/pick.hpp>

#include "editor/drawing.hpp"

namespace kiln::editor {
namespace {

constexpr std::array<const char*, 4> domain_names{"point", "vertex", "primitive", "detail"};
constexpr std::size_t most_labels = 500;

/// A domain, whether it is a group, and a name.
using Sources = std::set<std::tuple<std::size_t, bool, std::string>>;

void list_sources(const Detail& detail, Sources& sources) {
  for (std::size_t i = 0; i < 3; ++i) {
    const auto domain = static_cast<Domain>(i);
    for (const AttributeInfo& info : detail.attributes(domain)) {
      if (!info.type.is_array()) sources.emplace(i, false, info.name);
    }
    for (const std::string& name : detail.groups(domain)) sources.emplace(i, true, name);
  }
}

Vec3 vector_of(const Json& json) {
  return {json.at(0).get<float>(), json.at(1).get<float>(), json.at(2).get<float>()};
}

Vec2 cursor_of(const Json& json) {
  return {json.at(0).get<float>(), json.at(1).get<float>()};
}

Viewport viewport_of(const Json& json) {
  return {{vector_of(json.at("eye")), vector_of(json.at("target")), vector_of(json.at("up")),
           json.at("fov").get<float>()},
          json.at("width").get<int>(),
          json.at("height").get<int>()};
}

template <Domain D>
Json picked(const std::vector<Id<D>>& ids) {
  std::vector<std::uint32_t> numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), &Id<D>::slot);
  return {{"domain", domain_names.at(static_cast<std::size_t>(D))}, {"numbers", numbers}};
}

}  // namespace

Domain domain_named(const std::string& name) {
  const auto* found = std::ranges::find(domain_names, name);
  if (found == domain_names.end()) throw Error(ErrorCode::invalid_argument, "no such domain");
  return static_cast<Domain>(found - domain_names.begin());
}

Model::Model(std::uint64_t serial, const std::string& node, Detail detail)
    : serial_(serial), detail_(std::move(detail)), snapshot_(compile_for_drawing(detail_)) {
  Sources sources;
  for (const Detail* each : with_prototypes(detail_)) list_sources(*each, sources);

  Json listed = Json::array();
  for (const auto& [domain, is_group, name] : sources)
    listed.push_back({{"domain", domain_names.at(domain)}, {"isGroup", is_group}, {"name", name}});
  std::size_t triangles = snapshot_.triangle_count();
  for (const Placement& each : snapshot_.placements())
    triangles += snapshot_.parts()[each.part].triangle_count();
  summary_ = {{"serial", serial},
              {"node", node},
              {"counts",
               {{"point", detail_.point_count()},
                {"vertex", detail_.vertex_count()},
                {"primitive", detail_.primitive_count()},
                {"detail", 1}}},
              {"triangles", triangles},
              {"placements", snapshot_.placements().size()},
              {"sources", listed}};
}

const Raycaster& Model::raycaster() const {
  std::call_once(has_tree_, [&] { raycaster_.emplace(snapshot_); });
  return *raycaster_;
}

Json Model::pick(const Json& question) const {
  const Viewport viewport = viewport_of(question.at("camera"));
  const Domain domain = domain_named(question.at("domain"));
  const Vec2 cursor = cursor_of(question.at("at"));
  if (question.contains("from")) {
    const std::vector<Vec2> box = box_lasso(cursor_of(question["from"]), cursor);
    return domain == Domain::primitive
               ? picked(lasso_primitives(detail_, raycaster(), viewport, box))
               : picked(lasso_points(detail_, raycaster(), viewport, box));
  }

  const std::optional<Hit> hit = pick_primitive(raycaster(), viewport, cursor);
  if (domain == Domain::point || !hit) {
    if (const auto point = pick_point(detail_, raycaster(), viewport, cursor, {.radius = 12}))
      return picked(std::vector{*point});
  }
  if (!hit) return picked(std::vector<PointId>());
  // An instance is a point, whichever kind was asked for.
  if (hit->placement) return picked(std::vector{snapshot_.path_of(*hit->placement).front()});
  if (domain == Domain::primitive) return picked(std::vector{hit->primitive});
  const IdRange<Domain::vertex> corners = detail_.vertices(hit->primitive);
  const VertexId nearest = *std::ranges::min_element(corners, {}, [&](VertexId corner) {
    return (detail_.position(detail_.point(corner)) - hit->position).squaredNorm();
  });
  return domain == Domain::vertex ? picked(std::vector{nearest})
                                  : picked(std::vector{detail_.point(nearest)});
}

Json Model::labels(const Json& question) const {
  const Viewport viewport = viewport_of(question.at("camera"));
  const Vec2 size(static_cast<float>(viewport.width), static_cast<float>(viewport.height));
  // More could not be read, so those nearest the middle are given.
  std::vector<std::pair<float, std::uint32_t>> ranked;
  for (const PointId point :
       lasso_points(detail_, raycaster(), viewport, box_lasso(Vec2::Zero(), size))) {
    const Vec2 pixel = pixel_of(viewport, detail_.position(point)).value_or(Vec2::Zero());
    ranked.emplace_back((pixel - size / 2).squaredNorm(), point.slot);
  }
  const std::size_t count = std::min(ranked.size(), most_labels);
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
  Json labels = Json::array();
  for (const auto& [distance, number] : std::span(ranked).first(count)) {
    const Vec3& place = detail_.positions()[number];
    labels.push_back({number, place.x(), place.y(), place.z()});
  }
  return labels;
}

Parcel Model::outlines(const Json& question) const {
  const Domain domain = domain_named(question.at("domain"));
  const std::string pattern = question.at("pattern");
  std::vector<Vec3> ends;
  std::vector<Vec3> corners;
  const auto place_of = [&](VertexId corner) { return detail_.position(detail_.point(corner)); };
  if (domain == Domain::primitive) {
    const std::vector<PrimitiveId> chosen = select_primitives(detail_, pattern);
    for (std::size_t triangle = 0; triangle < snapshot_.triangle_count(); ++triangle) {
      if (std::ranges::binary_search(chosen, snapshot_.primitive_of_triangle(triangle)))
        std::ranges::transform(snapshot_.vertices_of_triangle(triangle),
                               std::back_inserter(corners), place_of);
    }
    for (const PrimitiveId primitive : chosen) {
      for (const VertexId corner : detail_.vertices(primitive)) {
        if (const VertexId next = detail_.next(corner))
          ends.insert(ends.end(), {place_of(corner), place_of(next)});
      }
    }
  } else {
    for (const PointId point : select_points(detail_, pattern))
      ends.insert(ends.end(), 2, detail_.position(point));
  }
  Parcel parcel;
  parcel.finish({{"ends", parcel.add(parcel.keep(std::move(ends)))},
                 {"corners", parcel.add(parcel.keep(std::move(corners)))}});
  return parcel;
}

}  // namespace kiln::editor
