#include <kiln/core.hpp>

#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

double output_size(const Snapshot& snapshot) {
  return static_cast<double>(snapshot.vertex_count() + snapshot.indices().size());
}

// Rewiring a corner to its own point makes the Compiler run every stage again.
const KilnSide compile_reused("compile_reused", [](Trial& trial) {
  static Detail mesh = torus_1m();
  static Compiler compiler;
  mesh.rewire(mesh.vertex_at(0), mesh.point(mesh.vertex_at(0)));
  trial.time([&] { trial.result(output_size(compiler.compile(mesh))); });
});

// Building the adjacency is part of the time.
const KilnSide compile_fresh("compile_fresh", [](Trial& trial) {
  const Detail mesh = torus_1m();
  Snapshot snapshot;
  trial.time([&] { snapshot = compile(mesh); });
  trial.result(output_size(snapshot));
});

const KilnSide compile_moved("compile_moved", [](Trial& trial) {
  static Detail mesh = torus_1m();
  static Compiler compiler;
  mesh.write_matrix<float>(Domain::point, "P") *= 1.001F;
  trial.time([&] { trial.result(output_size(compiler.compile(mesh))); });
});

}  // namespace
}  // namespace kiln::bench
