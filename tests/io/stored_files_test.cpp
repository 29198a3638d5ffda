// Files as the first release wrote them. Every later one must open them whole, so never rewrite
// them.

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

}  // namespace kiln::test
