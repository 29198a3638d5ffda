#include <fmt/core.h>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

constexpr std::string_view commented_recipe = R"(// A post.
{
  "version": 1,
  "parameters": {
    "h": 2 /* metres */
  },
  "nodes": {
    // The "shaft", with a } in its comment.
    "shaft": {"step": "box", "size": [1, "h", 1]},
    "lifted": {"step": "transform", "translate": [0, 1, 0]}, // Off the ground.
    "cap": {"step": "sphere"},
    "both": {
      "step": "merge",
      "inputs": ["lifted", "cap"] // In this order.
    }
  }
}
)";

std::string names_cooked(Graph& graph, const std::string& node = "") {
  std::string names;
  for (const NodeTime& each : graph.cook({.node = node}).nodes)
    names += each.was_cooked ? each.name + ' ' : "";
  return names;
}

double volume_at(Graph& graph, const std::string& node = "") {
  return summarise(graph.cook({.node = node}).detail).volume;
}

}  // namespace

TEST_CASE("edits change only their own part of a recipe's text") {
  Graph graph = Graph::from_text(commented_recipe);
  CHECK(graph.text() == commented_recipe);
  graph.set("h", 3);
  graph.add_parameter("r", 0.25);
  graph.set_option("cap", "radius", "r");
  graph.set_option("both", "new-group", "a \"b\"");
  graph.reset_option("shaft", "size");
  graph.remove("lifted");
  graph.add({"smooth", "normals", {}, {{"cusp", 20}}});
  CHECK(graph.text() == R"(// A post.
{
  "version": 1,
  "parameters": {
    "h": 3, /* metres */
    "r": 0.25
  },
  "nodes": {
    // The "shaft", with a } in its comment.
    "shaft": {"step": "box"},
    // Off the ground.
    "cap": {"step": "sphere", "radius": "r"},
    "both": {
      "step": "merge",
      "inputs": ["shaft", "cap"], // In this order.
      "new-group": "a \"b\""
    },
    "smooth": {"step": "normals", "cusp": 20}
  }
}
)");
  const TempFolder folder;
  graph.save(folder / "r.json");
  CHECK((contents(Graph(folder / "r.json").cook().detail) == contents(graph.cook().detail)));
}

TEST_CASE("a recipe can be built from nothing, loops too") {
  Graph graph = Graph::from_text();
  CHECK(fails_with(ErrorCode::bad_file, [&] { graph.cook(); }));
  graph.add_parameter("n", 3);
  graph.add({"brick", "box", {}, {{"size", Vec3(1, 0.1F, 10)}}});
  graph.add({"pile", "repeat", {}, {{"count", "n"}}});
  CHECK(volume_at(graph) == Approx(1));
  graph.add({"pile/wide", "transform", {}, {{"scale", std::vector{2.0, 1.0, 1.0}}}});
  graph.add({"pile/more", "merge", {"wide", "brick"}});
  CHECK(volume_at(graph) == Approx(15));
  CHECK(volume_at(graph, "pile/wide") == Approx(14));
  CHECK(volume_at(graph, "pile/input") == Approx(7));
  CHECK(contains(graph.text(), R"("size": [1, 0.1, 10])"));

  const std::vector<RecipeNode> nodes = graph.nodes();
  REQUIRE(nodes.size() == 4);
  CHECK(nodes[1].options.at(0).second.json() == "\"n\"");
  CHECK(nodes[2].name == "pile/wide");
  CHECK(nodes[2].inputs == std::vector<std::string>{"input"});
  graph.set_output("pile/wide");
  CHECK(volume_at(graph) == Approx(8));
  graph.remove("pile");
  CHECK(volume_at(graph) == Approx(1));
}

TEST_CASE("an edit cooks only what it reaches, and any node can be asked for") {
  Graph graph = Graph::from_text(commented_recipe);
  CHECK(names_cooked(graph, "lifted") == "shaft lifted ");
  CHECK(names_cooked(graph) == "cap both ");
  graph.set_option("cap", "note", "Nothing that cooks.");
  CHECK(names_cooked(graph).empty());
  graph.rewire("both", {"cap", "shaft", "lifted"});
  CHECK(names_cooked(graph) == "both ");

  // A node that was cooked by itself must still outdate those that were made from its old result.
  graph.set("h", 5);
  CHECK(volume_at(graph, "shaft") == Approx(5));
  CHECK(names_cooked(graph) == "lifted both ");
}

