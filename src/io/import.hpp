#pragma once

// What readers share: building a Store from a file's arrays.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include <kiln/io/files.hpp>

#include "base/fail.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {

/// Throws `bad_file`, inside `naming_file`.
template <class... Args>
[[noreturn]] void damaged(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::bad_file, format, std::forward<Args>(args)...);
}

/// Runs a reader on an empty result, and puts the file's name in front of its errors and warnings,
/// each of which is given once.
LoadResult naming_file(const std::filesystem::path& path, const LoadOptions& options,
                       const std::function<void(LoadResult&)>& read);

/// The message of one of nlohmann's errors, without its code.
std::string json_complaint(const std::exception& error);

/// Gives an empty Store its points, whose positions are then the caller's to fill.
Vec3* start_points(Store& store, std::size_t count);

/// Gives a Store with points its primitives. Throws `bad_file` for a point that it lacks.
void start_primitives(Store& store, std::span<const Corners> corners,
                      std::span<const std::uint32_t> points);

/// Makes each point one with `firsts[point]`, which is not after it and is its own first. An
/// attribute on which joined points differ moves to vertices. The Store has no holes or groups.
void join_points(Store& store, std::span<const std::uint32_t> firsts);

}  // namespace kiln::impl
