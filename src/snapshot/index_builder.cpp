#include "snapshot/index_builder.hpp"

#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

constexpr std::size_t primitive_grain = 4096;

std::uint32_t shape_count(Corners run) {
  return run.count() - (run.open ? 1 : 2);
}

}  // namespace

const Attribute* material_attribute(const Store& store) {
  return store.find_per_primitive(standard::material, type_of<std::string>);
}

void IndexBuilder::lay_out(const Store& store, Packed& packed) {
  const Attribute* material = material_attribute(store);
  packed.material_names = material ? material->strings : Shared<StringTable>();
  const std::span<const std::string> names = packed.material_names->texts();
  const bool varies = material && material->info.domain == Domain::primitive;
  const std::int32_t* numbers = material ? material->data<std::int32_t>() : nullptr;

  // Count each material's shapes, and note each primitive's place among those of its material.
  resize_for_overwrite(starts_, store.primitives.slots);
  tallies_.assign(names.size(), {0, 0});
  used_materials_.clear();
  if (varies) {
    store.primitives.for_each([&](std::uint32_t primitive) {
      Tally& tally = tallies_[numbers[primitive]];
      if (tally[0] == 0 && tally[1] == 0) used_materials_.push_back(numbers[primitive]);
      const Corners run = store.corners[primitive];
      starts_[primitive] = std::exchange(tally[run.open], tally[run.open] + shape_count(run));
    });
  } else {
    std::uint32_t triangles = 0;
    std::uint32_t segments = 0;
    store.primitives.for_each([&](std::uint32_t primitive) {
      const Corners run = store.corners[primitive];
      starts_[primitive] = run.open ? segments : triangles;
      triangles += run.open ? 0 : shape_count(run);
      segments += run.open ? shape_count(run) : 0;
    });
    used_materials_.push_back(numbers ? numbers[0] : 0);
    tallies_[used_materials_[0]] = {triangles, segments};
  }

  for (const std::size_t open : {0, 1}) {
    PackedShapes& shapes = open != 0 ? packed.lines : packed.triangles;
    const std::size_t indices_each = open != 0 ? 2 : 3;
    shapes.ranges.clear();
    std::uint32_t total = 0;
    for (const std::int32_t number : used_materials_) {
      const std::uint32_t count = std::exchange(tallies_[number][open], total);
      if (count > 0)
        shapes.ranges.push_back({names[number], total * indices_each, count * indices_each});
      total += count;
    }
    resize_for_overwrite(shapes.indices, total * indices_each);
    resize_for_overwrite(shapes.primitives, total);
  }
  resize_for_overwrite(packed.triangle_vertices, packed.triangles.primitives.size());
  if (used_materials_.size() <= 1) return;
  store.primitives.parallel_for_each([&](std::uint32_t primitive) {
    starts_[primitive] += tallies_[numbers[primitive]][store.corners[primitive].open];
  });
}

template <class Visit>
void IndexBuilder::for_each_primitive(const Store& store, const Visit& visit) {
  triangulators_.resize(chunk_count(store.primitives.slots, primitive_grain));
  parallel_chunks(
      store.primitives.slots, primitive_grain, [&](std::uint32_t begin, std::uint32_t end) {
        Triangulator& triangulator = triangulators_[begin / primitive_grain];
        store.primitives.for_each(begin, end,
                                  [&](std::uint32_t primitive) { visit(primitive, triangulator); });
      });
}

void IndexBuilder::fill(const Store& store, const Weld& weld, Packed& packed) {
  const std::uint32_t* points = store.vertex_points.data();
  const auto render_vertex = [&](std::uint32_t v) { return weld.render_vertex(v, points[v]); };

  const auto fill_polyline = [&](std::uint32_t primitive, Corners run) {
    std::size_t segment = starts_[primitive];
    for (std::uint32_t vertex = run.first; vertex + 1 < run.end(); ++vertex, ++segment) {
      packed.lines.indices[2 * segment] = render_vertex(vertex);
      packed.lines.indices[2 * segment + 1] = render_vertex(vertex + 1);
      packed.lines.primitives[segment] = primitive;
    }
  };
  const auto fill_polygon = [&](std::uint32_t primitive, Corners run, Triangulator& triangulator) {
    std::size_t place = starts_[primitive];
    triangulator.run(store, run, [&](const Triangle& vertices) {
      const Triangle indices{render_vertex(vertices[0]), render_vertex(vertices[1]),
                             render_vertex(vertices[2])};
      for (std::size_t i = 0; i < 3; ++i) {
        packed.triangles.indices[3 * place + i] = indices[i];
        packed.triangle_vertices[place][i] = vertices[i];
      }
      packed.triangles.primitives[place++] = primitive;
    });
    // The layout counted on n - 2 triangles, whatever the polygon's shape.
    KILN_ASSERT(place == starts_[primitive] + shape_count(run));
  };

  for_each_primitive(store, [&](std::uint32_t primitive, Triangulator& triangulator) {
    const Corners run = store.corners[primitive];
    if (run.open) return fill_polyline(primitive, run);
    fill_polygon(primitive, run, triangulator);
  });
}

void IndexBuilder::follow_moves(const Store& store, const Weld& weld, const Marks& moved,
                                Packed& packed, Marks& changed) {
  const auto redo = [&](std::uint32_t primitive, Triangulator& triangulator) {
    const Corners run = store.corners[primitive];
    if (run.open || run.count() == 3) return;
    std::size_t place = starts_[primitive];
    triangulator.run(store, run, [&](const Triangle& vertices) {
      Triangle& old = packed.triangle_vertices[place++];
      if (old[0] == vertices[0] && old[1] == vertices[1] && old[2] == vertices[2]) return;
      old = vertices;
      changed.mark(place - 1);
      for (std::size_t i = 0; i < 3; ++i)
        packed.triangles.indices[3 * (place - 1) + i] =
            weld.render_vertex(vertices[i], store.vertex_points[vertices[i]]);
    });
  };
  if (moved.marked_rows() > weld.size() / 16) return for_each_primitive(store, redo);

  touched_.clear();
  moved.for_each_run([&](std::size_t begin, std::size_t end) {
    for (std::uint32_t point = weld.points()[begin]; point <= weld.points()[end - 1]; ++point)
      store.adjacency().for_each(point, [&](std::uint32_t vertex) {
        touched_.push_back(store.vertex_primitives[vertex]);
      });
  });
  is_redone_.resize(store.primitives.slots);
  for (const std::uint32_t primitive : touched_) {
    if (!is_redone_[primitive]) redo(primitive, triangulators_[primitive / primitive_grain]);
    is_redone_[primitive] = true;
  }
  for (const std::uint32_t primitive : touched_) is_redone_[primitive] = false;
}

}  // namespace kiln::impl