TEST_CASE("a Graph takes Details as inputs") {
  Graph graph = Graph::from_text(R"({"version": 1, "nodes": {"land": {"step": "input"},
    "grown": {"step": "transform", "scale": 2}, "rock": {"step": "box"}, "both": {"step": "merge", "inputs": ["grown", "rock"]}}})");
  CHECK(contains(error_of([&] { graph.cook(); }).value().what(), "node 'land': it is an input"));
  graph.set_input("land", box());
  CHECK(volume_at(graph) == Approx(9));
  graph.set_input("rock", box({.size = {1, 2, 3}}));
  CHECK(names_cooked(graph) == "both ");
  graph.set_option("grown", "scale", 1);
  CHECK(volume_at(graph) == Approx(7));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.set_input("grown", box()); }));
}

TEST_CASE("a wrong edit names its cause and changes nothing") {
  using Edit = void (*)(Graph&);
  const auto [edit, message] = GENERATE(table<Edit, std::string>(
      {{[](Graph& graph) { graph.rewire("lifted", {"both"}); }, "cycle"},
       {[](Graph& graph) {
          graph.rewire("lifted", {"shaft", "cap"});
        },
        "must be 1, not 2"},
       {[](Graph& graph) { graph.remove("cap"); }, "node 'both' needs node 'cap'"},
       {[](Graph& graph) { graph.remove("cop"); }, "did you mean 'cap'"},
       {[](Graph& graph) {
          graph.add({"cap", "box"});
        },
        "already"},
       {[](Graph& graph) {
          graph.add({"cap/x", "box"});
        },
        "not a loop"},
       {[](Graph& graph) {
          graph.add({"x", "group"});
        },
        "it needs 'name'"},
       {[](Graph& graph) {
          graph.add({"\xFF", "box"});
        },
        "not UTF-8"},
       {[](Graph& graph) { graph.set_option("cap", "radius", -1); }, "above 0"},
       {[](Graph& graph) { graph.set_option("cap", "radios", 1); }, "did you mean 'radius'"},
       {[](Graph& graph) { graph.set_option("cap", "step", "box"); }, "not an option"},
       {[](Graph& graph) {
          graph.set_option("cap", "rows", RecipeValue::from_json("3, \"columns\": 3"));
        },
        "expected end"},
       {[](Graph& graph) { graph.add_parameter("w", "unknown"); }, "no parameter 'unknown'"}}));
  Graph graph = Graph::from_text(commented_recipe);
  graph.cook();
  const std::optional<Error> error = error_of([&, own = edit] { own(graph); });
  REQUIRE(error);
  INFO(error->what());
  CHECK(contains(error->what(), message));
  CHECK((error->code() == ErrorCode::invalid_argument || error->code() == ErrorCode::not_found));
  CHECK(graph.text() == commented_recipe);
  CHECK(names_cooked(graph).empty());
}

TEST_CASE("after random edits, a Graph cooks as its text does afresh, and keeps every comment") {
  const std::uint32_t seed = GENERATE(range(0U, 8U));
  Random random(seed);
  std::string text(commented_recipe);
  if (seed % 2 == 1) {
    // As Notepad saves it.
    for (std::size_t at = text.find('\n'); at < text.size(); at = text.find('\n', at + 2))
      text.insert(at, "\r");
    text.insert(0, "\xEF\xBB\xBF");
  }
  Graph graph = Graph::from_text(text);
  int accepted = 0;
  for (int edit = 0; edit < 40; ++edit) {
    const std::vector<RecipeNode> nodes = graph.nodes();
    const auto any = [&] { return nodes[random.below(nodes.size())].name; };
    const std::string name = fmt::format("n{}", edit);
    const std::string before = graph.text();
    const bool is_refused =
        error_of([&] {
          switch (random.below(7)) {
            case 0: return graph.add({name, "transform", {}, {{"translate", random.in_cube()}}});
            case 1: return graph.add({name, "merge", {any(), "shaft"}});
            case 2: return graph.rewire(any(), {any()});
            case 3: return graph.set_option(any(), "scale", random.between(1, 2));
            case 4: return graph.reset_option(any(), "translate");
            case 5: return graph.set_output(any());
            default:
              if (const std::string doomed = any(); doomed != "both" && doomed != "shaft")
                graph.remove(doomed);
          }
        }).has_value();
    INFO(graph.text());
    if (is_refused) REQUIRE(graph.text() == before);
    accepted += graph.text() != before ? 1 : 0;
    const std::vector<RecipeNode> now = graph.nodes();
    const CookOptions options{.node =
                                  random.below(2) == 0 ? "" : now[random.below(now.size())].name};
    REQUIRE((contents(graph.cook(options).detail) ==
             contents(Graph::from_text(graph.text()).cook(options).detail)));
  }
  CHECK(accepted > 15);
  for (const char* comment :
       {"// A post.", "/* metres */", "in its comment.", "// Off the ground.", "// In this order."})
    CHECK(contains(graph.text(), comment));
  if (seed % 2 == 1)
    CHECK(std::ranges::count(graph.text(), '\r') == std::ranges::count(graph.text(), '\n'));
}

