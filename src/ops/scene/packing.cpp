#include "ops/scene/packing.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include <kiln/ops/scene.hpp>

#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/combine.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/scene/instances.hpp"
#include "geo/scene/set_aside.hpp"
#include "ops/upkeep/motion.hpp"

namespace kiln::impl {
namespace {

/// The texts that a string attribute has in use.
std::set<std::string_view> texts_in_use(const Store& store, std::string_view name) {
  std::set<std::string_view> texts;
  for (const Table* table : {&store.points, &store.vertices, &store.primitives, &store.detail}) {
    const Attribute* attribute = table->find(name);
    if (!attribute || attribute->info.type != type_of<std::string>) continue;
    std::int32_t last = -1;
    table->for_each([&](std::uint32_t slot) {
      const std::int32_t number = attribute->data<std::int32_t>()[slot];
      if (std::exchange(last, number) != number) texts.insert(attribute->strings->texts()[number]);
    });
  }
  return texts;
}

/// Leaves each string attribute only the texts that it uses. Otherwise each of many pieces would
/// have the names of all.
void drop_unused_texts(Table& table) {
  for (Attribute& attribute : table.attributes) {
    if (attribute.info.type.storage != Storage::string) continue;
    const Shared<StringTable> old = std::exchange(attribute.strings, {});
    const auto renumber = [&](std::int32_t* numbers, std::size_t count) {
      std::pair<std::int32_t, std::int32_t> last{0, 0};
      for (std::int32_t& number : std::span(numbers, count * attribute.info.type.size)) {
        if (number != last.first) last = {number, attribute.intern(old->texts()[number])};
        number = last.second;
      }
    };
    renumber(reinterpret_cast<std::int32_t*>(attribute.default_row.data()), 1);
    if (table.slots > 0) renumber(table.edit<std::int32_t>(attribute, 0, table.slots), table.slots);
  }
}

/// Grows exact bounds by placed prototypes. Most lie well inside, which their boxes show.
class BoundsFinder {
 public:
  /// Loose where the prototype has instances that are turned.
  const Box3d& box_of(const Detail& prototype) {
    if (const auto known = boxes_.find(&prototype); known != boxes_.end()) return known->second;
    const Store& store = store_of(prototype);
    const Instances& instances = instances_of(store);
    Box3d box;
    store.points.for_each([&](std::uint32_t point) {
      const Vec3d place = store.positions()[point].cast<double>();
      if (instances.points().contains(point)) {
        box.extend(box_at(instances.prototype(point), instances.placement(point)));
      } else if (place.allFinite()) {
        box.extend(place);
      }
    });
    return boxes_[&prototype] = box;
  }

  Box3d box_at(const Detail& prototype, const Affine& placement) {
    const Box3d& own = box_of(prototype);
    return own.isEmpty() || !placement.matrix().allFinite() ? Box3d() : own.transformed(placement);
  }

  void add_point(const Store& store, std::uint32_t point, const Affine& to_world) {
    const Instances& instances = instances_of(store);
    if (!instances.points().contains(point)) {
      const Vec3d place = to_world * store.positions()[point].cast<double>();
      if (place.allFinite()) bounds.extend(place);
      return;
    }
    const Affine placement = to_world * instances.placement(point);
    const Box3d box = box_at(instances.prototype(point), placement);
    if (box.isEmpty() || bounds.contains(box)) return;
    const Store& inner = store_of(instances.prototype(point));
    inner.points.for_each([&](std::uint32_t each) { add_point(inner, each, placement); });
  }

  Box3d bounds;

 private:
  const Instances& instances_of(const Store& store) {
    return instances_.try_emplace(&store, store).first->second;
  }

