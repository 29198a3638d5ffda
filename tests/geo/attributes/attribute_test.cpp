#include "geo/store/store.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

template <class T>
void check_round_trip(const T& value) {
  Detail mesh = box();
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive, Domain::detail}) {
    mesh.add_attribute<T>(domain, "any name\n");
  }
  mesh.set(mesh.point_at(3), "any name\n", value);
  mesh.set(mesh.vertex_at(3), "any name\n", value);
  mesh.set(mesh.primitive_at(3), "any name\n", value);
  mesh.set("any name\n", value);
  mesh.compact();
  mesh.validate();
  CHECK((mesh.get<T>(mesh.point_at(3), "any name\n") == value));
  CHECK((mesh.get<T>(mesh.vertex_at(3), "any name\n") == value));
  CHECK((mesh.get<T>(mesh.primitive_at(3), "any name\n") == value));
  CHECK((mesh.get<T>("any name\n") == value));
  CHECK((mesh.get<T>(mesh.point_at(2), "any name\n") != value));
}

}  // namespace

TEST_CASE("every storage and tuple size lives on every domain") {
  check_round_trip(0.1F);
  check_round_trip(Eigen::Vector3d(0.1, 0.2, 0.3));
  check_round_trip(std::array{1, -2});
  check_round_trip(std::int64_t{1} << 60);
  check_round_trip(std::string("text"));
  check_round_trip(std::array<std::string, 2>{"a", "b"});
  check_round_trip(Eigen::Matrix4d::Constant(2).eval());
}

TEST_CASE("a corner sees vertex, then point, then primitive, then detail") {
  Detail mesh = box();
  const VertexId corner = mesh.vertex_at(5);
  int value = 0;
  for (const Domain domain : {Domain::detail, Domain::primitive, Domain::point, Domain::vertex}) {
    mesh.add_attribute<int>(domain, "x", {.default_value = ++value});
    CHECK(mesh.get<int>(corner, "x") == value);
    CHECK(mesh.find_attribute("x")->domain == domain);
  }
  CHECK(mesh.get<int>(mesh.primitive(corner), "x") == 2);
  mesh.remove_attribute(Domain::point, "x");
  CHECK(mesh.get<int>(mesh.point(corner), "x") == 1);
}

TEST_CASE("names bring their usual roles and defaults") {
  Detail mesh;
  mesh.add_attribute<Vec3>(Domain::point, "Cd");
  mesh.add_attribute<Quat>(Domain::point, "orient");
  mesh.add_attribute<Vec2>(Domain::point, "uv2");
  mesh.add_attribute<int>(Domain::point, "N");
  const PointId point = mesh.add_point(Vec3::Zero());
  CHECK(mesh.get<Vec3>(point, "Cd") == Vec3::Ones());
  CHECK(mesh.get<Quat>(point, "orient").isApprox(Quat::Identity()));
  CHECK(mesh.find_attribute("uv2")->role == Role::texcoord);
  CHECK(mesh.find_attribute("N")->role == Role::none);
}

TEST_CASE("wrong names, types and roles are refused") {
  Detail mesh = box();
  CHECK(fails_with(ErrorCode::not_found, [&] { mesh.set(mesh.point_at(0), "uv", Vec2(0, 0)); }));
  CHECK(fails_with(ErrorCode::not_found, [&] { mesh.point_group("none"); }));
  CHECK(fails_with(ErrorCode::type_mismatch, [&] { mesh.read<Vec3>(Domain::vertex, "uv"); }));
  CHECK(fails_with(ErrorCode::type_mismatch,
                   [&] { mesh.read_matrix<double>(Domain::vertex, "uv"); }));
  CHECK(fails_with(ErrorCode::type_mismatch,
                   [&] { mesh.add_attribute<float>(Domain::vertex, "uv"); }));
  CHECK(
      fails_with(ErrorCode::invalid_argument, [&] { mesh.remove_attribute(Domain::point, "P"); }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { mesh.promote_attribute(Domain::point, "P", Domain::vertex); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [&] {
    mesh.add_attribute({"x", Domain::point, {Storage::int32, 17}});
  }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { mesh.add_attribute<float>(Domain::point, "x", {.role = Role::edge}); }));
  CHECK(contents(mesh) == contents(box()));
}

TEST_CASE("a write never leaks into a copy, even one taken while the Writer is open") {
  Detail mesh = box();
  const Detail before = mesh;
  const auto positions = mesh.write<Vec3>(Domain::point, "P");
  positions[0].x() = 7;
  const Detail during = mesh;
  positions[0].x() = 8;
  CHECK(before.positions()[0].x() == -0.5F);
  CHECK(during.positions()[0].x() == 7);
  CHECK(mesh.positions()[0].x() == 8);
  CHECK(during.read<Vec3>(Domain::vertex, "N").data() ==
        mesh.read<Vec3>(Domain::vertex, "N").data());
}

TEST_CASE("a column marks the blocks that change") {
  Detail mesh = grid({.rows = 60, .columns = 60});
  const impl::Column& column = impl::store_of(mesh).points.at("P").values;
  const impl::Version before = column.version();
  CHECK_FALSE(column.changed_since(before));
  mesh.set_position(mesh.point_at(2500), Vec3::Zero());
  for (std::size_t block = 0; block < 4; ++block)
    CHECK(column.blocks_changed_since(before).contains(block) == (block == 2));
}

TEST_CASE("promotion averages reals, renormalises normals and copies the rest") {
  Detail mesh = box();
  mesh.promote_attribute(Domain::vertex, "N", Domain::point);
  CHECK_FALSE(mesh.has_attribute(Domain::vertex, "N"));
  for (const PointId point : mesh.points())
    CHECK(mesh.get<Vec3>(point, "N").isApprox(mesh.position(point).normalized()));
  mesh.promote_attribute(Domain::vertex, "uv", Domain::primitive);
  CHECK(mesh.get<Vec2>(mesh.primitive_at(4), "uv") == Vec2(0.5F, 0.5F));

  mesh.add_attribute<std::string>(Domain::primitive, "name");
  mesh.set(mesh.primitive_at(0), "name", "left");
  mesh.promote_attribute(Domain::primitive, "name", Domain::vertex);
  CHECK(mesh.get<std::string>(mesh.vertex_at(3), "name") == "left");
  CHECK(mesh.get<std::string>(mesh.vertex_at(4), "name").empty());
  mesh.validate();
}

TEST_CASE("promotion between any two domains keeps a constant") {
  const Domain from = GENERATE(Domain::point, Domain::vertex, Domain::primitive, Domain::detail);
  const Domain to = GENERATE(Domain::point, Domain::vertex, Domain::primitive, Domain::detail);
  Detail mesh = random_mesh(3);
  mesh.add_attribute<float>(from, "x");
  mesh.write_matrix<float>(from, "x").setConstant(0.1F);
  mesh.promote_attribute(from, "x", to);
  mesh.validate();
  CHECK(mesh.find_attribute("x")->domain == to);
  for (const VertexId vertex : mesh.vertices()) REQUIRE(mesh.get<float>(vertex, "x") == 0.1F);
}

}  // namespace kiln::test
