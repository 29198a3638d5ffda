#include <numbers>
#include <random>

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/remesh.h>
#include <CGAL/Surface_mesh.h>
#include <CGAL/create_straight_skeleton_2.h>
#include <fmt/core.h>

#include "assets.hpp"

namespace kiln::bench {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;

void print_row(const std::string& name, double seconds, double peer, double target,
               const std::string& check) {
  fmt::print("| {} | {:.3f} | {:.3f} | {:.1f}×{} | {} |\n", name, seconds, peer, peer / seconds,
             mark(peer >= target * seconds), check);
}

void compare_voxels() {
  Detail open = model_named("stanford-bunny");
  clean(open);
  Detail closed = open;
  cap_holes(closed);
  const Summary before = summarise(closed);
  const float size = before.bounds.sizes().maxCoeff() / 256;
  save(closed, scratch_file("closed.obj"));
  const std::vector<double> peer = numbers_from_blender(
      "blender_voxels.py", {fmt::format("{}", size), scratch_file("closed.obj")});
  for (Detail* mesh : {&closed, &open}) {
    const double seconds = seconds_of([&] { voxel_remesh(*mesh, {.voxel_size = size}); });
    print_row(mesh == &open ? "The same with its holes open; Blender's closed"
                            : "Voxel remesh of the bunny, 256 long; Blender",
              seconds, peer.at(0), 5,
              fmt::format("{} faces ({}); volume {:.4f} ({:.4f}) of the capped scan's",
                          mesh->primitive_count(), peer.at(1),
                          summarise(*mesh).volume / before.volume, peer.at(2) / before.volume));
  }
}

void compare_remeshing() {
  Detail mesh = model_named("stanford-bunny");
  clean(mesh);
  mesh.compact();
  using Mesh = CGAL::Surface_mesh<Kernel::Point_3>;
  Mesh peer;
  for (const Vec3& place : mesh.positions()) peer.add_vertex({place.x(), place.y(), place.z()});
  const Snapshot snapshot = compile(mesh);
  for (std::size_t i = 0; i < snapshot.indices().size(); i += 3) {
    const auto corner = [&](std::size_t k) {
      return Mesh::Vertex_index(snapshot.indices()[i + k]);
    };
    peer.add_face(corner(0), corner(1), corner(2));
  }
  constexpr float length = 0.0012F;
  const double seconds =
      seconds_of([&] { remesh(mesh, {.edge_length = length, .angle_degrees = 180}); });
  const double peer_seconds = seconds_of([&] {
    CGAL::Polygon_mesh_processing::isotropic_remeshing(faces(peer), length, peer,
                                                       CGAL::parameters::number_of_iterations(5));
  });
  print_row("Remesh of the bunny, 5 rounds; CGAL", seconds, peer_seconds, 5,
            fmt::format("{} triangles ({})", mesh.primitive_count(), peer.number_of_faces()));
}

void compare_hulls() {
  Detail mesh = model_named("spot_quadrangulated");
  const double volume = summarise(mesh).volume;
  const std::vector<double> peer = numbers_from(
      {"node", peer_script("vhacd.mjs"), npm_prefix(), write_triangles(mesh, "spot"), "32"});
  const double seconds =
      seconds_of([&] { fit_colliders(mesh, {.shape = ColliderShape::hulls, .max_hulls = 32}); });
  const double share = summarise(mesh).volume / volume;
  print_row("Spot in 32 hulls; V-HACD in WebAssembly", seconds, peer.at(0), 5,
            fmt::format("{:.3f} of its volume ({:.3f}{})", share, peer.at(1) / volume,
                        mark(share <= 1.1)));
}

void compare_fracture() {
  Detail solid = sphere({.rows = 160, .columns = 316});
  noise(solid, {.amplitude = 0.08F, .frequency = 4});
  triangulate(solid);
  const double booleans = seconds_of([&] {
    for (int i = 0; i < 20; ++i) {
      Detail cutter = box();
      transform(cutter,
                {.translate = {0.5F, 0, 0}, .rotate = {7.0F * static_cast<float>(i), 0, 5}});
      Detail copy = solid;
      boolean(copy, cutter, {.op = BooleanOp::subtract});
    }
  });
  const double volume = summarise(solid).volume;
  std::size_t pieces = 0;
  const double seconds = seconds_of([&] { pieces = fracture(solid, {.count = 1000}).pieces; });
  print_row("1,000 cells of 100,000 triangles; 20 booleans with a box", seconds, booleans, 1,
            fmt::format("{} pieces, with {:.6f} of the volume", pieces,
                        summarise(solid).volume / volume));
}

void compare_roofs() {
  for (const bool is_square : {true, false}) {
    // A row of wings of many depths, or a ragged ring.
    std::vector<Vec3> corners;
    std::mt19937 engine(1);
    std::vector<float> lucks(1000);
    for (float& each : lucks) each = static_cast<float>(engine() % 10'000) / 100;
    const auto luck = [&](int i) { return lucks[i]; };
    for (int i = 0; i < 1000; ++i) {
      const float turn = -2 * std::numbers::pi_v<float> * static_cast<float>(i) / 1000;
      const int step = i < 500 ? (i + 1) / 2 : (1000 - i) / 2;
      corners.push_back(is_square
                            ? Vec3(static_cast<float>(4 * step), 0,
                                   (i < 500 ? 1.0F : -1.0F) * (2 + luck(i / 2 + 1) / 8))
                            : Vec3((400 + luck(i) / 10) * Vec3(std::cos(turn), 0, std::sin(turn))));
    }
    std::vector<Kernel::Point_2> outline;
    outline.reserve(corners.size());
    for (const Vec3& corner : corners) outline.emplace_back(corner.x(), -corner.z());
    double highest = 0;
    const double peer = seconds_of([&] {
      const auto skeleton =
          CGAL::create_interior_straight_skeleton_2(outline.begin(), outline.end());
      if (!skeleton) throw std::runtime_error("CGAL found no skeleton");
      for (auto node = skeleton->vertices_begin(); node != skeleton->vertices_end(); ++node)
        highest = std::max(highest, node->time());
    });
    Detail plan = polygon({corners});
    const double seconds = seconds_of([&] { roof(plan, {.pitch_degrees = 45}); });
    print_row(
        is_square ? "Roof of 1,000 square corners; CGAL's skeleton" : "The same, of a ragged ring",
        seconds, peer, 10,
        fmt::format("{:.4f} high ({:.4f})", summarise(plan).bounds.max().y(), highest));
  }
}

}  // namespace

void compare_solids() {
  fmt::print("| Work; peer | Kiln | Peer | Ratio | Result (the peer's) |\n|---|--:|--:|--:|---|\n");
  compare_voxels();
  compare_remeshing();
  compare_hulls();
  compare_fracture();
  compare_roofs();
}

}  // namespace kiln::bench
