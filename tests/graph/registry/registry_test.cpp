#include <regex>

#include <nlohmann/json.hpp>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

std::string message_of(const std::function<void()>& call) {
  const std::optional<Error> error = error_of(call);
  return error ? error->what() : "nothing was thrown";
}

enum class Side : std::uint8_t { left, right, both };

struct RaiseOptions {
  void describe(OptionList& list) {
    list.group(group, "Points");
    list.add(height, "height", "H", "How far", {.range = Range::above(0, 10)});
    list.add(steps, "steps", "X,Y", "A pair", {.range = Range::from(1), .spreads = true});
    list.choice(side, "side", {{"left", Side::left}, {"both", Side::both}}, "Which");
    list.add(tags, "tag", "TEXT", "Any", {.is_repeatable = true});
    list.flag(twice, "twice", "Again");
    list.require(!twice || height <= 5, "twice needs a height of at most 5");
  }

  Selection group;
  float height = 0.1F;
  Eigen::Vector2i steps{1, 2};
  Side side = Side::both;
  std::vector<std::string> tags;
  bool twice = false;
};

struct RaiseResult {
  StepResults results() const { return {{"tags", "How many", tags}}; }

  double tags = 0;
};

/// With "raise", which lifts the first input by the point count of each other one.
Registry host_registry() {
  Registry registry;
  registry.add<
      RaiseOptions>({.name = "raise", .summary = "Lifts.", .inputs = 3}, [](StepCall& call,
                                                                            const RaiseOptions&
                                                                                options) {
    const auto lift =
        static_cast<float>(100 * call.others[0].point_count() + call.others[1].point_count());
    transform(call.detail, {.group = options.group, .translate = {0, lift + options.height, 0}});
    return RaiseResult{static_cast<double>(options.tags.size())};
  });
  return registry;
}

}  // namespace

TEST_CASE("every option has help, and every step's defaults pass its own check") {
  for (const Step* step : Registry().steps()) {
    CAPTURE(step->name);
    CHECK(contains(step->example, step->name));
    for (const Option& option : step->options) CHECK_FALSE(option.help.empty());
    const bool has_required = std::ranges::any_of(
        step->options, [](const Option& option) { return option.terms.is_required; });
    const bool needs_one_of_two = step->name == "vex";
    CHECK(error_of([&] { Arguments(*step).check(); }).has_value() ==
          (has_required || needs_one_of_two));
  }
}

TEST_CASE("the reference of steps is current") {
  INFO("Run: build/release/bin/kiln help --markdown > docs/steps.md");
  CHECK((run_kiln("help --markdown", ".").output == read_bytes(source_path("docs/steps.md"))));
}

TEST_CASE("every operator in the public headers is a step") {
  // The manual's table has the names that differ.
  const std::string manual = read_bytes(source_path("docs/cpp.md"));
  const Registry registry;
  const std::regex declaration(R"(\n[A-Za-z][^\n(]* (\w+)\(Detail& \w+[,)])");
  int operators = 0;
  for (const char* module : {"ops", "bake", "cards", "graph"}) {
    for (const auto& entry : fs::directory_iterator(source_path("include/kiln") / module)) {
      const std::string text = read_bytes(entry.path());
      for (std::sregex_iterator match(text.begin(), text.end(), declaration), end; match != end;
           ++match) {
        std::string name = (*match)[1];
        if (name == "open_attribute") continue;  // It is internal.
        if (name == "add_instance") continue;    // It adds one element, as `add_point` does.
        std::smatch row;
        if (std::regex_search(manual, row, std::regex("`([a-z-]+)` \\| `" + name + "`")))
          name = row[1];
        std::ranges::replace(name, '_', '-');
        CAPTURE(name);
        CHECK(registry.find(name) != nullptr);
        ++operators;
      }
    }
  }
  CHECK(operators > 70);
}

