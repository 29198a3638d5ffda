// Running steps, and steps that are written in Python.

#include "python/steps.hpp"

#include "graph/registry/step_json.hpp"

namespace kiln::python {
namespace {

/// Recipes copy and drop a step on any thread, where a Python object may not be touched.
std::shared_ptr<nb::callable> shared_between_threads(nb::callable body) {
  return {new nb::callable(std::move(body)), [](const nb::callable* own) {
            const nb::gil_scoped_acquire gil;
            delete own;
          }};
}

/// The body is given copies of the inputs, so one that raises has changed nothing.
void run_python_step(const nb::callable& body, StepCall& call, const Arguments& arguments) {
  std::vector<std::optional<std::pair<std::vector<double>, std::string>>> values;
  for (const Option& option : arguments.step().options) {
    const std::optional<OptionValue> value = arguments.value(option.name);
    values.push_back(value ? std::optional(std::pair(value->numbers, value->text)) : std::nullopt);
  }
  const nb::gil_scoped_acquire gil;
  nb::list inputs;
  if (arguments.step().inputs > 0) inputs.append(Mesh(call.detail));
  for (const Detail& other : call.others) inputs.append(Mesh(other));
  const nb::object output = body(inputs, values);
  call.detail = nb::cast<const Mesh&>(output).read();
}

void add_step(Registry& steps, const std::string& description, nb::callable body) {
  Step step = impl::step_from_json(description);
  step.run = [own = shared_between_threads(std::move(body))](StepCall& call,
                                                             const Arguments& arguments) {
    run_python_step(*own, call, arguments);
  };
  steps.add(std::move(step));
}

/// The Mesh is the first input, if the step has one, and gets the output. Returns the results, and
/// the text that the step wrote.
std::pair<std::vector<Result>, std::string> run_step(const Registry& steps, const std::string& name,
                                                     Mesh& mesh, const std::vector<Mesh*>& others,
                                                     const Given& given, const Callback& callback) {
  const Step& step = steps.at(name);
  const Arguments arguments = arguments_of(step, given);
  std::vector<Detail> further;
  further.reserve(others.size());
  for (const Mesh* other : others) further.push_back(other->read());

  std::pair<std::vector<Result>, std::string> outcome;
  Warnings warnings;
  const auto run_on = [&](Detail& detail) {
    StepCall call{.detail = std::move(detail), .others = std::move(further)};
    try {
      without_gil(callback, [&](const Progress& progress) {
        call.progress = progress;
        steps.run(arguments, call);
        if (!step.is_report) mesh.settle(call);
      });
    } catch (...) {
      detail = std::move(call.detail);
      throw;
    }
    detail = std::move(call.detail);
    outcome = {results_of(detail, std::move(call.results)), std::move(call.output)};
    warnings = std::move(call.warnings);
  };
  if (step.is_report) {  // With a copy, other threads may go on using the Mesh.
    Detail copy = mesh.read();
    run_on(copy);
  } else {
    mesh.change(std::ref(run_on));
  }
  warn(warnings);
  return outcome;
}

}  // namespace

Arguments arguments_of(const Step& step, const Given& given) {
  Arguments arguments(step);
  for (const auto& [name, value] : given) {
    if (const auto* number = std::get_if<double>(&value)) {
      arguments.set(name, *number);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      arguments.set(name, *text);
    } else {
      arguments.set_numbers(name, std::get<std::vector<double>>(value));
    }
  }
  return arguments;
}

std::vector<Result> results_of(const Detail& detail, StepResults results) {
  std::vector<Result> converted;
  converted.reserve(results.size());
  const auto add = [&]<class Value>(Value& value) {
    if constexpr (std::is_same_v<Value, Elements>) {
      converted.emplace_back(Chosen(detail, std::move(value)));
    } else {
      converted.emplace_back(std::move(value));
    }
  };
  for (StepResult& result : results) std::visit(add, result.value);
  return converted;
}

void bind_steps(nb::module_& module) {
  nb::class_<Registry>(module, "Registry")
      .def(nb::init<>())
      .def("json", &Registry::json)
      .def("add", add_step)
      .def("run", run_step, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace kiln::python