  std::map<const Detail*, Box3d> boxes_;
  std::map<const Store*, Instances> instances_;
};

}  // namespace

Detail extract_piece(const Store& store, const Selected& points, const Selected& primitives) {
  return as_piece(store, extract(store, points, primitives));
}

Detail as_piece(const Store& store, Store part) {
  Detail piece;
  Store& own = store_of(piece) = std::move(part);
  // What came with a glTF file stays with the whole.
  std::erase_if(own.detail.attributes, [](const Attribute& each) {
    return each.info.name.starts_with(standard::gltf_file);
  });
  for (Table* table : {&own.points, &own.vertices, &own.primitives}) drop_unused_texts(*table);
  if (!store.prototypes->table.empty() && !has_instances(own)) {
    // The attributes of the instances that stay behind mean nothing here.
    for (const char* name : {standard::instance, standard::gltf_node, standard::name})
      own.points.erase(name);
  }

  // Tables are built up, and not thinned, since thousands of pieces may each use one entry.
  own.materials = {};
  own.prototypes = {};
  for (const std::string_view name : texts_in_use(own, standard::material)) {
    const auto found = store.materials->find(name);
    if (found != store.materials->end()) own.materials.edit().insert(*found);
  }
  if (own.find(standard::gltf_primitive)) own.materials = store.materials;  // It may name others.
  for (const std::string_view name : texts_in_use(own, standard::instance)) {
    const auto found = store.prototypes->table.find(name);
    if (found != store.prototypes->table.end()) put_prototype(own, name, found->second);
  }
  return piece;
}

NamedDetail as_prototype(Detail model) {
  const Store& store = store_of(std::as_const(model));
  const Instances instances(store);
  const auto only_places = [](const Attribute& each) { return places_instances(each.info.name); };
  if (store.points.live == 1 && !instances.empty() && store.points.groups.empty() &&
      store.detail.attributes.empty() &&
      std::ranges::all_of(store.points.attributes, only_places)) {
    const std::uint32_t point = instances.points()[0];
    if (instances.placement(point).matrix().isIdentity(0))
      return {instances.entry(point).first, instances.entry(point).second};
  }

  const std::set<std::string_view> names = texts_in_use(store, standard::name);
  std::string name(names.size() == 1 && !names.begin()->empty() ? *names.begin() : "prototype");
  return {std::move(name), std::make_shared<const Detail>(std::move(model))};
}

std::string label_of(const Attribute& keys, std::uint32_t row) {
  const ValueType type = keys.info.type;
  if (type.storage == Storage::string)
    return keys.spelled(keys.data<std::int32_t>()[std::size_t{row} * type.size]);
  return fmt::format("{:.9g}", read_number(keys, row));
}

void pass_down(const Store& targets, const Selected& chosen, const Store& model, Store& copies,
               const std::function<bool(const AttributeInfo&)>& is_wanted) {
  Origins origins;
  origins.resize(copies.points.slots, 1);
  parallel_for(origins.size(),
               [&](std::uint32_t i) { origins.sources[i] = chosen[i / model.points.live]; });
  const auto is_passed_on = [&](const AttributeInfo& info) {
    const Attribute* own = model.find(info.name);
    return is_wanted(info) &&
           (!own || (own->info.domain == Domain::point && info.role != Role::texcoord));
  };
  carry_across(agreeing_with(copies.points, targets.points, is_passed_on), origins, copies.points,
               0, is_passed_on);
}

void place_copies(Detail& detail, const Added& added, std::size_t copies,
                  const std::function<Affine(std::size_t)>& map_of) {
  if (added.points.empty()) return;
  std::vector<Motion> motions(copies);
  for (std::size_t i = 0; i < copies; ++i) motions[i] = Motion(map_of(i));
  const std::size_t points_each = added.points.size() / copies;
  move_points(detail, Selected(slots_of(added.points)), [&](std::uint32_t point) {
    return motions[(point - added.points[0].slot) / points_each];
  });
}

void number_copies(Store& store, const std::string& name, const Added& added, std::size_t copies,
                   int first) {
  if (name.empty()) return;
  auto* numbers = output_rows<std::int32_t>(store, Domain::primitive, name);
  for (std::size_t i = 0; i < added.primitives.size(); ++i) {
    numbers[added.primitives[i].slot] =
        first + static_cast<int>(i / (added.primitives.size() / copies));
  }
}

Detail unpacked(Detail detail) {
  unpack(detail);
  return detail;
}

Box3d placed_bounds(const Detail& detail, const Selected& points) {
  const Store& store = store_of(detail);
  if (!has_instances(store)) return bounds_of(store, points);
  check_placement_count(detail);
  BoundsFinder finder;
  for (const std::uint32_t point : points) finder.add_point(store, point, Affine::Identity());
  return finder.bounds.isEmpty() ? Box3d(Vec3d::Zero(), Vec3d::Zero()) : finder.bounds;
}

std::vector<Box3d> instance_boxes(const Store& store, const Selected& instances) {
  const Instances all(store);
  BoundsFinder finder;
  std::vector<Box3d> boxes;
  boxes.reserve(instances.size());
  for (const std::uint32_t point : instances)
    boxes.push_back(finder.box_at(all.prototype(point), all.placement(point)));
  return boxes;
}

void keep_gltf_files(const Store& from, Store& to) {
  for (const Attribute& attribute : from.detail.attributes) {
    if (attribute.info.name.starts_with(standard::gltf_file)) to.detail.put(attribute);
  }
}

}  // namespace kiln::impl
