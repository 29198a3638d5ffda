#include <cstring>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// The contents, and every handle and hole.
std::string exact_state(const Detail& mesh) {
  std::string state = contents(mesh) + std::to_string(mesh.materials().size());
  const auto put = [&](auto handles, Domain domain) {
    state += std::to_string(mesh.slot_count(domain));
    for (const auto id : handles) state.append(reinterpret_cast<const char*>(&id), sizeof(id));
  };
  put(mesh.points(), Domain::point);
  put(mesh.vertices(), Domain::vertex);
  put(mesh.primitives(), Domain::primitive);
  return state;
}

void edit_at_random(Detail& mesh, Random& random) {
  const auto any = [&](const auto& ids) { return ids.at(random.below(ids.size())); };
  const PrimitiveId primitive = any(select_primitives(mesh, {}));
  const VertexId corner = mesh.vertices(primitive)[0];
  const PointId point = mesh.point(corner);
  switch (random.below(24)) {
    case 0: return mesh.remove(primitive);
    case 1: return mesh.remove(point);
    case 2:
      return void(mesh.add_polygon(
          {point, mesh.add_point(random.in_cube()), any(select_points(mesh, {}))}));
    case 3: return void(split_edge(mesh, corner));
    case 4: return void(collapse_edge(mesh, corner));
    case 5: return void(mesh.compact());
    case 6: return mesh.reverse(primitive);
    case 7:
      return assign_material(mesh, {.group = primitive, .name = std::to_string(random.below(5))});
    case 8: return mesh.set_in_group(point, "some", !mesh.in_group(point, "some"));
    case 9: return void(compute_normals(mesh, {random.below(2) == 0 ? 30.0F : 180.0F}));
    case 10:
      if (mesh.is_closed(primitive)) extrude(mesh, {.group = primitive, .front_group = "front"});
      return;
    case 11:
      if (const auto normals = mesh.find_attribute("N"))
        mesh.remove_attribute(normals->domain, "N");
      return;
    case 12: return transform(mesh, {.rotate = {10, 20, 0}});
    case 13: return mesh.set(corner, "uv", Vec2(random.below(2), 0));
    case 14:
      for (const VertexId each : mesh.vertices(point))
        mesh.set(each, "uv", mesh.get<Vec2>(each, "uv") * 2);
      return;
    case 15: return void(mesh.write<Vec3>(Domain::point, "Cd")[point.slot] = random.in_cube());
    case 16: return transform(mesh, {.group = point, .translate = random.in_cube()});
    case 17: return void(mesh.add_point(random.in_cube()));
    default: return mesh.set_position(point, random.in_cube());
  }
}

/// Buffers that get only the reported intervals.
class Uploads {
 public:
  void take(const Snapshot& snapshot, const Changes& changes) {
    if (changes.is_reshaped) buffers_.resize(2 + snapshot.streams().size());
    REQUIRE(buffers_.size() == 2 + changes.streams.size());
    const auto send = [&](std::string& to, std::span<const std::byte> from, std::size_t stride,
                          const std::vector<Interval>& intervals) {
      if (changes.is_reshaped) to.resize(from.size());
      for (const auto& [first, count] : intervals) {
        REQUIRE((first + count) * stride <= to.size());
        std::memcpy(&to[first * stride], &from[first * stride], count * stride);
      }
      REQUIRE(to.size() == from.size());
      REQUIRE((to.empty() || std::memcmp(to.data(), from.data(), to.size()) == 0));
    };
    send(buffers_[0], std::as_bytes(snapshot.indices()), 4, changes.indices);
    send(buffers_[1], std::as_bytes(snapshot.line_indices()), 4, changes.line_indices);
    for (std::size_t i = 0; i < changes.streams.size(); ++i) {
      const Stream& stream = snapshot.streams()[i];
      send(buffers_[2 + i], stream.bytes, sizeof(float) * stream.info.type.size,
           changes.streams[i]);
    }
  }

 private:
  std::vector<std::string> buffers_;
};

}  // namespace

