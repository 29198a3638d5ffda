// A step of the host's own, described once, and then used from the help, a recipe and C.
//
// With arguments, this program is the `kiln` command with one more step:
//
//     example_custom_step box sphere cone pile --gap 0.1 save totem.glb

#include <iostream>

#include <kiln/command_line.hpp>
#include <kiln/kiln.h>
#include <kiln/kiln.hpp>

namespace {

struct PileOptions {
  void describe(kiln::OptionList& list) {
    list.add(gap, "gap", "D", "Room between one model and the next",
             {.range = kiln::Range::from(0)});
  }

  float gap = 0;
};

struct PileResult {
  kiln::StepResults results() const { return {{"height", "Of the whole pile", height}}; }

  double height = 0;
};

PileResult pile(kiln::StepCall& call, const PileOptions& options) {
  kiln::Detail all = call.detail;  // A copy costs nothing, and a failure then changes nothing.
  for (kiln::Detail& next : call.others) {
    const float top = kiln::summarise(all).bounds.max().y() + options.gap;
    kiln::match_size(next, {.anchor = {0, -1, 0}, .at = {0, top, 0}});
    kiln::merge(all, next);
  }
  call.detail = all;
  return {kiln::summarise(all).bounds.sizes().y()};
}

kiln::Registry with_pile() {
  kiln::Registry steps;
  steps.add<PileOptions>({.name = "pile",
                          .summary = "Stands each model on top of the one before.",
                          .example = "box sphere cone pile --gap 0.1 save totem.glb",
                          .inputs = 3,
                          .takes_any_inputs = true},
                         pile);
  return steps;
}

void use_in_a_recipe(const kiln::Registry& steps) {
  kiln::Graph graph = kiln::Graph::from_text(R"({
    "version": 1,
    "nodes": {
      "base": {"step": "input"},  // The host gives this one.
      "ball": {"step": "sphere"},
      "totem": {"step": "pile", "inputs": ["base", "ball", "ball", "base"]}
    }
  })",
                                             steps);
  graph.set_input("base", kiln::box());
  graph.set_option("totem", "gap", 0.5);
  std::cout << "From a recipe: " << kiln::to_json(graph.cook().results) << '\n';
  std::cout << graph.text() << '\n';
}

/// Returns whether every call succeeded.
bool use_from_c(const kiln::Registry& steps) {
  kiln_handle lower = 0;
  kiln_handle upper = 0;
  const char* const gap = "gap=0.25";
  const bool has_run = kiln_add_steps(steps) == KILN_OK && kiln_detail_create(&lower) == KILN_OK &&
                       kiln_run(lower, "box", 0, nullptr, 0) == KILN_OK &&
                       kiln_detail_copy(lower, &upper) == KILN_OK &&
                       kiln_run(lower, "pile", upper, &gap, 1) == KILN_OK;
  std::cout << "From C: " << (has_run ? kiln_last_results() : kiln_last_error()) << '\n';
  return has_run && kiln_destroy(lower) == KILN_OK && kiln_destroy(upper) == KILN_OK;
}

}  // namespace

int main(int argc, char** argv) try {
  const kiln::Registry steps = with_pile();
  if (argc > 1) return kiln::run_command_line(argc, argv, steps);
  std::cout << steps.help("pile", "example_custom_step") << '\n';
  use_in_a_recipe(steps);
  return use_from_c(steps) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
