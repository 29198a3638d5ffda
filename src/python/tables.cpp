// A Mesh's attributes, groups and topology, a domain at a time.

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/select/selected.hpp"
#include "python/mesh.hpp"

namespace kiln::python {
namespace {

using impl::Attribute;
using impl::store_of;

const impl::Table& table_of(const Mesh& mesh, Domain domain) {
  return store_of(mesh.read()).table(domain);
}

/// Its storage, size, and the storage and size of an array's items.
using TypeParts = std::tuple<Storage, int, Storage, int>;

TypeParts parts_of(ValueType type) {
  return {type.storage, type.size, type.item_storage, type.item_size};
}

void add_attribute(Mesh& mesh, Domain domain, const std::string& name, const TypeParts& type,
                   std::optional<Role> role) {
  const auto [storage, size, item_storage, item_size] = type;
  store_of(mesh.write())
      .table(domain)
      .add(Attribute(domain, name, {storage, size, item_storage, item_size}, role));
}

void expect_whole(const Mesh& mesh, Domain domain, const std::string& name, std::size_t bytes) {
  const impl::Table& table = table_of(mesh, domain);
  const std::size_t needed = table.slots * table.at(name).values.stride();
  impl::require(bytes == needed, "the size of the values", std::to_string(needed), bytes);
}

void assign_numbers(Mesh& mesh, Domain domain, const std::string& name, const Block& values) {
  expect_whole(mesh, domain, name, values.nbytes());
  mesh.assign(domain, name, static_cast<const std::byte*>(values.data()));
}

/// Each value is the text at its place in `distinct`.
void assign_texts(Mesh& mesh, Domain domain, const std::string& name,
                  const std::vector<nb::bytes>& distinct, const Flat<std::int32_t>& places) {
  expect_whole(mesh, domain, name, places.nbytes());
  Attribute& attribute = store_of(mesh.write()).table(domain).at(name);
  std::vector<std::int32_t> numbers;
  numbers.reserve(distinct.size());
  for (const nb::bytes& text : distinct)
    numbers.push_back(attribute.intern({text.c_str(), text.size()}));
  impl::Array<std::int32_t> rows(places.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = numbers.at(places(i));
  mesh.assign(domain, name, reinterpret_cast<const std::byte*>(rows.data()));
}

std::vector<nb::bytes> texts_of(const Mesh& mesh, Domain domain, const std::string& name) {
  std::vector<nb::bytes> texts;
  for (const std::string& text : table_of(mesh, domain).at(name).strings->texts())
    texts.emplace_back(text.data(), text.size());
  return texts;
}

Chosen chosen_of(const Mesh& mesh, Domain domain, const impl::SlotSet& members) {
  Elements elements(domain);
  members.for_each([&](std::uint32_t slot) { elements.add(slot); });
  return {mesh.read(), std::move(elements)};
}

impl::SlotSet matching(const Mesh& mesh, Domain domain, const std::string& pattern) {
  return match_pattern(store_of(mesh.read()), pattern, impl::kind_of(domain));
}

void set_group(Mesh& mesh, Domain domain, const std::string& name, const std::string& pattern) {
  impl::SlotSet members = matching(mesh, domain, pattern);
  if (!mesh.read().has_group(domain, name)) mesh.write().add_group(domain, name);
  store_of(mesh.write()).table(domain).group(name).members.edit() = std::move(members);
}

/// `value(run)` for each primitive, and 0 for a hole.
template <class T, class Value>
WritableView for_each_run(const Mesh& mesh, const Value& value) {
  const impl::Store& store = store_of(mesh.read());
  impl::Array<T> values(store.primitives.slots);
  if (store.primitives.has_holes()) std::ranges::fill(values, 0);
  store.primitives.parallel_for_each([&](std::uint32_t primitive) {
    values[primitive] = static_cast<T>(value(store.corners[primitive]));
  });
  return array_of<T>(std::move(values));
}

void bind_attributes(nb::class_<Mesh>& type) {
  type.def("attributes", [](const Mesh& mesh, Domain domain) {
    std::vector<std::string> names;
    for (const Attribute& each : table_of(mesh, domain).attributes) names.push_back(each.info.name);
    return names;
  });
  type.def("has", [](const Mesh& mesh, Domain domain, const std::string& name) {
    return mesh.read().has_attribute(domain, name);
  });
  type.def("type_of", [](const Mesh& mesh, Domain domain, const std::string& name) {
    return parts_of(table_of(mesh, domain).at(name).info.type);
  });
  type.def("role_of", [](const Mesh& mesh, Domain domain, const std::string& name) {
    return table_of(mesh, domain).at(name).info.role;
  });
  type.def_static("standard_type", [](const std::string& name) {
    const impl::StandardAttribute& meaning = impl::meaning_of(name);
    return meaning.name.empty() ? std::nullopt
                                : std::optional(std::pair(meaning.storage, meaning.size));
  });
  type.def("values", [](Mesh& mesh, Domain domain, const std::string& name) {
    const Attribute& attribute = table_of(mesh, domain).at(name);
    const ValueType value = attribute.info.type;
    return mesh.view(domain, attribute.values, value.size, dtype_of(value.storage));
  });
  type.def("texts", texts_of);
  type.def("add", add_attribute, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  type.def("assign_numbers", assign_numbers);
  type.def("assign_texts", assign_texts);
  type.def("begin_edit", &Mesh::begin_edit);
  type.def("end_edit", &Mesh::end_edit);
  type.def("remove", [](Mesh& mesh, Domain domain, const std::string& name) {
    mesh.expect_not_edited(domain, name);
    mesh.write().remove_attribute(domain, name);
  });

  // An array of texts is stored as one text.
  type.def_static("split_texts", [](const nb::bytes& joined) {
    const auto texts = impl::texts_in_array({joined.c_str(), joined.size()});
    return std::vector<std::string>(texts.begin(), texts.end());
  });
  type.def_static("join_texts", [](const std::vector<std::string>& texts) {
    const std::string joined = impl::Stored<std::vector<std::string>>::from(texts);
    return nb::bytes(joined.data(), joined.size());
  });
}

void bind_groups(nb::class_<Mesh>& type) {
  type.def("groups", [](const Mesh& mesh, Domain domain) { return mesh.read().groups(domain); });
  type.def("group", [](const Mesh& mesh, Domain domain, const std::string& name) {
    return chosen_of(mesh, domain, *table_of(mesh, domain).group(name).members);
  });
  type.def("select", [](const Mesh& mesh, Domain domain, const std::string& pattern) {
    return chosen_of(mesh, domain, matching(mesh, domain, pattern));
  });
  type.def("set_group", set_group);
  type.def("remove_group", [](Mesh& mesh, Domain domain, const std::string& name) {
    mesh.write().remove_group(domain, name);
  });
}

void bind_topology(nb::class_<Mesh>& type) {
  using impl::Corners;
  type.def("rows", [](const Mesh& mesh, Domain domain) { return mesh.read().slot_count(domain); });
  type.def("count", [](const Mesh& mesh, Domain domain) { return table_of(mesh, domain).live; });
  type.def("vertex_points", [](Mesh& mesh) {
    return mesh.view(Domain::vertex, store_of(mesh.read()).vertex_points, 1,
                     nb::dtype<std::int32_t>());
  });
  type.def("vertex_primitives", [](Mesh& mesh) {
    return mesh.view(Domain::vertex, store_of(mesh.read()).vertex_primitives, 1,
                     nb::dtype<std::int32_t>());
  });
  type.def("starts", [](const Mesh& mesh) {
    return for_each_run<std::int32_t>(mesh, [](Corners run) { return run.first; });
  });
  type.def("counts", [](const Mesh& mesh) {
    return for_each_run<std::int32_t>(mesh, [](Corners run) { return run.count(); });
  });
  type.def("closed", [](const Mesh& mesh) {
    return for_each_run<std::uint8_t>(mesh, [](Corners run) { return run.open == 0; });
  });
}

}  // namespace

void bind_tables(nb::class_<Mesh>& mesh) {
  bind_attributes(mesh);
  bind_groups(mesh);
  bind_topology(mesh);
}

}  // namespace kiln::python
