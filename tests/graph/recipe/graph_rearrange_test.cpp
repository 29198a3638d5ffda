// What an editor asks of a Graph.

#include <mutex>
#include <set>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

constexpr std::string_view fork_recipe = R"({
  "version": 1,
  "parameters": {"n": {"value": 2, "range": [1, 9], "increment": 1}, "size": [1, 2]},
  "nodes": {
    "cube": {"step": "box"},  // The start.
    "grown": {"step": "transform", "scale": "n"},
    "loop": {"step": "repeat", "count": 1, "nodes": {
      "more": {"step": "merge", "inputs": ["input", "cube"]}
    }}
  }
})";

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  REQUIRE(contains(text, old));
  return text.replace(text.find(old), old.size(), with);
}

double volume_of(Graph& graph) {
  return summarise(graph.cook().detail).volume;
}

std::string node_at_fault(const std::function<void()>& call) {
  try {
    call();
  } catch (const NodeError& error) {
    return error.node();
  }
  return "none";
}

}  // namespace

TEST_CASE("a node that is put after another is spliced in") {
  Graph graph = Graph::from_text(fork_recipe);
  CHECK(volume_of(graph) == Approx(9));
  graph.insert_after("cube", {"wide", "transform", {}, {{"scale", Vec3(3, 1, 1)}}});
  CHECK(volume_of(graph) == Approx(27));
  CHECK(contains(graph.text(), R"(["input", "wide"])"));

  // A shape takes nothing, so nothing turns to it.
  graph.insert_after("wide", {"ball", "sphere"});
  graph.insert_after("loop", {"ring", "torus"});
  CHECK(volume_of(graph) == Approx(27));
  graph.insert_after("loop", {"half", "transform", {}, {{"scale", 0.5}}});
  CHECK(volume_of(graph) == Approx(27.0 / 8));
  graph.insert_after("loop/input", {"loop/none", "delete"});
  CHECK(volume_of(graph) == Approx(3.0 / 8));

  std::string outputs;
  for (const RecipeNode& node : graph.nodes()) outputs += node.is_output ? node.name + ' ' : "";
  CHECK(outputs == "loop/more half ");
  CHECK(fails_with(ErrorCode::invalid_argument, [&] {
    graph.insert_after("cube", {"loop/x", "reverse"});
  }));
}

TEST_CASE("renaming a node changes its name wherever that stands, and nothing else") {
  Graph graph = Graph::from_text(fork_recipe);
  graph.rename("cube", "a \"b\"");
  const std::string renamed = replaced(std::string(fork_recipe), "\"cube\":", R"("a \"b\"":)");
  CHECK(graph.text() == replaced(renamed, "\"cube\"", R"("a \"b\"")"));
  graph.rename("a \"b\"", "cube");
  for (const char* name : {"", "grown", "more", "input", "a/b"})
    CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.rename("cube", name); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.rename("loop/more", "cube"); }));
  CHECK(graph.text() == fork_recipe);
}

TEST_CASE("a bypassed node gives its first input") {
  Graph graph = Graph::from_text(fork_recipe);
  graph.set_bypassed("grown", true);
  CHECK(volume_of(graph) == Approx(2));
  CHECK(graph.nodes().at(1).is_bypassed);
  graph.set_bypassed("loop", true);
  CHECK(volume_of(graph) == Approx(1));
  graph.set_bypassed("cube", true);
  CHECK(graph.cook().detail.point_count() == 0);
  for (const char* node : {"cube", "grown", "loop"}) graph.set_bypassed(node, false);
  CHECK(graph.text() == fork_recipe);
}

