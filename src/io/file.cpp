#include "io/file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <random>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kiln::impl {

namespace fs = std::filesystem;

namespace {

std::error_code last_error() {
  return {errno != 0 ? errno : EIO, std::generic_category()};
}

}  // namespace

FileListener::FileListener(Hear hear)
    : hear_(std::move(hear)), outer_(std::exchange(innermost(), this)) {}

FileListener::~FileListener() {
  innermost() = outer_;
}

void FileListener::tell(const fs::path& path, FileUse use) {
  if (innermost()) innermost()->hear_(path, use);
}

FileListener::Hear FileListener::relay() {
  return [listener = innermost(), mutex = std::make_shared<std::mutex>()](const fs::path& path,
                                                                          FileUse use) {
    const std::scoped_lock lock(*mutex);
    if (listener) listener->hear_(path, use);
  };
}

FileListener*& FileListener::innermost() {
  thread_local FileListener* listener = nullptr;
  return listener;
}

Array<char> read_file(const fs::path& path) {
  FileListener::tell(path);
  const auto refuse = [&](std::error_code error) {
    fail(ErrorCode::io, "cannot read {}: {}", path.string(), error.message());
  };
  std::error_code error;
  const std::size_t size = fs::file_size(path, error);
  if (error) refuse(error);
  Array<char> bytes;
  bytes.reserve(size + 1);
  bytes.resize(size);
  // Copying a cached file into fresh memory takes as long as much of the parsing.
  constexpr std::size_t part = std::size_t{16} << 20;
  parallel_tasks(size / part + 1, [&](std::size_t i) {
    errno = 0;
    std::ifstream stream(path, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(i * part));
    if (!stream.read(bytes.data() + i * part,
                     static_cast<std::streamsize>(std::min(part, size - i * part))))
      refuse(last_error());
  });
  return bytes;
}

std::string read_text(const fs::path& path) {
  const Array<char> bytes = read_file(path);
  return {bytes.begin(), bytes.end()};
}

void write_text(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

bool has_ending(const fs::path& path, std::string_view ending) {
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), to_lower);
  return name.ends_with(ending);
}

fs::path folder_of(const fs::path& path) {
  return absolute(path).lexically_normal().parent_path();
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  FileListener::tell(path_, FileUse::write);
  std::error_code error;
  target_ = fs::weakly_canonical(path_, error);
  if (error) fail_with(error);
  const fs::file_status old = fs::status(target_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    fail(ErrorCode::io, "cannot write {}: it is not a regular file", path_.string());
  }
  // Renaming over a file asks only its folder's leave, so its own is checked here.
  constexpr fs::perms any_write =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (fs::exists(old) && (old.permissions() & any_write) == fs::perms::none)
    fail(ErrorCode::io, "cannot write {}: it is read-only", path_.string());
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".kiln-{:08x}{:08x}.tmp", random(), random());
  stream_ = std::fopen(draft_.string().c_str(), "wbx");
  if (!stream_) fail_with(last_error());
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), error);
}

OutputFile::~OutputFile() {
  if (stream_) static_cast<void>(std::fclose(stream_));
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::fail_with(std::error_code error) const {
  fail(ErrorCode::io, "cannot write {}: {}", path_.string(), error.message());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_with(last_error());
}

void OutputFile::close() {
  if (stream_ && std::fclose(std::exchange(stream_, nullptr)) != 0) fail_with(last_error());
}

void OutputFile::commit() {
  close();
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail_with(error);
  draft_.clear();
}

}  // namespace kiln::impl
