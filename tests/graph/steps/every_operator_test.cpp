// Property tests over the whole registry. A new step is entered in them by being registered.

#include <numbers>

#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/select/selected.hpp"
#include "harness/harness.hpp"
#include "harness/lively_steps.hpp"

namespace kiln::test {
namespace {

bool is_among(const Step& step, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, step.name) > 0;
}

/// Whether it needs a certain kind of mesh. A tangle has pairs of faces that close on each other,
/// of which `dissolve` would leave nothing.
bool is_choosy(const Step& step) {
  return is_among(step, {"fill", "bridge", "flip-edge", "split-face", "dissolve", "loft",
                         "bake-normals", "offset", "roof"});
}

/// The step must succeed.
StepCall run_step(const Step& step, const Detail& mesh, std::vector<Detail> others,
                  const std::string& group = "") {
  StepCall call{.detail = mesh, .others = std::move(others)};
  Registry().run(lively_arguments(step, group), call);
  call.detail.validate();
  return call;
}

/// Returns nothing if the step refused, as only those may that need a certain kind of mesh. It must
/// then have changed nothing.
std::optional<Detail> try_on_tangle(const Step& step, const Detail& mesh,
                                    const std::string& group) {
  StepCall call{.detail = mesh, .others = fitting_others(step)};
  if (is_among(step, {"merge", "copy-to-points", "transfer", "project"}))
    call.others = {random_mesh(9, 2)};
  const std::optional<Error> error =
      error_of([&] { Registry().run(lively_arguments(step, group), call); });
  call.detail.validate();
  if (step.name == "pack") unpack(call.detail);  // What it packs has its values in the prototype.
  if (!error) return call.detail;
  INFO(error->what());
  CHECK(error->code() == ErrorCode::invalid_argument);
  CHECK(is_choosy(step));
  CHECK((contents(call.detail) == contents(mesh)));
  return std::nullopt;
}

Detail tangle(std::uint32_t seed, std::size_t size) {
  Detail mesh = random_mesh(seed, size);
  mesh.add_attribute<float>(Domain::point, "spare");
  if (seed % 3 != 0) compute_normals(mesh, {seed % 3 == 1 ? 180.0F : 30.0F});
  return mesh;
}

/// A part of its own, which no selection here reaches.
PrimitiveId add_bystander(Detail& mesh) {
  Detail part = polygon({{{9, 9, 9}, {10, 9, 9}, {10, 10, 9}, {9, 10, 9}}});
  return merge(mesh, part).primitives[0];
}

// ---- Values that an operator must carry ----

Vec3 gradient() {
  return {1, -2, 0.5F};
}

float linear_field(const Vec3& place) {
  return 5 + place.dot(gradient());
}

/// Adds constants on every domain, the position, and a field that is linear in it. None is the
/// default, so a value that is lost shows.
void add_witnesses(Detail& mesh) {
  create_attribute(mesh, {.name = "point_constant", .value = {7}});
  create_attribute(mesh, {.name = "vertex_constant",
                          .domain = Domain::vertex,
                          .value = {7, 7},
                          .storage = Storage::float64});
  create_attribute(mesh, {.name = "primitive_constant",
                          .domain = Domain::primitive,
                          .value = {7},
                          .storage = Storage::int64});
  create_attribute(mesh, {.name = "detail_constant", .domain = Domain::detail, .value = {7}});
  create_attribute(mesh, {.name = "label", .domain = Domain::primitive, .text = "seven"});
  make_group(mesh, {.name = "all_faces"});
  mesh.add_attribute<Vec3>(Domain::point, "was_at");
  mesh.add_attribute<float>(Domain::point, "point_linear");
  mesh.add_attribute<float>(Domain::vertex, "vertex_linear");
  for (const PointId point : mesh.points()) {
    mesh.set(point, "was_at", mesh.position(point));
    mesh.set(point, "point_linear", linear_field(mesh.position(point)));
  }
  for (const VertexId vertex : mesh.vertices())
    mesh.set(vertex, "vertex_linear", mesh.get<float>(vertex, "point_linear"));
}

void check_constants(const Detail& mesh) {
  const impl::Store& store = impl::store_of(mesh);
  for (const char* name :
       {"point_constant", "vertex_constant", "primitive_constant", "detail_constant"}) {
    CAPTURE(name);
    const impl::Attribute& attribute = store.at(name);
    double worst = 0;
    store.table(attribute.info.domain).for_each([&](std::uint32_t row) {
      for (int i = 0; i < attribute.info.type.size; ++i)
        worst = std::max(worst, std::abs(impl::read_number(attribute, row, i) - 7));
    });
    CHECK(worst < 1e-5);
  }
  for (const PrimitiveId primitive : mesh.primitives()) {
    REQUIRE(mesh.get<std::string>(primitive, "label") == "seven");
    REQUIRE(mesh.in_group(primitive, "all_faces"));
  }
}

/// How far the field is, at worst, from what it should be at the place that an attribute holds.
float linear_error(const Detail& mesh, const char* place) {
  float worst = 0;
  const auto compare = [&](auto element, const char* field) {
    const float error =
        mesh.get<float>(element, field) - linear_field(mesh.get<Vec3>(element, place));
    worst = std::isnan(error) ? unlimited : std::max(worst, std::abs(error));
  };
  for (const PointId point : mesh.points()) compare(point, "point_linear");
  for (const VertexId vertex : mesh.vertices()) compare(vertex, "vertex_linear");
  return worst;
}

}  // namespace

