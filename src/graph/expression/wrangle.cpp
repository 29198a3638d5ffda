#include <bitset>
#include <deque>

#include <kiln/graph/wrangle.hpp>

#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/select/queries.hpp"
#include "graph/expression/expression.hpp"
#include "ops/surface/normals.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln {
namespace impl {
namespace {

/// An attribute, a temporary or a constant. Its values are consecutive cells of a thread's memory.
struct Variable {
  std::string name;
  int size;
  std::size_t first_cell;
  std::optional<Attribute> attribute;
  bool is_constant = false;
  int assignments = 0;
  std::bitset<16> assigned_components{};
  std::byte* output = nullptr;  // Set if it is an attribute that is assigned to.
};

struct Statement {
  std::string_view target_text;
  std::string_view value_text;
  std::size_t first_cell;
  int size;
  bool is_whole_number = false;
  char operation;  // The sign before the '=', or 0.
  /// A tuple that is named whole stands for each of its components in turn, through a spare cell.
  std::vector<std::pair<std::size_t, const Variable*>> tuples;
  std::map<std::string_view, std::size_t> cells;
  Variable* target = nullptr;
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n@"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// The parts of a statement such as "let a += 1", as views into the code.
struct Assignment {
  std::string_view keyword;  // "let", "int" or nothing.
  std::string_view target;
  char operation;  // The sign before the '=', or 0.
  std::string_view value;
};

Assignment split_assignment(std::string_view code, std::string_view text) {
  const auto refuse = [&](std::string_view part, std::string_view reason) {
    fail_at(code, part.data() - code.data(), reason);
  };
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || sign == 0)
    refuse(trimmed(text), "expected an assignment such as 'P.y = 1'");
  const bool is_compound = std::string_view("+-*/").find(text[sign - 1]) != std::string_view::npos;
  const std::string_view left = trimmed(text.substr(0, sign - (is_compound ? 1 : 0)));
  const bool has_keyword = left.starts_with("let ") || left.starts_with("int ");
  const std::string_view keyword = left.substr(0, has_keyword ? 3 : 0);
  const std::string_view target = trimmed(left.substr(keyword.size()));
  const std::string_view name = split_component(target).attribute;
  if (variables_in(target) != std::vector{target} || name.find('.') < name.size())
    refuse(target, "expected a name to assign to");
  return {keyword, target, is_compound ? text[sign - 1] : '\0', text.substr(sign + 1)};
}

std::vector<Assignment> split_code(std::string_view code) {
  std::vector<Assignment> assignments;
  for (std::size_t begin = 0; begin < code.size();) {
    const std::string_view text = code.substr(begin, code.find_first_of(";\n", begin) - begin);
    if (!trimmed(text).empty()) assignments.push_back(split_assignment(code, text));
    begin += text.size() + 1;
  }
  if (assignments.empty()) fail(ErrorCode::invalid_argument, "the code has no assignment");
  return assignments;
}

/// Throws for any fault that does not depend on which attributes there are.
void check_syntax(std::string_view code) {
  double any_value = 0;
  for (const Assignment& each : split_code(code))
    static_cast<void>(Expression(code, each.value, [&](std::string_view) { return &any_value; }));
}

/// Code that has been checked against a Store. It writes to copies of the attributes.
class Program {
 public:
  Program(const Store& store, const WrangleOptions& options)
      : store_(store), table_(store.table(options.domain)), options_(options), code_(options.code) {
    cells_ = {0, static_cast<double>(table_.live)};
    for (const Assignment& assignment : split_code(code_)) add_statement(assignment);
    std::vector<Statement> varying;
    for (Statement& statement : statements_) {
      if (!fold(statement)) varying.push_back(std::move(statement));
    }
    statements_ = std::move(varying);
  }

  void run(std::span<const std::uint32_t> slots) const {
    std::vector<double> cells = cells_;
    std::vector<Expression> expressions;
    expressions.reserve(statements_.size());
    for (const Statement& statement : statements_) expressions.push_back(compile(statement, cells));
    for (const std::uint32_t slot : slots) {
      cells[index_cell] = slot;
      for (const Variable& each : variables_) {
        for (int i = 0; i < each.size && !each.is_constant; ++i)
          cells[each.first_cell + i] = each.attribute ? read_number(*each.attribute, slot, i) : 0;
      }
      for (std::size_t i = 0; i < statements_.size(); ++i)
        execute(statements_[i], expressions[i], cells);
      for (const Variable& each : variables_) {
        for (int i = 0; i < each.size && each.output; ++i)
          write_number(each.attribute->info.type, each.output, slot, i, cells[each.first_cell + i]);
      }
    }
  }

  bool assigns(std::string_view name) const {
    return std::ranges::any_of(
        variables_, [&](const Variable& each) { return each.output && each.name == name; });
  }

  void commit(Store& store, const Selected& elements) {
    for (Variable& each : variables_) {
      if (!each.output) continue;
      const Attribute* old = table_.find(each.name) ? nullptr : store.find(each.name);
      if (old && goes_to_corners(old->info)) {
        write_to_corners(store, each, elements);
      } else {
        store.table(table_.domain).put(std::move(*each.attribute));
      }
    }
  }

