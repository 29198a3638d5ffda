#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <optional>
#include <tuple>
#include <type_traits>

#include <fmt/format.h>

#include <kiln/geo/selection.hpp>

#include "base/fail.hpp"
#include "base/view.hpp"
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

template <class T>
requires std::is_enum_v<T>
struct Field<T> {
  static constexpr Option::Type type = Option::Type::choice;
  static std::string show(T field) { return std::to_string(static_cast<int>(field)); }
  static void set(T& field, const Value& value) {
    field = static_cast<T>(static_cast<int>(value.numbers[0]));
  }
};

template <>
struct Field<Selection> {
  static constexpr Option::Type type = Option::Type::text;
  static std::string show(const Selection& /*field*/) { return {}; }
  static void set(Selection& field, const Value& value) { field = value.text; }
};

/// For a repeatable option.
template <>
struct Field<std::vector<std::string>> {
  static constexpr Option::Type type = Option::Type::text;
  static std::string show(const std::vector<std::string>& /*field*/) { return {}; }
  static void set(std::vector<std::string>& field, const Value& value) {
    field.push_back(value.text);
  }
};

template <>
struct Field<std::vector<double>> {
  static constexpr Option::Type type = Option::Type::real;
  static std::string show(const std::vector<double>& field) {
    return fmt::format("{}", fmt::join(field, ","));
  }
  static void set(std::vector<double>& field, const Value& value) { field = value.numbers; }
};

template <>
struct Field<std::vector<Vec3>> {
  static constexpr Option::Type type = Option::Type::real;
  static std::string show(const std::vector<Vec3>& field) {
    std::vector<std::string> each(field.size());
    std::ranges::transform(field, each.begin(), Field<Vec3>::show);
    return fmt::format("{}", fmt::join(each, " "));
  }
  static void set(std::vector<Vec3>& field, const Value& value) {
    field.resize(value.numbers.size() / 3);
    for (std::size_t i = 0; i < field.size(); ++i)
      field[i] = Eigen::Vector3d(&value.numbers[3 * i]).cast<float>();
  }
};

template <>
struct Field<std::string> {
  static constexpr Option::Type type = Option::Type::text;
  static std::string show(const std::string& field) { return field; }
  static void set(std::string& field, const Value& value) { field = value.text; }
};

template <>
struct Field<Texture> {
  static constexpr Option::Type type = Option::Type::path;
  static std::string show(const Texture& /*field*/) { return {}; }
  static void set(Texture& field, const Value& value) {
    field = {value.text.empty() ? "" : std::filesystem::absolute(value.text)};
  }
};

inline constexpr const char* domain_choices = "point|vertex|primitive|detail";

/// Bounds an integer's range by its type, and names a choice's default.
void add_option(Step& step, Option option);

/// Options with a `camera`, as a step takes them.
template <class Options>
struct WithCamera : Options {
  void check() const {
    check_camera(this->camera);
    if (fov && this->camera.ortho_height)
      fail(ErrorCode::invalid_argument, "give --fov or --ortho, not both");
  }

  std::optional<float> fov;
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
    add_option(step_, {.name = name,
                       .placeholder = placeholder,
                       .help = help,
                       .type = Traits::type,
                       .range = range,
                       .default_text = Traits::show(std::invoke(field, defaults)),
                       .assign = [field](std::any& options, const Value& value) {
                         Traits::set(std::invoke(field, std::any_cast<Options&>(options)), value);
                       }});
    return *this;
  }

  /// For text, and for an enumeration whose values `placeholder` lists in order, with bars between.
  template <class Accessor>
  StepBuilder& option(const char* name, const char* placeholder, Accessor field, const char* help) {
    return option(name, placeholder, field, {}, help);
  }

  /// These say more about the latest option.
  StepBuilder& required() { return step_.options.back().is_required = true, *this; }
  StepBuilder& path() { return step_.options.back().type = Option::Type::path, *this; }
  StepBuilder& repeatable() { return step_.options.back().is_repeatable = true, *this; }

  // Options that many steps share.
  StepBuilder& group(const char* help) { return option("group", "PATTERN", &Options::group, help); }
  StepBuilder& new_group(const char* help = "A group for what is made") {
    return option("new-group", "NAME", &Options::new_group, help);
  }
  StepBuilder& seed() {
    return option("seed", "N", &Options::seed, Range::from(0), "Picks the random numbers");
  }
  StepBuilder& domain() {
    return option("domain", domain_choices, &Options::domain, "The kind of element");
  }

  /// For Options that derive from WithCamera.
  StepBuilder& camera() {
    const auto part = [](auto field) {
      return [field](Options & options) -> auto& {
        return options.camera.*field;
      };
    };
    option("eye", "X,Y,Z", part(&Camera::eye), {}, "Where the camera is");
    option("target", "X,Y,Z", part(&Camera::target), {}, "What it looks at");
    option("up", "X,Y,Z", part(&Camera::up), {}, "The direction that points up in the picture");
    option("fov", "DEGREES", &Options::fov, {0, 180, true},
           "Vertical field of view; 30 if not given");
    return option("ortho", "HEIGHT", part(&Camera::ortho_height), Range::positive(),
                  "An orthographic view this many units high");
  }

  template <class Accessor>
  StepBuilder& flag(const char* name, Accessor field, const char* help) {
    return option(name, "", field, {}, help);
  }

  template <class Accessor>
  StepBuilder& positional(const char* name, const char* placeholder, Accessor field,
                          const char* help) {
    option(name, placeholder, field, {}, help);
    Option& added = step_.options.back();
    added.is_positional = true;
    if (added.name == "file") added.type = Option::Type::path;
    return required();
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
      if constexpr (requires { options.fov; })
        options.camera.fov_degrees = options.fov.value_or(options.camera.fov_degrees);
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

  /// For an operator with a second input.
  template <class Result>
  void run(Result (*function)(Detail&, const Detail&, const Options&)) {
    run([function](Call& call, const Options& options) {
      function(call.detail, call.second, options);
    });
  }

 private:
  Step& step_;
};

}  // namespace kiln::impl
