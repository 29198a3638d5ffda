#include <fmt/format.h>

#include <kiln/graph/step.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/store/store.hpp"

namespace kiln {
namespace impl {
namespace {

/// Elements that are gone are left out.
Elements renumbered(const Elements& old, const SlotMap& map) {
  const std::vector<std::uint32_t>& numbers = old.domain == Domain::point    ? map.points
                                              : old.domain == Domain::vertex ? map.vertices
                                                                             : map.primitives;
  Elements result(old.domain);
  for (const Interval& run : old.runs) {
    for (std::size_t i = run.first; i < std::min(run.first + run.count, numbers.size()); ++i) {
      if (numbers[i] != no_slot) result.add(numbers[i]);
    }
  }
  return result;
}

/// A primitive that was added may have taken vertex slots that another had freed.
bool has_vertices_in_order(const Store& store) {
  for (std::uint32_t primitive = 1; primitive < store.primitives.slots; ++primitive) {
    if (store.corners[primitive].first != store.corners[primitive - 1].end()) return false;
  }
  return true;
}

}  // namespace
}  // namespace impl

void Elements::add(std::size_t number) {
  if (runs.empty() || runs.back().first + runs.back().count != number) runs.push_back({number, 0});
  ++runs.back().count;
}

std::size_t Elements::size() const {
  std::size_t total = 0;
  for (const Interval& run : runs) total += run.count;
  return total;
}

std::string Elements::pattern() const {
  if (runs.empty()) return "!*";  // An empty pattern would select everything.
  std::string text;
  for (const Interval& run : runs) {
    text += fmt::format("{}{}", text.empty() ? "" : " ", run.first);
    if (run.count > 1) text += fmt::format("-{}", run.first + run.count - 1);
  }
  return text;
}

void StepCall::compact() {
  if (detail.is_compact() && impl::has_vertices_in_order(impl::store_of(detail))) return;
  const SlotMap map = detail.compact();
  for (StepResult& each : results) {
    if (auto* elements = std::get_if<Elements>(&each.value))
      *elements = impl::renumbered(*elements, map);
  }
}

const StepResult& StepCall::result(std::string_view name) const {
  using namespace impl;
  std::vector<std::string> names;
  for (const StepResult& each : results) {
    if (each.name == name) return each;
    names.push_back(each.name);
  }
  fail(ErrorCode::not_found, "there is no result '{}'{}", excerpt(name), suggestion(name, names));
}

const Option& Step::option(std::string_view option_name) const {
  using namespace impl;
  const auto found = std::ranges::find(options, option_name, &Option::name);
  if (found != options.end()) return *found;
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& each : options) names.push_back(each.name);
  fail(ErrorCode::not_found, "{} has no option '{}'{}", name, excerpt(option_name),
       suggestion(option_name, names));
}

}  // namespace kiln