 private:
  static constexpr std::size_t index_cell = 0;
  static constexpr std::size_t count_cell = 1;

  [[noreturn]] void refuse(std::string_view part, std::string_view reason) const {
    fail_at(code_, part.data() - code_.data(), reason);
  }

  /// Colours and normals move to vertices wherever they gain a seam, and code for points still sets
  /// them there.
  bool goes_to_corners(const AttributeInfo& info) const {
    return table_.domain == Domain::point && info.domain == Domain::vertex &&
           merging_of(info) == Merging::seam && info.role != Role::texcoord;
  }

  static void write_to_corners(Store& store, const Variable& variable, const Selected& points) {
    Attribute& target = store.vertices.at(variable.name);
    std::byte* rows = store.vertices.edit(target, 0, store.vertices.slots);
    store.vertices.parallel_for_each([&](std::uint32_t vertex) {
      const std::uint32_t point = store.vertex_points[vertex];
      for (int i = 0; i < variable.size && points.contains(point); ++i) {
        if (variable.assigned_components[i])
          write_number(target.info.type, rows, vertex, i,
                       read_number(*variable.attribute, point, i));
      }
    });
  }

  Variable& add_variable(std::string_view name, int size, std::optional<Attribute> attribute = {}) {
    variables_.push_back({std::string(name), size, cells_.size(), std::move(attribute)});
    cells_.resize(cells_.size() + size);
    return variables_.back();
  }

  /// Temporaries, then attributes, then constants.
  Variable* find_variable(std::string_view name) {
    for (Variable& each : variables_) {
      if (each.name == name) return &each;
    }
    if (store_.find(name) || (name == standard::normal && table_.domain == Domain::primitive)) {
      Attribute attribute = seen_from(store_, table_.domain, name);
      if (attribute.info.type.storage == Storage::string)
        refuse(name, fmt::format("'{}' is {}, not a number", name,
                                 attribute.info.type.is_array() ? "an array" : "text"));
      const int size = attribute.info.type.size;
      return &add_variable(name, size, std::move(attribute));
    }
    if (name == standard::normal && table_.domain == Domain::point)
      return &add_variable(name, 3, smooth_normals(store_));
    const auto& constants = options_.constants;
    std::vector<double> values;
    if (const auto found = constants.find(name); found != constants.end())
      values.push_back(found->second);
    while (values.size() < 16 && constants.contains(fmt::format("{}.{}", name, values.size()))) {
      values.push_back(constants.at(fmt::format("{}.{}", name, values.size())));
    }
    if (values.empty()) return nullptr;
    Variable& constant = add_variable(name, static_cast<int>(values.size()));
    constant.is_constant = true;
    std::ranges::copy(values, &cells_[constant.first_cell]);
    return &constant;
  }

  std::size_t cell_for(std::string_view word, Statement& statement) {
    const auto [name, component] = split_component(word);
    const Variable* variable = find_variable(name);
    if (!variable) {
      constexpr std::array own_numbers{"ptnum", "vtxnum", "primnum", "index"};
      if (word == "index" || word == own_numbers.at(static_cast<std::size_t>(table_.domain)))
        return index_cell;
      if (word == "count") return count_cell;
      refuse(word, fmt::format("'{}' is not an attribute or a variable", excerpt(name)));
    }
    if (component >= variable->size)
      refuse(word, fmt::format("'{}' has only {} components", name, variable->size));
    if (component >= 0 || variable->size == 1) return variable->first_cell + std::max(component, 0);
    statement.tuples.emplace_back(cells_.size(), variable);
    cells_.push_back(0);
    return cells_.size() - 1;
  }

  Variable& target_variable(std::string_view name, std::string_view keyword, int size) {
    if (keyword == "let") {
      if (store_.find(name)) refuse(name, fmt::format("'{}' is already an attribute", name));
      Variable* known = find_variable(name);
      return known && !known->is_constant ? *known : add_variable(name, size);
    }
    Variable* variable = find_variable(name);
    if (variable && variable->is_constant)
      refuse(name, fmt::format("'{}' is a parameter, and cannot be assigned to", name));
    if (const Attribute* elsewhere = store_.find(name);
        elsewhere && !table_.find(name) && !goes_to_corners(elsewhere->info)) {
      refuse(name, fmt::format("'{0}' is a {1} attribute; promote it, or use the {1} domain", name,
                               name_of(elsewhere->info.domain)));
    }
    if (!variable) {
      Attribute added(table_.domain, name,
                      {keyword == "int" ? Storage::int32 : Storage::float32, size});
      added.values.own(table_.capacity, 0);
      added.reset(0, table_.slots);
      variable = &add_variable(name, size, std::move(added));
    }
    if (variable->attribute) variable->output = table_.edit(*variable->attribute, 0, table_.slots);
    return *variable;
  }

