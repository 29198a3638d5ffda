// Loading and saving.

#include "capi/boundary.hpp"

namespace kiln::impl {

extern "C" {

KILN_C_API kiln_status kiln_load(const char* path, kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    LoadResult loaded = load(not_null(path, "path"), {.progress = Caller::current().progress});
    *detail = adopt(std::move(loaded.detail), loaded.warnings);
  });
}

KILN_C_API kiln_status kiln_load_bytes(const void* bytes, size_t size, const char* name,
                                       kiln_handle* detail) {
  return guarded([&] {
    not_null(detail, "detail");
    LoadResult loaded = load(array_of(static_cast<const std::byte*>(bytes), size, "bytes"),
                             not_null(name, "name"), {.progress = Caller::current().progress});
    *detail = adopt(std::move(loaded.detail), loaded.warnings);
  });
}

KILN_C_API kiln_status kiln_save(kiln_handle detail, const char* path) {
  return guarded([&] {
    Caller& caller = Caller::current();
    caller.warn(save(Locked<DetailObject>(detail)->detail, not_null(path, "path"),
                     {.progress = caller.progress})
                    .warnings);
  });
}

}  // extern "C"
}  // namespace kiln::impl
