#include "rows.hpp"

namespace kiln::bench {

const std::vector<Row>& rows() {
  using enum Peer;
  static const std::vector<Row> table{
      {"compile_reused", "Compile, buffers reused", "meshoptimizer", serial, 10},
      {"compile_copy", "The same", "copying its output", serial, 0.4, yardstick},
      {"compile_fresh", "Compile to new buffers, in memory that was used before", "meshoptimizer",
       serial, 4},
      {"compile_first", "The first compile of a new process", "meshoptimizer", serial, 4},
      {"compile_moved", "Compile after moving every point", "Kiln's full compile", parallel, 0,
       yardstick},
      {"live_edit", "Move 100 neighbouring points, record undo, update", "Kiln's full compile",
       parallel, 50, yardstick},
      {"live_scattered", "The same for 100 scattered points", "Kiln's full compile", parallel, 0,
       yardstick},
      {"live_open", "Open a LiveMesh, and pick", "Kiln's full compile and tree", parallel, 0,
       yardstick},
      {"live_extrude", "Extrude one face, record undo, update a LiveMesh, pick",
       "Kiln's full compile and tree", parallel, 150, yardstick},
      {"live_bevel", "The same with a bevel", "Kiln's full compile and tree", parallel, 150,
       yardstick},
      {"live_delete", "The same, deleting it", "Kiln's full compile and tree", parallel, 150,
       yardstick},
      {"live_undo", "Undo or redo an extrusion, update, pick", "Kiln's full compile and tree",
       parallel, 150, yardstick},
      {"live_rays", "A batch of 200,000 random rays, after 10,000 such edits", "A fresh Raycaster",
       parallel, 0.8, 1e-6},
      {"live_single_rays", "The same", "That, with one call for each ray on both sides", serial,
       0.8, 1e-6},
      {"build", "Build, one element at a time", "OpenMesh, which also links half-edges", serial, 3},
      {"normals", "Point normals", "OpenMesh, unweighted", serial, 4, 1e-4},
      {"delete", "Delete a random half, compact", "CGAL, which also mends half-edges", serial, 3},
      {"read_obj", "Read OBJ", "tinyobjloader", serial, 7, 1e-6},
      {"read_ply", "Read binary PLY", "assimp", serial, 3, 1e-6},
      {"read_bgeo", "Read .bgeo"},
      {"obj_to_glb", "OBJ to GLB, whole process", "assimp", serial, 5, 1e-5},
      {"ao_rays", "AO rays, 100k triangles", "rtcOccluded1", parallel, 1.4, 1e-4},
      {"ao_bake", "AO bake of 77M rays", "Blender Cycles", parallel, 6.7, 0.01},
      {"surface_fit", "AO bake at 50k points, with the surface fit", "Kiln without the fit",
       parallel, 0.5, 0.01},
      {"noise", "Noise displacement, one octave", "Blender, with another noise", parallel, 5, 1e-3},
      {"extrude", "Extrude every face", "Blender", parallel, 12, 1e-5},
      {"subdivide", "Subdivide 250k quads once", "Blender, which goes on to the limit surface",
       parallel, 10, 1e-4},
      {"fuse", "Fuse 1M points to 250k", "Blender", parallel, 15, 1e-5},
      {"cusp", "Normals with a 30° cusp, where no edge is hard", "Blender", parallel, 5, 1e-4},
      {"tangents", "MikkTSpace tangents", "Blender", parallel, 8, 1e-4},
      {"vex_wrangle", "Arithmetic in VEX on 1M points", "Kiln's `wrangle`", parallel, 10, 1e-6},
      {"vex_arithmetic", "The same", "A loop in C++", parallel, 0.33, 1e-6},
      {"vex_neighbours", "The mean of each point's neighbours, in VEX", "A loop in C++", parallel,
       0.33, 1e-6},
      {"vex_neighbours_blender", "The same", "Blender's geometry nodes", parallel, 3, 1e-5},
      {"vex_nearest", "The nearest of 1M other points, in VEX", "A loop in C++", parallel, 0.33,
       1e-6},
      {"vex_nearest_blender", "The same", "Blender's geometry nodes", parallel, 3, 1e-5},
      {"vex_compile", "Compile 50 lines of VEX; the target is 1 ms"},
      {"boolean", "Boolean of two 100k-triangle solids", "CGAL", serial, 2, 1e-5},
      {"boolean_blender", "The same", "Blender, exact", parallel, 10, 1e-3},
      {"boolean_manifold", "The same", "Manifold as WebAssembly, its solids already built", serial,
       3, 1e-5},
      {"boolean_chain", "A chain of 200 small cuts in one of them",
       "Manifold as WebAssembly, its solids already built", serial, 3, 1e-3},
      {"small_cutter", "A small ball out of 1M quads",
       "Manifold as WebAssembly, its solids already built", serial, 0, 1e-2},
      {"next_cutter", "The next ball", "Kiln on the first", parallel, 10, yardstick},
      {"cards", "Exact order of 10,000 cards", "std::sort of depths", serial, 0.1, yardstick},
      {"cards_turned", "The same, turned and in perspective", "std::sort of depths", serial, 0.1,
       yardstick},
      {"cards_among", "The same, from among the cards", "std::sort of depths", serial, 0.1,
       yardstick},
      {"grid_2d", "100,000 moving boxes, 2D grid", "Box2D", serial, 3},
      {"tree_2d", "The same, quadtree", "Box2D", serial, 3},
      {"mixed_grid_2d", "Mixed sizes, 2D grid", "Box2D", serial},
      {"mixed_tree_2d", "Mixed sizes, quadtree", "Box2D", serial},
      {"grid_3d", "100,000 moving boxes, 3D grid", "FCL", serial, 3},
      {"tree_3d", "The same, octree", "FCL", serial, 3},
      {"mesh_contacts", "Mesh against mesh, every contact", "FCL", serial, 1, 1e-3},
      {"mesh_overlaps", "Mesh against mesh, yes or no", "FCL", serial, 1},
      {"forest",
       "Scatter 100,000 instances of a tree, save with GPU instancing, and build a Raycaster",
       "Kiln on 200, unpacked", parallel, 1, yardstick},
      {"forest_nodes", "The same, saved as nodes", "Kiln on 200, unpacked", parallel, 1, yardstick},
      {"forest_rays", "AO rays among those instances", "Kiln on the 200 nearest, unpacked",
       parallel, 0.6, 1e-3},
      {"scene_round_trip", "A GLB of 1,000 nodes and 100 meshes, read and written", "assimp export",
       serial, 2, 1e-4},
      {"one_face", "Extrude one face, 1,000 times", "Kiln on a cube", serial, 0, yardstick},
      {"plain_copy", "A plain copy of the torus's arrays, as the machine's own measure"},
      {"plain_gather", "Reading 1M rows of 32 bytes in random order, as another"},
  };
  return table;
}

std::vector<Entry>& entries() {
  static std::vector<Entry> list;
  return list;
}

KilnSide::KilnSide(const char* key, void (*run)(Trial&)) noexcept {
  entries().push_back({key, false, run});
}
PeerSide::PeerSide(const char* key, void (*run)(Trial&), bool (*is_installed)()) noexcept {
  entries().push_back({key, true, run, is_installed});
}

}  // namespace kiln::bench