TEST_CASE("every operator keeps constants constant, and a linear field linear") {
  for (const Step* step : all_operators()) {
    CAPTURE(step->name);
    Detail mesh = fitting_input(*step);
    std::vector<Detail> others = fitting_others(*step);
    add_witnesses(mesh);
    if (is_among(*step, {"merge", "boolean"})) add_witnesses(others[0]);
    // A card is new, and owes nothing to what was there.
    Detail result = run_step(*step, mesh, others).detail;
    if (step->name == "pack") unpack(result);
    if (is_among(*step, {"card", "unpack"})) delete_elements(result, {.group = "!all_faces"});
    if (step->name == "delete") result = run_step(*step, mesh, others, "some").detail;
    REQUIRE(result.point_count() > 0);
    if (step->name == "cards") {
      // Cards stand on points, and so have only what points had.
      CHECK(result.get<float>(result.point_at(0), "point_constant") == 7);
      continue;
    }
    check_constants(result);

    // A point and its corners come from the same place. But a bevel's corners look to the nearest
    // place on one old face, up to a width away, and an inset border leaves the planes of its faces
    // where they bend.
    float slack = 1e-4F;
    if (step->name == "bevel") slack = 0.01F * gradient().norm();
    // At a seam, a corner of a new surface keeps to its own face's side, up to a voxel away.
    if (step->name == "voxel-remesh") slack = 0.15F * gradient().norm();
    if (step->name == "inset")
      slack = 0.01F * gradient().norm() * (1 - std::cos(std::numbers::pi_v<float> / 12));
    CHECK(linear_error(result, "was_at") < slack);
    // And that is where they are, unless it moves or copies the surface.
    if (!is_among(*step, {"transform", "match-size", "mirror",    "copy",      "copy-to-points",
                          "noise",     "twist",      "bend",      "taper",     "extrude",
                          "sweep",     "revolve",    "subdivide", "smooth",    "shell",
                          "wrangle",   "vex",        "project",   "colliders", "voxel-remesh",
                          "offset",    "roof"}))
      CHECK(linear_error(result, "P") < slack);
  }
}

