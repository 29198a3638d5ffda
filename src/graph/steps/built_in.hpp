#pragma once

// Kiln's own steps, a file for each section of the help. A step's options are described by its
// options struct, beside the operator. Here it gets its name, summary and example, and the
// function's signature tells the rest.

#include <kiln/graph/registry.hpp>

#include "base/options.hpp"
#include "graph/steps/results.hpp"

namespace kiln::impl {

/// Adds steps under one heading.
class Section {
 public:
  Section(Registry& registry, const char* title) : registry_(registry), title_(title) {}

  // The same Section, for steps that meet instances in one way. Without these they are unpacked.
  Section as_points() const { return meeting(WithInstances::as_points); }
  Section in_each_prototype() const { return meeting(WithInstances::each_prototype); }
  Section seeing_through() const { return meeting(WithInstances::seen_through); }

  /// A generator.
  template <class Options>
  void add(Step step, Detail (*make)(const Options&)) {
    step.inputs = 0;
    add_body<Options>(std::move(step),
                      [make](StepCall& call, const Options& given) { call.detail = make(given); });
  }
  /// An operator.
  template <class Result, class Options>
  void add(Step step, Result (*change)(Detail&, const Options&)) {
    add_body<Options>(std::move(step), [change](StepCall& call, const Options& given) {
      return change(call.detail, given);
    });
  }
  /// An operator with a second input.
  template <class Result, class Options>
  void add(Step step, Result (*combine)(Detail&, const Detail&, const Options&)) {
    step.inputs = 2;
    add_body<Options>(std::move(step), [combine](StepCall& call, const Options& given) {
      return combine(call.detail, call.others[0], given);
    });
  }
  /// A step that does more than call a function: it warns, say, or has options of its own.
  template <class Result, class Options>
  void add(Step step, Result (*body)(StepCall&, Options&)) {
    add_body<std::remove_const_t<Options>>(std::move(step), body);
  }

 private:
  Section meeting(WithInstances way) const {
    Section section = *this;
    section.way_ = way;
    return section;
  }

  template <class Result>
  struct Reported {
    StepResults results() const { return results_of(result); }
    Result result{};
  };

  template <class Options, class Body>
  void add_body(Step step, Body body) {
    using Result = std::invoke_result_t<Body, StepCall&, Options&>;
    step.section = title_;
    step.is_built_in = true;
    step.with_instances = way_;
    registry_.add<Options>(std::move(step), [body](StepCall& call, Options& given) {
      if constexpr (std::is_void_v<Result>) {
        body(call, given);
      } else {
        return Reported<Result>{body(call, given)};
      }
    });
  }

  Registry& registry_;
  const char* title_;
  WithInstances way_ = WithInstances::unpacked;
};

/// Throws `invalid_argument` unless each text is two parts with a sign between them.
std::vector<std::pair<std::string, std::string>> split_at_equals(
    const std::vector<std::string>& texts, const char* option, const char* form);

/// The further check of a step that has a camera.
void check_one_projection(const Arguments& given);

void add_built_in_steps(Registry& registry);

void add_file_steps(Section section);
void add_shape_steps(Section section);
void add_arrange_steps(Section section);
void add_model_steps(Section section);
void add_curve_steps(Section section);
void add_edge_steps(Section section);
void add_hard_surface_steps(Section section);
void add_attribute_steps(Section section);
void add_vex_step(Section section);
void add_surface_steps(Section section);
void add_solid_steps(Section section);
void add_uv_steps(Section section);
void add_bake_steps(Section section);
void add_transfer_steps(Section section);
void add_card_steps(Section section);
void add_collide_steps(Section section);

}  // namespace kiln::impl
