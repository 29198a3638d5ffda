#include "editor/session.hpp"

#include <fmt/core.h>

#include "editor/drawing.hpp"
#include "editor/false_colours.hpp"
#include "editor/recipe_edits.hpp"
#include "io/file.hpp"

namespace kiln::editor {
namespace {

constexpr std::size_t most_rows = 500;

Parcel drawing_for(const Model& model, const Json& question) {
  const bool with_edges = question.value("withEdges", false);
  if (question.value("colours", Json()).is_null())
    return drawing_of(model.detail(), model.snapshot(), with_edges, {{"legend", nullptr}});
  Detail coloured = model.detail();
  const Json legend = show_as_colours(coloured, question["colours"]);
  return drawing_of(coloured, compile_for_drawing(coloured), with_edges, {{"legend", legend}});
}

/// As the step `info --table` prints them.
Json rows_for(const Model& model, const Json& question) {
  const std::size_t first = question.at("first");
  const std::size_t count = std::clamp<std::size_t>(question.at("count"), 1, most_rows);
  const Registry own_steps;  // A host may have put another in its place.
  StepCall call{.detail = model.detail()};
  own_steps.run(Arguments(own_steps.at("info"))
                    .set_flag("table")
                    .set("domain", question.at("domain").get<std::string>())
                    .set("group", fmt::format("{}-{}", first, first + count - 1)),
                call);
  return call.output;
}

}  // namespace

Session::Session(const fs::path& file, const std::string& text, const Registry& steps,
                 const Sandbox& sandbox)
    : steps_(steps),
      sandbox_(sandbox),
      folder_(file.parent_path()),
      document_(file, text, steps),
      cooker_(folder_, steps, sandbox, [this] {
        const std::scoped_lock lock(mutex_);
        ++serial_;
        news_.notify_all();
      }) {
  const std::scoped_lock lock(mutex_);
  announce();
}

/// After any change to the document, or to which node is on show.
void Session::announce() {
  const Graph& graph = document_.graph();
  if (std::exchange(described_, graph.text()) != graph.text()) recipe_ = describe_recipe(graph);
  // A loop's input can be on show too, and is in no list.
  const std::string listed =
      viewed_.ends_with("/input") ? viewed_.substr(0, viewed_.rfind('/')) : viewed_;
  const auto is_it = [&](const Json& node) { return node["path"] == listed; };
  if (std::ranges::none_of(recipe_["nodes"], is_it)) viewed_.clear();
  cooker_.want({graph.text(), viewed_});
  ++serial_;
  news_.notify_all();
}

void Session::watch_files() {
  cooker_.watch_files();
  const std::scoped_lock lock(mutex_);
  if (document_.keep_up()) announce();
}

std::string Session::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  news_.notify_all();
  document_.keep_up();
  return document_.whereabouts();
}

/// Waits for a state that is newer than the one that the page has, but not for ever.
Json Session::state_after(std::uint64_t known) {
  std::unique_lock lock(mutex_);
  news_.wait_for(lock, std::chrono::seconds(15), [&] { return serial_ != known || is_closed_; });
  return {{"serial", serial_},
          {"file", document_.describe()},
          {"recipe", recipe_},
          {"viewed", viewed_},
          {"cook", cooker_.describe()}};
}

void Session::change(const Json& question) {
  const std::string kind = question.at("kind");
  const std::scoped_lock lock(mutex_);
  if (is_closed_) throw Error(ErrorCode::io, "the editor is stopping");
  if (kind == "undo") {
    document_.undo();
  } else if (kind == "redo") {
    document_.redo();
  } else if (kind == "save" || kind == "resolve") {
    sandbox_.check(document_.file());
    try {
      kind == "save" ? document_.save() : document_.resolve(question.at("keepsOwn"));
    } catch (const Error&) {
      announce();  // It may have found a conflict.
      throw;
    }
  } else if (kind != "view") {
    document_.edit([&](Graph& graph) { apply_edit(graph, question); }, question.value("merge", ""));
  }
  viewed_ = question.value("view", viewed_);
  announce();
}

/// A format may write further files beside the first, and read textures. All are checked.
Json Session::export_model(const Model& model, const Json& question) const {
  const fs::path file = folder_ / question.at("file").get<std::string>();
  const bool replaces = question.value("replaces", false);
  fs::path in_the_way;
  const impl::FileListener guard([&](const fs::path& used, impl::FileUse use) {
    sandbox_.check(used);
    if (use == impl::FileUse::read || replaces || !exists(used)) return;
    in_the_way = used;
    throw Error(ErrorCode::io, "it exists");
  });
  sandbox_.check(file);

  Arguments arguments(steps_.at(file.extension() == ".png" ? "render" : "save"));
  arguments.set("file", file.string());
  const Json options = question.value("options", Json::object());
  for (const auto& item : options.items()) {
    item.value().is_string() ? arguments.set(item.key(), item.value().get<std::string>())
                             : arguments.set(item.key(), item.value().get<bool>() ? 1 : 0);
  }
  StepCall call{.detail = model.detail()};
  try {
    steps_.run(arguments, call);
  } catch (const Error&) {
    if (in_the_way.empty()) throw;
    return {{"inTheWay", in_the_way.filename().string()}, {"warnings", Json::array()}};
  }
  return {{"inTheWay", nullptr}, {"warnings", call.warnings}};
}

Parcel Session::answer(const std::string& name, const Json& question) {
  const auto as_parcel = [](const Json& json) { return Parcel(text_of(json)); };
  if (name == "steps") return Parcel(steps_.json());
  if (name == "state") return as_parcel(state_after(question.value("after", std::uint64_t{0})));
  if (name == "change") {
    change(question);
    return as_parcel(nullptr);
  }

  const std::shared_ptr<const Model> model = cooker_.model(question.at("model"));
  if (name == "drawing") return drawing_for(*model, question);
  if (name == "picture") return picture_of(model->snapshot(), question.at("key"), sandbox_);
  if (name == "outlines") return model->outlines(question);
  if (name == "pick") return as_parcel(model->pick(question));
  if (name == "labels") return as_parcel(model->labels(question));
  if (name == "rows") return as_parcel(rows_for(*model, question));
  if (name == "export") return as_parcel(export_model(*model, question));
  throw Error(ErrorCode::not_found, "there is no such question");
}

}  // namespace kiln::editor
