#include "process.hpp"

#include <fstream>
#include <iterator>
#include <stdexcept>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <kiln/snapshot/compile.hpp>

namespace kiln::bench {

std::filesystem::path scratch_file(const std::string& name) {
  static const struct Folder {
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
    std::filesystem::path path;
  } folder{std::filesystem::temp_directory_path() / ("kiln-bench-" + std::to_string(getpid()))};
  std::filesystem::create_directory(folder.path);
  return folder.path / name;
}

std::string run_process(const std::vector<std::string>& words, Trial& trial) {
  // A child of this large process would inherit its peak, so GNU time stands between them.
  std::vector<std::string> all{"time", "--format=%M", "--output", scratch_file("peak")};
  all.insert(all.end(), words.begin(), words.end());
  std::vector<char*> arguments(all.size() + 1);
  for (std::size_t i = 0; i < all.size(); ++i) arguments[i] = all[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_file("output").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  int status = -1;
  trial.time([&] {
    pid_t process = 0;
    if (posix_spawnp(&process, "time", &actions, nullptr, arguments.data(), environ) == 0)
      waitpid(process, &status, 0);
  });
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw std::runtime_error("cannot run " + words[0]);
  double kilobytes = 0;
  std::ifstream(scratch_file("peak")) >> kilobytes;
  trial.peak_bytes = 1024 * kilobytes;
  std::ifstream output(scratch_file("output"));
  return {std::istreambuf_iterator<char>(output), {}};
}

bool can_run(const std::vector<std::string>& words) try {
  Trial ignored;
  run_process(words, ignored);
  return true;
} catch (const std::runtime_error&) {
  return false;
}

std::string write_triangles(const Detail& mesh, const char* name) {
  const Snapshot snapshot = compile(mesh, {.attributes = std::vector<std::string>()});
  const std::array counts{static_cast<std::uint32_t>(3 * snapshot.vertex_count()),
                          static_cast<std::uint32_t>(snapshot.indices().size())};
  std::ofstream file(scratch_file(name), std::ios::binary);
  for (const std::span<const std::byte> bytes :
       {std::span<const std::byte>(std::as_bytes(std::span(counts))),
        std::as_bytes(snapshot.positions()), std::as_bytes(snapshot.indices())})
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  return scratch_file(name);
}

std::string peer_script(const std::string& name) {
  return KILN_PEER_SCRIPTS "/" + name;
}

}  // namespace kiln::bench
