#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::impl {

/// An option's value, whatever spelled it. A flag is the number 0 or 1.
struct Value {
  std::vector<double> numbers;
  std::string text;
};

/// The numbers that an option takes. They are always finite.
struct Range {
  static constexpr double most = std::numeric_limits<float>::max();

  static Range from(double low) { return {low, most}; }
  static Range positive() { return {0, most, true}; }

  double low = -most;
  double high = most;
  bool is_open = false;  ///< The bounds themselves are not allowed.
};

struct Option {
  enum class Type : std::uint8_t { flag, integer, real, text, choice, path };

  /// Reads the command line's spelling. Throws `invalid_argument`, naming the option and the text.
  Value parse(std::string_view text) const;
  /// Checks numbers from any source against the count and range, and throws as `parse` does.
  Value accept(std::vector<double> numbers) const;
  bool takes_numbers() const { return type == Type::integer || type == Type::real; }
  /// "a number from 0 to 180"
  std::string describe() const;
  /// "--cusp", or "FILE" for an option that is given by position.
  std::string label() const;

  std::string name;
  std::string placeholder;  ///< "X,Y,Z". Its commas give the count of numbers, and "..." allows any
                            ///< multiple. Bars divide choices.
  std::string help;
  Type type = Type::flag;
  Range range;
  bool is_positional = false;
  bool is_required = false;
  bool is_repeatable = false;
  std::string default_text;  ///< Empty if there is none to show.
  /// Writes the value into the step's options struct.
  std::function<void(std::any& options, const Value& value)> assign;
};

}  // namespace kiln::impl
