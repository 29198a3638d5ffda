#include "python/boundary.hpp"

#include <kiln/base/threads.hpp>

namespace kiln::python {
namespace {

nb::object from_errors(const char* name) {
  return nb::module_::import_("kiln._errors").attr(name);
}

void raise_for(const std::exception_ptr& thrown, void* /*context*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception =
        from_errors("exception_for")(static_cast<int>(error.code()), std::string(error.what()));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

/// Taking the GIL can mean waiting for another thread, so it is done only when there is news for
/// the callback, or when Ctrl-C has not been looked for in a while.
class Listener {
 public:
  explicit Listener(const Callback& callback) : callback_(callback) {}

  bool hear(float fraction) {
    if (is_stopped_) return false;
    const auto now = std::chrono::steady_clock::now();
    const bool is_news =
        callback_ && (fraction >= last_fraction_ + 0.01F || (fraction == 1 && last_fraction_ < 1));
    if (!is_news && now < last_time_ + std::chrono::milliseconds(25)) return true;
    last_fraction_ = fraction;

    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (callback_) {
        const nb::object answer = (*callback_)(fraction);
        is_stopped_ = !answer.is_none() && !nb::bool_(answer);
      }
    } catch (...) {
      raised_ = std::current_exception();
      is_stopped_ = true;
    }
    last_time_ = std::chrono::steady_clock::now();
    return !is_stopped_;
  }

  void throw_if_raised() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  const Callback& callback_;
  std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
  float last_fraction_ = -1;
  bool is_stopped_ = false;
  std::exception_ptr raised_;
};

}  // namespace

Affine3 transform_of(const Matrix& matrix) {
  Affine3 transform = Affine3::Identity();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) transform(row, column) = matrix(row, column);
  }
  return transform;
}

std::array<float, 16> rows_of(const Affine3& transform) {
  std::array<float, 16> rows{};
  for (int i = 0; i < 12; ++i) rows[i] = transform(i / 4, i % 4);
  rows[15] = 1;
  return rows;
}

nb::dlpack::dtype dtype_of(Storage storage) {
  switch (storage) {
    case Storage::float32: return nb::dtype<float>();
    case Storage::float64: return nb::dtype<double>();
    case Storage::int64: return nb::dtype<std::int64_t>();
    default: return nb::dtype<std::int32_t>();
  }
}

void refuse_as_busy(const std::string& message) {
  PyErr_SetObject(from_errors("BusyError").ptr(), nb::cast(message).ptr());
  throw nb::python_error();
}

void warn(const Warnings& warnings) {
  for (const std::string& warning : warnings) from_errors("warn")(warning);
}

int& thread_limit() {
  thread_local int limit = 0;
  return limit;
}

void without_gil(const Callback& callback, const std::function<void(const Progress&)>& work) {
  Listener listener(callback);
  const Progress progress = [&](float fraction) { return listener.hear(fraction); };
  try {
    const nb::gil_scoped_release released;
    if (thread_limit() > 0) {
      run_on_threads(thread_limit(), [&] { work(progress); });
    } else {
      work(progress);
    }
  } catch (...) {
    listener.throw_if_raised();
    throw;
  }
  listener.throw_if_raised();
}

}  // namespace kiln::python

NB_MODULE(_core, module) {  // NOLINT(bugprone-reserved-identifier): a private module's name.
  using namespace kiln::python;
  nb::set_leak_warnings(false);  // Hosts such as Blender end without freeing their modules.
  nb::register_exception_translator(raise_for);
  module.attr("version") = KILN_VERSION;
  module.def("limit_threads", [](int count) { return std::exchange(thread_limit(), count); });
  bind_materials(module);
  bind_meshes(module);
  bind_steps(module);
  bind_graphs(module);
  bind_snapshots(module);
  bind_rays(module);
  bind_collisions(module);
}
