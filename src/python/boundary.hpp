#pragma once

// What crosses between C++ and Python: text, arrays, warnings, and calls that let go of the GIL.
// The module `kiln._core` is private. The package in python/kiln gives it its public form.

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <kiln/base/math.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/geo/attribute.hpp>
#include <kiln/io/files.hpp>

/// Names in files need not be UTF-8. Other bytes cross as Python's own file names do.
template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const object encoded =
        steal(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(PyBytes_AS_STRING(encoded.ptr()), PyBytes_GET_SIZE(encoded.ptr()));
    return true;
  }
  static handle from_cpp(const std::string& text, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()),
                                "surrogateescape");
  }
};

namespace kiln::python {

namespace nb = nanobind;

void bind_meshes(nb::module_& module);
void bind_materials(nb::module_& module);
void bind_steps(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_snapshots(nb::module_& module);
void bind_rays(nb::module_& module);
void bind_collisions(nb::module_& module);

// ---- Arrays ----

using View = nb::ndarray<nb::numpy, nb::ro>;
using WritableView = nb::ndarray<nb::numpy>;
/// Arrays that the package has already brought to a type and an order.
template <class T>
using Flat = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Block = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
/// With any strides, so that one value can stand for all.
using Vectors = nb::ndarray<const float, nb::shape<-1, 3>, nb::device::cpu>;
using Matrix = nb::ndarray<const float, nb::shape<4, 4>, nb::device::cpu>;
using Triple = std::array<float, 3>;

inline Vec3 vector_at(const Vectors& vectors, std::size_t i) {
  return {vectors(i, 0), vectors(i, 1), vectors(i, 2)};
}
inline Vec3 vector_of(const Triple& triple) {
  return Vec3(triple.data());
}
inline Triple triple_of(const Vec3& vector) {
  return {vector.x(), vector.y(), vector.z()};
}
Affine3 transform_of(const Matrix& matrix);
/// Row by row, as NumPy writes it.
std::array<float, 16> rows_of(const Affine3& transform);

/// Text is stored as 32-bit numbers.
nb::dlpack::dtype dtype_of(Storage storage);

/// A Python object that keeps a C++ one alive.
template <class T>
nb::capsule keep(T kept) {
  return {new T(std::move(kept)), [](void* own) noexcept { delete static_cast<T*>(own); }};
}

/// Shows memory for as long as the array lives, which keeps `owner`. One column has no second axis.
template <class ViewType = View>
ViewType view_of(const void* data, std::size_t rows, std::size_t columns, nb::dlpack::dtype type,
                 const nb::capsule& owner) {
  static const double nothing = 0;  // An empty array needs an address too.
  const std::array shape{rows, columns};
  return ViewType(const_cast<void*>(rows > 0 ? data : &nothing), columns == 1 ? 1 : 2, shape.data(),
                  owner, nullptr, type);
}

/// Hands a vector's memory to NumPy, with `Scalar` as the components of its elements.
template <class Scalar, class Vector>
WritableView array_of(Vector values) {
  const void* data = values.data();
  const std::size_t rows = values.size();
  constexpr std::size_t row_bytes = sizeof(values[0]);
  return view_of<WritableView>(data, rows, row_bytes / sizeof(Scalar), nb::dtype<Scalar>(),
                               keep(std::move(values)));
}

// ---- Calls ----

/// Raises `kiln.BusyError`.
[[noreturn]] void refuse_as_busy(const std::string& message);

void warn(const Warnings& warnings);

/// Marks an object as in use while the GIL is let go. Waiting for it could deadlock, since
/// callbacks and steps in Python may be what asks, so a second user is refused.
class Claim {
 public:
  explicit Claim(bool& is_busy) : is_busy_(is_busy) {
    check(is_busy);
    is_busy = true;
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { is_busy_ = false; }

  static void check(bool is_busy) {
    if (is_busy) refuse_as_busy("the object is in use by a call that has not returned");
  }

 private:
  bool& is_busy_;
};

using Callback = std::optional<nb::callable>;

/// The most threads for calls from this one, or 0 for all.
int& thread_limit();

/// Runs `work` without the GIL. Its Progress goes to the callback, and hears Ctrl-C. What either
/// raises cancels the work and comes out of this call.
void without_gil(const Callback& callback, const std::function<void(const Progress&)>& work);

}  // namespace kiln::python
