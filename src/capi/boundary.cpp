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

  std::mutex mutex;
  std::unordered_map<kiln_handle, std::shared_ptr<Object>> by_handle;
  kiln_handle last = 0;
};

[[noreturn]] void refuse_handle(kiln_handle handle) {
  fail(ErrorCode::stale_handle, "handle {} was destroyed, or never made", handle);
}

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
  const std::string old_results = std::exchange(caller.results_text, {});
  caller.error.clear();
  caller.warnings.clear();
  caller.results.clear();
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

kiln_handle adopt(Detail detail, const Warnings& warnings) {
  Caller::current().warn(warnings);
  if (!detail.is_compact()) detail.compact();
  return add_object(std::make_shared<DetailObject>(std::move(detail)));
}

std::shared_ptr<Object> take_object(kiln_handle handle) {
  const std::scoped_lock lock(Objects::all().mutex);
  auto entry = Objects::all().by_handle.extract(handle);
  return entry ? std::move(entry.mapped()) : nullptr;
}

std::shared_ptr<Object> find_object(kiln_handle handle) {
  const std::scoped_lock lock(Objects::all().mutex);
  const auto found = Objects::all().by_handle.find(handle);
  if (found == Objects::all().by_handle.end()) refuse_handle(handle);
  return found->second;
}

}  // namespace kiln::impl

using kiln::impl::Caller;
using kiln::impl::guarded;

KILN_C_API kiln_status kiln_destroy(kiln_handle object) {
  return guarded([&] {
    if (!kiln::impl::take_object(object)) kiln::impl::refuse_handle(object);
  });
}

KILN_C_API const char* kiln_version() {
  return KILN_VERSION;
}
KILN_C_API const char* kiln_last_error() {
  return Caller::current().error.c_str();
}
KILN_C_API const char* kiln_last_warnings() {
  return Caller::current().warnings.c_str();
}
KILN_C_API const char* kiln_last_output() {
  return Caller::current().texts.empty() ? "" : Caller::current().texts.front().c_str();
}

KILN_C_API const char* kiln_last_results() try {
  Caller& caller = Caller::current();
  if (caller.results.empty()) return "{}";
  if (caller.results_text.empty()) caller.results_text = to_json(caller.results);
  return caller.results_text.c_str();
} catch (const std::bad_alloc&) {
  return "";
}

KILN_C_API kiln_status kiln_set_threads(int32_t count) {
  return guarded([&] {
    kiln::impl::require_at_least(count, 0, "count");
    Caller::current().threads = count;
  });
}

KILN_C_API kiln_status kiln_set_progress(kiln_progress progress_or_null, void* context) {
  return guarded([&] {
    Caller::current().progress = {};
    if (progress_or_null)
      Caller::current().progress = [=](float fraction) {
        return progress_or_null(fraction, context) != 0;
      };
  });
}