TEST_CASE("no operator makes a faulty face of sound ones") {
  const TransformOptions placing =
      GENERATE(TransformOptions{},
               TransformOptions{.translate = {0.01F, 0.02F, 0.03F}, .rotate = {3, 20, 5}});
  for (const Step* step : all_operators()) {
    CAPTURE(step->name);
    Detail mesh = fitting_input(*step);
    transform(mesh, placing);
    check_sound(mesh);
    const Faults faults = find_faults(run_step(*step, mesh, fitting_others(*step)).detail);
    // Projecting is meant to press faces flat.
    if (step->name != "project") CHECK(faults.degenerate == 0);
    CHECK(faults.wrongly_wound == 0);
  }
}

namespace {

/// The greatest difference, at any vertex, in the components that both have.
double difference(const Detail& first, const Detail& second, const char* name) {
  const impl::Store& a = impl::store_of(first);
  const impl::Store& b = impl::store_of(second);
  double worst = 0;
  for (int i = 0; a.find(name) && i < a.at(name).info.type.size; ++i) {
    a.vertices.for_each([&](std::uint32_t vertex) {
      const auto value = [&](const impl::Store& own) {
        return impl::read_number(own.at(name), own.row_of(vertex, own.at(name).info.domain), i);
      };
      worst = std::max(worst, std::abs(value(a) - value(b)));
    });
  }
  return worst;
}

}  // namespace

TEST_CASE("every operator takes standard attributes of any size, storage and domain") {
  const Domain domain = GENERATE(Domain::point, Domain::vertex, Domain::primitive, Domain::detail);
  const std::array wide_sizes{std::pair("uv", 3),    std::pair("Cd", 4),     std::pair("N", 3),
                              std::pair("Alpha", 1), std::pair("pscale", 1), std::pair("up", 3)};
  for (const Step* step : all_operators()) {
    CAPTURE(step->name, domain);
    if (step->name == "bake-normals" && domain >= Domain::primitive)
      continue;  // It needs a layout.
    Detail usual = fitting_input(*step);
    colour(usual, {.colour = {0.5F, 0.25F, 1}});
    usual.add_attribute<float>(Domain::point, "Alpha");
    usual.add_attribute<float>(Domain::point, "pscale");
    usual.add_attribute<Vec3>(Domain::point, "up", {.default_value = Vec3::UnitY()});
    for (const auto& [name, size] : wide_sizes) {
      const std::optional<AttributeInfo> info = usual.find_attribute(name);
      if (info && info->domain != domain) usual.promote_attribute(info->domain, name, domain);
    }
    Detail wide = usual;
    impl::Table& table = impl::store_of(wide).table(domain);
    for (const auto& [name, size] : wide_sizes) {
      if (table.find(name))
        impl::convert_attribute(table, table.at(name), {Storage::float64, size});
    }

    Detail expected;
    Detail result;
    CHECK_NOTHROW(expected = run_step(*step, usual, fitting_others(*step)).detail);
    CHECK_NOTHROW(result = run_step(*step, wide, fitting_others(*step)).detail);
    CHECK(result.vertex_count() == expected.vertex_count());
    if (result.vertex_count() != expected.vertex_count()) continue;
    for (const char* name : {"P", "uv", "Cd", "N", "Alpha"}) {
      CAPTURE(name);
      CHECK(difference(expected, result, name) < 1e-4);
    }
  }
}

