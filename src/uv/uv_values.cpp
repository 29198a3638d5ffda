#include "uv/uv_values.hpp"

#include "base/text.hpp"
#include "geo/attributes/writing.hpp"
#include "ops/upkeep/surface_change.hpp"
#include "snapshot/stream_values.hpp"

namespace kiln::impl {

Array<Vec2> read_uvs(const Store& store, std::string_view name) {
  const Attribute* found = store.find(name);
  if (!found) {
    fail(ErrorCode::not_found, "there are no texture coordinates '{}'; 'unwrap{}' makes them",
         excerpt(name), name == standard::uv ? "" : " --attribute " + excerpt(name));
  }
  if (!holds_reals(found->info, 2)) expect_type(found->info, type_of<Vec2>);
  Array<Vec2> uvs(store.vertices.slots, Vec2::Zero());
  store.vertices.parallel_for_each([&](std::uint32_t vertex) {
    const Vec2 uv = reals_of<2>(found->values.row(store.row_of(vertex, found->info.domain)),
                                found->info.type.storage);
    if (uv.allFinite()) uvs[vertex] = uv;
  });
  return uvs;
}

void write_uvs(Store& store, const TriangleMesh& mesh, std::string_view name,
               std::span<const Vec2> uvs) {
  const RealRows rows = output_reals(store, Domain::vertex, name, 2);
  store.vertices.at(name).info.role = Role::texcoord;
  parallel_for(mesh.face_count(), [&](std::uint32_t face) {
    const Corners run = store.corners[mesh.primitives[face]];
    rows.set(run.first, uvs.subspan(run.first, run.count()));
  });
  uvs_changed(store, name);
}

}  // namespace kiln::impl
