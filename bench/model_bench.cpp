// Blender's meshes carry UVs and no normals, so where normals are not needed, Kiln's have none
// either.

#include <set>

#include <kiln/core.hpp>

#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

Detail bare_torus(int side) {
  Detail mesh = torus({.rows = scaled(side), .columns = scaled(side)});
  mesh.remove_attribute(Domain::point, "N");
  return mesh;
}

template <class Work>
void time_on(Detail mesh, Trial& trial, const Work& work) {
  trial.time([&] { work(mesh); });
  trial.result(static_cast<double>(mesh.point_count() + mesh.primitive_count()));
}

const KilnSide noise_side("noise", [](Trial& trial) {
  time_on(bare_torus(1000), trial, [](Detail& mesh) { noise(mesh); });
});

const KilnSide extrude_side("extrude", [](Trial& trial) {
  time_on(bare_torus(1000), trial,
          [](Detail& mesh) { extrude(mesh, {.distance = 0.01F, .individual = true}); });
});

const KilnSide subdivide_side("subdivide", [](Trial& trial) {
  time_on(bare_torus(500), trial, [](Detail& mesh) { subdivide(mesh); });
});

const KilnSide fuse_side("fuse", [](Trial& trial) {
  Detail loose = bare_torus(500);
  split_points(loose);
  time_on(std::move(loose), trial, [](Detail& mesh) { fuse(mesh, {.distance = 1e-4F}); });
});

const KilnSide cusp_side("cusp", [](Trial& trial) {
  Detail mesh = torus_1m();
  trial.time([&] { compute_normals(mesh, {.cusp_degrees = 30}); });
  trial.result(static_cast<double>(mesh.vertex_count()));
});

const KilnSide tangents_side("tangents", [](Trial& trial) {
  Detail mesh = torus_1m();
  trial.time([&] { compute_tangents(mesh); });
  trial.result(mesh.read_matrix<float>(Domain::vertex, "tangent").cast<double>().cwiseAbs().sum());
});

void subtract_scans(Trial& trial) {
  static const Detail cutter = boolean_input(true);
  Detail mesh = boolean_input(false);
  trial.time([&] { boolean(mesh, cutter, {.op = BooleanOp::subtract}); });
  trial.result(summarise(mesh).volume);
}
const KilnSide boolean_side("boolean", subtract_scans);
const KilnSide boolean_again("boolean_blender", subtract_scans);

Detail small_cutter() {
  Detail ball = sphere({.radius = 0.03F});
  transform(ball, {.translate = {0.5F, 0.2F, 0}});
  return ball;
}

// The result of both is the number of the torus's faces that the ball cuts.
const KilnSide small_cutter_side("small_cutter", [](Trial& trial) {
  Detail mesh = torus_1m();
  const Detail ball = small_cutter();
  Made made;
  trial.time(
      [&] { made = boolean(mesh, ball, {.op = BooleanOp::subtract, .first_group = "torus"}); });
  trial.result(static_cast<double>(std::ranges::count_if(
      made.primitives, [&](PrimitiveId face) { return mesh.in_group(face, "torus"); })));
});
const PeerSide small_cutter_peer("small_cutter", [](Trial& trial) {
  const Snapshot mesh = compile(torus_1m());
  const PlacedMesh ball{MeshCollider(compile(small_cutter()))};
  std::set<PrimitiveId> faces;
  trial.time([&] {
    const auto pairs = touching_primitives({MeshCollider(mesh)}, ball).value();
    for (const auto& pair : pairs) faces.insert(pair.first);
  });
  trial.result(static_cast<double>(faces.size()));
});

/// A thousand extrusions, each of the face that the last one made.
void extrude_one_face(Detail mesh, Trial& trial) {
  mesh.reserve(
      {mesh.point_count() + 5000, mesh.vertex_count() + 25'000, mesh.primitive_count() + 6000});
  PrimitiveId face = extrude(mesh, {.group = mesh.primitive_at(3)}).front[0];
  trial.time([&] {
    for (int i = 0; i < 1000; ++i) face = extrude(mesh, {.group = face}).front[0];
  });
  trial.result(static_cast<double>(mesh.vertices(face).size()));
}

const KilnSide one_face_side("one_face", [](Trial& trial) { extrude_one_face(torus_1m(), trial); });
const PeerSide one_face_peer("one_face", [](Trial& trial) {
  Detail cube = box();
  compute_normals(cube, {.cusp_degrees = 180});
  extrude_one_face(std::move(cube), trial);
});

}  // namespace
}  // namespace kiln::bench
