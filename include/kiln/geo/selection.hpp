#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

namespace impl {
class Selected;
}

/// What a selection or a group is a set of. An edge is named by every vertex that starts it.
enum class ElementKind : std::uint8_t { point, vertex, primitive, edge };

/// The elements that an operator works on: everything, a pattern, or a list of handles.
///
/// A pattern is terms with spaces between them: `*`, `7`, `0-9`, `0-99:2`, `arm*`, `@P.y>0`,
/// `@name=wall*`, `!term` for all but a term, and `^term` to take one away. docs/selections.md has
/// the rules, and says how one kind of element stands for another. Using a selection throws
/// `invalid_argument` for a bad pattern, `not_found` for an unknown name, and `stale_handle`.
class Selection {
 public:
  /// Everything, as is an empty pattern.
  Selection() = default;
  Selection(std::string pattern) : pattern_(std::move(pattern)) {}
  Selection(const char* pattern) : pattern_(pattern) {}

  template <Domain D>
  Selection(Id<D> id) : Selection(D, std::initializer_list<Id<D>>{id}) {}
  template <Domain D>
  Selection(const std::vector<Id<D>>& ids) : Selection(D, ids) {}
  template <Domain D>
  Selection(IdRange<D> ids) : Selection(D, ids) {}

 private:
  friend class impl::Selected;

  template <class Ids>
  Selection(Domain domain, const Ids& ids) : domain_(domain) {
    for (const auto id : ids) handles_.emplace_back(id.slot, id.generation);
  }

  std::string pattern_;
  std::optional<Domain> domain_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> handles_;
};

template <>
struct impl::FieldType<Selection> : impl::TextField<Selection> {};

/// The selected elements, in slot order.
KILN_API std::vector<PointId> select_points(const Detail& detail, const Selection& selection);
KILN_API std::vector<VertexId> select_vertices(const Detail& detail, const Selection& selection);
KILN_API std::vector<PrimitiveId> select_primitives(const Detail& detail,
                                                    const Selection& selection);

}  // namespace kiln
