#include "graph/recipe/scope.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "graph/expression/expression.hpp"

namespace kiln::impl {
namespace {

std::vector<double> evaluate_expression(std::string_view source, std::string_view text,
                                        const Scope& scope) {
  std::map<std::string_view, double> cells;
  std::map<std::string_view, const OptionValue*> vectors;
  const Expression expression(source, text, [&](std::string_view word) {
    const auto [name, component] = split_component(word);
    const auto found = scope.find(name);
    const auto refuse = [&](std::string_view reason) {
      fail_at(source, word.data() - source.data(), reason);
    };
    if (found == scope.end()) refuse(fmt::format("there is no parameter '{}'", excerpt(name)));
    const std::vector<double>& numbers = found->second.numbers;
    if (numbers.empty()) refuse(fmt::format("'{}' is text, not a number", name));
    if (component >= std::ssize(numbers))
      refuse(fmt::format("'{}' has only {} components", name, numbers.size()));
    if (component < 0 && numbers.size() > 1) {
      check_whole_tuple(source, text, word);
      vectors[word] = &found->second;
    }
    return &(cells[word] = numbers[std::max(component, 0)]);
  });
  std::vector<double> results;
  const std::size_t size = vectors.empty() ? 1 : vectors.begin()->second->numbers.size();
  for (std::size_t i = 0; i < size; ++i) {
    for (const auto& [word, value] : vectors) {
      if (value->numbers.size() != size)
        fail_at(source, word.data() - source.data(), "the vectors differ in size");
      cells[word] = value->numbers[i];
    }
    for (const double result : expression.evaluate()) {
      if (!std::isfinite(result))
        fail_at(source, text.data() - source.data(), "the value is not finite");
      results.push_back(result);
    }
  }
  return results;
}

/// Calls `visit(part, is_expression)` for each stretch of a text.
template <class Visit>
void for_each_part(std::string_view text, const Visit& visit) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t open = std::min(text.find('{', at), text.size());
    const bool is_escaped = text.substr(open).starts_with("{{");
    visit(text.substr(at, open - at + (is_escaped ? 1 : 0)), false);
    if (open == text.size()) return;
    const std::size_t close = is_escaped ? open + 1 : text.find('}', open);
    if (close == std::string_view::npos) fail_at(text, open, "this brace is never closed");
    if (!is_escaped) visit(text.substr(open + 1, close - open - 1), true);
    at = close + 1;
  }
}

}  // namespace

std::vector<double> evaluate_numbers(const RecipeJson& json, const Scope& scope) {
  if (json.is_number()) return {json.get<double>()};
  if (json.is_boolean()) return {json.get<bool>() ? 1.0 : 0.0};
  if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    return evaluate_expression(text, text, scope);
  }
  if (!json.is_array())
    fail(ErrorCode::type_mismatch, "expected a number, an expression or a list, not {}",
         json.type_name());
  std::vector<double> numbers;
  for (const RecipeJson& item : json)
    std::ranges::copy(evaluate_numbers(item, scope), std::back_inserter(numbers));
  return numbers;
}

std::string evaluate_text(std::string_view source, const Scope& scope) {
  std::string result;
  for_each_part(source, [&](std::string_view part, bool is_expression) {
    const auto named = scope.find(part);
    if (!is_expression) {
      result += part;
    } else if (named != scope.end() && named->second.numbers.empty()) {
      result += named->second.text;
    } else {
      result += fmt::format("{}", fmt::join(evaluate_expression(source, part, scope), ","));
    }
  });
  return result;
}

void collect_names(const RecipeJson& json, bool is_text, Names& names) {
  if (json.is_array()) {
    for (const RecipeJson& item : json) collect_names(item, is_text, names);
  }
  if (!json.is_string()) return;
  const auto collect = [&](std::string_view part, bool is_expression) {
    if (!is_expression) return;
    for (const std::string_view word : variables_in(part))
      names.emplace(split_component(word).attribute);
  };
  if (is_text) return for_each_part(json.get_ref<const std::string&>(), collect);
  collect(json.get_ref<const std::string&>(), true);
}

std::map<std::string, double, std::less<>> constants_of(const Scope& scope) {
  std::map<std::string, double, std::less<>> constants;
  for (const auto& [name, value] : scope) {
    if (value.numbers.size() == 1) constants[name] = value.numbers[0];
    for (std::size_t i = 0; i < value.numbers.size() && value.numbers.size() > 1; ++i) {
      constants[fmt::format("{}.{}", name, i)] = value.numbers[i];
    }
  }
  return constants;
}

}  // namespace kiln::impl
