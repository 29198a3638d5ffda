#include "graph/cook.hpp"

#include <algorithm>
#include <chrono>

#include <kiln/ops/arrange.hpp>
#include <kiln/ops/attributes.hpp>

#include "base/fail.hpp"
#include "geo/combine.hpp"
#include "geo/numbers.hpp"

namespace kiln::impl {
namespace {

const Detail& input_of(const Frame& frame, NodeLink link) {
  const Frame* owner = &frame;
  for (std::size_t level = 0; level < link.levels_out; ++level) owner = owner->outer;
  return owner->results[link.index]->detail;
}

void add_warnings(Warnings& to, const Warnings& from) {
  for (const std::string& warning : from) {
    if (std::ranges::count(to, warning) == 0) to.push_back(warning);
  }
}

void rethrow_first(const std::vector<std::exception_ptr>& failures) {
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// Primitives that agree on an attribute, or else connected ones, in order of their first. Without
/// primitives, each point is a piece.
std::vector<Selected> find_pieces(Detail detail, std::string attribute, Domain domain) {
  if (attribute.empty() && domain == Domain::primitive)
    connectivity(detail, {.name = attribute = " piece"});
  const Store& store = store_of(detail);
  const Selected all(all_of(store.table(domain)));
  if (!attribute.empty()) return split_by(seen_from(store, domain, attribute), all);
  std::vector<Selected> pieces;
  pieces.reserve(all.size());
  for (const std::uint32_t point : all) pieces.push_back(just(point));
  return pieces;
}

}  // namespace

void Cooker::poll() {
  if (!watch_.goes_on(fraction_)) throw Error(ErrorCode::cancelled, "cancelled");
}

void Cooker::cook(const std::vector<Node>& nodes, const std::vector<std::size_t>& order,
                  const Scope& scope, Frame& frame) {
  // Jobs are places in `order`.
  std::vector<std::atomic<std::size_t>> waiting(order.size());
  std::vector<std::vector<std::size_t>> users(nodes.size());
  std::vector<std::size_t> ready;
  for (std::size_t job = 0; job < order.size(); ++job) {
    if (frame.results[order[job]]) continue;
    for (const NodeLink& link : nodes[order[job]].needs) {
      if (link.levels_out > 0 || frame.results[link.index]) continue;
      users[link.index].push_back(job);
      ++waiting[job];
    }
    if (waiting[job] == 0) ready.push_back(job);
  }

  std::vector<std::exception_ptr> failures(order.size());
  std::atomic<std::size_t> done = 0;
  const auto run_job = [&](std::size_t job) {
    std::vector<std::size_t> freed;
    const Node& node = nodes[order[job]];
    try {
      frame.results[order[job]] =
          in_context(context_of(node), [&] { return cook_node(node, scope, frame); });
    } catch (...) {
      failures[job] = std::current_exception();
      return freed;
    }
    if (!frame.outer) fraction_ = static_cast<float>(++done) / static_cast<float>(order.size());
    for (const std::size_t user : users[order[job]]) {
      if (--waiting[user] == 0) freed.push_back(user);
    }
    return freed;
  };
  const std::function<void(std::vector<std::size_t>)> run_jobs =
      [&](std::vector<std::size_t> jobs) {
        while (jobs.size() == 1) jobs = run_job(jobs[0]);
        parallel_tasks(jobs.size(), [&](std::size_t i) { run_jobs({jobs[i]}); });
      };
  run_jobs(ready);
  rethrow_first(failures);
}

Cooked Cooker::cook_node(const Node& node, const Scope& scope, const Frame& frame) {
  poll();
  const auto start = std::chrono::steady_clock::now();
  Cooked cooked;
  // Else a thread that waits for this node's loops could take on another node, and both be late.
  isolated([&] {
    if (node.kind == Node::Kind::step) cooked = run_step(node, scope, frame);
    if (node.kind == Node::Kind::repeat) cooked = repeat(node, scope, frame);
    if (node.kind == Node::Kind::for_each) cooked = for_each_piece(node, scope, frame);
  });
  cooked.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return cooked;
}

Cooked Cooker::run_step(const Node& node, const Scope& scope, const Frame& frame) {
  const std::any options = recipe_.options_of(node, scope);
  Call call{.constants = constants_of(scope), .recipes = recipes_, .progress = [&](float) {
              return watch_.goes_on(fraction_);
            }};
  if (!node.inputs.empty()) call.detail = input_of(frame, node.inputs[0]);
  if (node.step->kind != Step::Kind::combiner) node.step->perform(call, options);
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    call.second = input_of(frame, node.inputs[i]);
    node.step->perform(call, options);
  }
  return {std::move(call.detail), std::move(call.warnings)};
}

Cooked Cooker::run_body(const Node& loop, const Detail& input, const Scope& scope,
                        const Frame& frame) {
  poll();
  Frame inside{&frame, std::vector<std::optional<Cooked>>(loop.body.size())};
  inside.results[0] = Cooked{input};
  cook(loop.body, cooking_order(loop.body, loop.body_output), scope, inside);
  Cooked cooked{inside.results[loop.body_output]->detail};
  for (const std::optional<Cooked>& result : inside.results) {
    if (result) add_warnings(cooked.warnings, result->warnings);
  }
  return cooked;
}

Cooked Cooker::repeat(const Node& node, Scope scope, const Frame& frame) {
  static const Option count_option{
      .name = "count", .type = Option::Type::integer, .range = {0, 1'000'000}};
  const auto count = static_cast<int>(
      count_option.accept(evaluate_numbers(node.settings["count"], scope)).numbers[0]);
  scope["iterations"] = {{1.0 * count}};
  Cooked cooked{input_of(frame, node.inputs[0])};
  for (int i = 0; i < count; ++i) {
    scope["iteration"] = {{1.0 * i}};
    Cooked next = in_context(fmt::format("iteration {}", i),
                             [&] { return run_body(node, cooked.detail, scope, frame); });
    cooked.detail = std::move(next.detail);
    add_warnings(cooked.warnings, next.warnings);
  }
  return cooked;
}

Cooked Cooker::for_each_piece(const Node& node, const Scope& scope, const Frame& frame) {
  const Detail& input = input_of(frame, node.inputs[0]);
  const Store& store = store_of(input);
  const Domain domain = input.primitive_count() > 0 ? Domain::primitive : Domain::point;
  const std::vector<Selected> pieces =
      find_pieces(input, node.settings.value("attribute", ""), domain);
  if (pieces.empty()) return {input};
  std::vector<Cooked> results(pieces.size());
  std::vector<std::exception_ptr> failures(pieces.size());
  parallel_tasks(pieces.size(), [&](std::size_t i) {
    try {
      const Selected& members = pieces[i];
      Detail piece;
      store_of(piece) = domain == Domain::point
                            ? extract(store, members, {})
                            : extract(store, points_of(store, members), members);
      Scope inside = scope;
      inside["piece"] = {{static_cast<double>(i)}};
      inside["pieces"] = {{static_cast<double>(pieces.size())}};
      results[i] = in_context(fmt::format("piece {}", i),
                              [&] { return run_body(node, piece, inside, frame); });
    } catch (...) {
      failures[i] = std::current_exception();
    }
  });
  rethrow_first(failures);
  Cooked cooked = std::move(results[0]);
  for (const Cooked& result : std::span(results).subspan(1)) {
    merge(cooked.detail, result.detail);
    add_warnings(cooked.warnings, result.warnings);
  }
  return cooked;
}

}  // namespace kiln::impl
