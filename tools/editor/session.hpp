#pragma once

#include <condition_variable>
#include <mutex>

#include "editor/cooker.hpp"
#include "editor/document.hpp"

namespace kiln::editor {

/// One recipe that is open. All of its state is here, so a page can be closed or opened at any
/// time.
class Session {
 public:
  Session(const fs::path& file, const std::string& text, const Registry& steps,
          const Sandbox& sandbox);

  /// Answers one of the `Questions` of page/src/protocol.ts, on any thread. Throws `kiln::Error`,
  /// or the JSON library's errors for a question of the wrong form.
  Parcel answer(const std::string& name, const Json& question);

  /// Looks for changes in the recipe's file, and in those that it reads.
  void watch_files();
  /// Ends all waiting. Returns what the user should know of changes that are not saved.
  std::string close();

 private:
  Json state_after(std::uint64_t known);
  void change(const Json& question);
  void announce();
  Json export_model(const Model& model, const Json& question) const;

  const Registry& steps_;
  const Sandbox& sandbox_;
  const fs::path folder_;

  std::mutex mutex_;  // For all that follows. It is taken before the Cooker's own.
  std::condition_variable news_;
  std::uint64_t serial_ = 1;
  bool is_closed_ = false;
  Document document_;
  std::string viewed_;
  std::string described_;  // The text of which `recipe_` is.
  Json recipe_;
  Cooker cooker_;
};

}  // namespace kiln::editor
