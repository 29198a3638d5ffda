#include "geo/store/store.hpp"
#include "harness/harness.hpp"

namespace kiln::test {
namespace {

template <class T>
void put_bytes(std::string& out, std::span<T> values) {
  out += std::to_string(values.size()) + ':';
  if (!values.empty())
    out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

void put_element(std::string& out, const impl::Table& table, std::uint32_t slot) {
  for (const impl::Attribute& attribute : table.attributes) {
    if (attribute.info.type.storage == Storage::string) {
      std::array<std::string, 16> texts;
      attribute.decode(attribute.values.row(slot), texts.data());
      for (const std::string& text : texts) out += text + ',';
    } else {
      out.append(reinterpret_cast<const char*>(attribute.values.row(slot)),
                 attribute.values.stride());
    }
  }
  for (const auto& [name, group] : table.groups) out += group.members->contains(slot) ? '1' : '0';
}

}  // namespace

std::string contents(const Detail& detail) {
  const impl::Store& store = impl::store_of(detail);
  std::string out;
  for (const impl::Table* table :
       {&store.points, &store.vertices, &store.primitives, &store.detail}) {
    for (const impl::Attribute& attribute : table->attributes) out += attribute.info.name + ',';
    for (const auto& [name, group] : table->groups) out += name + ';';
  }
  std::vector<std::uint32_t> numbers(store.points.slots);
  std::uint32_t count = 0;
  store.points.for_each([&](std::uint32_t point) {
    numbers[point] = count++;
    put_element(out, store.points, point);
  });
  store.primitives.for_each([&](std::uint32_t primitive) {
    const impl::Corners run = store.corners[primitive];
    out += run.open ? 'l' : 'f';
    put_element(out, store.primitives, primitive);
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      out += std::to_string(numbers[store.vertex_points[vertex]]) + ' ';
      put_element(out, store.vertices, vertex);
    }
  });
  put_element(out, store.detail, 0);
  return out;
}

std::string contents(const Snapshot& snapshot) {
  std::string out;
  put_bytes(out, snapshot.indices());
  put_bytes(out, snapshot.line_indices());
  put_bytes(out, std::span(&snapshot.bounds(), 1));
  for (const auto streams : {snapshot.streams(), snapshot.detail_attributes()}) {
    for (const Stream& stream : streams) {
      out += stream.info.name;
      put_bytes(out, stream.bytes);
      for (const std::string& text : stream.strings) out += text;
    }
  }
  for (const auto ranges : {snapshot.ranges(), snapshot.line_ranges()}) {
    for (const DrawRange& range : ranges) {
      out += std::string(range.material) + std::to_string(range.first_index) + '+' +
             std::to_string(range.index_count);
    }
  }
  const auto put_handle = [&](const auto& id) { put_bytes(out, std::span(&id, 1)); };
  for (std::size_t i = 0; i < snapshot.triangle_count(); ++i) {
    put_handle(snapshot.primitive_of_triangle(i));
    put_handle(snapshot.vertices_of_triangle(i));
  }
  for (std::size_t i = 0; i < snapshot.vertex_count(); ++i) {
    put_handle(snapshot.point_of(i));
    put_handle(snapshot.vertex_of(i));
  }
  return out;
}

PrimitiveId add_outline(Detail& detail, const std::vector<Vec3>& corners) {
  const auto added = detail.add_points(corners);
  return detail.add_polygon(std::vector(added.begin(), added.end()));
}

std::vector<std::uint32_t> point_slots(const Detail& detail, PrimitiveId primitive) {
  std::vector<std::uint32_t> slots;
  for (const VertexId vertex : detail.vertices(primitive))
    slots.push_back(detail.point(vertex).slot);
  return slots;
}

Detail random_mesh(std::uint32_t seed, std::size_t primitives) {
  Random random(seed);
  Detail mesh;
  mesh.add_attribute<Vec3>(Domain::point, "Cd");
  mesh.add_attribute<Vec2>(Domain::vertex, "uv");
  mesh.add_attribute<float>(Domain::vertex, "crease");
  mesh.add_attribute<std::string>(Domain::primitive, "material");
  mesh.add_attribute<std::int64_t>(Domain::primitive, "id");
  mesh.add_attribute<double>(Domain::detail, "time", {.default_value = 1.5});
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive})
    mesh.add_group(domain, "some");

  std::vector<PointId> points(primitives + 8);
  for (PointId& point : points) {
    point = mesh.add_point(random.in_cube());
    mesh.set<Vec3>(point, "Cd", random.in_cube().cwiseAbs());
    mesh.set_in_group(point, "some", random.below(2) == 0);
  }
  for (std::size_t i = 0; i < primitives; ++i) {
    std::vector<PointId> corners(3 + random.below(5));
    for (PointId& corner : corners) corner = points[(i + random.below(9)) % points.size()];
    const PrimitiveId primitive =
        random.below(8) == 0 ? mesh.add_polyline(corners) : mesh.add_polygon(corners);
    mesh.set(primitive, "material", std::array{"", "oak", "iron"}[random.below(3)]);
    mesh.set(primitive, "id", static_cast<std::int64_t>(i));
    mesh.set_in_group(primitive, "some", random.below(2) == 0);
    for (const VertexId vertex : mesh.vertices(primitive)) {
      mesh.set(vertex, "uv", Vec2(random.below(2) == 0 ? 0.5F : 1, 0));
      mesh.set(vertex, "crease", random.between(0, 1));
      mesh.set_in_group(vertex, "some", random.below(2) == 0);
    }
  }
  mesh.remove(mesh.primitive_at(random.below(primitives)));
  mesh.remove(points[random.below(points.size())]);
  return mesh;
}

double closed_volume(const Detail& detail) {
  detail.validate();
  std::array<std::vector<std::pair<std::uint32_t, std::uint32_t>>, 2> edges;
  for (const VertexId corner : detail.vertices()) {
    const std::array ends{detail.point(corner).slot, detail.point(detail.next(corner)).slot};
    edges[0].emplace_back(ends[0], ends[1]);
    edges[1].emplace_back(ends[1], ends[0]);
  }
  for (auto& each : edges) std::ranges::sort(each);
  REQUIRE((edges[0] == edges[1]));
  const Summary summary = summarise(detail);
  REQUIRE(summary.unused_points == 0);
  return summary.volume;
}

bool has_simple_faces(const Detail& detail) {
  for (const PrimitiveId face : detail.primitives()) {
    std::vector<std::uint32_t> points = point_slots(detail, face);
    std::ranges::sort(points);
    if (std::ranges::adjacent_find(points) != points.end()) return false;
  }
  return true;
}

Detail box_between(const Vec3& low, const Vec3& high) {
  Detail mesh = box({.size = high - low});
  transform(mesh, {.translate = (low + high) / 2});
  return mesh;
}

}  // namespace kiln::test
