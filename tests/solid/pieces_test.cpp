#include <map>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

std::map<std::string, Detail> pieces_by_name(Detail mesh) {
  pack(mesh, {.by = "name"});
  std::map<std::string, Detail> pieces;
  for (const auto& [name, prototype] : mesh.prototypes()) pieces.emplace(name, *prototype);
  return pieces;
}

/// Requires that each is closed, and faces out.
double volume_of_pieces(const Detail& mesh) {
  double sum = 0;
  for (const auto& [name, piece] : pieces_by_name(mesh)) {
    const double volume = closed_volume(piece);
    CHECK(volume > 0);
    sum += volume;
  }
  return sum;
}

/// How many of the places lie in any piece.
std::size_t count_covered(const Detail& pieces, Detail places) {
  return group_inside(places, pieces);
}

}  // namespace

TEST_CASE("the pieces of a fracture are closed, and their volumes add up") {
  for (const char* line :
       {"box", "torus --rows 8 --columns 16", "box box --size 0.6,0.6,0.6 boolean --op subtract",
        "sphere --rows 8 --columns 12 noise transform --rotate 10,20,30 --translate 40,0,9"}) {
    for (const float roughness : {0.0F, 0.06F}) {
      CAPTURE(line, roughness);
      Detail mesh = model_of(line);
      const double before = closed_volume(mesh);
      const FractureResult result =
          fracture(mesh, {.count = 9, .seed = 3, .inner_material = "core", .roughness = roughness});
      CHECK(result.pieces >= 9);
      CHECK(pieces_by_name(mesh).size() == result.pieces);
      CHECK(volume_of_pieces(mesh) == Approx(before).epsilon(roughness > 0 ? 2e-3 : 1e-4));
      CHECK(select_primitives(mesh, "inside") == select_primitives(mesh, "@material=core"));
      CHECK(mesh.materials().contains("core"));
    }
  }
}

TEST_CASE("rough faces bulge, and fit their neighbours") {
  Detail mesh = box();
  Detail sites;
  sites.add_point({-0.2F, 0, 0});
  sites.add_point({0.2F, 0, 0});
  fracture_at(mesh, sites, {.roughness = 0.05F});
  const auto pieces = pieces_by_name(mesh);
  const Detail& left = pieces.at("piece_0");
  const Raycaster right(compile(pieces.at("piece_1")));
  CHECK(summarise(left).bounds.max().x() > 0.01F);
  CHECK(summarise(left).bounds.max().y() == 0.5F);
  Detail broken = left;
  scatter(broken, {.group = "inside", .count = 200});
  for (const PointId point : broken.points())
    REQUIRE(right.closest_point(broken.position(point))->distance < 1e-5F);
}

TEST_CASE("each piece is the cell of its site, with its pivot at its centre of mass") {
  Detail mesh = box({.size = {4, 1, 1}});
  Detail sites;
  for (const float x : {-2.0F, 0.0F, 0.0F, 1.0F, 90.0F}) sites.add_point({x, 0, 0});
  CHECK(fracture_at(mesh, sites, {.pack = true}).pieces == 3);
  const std::array middles{-1.5F, -0.25F, 1.25F};
  for (const PointId point : mesh.points()) {
    const std::size_t number = mesh.get<std::string>(point, "name").back() - '0';
    CHECK(mesh.position(point).isApprox(Vec3(middles.at(number), 0, 0), 1e-5F));
  }
  CHECK(summarise(mesh).volume == Approx(4));

  Detail mixed = model_of("box split-points grid transform --translate 3,0,0 merge");
  CHECK(fracture(mixed, {.count = 6}).is_sheet);
  delete_elements(mixed, {.group = "@P.x>2"});
  CHECK(volume_of_pieces(mixed) == Approx(1));

  Detail sheet = grid();
  CHECK(fracture(sheet, {.count = 7}).is_sheet);
  CHECK(pieces_by_name(sheet).size() == 7);
  CHECK(summarise(sheet).area == Approx(1));
}

TEST_CASE("convex pieces cover a model, and keep a doorway open and a cup hollow") {
  const std::string turned = " transform --rotate 0,33,0 --translate 20,0,5";
  Detail wall = model_of(
      "box --size 6,3,0.4 box --size 1,3,1 transform --translate -1.1,-0.9,0 boolean --op "
      "subtract" +
      turned);
  const double volume = closed_volume(wall);
  fit_colliders(wall, {.shape = ColliderShape::hulls, .prefix = "UCX_"});
  CHECK(pieces_by_name(wall).size() == 3);
  CHECK(pieces_by_name(wall).contains("UCX_part0_02"));
  CHECK(volume_of_pieces(wall) == Approx(volume).epsilon(1e-3));

  const Detail cup = model_of(
      "cylinder --columns 16 cylinder --columns 16 --radius 0.42 transform --translate 0,0.1,0 "
      "boolean --op subtract");
  Detail hulls = cup;
  fit_colliders(hulls, {.shape = ColliderShape::hulls, .max_hulls = 12, .max_vertices = 16});
  CHECK(pieces_by_name(hulls).size() <= 12);
  for (const auto& [name, piece] : pieces_by_name(hulls)) CHECK(piece.point_count() <= 16);
  CHECK(count_covered(hulls, model_of("cylinder --radius 0.3 --height 0.6 scatter")) == 0);
  CHECK(count_covered(hulls, model_of("cylinder --radius 0.46 --height 0.99 --open scatter")) ==
        100);

  Detail thin = model_of("cylinder --columns 12 --open split-points");
  fit_colliders(thin, {.shape = ColliderShape::hulls, .max_hulls = 6});
  CHECK(pieces_by_name(thin).size() <= 6);
  CHECK(summarise(thin).volume < 0.2);

  Detail block = model_of("cylinder --rows 3");
  fit_colliders(block, {.shape = ColliderShape::hulls});
  CHECK(pieces_by_name(block).size() == 1);
}

TEST_CASE("a hull keeps the points at its corners, with their attributes") {
  Detail cloud = model_of("box sphere --radius 0.4 merge vex v@was=@P");
  hull(cloud);
  CHECK(closed_volume(cloud) == Approx(1));
  CHECK(cloud.point_count() == 8);
  for (const PointId point : cloud.points())
    CHECK(cloud.get<Vec3>(point, "was") == cloud.position(point));
  Detail straight = line();
  CHECK(fails_with(ErrorCode::invalid_argument, [&] { hull(straight); }));
}

TEST_CASE("both remeshers can name the faces that they make") {
  const std::string step = GENERATE("remesh --edge-length 0.3", "voxel-remesh --voxel-size 0.2");
  const Detail mesh =
      model_of("box copy --translate 3,0,0 " + step + " --group 6-11 --new-group made");
  CHECK(mesh.primitive_count() > 12);
  CHECK(select_primitives(mesh, "made") == select_primitives(mesh, "@P.x>1"));
}

}  // namespace kiln::test
