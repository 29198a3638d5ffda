// Builds a recipe's JSON from the parser's events. The library's own builder looks through all of
// an object's members to add each one, which is quadratic in the nodes.

#include "base/fail.hpp"
#include "base/text.hpp"
#include "graph/recipe/recipe.hpp"

namespace kiln::impl {
namespace {

class JsonBuilder final : public nlohmann::json_sax<RecipeJson> {
 public:
  explicit JsonBuilder(RecipeJson& root) : root_(root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }  // Text has none.

  bool start_object(std::size_t /*size*/) override { return open(RecipeJson::object()); }
  bool end_object() override { return close(); }
  bool start_array(std::size_t /*size*/) override { return open(RecipeJson::array()); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (!levels_.back().keys.insert(name).second)
      fail(ErrorCode::bad_file, "'{}' is given twice", excerpt(name));
    levels_.back().value->get_ref<RecipeJson::object_t&>().emplace_back(name, nullptr);
    return true;
  }

  bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                   const RecipeJson::exception& error) override {
    const std::string_view message = error.what();
    fail(ErrorCode::bad_file, "{}", printable(message.substr(message.find(' ') + 1, 300)));
  }

 private:
  /// An object or a list that is still open. Its parent does not grow meanwhile.
  struct Level {
    RecipeJson* value;
    Names keys;
  };

  RecipeJson& next_place() {
    constexpr std::size_t deepest = 64;
    if (levels_.size() > deepest)
      fail(ErrorCode::limit_exceeded, "it is nested past the limit of {} levels", deepest);
    if (levels_.empty()) return root_;
    RecipeJson& parent = *levels_.back().value;
    if (parent.is_array()) return parent.emplace_back();
    return parent.get_ref<RecipeJson::object_t&>().back().second;
  }
  bool add(RecipeJson value) {
    next_place() = std::move(value);
    return true;
  }
  bool open(RecipeJson empty) {
    RecipeJson& place = next_place();
    place = std::move(empty);
    levels_.push_back({&place});
    return true;
  }
  bool close() {
    levels_.pop_back();
    return true;
  }

  RecipeJson& root_;
  std::vector<Level> levels_;
};

}  // namespace

RecipeJson parse_recipe_json(std::string_view text) {
  if (is_utf16(text)) fail(ErrorCode::bad_file, "{}", utf16_advice);
  RecipeJson json;
  JsonBuilder builder(json);
  RecipeJson::sax_parse(text.begin(), text.end(), &builder, RecipeJson::input_format_t::json, true,
                        true);
  return json;
}

}  // namespace kiln::impl
