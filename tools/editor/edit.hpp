#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <kiln/graph/registry.hpp>

namespace kiln::editor {

struct EditOptions {
  void describe(OptionList& list);

  std::string file;
  std::optional<int> port;
  bool no_open = false;
  std::vector<std::string> allowed;
};

/// Serves the editor until `should_stop`. It prints the page's address. Throws `kiln::Error` if it
/// cannot start.
void edit(const EditOptions& options, const Registry& steps,
          const std::function<bool()>& should_stop);

}  // namespace kiln::editor
