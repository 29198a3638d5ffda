#include "ops/upkeep/surface_change.hpp"

#include "base/assert.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/combine.hpp"
#include "ops/surface/normals.hpp"
#include "ops/surface/tangents.hpp"
#include "ops/upkeep/fresh_values.hpp"

namespace kiln::impl {
namespace {

bool is_outdated(const Store& store, const StandardAttribute& meaning, Change change) {
  if (meaning.upkeep == Upkeep::carried || !store.find(meaning.name)) return false;
  if (meaning.upkeep == Upkeep::follows_triangles) return change == Change::retriangulated;
  // Welding leaves each face as it was, so only a value that the faces share is out of date.
  return change != Change::welded || store.points.find(meaning.name) != nullptr;
}

void recompute(Store& store, std::string_view name, const Selected& points) {
  if (name == standard::normal) return refresh_normals(store, points);
  KILN_ASSERT(name == standard::tangent);
  refresh_tangents(store);
}

/// Negates the components from `first` up to `end`.
void negate(Table& table, Attribute& attribute, const Selected& rows, int first, int end) {
  std::byte* values = edit_rows(table, attribute, rows);
  rows.parallel_for_each([&](std::uint32_t row) {
    // Subtracting from 0 makes no negative zero.
    for (int i = first; i < end; ++i)
      write_number(attribute.info.type, values, row, i, 0 - read_number(attribute, row, i));
  });
}

void turn_rows(Table& table, const Selected& rows) {
  for (Attribute& attribute : table.attributes) {
    if (has_handedness(attribute.info)) {
      negate(table, attribute, rows, 3, 4);  // So that +v stays where it was.
    } else if (attribute.info.role == Role::normal) {
      negate(table, attribute, rows, 0, 3);
    }
  }
}

}  // namespace

bool needs_upkeep(const Store& store) {
  return std::ranges::any_of(standard_attributes(), [&](const StandardAttribute& meaning) {
    return is_outdated(store, meaning, Change::reshaped);
  });
}

void surface_changed(Store& store, Change change, const Selected& points,
                     const std::function<bool(std::string_view)>& is_right) {
  for (const StandardAttribute& meaning : standard_attributes()) {
    if (!is_outdated(store, meaning, change) || (is_right && is_right(meaning.name))) continue;
    if (change == Change::moved && points.size() < store.points.live) {
      recompute(store, meaning.name, points_of(store, primitives_on(store, points)));
    } else {
      recompute(store, meaning.name, points);
    }
  }
}

void uvs_changed(Store& store, std::string_view name) {
  if (meaning_of(name).role == Role::texcoord) refresh_tangents(store);
}

void faces_turned(Store& store, const Selected& primitives) {
  const Selected faces =
      primitives.where([&](std::uint32_t slot) { return !store.corners[slot].open; });
  const Selected points = points_of(store, faces);
  turn_rows(store.primitives, faces);
  turn_rows(store.vertices,
            Selected(convert(store, faces.members(), ElementKind::primitive, ElementKind::vertex)));
  turn_rows(store.points, points);
  if (!store.points.find(standard::normal)) return;

  // A point between faces that turned and faces that did not has no normal to keep.
  const Selected others = primitives_on(store, points).where([&](std::uint32_t slot) {
    return !primitives.contains(slot);
  });
  const Selected between =
      points_of(store, others).where([&](std::uint32_t point) { return points.contains(point); });
  surface_changed(store, Change::welded, between);
}

void prepare_to_stitch(Store& store) {
  std::vector<std::string> names;
  for (const Attribute& attribute : store.points.attributes) {
    if (merging_of(attribute.info) == Merging::seam) names.push_back(attribute.info.name);
  }
  for (const std::string& name : names) move_attribute(store, name, Domain::vertex);
}

bool is_ready_to_stitch(const Store& store) {
  return std::ranges::none_of(store.points.attributes, [](const Attribute& attribute) {
    return merging_of(attribute.info) == Merging::seam;
  });
}

void keep_seams(Store& store, const Selected& doomed, std::span<const std::uint32_t> targets) {
  if (store.vertices.live == 0) return;
  const auto has_seam = [&](const Attribute& attribute) {
    constexpr double rounding = 1e-5;  // These attributes are all of about unit size.
    for (std::size_t i = 0; i < doomed.size(); ++i) {
      for (int part = 0; part < attribute.info.type.size; ++part) {
        const double step =
            read_number(attribute, doomed[i], part) - read_number(attribute, targets[i], part);
        if (std::abs(step) > rounding) return true;
      }
    }
    return false;
  };
  std::vector<std::string> names;
  for (const Attribute& attribute : store.points.attributes) {
    if (merging_of(attribute.info) == Merging::seam && has_seam(attribute))
      names.push_back(attribute.info.name);
  }
  for (const std::string& name : names) move_attribute(store, name, Domain::vertex);
}

void prepare_to_weld(Detail& detail) {
  if (detail.vertex_count() == 0) return;
  for (const AttributeInfo& info : detail.attributes(Domain::point)) {
    if (info.role == Role::texcoord && !detail.has_attribute(Domain::vertex, info.name))
      detail.promote_attribute(Domain::point, info.name, Domain::vertex);
  }
}

void prepare_to_join(Store& a, Store& b) {
  // A default normal of zero would shade black.
  const auto supply_normals = [](Store& lacking, const Store& other) {
    if (has_normals(other) && !lacking.find(standard::normal) && lacking.primitives.live > 0)
      lacking.replace_everywhere(split_normals(lacking, refresh_cusp_degrees));
  };
  supply_normals(a, b);
  supply_normals(b, a);
  const auto has_tangents = [](const Store& store) {
    return store.find(standard::tangent) && has_handedness(store.at(standard::tangent).info);
  };
  if (has_tangents(a) && b.primitives.live > 0) supply_tangents(b);
  if (has_tangents(b) && a.primitives.live > 0) supply_tangents(a);
}

}  // namespace kiln::impl
