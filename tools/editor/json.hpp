#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace kiln::editor {

using Json = nlohmann::ordered_json;

/// Names in models need not be UTF-8, so other bytes are replaced.
inline std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kiln::editor
