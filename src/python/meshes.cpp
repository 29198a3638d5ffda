// Whole Meshes: building them, their materials and prototypes, and their History.

#include <kiln/geo/history.hpp>
#include <kiln/ops/scene.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/houdini/geo_bytes.hpp"
#include "python/mesh.hpp"

namespace kiln::python {
namespace {

void bind_enumerations(nb::module_& module) {
  nb::enum_<Domain>(module, "Domain")
      .value("point", Domain::point)
      .value("vertex", Domain::vertex)
      .value("primitive", Domain::primitive)
      .value("detail", Domain::detail);
  nb::enum_<Storage> storage(module, "Storage");
  for (int i = 0; i <= static_cast<int>(Storage::string); ++i)
    storage.value(impl::name_of(static_cast<Storage>(i)).data(), static_cast<Storage>(i));
  nb::enum_<Role> role(module, "Role");
  for (int i = 0; i <= static_cast<int>(Role::edge); ++i)
    role.value(impl::name_of(static_cast<Role>(i)).data(), static_cast<Role>(i));
}

WritableView numbers_of(const Chosen& chosen) {
  impl::Array<std::int64_t> numbers;
  numbers.reserve(chosen.elements.size());
  for (const Interval& run : chosen.elements.runs) {
    for (std::size_t i = 0; i < run.count; ++i)
      numbers.push_back(static_cast<std::int64_t>(run.first + i));
  }
  return array_of<std::int64_t>(std::move(numbers));
}

void bind_chosen(nb::module_& module) {
  nb::class_<Chosen>(module, "Chosen")
      .def("domain", [](const Chosen& chosen) { return chosen.elements.domain; })
      .def("size", [](const Chosen& chosen) { return chosen.elements.size(); })
      .def("pattern", [](const Chosen& chosen) { return chosen.elements.pattern(); })
      .def("numbers", numbers_of);
  module.def("pattern_of", [](const Flat<std::int64_t>& numbers) {
    Elements elements;
    for (std::size_t i = 0; i < numbers.size(); ++i) elements.add(numbers(i));
    return elements.pattern();
  });
}

/// Shows 32-bit numbers as they are, and narrows wider ones into `spare`.
std::span<const std::uint32_t> as_slots(const Block& numbers, impl::Array<std::uint32_t>& spare) {
  if (numbers.itemsize() == sizeof(std::uint32_t))
    return {static_cast<const std::uint32_t*>(numbers.data()), numbers.size()};
  KILN_ASSERT(numbers.itemsize() == sizeof(std::uint64_t));
  const auto* wide = static_cast<const std::uint64_t*>(numbers.data());
  spare.resize(numbers.size());
  impl::parallel_for(spare.size(), [&](std::uint32_t i) {
    spare[i] = wide[i] >> 32 == 0 ? static_cast<std::uint32_t>(wide[i]) : no_slot;
  });
  return spare;
}

Chosen add_primitives(Mesh& mesh, const Block& counts, const Block& points, bool are_closed) {
  Elements added;
  mesh.change([&](Detail& detail) {
    without_gil({}, [&](const Progress& /*progress*/) {
      impl::Array<std::uint32_t> spare_counts;
      impl::Array<std::uint32_t> spare_points;
      const auto sizes = as_slots(counts, spare_counts);
      const auto slots = as_slots(points, spare_points);
      added = are_closed ? detail.add_polygons(sizes, slots) : detail.add_polylines(sizes, slots);
    });
  });
  return {mesh.read(), std::move(added)};
}

Chosen add_points(Mesh& mesh, const Block& positions) {
  const std::span given(static_cast<const Vec3*>(positions.data()),
                        positions.nbytes() / sizeof(Vec3));
  const Elements added = mesh.reshape().add_points(given);
  return {mesh.read(), added};
}

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.push_back(entry.first);
  return names;
}

template <class Table>
const auto& entry_of(const Table& table, const std::string& name, std::string_view what) {
  const auto found = table.find(name);
  if (found == table.end())
    impl::fail(ErrorCode::not_found, "there is no {} '{}'{}", what, impl::excerpt(name),
               impl::suggestion(name, names_in(table)));
  return found->second;
}

void bind_scene(nb::class_<Mesh>& type) {
  type.def("materials", [](const Mesh& mesh) { return names_in(mesh.read().materials()); });
  type.def("material", [](const Mesh& mesh, const std::string& name) -> Material {
    return entry_of(mesh.read().materials(), name, "material");
  });
  type.def("set_material", [](Mesh& mesh, const std::string& name, const Material& material) {
    mesh.write().set_material(name, material);
  });
  type.def("remove_material",
           [](Mesh& mesh, const std::string& name) { mesh.write().remove_material(name); });

  type.def("prototypes", [](const Mesh& mesh) { return names_in(mesh.read().prototypes()); });
  type.def("prototype", [](const Mesh& mesh, const std::string& name) {
    StepCall call{.detail = *entry_of(mesh.read().prototypes(), name, "prototype")};
    call.compact();
    Mesh shown(std::move(call.detail));
    shown.is_prototype = true;
    return shown;
  });
  type.def("set_prototype", [](Mesh& mesh, const std::string& name, const Mesh& prototype) {
    mesh.write().set_prototype(name, prototype.read());
  });
  type.def("remove_prototype",
           [](Mesh& mesh, const std::string& name) { mesh.write().remove_prototype(name); });
  type.def("add_instance", [](Mesh& mesh, const std::string& name, const Matrix& placement) {
    return add_instance(mesh.reshape(), name, transform_of(placement)).slot;
  });
  type.def("placement_of", [](const Mesh& mesh, std::size_t point) {
    return rows_of(placement_of(mesh.read(), mesh.read().point_at(point)));
  });
}

/// A file names its textures from its own folder. From the root, that is the same everywhere.
constexpr const char* pickle_name = "/pickle.bgeo";

void bind_pickling(nb::class_<Mesh>& type) {
  type.def("to_bytes", [](const Mesh& mesh) {
    const std::string bytes = impl::geo_bytes(mesh.read(), pickle_name);
    return nb::bytes(bytes.data(), bytes.size());
  });
  type.def_static("from_bytes", [](const nb::bytes& bytes) {
    return Mesh(load(std::as_bytes(std::span(bytes.c_str(), bytes.size())), pickle_name).detail);
  });
}

/// A History that asks its Mesh before each use.
struct MeshHistory {
  MeshHistory(Mesh& edited, std::size_t max_bytes)
      : mesh(edited), history(edited.reshape(), {.max_bytes = max_bytes}) {}

