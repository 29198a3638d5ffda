#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "graph/recipe.hpp"

namespace kiln::impl {

struct Cooked {
  Detail detail;
  Warnings warnings;
  double seconds = 0;
};

/// The results of one run through a network, by node.
struct Frame {
  const Frame* outer = nullptr;
  std::vector<std::optional<Cooked>> results;
};

class Cooker {
 public:
  /// `recipes` ends with this one's file, after those that are cooking it.
  Cooker(const Recipe& recipe, std::vector<std::filesystem::path> recipes, Watch& watch)
      : recipe_(recipe), recipes_(std::move(recipes)), watch_(watch) {}

  /// Cooks those of the nodes in `order` that have no result yet, each as soon as what it needs is
  /// done. Of several failures, it throws the first in that order.
  void cook(const std::vector<Node>& nodes, const std::vector<std::size_t>& order,
            const Scope& scope, Frame& frame);

 private:
  Cooked cook_node(const Node& node, const Scope& scope, const Frame& frame);
  Cooked run_step(const Node& node, const Scope& scope, const Frame& frame);
  Cooked run_body(const Node& loop, const Detail& input, const Scope& scope, const Frame& frame);
  Cooked repeat(const Node& node, Scope scope, const Frame& frame);
  Cooked for_each_piece(const Node& node, const Scope& scope, const Frame& frame);
  void poll();

  const Recipe& recipe_;
  std::vector<std::filesystem::path> recipes_;
  Watch& watch_;
  std::atomic<float> fraction_ = 0;
};

}  // namespace kiln::impl
