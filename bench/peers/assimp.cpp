#include <stdexcept>

#include <assimp/Importer.hpp>
#include <assimp/scene.h>

#include <kiln/kiln.hpp>

#include "../process.hpp"

namespace kiln::bench {
namespace {

void read_ply_with_assimp(Trial& trial) {
  const std::string path = torus_file(".ply");
  Assimp::Importer importer;
  const aiScene* scene = nullptr;
  trial.time([&] { scene = importer.ReadFile(path, 0); });
  if (!scene) throw std::runtime_error(importer.GetErrorString());
  trial.result(scene->mMeshes[0]->mNumFaces);
}

const PeerSide read_ply_peer("read_ply", read_ply_with_assimp);
const PeerSide read_bgeo_peer("read_bgeo", read_ply_with_assimp);

const PeerSide convert_peer("obj_to_glb", [](Trial& trial) {
  const std::string out = scratch_file("assimp.glb");
  run_process({"assimp", "export", torus_file(".obj"), out, "-fglb2", "-tri", "-jiv"}, trial);
  trial.result(static_cast<double>(load(out).detail.primitive_count()));
});

}  // namespace
}  // namespace kiln::bench
