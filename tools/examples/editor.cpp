// A modelling tool's loop, from a script: pick, extrude, drag, paint, undo. A copy of the buffers
// stands in for the GPU, and gets only what changed. The argument is the torus's side in quads.

#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>

#include <kiln/kiln.hpp>

namespace {

class Mirror {
 public:
  /// Returns the bytes sent.
  std::size_t upload(const kiln::Snapshot& snapshot, const kiln::Changes& changes) {
    std::size_t sent = send(std::as_bytes(snapshot.indices()), 4, changes.indices, indices_);
    streams_.resize(snapshot.streams().size());
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const auto bytes = snapshot.streams()[i].bytes;
      sent += send(bytes, bytes.size() / snapshot.vertex_count(), changes.streams[i], streams_[i]);
    }
    return sent;
  }

  bool shows(const kiln::Snapshot& snapshot) const {
    return std::ranges::equal(indices_, std::as_bytes(snapshot.indices())) &&
           std::ranges::equal(streams_, snapshot.streams(), std::ranges::equal, {},
                              &kiln::Stream::bytes);
  }

 private:
  static std::size_t send(std::span<const std::byte> from, std::size_t stride,
                          const std::vector<kiln::Interval>& changed, std::vector<std::byte>& to) {
    to.resize(from.size());
    std::size_t sent = 0;
    for (const kiln::Interval& rows : changed) {
      std::memcpy(&to[rows.first * stride], &from[rows.first * stride], rows.count * stride);
      sent += rows.count * stride;
    }
    return sent;
  }

  std::vector<std::byte> indices_;
  std::vector<std::vector<std::byte>> streams_;
};

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

class Editor {
 public:
  explicit Editor(kiln::Detail opened) : mesh(std::move(opened)), history(mesh) {}

  /// Runs a stage for some frames, and prints the median of each part of a frame.
  void stage(const char* name, int frames, const std::function<void(int)>& edit) {
    std::array<std::vector<double>, 4> samples;
    for (int frame = 0; frame < frames; ++frame) {
      samples[0].push_back(milliseconds_of([&] { edit(frame); }));
      samples[1].push_back(milliseconds_of([&] { shown_ = compiler_.compile(mesh); }));
      samples[2].push_back(static_cast<double>(mirror_.upload(shown_, compiler_.changes())) / 1000);
      samples[3].push_back(milliseconds_of([&] { raycaster.update(shown_); }));
    }
    std::printf("| %s |", name);
    for (std::vector<double>& each : samples) {
      std::ranges::sort(each);
      std::printf(" %.2f |", each[each.size() / 2]);
    }
    std::puts("");
  }

  bool is_in_step() const { return mirror_.shows(kiln::compile(mesh)); }

  kiln::Detail mesh;
  kiln::History history;
  kiln::Raycaster raycaster{kiln::Snapshot()};

 private:
  kiln::Compiler compiler_;
  kiln::Snapshot shown_;
  Mirror mirror_;
};

bool edit_a_torus(int side) {
  kiln::Detail opened = kiln::torus({.rows = side, .columns = side});
  opened.add_attribute<kiln::Vec3>(kiln::Domain::point, "Cd");
  Editor editor(opened);
  kiln::Detail& mesh = editor.mesh;
  const kiln::Viewport viewport{
      {.eye = kiln::Vec3(0, 1, 2), .target = kiln::Vec3(0, 0, 0.5F)}, 1280, 720};
  const auto cursor = [](int frame) { return kiln::Vec2(640 + frame, 360); };
  const float quad = 3 / static_cast<float>(side);

  std::puts(
      "| Stage | Edit, ms | Compile, ms | Upload, kB | Raycaster, ms |\n|---|--:|--:|--:|--:|");
  editor.stage("Open", 1, [](int) {});
  kiln::PrimitiveId face;
  editor.stage("Pick a polygon", 30, [&](int frame) {
    face = kiln::pick_primitive(editor.raycaster, viewport, cursor(frame)).value().primitive;
  });
  editor.stage("Pick an edge", 30, [&](int frame) {
    kiln::pick_edge(mesh, editor.raycaster, viewport, cursor(frame));
  });
  editor.stage("Extrude", 5, [&](int) {
    editor.history.run(
        "Extrude", [&] { face = kiln::extrude(mesh, {.group = face, .distance = quad}).front[0]; });
  });

  const auto held = kiln::soft_select(mesh, {.group = face, .radius = 7 * quad});
  editor.stage("Drag", 30, [&](int) {
    for (const auto& [point, weight] : held)
      mesh.set_position(point, mesh.position(point) + weight * quad / 30 * kiln::Vec3::UnitY());
    editor.history.record("Drag", 1);
  });
  editor.stage("Paint", 30, [&](int frame) {
    kiln::paint(mesh, editor.raycaster, kiln::ray_through(viewport, cursor(3 * frame)),
                {.radius = 4 * quad});
    editor.history.record("Dab");
  });
  const bool was_in_step = editor.is_in_step();
  std::printf("| Undo history, kB | %zu | | | |\n", editor.history.bytes() / 1000);
  const auto steps = static_cast<int>(editor.history.undo_names().size());
  editor.stage("Undo", steps, [&](int) { editor.history.undo(); });
  return was_in_step && editor.is_in_step() &&
         std::ranges::equal(mesh.positions(), opened.positions());
}

}  // namespace

int main(int argc, char** argv) try {
  const bool is_right = edit_a_torus(argc > 1 ? std::stoi(argv[1]) : 1000);
  std::puts(is_right ? "The mirror matches a fresh compile." : "The mirror is wrong.");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
