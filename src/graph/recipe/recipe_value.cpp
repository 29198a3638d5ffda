#include <fmt/format.h>

#include <kiln/graph/graph.hpp>

#include "base/fail.hpp"
#include "graph/recipe/recipe.hpp"
#include "graph/recipe/recipe_text.hpp"

namespace kiln {
namespace impl {
namespace {

template <class Numbers>
std::string json_list(const Numbers& numbers) {
  require_finite(numbers, "an option's value");
  return fmt::format("[{}]", fmt::join(numbers.begin(), numbers.end(), ", "));
}

}  // namespace

std::string one_line_json(const RecipeJson& json) {
  if (json.is_number_float()) return RecipeValue(json.get<double>()).json();
  if (!json.is_structured()) return json.dump(-1, ' ', false, RecipeJson::error_handler_t::replace);
  std::vector<std::string> parts;
  for (const auto& item : json.items())
    parts.push_back((json.is_object() ? json_string(item.key()) + ": " : "") +
                    one_line_json(item.value()));
  const std::string joined = fmt::format("{}", fmt::join(parts, ", "));
  return json.is_object() ? '{' + joined + '}' : '[' + joined + ']';
}

}  // namespace impl

RecipeValue::RecipeValue(bool flag) : json_(flag ? "true" : "false") {}
// A number that was a float is spelled as one: 0.1, and not 0.10000000149011612.
RecipeValue::RecipeValue(double number)
    : json_(std::abs(number) < 1e6 && static_cast<float>(number) == number
                ? fmt::format("{}", static_cast<float>(number))
                : fmt::format("{}", number)) {
  impl::require_finite(number, "an option's value");
}
RecipeValue::RecipeValue(const Vec3& numbers)
    : json_(impl::json_list(std::span(numbers.data(), 3))) {}
RecipeValue::RecipeValue(const std::vector<double>& numbers) : json_(impl::json_list(numbers)) {}
RecipeValue::RecipeValue(const char* text) : json_(impl::json_string(text)) {}
RecipeValue::RecipeValue(const std::string& text) : json_(impl::json_string(text)) {}

RecipeValue::RecipeValue(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), impl::json_string);
  json_ = fmt::format("[{}]", fmt::join(quoted, ", "));
}

RecipeValue RecipeValue::from_json(std::string_view json) try {
  // Written afresh, it is one value and no more, and no comment can swallow what follows it.
  RecipeValue value;
  value.json_ = impl::one_line_json(impl::parse_recipe_json(json));
  return value;
} catch (const Error& error) {
  throw Error(ErrorCode::invalid_argument, error.what());
}

}  // namespace kiln
