#include "editor/document.hpp"

#include <fmt/core.h>

#include "io/file.hpp"

namespace kiln::editor {
namespace {

constexpr std::size_t most_undo_steps = 500;

std::optional<std::string> text_in(const fs::path& file) {
  std::error_code ignored;
  if (!exists(file, ignored)) return std::nullopt;
  return impl::read_text(file);
}

}  // namespace

Document::Document(fs::path file, const std::string& text, const Registry& steps)
    : file_(std::move(file)),
      draft_file_(file_.string() + ".unsaved"),
      graph_(Graph::from_text(text, steps, file_.parent_path())),
      fresh_(text),
      base_(text_in(file_)),
      in_file_(base_) {
  if (base_ && !base_->empty()) graph_ = Graph(file_, steps);
  if (!is_symlink(draft_file_) && exists(draft_file_)) restore_draft();
}

void Document::restore_draft() try {
  drafted_ = impl::read_text(draft_file_);
  const Json draft = Json::parse(drafted_);
  edit([&](Graph& graph) { graph.set_text(draft.at("text").get<std::string>()); }, {});
  // If the file has changed since the draft was made, this makes that a conflict.
  if (graph_.text() != in_file_)
    base_ = draft.at("base").is_null() ? std::nullopt : std::optional<std::string>(draft["base"]);
  is_restored_ = is_changed();
} catch (const std::exception& error) {
  throw Error(ErrorCode::bad_file,
              fmt::format("{} should have changes that were not saved, but cannot be used; move it "
                          "away to go on: {}",
                          draft_file_.string(), error.what()));
}

void Document::remember(std::string text) {
  past_.push_back(std::move(text));
  if (past_.size() > most_undo_steps) past_.pop_front();
  future_.clear();
}

void Document::edit(const std::function<void(Graph&)>& change, const std::string& merge_key) {
  std::string before = graph_.text();
  try {
    change(graph_);
  } catch (...) {
    graph_.set_text(before);
    throw;
  }
  if (graph_.text() == before) return;
  if (merge_key.empty() || merge_key != last_key_) remember(std::move(before));
  last_key_ = merge_key;
}

void Document::cross(Texts& from, Texts& to) {
  if (from.empty()) return;
  std::string present = graph_.text();
  graph_.set_text(from.back());
  from.pop_back();
  to.push_back(std::move(present));
  last_key_.clear();
}

void Document::take_file() {
  const std::string text = in_file_.value_or("");
  // A text editor may empty a file before it writes it.
  if (text.empty()) throw Error(ErrorCode::bad_file, "it is empty");
  edit([&](Graph& graph) { graph.set_text(text); }, {});
  base_ = text;
  is_restored_ = false;
}

bool Document::follow_file() {
  const std::optional<std::string> now = text_in(file_);
  const bool is_new = now != in_file_;
  in_file_ = now;
  if (is_new) file_error_.clear();
  if (now == graph_.text()) base_ = now;
  if (!has_conflict() || is_changed() || !file_error_.empty()) return is_new;
  try {
    take_file();
  } catch (const Error& error) {
    file_error_ = error.what();
  }
  return true;
}

void Document::save() {
  follow_file();
  if (has_conflict())
    throw Error(ErrorCode::io, "the file has been changed elsewhere; choose which version to keep");
  graph_.save(file_);
  base_ = in_file_ = graph_.text();
  is_restored_ = false;
  last_key_.clear();
}

void Document::resolve(bool keeps_own) {
  follow_file();
  if (!has_conflict()) return;
  if (!keeps_own) return take_file();
  const std::string own = graph_.text();
  try {
    take_file();
  } catch (const Error&) {  // It is no recipe, so undo cannot hold it.
    fs::path copy = file_.string() + ".replaced";
    for (int number = 2; exists(symlink_status(copy)); ++number)
      copy = fmt::format("{}.replaced-{}", file_.string(), number);
    impl::write_text(copy, in_file_.value_or(""));
    base_ = in_file_;
  }
  edit([&](Graph& graph) { graph.set_text(own); }, {});
  file_error_.clear();
  save();
}

bool Document::write_draft() {
  std::string draft;
  if (is_changed())
    draft = text_of({{"base", base_ ? Json(*base_) : Json()}, {"text", graph_.text()}});
  std::error_code ignored;
  const bool is_lost = !draft.empty() && draft_error_.empty() && !exists(draft_file_, ignored);
  if (draft == drafted_ && !is_lost) return false;
  std::string error;
  try {
    if (draft.empty() || is_symlink(draft_file_)) remove(draft_file_);
    if (!draft.empty()) impl::write_text(draft_file_, draft);
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  drafted_ = std::move(draft);
  return std::exchange(draft_error_, error) != error;
}

bool Document::keep_up() {
  bool has_news = false;
  try {
    has_news = follow_file();
  } catch (const Error&) {  // It is being replaced, or cannot be read. Saving would say so.
  }
  return write_draft() || has_news;
}

std::string Document::whereabouts() const {
  if (!is_changed()) return {};
  if (!draft_error_.empty())
    return fmt::format("The changes were not saved, and {}. They are:\n{}", draft_error_,
                       graph_.text());
  return fmt::format("The changes were not saved. They are kept in {}, for the next time.",
                     draft_file_.string());
}

Json Document::describe() const {
  return {{"name", file_.filename().string()},
          {"text", graph_.text()},
          {"isSaved", graph_.text() == in_file_},
          {"isChanged", is_changed()},
          {"isRestored", is_restored_},
          {"hasConflict", has_conflict() && is_changed()},
          {"fileError", file_error_},
          {"draftError", draft_error_},
          {"canUndo", !past_.empty()},
          {"canRedo", !future_.empty()}};
}

}  // namespace kiln::editor
