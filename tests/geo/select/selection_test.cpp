#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("patterns select as Houdini's do") {
  Detail mesh = grid({.rows = 1, .columns = 10});
  make_group(mesh, {.group = "1 2", .name = "arm_left"});
  make_group(mesh, {.group = "5", .name = "arm_right"});
  make_group(mesh, {.group = "@P.x>0.25", .name = "tip", .kind = ElementKind::point});
  create_attribute(
      mesh, {.group = "3-4", .name = "name", .domain = Domain::primitive, .text = "wall one"});
  const auto [pattern, expected] =
      GENERATE(table<std::string, std::string>({{"", "0123456789"},
                                                {"7 99", "7"},
                                                {"0-99:3", "0369"},
                                                {"arm*", "125"},
                                                {"!arm* ^0-6", "789"},
                                                {"^1-8", "09"},
                                                {"tip", "89"},
                                                {"@P.x<-0.3", "01"},
                                                {"@name=wall*", "34"},
                                                {"@name!=\"wall one\" ^5-9", "012"},
                                                {"p1-12", "01"},
                                                {"leg*", ""}}));
  std::string found;
  for (const PrimitiveId face : select_primitives(mesh, pattern))
    found += std::to_string(face.slot);
  CHECK(found == expected);
  CHECK(select_points(mesh, "@name=wall*").size() == 6);
}

TEST_CASE("bad selections are refused") {
  Detail mesh = box();
  for (const char* pattern : {"1-", "0-9:0", "@P.y", "@P.y>high", "\"open"}) {
    CHECK(fails_with(ErrorCode::invalid_argument, [&] { select_points(mesh, pattern); }));
  }
  CHECK(fails_with(ErrorCode::not_found, [&] { select_points(mesh, "roof"); }));
  CHECK(fails_with(ErrorCode::type_mismatch, [&] { select_points(mesh, "@P>0"); }));
  CHECK(fails_with(ErrorCode::stale_handle, [&] { select_points(mesh, PointId{3, 9}); }));
}

}  // namespace kiln::test
