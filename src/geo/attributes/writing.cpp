#include "geo/attributes/writing.hpp"

#include "geo/attributes/promote.hpp"

namespace kiln::impl {

Attribute& output_attribute(Store& store, Domain domain, std::string_view name, ValueType type,
                            std::optional<Role> role) {
  Table& table = store.table(domain);
  const Attribute* existing = table.find(name) ? table.find(name) : store.find(name);
  if (existing) {
    expect_type(existing->info, type);
    if (existing->info.domain != domain)
      store.replace_everywhere(promoted(store, *existing, domain));
  } else {
    table.add(Attribute(domain, name, type, role));
  }
  Attribute& attribute = table.at(name);
  table.edit(attribute, 0, table.slots);
  return attribute;
}

void check_output(const Store& store, std::string_view name, ValueType type) {
  if (const Attribute* existing = store.find(name)) expect_type(existing->info, type);
}

void set_text(Store& store, Domain domain, const Selected& elements, std::string_view name,
              std::string_view text) {
  Attribute& attribute = output_attribute(store, domain, name, type_of<std::string>);
  const std::int32_t number = attribute.intern(text);
  auto* rows = reinterpret_cast<std::int32_t*>(attribute.values.change(0, 0));
  elements.parallel_for_each([&](std::uint32_t slot) { rows[slot] = number; });
}

}  // namespace kiln::impl