  void add_statement(const Assignment& assignment) {
    const std::string_view keyword = assignment.keyword;
    const std::string_view target = assignment.target;
    const auto [name, component] = split_component(target);
    Statement statement{
        .target_text = target, .value_text = assignment.value, .operation = assignment.operation};

    for (const std::string_view word : variables_in(statement.value_text)) {
      if (!statement.cells.contains(word)) statement.cells[word] = cell_for(word, statement);
      const auto is_this = [&](const auto& tuple) { return tuple.first == statement.cells[word]; };
      if (std::ranges::any_of(statement.tuples, is_this))
        check_whole_tuple(code_, statement.value_text, word);
    }
    std::vector<double> trial = cells_;
    const auto results = static_cast<int>(compile(statement, trial).evaluate().size());
    const int given = statement.tuples.empty() ? results : statement.tuples[0].second->size;
    const int size =
        component >= 0
            ? std::max({meaning_of(name).size, component + 1, 3 - (meaning_of(name).size == 2)})
        : given > 1 ? given
                    : meaning_of(name).size;
    if (size > 16) refuse(target, "a tuple has at most 16 components");
    Variable& variable =
        target_variable(name, keyword, keyword == "let" && component < 0 ? given : size);
    if (component >= variable.size)
      refuse(target, fmt::format("'{}' has only {} components", name, variable.size));
    statement.target = &variable;
    ++variable.assignments;
    statement.first_cell = variable.first_cell + std::max(component, 0);
    statement.is_whole_number =
        variable.attribute && !is_real(variable.attribute->info.type.storage);
    statement.size = component >= 0 ? 1 : variable.size;
    for (int i = 0; i < statement.size; ++i)
      variable.assigned_components.set(std::max(component, 0) + i);
    const auto fits = [&](const auto& tuple) {
      return tuple.second->size == statement.size && results == 1;
    };
    if ((results != 1 && results != statement.size) ||
        !std::ranges::all_of(statement.tuples, fits)) {
      refuse(
          target,
          fmt::format(
              "'{}' takes {} at a time; name a component, as in P.x, to use one number of a tuple",
              target, statement.size));
    }
    statements_.push_back(std::move(statement));
  }

  /// Makes a constant of a temporary that is the same for every element.
  bool fold(const Statement& statement) {
    const auto is_fixed = [&](const auto& word_and_cell) {
      const Variable* variable = find_variable(split_component(word_and_cell.first).attribute);
      return variable ? variable->is_constant : word_and_cell.second == count_cell;
    };
    if (statement.target->attribute || statement.target->assignments > 1 || table_.live == 0 ||
        !std::ranges::all_of(statement.cells, is_fixed))
      return false;
    execute(statement, compile(statement, cells_), cells_);
    return statement.target->is_constant = true;
  }

  Expression compile(const Statement& statement, std::vector<double>& cells) const {
    return {code_, statement.value_text,
            [&](std::string_view word) { return &cells[statement.cells.at(word)]; }};
  }

  void execute(const Statement& statement, const Expression& expression,
               std::vector<double>& cells) const {
    std::array<double, 16> values;
    std::span<const double> results;
    for (int i = 0; i < statement.size; ++i) {
      for (const auto& [cell, tuple] : statement.tuples) cells[cell] = cells[tuple->first_cell + i];
      if (i == 0 || !statement.tuples.empty()) results = expression.evaluate();
      values[i] = results[results.size() > 1 ? i : 0];
    }
    for (int i = 0; i < statement.size; ++i) {
      double& cell = cells[statement.first_cell + i];
      switch (statement.operation) {
        case '+': cell += values[i]; break;
        case '-': cell -= values[i]; break;
        case '*': cell *= values[i]; break;
        case '/': cell /= values[i]; break;
        default: cell = values[i];
      }
      if (statement.is_whole_number) cell = std::trunc(cell);
      if (std::abs(cell) <= std::numeric_limits<float>::max()) continue;
      refuse(statement.target_text,
             fmt::format("{} {} gets a value that is too large or not a number",
                         name_of(table_.domain), cells[index_cell]));
    }
  }

  const Store& store_;
  const Table& table_;
  const WrangleOptions& options_;
  std::string_view code_;
  std::vector<double> cells_;
  std::deque<Variable> variables_;
  std::vector<Statement> statements_;
};

}  // namespace
}  // namespace impl

void WrangleOptions::describe(OptionList& list) {
  using namespace impl;
  list.add(code, "code", "CODE", "Assignments, with semicolons between them",
           {.is_required = true, .is_positional = true, .syntax = OptionSyntax::code});
  list.group(group, "Elements of the domain");
  list_domain(list, domain);
  list.rule([&] { check_syntax(code); });
}

void wrangle(Detail& detail, const WrangleOptions& options) {
  using namespace impl;
  check_options(options);
  Store& store = store_of(detail);
  const Selected elements(store, options.group, options.domain);
  Program program(store, options);
  Meter meter(options.progress, elements.size());
  parallel_chunks(elements.size(), 2 * default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    program.run(std::span(elements.slots()).subspan(begin, end - begin));
    meter.advance(end - begin);
  });
  meter.finish();
  program.commit(store, elements);
  if (program.assigns(standard::position))
    surface_changed(store, Change::moved, elements,
                    [&](std::string_view name) { return program.assigns(name); });
}

}  // namespace kiln
