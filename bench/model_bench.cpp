// Blender's meshes carry UVs and no normals, so where normals are not needed, Kiln's have none
// either.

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
  trial.outcome = outcome_of(mesh);
}

// The two noises differ, so the measure is only how many points have moved.
const KilnSide noise_side("noise", [](Trial& trial) {
  const Detail before = bare_torus(1000);
  Detail mesh = bare_torus(1000);
  trial.time([&] { noise(mesh); });
  double moved = 0;
  for (std::size_t i = 0; i < mesh.point_count(); ++i)
    moved += mesh.positions()[i] != before.positions()[i] ? 1 : 0;
  trial.gave(mesh.point_count(), moved);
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
  double sum = 0;
  for (const VertexId vertex : mesh.vertices()) sum += mesh.get<Vec3>(vertex, "N").cwiseAbs().sum();
  trial.gave(mesh.vertex_count(), sum);
});

const KilnSide tangents_side("tangents", [](Trial& trial) {
  Detail mesh = torus_1m();
  trial.time([&] { compute_tangents(mesh); });
  trial.gave(mesh.vertex_count(), magnitude_of(mesh.read<Vec4>(Domain::vertex, "tangent")));
});

void subtract_scans(Trial& trial) {
  static const Detail cutter = boolean_input(true);
  Detail mesh = boolean_input(false);
  trial.time([&] { boolean(mesh, cutter, {.op = BooleanOp::subtract}); });
  trial.gave(0, summarise(mesh).volume);
}
const KilnSide boolean_side("boolean", subtract_scans);
const KilnSide boolean_beside_blender("boolean_blender", subtract_scans);
const KilnSide boolean_beside_manifold("boolean_manifold", subtract_scans);

// The measure is the volume that goes, since what stays is nearly all.
const KilnSide small_cutter_side("small_cutter", [](Trial& trial) {
  static const double whole = summarise(torus_1m()).volume;
  Detail mesh = torus_1m();
  const Detail ball = small_cutter();
  trial.time([&] { boolean(mesh, ball, {.op = BooleanOp::subtract}); });
  trial.gave(0, whole - summarise(mesh).volume);
});

const KilnSide chain_side("boolean_chain", [](Trial& trial) {
  static const std::vector<Detail> balls = chain_of_cutters();
  Detail mesh = boolean_input(false);
  const double whole = summarise(mesh).volume;
  trial.time([&] {
    for (const Detail& ball : balls) boolean(mesh, ball, {.op = BooleanOp::subtract});
  });
  trial.gave(0, whole - summarise(mesh).volume);
});

/// A thousand extrusions, each of the face that the last one made.
void extrude_one_face(Detail mesh, Trial& trial) {
  mesh.reserve(
      {mesh.point_count() + 5000, mesh.vertex_count() + 25'000, mesh.primitive_count() + 6000});
  PrimitiveId face = extrude(mesh, {.group = mesh.primitive_at(3)}).front[0];
  trial.time([&] {
    for (int i = 0; i < 1000; ++i) face = extrude(mesh, {.group = face}).front[0];
  });
}

const KilnSide one_face_side("one_face", [](Trial& trial) { extrude_one_face(torus_1m(), trial); });
const PeerSide one_face_peer("one_face", [](Trial& trial) {
  Detail cube = box();
  compute_normals(cube, {.cusp_degrees = 180});
  extrude_one_face(std::move(cube), trial);
});

}  // namespace
}  // namespace kiln::bench
