#pragma once

#include <filesystem>

namespace kiln::test {

std::filesystem::path source_path(const std::filesystem::path& relative);
/// Of the tool or an example, as this build made it.
std::filesystem::path program_path(const std::filesystem::path& name);

}  // namespace kiln::test
