#include <kiln/core.hpp>

#include "alone.hpp"
#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

/// The counts of render vertices and indices, and the magnitude of all that the vertices hold.
void report_buffers(Trial& trial, const Snapshot& snapshot) {
  trial.gave(snapshot.vertex_count() + snapshot.indices().size(),
             magnitude_of(snapshot.positions()) + magnitude_of(snapshot.stream<Vec3>("N")) +
                 magnitude_of(snapshot.stream<Vec2>("uv")));
}

// Rewiring a corner to its own point makes the Compiler run every stage again.
void compile_again(Trial& trial) {
  static Detail mesh = torus_1m();
  static Compiler compiler;
  mesh.rewire(mesh.vertex_at(0), mesh.point(mesh.vertex_at(0)));
  Snapshot snapshot;
  trial.time([&] { snapshot = compiler.compile(mesh); });
  report_buffers(trial, snapshot);
}

const KilnSide compile_reused("compile_reused", compile_again);
const KilnSide compile_beside_copy("compile_copy", compile_again);

const PeerSide copy_peer("compile_copy", [](Trial& trial) {
  static const Snapshot snapshot = compile(torus_1m());
  static std::vector<std::byte> copy;
  trial.time([&] {
    const auto indices = std::as_bytes(snapshot.indices());
    copy.assign(indices.begin(), indices.end());
    for (const Stream& stream : snapshot.streams())
      copy.insert(copy.end(), stream.bytes.begin(), stream.bytes.end());
  });
});

/// Moves a patch of 10 by 10 points, elsewhere each time, while a renderer holds the last Snapshot.
void move_live(std::size_t spacing, Trial& trial) {
  static Detail mesh = torus_1m();
  static History history(mesh);
  static Compiler compiler;
  static Snapshot shown;
  static std::size_t first = 0;
  constexpr int strokes = 50;
  Trial all;
  all.time([&] {
    for (int stroke = 0; stroke < strokes; ++stroke) {
      first += 77'777;
      for (std::size_t i = 0; i < 100; ++i) {
        const PointId point = mesh.point_at((first + spacing * (i / 10 * scaled(1000) + i % 10)) %
                                            mesh.point_count());
        mesh.set_position(point, mesh.position(point) * 1.00001F);
      }
      history.record("Move");
      shown = compiler.compile(mesh);
    }
  });
  trial.seconds = all.seconds / strokes;
}
const KilnSide live_edit("live_edit", [](Trial& trial) { move_live(1, trial); });
const PeerSide live_edit_peer("live_edit", compile_again);
const KilnSide live_scattered("live_scattered", [](Trial& trial) { move_live(9973, trial); });
const PeerSide live_scattered_peer("live_scattered", compile_again);

// Building the adjacency is part of the time.
const KilnSide compile_fresh("compile_fresh", [](Trial& trial) {
  const Detail mesh = torus_1m();
  Snapshot snapshot;
  trial.time([&] { snapshot = compile(mesh); });
  report_buffers(trial, snapshot);
});

// The allocator hands that row memory whose pages it has touched before. A program that has just
// opened a model has none, and pays for each page.
const KilnSide compile_first("compile_first", [](Trial& trial) {
  trial = measure_alone("compile_fresh", {.scale = scale(), .is_once = true});
});
const PeerSide compile_first_peer("compile_first", [](Trial& trial) {
  trial = measure_alone("compile_fresh", {.is_peer = true, .is_once = true});
});

const KilnSide compile_moved("compile_moved", [](Trial& trial) {
  static Detail mesh = torus_1m();
  static Compiler compiler;
  mesh.write_matrix<float>(Domain::point, "P") *= 1.001F;
  trial.time([&] { compiler.compile(mesh); });
});
const PeerSide compile_moved_peer("compile_moved", compile_again);

}  // namespace
}  // namespace kiln::bench
