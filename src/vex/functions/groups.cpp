// Groups, and the bounds of their members.

#include "geo/select/queries.hpp"
#include "geo/store/edges.hpp"
#include "ops/scene/packing.hpp"
#include "vex/functions/lookup.hpp"
#include "vex/functions/scalars.hpp"

namespace kiln::impl::language {
namespace {

template <Domain D>
Body in_group() {
  return each([](Here here, const Input& input, Text group, int number) {
    return input.has(D, number) &&
           here.context().derived<Members<D>>(input, group).slots.contains(number);
  });
}

template <Domain D>
Body expand_group() {
  return each([](Here here, const Input& input, Text group) {
    Object& numbers = here.result().object();
    here.context().derived<Members<D>>(input, group).slots.for_each([&](std::uint32_t number) {
      append_int(numbers, number);
    });
  });
}

template <Domain D>
Body count_group() {
  return each([](Here here, const Input& input, Text group) {
    return static_cast<int>(here.context().derived<Members<D>>(input, group).slots.size());
  });
}

bool in_edge_group(const Input& input, Text name, int a, int b) {
  const auto& groups = input.store().vertices.groups;
  const auto group = groups.find(name);
  if (group == groups.end() || group->second.role != Role::edge || !input.has(Domain::point, a) ||
      !input.has(Domain::point, b))
    return false;
  bool is_member = false;
  for_each_edge_between(input.store(), a, b, [&](std::uint32_t edge) {
    is_member = is_member || group->second.members->contains(edge);
  });
  return is_member;
}

/// Of the points of a group of some domain, or of all points. It is at the origin if there are
/// none.
template <Domain D>
struct GroupBounds {
  GroupBounds(const Input& input, Text group, std::string_view /*unused*/) {
    const bool is_of_points = D == Domain::point || group.empty();
    const Selected members(members_of(input, is_of_points ? Domain::point : D, group));
    const Selected points = is_of_points ? members : points_of(input.store(), members);
    const Box3d precise = D == Domain::point ? bounds_of(input.store(), points)
                                             : placed_bounds(input.detail(), points);
    if (!precise.isEmpty()) box = precise.cast<float>();
  }
  static std::size_t bytes() { return 0; }

  Box3 box{Vec3::Zero(), Vec3::Zero()};
};

/// The signatures are those of the box, its least corner, its greatest, its centre and its size,
/// and of a position within it.
template <Domain D>
void add_bounds(Library& library, std::array<std::string_view, 6> signatures,
                std::string_view help) {
  static constexpr auto box_of = [](Here here, const Input& input, Text group) {
    return here.context().derived<GroupBounds<D>>(input, group).box;
  };
  library
      .add(signatures[0], help,
           each([](Here here, const Input& input, Text group, Cell low, Cell high) {
             const Box3 box = box_of(here, input, group);
             low.set(box.min());
             high.set(box.max());
           }))
      .also(signatures[1], each([](Here here, const Input& input, Text group) -> Vec3 {
              return box_of(here, input, group).min();
            }))
      .also(signatures[2], each([](Here here, const Input& input, Text group) -> Vec3 {
              return box_of(here, input, group).max();
            }))
      .also(signatures[3], each([](Here here, const Input& input, Text group) -> Vec3 {
              return box_of(here, input, group).center();
            }))
      .also(signatures[4], each([](Here here, const Input& input, Text group) -> Vec3 {
              return box_of(here, input, group).sizes();
            }))
      .also(signatures[5],
            each([](Here here, const Input& input, Text group, const Vec3& position) -> Vec3 {
              const Box3 box = box_of(here, input, group);
              return (position - box.min()).binaryExpr(box.sizes(), [](float along, float size) {
                return ratio(along, size);
              });
            }));
}

}  // namespace

void add_group_functions(Library& library) {
  library.section("Groups and bounds");
  library
      .add("int inpointgroup(int input, string group, int point)",
           "Whether an element is in a group. Here and below, a group may be a "
           "[pattern](selections.md).",
           in_group<Domain::point>())
      .also("int inprimgroup(int input, string group, int primitive)",
            in_group<Domain::primitive>())
      .also("int invertexgroup(int input, string group, int vertex)", in_group<Domain::vertex>())
      .also("int inedgegroup(int input, string name, int a, int b)",
            each([](const Input& input, Text name, int a, int b) {
              return in_edge_group(input, name, a, b);
            }));
  library
      .add("int[] expandpointgroup(int input, string group)", "The members, in ascending order.",
           expand_group<Domain::point>())
      .also("int[] expandprimgroup(int input, string group)", expand_group<Domain::primitive>())
      .also("int[] expandvertexgroup(int input, string group)", expand_group<Domain::vertex>());
  library
      .add("int npointsgroup(int input, string group)", "How many there are.",
           count_group<Domain::point>())
      .also("int nprimitivesgroup(int input, string group)", count_group<Domain::primitive>())
      .also("int nverticesgroup(int input, string group)", count_group<Domain::vertex>());
  add_bounds<Domain::primitive>(
      library,
      {R"(void getbbox([int input = 0], [string group = ""], vector &min, vector &max))",
       R"(vector getbbox_min(int input, string group = ""))",
       R"(vector getbbox_max(int input, string group = ""))",
       R"(vector getbbox_center(int input, string group = ""))",
       R"(vector getbbox_size(int input, string group = ""))",
       R"(vector relbbox([int input = 0], [string group = ""], vector position))"},
      "The box round an input and what its instances show, or round a group of its primitives. The "
      "last gives 0 to 1 across "
      "it.");
  add_bounds<Domain::point>(
      library,
      {R"(void getpointbbox(int input, [string group = ""], vector &min, vector &max))",
       R"(vector getpointbbox_min(int input, string group = ""))",
       R"(vector getpointbbox_max(int input, string group = ""))",
       R"(vector getpointbbox_center(int input, string group = ""))",
       R"(vector getpointbbox_size(int input, string group = ""))",
       R"(vector relpointbbox(int input, [string group = ""], vector position))"},
      "The same, with a group of points.");
}

}  // namespace kiln::impl::language
