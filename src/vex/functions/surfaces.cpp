// Places on primitives: the nearest, those that a ray hits, and the attributes there.

#include <kiln/ray/raycaster.hpp>

#include "geo/attributes/transfer.hpp"
#include "geo/edit/combine.hpp"
#include "geo/scene/instances.hpp"
#include "ops/attributes/nearest.hpp"
#include "snapshot/packed.hpp"
#include "vex/functions/lookup.hpp"
#include "vex/geometry/primitive_space.hpp"
#include "vex/geometry/values.hpp"

namespace kiln::impl::language {
namespace {

/// A blend of three vertices of one primitive.
struct SurfacePlace {
  int primitive() const { return static_cast<int>(store->vertex_primitives[vertices[0]]); }
  Vec3 position() const {
    Vec3d sum = Vec3d::Zero();
    for (int i = 0; i < 3; ++i)
      sum += weights[i] * store->vertex_position(vertices[i]).cast<double>();
    return (sum / weights.cast<double>().sum()).cast<float>();
  }
  Vec3 uv() const {
    const Vec2 flat = coordinates_of(*store, vertices, weights);
    return {flat.x(), flat.y(), 0};
  }

  const Store* store;
  Triangle vertices;
  Vec3 weights;
  float distance;
};

template <class Surface>
const Surface& surface_of(Here here, const Input& input, std::string_view group) {
  const auto& surface = here.context().derived<Surface>(input, group);
  if (surface.skips_instances)
    here.context().warn(
        "instances are only points to the code; unpack them to measure or hit their surfaces");
  return surface;
}

// ---- Nearest ----

struct NearSurface {
  NearSurface(const Input& input, std::string_view group, std::string_view /*unused*/)
      : finder(input.store(), members_of(input, Domain::primitive, group)),
        vertex_count(input.store().vertices.live),
        skips_instances(has_instances(input.store())) {}
  std::size_t bytes() const { return vertex_count * 50; }

  NearestFinder finder;
  std::size_t vertex_count;
  bool skips_instances;
};

std::optional<SurfacePlace> find_nearest(Here here, const Input& input, Text group,
                                         const Vec3& from, float limit) {
  const NearestFinder& finder = surface_of<NearSurface>(here, input, group).finder;
  const auto nearest = finder.find(from, limit);
  if (!nearest) return std::nullopt;
  return SurfacePlace{&input.store(), finder.part(nearest->part).vertices, nearest->weights,
                      static_cast<float>(nearest->distance)};
}

// ---- Rays ----

class RaySurface {
 public:
  RaySurface(const Input& input, std::string_view group, std::string_view /*unused*/)
      : skips_instances(has_instances(input.store())),
        store_(input.store()),
        primitives_(members_of(input, Domain::primitive, group)),
        part_(chosen_part(input)),
        caster_(compile_own_positions(part_)) {}
  /// It counts as large, since Embree has room for only so many devices.
  std::size_t bytes() const { return (8 << 20) + primitives_.size() * 300; }

  /// The direction's length is the ray's reach.
  std::optional<SurfacePlace> first_hit(const Vec3& origin, const Vec3& direction) const {
    const std::optional<Ray> ray = ray_along(origin, direction);
    const std::optional<Hit> hit = ray ? caster_.first_hit(*ray) : std::nullopt;
    return hit ? std::optional(place_of(*hit)) : std::nullopt;
  }

  std::vector<SurfacePlace> all_hits(const Vec3& origin, const Vec3& direction) const {
    std::vector<SurfacePlace> places;
    const std::optional<Ray> ray = ray_along(origin, direction);
    for (const Hit& hit : ray ? caster_.all_hits(*ray) : std::vector<Hit>())
      places.push_back(place_of(hit));
    return places;
  }

  bool skips_instances;

 private:
  Detail chosen_part(const Input& input) const {
    if (primitives_.size() == store_.primitives.live) return input.detail();
    Detail part;
    store_of(part) = extract(store_, points_of(store_, primitives_), primitives_);
    return part;
  }

