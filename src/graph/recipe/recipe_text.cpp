#include "graph/recipe/recipe_text.hpp"

#include <algorithm>
#include <span>

#include <nlohmann/json.hpp>

#include "base/assert.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t absent = std::string_view::npos;
constexpr std::string_view white_space = " \t\r\n";

/// Where the parts of a member stand in the text.
struct MemberPlace {
  std::string key;
  std::size_t begin;
  std::size_t key_end;
  std::size_t value_begin;
  std::size_t value_end;
  std::size_t comma;  // The one after it; `absent` for the last.
};

struct ObjectPlace {
  auto find(std::string_view key) const {
    return std::ranges::find(members, key, &MemberPlace::key);
  }

  std::size_t open;
  std::size_t close;
  std::vector<MemberPlace> members;
};

/// Each function takes the place where something starts, and returns the place after it.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text) : text_(text) {}

  /// The object that some keys lead to.
  ObjectPlace object_at(std::span<const std::string> keys) const {
    const bool has_byte_order_mark = text_.starts_with("\xEF\xBB\xBF");
    ObjectPlace object = read_object(skip_blanks(has_byte_order_mark ? 3 : 0));
    for (const std::string& key : keys) {
      KILN_ASSERT(object.find(key) != object.members.end());
      object = read_object(object.find(key)->value_begin);
    }
    return object;
  }

  /// The text of each item of a list, as a start and an end. Nothing for any other value.
  std::vector<std::pair<std::size_t, std::size_t>> items_at(std::size_t open) const {
    std::vector<std::pair<std::size_t, std::size_t>> items;
    if (text_[open] != '[') return items;
    for (std::size_t at = skip_blanks(open + 1); text_[at] != ']';) {
      items.emplace_back(at, skip_value(at));
      at = skip_blanks(items.back().second);
      if (text_[at] == ',') at = skip_blanks(at + 1);
    }
    return items;
  }

  /// Those in a stretch of the text, each with the white space after it.
  std::string comments_in(std::size_t begin, std::size_t end) const {
    std::string comments;
    for (std::size_t at = begin; at < end;) {
      if (text_[at] == '/') {
        comments += text_.substr(at, skip_blanks(at) - at);
        at = skip_blanks(at);
      } else {
        at = text_[at] == '"' ? skip_string(at) : at + 1;
      }
    }
    return comments;
  }

 private:
  /// White space and comments.
  std::size_t skip_blanks(std::size_t at) const {
    while (true) {
      at = text_.find_first_not_of(white_space, at);
      if (text_.substr(at).starts_with("//")) {
        at = text_.find_first_of("\r\n", at);
      } else if (text_.substr(at).starts_with("/*")) {
        at = text_.find("*/", at + 2) + 2;
      } else {
        return at;
      }
    }
  }

  std::size_t skip_string(std::size_t at) const {
    for (++at; text_[at] != '"'; ++at) {
      if (text_[at] == '\\') ++at;
    }
    return at + 1;
  }

  std::size_t skip_value(std::size_t at) const {
    if (text_[at] == '"') return skip_string(at);
    if (text_[at] != '{' && text_[at] != '[') return text_.find_first_of(",}]/ \t\r\n", at);
    int depth = 0;
    do {
      at = skip_blanks(at);
      if (text_[at] == '{' || text_[at] == '[') ++depth;
      if (text_[at] == '}' || text_[at] == ']') --depth;
      at = text_[at] == '"' ? skip_string(at) : at + 1;
    } while (depth > 0);
    return at;
  }

  ObjectPlace read_object(std::size_t open) const {
    KILN_ASSERT(text_[open] == '{');
    ObjectPlace object{open};
    std::size_t at = skip_blanks(open + 1);
    while (text_[at] != '}') {
      const std::size_t key_end = skip_string(at);
      MemberPlace member{nlohmann::json::parse(text_.substr(at, key_end - at)), at, key_end};
      const std::size_t colon = skip_blanks(key_end);
      member.value_begin = skip_blanks(colon + 1);
      member.value_end = skip_value(member.value_begin);
      at = skip_blanks(member.value_end);
      member.comma = text_[at] == ',' ? at : absent;
      if (member.comma != absent) at = skip_blanks(at + 1);
      object.members.push_back(std::move(member));
    }
    object.close = at;
    return object;
  }

  std::string_view text_;
};

ObjectPlace owner_of(std::string_view text, const KeyPath& path) {
  return JsonScanner(text).object_at(std::span(path).first(path.size() - 1));
}

std::size_t line_start(std::string_view text, std::size_t at) {
  const std::size_t before = at == 0 ? absent : text.rfind('\n', at - 1);
  return before == absent ? 0 : before + 1;
}

/// What starts a new line that is indented as the one with this place.
std::string new_line_like(std::string_view text, std::size_t at) {
  const std::size_t start = line_start(text, at);
  const std::string_view indent = text.substr(start, text.find_first_not_of(" \t", start) - start);
  return (text.find("\r\n") == absent ? "\n" : "\r\n") + std::string(indent);
}

