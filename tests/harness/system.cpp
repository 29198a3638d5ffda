// Errors, threads, files and processes.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include "harness/harness.hpp"

namespace kiln::test {

std::optional<Error> error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

bool fails_with(ErrorCode code, const std::function<void()>& call) {
  const std::optional<Error> error = error_of(call);
  return error && error->code() == code;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains(const Warnings& warnings, std::string_view part) {
  return std::ranges::any_of(warnings,
                             [&](const std::string& each) { return contains(each, part); });
}

void with_threads(int count, const std::function<void()>& call) {
  const tbb::global_control allowance(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute(call);
}

TempFolder::TempFolder() {
  std::string pattern = (fs::temp_directory_path() / "kiln-test-XXXXXX").string();
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const fs::path& name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::vector<std::string> TempFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path_))
    found.push_back(entry.path().filename().string());
  std::ranges::sort(found);
  return found;
}

std::string read_bytes(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<fs::directory_entry> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::directory_entry> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry);
  }
  INFO(folder);
  REQUIRE_FALSE(files.empty());
  return files;
}

std::optional<fs::path> optional_folder(const char* variable) {
  if (const char* folder = std::getenv(variable)) return folder;
  skip(std::string(variable) + " is not set");
  return std::nullopt;
}

Outcome run_program(const std::vector<std::string>& words, const fs::path& folder,
                    const std::function<void(int)>& meanwhile) {
  const TempFolder streams;
  const fs::path output = streams / "output";
  const fs::path errors = streams / "errors";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t process = 0;
  const int failure =
      posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(failure == 0);
  if (meanwhile) meanwhile(process);
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_bytes(output),
          read_bytes(errors)};
}

Outcome run_kiln(std::string_view line, const fs::path& folder,
                 const std::function<void(int)>& meanwhile) {
  std::vector<std::string> words{program_path("kiln")};
  std::istringstream stream{std::string(line)};
  for (std::string word; stream >> std::quoted(word, '\'');) words.push_back(word);
  return run_program(words, folder, meanwhile);
}

}  // namespace kiln::test
