#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include <kiln/graph/graph.hpp>

#include "editor/model.hpp"

namespace kiln::editor {

/// What is to be on show.
struct Wish {
  std::string text;
  std::string node;  ///< Empty for the output.

  bool operator==(const Wish&) const = default;
};

/// Cooks on a thread of its own, with a Graph of its own, so that nothing else ever waits for it.
class Cooker {
 public:
  /// `on_news` is called on that thread, with no lock held.
  Cooker(const fs::path& folder, const Registry& steps, const Sandbox& sandbox,
         std::function<void()> on_news);
  Cooker(const Cooker&) = delete;
  Cooker& operator=(const Cooker&) = delete;
  ~Cooker();

  /// Takes the place of any earlier wish.
  void want(Wish wish);
  /// Cooks again if a file that a node read has changed.
  void watch_files();

  /// `Cook` in page/src/protocol.ts.
  Json describe() const;
  /// The latest good result, or the one before it. Throws `stale_handle` for any other.
  std::shared_ptr<const Model> model(std::uint64_t serial) const;

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void cook(const Wish& wish);
  bool hear_progress(float fraction, Clock::time_point start);

  Graph graph_;
  const Sandbox& sandbox_;
  std::function<void()> on_news_;

  mutable std::mutex mutex_;  // For all that follows.
  std::condition_variable wished_;
  Wish wish_;
  bool is_wished_ = false;
  bool is_cooking_ = false;
  bool is_closing_ = false;
  float fraction_ = 0;
  Clock::time_point last_told_;
  std::map<fs::path, fs::file_time_type> files_;
  Json failure_;
  Warnings warnings_;
  std::map<std::string, double> seconds_;  // By node, when it was last cooked.
  std::vector<std::string> cooked_;
  double total_seconds_ = 0;
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Model> earlier_model_;

  std::thread thread_;
};

}  // namespace kiln::editor
