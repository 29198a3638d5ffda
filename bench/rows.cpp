#include "rows.hpp"

namespace kiln::bench {

const std::vector<Row>& rows() {
  static const std::vector<Row> table{
      {"compile_reused", "Compile, buffers reused", "meshoptimizer", 10},
      {"compile_copy", "The same", "Copying its output", 0.33},
      {"compile_fresh", "Compile, fresh buffers", "meshoptimizer", 4},
      {"compile_moved", "Compile after moving every point", "meshoptimizer", 0},
      {"live_edit", "Move 100 points, record undo, update", "Kiln's full compile", 50},
      {"live_scattered", "The same, scattered over the mesh", "Kiln's full compile", 0},
      {"build", "Build, one element at a time", "OpenMesh", 3},
      {"normals", "Point normals", "OpenMesh", 4, 1e-4},
      {"delete", "Delete a random half, compact", "CGAL", 3},
      {"read_obj", "Read OBJ", "tinyobjloader", 4, 1e-6},
      {"read_ply", "Read binary PLY", "assimp", 3},
      {"read_bgeo", "Read .bgeo", "assimp, that PLY", 3},
      {"obj_to_glb", "OBJ to GLB, whole process", "assimp", 5},
      {"ao_rays", "AO rays, 100k triangles", "rtcOccluded1", 1.4, 1e-4},
      {"ao_bake", "AO bake at points, 50k points", "Blender Cycles", 40, 0.01},
      {"surface_fit", "The same with the surface fit", "Kiln at points", 0.5, 0.01},
      {"noise", "Noise displacement, one octave", "Blender", 5},
      {"extrude", "Extrude every face", "Blender", 5},
      {"subdivide", "Subdivide 250k quads once", "Blender", 10},
      {"fuse", "Fuse 1M points to 250k", "Blender", 5},
      {"cusp", "Normals with a 30° cusp", "Blender", 5},
      {"tangents", "MikkTSpace tangents", "Blender", 3, 1e-4},
      {"boolean", "Boolean of two 100k-triangle solids", "CGAL", 2, 1e-5},
      {"boolean_blender", "The same", "Blender, exact", 10, 1e-3},
      {"small_cutter", "A small ball out of 1M quads", "Kiln, finding what it touches", 0, 0.1},
      {"cards", "Exact order of 10,000 cards", "std::sort of depths", 0.1},
      {"cards_turned", "The same, turned and in perspective", "std::sort of depths", 0.1},
      {"cards_among", "The same, from among the cards", "std::sort of depths", 0.1},
      {"grid_2d", "100,000 moving boxes, 2D grid", "Box2D", 3},
      {"tree_2d", "The same, quadtree", "Box2D", 3},
      {"mixed_grid_2d", "Mixed sizes, 2D grid", "Box2D", 0},
      {"mixed_tree_2d", "Mixed sizes, quadtree", "Box2D", 0},
      {"grid_3d", "100,000 moving boxes, 3D grid", "FCL", 3},
      {"tree_3d", "The same, octree", "FCL", 3},
      {"mesh_contacts", "Mesh against mesh, every contact", "FCL", 1, 1e-3},
      {"mesh_overlaps", "Mesh against mesh, yes or no", "FCL", 1},
      {"one_face", "Extrude one face, 1,000 times", "Kiln on a cube", 0},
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
PeerSide::PeerSide(const char* key, void (*run)(Trial&)) noexcept {
  entries().push_back({key, true, run});
}

}  // namespace kiln::bench