TEST_CASE("C++ and the binder take and refuse the same values") {
  const Registry registry;
  const auto agree = [&](const char* step, const char* option, const char* text, bool is_good,
                         const std::function<void(Detail&)>& in_cpp) {
    CAPTURE(step, option, text);
    Detail mesh = box();
    CHECK(fails_with(ErrorCode::invalid_argument, [&] { in_cpp(mesh); }) == !is_good);
    CHECK(fails_with(ErrorCode::invalid_argument,
                     [&] { Arguments(registry.at(step)).set(option, text).check(); }) == !is_good);
  };
  agree("revolve", "segments", "2", false, [](Detail& mesh) { revolve(mesh, {.segments = 2}); });
  agree("revolve", "degrees", "0", false, [](Detail& mesh) { revolve(mesh, {.degrees = 0}); });
  agree("revolve", "axis", "0,0,0", false,
        [](Detail& mesh) { revolve(mesh, {.axis = Vec3::Zero()}); });
  agree("simplify", "ratio", "1e-4", true, [](Detail& mesh) { simplify(mesh, {.ratio = 1e-4F}); });
  agree("simplify", "ratio", "0", false, [](Detail& mesh) { simplify(mesh, {.ratio = 0}); });
  agree("sort", "domain", "vertex", false,
        [](Detail& mesh) { sort(mesh, {.domain = Domain::vertex}); });
  agree("connectivity", "domain", "detail", false,
        [](Detail& mesh) { connectivity(mesh, {.domain = Domain::detail}); });
  agree("connectivity", "domain", "point", true,
        [](Detail& mesh) { connectivity(mesh, {.domain = Domain::point}); });
  agree("noise", "seed", "4294967295", true,
        [](Detail& mesh) { noise(mesh, {.seed = 0xFFFFFFFF}); });
  agree("twist", "degrees", "nan", false,
        [](Detail& mesh) { twist(mesh, {.degrees = std::nanf("")}); });

  Detail mesh = box();
  CHECK(message_of([&] { bevel(mesh, {.segments = 65}); }) ==
        "segments must be a whole number from 1 to 64, not 65");
  // C++ has always taken colours past their range.
  assign_material(mesh, {.name = "glow", .colour = Vec3(2, -1, 0)});
  CHECK(mesh.materials().at("glow").colour.x() == 2);
}

TEST_CASE("a step's results name its elements, before and after the holes are closed") {
  const Registry registry;
  StepCall call{.detail = box()};
  registry.run(Arguments(registry.at("extrude")).set("group", "@N.y>0.5").set("distance", 2), call);
  const auto front = [&] { return std::get<Elements>(call.result("front").value).pattern(); };
  CHECK(front() == "6");
  call.compact();
  CHECK(
      to_json(call.results) ==
      R"({"front":{"domain":"primitive","count":1,"pattern":"5"},"sides":{"domain":"primitive","count":4,"pattern":"6-9"}})");
  for (const PointId point : select_points(call.detail, select_primitives(call.detail, front())))
    CHECK(call.detail.position(point).y() == 2.5F);
  CHECK(select_primitives(call.detail, Elements().pattern()).empty());
  CHECK(fails_with(ErrorCode::not_found, [&] { call.result("back"); }));
  CHECK(run_kiln("--results box split-points fuse", ".")
            .output.ends_with("{\"step\":\"fuse\",\"results\":{\"removed\":16}}\n"));
}

TEST_CASE("a host's step has help, checks and results, and works in nested recipes") {
  const Registry registry = host_registry();
  CHECK(Registry().find("raise") == nullptr);
  CHECK(contains(registry.help(), "raise               Lifts. 3 inputs."));
  CHECK(contains(registry.help("raise"), "(a number above 0 and at most 10; default 0.1)"));
  CHECK(contains(registry.markdown(), "| `--side left\\|both` | Which |  | both |"));
  const auto options = nlohmann::json::parse(registry.json()).back()["options"];
  CHECK(options[0]["syntax"] == "selection");
  CHECK(options[2]["default"] == "1,2");
  CHECK(options[2]["size"] == 2);

  const Step& step = registry.at("raise");
  CHECK(Arguments(step).set("steps", 3).value("steps")->numbers == std::vector{3.0, 3.0});
  CHECK(Arguments(step).value("side")->numbers[0] == 2);
  CHECK(contains(message_of([&] { Arguments(step).set("side", "right"); }), "one of left|both"));
  CHECK(contains(message_of([&] { Arguments(step).set("height", 1).set("height", 2); }),
                 "given twice"));
  CHECK(contains(message_of([&] { Arguments(step).set("height", 6).set_flag("twice").check(); }),
                 "at most 5"));
  CHECK(contains(message_of([] { check_options(RaiseOptions{.side = Side::right}); }),
                 "one of left, both"));
  StepCall too_few{.detail = box(), .others = {box()}};
  CHECK(contains(message_of([&] { registry.run(Arguments(step), too_few); }), "must be 3, not 2"));

  const TempFolder folder;
  const fs::path inner = folder.write(
      "inner.json",
      R"({"version": 1, "nodes": {"a": {"step": "box"}, "b": {"step": "line", "segments": 2},
    "c": {"step": "raise", "inputs": ["a", "b", "a"], "height": "1 / 2", "tag": ["x", "y"]}}})");
  CHECK(to_json(Graph(inner, registry).cook().results) == R"({"tags":2})");
  Graph outer =
      Graph::from_text(R"({"version": 1, "nodes": {"a": {"step": "cook", "file": "inner.json"}}})",
                       registry, folder.path());
  CHECK(summarise(outer.cook().detail).bounds.center().y() == 308.5F);
  CHECK(fails_with(ErrorCode::bad_file, [&] { Graph{inner}; }));
}

