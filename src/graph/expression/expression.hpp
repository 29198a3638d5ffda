#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mu {
class Parser;
}

namespace kiln::impl {

/// Throws `invalid_argument` with the line of `source` that has a place, and a mark under it.
[[noreturn]] void fail_at(std::string_view source, std::size_t place, std::string_view reason);

constexpr bool is_name_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.';
}

/// The variables that an expression uses, as views into it: not functions, numbers or `pi`.
std::vector<std::string_view> variables_in(std::string_view text);

/// Throws if a tuple that is named whole, as `word` in `text`, is an argument of `length`: standing
/// for each component in turn, it would give a wrong answer without a word.
void check_whole_tuple(std::string_view source, std::string_view text, std::string_view word);

/// Arithmetic over named numbers, through muparser. Commas divide several results. One thread at a
/// time may use it.
class Expression {
 public:
  /// Gives where a variable's value will be, or throws.
  using Binder = std::function<double*(std::string_view name)>;

  /// `text` is a view into `source`, which errors show. Throws `invalid_argument`.
  Expression(std::string_view source, std::string_view text, const Binder& bind);
  Expression(Expression&& other) noexcept;
  Expression& operator=(Expression&& other) noexcept;
  ~Expression();

  /// Valid until the next call.
  std::span<const double> evaluate() const;

 private:
  std::unique_ptr<mu::Parser> parser_;
};

}  // namespace kiln::impl
