#pragma once

// What the checks of options in C++ share with the binder of arguments.

#include <optional>
#include <span>
#include <string>

#include <kiln/base/options.hpp>

namespace kiln::impl {

constexpr bool takes_numbers(OptionKind kind) {
  return kind == OptionKind::integer || kind == OptionKind::real;
}

/// "a number from 0 to 180", or nothing for an option that takes none.
std::string describe_numbers(const OptionShape& shape, const Range& range);

/// The enumerator of each choice.
inline int value_of(std::span<const OptionChoice> choices, std::size_t i) {
  return choices[i].value.value_or(static_cast<int>(i));
}
std::optional<std::string_view> name_of_choice(std::span<const OptionChoice> choices, double value);

// Terms and options that many steps share.

inline constexpr OptionTerms above_zero{.range = Range::above(0)};
inline constexpr OptionTerms from_zero{.range = Range::from(0)};
inline constexpr OptionTerms from_one{.range = Range::from(1)};
inline constexpr OptionTerms from_three{.range = Range::from(3)};
inline constexpr OptionTerms zero_to_one{.range = {0, 1}};
inline constexpr OptionTerms up_to_180{.range = {0, 180}};
inline constexpr OptionTerms any_distance{.range = Range::above(0, unlimited)};
inline constexpr OptionTerms a_direction{.is_direction = true};
inline constexpr OptionTerms required{.is_required = true};
inline constexpr OptionTerms per_axis{.spreads = true};
/// From C++, these two take any number, as programs that hold masks or HDR values need.
inline constexpr OptionTerms a_colour{.range = Range::from(0), .is_lenient = true};
inline constexpr OptionTerms a_share{.range = {0, 1}, .is_lenient = true};

inline void list_new_group(OptionList& list, std::string& field,
                           std::string_view help = "A group for what is made") {
  list.add(field, "new-group", "NAME", help);
}

inline void list_seed(OptionList& list, std::uint32_t& field) {
  list.add(field, "seed", "N", "Picks the random numbers");
}

template <class T>
void list_domain(OptionList& list, T& field, std::string_view name = "domain",
                 std::string_view help = "The kind of element") {
  list.choice(field, name, {"point", "vertex", "primitive", "detail"}, help);
}

}  // namespace kiln::impl