TEST_CASE("a step that is described wrongly is refused") {
  const auto run = [](StepCall&, const Arguments&) {};
  const Option count{.name = "count", .shape = {OptionKind::integer}, .default_text = "1.5"};
  const auto [step, message] = GENERATE_COPY(table<Step, std::string>(
      {{{.name = "box", .run = run, .is_built_in = true}, "already"},
       {{.name = "a b", .run = run}, "letters, digits"},
       {{.name = "repeat", .run = run}, "meaning of its own"},
       {{.name = "idle"}, "nothing to run"},
       {{.name = "a", .options = {{.name = "input"}}, .run = run}, "meaning of its own"},
       {{.name = "a", .options = {{.name = "x"}, {.name = "x"}}, .run = run}, "twice"},
       {{.name = "a", .options = {count}, .run = run}, "the default of 'count'"}}));
  CHECK(contains(message_of([&, &own = step] { Registry().add(own); }), message));
}

TEST_CASE("help --json is the registry") {
  const auto steps = nlohmann::json::parse(run_kiln("help --json", ".").output);
  REQUIRE(steps.size() == Registry().steps().size());
  const auto extrude = *std::find_if(steps.begin(), steps.end(),
                                     [](const auto& each) { return each["name"] == "extrude"; });
  CHECK(extrude["options"][1]["default"] == "0.1");
  CHECK(extrude["results"][0]["domain"] == "primitive");
}

TEST_CASE(
    "a host's step takes the place of a built-in one, and sees only parameters that it names") {
  Registry steps;
  std::size_t parameters = 9;
  const Step own{.name = "box", .inputs = 0, .run = [&](StepCall& call, const Arguments&) {
                   parameters = call.parameters.size();
                 }};
  steps.add(own);
  CHECK(steps.steps().size() == Registry().steps().size());
  CHECK(error_of([&] { steps.add(own); }));
  Graph graph = Graph::from_text(
      R"({"version": 1, "parameters": {"n": "2 + 3"}, "nodes": {"a": {"step": "box"}}})", steps);
  CHECK(graph.cook().detail.point_count() == 0);
  CHECK(parameters == 0);
  CHECK(graph.parameter("n").numbers == std::vector{5.0});
}

TEST_CASE("a description that no caller could honour is refused") {
  struct OnByDefault {
    void describe(OptionList& list) { list.flag(is_on, "on", ""); }
    bool is_on = true;
  };
  struct Unsigned {
    void describe(OptionList& list) {
      list.add(count, "count", "N", "", {.range = Range::from(-5)});
    }
    unsigned count = 0;
  };
  Registry steps;
  CHECK(error_of([&] { steps.add<OnByDefault>({.name = "a"}, [](StepCall&, OnByDefault&) {}); }));
  steps.add<Unsigned>({.name = "b"}, [](StepCall&, Unsigned&) {});
  CHECK(error_of([&] { Arguments(steps.at("b")).set("count", -1); }));
}

TEST_CASE("an edit inside a loop is checked, unless it depends on the round") {
  Graph graph = Graph::from_text(R"({"version": 1, "nodes": {"a": {"step": "box"},
      "loop": {"step": "repeat", "count": 1, "nodes": {"b": {"step": "subdivide"}}}}})");
  CHECK(error_of([&] { graph.set_option("loop/b", "levels", -1); }));
  graph.set_option("loop/b", "levels", "iteration + 2");
  CHECK(graph.cook().detail.primitive_count() == 96);
}

}  // namespace kiln::test