/// It goes on a line of its own if the members before it do, or if it is the first node or
/// parameter.
void append_member(std::string& text, const ObjectPlace& object, const std::string& member) {
  const std::size_t after_comments = text.find_last_not_of(white_space, object.close - 1) + 1;
  if (object.members.empty()) {
    const std::string new_line = new_line_like(text, object.open);
    text.replace(after_comments, object.close - after_comments,
                 new_line + "  " + member + new_line);
    return;
  }
  const MemberPlace& last = object.members.back();
  if (line_start(text, last.begin) <= object.open) {
    text.insert(last.value_end, ", " + member);
  } else {
    text.insert(after_comments, new_line_like(text, last.begin) + member);
    text.insert(last.value_end, ",");
  }
}

/// Erases a stretch and the spaces after it, and its line too if nothing else is on that.
void erase_stretch(std::string& text, std::size_t begin, std::size_t end) {
  end = text.find_first_not_of(" \t", end);
  const std::size_t start = line_start(text, begin);
  const bool starts_line = text.find_first_not_of(" \t", start) == begin;
  const bool ends_line = text[end] == '\r' || text[end] == '\n';
  if (starts_line && ends_line) {
    begin = start;
    end += text.compare(end, 2, "\r\n") == 0 ? 2 : 1;
  } else if (!starts_line && (ends_line || text[end] == '}')) {
    begin = text.find_last_not_of(" \t", begin - 1) + 1;
  }
  text.erase(begin, end - begin);
}

/// A list that keeps its length is replaced item by item. Otherwise its comments go before the new
/// value, and lines of code stay on a line each.
void replace_value(std::string& text, const MemberPlace& member, std::string_view json) {
  const auto old_items = JsonScanner(text).items_at(member.value_begin);
  const auto new_items = JsonScanner(json).items_at(0);
  if (old_items.empty() || old_items.size() != new_items.size()) {
    std::string value(json);
    const bool has_lines = !old_items.empty() && text[old_items[0].first] == '"' &&
                           line_start(text, old_items[0].first) > member.value_begin;
    if (has_lines && !new_items.empty()) {
      value = "[";
      for (const auto& [begin, end] : new_items)
        value +=
            new_line_like(text, old_items[0].first) + std::string(json, begin, end - begin) + ',';
      value.pop_back();
      const std::size_t after_items = text.find_last_not_of(white_space, member.value_end - 2) + 1;
      value += text.substr(after_items, member.value_end - after_items);
    }
    text.replace(member.value_begin, member.value_end - member.value_begin,
                 JsonScanner(text).comments_in(member.value_begin, member.value_end) + value);
    return;
  }
  for (std::size_t i = old_items.size(); i-- > 0;) {
    const auto [begin, end] = new_items[i];
    text.replace(old_items[i].first, old_items[i].second - old_items[i].first,
                 json.substr(begin, end - begin));
  }
}

}  // namespace

std::string json_string(std::string_view text) try {
  return nlohmann::json(text).dump();
} catch (const nlohmann::json::type_error&) {
  fail(ErrorCode::invalid_argument, "'{}' is not UTF-8", excerpt(text));
}

bool has_member(std::string_view text, const KeyPath& path) {
  const ObjectPlace object = owner_of(text, path);
  return object.find(path.back()) != object.members.end();
}

void set_member(std::string& text, const KeyPath& path, std::string_view json,
                std::string_view before) {
  const ObjectPlace object = owner_of(text, path);
  if (const auto old = object.find(path.back()); old != object.members.end()) {
    return replace_value(text, *old, json);
  }
  const std::string member = json_string(path.back()) + ": " + std::string(json);
  const auto next = object.find(before);
  if (before.empty() || next == object.members.end()) return append_member(text, object, member);
  const bool is_on_own_line = line_start(text, next->begin) > object.open;
  text.insert(next->begin,
              member + "," + (is_on_own_line ? new_line_like(text, next->begin) : " "));
}

void rename_member(std::string& text, const KeyPath& path, std::string_view key) {
  const ObjectPlace object = owner_of(text, path);
  const auto member = object.find(path.back());
  KILN_ASSERT(member != object.members.end());
  text.replace(member->begin, member->key_end - member->begin, json_string(key));
}

void erase_member(std::string& text, const KeyPath& path) {
  const ObjectPlace object = owner_of(text, path);
  const auto member = object.find(path.back());
  if (member == object.members.end()) return;
  // From the back, so that the places before stay true.
  if (member->comma != absent) text.erase(member->comma, 1);
  // The comments in a node go with it, but those in a list may be about what is put in its place.
  const bool is_object = text[member->value_begin] == '{';
  const std::string comments = JsonScanner(text).comments_in(
      member->begin, is_object ? member->value_begin : member->value_end);
  if (comments.empty()) {
    erase_stretch(text, member->begin, member->value_end);
  } else {
    text.replace(member->begin, member->value_end - member->begin, comments);
  }
  if (member->comma == absent && member != object.members.begin())
    text.erase((member - 1)->comma, 1);
}

}  // namespace kiln::impl
