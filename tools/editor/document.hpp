#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include <kiln/graph/graph.hpp>

#include "editor/json.hpp"
#include "editor/sandbox.hpp"

namespace kiln::editor {

/// A recipe that is being edited, beside its file, which a text editor may be changing too.
///
/// Three texts tell all: the one here, the one in the file, and the base, which is what the file
/// had when the two last agreed. If only the file has left the base, its text is taken. If both
/// have, that is a conflict, and the user chooses. The text that loses is an undo away.
class Document {
 public:
  /// It starts from a draft that an earlier run left, or the file, or else `text`.
  Document(fs::path file, const std::string& text, const Registry& steps);

  const fs::path& file() const { return file_; }
  /// It is never cooked.
  const Graph& graph() const { return graph_; }

  /// Makes one step of undo, or throws and changes nothing. Steps in a row with the same key, if it
  /// is not empty, become one.
  void edit(const std::function<void(Graph&)>& change, const std::string& merge_key);
  void undo() { cross(past_, future_); }
  void redo() { cross(future_, past_); }

  /// Throws `io` if there is a conflict.
  void save();
  /// Ends a conflict. Keeping this text saves it.
  void resolve(bool keeps_own);

  /// Looks at the file, and brings the draft up to date. Returns whether there is news.
  bool keep_up();
  /// Where the changes that are not saved can be found; empty if there are none.
  std::string whereabouts() const;

  Json describe() const;

 private:
  using Texts = std::deque<std::string>;

  bool is_changed() const { return graph_.text() != base_.value_or(fresh_); }
  bool has_conflict() const { return in_file_ && in_file_ != base_; }
  void remember(std::string text);
  void cross(Texts& from, Texts& to);
  void restore_draft();
  bool follow_file();
  void take_file();
  bool write_draft();

  fs::path file_;
  fs::path draft_file_;
  Graph graph_;
  std::string fresh_;  // What a recipe with no file starts as.
  std::optional<std::string> base_;
  std::optional<std::string> in_file_;
  std::string file_error_;  // Why the file's text is no recipe.
  std::string drafted_;     // Empty if there is no draft.
  std::string draft_error_;
  bool is_restored_ = false;
  Texts past_;
  Texts future_;
  std::string last_key_;
};

}  // namespace kiln::editor
