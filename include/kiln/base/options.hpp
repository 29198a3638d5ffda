#pragma once

// How an options struct describes its fields. The description is written once, in a member
// `describe`, and serves the function's own checks, the command line, recipes, C and the help:
//
//     void describe(kiln::OptionList& list) {
//       list.group(group, "Points");
//       list.add(height, "height", "H", "How far they rise", {.range = kiln::Range::from(0)});
//     }

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <kiln/base/math.hpp>
#include <kiln/export.h>

namespace kiln {

/// The numbers that an option takes. They are finite unless a bound is `unlimited`.
struct Range {
  static constexpr double most = std::numeric_limits<double>::max();
  static constexpr Range from(double low) { return {low, most}; }
  static constexpr Range above(double low, double high = most) { return {low, high, true}; }
  static constexpr Range strictly_between(double low, double high) {
    return {low, high, true, true};
  }

  bool contains(double number) const {
    return (excludes_low ? number > low : number >= low) &&
           (excludes_high ? number < high : number <= high);
  }

  double low = -most;
  double high = most;
  bool excludes_low = false;
  bool excludes_high = false;
};

enum class OptionKind : std::uint8_t { flag, integer, real, text, choice, path };

/// What the text of an option is written in, or the file that it names. `code` is that of
/// `wrangle`.
enum class OptionSyntax : std::uint8_t { plain, selection, code, vex };

/// What an option asks of its values, beyond the type of its field.
struct OptionTerms {
  Range range{};
  bool is_required = false;
  bool is_positional = false;  ///< The command line gives it without its name.
  bool is_repeatable = false;  ///< Each use adds to a list, after what that has by default.
  bool is_path = false;        ///< It names a file, which a recipe finds from its own folder.
  bool is_direction = false;   ///< Its components may not all be zero.
  bool spreads = false;        ///< One number stands for every component.
  bool is_lenient = false;     ///< A struct that is filled in C++ may exceed the range.
  OptionSyntax syntax = OptionSyntax::plain;
};

/// How many numbers make a value, and of what kind.
struct OptionShape {
  OptionKind kind = OptionKind::flag;
  int size = 1;
  bool is_list = false;  ///< Any multiple of `size` will do.
};

/// An option's value, whatever spelled it. A flag is the number 0 or 1, and a choice is both its
/// enumerator and its name.
struct OptionValue {
  std::vector<double> numbers{};
  std::string text{};
};

/// A name for an enumerator. Without a value, it has that of its place in the list.
struct OptionChoice {
  constexpr OptionChoice(const char* choice_name) : name(choice_name) {}
  template <class Enum>
  constexpr OptionChoice(const char* choice_name, Enum enumerator)
      : name(choice_name), value(static_cast<int>(enumerator)) {}

  std::string_view name;
  std::optional<int> value{};
};

namespace impl {

/// Hears what a field holds.
class FieldReader {
 public:
  virtual void number(double value) = 0;
  virtual void text(std::string_view value) = 0;

