// Files as each release wrote them. Every later one must open them whole, so never rewrite them.

#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("geometry and recipes of format version 1 open whole") {
  const fs::path file = source_path("tests/io/version_1") /
                        GENERATE("recipe.json", "model.geo", "model.bgeo", "model.bgeo.sc");
  CAPTURE(file);
  const Detail mesh = file.extension() == ".json" ? Graph(file).cook().detail : load(file).detail;
  CHECK(closed_volume(mesh) == Approx(5 - 0.125));
  CHECK(mesh.primitive_count() == 17);
  CHECK(select_primitives(mesh, "top").size() == 1);
  CHECK(select_vertices(mesh, "seam").size() == 12);
  CHECK(select_primitives(mesh, "@material=oak").size() == 17);
  CHECK(mesh.materials().at("oak").colour == Vec3(0.5F, 0.25F, 0.125F));
  for (const PointId point : mesh.points())
    CHECK(mesh.get<float>(point, "wear") == mesh.position(point).y() / 4);
}

TEST_CASE("prototypes, arrays and baked textures of release 0.2 open whole") {
  const fs::path file =
      source_path("tests/io/release_0.2") / GENERATE("recipe.json", "scene.geo", "scene.bgeo.sc");
  CAPTURE(file);
  const Detail scene = file.extension() == ".json" ? Graph(file).cook().detail : load(file).detail;
  scene.validate();
  const Detail& fence = *scene.prototypes().at("fence");
  REQUIRE(fence.point_count() == 3);
  CHECK(fence.position(fence.point_at(2)) == Vec3(4, 0, 0));

  const Detail& post = *fence.prototypes().at("post");
  CHECK(closed_volume(post) == Approx(2));
  CHECK(post.get<std::vector<std::int32_t>>(post.point_at(2), "ends") == std::vector{2, 5});
  CHECK(post.get<std::vector<std::string>>(post.point_at(2), "tags") ==
        std::vector<std::string>{"a", "b"});

  const Material& oak = post.materials().at("oak");
  CHECK(oak.alpha_cutoff == 0.25F);
  CHECK(oak.double_sided);
  // An even sky of 2 lights a convex shape to 2, which only floats can hold.
  CHECK(oak.extra_textures.at("light").baked->at(8, 8).x() == Approx(2).epsilon(0.01));
}

}  // namespace kiln::test