TEST_CASE("a parameter's range is kept beside its value, and does not bind it") {
  Graph graph = Graph::from_text(fork_recipe);
  CHECK(graph.parameter_range("n").value_or(ParameterRange{}).high == 9);
  CHECK(!graph.parameter_range("size"));
  graph.set("n", 10);
  CHECK(graph.text() == replaced(std::string(fork_recipe), "\"value\": 2", "\"value\": 10"));
  graph.set_parameter("size", RecipeValue::from_json(R"(["n / 2",4])"));
  CHECK(graph.parameter("size").numbers == std::vector<double>{5, 4});
  CHECK(graph.parameter_source("size").json() == R"(["n / 2", 4])");
  CHECK(fails_with(ErrorCode::type_mismatch, [&] { graph.set_parameter("size", 1); }));

  graph.set_parameter_range("n", std::nullopt);
  graph.set_parameter_range("size", ParameterRange{0, 0.5});
  CHECK(contains(graph.text(), R"({"n": 10, "size": {"value": ["n / 2", 4], "range": [0, 0.5]}})"));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] {
    graph.set_parameter_range("n", ParameterRange{2, 1});
  }));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.remove_parameter("n"); }));
  graph.remove_parameter("size");
  CHECK(graph.parameters() == std::vector<std::string>{"n"});
}

TEST_CASE("another text keeps the results of the nodes that are the same") {
  Graph graph = Graph::from_text(fork_recipe);
  graph.cook();
  graph.set_text(replaced(std::string(fork_recipe), "\"count\": 1", "\"count\": 2"));
  for (const NodeTime& node : graph.cook().nodes) CHECK(node.was_cooked == (node.name == "loop"));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.set_text("{"); }));
  CHECK(volume_of(graph) == Approx(10));
}

TEST_CASE("lines of code stay on a line each") {
  const std::string before = R"({"version": 1, "nodes": {"v": {"step": "vex", "code": [
    "int a;",
    "int b;"]}}})";
  Graph graph = Graph::from_text(before);
  graph.set_option("v", "code", std::vector<std::string>{"int a;", "int c;", "int b;"});
  CHECK(graph.text() == replaced(before, "\"int b;\"", "\"int c;\",\n    \"int b;\""));
}

TEST_CASE("an error names the node that caused it") {
  Graph graph = Graph::from_text(fork_recipe);
  CHECK(node_at_fault([&] { graph.set_option("loop/more", "grope", 1); }) == "loop/more");
  graph.set_option("loop/more", "group", "absent");
  CHECK(node_at_fault([&] { graph.cook(); }) == "loop/more");
  graph.set("n", 1e39);
  CHECK(node_at_fault([&] { graph.cook(); }) == "grown");
}

TEST_CASE("a host hears of every file that a cook reads, and can forbid it") {
  const TempFolder folder;
  folder.write("m.obj",
               "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
  folder.write("m.mtl", "newmtl a\nmap_Kd m.png\n");
  save(Image{1, 1, {{255, 0, 0, 255}}}, folder / "m.png");
  folder.write("inner.json", R"({"version": 1, "nodes": {"a": {"step": "load", "file": "m.obj"},
    "b": {"step": "pack"}, "c": {"step": "sample-texture"}}})");
  const std::string outer =
      R"({"version": 1, "nodes": {"o": {"step": "cook", "file": "inner.json"}}})";

  std::mutex mutex;
  std::set<std::string> heard;
  Graph::from_text(outer, {}, folder.path()).cook({.check_file = [&](const fs::path& file) {
    const std::scoped_lock lock(mutex);
    heard.insert(file.filename().string());
  }});
  CHECK(heard == std::set<std::string>{"inner.json", "m.mtl", "m.obj", "m.png"});

  const auto forbid = [](const fs::path& file) {
    if (file.extension() == ".obj") throw Error(ErrorCode::io, "forbidden");
  };
  CHECK(node_at_fault([&] {
          Graph::from_text(outer, {}, folder.path()).cook({.check_file = forbid});
        }) == "o/a");
}

TEST_CASE("numbers of another kind are converted as a group is") {
  const Detail sheet = grid({.rows = 1, .columns = 3});
  Detail grouped = sheet;
  grouped.add_group(Domain::primitive, "ends");
  for (const int face : {0, 2}) grouped.set_in_group(grouped.primitive_at(face), "ends");
  CHECK(select_points(sheet, "primitives:0,2") == select_points(grouped, "ends"));
  CHECK(select_primitives(sheet, "points:0-1,4,5") == std::vector{sheet.primitive_at(0)});
  CHECK(select_primitives(sheet, "vertices:5 ^primitives:") == std::vector{sheet.primitive_at(1)});
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { select_points(sheet, "points:1,x"); }));
}

}  // namespace kiln::test