TEST_CASE("on a tangle, every operator keeps invariants, attributes and untouched handles") {
  const std::uint32_t seed = GENERATE(range(0U, 6U));
  Detail mesh = tangle(seed, 60);
  if (seed == 5) delete_elements(mesh, {.domain = Domain::point});
  const PrimitiveId bystander = seed == 5 ? PrimitiveId() : add_bystander(mesh);
  for (const Step* step : all_operators()) {
    CAPTURE(step->name, seed);
    const bool replaces_all =
        is_among(*step, {"sort", "scatter", "copy-to-points", "triangulate", "cards", "sort-cards",
                         "optimise-order", "edges-to-lines"});
    for (const std::string group : {"", "some"}) {
      const std::optional<Detail> result = try_on_tangle(*step, mesh, group);
      if (!result) continue;
      for (const char* name : {"Cd", "uv", "material", "id", "time"})
        CHECK(result->find_attribute(name));
      CHECK(result->read<double>(Domain::detail, "time")[0] == 1.5);
      CHECK((result->find_attribute("crease") || step->name == "scatter"));
      CHECK(result->has_group(Domain::point, "some"));
      CHECK(compile(*result).bounds().sizes().allFinite() == (result->vertex_count() > 0));
      if (!bystander || group.empty() || replaces_all) continue;
      for (const VertexId corner : mesh.vertices(bystander)) {
        REQUIRE(result->get<Vec3>(corner, "P") == mesh.get<Vec3>(corner, "P"));
        REQUIRE(result->primitive(corner) == bystander);
      }
    }
  }
}

TEST_CASE("every operator can be undone and redone, with a Compiler following") {
  const std::uint32_t seed = GENERATE(0U, 1U, 2U);
  for (const Step* step : all_operators()) {
    CAPTURE(step->name, seed);
    const bool is_fitting = seed == 0 || is_choosy(*step);
    StepCall call{.detail = is_fitting ? fitting_input(*step) : tangle(seed, 60),
                  .others = fitting_others(*step)};
    History history(call.detail);
    // A first edit gives the History arrays of its own, and leaves it only the change marks to go
    // by.
    history.run("Reserve", [&] { call.detail.reserve({2000, 8000, 2000}); });
    Compiler compiler;
    const auto state = [&] {
      call.detail.validate();
      CHECK((contents(compiler.compile(call.detail)) == contents(compile(call.detail))));
      return contents(call.detail);
    };
    const std::string before = state();
    history.run(step->name,
                [&] { Registry().run(lively_arguments(*step, is_fitting ? "" : "some"), call); });
    const std::string after = state();
    if (is_fitting) REQUIRE((after != before));
    history.undo();
    CHECK((state() == before));
    history.redo();
    CHECK((state() == after));
  }
}

TEST_CASE("every operator gives the same bytes on one thread and two") {
  const Detail large = tangle(1, 9000);
  for (const Step* step : all_operators()) {
    CAPTURE(step->name);
    // Some need a certain kind of mesh, and in the tangle every ray would cross thousands of
    // polygons.
    const bool needs_fitting =
        step->name.starts_with("bake-") || is_choosy(*step) ||
        is_among(*step, {"sort-cards", "boolean", "self-intersections", "shell", "voxel-remesh",
                         "remesh", "fracture", "fracture-at"});
    const Detail mesh = needs_fitting ? fitting_input(*step, 800) : large;
    const auto bytes = [&](int threads) {
      Detail result;
      with_threads(threads, [&] {
        result = run_step(*step, mesh, fitting_others(*step), step->name == "delete" ? "some" : "")
                     .detail;
      });
      REQUIRE(result.point_count() > 0);
      return contents(result);
    };
    CHECK((bytes(1) == bytes(2)));
  }
}

TEST_CASE("every operator gives the results that it declares, and elements that are there") {
  for (const Step* step : all_operators()) {
    CAPTURE(step->name);
    StepCall call = run_step(*step, fitting_input(*step), fitting_others(*step));
    call.compact();
    REQUIRE(call.results.size() == step->results.size());
    for (const StepResult& declared : step->results) {
      const StepResult& result = call.result(declared.name);
      REQUIRE(result.value.index() == declared.value.index());
      const auto* elements = std::get_if<Elements>(&result.value);
      if (!elements) continue;
      CHECK(elements->domain == std::get<Elements>(declared.value).domain);
      const impl::Selected found(impl::store_of(call.detail), elements->pattern(),
                                 elements->domain);
      CHECK(found.size() == elements->size());
    }
  }
}

}  // namespace kiln::test
