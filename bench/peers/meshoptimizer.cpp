#include <meshoptimizer.h>

#include "../fixtures.hpp"
#include "../rows.hpp"

namespace kiln::bench {
namespace {

struct RenderVertex {
  Vec3 position;
  Vec3 normal;
  Vec2 uv;
};

struct RemapBuffers {
  std::vector<RenderVertex> corners;
  std::vector<unsigned> remap;
  std::vector<RenderVertex> vertices;
  std::vector<unsigned> indices;
};

/// Lists every corner, merges the equal ones, and fans each quad.
void remap_and_fan(Trial& trial, RemapBuffers& buffers) {
  const FlatMesh& flat = flat_torus_1m();
  trial.time([&] {
    auto& [corners, remap, vertices, indices] = buffers;
    const std::size_t count = flat.uvs.size();
    corners.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t point = flat.quads[i / 4][i % 4];
      corners[i] = {flat.positions[point], flat.normals[point], flat.uvs[i]};
    }
    remap.resize(count);
    vertices.resize(meshopt_generateVertexRemap(remap.data(), nullptr, count, corners.data(), count,
                                                sizeof(RenderVertex)));
    meshopt_remapVertexBuffer(vertices.data(), corners.data(), count, sizeof(RenderVertex),
                              remap.data());
    indices.resize(6 * flat.quads.size());
    unsigned* out = indices.data();
    for (std::size_t first = 0; first < count; first += 4) {
      for (const std::size_t corner : {0, 1, 2, 0, 2, 3}) *out++ = remap[first + corner];
    }
  });
  double sum = 0;
  for (const auto& [position, normal, uv] : buffers.vertices)
    sum += magnitude_of(std::array{position, normal}) + magnitude_of(std::array{uv});
  trial.gave(buffers.vertices.size() + buffers.indices.size(), sum);
}

void with_reused_buffers(Trial& trial) {
  static RemapBuffers buffers;
  remap_and_fan(trial, buffers);
}

const PeerSide reused_peer("compile_reused", with_reused_buffers);
const PeerSide fresh_peer("compile_fresh", [](Trial& trial) {
  RemapBuffers buffers;
  remap_and_fan(trial, buffers);
});

}  // namespace
}  // namespace kiln::bench
