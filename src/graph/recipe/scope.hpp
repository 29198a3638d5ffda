#pragma once

// The parameters of a recipe, and the values that are worked out from them.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include <kiln/base/options.hpp>

namespace kiln::impl {

using RecipeJson = nlohmann::ordered_json;
using Names = std::set<std::string, std::less<>>;

/// A value with no numbers is text.
using Scope = std::map<std::string, OptionValue, std::less<>>;

/// A number, an expression, or lists of them, flattened. An expression that names a vector whole
/// gives a number for each component. Throws `invalid_argument` or `type_mismatch`.
std::vector<double> evaluate_numbers(const RecipeJson& json, const Scope& scope);

/// Text with each "{expression}" replaced by its value. "{{" is a brace.
std::string evaluate_text(std::string_view source, const Scope& scope);

/// Adds the names that a value may depend on. For text, those are the ones in braces.
void collect_names(const RecipeJson& json, bool is_text, Names& names);

/// The numbers, with vectors as "name.0" and so on.
std::map<std::string, double, std::less<>> constants_of(const Scope& scope);

}  // namespace kiln::impl
