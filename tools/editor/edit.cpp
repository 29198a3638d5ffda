// `kiln edit`. The page in `page` is a thin client of these parts, which use Kiln's public Graph
// and registry:
//
//   Document   the recipe's text, its undo, its file, and the draft of what is not yet saved
//   Cooker     a thread that cooks the latest text, and drops a cook that has gone stale
//   Model      one result, and all that the page asks about it
//   Session    joins those under one lock, and tells the page of each change
//   Server     HTTP, and who may use it
//   Sandbox    the folders that the page may reach

#include "editor/edit.hpp"

#include <iostream>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.hpp"
#include "editor/page.hpp"
#include "editor/server.hpp"

namespace kiln::editor {
namespace {

/// The recipe's file, and the text to start from if there is none.
struct Start {
  fs::path recipe;
  std::string text;
};

/// A model gets a new recipe beside it, under a name that is free.
Start start_for_model(const fs::path& model, const Registry& steps) {
  Arguments(steps.at("load")).set("file", model.string()).check();
  if (!is_regular_file(model))
    throw Error(ErrorCode::io, fmt::format("there is no model {}", model.string()));
  fs::path recipe = fs::path(model).replace_extension(".json");
  for (int number = 2; exists(recipe); ++number)
    recipe.replace_filename(fmt::format("{}-{}.json", model.stem().string(), number));

  std::string file;
  for (const char c : model.filename().string())
    file.append(c == '{' ? 2 : 1, c);  // One alone would start an expression.
  Graph graph = Graph::from_text({}, steps, model.parent_path());
  graph.add({.name = "model", .step = "load", .options = {{"file", file}}});
  return {recipe, graph.text()};
}

Start start_for(fs::path file, const Registry& steps) {
  file = absolute(file);
  if (is_directory(file) || !is_directory(file.parent_path()))
    throw Error(ErrorCode::io,
                fmt::format("{} must name a file, in a folder that exists", file.string()));
  file = canonical(file.parent_path()) / file.filename();
  if (!file.has_extension() && !exists(file)) file += ".json";
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(), impl::to_lower);
  if (!extension.empty() && !extension.starts_with(".json")) return start_for_model(file, steps);
  return {file, Graph::from_text().text()};
}

/// Two editors of one recipe would write over each other's draft. The lock lasts as long as the
/// process. It is on a file of its own, since saving replaces the recipe's.
void claim(const fs::path& recipe) {
  const std::size_t hash = hash_value(weakly_canonical(recipe));
  const fs::path file =
      fs::temp_directory_path() / fmt::format("kiln-{}-{:x}.lock", getuid(), hash);
  const int lock = open(file.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR);
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error(ErrorCode::io, fmt::format("{} is open in another editor", recipe.string()));
}

void open_browser(std::string address) {
#ifdef __APPLE__
  std::string opener = "open";
#else
  std::string opener = "xdg-open";
#endif
  const std::array<char*, 3> words{opener.data(), address.data(), nullptr};
  pid_t child = 0;
  if (posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) == 0) {
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  } else {
    std::cerr << "There is no " << opener << ", so open that address in a browser yourself.\n";
  }
}

}  // namespace

void EditOptions::describe(OptionList& list) {
  list.add(file, "file", "FILE", "A recipe; a new name for an empty one; or a model to start from",
           {.is_required = true, .is_positional = true, .is_path = true});
  list.add(port, "port", "N", "Any free one if not given", {.range = {0, 65'535}});
  list.flag(no_open, "no-open", "Print the address, and leave the browser alone");
  list.add(allowed, "allow", "FOLDER",
           "The page may read and write here too, beside the recipe's folder; may be given again",
           {.is_repeatable = true, .is_path = true});
}

void edit(const EditOptions& options, const Registry& steps,
          const std::function<bool()>& should_stop) {
  if (page_files().empty())
    throw Error(ErrorCode::not_found,
                "this Kiln was built without the editor's page; install Node and npm, and "
                "configure with -DKILN_BUILD_EDITOR=ON");
  const Start start = start_for(options.file, steps);
  claim(start.recipe);
  Sandbox sandbox;
  sandbox.allow(start.recipe.parent_path());
  if (fs::exists(options.file)) sandbox.allow(options.file);  // It may be a link.
  for (const std::string& folder : options.allowed) sandbox.allow(folder);

  Session session(start.recipe, start.text, steps, sandbox);
  const Server server(session, options.port.value_or(0));
  std::cout << server.address() << std::endl;
  if (!options.no_open) open_browser(server.address());
  while (!should_stop()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    session.watch_files();
  }
  if (const std::string note = session.close(); !note.empty()) std::cerr << note << '\n';
}

}  // namespace kiln::editor
