// A modelling tool's loop, from a script: pick, extrude, drag, paint, cut, undo. A copy of the
// buffers stands in for the GPU, and gets only what changed. The argument is the torus's side in
// quads.

#include <chrono>
#include <cstdio>
#include <string>

#include <kiln/kiln.hpp>

namespace {

/// A vertex buffer of positions and an index buffer for each chunk. A real one has every stream.
class Mirror {
 public:
  /// Returns the bytes that a real one would be sent.
  std::size_t upload(const kiln::LiveMesh& live) {
    buffers_.resize(live.chunks().size());
    std::size_t sent = 0;
    for (const std::size_t number : live.changed_chunks()) {
      const kiln::Snapshot& chunk = live.chunks()[number];
      buffers_[number].positions.assign(chunk.positions().begin(), chunk.positions().end());
      buffers_[number].indices.assign(chunk.indices().begin(), chunk.indices().end());
      sent += chunk.indices().size_bytes();
      for (const kiln::Stream& stream : chunk.streams()) sent += stream.bytes.size();
    }
    return sent;
  }

  /// Whether it draws the triangles of a Snapshot, in any order.
  bool shows(const kiln::Snapshot& snapshot) const {
    Triangles own;
    for (const Buffers& each : buffers_) list(each.positions, each.indices, own);
    Triangles wanted;
    list(snapshot.positions(), snapshot.indices(), wanted);
    std::ranges::sort(own);
    std::ranges::sort(wanted);
    return own == wanted;
  }

 private:
  struct Buffers {
    std::vector<kiln::Vec3> positions;
    std::vector<std::uint32_t> indices;
  };
  using Triangles = std::vector<std::array<float, 9>>;

  static void list(std::span<const kiln::Vec3> positions, std::span<const std::uint32_t> indices,
                   Triangles& out) {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (i % 3 == 0) out.emplace_back();
      std::copy_n(positions[indices[i]].data(), 3, &out.back()[3 * (i % 3)]);
    }
  }

  std::vector<Buffers> buffers_;
};

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

const kiln::Viewport viewport{
    {.eye = kiln::Vec3(0, 1, 2), .target = kiln::Vec3(0, 0, 0.5F)}, 1280, 720};

kiln::Vec2 cursor_at(int frame) {
  return {640 + 8 * frame, 360};
}

class Editor {
 public:
  explicit Editor(kiln::Detail opened)
      : mesh(std::move(opened)), history(mesh, {.max_bytes = SIZE_MAX}) {}

  kiln::Hit pick(int frame) const {
    return kiln::pick_primitive(live.raycaster(), viewport, cursor_at(frame)).value();
  }

  /// Runs a stage for some frames, and prints the median of each part of a frame.
  void stage(const char* name, int frames, const std::function<void(int)>& edit) {
    std::array<std::vector<double>, 4> samples;
    for (int frame = 0; frame < frames; ++frame) {
      samples[0].push_back(milliseconds_of([&] { edit(frame); }));
      samples[1].push_back(milliseconds_of([&] { live.update(mesh); }));
      samples[2].push_back(static_cast<double>(mirror_.upload(live)) / 1000);
      samples[3].push_back(milliseconds_of([&] { pick(frame); }));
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
  kiln::LiveMesh live{kiln::Detail()};

 private:
  Mirror mirror_;
};

bool edit_a_torus(int side) {
  kiln::Detail opened = kiln::torus({.rows = side, .columns = side});
  opened.add_attribute<kiln::Vec3>(kiln::Domain::point, "Cd");
  Editor editor(opened);
  kiln::Detail& mesh = editor.mesh;
  const float quad = 3 / static_cast<float>(side);

  std::puts(
      "| Stage | Edit, ms | Update, ms | Upload, kB | Next pick, ms |\n|---|--:|--:|--:|--:|");
  editor.stage("Open", 1, [](int) {});
  editor.stage("Pick an edge", 15, [&](int frame) {
    kiln::pick_edge(mesh, editor.live.raycaster(), viewport, cursor_at(frame));
  });
  editor.stage("Extrude", 15, [&](int frame) {
    editor.history.run("Extrude", [&] {
      kiln::extrude(mesh, {.group = editor.pick(frame).primitive, .distance = quad});
    });
  });

  const auto held =
      kiln::soft_select(mesh, {.group = editor.pick(0).primitive, .radius = 7 * quad});
  editor.stage("Drag", 15, [&](int) {
    for (const auto& [point, weight] : held)
      mesh.set_position(point, mesh.position(point) + weight * quad / 15 * kiln::Vec3::UnitY());
    editor.history.record("Drag", 1);
  });
  editor.stage("Paint", 15, [&](int frame) {
    kiln::paint(mesh, editor.live.raycaster(), kiln::ray_through(viewport, cursor_at(frame)),
                {.radius = 4 * quad});
    editor.history.record("Dab");
  });
  editor.stage("Subtract a ball", 15, [&](int frame) {
    kiln::Detail ball = kiln::sphere({.radius = 0.01F});
    kiln::transform(ball, {.translate = editor.pick(-2 * frame).position});
    editor.history.run("Subtract",
                       [&] { kiln::boolean(mesh, ball, {.op = kiln::BooleanOp::subtract}); });
  });
  const bool was_in_step = editor.is_in_step();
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
