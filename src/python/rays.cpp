// Batches of rays and closest points. Each is read from NumPy's memory and answered into it.

#include <limits>

#include <kiln/ray/raycaster.hpp>

#include "base/array.hpp"
#include "base/parallel.hpp"
#include "python/boundary.hpp"

namespace kiln::python {
namespace {

/// A row of the record type in python/kiln/_rays.py.
struct HitRecord {
  float distance;
  Triple position;
  Triple normal;
  Triple weights;
  std::array<std::int32_t, 3> vertices;
  std::int32_t primitive;
  std::int32_t triangle;
  std::int32_t placement;
};

HitRecord record_of(const std::optional<Hit>& hit) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  if (!hit) return {unlimited, {nan, nan, nan}, {nan, nan, nan}, {}, {-1, -1, -1}, -1, -1, -1};
  const auto number = [](auto id) { return static_cast<std::int32_t>(id.slot); };
  return {hit->distance,
          triple_of(hit->position),
          triple_of(hit->normal),
          triple_of(hit->weights),
          {number(hit->vertices[0]), number(hit->vertices[1]), number(hit->vertices[2])},
          number(hit->primitive),
          static_cast<std::int32_t>(hit->triangle),
          hit->placement ? static_cast<std::int32_t>(*hit->placement) : -1};
}

using Distances = nb::ndarray<const float, nb::ndim<1>, nb::device::cpu>;

std::optional<Filter> filter_of(std::optional<std::uint32_t> mask) {
  if (!mask) return std::nullopt;
  return Filter{.category = ~0U, .mask = *mask};
}

/// The arrays are all of one length.
struct Rays {
  std::size_t size() const { return origins.shape(0); }
  Ray operator[](std::size_t i) const {
    return {vector_at(origins, i), vector_at(directions, i), min_distances(i),
            max_distances(i),      filter_of(mask),          min_alpha};
  }

  Vectors origins;
  Vectors directions;
  Distances min_distances;
  Distances max_distances;
  std::optional<std::uint32_t> mask;
  float min_alpha = 0;
};

template <class Answer, class Ask>
impl::Array<Answer> ask_each(std::size_t count, const Callback& callback, const Ask& ask) {
  impl::Array<Answer> answers(count);
  without_gil(callback, [&](const Progress& progress) {
    impl::Meter meter(progress, count);
    impl::parallel_chunks(count, 256, [&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t i = begin; i < end; ++i) answers[i] = ask(i);
      meter.advance(end - begin);
    });
    meter.finish();
  });
  return answers;
}

WritableView first_hits(const Raycaster& own, const Rays& rays, const Callback& callback) {
  return array_of<std::uint8_t>(ask_each<HitRecord>(
      rays.size(), callback, [&](std::size_t i) { return record_of(own.first_hit(rays[i])); }));
}

WritableView any_hits(const Raycaster& own, const Rays& rays, const Callback& callback) {
  return array_of<std::uint8_t>(ask_each<std::uint8_t>(
      rays.size(), callback, [&](std::size_t i) { return own.any_hit(rays[i]); }));
}

/// The number of each hit's ray, and the hits.
std::pair<WritableView, WritableView> all_hits(const Raycaster& own, const Rays& rays,
                                               const Callback& callback) {
  const auto lists = ask_each<std::vector<Hit>>(
      rays.size(), callback, [&](std::size_t i) { return own.all_hits(rays[i]); });
  std::vector<std::int64_t> numbers;
  std::vector<HitRecord> records;
  for (std::size_t ray = 0; ray < lists.size(); ++ray) {
    numbers.insert(numbers.end(), lists[ray].size(), static_cast<std::int64_t>(ray));
    for (const Hit& hit : lists[ray]) records.push_back(record_of(hit));
  }
  return {array_of<std::int64_t>(std::move(numbers)), array_of<std::uint8_t>(std::move(records))};
}

WritableView closest_points(const Raycaster& own, const Vectors& positions, float max_distance,
                            std::optional<std::uint32_t> mask, const Callback& callback) {
  const auto ask = [&](std::size_t i) {
    return record_of(own.closest_point(vector_at(positions, i), max_distance, filter_of(mask)));
  };
  return array_of<std::uint8_t>(ask_each<HitRecord>(positions.shape(0), callback, ask));
}

Raycaster build(const Snapshot& snapshot, const Callback& callback) {
  std::optional<Raycaster> built;
  without_gil(callback, [&](const Progress& progress) { built.emplace(snapshot, progress); });
  return std::move(*built);
}

}  // namespace

void bind_rays(nb::module_& module) {
  const nb::arg plain;
  const nb::arg or_none = nb::arg().none();
  nb::class_<Rays>(module, "Rays")
      .def(nb::init<Vectors, Vectors, Distances, Distances, std::optional<std::uint32_t>, float>(),
           plain, plain, plain, plain, or_none, plain);
  nb::class_<Raycaster>(module, "Raycaster")
      .def_static("build", build, plain, or_none)
      .def("first_hits", first_hits, plain, or_none)
      .def("any_hits", any_hits, plain, or_none)
      .def("all_hits", all_hits, plain, or_none)
      .def("closest_points", closest_points, plain, plain, or_none, or_none);
}

}  // namespace kiln::python
