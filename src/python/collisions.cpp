// Meshes and shapes against one another, and the broad phase.

#include <kiln/collide/broad_phase.hpp>
#include <kiln/collide/mesh_collider.hpp>

#include "base/array.hpp"
#include "base/assert.hpp"
#include "base/parallel.hpp"
#include "python/boundary.hpp"

namespace kiln::python {
namespace {

/// So that Python sees one class, and not a union.
struct AnyShape {
  Shape3 shape;
};

void bind_shapes(nb::module_& module) {
  using Three = const Triple&;
  nb::class_<AnyShape> type(module, "Shape");
  type.def_static("sphere", [](Three centre, float radius) {
    return AnyShape{Sphere{vector_of(centre), radius}};
  });
  type.def_static("capsule", [](Three from, Three to, float radius) {
    return AnyShape{Capsule{vector_of(from), vector_of(to), radius}};
  });
  type.def_static("box", [](Three centre, Three size, const std::array<float, 4>& rotation) {
    return AnyShape{OrientedBox{vector_of(centre), vector_of(size), Quat(rotation.data())}};
  });
  type.def("contact",
           [](const AnyShape& a, const AnyShape& b) -> std::optional<std::pair<Triple, float>> {
             const auto found = contact(a.shape, b.shape);
             if (!found) return std::nullopt;
             return std::pair(triple_of(found->normal), found->depth);
           });
}

PlacedMesh build_collider(const Snapshot& snapshot) {
  std::optional<MeshCollider> built;
  without_gil({}, [&](const Progress& /*progress*/) { built.emplace(snapshot); });
  return {std::move(*built)};
}

WritableView contains(const PlacedMesh& own, const Vectors& positions) {
  impl::Array<std::uint8_t> answers(positions.shape(0));
  const Affine3 into_mesh = own.transform.inverse();
  without_gil({}, [&](const Progress& progress) {
    impl::Meter meter(progress, answers.size());
    impl::parallel_chunks(answers.size(), 256, [&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t i = begin; i < end; ++i)
        answers[i] = own.mesh.contains(into_mesh * vector_at(positions, i));
      meter.advance(end - begin);
    });
  });
  return array_of<std::uint8_t>(std::move(answers));
}

/// Its number, and that of its placement or -1.
std::array<std::int64_t, 2> placed_numbers(const PlacedPrimitive& each) {
  return {each.primitive.slot, each.placement ? static_cast<std::int64_t>(*each.placement) : -1};
}

WritableView touching_mesh(const PlacedMesh& a, const PlacedMesh& b) {
  std::vector<std::array<std::array<std::int64_t, 2>, 2>> pairs;
  without_gil({}, [&](const Progress& progress) {
    const auto found = touching_placed_primitives(a, b, progress);
    if (!found) return;
    for (const auto& [first, second] : *found)
      pairs.push_back({placed_numbers(first), placed_numbers(second)});
  });
  return array_of<std::int64_t>(std::move(pairs));
}

WritableView touching_shape(const PlacedMesh& mesh, const AnyShape& other) {
  std::vector<std::array<std::int64_t, 2>> primitives;
  if (const auto found = touching_placed_primitives(mesh, other.shape))
    std::ranges::transform(*found, std::back_inserter(primitives), placed_numbers);
  return array_of<std::int64_t>(std::move(primitives));
}

void bind_colliders(nb::module_& module) {
  using Own = const PlacedMesh&;
  nb::class_<PlacedMesh> type(module, "Collider");
  type.def_static("build", build_collider);
  type.def("placed", [](Own own, const Matrix& matrix) {
    return PlacedMesh{own.mesh, transform_of(matrix)};
  });
  type.def("is_closed", [](Own own) { return own.mesh.is_closed(); });
  type.def("contains", contains);
  type.def(
      "overlaps_mesh", [](Own a, Own b) { return overlaps(a, b); },
      nb::call_guard<nb::gil_scoped_release>());
  type.def("overlaps_shape",
           [](Own own, const AnyShape& other) { return overlaps(own, other.shape); });
  type.def("touching_mesh", touching_mesh);
  type.def("touching_shape", touching_shape);
}

/// A broad phase whose bodies are the rows of an array. Flat boxes have no depth.
class BoxRows {
 public:
  explicit BoxRows(std::optional<float> cell_size) : phase_({.cell_size = cell_size}) {}

  /// All the pairs, those that began, and those that ended.
  std::array<WritableView, 3> step(const Vectors& lows, const Vectors& highs) {
    const Claim claim(is_busy_);
    std::array<std::vector<RowPair>, 3> lists;
    without_gil({}, [&](const Progress& /*progress*/) {
      follow(lows, highs);
      const BodyPairs pairs = phase_.step();
      lists = {rows_of(pairs.all), rows_of(pairs.began), rows_of(pairs.ended)};
    });
    return {array_of<std::int64_t>(std::move(lists[0])),
            array_of<std::int64_t>(std::move(lists[1])),
            array_of<std::int64_t>(std::move(lists[2]))};
  }

 private:
  using RowPair = std::array<std::int64_t, 2>;

  /// Rows go only from the end, last first, and a slot that was freed last is used first. So each
  /// body's slot is its row.
  void follow(const Vectors& lows, const Vectors& highs) {
    for (; bodies_.size() > lows.shape(0); bodies_.pop_back()) phase_.remove(bodies_.back());
    for (std::size_t row = 0; row < lows.shape(0); ++row) {
      const Box3 box(vector_at(lows, row), vector_at(highs, row));
      if (row < bodies_.size()) {
        phase_.move(bodies_[row], box);
      } else {
        bodies_.push_back(phase_.insert(box));
        KILN_ASSERT(bodies_.back().slot == row);
      }
    }
  }

  static std::vector<RowPair> rows_of(std::span<const BodyPair> pairs) {
    std::vector<RowPair> rows;
    rows.reserve(pairs.size());
    for (const BodyPair& pair : pairs) rows.push_back({pair.a.slot, pair.b.slot});
    return rows;
  }

  BroadPhase3 phase_;
  std::vector<BodyId> bodies_;
  bool is_busy_ = false;
};

}  // namespace

void bind_collisions(nb::module_& module) {
  bind_shapes(module);
  bind_colliders(module);
  nb::class_<BoxRows>(module, "BroadPhase")
      .def(nb::init<std::optional<float>>(), nb::arg().none())
      .def("step", &BoxRows::step);
}

}  // namespace kiln::python
