#include <tinyexr.h>

#include "bake/scenes.hpp"
#include "bake/texels/shading_error.hpp"
#include "base/texels.hpp"

namespace kiln::test {
namespace {

const Texture& texture_in(const Material& material, const std::string& slot) {
  if (slot == "occlusion") return material.occlusion_texture;
  if (slot == "normal") return material.normal_texture;
  return slot == "colour" ? material.colour_texture : material.extra_textures.at(slot);
}

const FloatImage& image_in(const Detail& mesh, const std::string& slot) {
  return *texture_in(mesh.materials().begin()->second, slot).baked;
}

/// What an engine would read where a ray hits.
Vec4 texel_under(const Detail& mesh, const std::string& slot, const Ray& ray,
                 const char* uv = "uv") {
  const Hit hit = Raycaster(compile(mesh)).first_hit(ray).value();
  const Material& material = mesh.materials().at(mesh.get<std::string>(hit.primitive, "material"));
  return impl::blend_pixels(*texture_in(material, slot).baked, mesh.interpolate<Vec2>(hit, uv));
}

Ray down_from(float x, float y, float z) {
  return {{x, y, z}, -Vec3::UnitY()};
}

double rms_between(const FloatImage& a, const FloatImage& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    sum += std::pow(a.pixels[i].x() - b.pixels[i].x(), 2);
  return std::sqrt(sum / static_cast<double>(a.pixels.size()));
}

BakeOptions under_a_ball(int size, int samples) {
  return {.samples = samples,
          .occluders = {overhead(icosphere({.radius = 0.2F}), 0.3F)},
          .texture = {.size = size}};
}

}  // namespace

TEST_CASE("occlusion in a texture is that of a ball over a plane") {
  Detail floor = grid({.rows = 1, .columns = 1});
  BakeOptions options = under_a_ball(32, 512);
  options.occluders = {overhead(sphere({.radius = 0.2F, .rows = 48, .columns = 96}), 0.3F)};
  const BakeResult result = bake_ao(floor, options);
  floor.validate();
  CHECK(result.texture.images == 1);
  CHECK(result.texture.overlapping == 0);
  CHECK(!floor.find_attribute("Cd"));
  for (const float x : {0.0F, 0.13F, -0.3F, 0.45F}) {
    const double distance = Vec3(x, 0.3F, 0.1F).norm();
    const double open = 1 - 0.2 * 0.2 * 0.3 / std::pow(distance, 3);
    CHECK(std::abs(texel_under(floor, "occlusion", down_from(x, 1, 0.1F)).x() - open) < 0.012);
  }
}

TEST_CASE("the filter gives a quarter of the samples as little error") {
  const auto baked = [](int samples, bool is_noisy) {
    Detail floor = grid({.rows = 1, .columns = 1});
    BakeOptions options = under_a_ball(40, samples);
    options.texture.noisy = is_noisy;
    bake_ao(floor, options);
    return image_in(floor, "occlusion");
  };
  const FloatImage truth = baked(1024, true);
  CHECK(rms_between(baked(16, false), truth) < rms_between(baked(64, true), truth));
}

TEST_CASE("a texel is the mean over its area, and a chart thinner than one gets its value") {
  // Each texel covers a black column and a white one.
  const Detail stripes =
      model_of("grid --rows 1 --columns 16 vex @Cd=@primnum%2 --domain primitive");
  Detail floor = grid({.rows = 1, .columns = 1});
  transfer_attributes(floor, stripes, {.texture = {.size = 8}});
  for (const Vec4& texel : image_in(floor, "colour").pixels) CHECK(texel.x() == 0.5F);

  const Detail source = model_of(
      "grid colour --colour 0,0,1 grid --size 1,0.0001 transform --translate 0,1,0 colour --colour "
      "1,0,0 merge");
  Detail both = source;
  unwrap(both, {.size = 16});
  transfer_attributes(both, source, {.texture = {.size = 16}});
  CHECK(!both.find_attribute("Cd"));
  CHECK(texel_under(both, "colour", down_from(0.2F, 2, 0)).isApprox(Vec4(1, 0, 0, 1)));
  // Even at its very edge, the other reads nothing of it.
  for (const float z : {-0.4999F, 0.4999F}) {
    for (const float x : {-0.4999F, 0.4999F})
      CHECK(texel_under(both, "colour", down_from(x, 0.5F, z)).isApprox(Vec4(0, 0, 1, 1)));
  }
}

TEST_CASE("buried texels leave no dark rim, and a room is baked from within") {
  Detail mesh = floor_with_box();
  unwrap(mesh, {.size = 48});
  bake_ao(mesh, {.samples = 32, .texture = {.size = 48}});
  CHECK(texel_under(mesh, "occlusion", down_from(1.105F, 1, 0)).x() > 0.5);

  Detail house = model_of("box reverse box --size 2,2,2 merge unwrap --size 32");
  bake_ao(house, {.samples = 8, .texture = {.size = 32}});
  CHECK(texel_under(house, "occlusion", down_from(0, 0, 0)).x() == 0);
  CHECK(texel_under(house, "occlusion", down_from(0, 3, 0)).x() == 1);
}

TEST_CASE("values agree across the seams of a smooth surface") {
  Detail ball = model_of("sphere --rows 12 --columns 24 unwrap --size 48");
  bake_light(ball, sun_from({1, 1, 0}), {.samples = 8, .texture = {.size = 48}});
  const FloatImage& image = image_in(ball, "light");
  std::map<PointId, Eigen::AlignedBox1f> readings;
  for (const VertexId vertex : ball.vertices())
    readings[ball.point(vertex)].extend(
        impl::blend_pixels(image, ball.get<Vec2>(vertex, "uv")).head<1>());
  float worst = 0;
  for (const auto& [point, range] : readings) worst = std::max(worst, range.sizes().x());
  CHECK(worst < 0.03);
}

TEST_CASE("channels pack into one texture, across sizes, and light keeps its brightness") {
  Detail slab = model_of("box --size 4,0.5,4 unwrap --attribute uv2 --size 32");
  bake_ao(slab, {.samples = 8, .texture = {.size = 16, .uv = "uv2", .slot = "masks.r"}});
  bake_thickness(
      slab,
      {.samples = 8, .range = Vec2(0, 2), .texture = {.size = 32, .uv = "uv2", .slot = "masks.b"}});
  Lighting bright = sun_from({0, 1, 0});
  bright.sun_colour = {3, 2, 1};
  const BakeOptions options{.samples = 8, .texture = {.size = 32, .uv = "uv2"}};
  bake_light(slab, bright, options);
  CHECK(
      texel_under(slab, "masks", down_from(0, 1, 0), "uv2").isApprox(Vec4(1, 0, 0.25F, 1), 0.01F));
  CHECK(texel_under(slab, "light", down_from(0, 1, 0), "uv2").isApprox(Vec4(3, 2, 1, 1), 0.01F));
  BakeOptions again = options;
  again.combine = Combine::multiply;
  bake_light(slab, bright, again);
  CHECK(texel_under(slab, "light", down_from(0, 1, 0), "uv2").isApprox(Vec4(9, 4, 1, 1), 0.01F));

  const TempFolder folder;
  save(slab, folder / "slab.bgeo");
  CHECK(load(folder / "slab.bgeo").detail.materials() == slab.materials());
  CHECK(contains(save(slab, folder / "slab.glb").warnings, "above 1 are clipped"));
  Detail back = load(folder / "slab.glb").detail;
  load_textures(back);
  const Texture& masks = back.materials().at("baked").extra_textures.at("masks");
  CHECK(masks.uv_set == 1);
  CHECK(masks.image->pixels ==
        slab.materials().at("baked").extra_textures.at("masks").image->pixels);

  CHECK(save_textures(slab, folder / "maps").files.size() == 2);
  float* floats = nullptr;
  int side = 0;
  REQUIRE(LoadEXR(&floats, &side, &side, (folder / "maps/light.exr").c_str(), nullptr) == 0);
  const std::unique_ptr<float, void (*)(void*)> owned(floats, std::free);
  const std::vector<Vec4>& pixels = image_in(slab, "light").pixels;
  CHECK(std::equal(pixels[0].data(), pixels[0].data() + 4 * pixels.size(), floats));

  save_textures(slab, folder / "deep", {.bits = 16});
  int channels = 0;
  const std::unique_ptr<stbi_us, void (*)(void*)> shorts(
      stbi_load_16((folder / "deep/masks.png").c_str(), &side, &side, &channels, 4),
      stbi_image_free);
  REQUIRE(shorts);
  for (std::size_t i = 0; i < pixels.size(); i += 37)
    CHECK(std::abs(shorts.get()[4 * i + 2] / 65535.0 - image_in(slab, "masks").pixels[i].z()) <
          1e-5);
}

TEST_CASE("materials share an image unless they lie on each other, and each page has its own") {
  const BakeOptions options{.samples = 4, .texture = {.size = 16}};
  const Detail two =
      model_of("grid material --name a grid transform --translate 2,0,0 material --name b merge");
  Detail stacked = two;
  CHECK(bake_ao(stacked, options).texture.images == 2);
  Detail shared = two;
  unwrap(shared, {.size = 16});
  CHECK(bake_ao(shared, options).texture.images == 1);
  CHECK(shared.materials().at("a").occlusion_texture.image ==
        shared.materials().at("b").occlusion_texture.image);

  Detail paged = model_of("box material --name wall pack-uv --size 16 --texels-per-unit 6");
  CHECK(bake_ao(paged, options).texture.images == 2);
  CHECK(paged.materials().at("wall_1002").occlusion_texture.is_set());

  // The faces that are not baked keep a material with no texture.
  Detail part = model_of("box material --name wall");
  BakeOptions top = options;
  top.group = "0";
  bake_ao(part, top);
  CHECK(!part.materials().at("wall").occlusion_texture.is_set());
  CHECK(part.get<std::string>(part.primitive_at(0), "material") == "wall_2");
}

TEST_CASE("a bake with missing or overlapping coordinates says so, and names unwrap") {
  const TempFolder folder;
  const auto errors_of = [&](const std::string& line) {
    return run_kiln(line + " --texture 16 --samples 1", folder.path()).errors;
  };
  CHECK(contains(errors_of("box bake-ao"), "83.3% of the polygons' area in 'uv' overlaps"));
  CHECK(contains(errors_of("box bake-ao"), "'unwrap'"));
  CHECK(contains(errors_of("box bake-ao --uv uv2"), "'unwrap --attribute uv2'"));
  CHECK(contains(errors_of("grid project-uv --scale 4 bake-ao"), "lies off the image"));
  CHECK(contains(errors_of("grid project-uv --scale 0 bake-ao"), "no area"));
  CHECK(contains(errors_of("grid grid transform --translate 0,9,0 bake-normals"),
                 "nowhere within the distance"));
  CHECK(contains(errors_of("box unwrap --size 16 box transform --translate 0.4,0,0 bake-normals"),
                 "found nothing"));
  CHECK(contains(errors_of("box unwrap bake-ao"), "under a texel apart"));
  CHECK(contains(errors_of("grid box project-uv --scale 0 merge bake-ao"),
                 "85.7% of the polygons' area in 'uv' is missing"));
  CHECK(errors_of("box unwrap --size 16 bake-ao").empty());
}

TEST_CASE("a normal map has green up, in the frame of the tangents") {
  // The grid's u runs along +X, and its v along -Z.
  Detail slope = grid({.size = {2, 2}});
  const Vec3 tilt = Vec3(0.1F, 1, -0.2F).normalized();
  for (const PointId point : slope.points()) slope.set(point, "N", tilt);
  const Vec4 expected((1 + tilt.x()) / 2, (1 - tilt.z()) / 2, (1 + tilt.y()) / 2, 1);
  Detail plane = grid();
  bake_normals(plane, slope, {.texture = {.size = 8}, .directx = true});
  CHECK(image_in(plane, "normal").at(3, 3).isApprox(expected, 1e-4F));

  const TempFolder folder;
  save_textures(plane, folder.path());
  save(plane, folder / "plane.obj");
  for (const char* name : {"normal.png", "plane_normal.png"})
    CHECK(load_image(folder / name).at(3, 3)[1] == std::lround(255 * (1 - expected.y())));
  CHECK(contains(read_bytes(folder / "plane.mtl"), "plane_normal.png"));

  bake_normals(plane, slope, {.texture = {.size = 8}, .space = NormalSpace::object});
  CHECK(image_in(plane, "object_normal")
            .at(3, 3)
            .head<3>()
            .isApprox((tilt + Vec3::Ones()) / 2, 1e-4F));
}

TEST_CASE("a saved normal map shades a simple model as the detailed one is shaded") {
  const TempFolder folder;
  const auto error_of_bake = [&](Detail simple, const Detail& detailed, int size) {
    bake_normals(simple, detailed, {.texture = {.size = size}});
    simple.validate();
    save(simple, folder / "simple.glb");
    return mean_shading_error(folder / "simple.glb", detailed);
  };
  const std::string place = " transform --rotate 20,30,40 --translate 500,0,-90";
  const Detail lumpy =
      model_of("sphere --rows 48 --columns 96 noise --amplitude 0.02 --frequency 6" + place);
  CHECK(error_of_bake(model_of("sphere --rows 10 --columns 20 unwrap --size 128" + place), lumpy,
                      128) < 1.5);
  // Mirrored coordinates, and hard edges.
  const Detail rounded = model_of("box bevel --width 0.06 --segments 6 normals");
  CHECK(error_of_bake(model_of("box unwrap --size 128 vex @uv.x=1-@uv.x --domain vertex"), rounded,
                      128) < 1.5);
}

TEST_CASE("a detailed model is matched by its outermost face, but not by the next part's") {
  const auto normal_under = [](const char* simple, const std::string& detailed,
                               const SourceMatching& matching) {
    Detail mesh = model_of(simple);
    unwrap(mesh, {.size = 32});
    bake_normals(mesh, model_of(detailed),
                 {.texture = {.size = 32}, .space = NormalSpace::object, .matching = matching});
    return 2 * texel_under(mesh, "object_normal", down_from(0, 0.01F, 0)).x() - 1;
  };
  const std::string plate =
      "grid vex s@name='a_high' --domain primitive grid transform --rotate 0,0,-5 --translate "
      "0,0.1,0 "
      "vex s@name='b_HIGH' --domain primitive merge";
  const float tilted = std::sin(5 * std::numbers::pi_v<float> / 180);
  CHECK(std::abs(normal_under("grid", plate, {0.2F}) - tilted) < 1e-3);
  CHECK(std::abs(normal_under("grid", plate, {0.05F})) < 1e-3);
  CHECK(std::abs(normal_under("grid grid transform --translate 0,0.1,0 merge", plate, {0.2F})) <
        1e-3);
  CHECK(std::abs(normal_under("grid vex s@name='a_low' --domain primitive", plate, {0.2F, true})) <
        1e-3);
}

TEST_CASE("a boss on a hard-edged face is baked where it stands, and a missed face stays flat") {
  Detail mesh = model_of("box unwrap --size 256");
  bake_normals(mesh, model_of("box sphere --radius 0.06 transform --translate 0.3,0.5,0.3 merge"),
               {.texture = {.size = 256}});
  CHECK(texel_under(mesh, "normal", down_from(0.3F, 1, 0.3F))
            .head<2>()
            .isApprox(Vec2(0.5F, 0.5F), 0.02F));
  CHECK(texel_under(mesh, "normal", down_from(0.345F, 1, 0.3F)).z() < 0.9);

  bake_normals(
      mesh,
      model_of(
          "grid --size 0.9,0.9 transform --translate 0,0.5,0 normals vex @N=normalize({1,2,0})"),
      {.texture = {.size = 64}, .matching = {0.01F}});
  CHECK(texel_under(mesh, "normal", {{0, 0, 2}, -Vec3::UnitZ()}) == Vec4(0.5F, 0.5F, 1, 1));
}

TEST_CASE("a bake measures on its source, to texels and to vertices") {
  const auto ball =
      std::make_shared<const Detail>(sphere({.radius = 2, .rows = 48, .columns = 96}));
  Detail simple = model_of("icosphere --radius 2 --frequency 4 unwrap --size 32");
  bake_curvature(simple, {.range = Vec2(0, 1), .texture = {.size = 32}, .source = ball});
  CHECK(std::abs(texel_under(simple, "curvature", {{0.3F, 0.2F, 5}, -Vec3::UnitZ()}).x() - 0.5) <
        0.01);

  // The simple model lies inside the detailed one, and neither darkens the other.
  bake_ao(simple, {.samples = 8, .source = ball});
  for (const PointId point : simple.points()) CHECK(simple.get<Vec3>(point, "Cd").x() > 0.99F);
}

TEST_CASE("a scene's prototypes each get an image, with the same bytes on one thread and two") {
  Detail scene = grid({.size = {4, 4}});
  scene.set_prototype("crate", model_of("box unwrap --size 32"));
  for (const float x : {-1.0F, 1.0F})
    add_instance(scene, "crate", Affine3(Eigen::Translation3f(x, 0.5F, 0)));
  std::array baked{scene, scene};
  for (const int threads : {1, 2}) {
    with_threads(threads, [&] {
      CHECK(bake_ao(baked[threads - 1], {.samples = 16, .texture = {.size = 32}}).texture.images ==
            2);
    });
  }
  CHECK(baked[0].materials() == baked[1].materials());
  const Detail& crate = *baked[0].prototypes().at("crate");
  CHECK(crate.materials() == baked[1].prototypes().at("crate")->materials());
  CHECK(texel_under(crate, "occlusion", down_from(0, 1, 0)).x() > 0.99);
  CHECK(texel_under(crate, "occlusion", {{0, -0.4F, 2}, -Vec3::UnitZ()}).x() < 0.7);

  const auto stop = [](float done) { return done < 0.5F; };
  CHECK(fails_with(ErrorCode::cancelled,
                   [&] { bake_ao(scene, {.progress = stop, .texture = {.size = 16}}); }));
  CHECK(scene.materials().empty());
}

TEST_CASE("the names of materials and slots stay within the folder of textures") {
  Detail mesh = model_of("grid material --name ../up grid material --name ..:UP merge");
  bake_ao(mesh, {.samples = 1, .texture = {.size = 4, .slot = "a/b"}});
  const TempFolder folder;
  save_textures(mesh, folder.path());
  CHECK(folder.names() == std::vector<std::string>{"___UP_a_b_2.png", "___up_a_b.png"});
}

}  // namespace kiln::test