 protected:
  ~FieldReader() = default;
};

/// How a type of field is shaped, read and written. `limits` are the numbers that it can hold.
template <class T>
struct FieldType;

template <class T>
requires std::is_arithmetic_v<T>
struct FieldType<T> {
  static constexpr OptionShape shape{std::is_same_v<T, bool> ? OptionKind::flag
                                     : std::is_integral_v<T> ? OptionKind::integer
                                                             : OptionKind::real};
  static constexpr Range limits{static_cast<double>(std::numeric_limits<T>::lowest()),
                                static_cast<double>(std::numeric_limits<T>::max())};
  static void read(T field, FieldReader& reader) { reader.number(static_cast<double>(field)); }
  static void write(T& field, std::span<const double> numbers, std::string_view /*text*/) {
    // The greatest 64-bit integers round up as doubles, and could not be cast back.
    const bool is_greatest = std::is_integral_v<T> && numbers[0] >= limits.high;
    field = is_greatest ? std::numeric_limits<T>::max() : static_cast<T>(numbers[0]);
  }
};

template <class T>
requires std::is_enum_v<T>
struct FieldType<T> {
  static constexpr OptionShape shape{OptionKind::choice};
  static constexpr Range limits{};
  static void read(T field, FieldReader& reader) { reader.number(static_cast<int>(field)); }
  static void write(T& field, std::span<const double> numbers, std::string_view /*text*/) {
    field = static_cast<T>(static_cast<int>(numbers[0]));
  }
};

template <class T, int Size>
struct FieldType<Eigen::Matrix<T, Size, 1>> {
  static constexpr OptionShape shape{FieldType<T>::shape.kind, Size};
  static constexpr Range limits = FieldType<T>::limits;
  static void read(const Eigen::Matrix<T, Size, 1>& field, FieldReader& reader) {
    for (int i = 0; i < Size; ++i) FieldType<T>::read(field[i], reader);
  }
  static void write(Eigen::Matrix<T, Size, 1>& field, std::span<const double> numbers,
                    std::string_view text) {
    for (int i = 0; i < Size; ++i) FieldType<T>::write(field[i], numbers.subspan(i), text);
  }
};

/// For text, and for what is made from it.
template <class T>
struct TextField {
  static constexpr OptionShape shape{OptionKind::text};
  static constexpr Range limits{};
  static void read(const T& field, FieldReader& reader) {
    if constexpr (std::is_same_v<T, std::string>) reader.text(field);
  }
  static void write(T& field, std::span<const double> /*numbers*/, std::string_view text) {
    field = T{std::string(text)};
  }
};

template <>
struct FieldType<std::string> : TextField<std::string> {};

template <class T>
struct FieldType<std::optional<T>> {
  static constexpr OptionShape shape = FieldType<T>::shape;
  static constexpr Range limits = FieldType<T>::limits;
  static void read(const std::optional<T>& field, FieldReader& reader) {
    if (field) FieldType<T>::read(*field, reader);
  }
  static void write(std::optional<T>& field, std::span<const double> numbers,
                    std::string_view text) {
    FieldType<T>::write(field.emplace(), numbers, text);
  }
};

/// A list of texts has one from each use of the option. A list of numbers has them all at once.
template <class T>
struct FieldType<std::vector<T>> {
  static constexpr bool is_text = FieldType<T>::shape.kind == OptionKind::text;
  static constexpr OptionShape shape{FieldType<T>::shape.kind, FieldType<T>::shape.size, !is_text};
  static constexpr Range limits = FieldType<T>::limits;
  static void read(const std::vector<T>& field, FieldReader& reader) {
    for (const T& each : field) FieldType<T>::read(each, reader);
  }
  static void write(std::vector<T>& field, std::span<const double> numbers, std::string_view text) {
    if (is_text) return FieldType<T>::write(field.emplace_back(), numbers, text);
    field.resize(numbers.size() / shape.size);
    for (std::size_t i = 0; i < field.size(); ++i)
      FieldType<T>::write(field[i], numbers.subspan(i * shape.size), text);
  }
};

/// One field of an options struct, for as long as the call that lists it lasts.
struct OptionField {
  std::string_view name;
  std::string_view form;
  std::string_view help;
  OptionShape shape;
  OptionTerms terms;  ///< With the range cut down to what the field can hold.
  std::span<const OptionChoice> choices;
  void* address;
  void (*read)(const void* address, FieldReader& reader);
  void (*write)(void* address, std::span<const double> numbers, std::string_view text);
};

}  // namespace impl

/// What `describe` lists its fields to. A field is a bool, a number, an enumeration, an Eigen
/// vector, a string or a Selection; a `std::optional` of one; or a `std::vector` of numbers, Eigen
/// vectors or strings. Its default is the struct's own, and a bool's must be false.
class KILN_API OptionList {
 public:
  /// `form` is how help spells a value, as in "X,Y,Z". It has no other meaning.
  template <class T>
  void add(T& field, std::string_view name, std::string_view form, std::string_view help,
           const OptionTerms& terms = {}) {
    visit(bind(field, name, form, help, terms, {}));
  }
  template <class T>
  void flag(T& field, std::string_view name, std::string_view help) {
    add(field, name, "", help);
  }
  template <class T>
  void choice(T& field, std::string_view name, std::initializer_list<OptionChoice> choices,
              std::string_view help) {
    visit(bind(field, name, "", help, {}, choices));
  }
  /// The option `group`, for a Selection.
  template <class T>
  void group(T& field, std::string_view help) {
    add(field, "group", "PATTERN", help, {.syntax = OptionSyntax::selection});
  }

  /// A rule that no range can state. The fields that are listed before it are within their ranges
  /// when it is checked. Throws `invalid_argument` with the message.
  void require(bool holds, std::string_view message) const;
  /// The same for a rule that takes some work, and throws for itself.
  template <class Check>
  void rule(const Check& check) const {
    if (checks_rules_) check();
  }

 protected:
  explicit OptionList(bool checks_rules) : checks_rules_(checks_rules) {}
  ~OptionList() = default;
  virtual void visit(const impl::OptionField& field) = 0;

 private:
  template <class T>
  static impl::OptionField bind(T& field, std::string_view name, std::string_view form,
                                std::string_view help, OptionTerms terms,
                                std::span<const OptionChoice> choices) {
    using Type = impl::FieldType<T>;
    if (std::isfinite(terms.range.low))
      terms.range.low = std::max(terms.range.low, Type::limits.low);
    if (std::isfinite(terms.range.high))
      terms.range.high = std::min(terms.range.high, Type::limits.high);
    const auto read = [](const void* address, impl::FieldReader& reader) {
      Type::read(*static_cast<const T*>(address), reader);
    };
    const auto write = [](void* address, std::span<const double> numbers, std::string_view text) {
      Type::write(*static_cast<T*>(address), numbers, text);
    };
    return {name, form, help, Type::shape, terms, choices, &field, read, write};
  }

  bool checks_rules_;
};

namespace impl {

/// An options struct of any type, ready to be listed.
class Described {
 public:
  template <class Options>
  requires(!std::is_same_v<Options, Described>) explicit Described(Options& options)
      : options_(&options),
        describe_([](void* own, OptionList& list) { static_cast<Options*>(own)->describe(list); }) {
  }
  void describe(OptionList& list) const { describe_(options_, list); }

 private:
  void* options_;
  void (*describe_)(void* options, OptionList& list);
};

KILN_API void check_described(const Described& options);

}  // namespace impl

/// Checks a struct against the ranges and rules of its description, without allocating. Throws
/// `invalid_argument`, naming the option and the value.
template <class Options>
void check_options(const Options& options) {
  // One description serves to read and to write, so it is not const. Checking only reads.
  impl::check_described(impl::Described(const_cast<Options&>(options)));
}

}  // namespace kiln
