#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cards/scenes.hpp"

namespace kiln::test {
namespace {

/// Linear, at a place in a front view four units square, on black.
Vec3 seen_at(const Detail& mesh, float x, float y = 0) {
  const Image image = render(
      compile(mesh), {.width = 40,
                      .height = 40,
                      .camera = {.eye = Vec3(0, 0, 9), .target = Vec3::Zero(), .ortho_height = 4},
                      .background = Vec3::Zero(),
                      .unlit = true});
  const Image::Pixel& pixel =
      image.at(static_cast<int>(20 + 10 * x), static_cast<int>(20 - 10 * y));
  return Vec3::NullaryExpr(
      [&](Eigen::Index i) { return srgb_to_linear(static_cast<float>(pixel[i]) / 255); });
}

bool looks(const Vec3& seen, const Vec3& expected) {
  return (seen - expected).cwiseAbs().maxCoeff() < 0.01F;
}

}  // namespace

TEST_CASE("the two-cube experiment") {
  // Blue is nearer and comes first. They overlap at x = 0, and red is alone at x = 0.7.
  Detail mesh = box();
  transform(mesh, {.translate = {-0.3F, 0, 2}});
  assign_material(mesh, {.name = "blue", .colour = Vec3::UnitZ(), .alpha = 0.6F});
  Detail red = box();
  transform(red, {.translate = {0.3F, 0, 0}});
  assign_material(red, {.name = "red", .colour = Vec3::UnitX()});
  merge(mesh, red);
  const auto set = [&](const char* name, RenderStateOptions state) {
    state.group = fmt::format("@material={}", name);
    set_render_state(mesh, state);
  };
  CHECK(looks(seen_at(mesh, 0), Vec3::UnitZ()));

  set("blue", {.blend = Blend::alpha});
  CHECK(seen_at(mesh, 0).x() == 0);
  set("blue", {.queue = queue::transparent});
  CHECK(looks(seen_at(mesh, 0), {0.16F, 0, 0.84F}));  // Through two faces.
  set("red", {.queue = queue::overlay});
  CHECK(looks(seen_at(mesh, 0), {0, 0, 0.84F}));
  CHECK(looks(seen_at(mesh, 0.7F), Vec3::UnitX()));

  SECTION("blue stops writing depth") {
    set("blue", {.zwrite = false});
    CHECK(looks(seen_at(mesh, 0), Vec3::UnitX()));
  }
  SECTION("red stops testing it") {
    set("red", {.ztest = DepthTest::always});
    CHECK(looks(seen_at(mesh, 0), Vec3::UnitX()));
  }
  SECTION("red shows only where blue covers it") {
    set("red", {.ztest = DepthTest::greater});
    CHECK(looks(seen_at(mesh, 0), Vec3::UnitX()));
    CHECK(looks(seen_at(mesh, 0.7F), Vec3::Zero()));
  }
}

TEST_CASE("each depth test and blend does what Unity's does") {
  const auto over_grey = [](float depth, RenderStateOptions state) {
    CardScene scene;
    scene.set(scene.upright({0, -2, 0}, {4, 4}), "Cd", Vec3(0.5F, 0.5F, 0.5F));
    const PrimitiveId card = scene.upright({0.1F, -1, depth}, {1.3F, 2});
    scene.set(card, "Cd", Vec3(0.2F, 0, 1));
    scene.set(card, "Alpha", 0.25F);
    transform(scene.mesh, {.rotate = {20, 30, 5}});
    state.group = card;
    set_render_state(scene.mesh, state);
    return seen_at(scene.mesh, 0);
  };
  const std::array<std::string, 8> passing{"100", "110", "010", "011", "001", "101", "111", "000"};
  for (std::size_t test = 0; test < passing.size(); ++test) {
    std::string drawn;
    for (const float depth : {0.01F, 0.0F, -0.01F})
      drawn += looks(over_grey(depth, {.ztest = static_cast<DepthTest>(test)}), {0.2F, 0, 1}) ? '1'
                                                                                              : '0';
    CHECK(drawn == passing[test]);
  }
  CHECK(looks(over_grey(0, {.blend = Blend::alpha}), {0.425F, 0.375F, 0.625F}));
  CHECK(looks(over_grey(0, {.blend = Blend::premultiplied}), {0.575F, 0.375F, 1}));
  CHECK(looks(over_grey(0, {.blend = Blend::add}), {0.7F, 0.5F, 1}));
  CHECK(looks(over_grey(0, {.blend = Blend::multiply}), {0.1F, 0, 0.5F}));
  CHECK(looks(over_grey(0, {.alpha_cutoff = 0.25F}), {0.2F, 0, 1}));
  CHECK(looks(over_grey(0, {.alpha_cutoff = 0.26F}), {0.5F, 0.5F, 0.5F}));
}

TEST_CASE("a texture is drawn the right way up, and its holes write no depth") {
  Detail mesh;
  add_card(mesh, {0, -2, 1}, {.size = {4, 4}});
  const auto image = std::make_shared<Image>(
      Image{2, 2, {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {9, 9, 9, 0}}});
  assign_material(mesh, {.name = "sprite", .colour_texture = Texture{{}, image}});
  set_render_state(mesh, {.alpha_cutoff = 0.5F});
  add_card(mesh, {0, -2, 0}, {.size = {4, 4}});
  CHECK(looks(seen_at(mesh, -1, 1), Vec3::UnitX()));
  CHECK(looks(seen_at(mesh, -1, -1), Vec3::UnitZ()));
  CHECK(looks(seen_at(mesh, 1, -1), Vec3::Ones()));
}

TEST_CASE("a GLB has a material for each alpha mode") {
  Detail mesh = box();
  set_render_state(mesh, {.group = "0", .alpha_cutoff = 0.5F});
  set_render_state(mesh, {.group = "1-2", .blend = Blend::add});
  const TempFolder folder;
  CHECK(contains(save(mesh, folder / "a.glb").warnings, "plain alpha blending"));
  const std::string bytes = read_bytes(folder / "a.glb");
  nlohmann::json json;
  std::istringstream(bytes.substr(20)) >> json;
  std::map<std::string, int> counts;
  for (const nlohmann::json& primitive : json["meshes"][0]["primitives"]) {
    const nlohmann::json& material = json["materials"][primitive["material"].get<std::size_t>()];
    counts[material.value("alphaMode", "OPAQUE")] =
        json["accessors"][primitive["indices"].get<std::size_t>()]["count"];
    CHECK(material.value("alphaCutoff", 0.0) ==
          (material.value("alphaMode", "") == "MASK" ? 0.5 : 0));
  }
  CHECK(counts == std::map<std::string, int>{{"BLEND", 12}, {"MASK", 6}, {"OPAQUE", 18}});
}

}  // namespace kiln::test
