#include "capi/boundary.hpp"

#include <unordered_map>

#include <kiln/base/threads.hpp>

namespace kiln::impl {
namespace {

static_assert(static_cast<int>(ErrorCode::internal) + 1 == KILN_INTERNAL);

/// The one table of objects. Only a table can tell that a handle was destroyed.
struct Objects {
  static Objects& all() {
    static auto* objects = new Objects;  // Never freed, so that calls during exit are safe.
    return *objects;
  }

  auto find(kiln_handle handle) {
    const auto found = by_handle.find(handle);
    if (found == by_handle.end())
      fail(ErrorCode::stale_handle, "handle {} was destroyed, or never made", handle);
    return found;
  }

  std::mutex mutex;
  std::unordered_map<kiln_handle, std::shared_ptr<Object>> by_handle;
  kiln_handle last = 0;
};

kiln_status failure(kiln_status status, const char* message) noexcept {
  try {
    Caller::current().error = message;
    return status;
  } catch (const std::bad_alloc&) {
    return KILN_OUT_OF_MEMORY;
  }
}

}  // namespace

Caller& Caller::current() {
  thread_local Caller caller;
  return caller;
}

void Caller::warn(const Warnings& list) {
  for (const std::string& warning : list) warnings += warning + '\n';
}

kiln_status run_guarded(const void* context, void (*body)(const void*)) noexcept {
  // The arguments may be texts that the last call returned.
  Caller& caller = Caller::current();
  const std::vector<std::string> old_texts = std::exchange(caller.texts, {});
  caller.error.clear();
  caller.warnings.clear();
  try {
    if (caller.threads > 0) {
      run_on_threads(caller.threads, [&] { body(context); });
    } else {
      body(context);
    }
    return KILN_OK;
  } catch (const Error& error) {
    return failure(static_cast<kiln_status>(error.code()) + 1, error.what());
  } catch (const std::bad_alloc&) {
    return failure(KILN_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failure(KILN_INTERNAL, error.what());
  } catch (...) {
    return failure(KILN_INTERNAL, "an unknown exception");
  }
}

kiln_handle add_object(std::shared_ptr<Object> object) {
  Objects& objects = Objects::all();
  const std::scoped_lock lock(objects.mutex);
  return objects.by_handle.emplace(++objects.last, std::move(object)).first->first;
}

std::shared_ptr<Object> find_object(kiln_handle handle) {
  const std::scoped_lock lock(Objects::all().mutex);
  return Objects::all().find(handle)->second;
}

}  // namespace kiln::impl

using kiln::impl::Caller;
using kiln::impl::guarded;

kiln_status kiln_destroy(kiln_handle object) {
  return guarded([&] {
    kiln::impl::Objects& objects = kiln::impl::Objects::all();
    std::shared_ptr<kiln::impl::Object> doomed;  // It dies after the lock is released.
    const std::scoped_lock lock(objects.mutex);
    doomed = std::move(objects.by_handle.extract(objects.find(object)).mapped());
  });
}

const char* kiln_version() {
  return KILN_VERSION;
}
const char* kiln_last_error() {
  return Caller::current().error.c_str();
}
const char* kiln_last_warnings() {
  return Caller::current().warnings.c_str();
}
const char* kiln_last_output() {
  return Caller::current().texts.empty() ? "" : Caller::current().texts.front().c_str();
}

kiln_status kiln_set_threads(int32_t count) {
  return guarded([&] {
    kiln::impl::require_at_least(count, 0, "count");
    Caller::current().threads = count;
  });
}

kiln_status kiln_set_progress(kiln_progress progress_or_null, void* context) {
  return guarded([&] {
    Caller::current().progress = {};
    if (progress_or_null)
      Caller::current().progress = [=](float fraction) {
        return progress_or_null(fraction, context) != 0;
      };
  });
}
