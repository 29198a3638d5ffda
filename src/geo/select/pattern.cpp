// Houdini's group patterns.

#include <charconv>
#include <optional>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/select/kind_prefix.hpp"
#include "geo/select/selected.hpp"
#include "geo/store/edges.hpp"

namespace kiln::impl {
namespace {

/// Takes a number off the front of the text.
template <class T>
std::optional<T> take_number(std::string_view& text) {
  T number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(stop - text.data());
  return number;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Takes one term off the front of a pattern. Double quotes keep spaces in it.
std::string take_term(std::string_view& pattern) {
  std::string term;
  bool is_quoted = false;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    const char c = pattern.front();
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c != ' ' && c != '\t' && c != '\n')) {
      term += c;
    } else if (!term.empty()) {
      break;
    }
  }
  if (is_quoted)
    fail(ErrorCode::invalid_argument, "the term '{}' lacks a closing quote", excerpt(term));
  return term;
}

[[noreturn]] void refuse_term(std::string_view term, std::string_view reason) {
  fail(ErrorCode::invalid_argument, "the term '{}' {}", excerpt(term), reason);
}

/// A term such as "@P.y>=0", taken apart.
struct AttributeTest {
  explicit AttributeTest(std::string_view term) {
    const std::size_t sign = term.find_first_of("<>=!");
    if (sign == 1 || sign == std::string_view::npos)
      refuse_term(term, "is not a test such as @P.y>0 or @name=wall*");
    name = term.substr(1, sign - 1);
    value = term.substr(sign);
    negates = take_prefix(value, "!");
    if_less = take_prefix(value, "<");
    if_greater = !if_less && take_prefix(value, ">");
    if_equal = take_prefix(value, "==") || take_prefix(value, "=");
    if (negates && !if_equal) refuse_term(term, "needs one of = != < <= > >=");
    std::string_view rest = value;
    number = take_number<double>(rest);
    if (!rest.empty()) number.reset();
    // Text can only be equal or not, so an order needs a number whatever the attribute is.
    if ((if_less || if_greater) && !number) refuse_term(term, "needs a number to compare with");
  }

  std::string_view name;
  std::string_view value;
  std::optional<double> number;
  bool negates = false;
  bool if_less = false;
  bool if_greater = false;
  bool if_equal = false;
};

class TermMatcher {
 public:
  TermMatcher(const Store& store, ElementKind kind, std::string_view term)
      : store_(store), kind_(kind), table_(store.table(domain_of(kind))), term_(term) {}

