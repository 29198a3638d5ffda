// One property test over the whole registry.

#include <map>
#include <set>
#include <sstream>

#include "graph/registry.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

/// Options that a step needs, or that make it do something.
std::any lively_options(const impl::Step& step, const char* group) {
  static const std::map<std::string, std::string> by_step{
      {"transform", "scale=-1,2,1"},
      {"extrude", "inset=0.01"},
      {"fuse", "distance=0.2"},
      {"dissolve", "max-angle=60"},
      {"create-attribute", "name=x"},
      {"delete-attribute", "name=spare"},
      {"rename-attribute", "name=spare to=x"},
      {"copy-attribute", "name=uv to=x"},
      {"promote", "name=spare to=primitive"},
      {"material", "name=oak"},
      {"group", "name=x edge-angle=20"},
      {"grow-group", "name=some"},
      {"shrink-group", "name=some"},
      {"promote-group", "name=some to=edge new-name=x"},
      {"delete-group", "name=x*"},
      {"wrangle", "code=P.y+=rand(index)"},
      {"bake-ao", "samples=1"},
      {"bake-bent-normals", "samples=1"},
      {"bake-thickness", "samples=1 fit=points"},
      {"bake-light", "samples=1"},
      {"sample-texture", "image=" + source_path("docs/images/kiln.png").string()},
      {"transfer", "attributes=*"},
      {"project", "both-ways="},
      {"paint", "origin=0,0,5 radius=0.5"},
      {"render-state", "blend=add"},
      {"colliders", "shape=hull"},
      {"boolean", "op=subtract seam-group=x"},
      {"bevel", "segments=2"},
      {"clip", "cap= keep=both"},
      {"revolve", "segments=3"},
      {"resample", "segments=3"}};
  std::any options = step.defaults;
  std::istringstream words(by_step.contains(step.name) ? by_step.at(step.name) : "");
  for (std::string word; words >> word;) {
    const impl::Option& option = step.option(word.substr(0, word.find('=')));
    option.assign(options, option.parse(word.substr(word.find('=') + 1)));
  }
  for (const impl::Option& option : step.options) {
    if (option.name == "group") option.assign(options, option.parse(group));
  }
  return options;
}

/// Returns the result, or nothing if the step refused, in which case it must have changed nothing.
std::optional<Detail> try_step(const impl::Step& step, const Detail& mesh, const char* group,
                               int threads) {
  impl::Call call{.detail = mesh,
                  .second = step.name == "sweep" ? circle({.segments = 3}) : random_mesh(9, 2)};
  if (step.name == "inside" || step.name == "boolean") call.second = box();
  if (step.name == "copy-to-points")
    make_group(call.second, {.name = "some", .kind = ElementKind::point});
  std::optional<Error> error;
  with_threads(threads,
               [&] { error = error_of([&] { step.run(call, lively_options(step, group)); }); });
  call.detail.validate();
  if (!error) return call.detail;
  INFO(error->what());
  CHECK((error->code() == ErrorCode::invalid_argument &&
         (step.name == "fill" || step.name == "dissolve" || step.name == "bridge")));
  CHECK((contents(call.detail) == contents(mesh)));
  return std::nullopt;
}

bool is_operator(const impl::Step& step) {
  return step.inputs() > 0 && step.kind != impl::Step::Kind::report;
}

Detail test_mesh(std::uint32_t seed, std::size_t size) {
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

}  // namespace

TEST_CASE("every operator keeps invariants, attributes and untouched handles") {
  const std::set<std::string> replaces_all{"sort",  "scatter",    "copy-to-points", "triangulate",
                                           "cards", "sort-cards", "optimise-order"};
  const std::uint32_t seed = GENERATE(range(0U, 6U));
  Detail mesh = test_mesh(seed, 60);
  if (seed == 5) delete_elements(mesh, {.domain = Domain::point});
  const PrimitiveId bystander = seed == 5 ? PrimitiveId() : add_bystander(mesh);
  for (const impl::Step& step : impl::all_steps()) {
    if (!is_operator(step)) continue;
    CAPTURE(step.name, seed);
    for (const char* group : {"", "some"}) {
      const std::optional<Detail> result = try_step(step, mesh, group, 1);
      if (!result) continue;
      for (const char* name : {"Cd", "uv", "material", "id", "time"})
        CHECK(result->find_attribute(name));
      CHECK((result->find_attribute("crease") || step.name == "scatter"));
      CHECK(result->has_group(Domain::point, "some"));
      CHECK(compile(*result).bounds().sizes().allFinite() == (result->vertex_count() > 0));
      if (!bystander || *group == '\0' || replaces_all.contains(step.name)) continue;
      for (const VertexId corner : mesh.vertices(bystander)) {
        REQUIRE(result->get<Vec3>(corner, "P") == mesh.get<Vec3>(corner, "P"));
        REQUIRE(result->primitive(corner) == bystander);
      }
    }
  }
}

TEST_CASE("every operator can be undone and redone, with a Compiler following") {
  const Detail start = test_mesh(GENERATE(1U, 2U), 60);
  for (const impl::Step& step : impl::all_steps()) {
    if (!is_operator(step)) continue;
    CAPTURE(step.name);
    impl::Call call{.detail = start,
                    .second = step.name == "sweep" ? circle({.segments = 3}) : box()};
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
    error_of(
        [&] { history.run(step.name, [&] { step.run(call, lively_options(step, "some")); }); });
    const std::string after = state();
    history.undo();
    CHECK((state() == before));
    history.redo();
    CHECK((state() == after));
  }
}

TEST_CASE("every operator gives the same bytes on one thread and two") {
  const Detail tangle = test_mesh(1, 9000);
  // Every ray would cross thousands of the tangle's polygons.
  Detail ring = torus({.rows = 70, .columns = 140});
  noise(ring, {});
  for (const impl::Step& step : impl::all_steps()) {
    if (!is_operator(step)) continue;
    CAPTURE(step.name);
    const Detail& mesh = step.name.starts_with("bake-") || step.name == "sort-cards" ||
                                 step.name == "boolean" || step.name == "self-intersections"
                             ? ring
                             : tangle;
    const auto bytes = [&](int threads) {
      return contents(try_step(step, mesh, "", threads).value_or(Detail()));
    };
    CHECK((bytes(1) == bytes(2)));
  }
}

}  // namespace kiln::test
