#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <optional>
#include <tuple>
#include <type_traits>

#include <fmt/format.h>

#include "graph/registry.hpp"

namespace kiln::impl {

/// How a field of an options struct is typed, shown and set.
template <class T>
struct Field {
  static_assert(std::is_arithmetic_v<T>);
  static constexpr Option::Type type = std::is_same_v<T, bool> ? Option::Type::flag
                                       : std::is_integral_v<T> ? Option::Type::integer
                                                               : Option::Type::real;
  static std::string show(T field) {
    return type == Option::Type::flag || !std::isfinite(field) ? "" : fmt::format("{}", field);
  }
  static void set(T& field, const Value& value) { field = static_cast<T>(value.numbers[0]); }
};

template <class T, int Size>
struct Field<Eigen::Matrix<T, Size, 1>> {
  static constexpr Option::Type type = Field<T>::type;
  static std::string show(const Eigen::Matrix<T, Size, 1>& field) {
    return fmt::format("{}", fmt::join(field.data(), field.data() + Size, ","));
  }
  static void set(Eigen::Matrix<T, Size, 1>& field, const Value& value) {
    for (int i = 0; i < Size; ++i) field[i] = static_cast<T>(value.numbers[i]);
  }
};

template <class T>
struct Field<std::optional<T>> {
  static constexpr Option::Type type = Field<T>::type;
  static std::string show(const std::optional<T>& field) {
    return field ? Field<T>::show(*field) : "";
  }
  static void set(std::optional<T>& field, const Value& value) {
    Field<T>::set(field.emplace(), value);
  }
};

template <>
struct Field<std::string> {
  static constexpr Option::Type type = Option::Type::text;
  static std::string show(const std::string& field) { return field; }
  static void set(std::string& field, const Value& value) { field = value.text; }
};

/// Describes a step whose options are the fields of a struct. Defaults are read from that struct,
/// so they cannot drift from the C++ ones.
template <class Options>
class StepBuilder {
 public:
  StepBuilder(std::vector<Step>& steps, Step::Kind kind, const char* name, const char* summary,
              const char* example)
      : step_(steps.emplace_back(Step{name, kind, summary, example, {}, Options()})) {}

  /// `field` is a pointer to a member, or a function from the struct to a reference into it.
  template <class Accessor>
  StepBuilder& option(const char* name, const char* placeholder, Accessor field, Range range,
                      const char* help) {
    Options defaults;
    using Traits = Field<std::remove_cvref_t<decltype(std::invoke(field, defaults))>>;
    if (Traits::type == Option::Type::integer) {
      range.low = std::max<double>(range.low, std::numeric_limits<int>::min());
      range.high = std::min<double>(range.high, std::numeric_limits<int>::max());
    }
    step_.options.push_back({name, placeholder, help, Traits::type, range, false,
                             Traits::show(std::invoke(field, defaults)),
                             [field](std::any& options, const Value& value) {
                               Traits::set(std::invoke(field, std::any_cast<Options&>(options)),
                                           value);
                             }});
    return *this;
  }

  template <class Accessor>
  StepBuilder& flag(const char* name, Accessor field, const char* help) {
    return option(name, "", field, {}, help);
  }

  template <class Accessor>
  StepBuilder& positional(const char* name, const char* placeholder, Accessor field,
                          const char* help) {
    option(name, placeholder, field, {}, help);
    step_.options.back().is_positional = true;
    return *this;
  }

  StepBuilder& check(void (*function)(const Options&)) {
    step_.check = [function](const std::any& options) {
      function(std::any_cast<const Options&>(options));
    };
    return *this;
  }

  /// `function` takes the Call and the options.
  template <class Function>
  void run(Function function) {
    step_.run = [function](Call& call, const std::any& given) {
      auto options = std::any_cast<Options>(given);
      if constexpr (requires { options.progress; }) options.progress = call.progress;
      function(call, options);
    };
  }

  /// For a generator.
  void run(Detail (*function)(const Options&)) {
    run([function](Call& call, const Options& options) { call.detail = function(options); });
  }

  /// For an operator in the usual form.
  template <class Result>
  void run(Result (*function)(Detail&, const Options&)) {
    run([function](Call& call, const Options& options) { function(call.detail, options); });
  }

 private:
  Step& step_;
};

}  // namespace kiln::impl
