#include <kiln/ops/attributes.hpp>

#include "base/options.hpp"
#include "base/random.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/combine.hpp"
#include "geo/select/queries.hpp"

namespace kiln {

void SortOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Elements of the domain");
  list.choice(domain, "domain", {{"point", Domain::point}, {"primitive", Domain::primitive}},
              "The kind of element");
  list.add(by, "by", "ATTRIBUTE", "A number or a string. Empty shuffles");
  list.flag(descending, "descending", "Greatest first");
  list_seed(list, seed);
}

SlotMap sort(Detail& detail, const SortOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected elements(store, options.group, options.domain);
  Array<std::uint32_t> sorted = elements.slots();
  const auto sort_by = [&](const auto& key) {
    std::stable_sort(sorted.begin(), sorted.end(), [&](std::uint32_t a, std::uint32_t b) {
      return options.descending ? key(b) < key(a) : key(a) < key(b);
    });
  };
  if (const Attribute* named = store.find(options.by);
      named && named->info.type.storage == Storage::string) {
    const Attribute texts = seen_from(store, options.domain, options.by);
    sort_by([&](std::uint32_t slot) -> std::string_view {
      return texts.strings->texts()[static_cast<std::size_t>(read_number(texts, slot))];
    });
  } else if (options.by.empty()) {
    sort_by([&](std::uint32_t slot) { return random_unit(options.seed, slot); });
  } else {
    const Channel numbers(store, options.domain, options.by);
    sort_by(
        [&](std::uint32_t slot) { return std::isnan(numbers[slot]) ? unlimited : numbers[slot]; });
  }

  Array<std::uint32_t> points = Selected(all_of(store.points)).release();
  Array<std::uint32_t> primitives = Selected(all_of(store.primitives)).release();
  auto next = sorted.begin();
  for (std::uint32_t& slot : options.domain == Domain::point ? points : primitives) {
    if (elements.contains(slot)) slot = *next++;
  }
  return repack(store, std::move(points), std::move(primitives));
}

}  // namespace kiln