  static std::optional<Ray> ray_along(const Vec3& origin, const Vec3& direction) {
    const double reach = direction.cast<double>().norm();
    if (!origin.allFinite() || !direction.allFinite() || reach == 0) return std::nullopt;
    return Ray{.origin = origin,
               .direction = unit_or(direction, Vec3::UnitX()),
               .max_distance = static_cast<float>(std::min(reach, 1e38))};
  }

  SurfacePlace place_of(const Hit& hit) const {
    const std::uint32_t shift = store_.corners[primitives_[hit.primitive.slot]].first -
                                store_of(part_).corners[hit.primitive.slot].first;
    return {
        &store_,
        {hit.vertices[0].slot + shift, hit.vertices[1].slot + shift, hit.vertices[2].slot + shift},
        hit.weights,
        hit.distance};
  }

  const Store& store_;
  Selected primitives_;
  Detail part_;
  Raycaster caster_;
};

void append_vector(Object& array, const Vec3& vector) {
  for (const float component : vector) array.words.push_back(std::bit_cast<Word>(component));
}

void add_queries(Library& library) {
  library
      .add(R"(float xyzdist(int input, [string group = ""], vector position, float limit = 1e38))",
           "The distance to the nearest polygon or polyline, and the place on it. If none is "
           "within the limit, that is the distance, and the primitive is -1.",
           each([](Here here, const Input& input, Text group, const Vec3& from, float limit) {
             const auto place = find_nearest(here, input, group, from, limit);
             return place ? place->distance : limit;
           }))
      .also(
          R"(float xyzdist(int input, [string group = ""], vector position, int &primitive, vector &uv, float limit = 1e38))",
          each([](Here here, const Input& input, Text group, const Vec3& from, Cell primitive,
                  Cell uv, float limit) {
            const auto place = find_nearest(here, input, group, from, limit);
            primitive.set(place ? place->primitive() : -1);
            uv.set(place ? place->uv() : Vec3::Zero().eval());
            return place ? place->distance : limit;
          }));
  library.add(
      R"(vector minpos(int input, [string group = ""], vector position, float limit = 1e38))",
      "The position of that place, or the one that was given.",
      each([](Here here, const Input& input, Text group, const Vec3& from, float limit) {
        const auto place = find_nearest(here, input, group, from, limit);
        return place ? place->position() : from;
      }));
  library
      .add(
          R"(int intersect(int input, [string group = ""], vector origin, vector direction, vector &position, vector &uv))",
          "The first polygon that a ray hits, or -1, which leaves the outputs as they were. The "
          "length of the direction is its reach.",
          each([](Here here, const Input& input, Text group, const Vec3& origin,
                  const Vec3& direction, Cell position, Cell uv) {
            const auto hit =
                surface_of<RaySurface>(here, input, group).first_hit(origin, direction);
            if (!hit) return -1;
            position.set(hit->position());
            uv.set(hit->uv());
            return hit->primitive();
          }))
      .also(
          R"(int intersect(int input, [string group = ""], vector origin, vector direction, vector &position, float &u, float &v))",
          each([](Here here, const Input& input, Text group, const Vec3& origin,
                  const Vec3& direction, Cell position, Cell u, Cell v) {
            const auto hit =
                surface_of<RaySurface>(here, input, group).first_hit(origin, direction);
            if (!hit) return -1;
            position.set(hit->position());
            const Vec3 both = hit->uv();
            u.set(both.x());
            v.set(both.y());
            return hit->primitive();
          }));
  library.add(
      R"(int intersect_all(int input, [string group = ""], vector origin, vector direction, vector &positions[], int &primitives[], vector &uvs[], float ignored = 0, float ignored = 0))",
      "Every hit, nearest first. Returns their count.",
      each([](Here here, const Input& input, Text group, const Vec3& origin, const Vec3& direction,
              Object& positions, Object& primitives, Object& uvs, float, float) {
        for (Object* array : {&positions, &primitives, &uvs}) array->clear();
        for (const SurfacePlace& hit :
             surface_of<RaySurface>(here, input, group).all_hits(origin, direction)) {
          append_vector(positions, hit.position());
          append_int(primitives, hit.primitive());
          append_vector(uvs, hit.uv());
        }
        return static_cast<int>(primitives.words.size());
      }));
}

// ---- Values at coordinates ----

void interpolate(Here here, const Input& input, std::string_view name, int primitive,
                 const Vec2& uv) {
  const Cell result = here.result();
  const Store& store = input.store();
  const Attribute* attribute = store.find(name);
  if (!attribute || !input.has(Domain::primitive, primitive)) return;
  const Domain domain = attribute->info.domain;
  if (domain >= Domain::primitive)
    return read_for_code(here.context(), *attribute,
                         attribute->values.row(domain == Domain::detail ? 0 : primitive), result);
  VertexWeights& blend_of = here.context().weights;
  weights_at(store.corners[primitive], uv, blend_of);
  for (std::uint32_t& vertex : blend_of.vertices) vertex = store.row_of(vertex, domain);
  Row row;
  blend(*attribute, blend_of.vertices, blend_of.weights.data(), row.data());
  read_for_code(here.context(), *attribute, row.data(), result);
}

/// Exact, since the position is linear in u and in v between corners.
Vec3 slope_at(const Input& input, int primitive, const Vec2& uv, int axis,
              VertexWeights& blend_of) {
  const Store& store = input.store();
  const Corners run = store.corners[primitive];
  const auto position_at = [&](float coordinate) {
    Vec2 place = run.count() == 3 && !run.open ? Vec2::Zero() : uv;
    place[axis] = coordinate;
    weights_at(run, place, blend_of);
    Vec3d sum = Vec3d::Zero();
    for (std::size_t i = 0; i < blend_of.vertices.size(); ++i)
      sum += blend_of.weights[i] *
             (store.vertex_position(blend_of.vertices[i]) - store.vertex_position(run.first))
                 .cast<double>();
    return sum;
  };
  const bool has_segments = axis == 0 && (run.open || run.count() > 4);
  const auto spans = static_cast<float>(has_segments ? run.count() - (run.open ? 1 : 0) : 1);
  const float span = uv[axis] > 0 ? std::min(std::floor(uv[axis] * spans), spans - 1) : 0;
  return ((position_at((span + 1) / spans) - position_at(span / spans)) * spans).cast<float>();
}

Vec3 normal_of(const Input& input, int primitive, const Vec2& uv) {
  return input.has(Domain::primitive, primitive) ? normal_at(input.store(), primitive, uv)
                                                 : Vec3::Zero();
}

void add_interpolation(Library& library) {
  library
      .add("Any primuv(int input, string attribute, int primitive, vector uv)",
           "An attribute of any domain, at [coordinates on a "
           "primitive](vex-language.md#places-on-primitives).",
           each([](Here here, const Input& input, Text name, int primitive, const Vec3& uv) {
             interpolate(here, input, name, primitive, uv.head<2>());
           }))
      .also("Any primuv(int input, string attribute, int primitive, float u, float v)",
            each([](Here here, const Input& input, Text name, int primitive, float u, float v) {
              interpolate(here, input, name, primitive, {u, v});
            }));
  library
      .add("vector prim_normal(int input, int primitive, vector uv)",
           "The normal of the surface itself there.",
           each([](const Input& input, int primitive, const Vec3& uv) {
             return normal_of(input, primitive, uv.head<2>());
           }))
      .also("vector prim_normal(int input, int primitive, float u, float v, float ignored = 0)",
            each([](const Input& input, int primitive, float u, float v, float) {
              return normal_of(input, primitive, {u, v});
            }));
  library.add("vector primduv(int input, int primitive, vector2 uv, int du, int dv)",
              "The slope of the position along u or along v. Higher derivatives are zero.",
              each([](Here here, const Input& input, int primitive, const Vec4& uv, int du,
                      int dv) -> Vec3 {
                const bool is_first = (du == 1 && dv == 0) || (du == 0 && dv == 1);
                if (!is_first || !input.has(Domain::primitive, primitive)) return Vec3::Zero();
                return slope_at(input, primitive, uv.head<2>(), dv, here.context().weights);
              }));
}

}  // namespace

void add_surface_functions(Library& library) {
  library.section("Surfaces");
  add_queries(library);
  add_interpolation(library);
}

}  // namespace kiln::impl::language