  SlotSet match() const {
    if (term_ == "*") return all_of(table_);
    if (term_.starts_with('@')) return match_attribute(AttributeTest(term_));
    if (std::optional<SlotSet> members = match_groups()) return *members;
    if (std::optional<SlotSet> members = match_numbers(term_)) return *members;
    if (std::optional<SlotSet> members = match_numbers_of_kind()) return *members;
    if (term_.find_first_of("*?") != std::string_view::npos) return {};
    std::vector<std::string> names;
    for (const Table* table : {&store_.points, &store_.vertices, &store_.primitives}) {
      for (const auto& [name, group] : table->groups) names.push_back(name);
    }
    fail(ErrorCode::not_found, "there is no group '{}'{}", excerpt(term_),
         suggestion(term_, names));
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const { refuse_term(term_, reason); }

  /// "7", "0-9", "0-99:2", or "p3-4" for the edge between two points.
  std::optional<SlotSet> match_numbers(std::string_view text) const {
    const bool is_edge = take_prefix(text, "p");
    const auto first = take_number<std::uint32_t>(text);
    if (!first || (is_edge && !text.starts_with('-'))) return std::nullopt;
    const auto last = take_prefix(text, "-") ? take_number<std::uint32_t>(text) : first;
    const auto step = take_prefix(text, ":") ? take_number<std::uint32_t>(text) : 1;
    if (!last || !step || *step == 0 || !text.empty())
      refuse("is not a range such as 0-9 or 0-99:2");
    SlotSet members;
    if (is_edge) {
      if (!store_.points.is_alive(*first) || !store_.points.is_alive(*last)) return members;
      for_each_edge_between(store_, *first, *last,
                            [&](std::uint32_t edge) { members.set(edge, true); });
      return convert(store_, members, ElementKind::edge, kind_);
    }
    for (std::size_t slot = std::min(*first, *last);
         slot <= std::max(*first, *last) && slot < table_.slots; slot += *step) {
      members.set(static_cast<std::uint32_t>(slot), table_.is_alive(slot));
    }
    return members;
  }

  /// "primitives:0-9,12", which is converted as a group of that kind would be.
  std::optional<SlotSet> match_numbers_of_kind() const {
    std::string_view list = term_;
    const std::optional<ElementKind> own = take_kind(list);
    if (!own) return std::nullopt;
    const TermMatcher of_own_kind(store_, *own, term_);
    SlotSet members;
    while (!list.empty()) {
      const std::string_view range = list.substr(0, list.find(','));
      const std::optional<SlotSet> part = of_own_kind.match_numbers(range);
      if (!part) refuse("is not a list such as points:0-9,12");
      members.unite(*part);
      list.remove_prefix(std::min(range.size() + 1, list.size()));
    }
    return convert(store_, members, *own, kind_);
  }

  /// Groups of the kind that is asked for, or failing those, of any other.
  std::optional<SlotSet> match_groups() const {
    for (const Table* table : {&table_, &store_.primitives, &store_.points, &store_.vertices}) {
      std::optional<SlotSet> members;
      for (const auto& [name, group] : table->groups) {
        if (!matches_wildcards(name, term_)) continue;
        const ElementKind own =
            group.role == Role::edge ? ElementKind::edge : kind_of(table->domain);
        if (!members) members.emplace();
        members->unite(convert(store_, *group.members, own, kind_));
      }
      if (members) return members;
    }
    return std::nullopt;
  }

  SlotSet match_attribute(const AttributeTest& test) const {
    const std::string_view name = test.name;

    // A primitive's attribute picks primitives, and through them their points; means of names or of
    // piece numbers would be no use.
    const std::string_view whole = store_.find(name) ? name : split_component(name).attribute;
    const Attribute* found = table_.find(whole) ? table_.find(whole) : store_.find(whole);
    const bool is_text = found && found->info.type.storage == Storage::string;
    const Table& tested =
        found && found->info.domain == Domain::primitive ? store_.primitives : table_;
    SlotSet members;
    if (is_text) {
      if (test.if_less || test.if_greater) refuse("orders text; use = or !=");
      const Attribute texts = seen_from(store_, tested.domain, whole);
      std::vector<bool> passes;
      for (const std::string& text : texts.strings->texts())
        passes.push_back(matches_wildcards(text, test.value) != test.negates);
      tested.for_each([&](std::uint32_t slot) {
        members.set(slot, passes[static_cast<std::size_t>(read_number(texts, slot))]);
      });
    } else {
      const bool is_own_number =
          !found && name == std::array{"ptnum", "vtxnum", "primnum",
                                       ""}[static_cast<std::size_t>(tested.domain)];
      std::optional<Channel> channel;
      if (!is_own_number) channel.emplace(store_, tested.domain, name);
      std::optional<double> bound = test.number;
      if (!bound) refuse("needs a number to compare with");
      if (!is_own_number && (!found || found->info.type.storage == Storage::float32))
        bound = static_cast<float>(*bound);
      tested.for_each([&](std::uint32_t slot) {
        const double x = channel ? (*channel)[slot] : slot;
        members.set(slot, ((test.if_less && x < *bound) || (test.if_greater && x > *bound) ||
                           (test.if_equal && x == *bound)) != test.negates);
      });
    }
    const bool joins_points =
        kind_ == ElementKind::edge && found && found->info.domain == Domain::point;
    if (joins_points) {
      return convert(store_, convert(store_, members, ElementKind::vertex, ElementKind::point),
                     ElementKind::point, kind_);
    }
    return convert(store_, members, kind_of(tested.domain), kind_);
  }

  const Store& store_;
  ElementKind kind_;
  const Table& table_;
  std::string_view term_;
};

}  // namespace

// Any term but a test could be the name of a group, and so can be wrong only for some Detail.
void check_pattern(std::string_view pattern) {
  for (std::string term = take_term(pattern); !term.empty(); term = take_term(pattern)) {
    std::string_view rest = term;
    take_prefix(rest, "^");
    take_prefix(rest, "!");
    if (rest.starts_with('@')) static_cast<void>(AttributeTest(rest));
  }
}

SlotSet match_pattern(const Store& store, std::string_view pattern, ElementKind kind) {
  const Table& table = store.table(domain_of(kind));
  std::string term = take_term(pattern);
  SlotSet result = term.empty() || term.starts_with('^') ? all_of(table) : SlotSet();
  for (; !term.empty(); term = take_term(pattern)) {
    std::string_view rest = term;
    const bool subtracts = take_prefix(rest, "^");
    const bool complements = take_prefix(rest, "!");
    SlotSet members = TermMatcher(store, kind, rest).match();
    if (complements) {
      SlotSet others = all_of(table);
      others.subtract(members);
      members = std::move(others);
    }
    if (subtracts) {
      result.subtract(members);
    } else {
      result.unite(members);
    }
  }
  return convert(store, result, kind, kind);
}

}  // namespace kiln::impl
