#pragma once

#include <kiln/graph/registry.hpp>

#include "python/mesh.hpp"

namespace kiln::python {

/// Options by their names in the registry. One that may be given again is there again.
using Given =
    std::vector<std::pair<std::string, std::variant<double, std::string, std::vector<double>>>>;

Arguments arguments_of(const Step& step, const Given& given);

using Result = std::variant<double, std::vector<double>, std::string, Chosen>;

std::vector<Result> results_of(const Detail& detail, StepResults results);

}  // namespace kiln::python