TEST_CASE("a cook node is kept until a file that it read changes, however deep") {
  const TempFolder folder;
  save(box(), folder / "part0.obj");
  folder.write("inner.json",
               R"({"version": 1, "parameters": {"s": 1}, "nodes": {"a": {"step": "box"},
    "b": {"step": "repeat", "count": 1, "nodes": {"l": {"step": "load", "file": "part{iteration}.obj"}}}, "c": {"step": "transform", "scale": "s"}}})");
  Graph graph(folder.write("outer.json", R"({"version": 1, "parameters": {"k": 1, "m": 1},
    "nodes": {"sub": {"step": "cook", "file": "inner.json", "set": "s={k}"}, "moved": {"step": "transform", "scale": "m"}}})"));
  CHECK(names_cooked(graph) == "sub moved ");
  graph.set("m", 2);
  CHECK(names_cooked(graph) == "moved ");
  graph.set("k", 2);
  CHECK(names_cooked(graph) == "sub moved ");
  save(box({.size = {1, 1, 0.125F}}), folder / "part0.obj");
  CHECK(volume_at(graph) == Approx(8));
  CHECK(names_cooked(graph).empty());
  folder.write("inner.json",
               R"({"version": 1, "parameters": {"s": 1}, "nodes": {"a": {"step": "box"}}})");
  CHECK(volume_at(graph) == Approx(8));
  CHECK(summarise(graph.cook().detail).bounds.sizes() == Vec3(2, 2, 2));
}

TEST_CASE("an edit cannot make a name in a loop mean another node") {
  Graph graph =
      Graph::from_text(R"({"version": 1, "nodes": {"a": {"step": "box"}, "b": {"step": "transform"},
      "l": {"step": "repeat", "count": 1, "nodes": {"a": {"step": "reverse"}, "u": {"step": "reverse", "input": "b"}}}}})");
  const std::string before = graph.text();
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.remove("b"); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { graph.add({"l/b", "reverse"}); }));
  CHECK(graph.text() == before);
}

TEST_CASE("comments inside a list outlast edits to it, and floats are written as they were typed") {
  Graph graph = Graph::from_text(R"({"version": 1, "parameters": {"c": [1, 2, // green
      3]}, "nodes": {"a": {"step": "box"}, "m": {"step": "merge", "inputs": ["a", // base
      "a" /* lid */]}}})");
  graph.set("c", Vec3(0.1F, 0.2F, 0.3F));
  CHECK(contains(graph.text(), "[0.1, 0.2, // green\n"));
  for (const std::size_t count : {3, 1}) {
    graph.rewire("m", std::vector<std::string>(count, "a"));
    CHECK(graph.cook().detail.point_count() == 8 * count);
    CHECK((contains(graph.text(), "// base") && contains(graph.text(), "/* lid */")));
  }
}

TEST_CASE("a node cooks again when a file that its model names has changed") {
  const TempFolder folder;
  save(box(), folder / "a.gltf");
  save(box({.size = Vec3::Constant(9)}), folder / "b.gltf");
  Graph graph = Graph::from_text(
      R"({"version": 1, "nodes": {"a": {"step": "load", "file": "a.gltf"}}})", {}, folder.path());
  graph.cook();
  CHECK_FALSE(graph.cook().nodes[0].was_cooked);
  fs::rename(folder / "b.bin", folder / "a.bin");
  fs::last_write_time(folder / "a.bin", fs::file_time_type::clock::now() + std::chrono::seconds(5));
  CHECK(summarise(graph.cook().detail).bounds.sizes().x() == 9);
}

TEST_CASE("what no model could make right is refused before anything runs") {
  const TempFolder folder;
  for (const std::string ending :
       {"bake-ao --occluder x.foo", "create-attribute --name q --value 1,2 --role colour",
        "bake-ao --attribute P.y", "paint --attribute P", "measure --name P",
        "copy --index-attribute P", "rename-attribute --name uv --to P", "connectivity --name P"}) {
    CAPTURE(ending);
    CHECK(run_kiln("box save first.obj " + ending, folder.path()).status == 2);
  }
  CHECK(folder.names().empty());
}

}  // namespace kiln::test
