#include "harness/scenes.hpp"

namespace kiln::test {
namespace {

TEST_CASE("Houdini's own packed primitive is an instance") {
  const auto folder = corpus();
  if (!folder) return;
  const auto [scene, warnings] = load(*folder / "houdini" / "files" / "h16_5_pack1_16_5.geo");
  scene.validate();
  CHECK(scene.prototypes().contains("pack1"));
  CHECK(scene.get<std::string>(scene.point_at(0), "path") == "op:/obj/packed/pack1");
  CHECK(summarise(scene).instances == 1);
  CHECK(contains(warnings, "Sphere were left out: 1"));
}

TEST_CASE("the packed primitives that Kiln writes place its instances by themselves") {
  // As after a trip through Houdini, which drops Kiln's list of names and may drop attributes.
  const TempFolder folder;
  const Detail scene = random_scene(GENERATE(1U, 2U));
  save(scene, folder / "a.geo");
  std::string text = read_bytes(folder / "a.geo");
  for (const std::string word :
       {"\"kiln_prototypes", "\"orient", "\"scale", R"("name","transform)", "\"instance"}) {
    for (std::size_t at = text.find(word); at < text.size(); at = text.find(word, at + 1))
      text.insert(at + word.size() - 1, "_");
  }
  const Detail read = load(folder.write("b.geo", text)).detail;
  read.validate();
  CHECK(summarise(read).instances == 6);
  check_same_shape(read, scene);
}

TEST_CASE("Houdini's formats keep whole materials, and each picture once") {
  const TempFolder folder;
  const auto bytes = std::make_shared<const std::string>(30000, '\xFF');
  const Material material{.colour_texture = {.encoded = bytes,
                                             .name = "skin",
                                             .uv_set = 1,
                                             .scale = {2, 3},
                                             .rotation_radians = 0.3F,
                                             .wrap_v = Wrap::mirror},
                          .occlusion_texture = {.path = folder / "ao.png",
                                                .minify = Filtering::linear_linear,
                                                .strength = 0.1F},
                          .alpha_mode = AlphaMode::mask,
                          .alpha_cutoff = 0.3F,
                          .unlit = true,
                          .carried = R"({"extras":1})",
                          .carried_textures = {{.encoded = bytes}}};
  Detail part = box();
  part.set_material("m", material);
  Detail scene = part;
  scene.set_prototype("a", part);
  scene.set_prototype("b", part);
  for (const char* name : {"a.geo", "a.bgeo"}) {
    CHECK(save(scene, folder / name).warnings.empty());
    CHECK(fs::file_size(folder / name) < 60000);
    const Detail read = load(folder / name).detail;
    CHECK(read.materials().at("m") == material);
    CHECK(read.prototypes().at("b")->materials().at("m") == material);
  }
}

}  // namespace

}  // namespace kiln::test
