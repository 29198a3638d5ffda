#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

namespace impl {

KILN_API void for_each_chunk(const Detail& detail, Domain domain, const Selection& group,
                             const std::function<void(std::span<const std::uint32_t>)>& body);

template <class T>
auto open_attribute(Detail& detail, Domain domain, std::string_view name) {
  if constexpr (std::is_const_v<T>) {
    return detail.read<std::remove_const_t<T>>(domain, name);
  } else {
    detail.add_attribute<T>(domain, name);
    return detail.write<T>(domain, name);
  }
}

}  // namespace impl

/// Calls `body(slot, values...)` for each selected element, in parallel, with a reference to each
/// named attribute of the domain. A const type is only read; any other is added if it is missing.
///
///     kiln::wrangle<kiln::Vec3, const kiln::Vec3>(mesh, kiln::Domain::point, {"P", "N"},
///         [](std::uint32_t, kiln::Vec3& p, const kiln::Vec3& n) { p += 0.1F * n; });
///
/// If anything throws, the Detail is left as it was.
template <class... T, class Body>
void wrangle(Detail& detail, Domain domain, const std::array<std::string_view, sizeof...(T)>& names,
             const Body& body, const Selection& group = {}) {
  Detail result = detail;
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::tuple columns{impl::open_attribute<T>(result, domain, names[I])...};
    impl::for_each_chunk(detail, domain, group, [&](std::span<const std::uint32_t> slots) {
      for (const std::uint32_t slot : slots) body(slot, std::get<I>(columns)[slot]...);
    });
  }
  (std::index_sequence_for<T...>());
  detail = std::move(result);
}

}  // namespace kiln
