#pragma once

// Editing a recipe as text, so that all that an edit does not touch stays as its author wrote it.
// JSON libraries drop comments and layout, so this finds where a member stands and splices there.

#include <string>
#include <string_view>
#include <vector>

namespace kiln::impl {

/// The keys that lead from the outermost object to a member.
using KeyPath = std::vector<std::string>;

inline KeyPath operator/(KeyPath path, std::string_view key) {
  path.emplace_back(key);
  return path;
}

/// In quotes, with escapes. Throws `invalid_argument` unless it is UTF-8.
std::string json_string(std::string_view text);

// For these, the text must be sound JSON, with or without comments, and every key of the path but
// the last must lead to an object.

bool has_member(std::string_view text, const KeyPath& path);
/// Replaces the member's value, or adds the member: last, or before the one called `before`.
void set_member(std::string& text, const KeyPath& path, std::string_view json,
                std::string_view before = {});
void rename_member(std::string& text, const KeyPath& path, std::string_view key);
/// If it is there. Comments round it stay.
void erase_member(std::string& text, const KeyPath& path);

}  // namespace kiln::impl