TEST_CASE(
    "over random edits, undos and redos, states are exact and updates equal a fresh compile") {
  const std::uint32_t seed = GENERATE(range(0U, 6U));
  Random random(seed);
  Detail mesh = random_mesh(seed, seed < 4 ? 150 : 2500);
  History history(mesh);
  std::vector<std::string> states{exact_state(mesh)};
  std::size_t present = 0;
  Compiler compiler;
  Uploads uploads;
  std::vector<Snapshot> held(1 + seed % 4);
  for (int turn = 0; turn < (seed < 4 ? 250 : 80); ++turn) {
    CAPTURE(seed, turn);
    const std::size_t choice = random.below(10);
    if (choice < 3) {
      REQUIRE(history.undo() == (present > 0));
      present -= present > 0 ? 1 : 0;
    } else if (choice < 5) {
      REQUIRE(history.redo() == (present + 1 < states.size()));
      present = std::min(present + 1, states.size() - 1);
    } else if (choice == 5) {
      CHECK(fails_with(ErrorCode::stale_handle, [&] {
        history.run("Fails", [&] { edit_at_random(mesh, random), mesh.remove(PointId()); });
      }));
    } else if (history.run("Edit", [&] { edit_at_random(mesh, random); })) {
      states.resize(++present);
      states.push_back(exact_state(mesh));
    }
    mesh.validate();
    REQUIRE((exact_state(mesh) == states[present]));
    const Snapshot snapshot = compiler.compile(mesh);
    uploads.take(snapshot, compiler.changes());
    REQUIRE((contents(snapshot) == contents(compile(mesh))));
    held[random.below(held.size())] = random.below(4) < seed ? snapshot : Snapshot();
  }
}

TEST_CASE("a stroke costs the History and the GPU only what it touched") {
  Detail mesh = torus({.rows = 200, .columns = 200});
  if (GENERATE(false, true)) mesh.promote_attribute(Domain::point, "N", Domain::vertex);
  History history(mesh);
  Compiler compiler;
  Snapshot shown = compiler.compile(mesh);
  for (std::size_t stroke = 0; stroke < 20; ++stroke) {
    const Selection brush = IdRange(mesh.point_at(1000 * stroke + 250), 100);
    history.run("Stroke", [&] { transform(mesh, {.group = brush, .translate = {0, 1e-4F, 0}}); });
    shown = compiler.compile(mesh);
    CHECK_FALSE(compiler.changes().is_reshaped);
    CHECK(compiler.changes().indices.empty());
    REQUIRE(compiler.changes().streams[0].size() == 1);
    CHECK(compiler.changes().streams[0][0].count <= 128);
    CHECK(compiler.changes().streams[2].empty());
  }
  CHECK(history.bytes() < 20 * 25'000);
}

TEST_CASE("a drag is one step, a budget forgets the oldest, and no handle comes back to life") {
  Detail mesh = grid({.rows = 40, .columns = 40});
  const std::string start = exact_state(mesh);
  History history(mesh, {.max_bytes = 100'000});
  for (int frame = 0; frame < 500; ++frame) {
    mesh.set_position(mesh.point_at(frame % 3 * 600), Vec3(float(frame), 0, 0));
    history.record("Drag", 7);
  }
  const PointId added = mesh.add_point(Vec3::Zero());
  CHECK(history.undo_names() == std::vector<std::string>{"Drag"});
  CHECK(history.undo());
  CHECK(history.redo_names() == std::vector<std::string>{""});
  CHECK(history.undo());
  CHECK((exact_state(mesh) == start));
  CHECK(mesh.add_point(Vec3::Zero()).slot == added.slot);
  CHECK_FALSE(mesh.contains(added));
  CHECK_FALSE(history.redo());

  CHECK_FALSE(history.run("Nothing", [] {}));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { history.run("Wrong", [&] { history.undo(); }); }));
  for (int i = 0; i < 20; ++i)
    history.run(std::to_string(i), [&] { transform(mesh, {.translate = Vec3::Ones()}); });
  CHECK(history.bytes() <= 100'000);
  CHECK(history.undo_names().size() > 1);
  CHECK(history.undo_names().front() == "19");
  const std::string before = exact_state(mesh);
  history.run("Replace", [&] { mesh = box(); });
  history.undo();
  mesh.validate();
  CHECK((exact_state(mesh) == before));
}

TEST_CASE("a run inside another takes back its own edits if it throws") {
  Detail mesh = box();
  History history(mesh);
  history.run("Outer", [&] {
    mesh.add_point(Vec3::Zero());
    CHECK(error_of(
        [&] { history.run("Inner", [&] { subdivide(mesh), extrude(mesh, {"nothing"}); }); }));
  });
  CHECK(mesh.point_count() == 9);
  history.undo();
  CHECK((contents(mesh) == contents(box())));
}

}  // namespace kiln::test
