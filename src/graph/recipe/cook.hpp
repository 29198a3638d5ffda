#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "graph/recipe/recipe.hpp"

namespace kiln::impl {

/// A file as it was when a node read it.
struct FileStamp {
  explicit FileStamp(std::filesystem::path file);
  bool is_current() const { return FileStamp(path) == *this; }
  bool operator==(const FileStamp&) const = default;

  std::filesystem::path path;
  std::filesystem::file_time_type written;
  std::uintmax_t size;
};

/// What a step that cooks another recipe shares with the node that runs it.
struct NodeContext {
  std::vector<std::filesystem::path> recipes;  ///< Those that are cooking it, outermost first.
  decltype(CookOptions::check_file) check_file{};
  std::vector<FileStamp> files{};  ///< It adds those that it reads.
};

struct Cooked {
  /// Takes on the warnings and files of a part of the work.
  void add_notes(const Cooked& part);

  Detail detail;
  Warnings warnings;
  StepResults results;
  std::vector<FileStamp> files;
  double seconds = 0;
};

/// A node inside loops, by its index in each network on the way in.
using NodePath = std::span<const std::size_t>;

/// The results of one run through a network, by node.
struct Frame {
  const Frame* outer = nullptr;
  std::vector<std::optional<Cooked>> results;
  /// In a loop, by node: whether just one input needs its result, and so may take it.
  std::vector<bool> is_used_once{};
};

class Cooker {
 public:
  /// The context's recipes end with this one's file.
  Cooker(const Recipe& recipe, const Registry& steps, const NodeContext& context, Watch& watch)
      : recipe_(recipe), steps_(steps), context_(context), watch_(watch) {}

  /// Cooks those of the nodes in `order` that have no result yet, each as soon as what it needs is
  /// done. Of several failures, it throws the first in that order.
  void cook(const std::vector<Node>& nodes, const std::vector<std::size_t>& order,
            const Scope& scope, Frame& frame);

  /// Cooks one node whose needs have their results. Given `inner`, the node is a loop, and the
  /// result is that of a node inside it.
  Cooked cook_node(const Node& node, const Scope& scope, Frame& frame, NodePath inner = {});

 private:
  Cooked run_step(const Node& node, const Scope& scope, Frame& frame);
  Cooked run_body(const Node& loop, Detail input, const Scope& scope, const Frame& frame,
                  NodePath inner);
  Cooked repeat(const Node& node, Scope scope, Frame& frame, NodePath inner);
  Cooked for_each_piece(const Node& node, const Scope& scope, const Frame& frame, NodePath inner);
  void advance_to(float nodes);
  void poll();

  const Recipe& recipe_;
  const Registry& steps_;
  const NodeContext& context_;
  Watch& watch_;
  // Of the nodes outside any loop.
  std::size_t jobs_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<float> fraction_ = 0;
};

}  // namespace kiln::impl
