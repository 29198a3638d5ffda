// The rules of docs/architecture.md that can be read off the source.

#include <map>
#include <sstream>

#include <fmt/core.h>

#include "geo/attributes/standard.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

struct SourceLine {
  std::string file;  // From the root of the checkout.
  std::string text;  // Without any comment.
};

std::vector<SourceLine> lines_under(std::initializer_list<const char*> folders) {
  std::vector<SourceLine> lines;
  for (const char* folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(source_path(folder))) {
      if (!entry.is_regular_file() || !entry.path().string().ends_with("pp")) continue;
      const std::string file = entry.path().lexically_relative(source_path("")).string();
      std::istringstream text(read_bytes(entry.path()));
      for (std::string line; std::getline(text, line);)
        lines.push_back({file, line.substr(0, line.find("//"))});
    }
  }
  REQUIRE(lines.size() > 1000);
  return lines;
}

/// The lines that have any of some words, but for those in the files that may.
std::string lines_with(std::initializer_list<const char*> folders,
                       const std::vector<std::string>& words,
                       std::initializer_list<std::string_view> allowed = {}) {
  std::string found;
  for (const SourceLine& line : lines_under(folders)) {
    const auto is_here = [&](const std::string& word) { return contains(line.text, word); };
    const auto is_this_file = [&](std::string_view part) { return contains(line.file, part); };
    if (std::ranges::any_of(words, is_here) && std::ranges::none_of(allowed, is_this_file))
      found += line.file + ": " + line.text + '\n';
  }
  return found;
}

void check_no_lines(const std::string& lines) {
  INFO(lines);
  CHECK(lines.empty());
}

}  // namespace

TEST_CASE("a module includes only modules in the rows above its own") {
  const std::map<std::string, int> rows{
      {"base", 0},   {"spatial", 1}, {"geo", 2},    {"snapshot", 3}, {"cards", 4}, {"collide", 4},
      {"shapes", 4}, {"ops", 5},     {"render", 5}, {"ray", 5},      {"uv", 6},    {"solid", 6},
      {"vex", 6},    {"bake", 7},    {"io", 7},     {"graph", 8},    {"capi", 9},  {"python", 9}};
  const auto module_of = [](std::string path) {
    for (const std::string_view root : {"src/", "include/", "kiln/"}) {
      if (path.starts_with(root)) path.erase(0, root.size());
    }
    return path.find('/') == std::string::npos ? "" : path.substr(0, path.find('/'));
  };
  int includes = 0;
  for (const auto& [file, text] : lines_under({"src", "include"})) {
    if (!text.starts_with("#include \"") && !text.starts_with("#include <kiln/")) continue;
    const std::string user = module_of(file);
    const std::string used = module_of(text.substr(10));
    if (user.empty() || used.empty()) continue;  // Such as kiln.hpp and export.h.
    CAPTURE(file, text);
    CHECK((used == user || rows.at(used) < rows.at(user)));
    ++includes;
  }
  CHECK(includes > 100);
}

TEST_CASE("no using-directive can leak into the next file of a joined folder") {
  for (const auto& [file, text] : lines_under({"src", "include", "tests", "tools", "bench"})) {
    if (text.starts_with("using namespace")) FAIL_CHECK(file << ": " << text);
  }
}

TEST_CASE("no two headers define one type, which the linker would not report") {
  std::map<std::string, std::string> files;
  std::string space;
  for (const auto& [file, text] : lines_under({"src", "include"})) {
    std::istringstream words(text);
    std::string keyword;
    std::string name;
    words >> keyword >> name;
    if (!file.ends_with(".hpp") || !text.starts_with(keyword) || !contains(text, "{")) continue;
    if (keyword == "namespace") space = name;
    if ((keyword != "struct" && keyword != "class") || name == "KILN_API") continue;
    CHECK(files.try_emplace(fmt::format("{}::{}", space, name), file).first->second == file);
  }
  CHECK(files.size() > 300);
}

TEST_CASE("what only one compiler or system has is behind one header") {
  check_no_lines(lines_with({"src", "include"},
                            {"__attribute__", "[[gnu::", "__builtin", "__restrict", "__int128",
                             "#pragma GCC", "<sys/", "<unistd.h>"},
                            {"base/platform.hpp"}));
}

TEST_CASE("standard attributes are spelled in one place") {
  std::vector<std::string> quoted;
  for (const std::string name : {"P", "N", "Cd", "Alpha", "crease", "pscale", "orient", "Pw",
                                 "sort_order", "sort_group", "collision_group", "alpha_cutoff"})
    quoted.push_back('"' + name + '"');
  std::istringstream found(lines_with({"src"}, quoted, {"attributes/standard.hpp"}));
  // In the description of an option, N is how the help writes a count.
  for (std::string line; std::getline(found, line);) {
    if (!contains(line, "list.add(") || !contains(line, R"(", "N",)")) FAIL_CHECK(line);
  }
}

TEST_CASE("no modelling operator carries or repairs attributes itself") {
  check_no_lines(lines_with(
      {"src/ops/arrange", "src/ops/model", "src/ops/hard_surface", "src/ops/topology",
       "src/ops/collision"},
      {".attributes", "standard::uv", "standard::colour", "standard::tangent", "output_rows<Vec"},
      {"resample.cpp"}));  // It writes directions, when asked to.
  check_no_lines(lines_with({"src"}, {"refresh_normals(", "refresh_tangents("},
                            {"ops/upkeep/", "surface/normals.", "surface/tangents."}));
}

TEST_CASE("the manual lists every standard attribute") {
  const std::string page = read_bytes(source_path("docs/attributes.md"));
  for (const impl::StandardAttribute& each : impl::standard_attributes()) {
    CAPTURE(each.name);
    CHECK(contains(page, '`' + std::string(each.name) + '`'));
  }
}

}  // namespace kiln::test
