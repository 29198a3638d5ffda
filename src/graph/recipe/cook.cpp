#include "graph/recipe/cook.hpp"

#include <algorithm>
#include <chrono>

#include <kiln/ops/arrange.hpp>
#include <kiln/ops/attributes.hpp>

#include "base/assert.hpp"
#include "base/fail.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/combine.hpp"
#include "geo/scene/instances.hpp"
#include "geo/scene/set_aside.hpp"
#include "io/file.hpp"

namespace kiln::impl {
namespace {

const Detail& input_of(const Frame& frame, NodeLink link) {
  const Frame* owner = &frame;
  for (std::size_t level = 0; level < link.levels_out; ++level) owner = owner->outer;
  return owner->results[link.index]->detail;
}

/// A result that nothing else needs is moved, so that a step can add to it without copying it.
Detail take_input(Frame& frame, NodeLink link) {
  const bool is_spare =
      link.levels_out == 0 && !frame.is_used_once.empty() && frame.is_used_once[link.index];
  if (is_spare) return std::move(frame.results[link.index]->detail);
  return input_of(frame, link);
}

/// For each node, whether it is needed just once by those in `order`.
std::vector<bool> find_used_once(const std::vector<Node>& nodes,
                                 const std::vector<std::size_t>& order) {
  std::vector<int> uses(nodes.size());
  for (const std::size_t user : order) {
    for (const NodeLink& link : nodes[user].needs) {
      if (link.levels_out == 0) ++uses[link.index];
    }
  }
  std::vector<bool> is_used_once(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) is_used_once[i] = uses[i] == 1;
  return is_used_once;
}

template <class T>
void add_new_ones(std::vector<T>& to, const std::vector<T>& from) {
  for (const T& each : from) {
    if (std::ranges::count(to, each) == 0) to.push_back(each);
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

FileStamp::FileStamp(std::filesystem::path file) : path(std::move(file)) {
  std::error_code ignored;  // A missing file has a stamp too, which changes when it appears.
  written = last_write_time(path, ignored);
  size = file_size(path, ignored);
}

void Cooked::add_notes(const Cooked& part) {
  add_new_ones(warnings, part.warnings);
  add_new_ones(files, part.files);
}

/// Each node that has to be cooked counts alike. With several at once, it is the furthest on.
void Cooker::advance_to(float nodes) {
  const float fraction =
      std::min(nodes / static_cast<float>(std::max<std::size_t>(jobs_, 1)), 1.0F);
  float known = fraction_;
  while (known < fraction && !fraction_.compare_exchange_weak(known, fraction)) {
  }
}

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
    if (!frame.outer) ++jobs_;
    for (const NodeLink& link : nodes[order[job]].needs) {
      if (link.levels_out > 0 || frame.results[link.index]) continue;
      users[link.index].push_back(job);
      ++waiting[job];
    }
    if (waiting[job] == 0) ready.push_back(job);
  }

  std::vector<std::exception_ptr> failures(order.size());

  const auto run_job = [&](std::size_t job) {
    std::vector<std::size_t> freed;
    const Node& node = nodes[order[job]];
    try {
      frame.results[order[job]] = cook_node(node, scope, frame);
    } catch (...) {
      failures[job] = std::current_exception();
      return freed;
    }
    if (!frame.outer) advance_to(static_cast<float>(++done_));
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

Cooked Cooker::cook_node(const Node& node, const Scope& scope, Frame& frame, NodePath inner) {
  poll();
  const auto start = std::chrono::steady_clock::now();
  const auto run = [&] {
    if (node.is_bypassed) {
      if (!inner.empty())
        fail(ErrorCode::invalid_argument, "it is bypassed, so the nodes in it have no result");
      return Cooked{node.inputs.empty() ? Detail() : take_input(frame, node.inputs[0])};
    }
    if (node.kind == Node::Kind::repeat) return repeat(node, scope, frame, inner);
    if (node.kind == Node::Kind::for_each) return for_each_piece(node, scope, frame, inner);
    KILN_ASSERT(node.kind == Node::Kind::step && inner.empty());  // Inputs have their results.
    return run_step(node, scope, frame);
  };
  Cooked cooked;
  // Else a thread that waits for this node's loops could take on another node, and both be late.
  isolated([&] { cooked = in_node(node, run); });
  cooked.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return cooked;
}

Cooked Cooker::run_step(const Node& node, const Scope& scope, Frame& frame) {
  const Arguments arguments = recipe_.arguments_of(node, scope);
  NodeContext context{context_.recipes, context_.check_file};
  const FileListener listener([&](const std::filesystem::path& file, FileUse use) {
    if (use != FileUse::read) return;
    if (context.check_file) context.check_file(file);
    context.files.emplace_back(file);
  });
  for (const Option& option : node.step->options) {
    if (option.shape.kind != OptionKind::path) continue;
    for (const OptionValue& path : arguments.given(option.name)) FileListener::tell(path.text);
  }
  // The step sees only the parameters whose change would make it cook again.
  Scope named = scope;
  std::erase_if(named, [&](const auto& each) { return !node.parameters.contains(each.first); });
  const auto hear = [&](float fraction) {
    if (!frame.outer) advance_to(static_cast<float>(done_) + fraction);
    return watch_.goes_on(fraction_);
  };
  StepCall call{.progress = hear, .parameters = std::move(named), .node = &context};
  if (!node.inputs.empty()) call.detail = take_input(frame, node.inputs[0]);
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    call.others.push_back(input_of(frame, node.inputs[i]));
  steps_.run(arguments, call);
  for (std::string& warning : call.warnings)
    warning = fmt::format("{}: {}", context_of(node), warning);
  call.compact();  // So that slots are the numbers that a user sees in a saved file.
  return {std::move(call.detail), std::move(call.warnings), std::move(call.results),
          std::move(context.files)};
}

Cooked Cooker::run_body(const Node& loop, Detail input, const Scope& scope, const Frame& frame,
                        NodePath inner) {
  poll();
  Frame inside{&frame, std::vector<std::optional<Cooked>>(loop.body.size())};
  inside.results[0] = Cooked{std::move(input)};
  const std::size_t wanted = inner.empty() ? loop.body_output : inner[0];
  std::vector<std::size_t> order = cooking_order(loop.body, wanted);
  inside.is_used_once = find_used_once(loop.body, order);
  const bool goes_deeper = inner.size() > 1;
  if (goes_deeper) order.pop_back();
  cook(loop.body, order, scope, inside);
  if (goes_deeper)
    inside.results[wanted] = cook_node(loop.body[wanted], scope, inside, inner.subspan(1));

  Cooked cooked{.detail = std::move(inside.results[wanted]->detail),
                .results = inside.results[wanted]->results};
  for (const std::optional<Cooked>& result : inside.results) {
    if (result) cooked.add_notes(*result);
  }
  return cooked;
}

Cooked Cooker::repeat(const Node& node, Scope scope, Frame& frame, NodePath inner) {
  static const Step loop{
      .options = {
          {.name = "count", .shape = {OptionKind::integer}, .terms = {.range = {0, 1'000'000}}}}};
  Arguments arguments(loop);
  arguments.set_numbers("count", evaluate_numbers(node.settings["count"], scope));
  const auto count = static_cast<int>(arguments.given("count")[0].numbers[0]);
  if (count == 0 && !inner.empty())
    fail(ErrorCode::invalid_argument, "it has no rounds, so the nodes in it have no result");
  scope["iterations"] = {{1.0 * count}};
  Cooked cooked{take_input(frame, node.inputs[0])};
  for (int i = 0; i < count; ++i) {
    scope["iteration"] = {{1.0 * i}};
    Cooked next = in_context(fmt::format("iteration {}", i), [&] {
      return run_body(node, std::move(cooked.detail), scope, frame,
                      i + 1 == count ? inner : NodePath());
    });
    cooked.detail = std::move(next.detail);
    cooked.results = std::move(next.results);
    cooked.add_notes(next);
  }
  return cooked;
}

Cooked Cooker::for_each_piece(const Node& node, const Scope& scope, const Frame& frame,
                              NodePath inner) {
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
                              [&] { return run_body(node, piece, inside, frame, inner); });
    } catch (...) {
      failures[i] = std::current_exception();
    }
  });
  rethrow_first(failures);
  Cooked cooked = std::move(results[0]);
  cooked.results.clear();  // They would be of the first piece alone.
  for (const Cooked& result : std::span(results).subspan(1)) {
    merge(cooked.detail, result.detail);
    cooked.add_notes(result);
  }
  if (domain == Domain::primitive && has_instances(store)) {  // They are in no piece, and stay.
    Store rest = store;
    put_back_instances(store_of(cooked.detail), take_instances(rest, instance_points(store)));
  }
  return cooked;
}

}  // namespace kiln::impl
