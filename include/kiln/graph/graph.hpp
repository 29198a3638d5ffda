#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <kiln/base/progress.hpp>
#include <kiln/geo/detail.hpp>
#include <kiln/io/files.hpp>

namespace kiln {

struct CookOptions {
  Progress progress{};
};

struct NodeTime {
  std::string name;
  bool was_cooked = false;  ///< False if its last result was still good.
  double seconds = 0;
};

struct CookResult {
  Detail detail;
  Warnings warnings;
  std::vector<NodeTime> nodes;  ///< Those that the output needs, each after its inputs.
};

/// A recipe (see docs/recipes.md) that stays alive and keeps each node's result. One thread at a
/// time may use it. Errors name the file and the node or parameter.
class Graph {
 public:
  /// Throws `io`, or `bad_file` for a cycle, an unknown name or a wrong type.
  explicit Graph(const std::filesystem::path& recipe);
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// In the order of the file.
  std::vector<std::string> parameters() const;

  /// Changes a parameter, which must keep its type. Text sets a text parameter, and is read as an
  /// expression for any other. Throws `not_found`, `type_mismatch` or `invalid_argument`.
  void set(std::string_view name, double value);
  void set(std::string_view name, const Vec3& value);
  void set(std::string_view name, std::string_view text);

  /// Cooks only the nodes that a changed parameter or file reaches, and independent ones in
  /// parallel. After a failure, the nodes that succeeded are kept.
  CookResult cook(const CookOptions& options = {});

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace kiln
