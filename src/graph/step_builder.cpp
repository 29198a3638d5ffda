#include "graph/step_builder.hpp"

#include <sstream>

namespace kiln::impl {

void add_option(Step& step, Option option) {
  if (option.type == Option::Type::integer) {
    option.range.low = std::max<double>(option.range.low, std::numeric_limits<int>::min());
    if (option.range.high == Range::most) option.range.high = std::numeric_limits<int>::max();
  }
  if (option.type == Option::Type::choice && !option.default_text.empty()) {
    std::istringstream choices(option.placeholder);
    for (int i = std::stoi(option.default_text); i >= 0; --i)
      std::getline(choices, option.default_text, '|');
  }
  step.options.push_back(std::move(option));
}

}  // namespace kiln::impl