  History& get() {
    mesh.reshape();
    return history;
  }

  Mesh& mesh;
  History history;
};

void bind_history(nb::module_& module) {
  nb::class_<MeshHistory>(module, "History")
      .def(nb::init<Mesh&, std::size_t>(), nb::keep_alive<1, 2>())
      .def("record", [](MeshHistory& own, const std::string& name,
                        std::uint64_t merge_key) { return own.get().record(name, merge_key); })
      .def("revert", [](MeshHistory& own) { own.get().revert(); })
      .def("undo", [](MeshHistory& own) { return own.get().undo(); })
      .def("redo", [](MeshHistory& own) { return own.get().redo(); })
      .def("clear", [](MeshHistory& own) { own.get().clear(); })
      .def("undo_names", [](const MeshHistory& own) { return own.history.undo_names(); })
      .def("redo_names", [](const MeshHistory& own) { return own.history.redo_names(); });
}

}  // namespace

void bind_meshes(nb::module_& module) {
  bind_enumerations(module);
  bind_chosen(module);
  nb::class_<Mesh> type(module, "Mesh");
  type.def(nb::init<>());
  type.def_rw("keeps_holes", &Mesh::keeps_holes);
  type.def("copy", &Mesh::copy);
  type.def("swap", &Mesh::trade_with);
  type.def("is_related_to", &Mesh::is_related_to);
  type.def("has_holes", [](const Mesh& mesh) { return !mesh.read().is_compact(); });
  type.def("compact", [](Mesh& mesh) {
    mesh.change([](Detail& detail) {
      without_gil({}, [&](const Progress& /*progress*/) { detail.compact(); });
    });
  });
  type.def("validate", [](const Mesh& mesh) { mesh.read().validate(); });
  type.def("contains",
           [](const Mesh& mesh, const Chosen& chosen) { return chosen.is_in(mesh.read()); });
  type.def("add_points", add_points);
  type.def("add_primitives", add_primitives);
  bind_tables(type);
  bind_scene(type);
  bind_pickling(type);
  bind_history(module);
}

}  // namespace kiln::python
