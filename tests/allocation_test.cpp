// Counts and sabotages allocations by replacing operator new.

#include <atomic>
#include <cstdlib>
#include <new>

#include <kiln/core.hpp>

#include "harness/catch.hpp"
#include "harness/lively_steps.hpp"

namespace {

std::atomic<long> allocations = 0;
std::atomic<long> failing_allocation = -1;

void* counted_allocation(std::size_t size, std::size_t alignment) {
  void* memory = nullptr;
  if (allocations++ == failing_allocation || posix_memalign(&memory, alignment, size + 1) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}

template <class Work>
long count_allocations(const Work& work) {
  const long before = allocations;
  work();
  return allocations - before;
}

}  // namespace

// Inlined, these would look to the compiler like a mismatch of new and free.
[[gnu::noinline]] void* operator new(std::size_t size) {
  return counted_allocation(size, alignof(std::max_align_t));
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted_allocation(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace kiln::test {
namespace {

Detail dressed_torus(int rows) {
  Detail mesh = torus({.rows = rows, .columns = rows});
  mesh.add_attribute<std::string>(Domain::primitive, "material",
                                  {.default_value = "a rather long name"});
  mesh.add_attribute<float>(Domain::vertex, "crease");
  mesh.add_attribute<double>(Domain::detail, "a detail attribute with a long name");
  mesh.add_group(Domain::vertex, "seam", Role::edge);
  mesh.add_group(Domain::point, "pinned");
  mesh.add_group(Domain::primitive, "top");
  mesh.set_in_group(mesh.vertex_at(0), "seam");
  mesh.set_in_group(mesh.point_at(0), "pinned");
  mesh.set_in_group(mesh.primitive_at(0), "top");
  return mesh;
}

}  // namespace

TEST_CASE("the counter sees Kiln's own arrays") {
  Detail mesh;
  CHECK(count_allocations([&] { mesh.add_point(Vec3::Zero()); }) > 0);
}

TEST_CASE("edits after reserve allocate nothing") {
  Detail mesh = dressed_torus(20);
  const Detail earlier_copy = mesh;
  if (GENERATE(false, true)) mesh.vertices(mesh.point_at(0));
  mesh.reserve({5000, 30'000, 5000});
  const std::array positions{Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 1, 0)};
  const std::array<std::uint32_t, 1> sizes{3};

  CHECK(count_allocations([&] {
          for (std::size_t i = 0; i < 300; ++i) {
            const auto points = mesh.add_points(positions);
            const PointId extra = mesh.add_point(Vec3::Ones());
            const PrimitiveId face = mesh.add_polygon({points[0], points[1], points[2], extra});
            mesh.add_polyline({points[0], extra});
            const auto bulk =
                mesh.add_polygons(sizes, std::array{points[0].slot, points[1].slot, extra.slot});
            mesh.insert_vertex(mesh.primitive_at(i), 1, points[2]);
            mesh.reverse(mesh.primitive_at(i));
            mesh.rewire(mesh.vertices(face)[0], mesh.point_at(0));
            mesh.set_position(points[0], Vec3::UnitZ());
            mesh.remove(mesh.vertices(face)[1]);
            mesh.remove(std::array{bulk[0], face});
            mesh.remove(extra);
          }
          mesh.remove_unused_points();
        }) == 0);
  mesh.validate();
  earlier_copy.validate();
}

TEST_CASE("adding and removing for ever reuses the same slots") {
  Detail mesh = dressed_torus(4);
  mesh.reserve({20, 100, 20});
  CHECK(count_allocations([&] {
          for (int i = 0; i < 10'000; ++i) {
            const PointId point = mesh.add_point(Vec3::Zero());
            const PrimitiveId face = mesh.add_polygon({point, mesh.point_at(0), mesh.point_at(1)});
            mesh.insert_vertex(face, 0, mesh.point_at(2));
            mesh.remove(face);
            mesh.remove(point);
          }
        }) == 0);
}

TEST_CASE("a warm recompile allocates nothing") {
  Detail mesh = dressed_torus(150);
  mesh.insert_vertex(mesh.primitive_at(7), 2, mesh.point_at(500));  // Concave, for the ear clipper.
  mesh.reserve({30'000, 100'000, 30'000});
  Compiler compiler;
  Snapshot held;
  const auto frame = [&] {
    mesh.write_matrix<float>(Domain::point, "P") *= 2;
    mesh.reverse(mesh.primitive_at(3));
    held = compiler.compile(mesh);
  };
  for (int i = 0; i < 4; ++i) frame();
  CHECK(count_allocations([&] {
          for (int i = 0; i < 4; ++i) frame();
        }) == 0);
  CHECK(held.triangle_count() == 2 * 150 * 150 + 1);
}

TEST_CASE("copying a Detail costs the same at any size") {
  const Detail small = dressed_torus(3);
  const Detail large = dressed_torus(200);
  const auto copy_cost = [](const Detail& mesh) {
    return count_allocations([&] { Detail(mesh).point_count(); });
  };
  CHECK(copy_cost(small) == copy_cost(large));
  CHECK(Detail(large).positions().data() == large.positions().data());
}

TEST_CASE("a warm card sorter allocates nothing, even when it splits") {
  Detail scene = dressed_torus(30);
  add_card(scene, {0, -1, 0.1F}, {.size = {2, 2}});
  const Snapshot snapshot = compile(scene);
  const SortCardsOptions options{.camera = {.eye = Vec3(1, 2, 3)}, .split = GENERATE(true, false)};
  CardSorter sorter;
  const DrawList first = sorter.sort(snapshot, options);
  CHECK(first.split.size() + first.conflicts.size() > 0);
  CHECK(count_allocations([&] { sorter.sort(snapshot, options); }) == 0);
}

TEST_CASE("a warm broad phase allocates nothing") {
  BroadPhase3 phase({GENERATE(std::optional<float>(), 1.0F)});
  const auto box_at = [](std::size_t i, int time) {
    const Vec3 low =
        9 * (Vec3(1, 2.3F, 3.7F) * static_cast<float>(i) + Vec3::Constant(static_cast<float>(time)))
                .array()
                .sin();
    return Box3(low, low + Vec3::Constant(i % 50 == 0 ? 4 : 0.5F));
  };
  std::vector<BodyId> bodies(2000);
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies[i] = phase.insert(box_at(i, 0));
  const auto play = [&] {
    for (int time = 0; time < 3; ++time) {
      for (std::size_t i = 0; i < bodies.size(); ++i) phase.move(bodies[i], box_at(i, time));
      phase.remove(bodies[7]);
      bodies[7] = phase.insert(box_at(7, time));
      phase.step();
    }
  };
  play();
  play();
  CHECK(count_allocations(play) == 0);
}

TEST_CASE("running out of memory in an edit leaves the Detail as it was") {
  using Edit = void (*)(Detail&);
  const Edit edit = GENERATE(
      as<Edit>(),
      [](Detail& mesh) {
        mesh.add_polygon({mesh.point_at(0), mesh.point_at(1), mesh.point_at(2)});
      },
      [](Detail& mesh) { mesh.insert_vertex(mesh.primitive_at(0), 1, mesh.point_at(9)); },
      [](Detail& mesh) { mesh.remove(mesh.point_at(0)); }, [](Detail& mesh) { mesh.compact(); },
      [](Detail& mesh) { triangulate(mesh); }, [](Detail& mesh) { compute_normals(mesh, {10}); });
  Detail original = dressed_torus(6);
  original.add_polyline({original.point_at(0), original.point_at(5)});
  original.vertices(original.point_at(0));
  const Snapshot before = compile(original);
  long failures = 0;
  for (bool failed = true; failed; ++failures) {
    Detail mesh = original;
    failing_allocation = allocations + failures;
    try {
      edit(mesh);
      failed = false;
    } catch (const std::bad_alloc&) {
    }
    failing_allocation = -1;
    mesh.validate();
    if (!failed) break;
    const Snapshot after = compile(mesh);
    REQUIRE(std::ranges::equal(after.indices(), before.indices()));
    REQUIRE(std::ranges::equal(after.stream<Vec3>("N"), before.stream<Vec3>("N")));
  }
  CHECK(failures > 0);
}

TEST_CASE("running out of memory in any operator leaves a sound Detail, which a History restores") {
  const Registry registry;
  for (const Step* step : all_operators()) {
    // Embree can be left holding a lock if one of its own small allocations fails.
    if (step->section == "Baking") continue;
    CAPTURE(step->name);
    const Detail original = fitting_input(*step, 2);
    const Snapshot before = compile(original);
    const Arguments arguments = lively_arguments(*step);
    const std::vector<Detail> others = fitting_others(*step);
    long spared = 0;
    for (;; spared += 1 + spared / 16) {
      StepCall call{.detail = original, .others = others};
      History history(call.detail);
      failing_allocation = allocations + spared;
      bool is_out = false;
      try {
        registry.run(arguments, call);
      } catch (const std::bad_alloc&) {
        is_out = true;
      }
      failing_allocation = -1;
      call.detail.validate();
      if (!is_out) break;
      history.revert();
      REQUIRE(std::ranges::equal(compile(call.detail).positions(), before.positions()));
    }
    CHECK((spared > 0 || step->name == "delete-group"));  // That one allocates nothing.
  }
}

}  // namespace kiln::test

// Clipper 6 loses a path's edges if the allocation after theirs fails, which only this program
// makes happen. LeakSanitizer looks for a function of this name.
// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:ClipperLib::ClipperBase::AddPath";
}
