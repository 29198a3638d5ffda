#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// Two units square, from the front, white on black.
RenderOptions front_view() {
  return {.width = 100,
          .height = 100,
          .camera = {.eye = Vec3(0, 0, 5), .target = Vec3(0, 0, 0), .ortho_height = 2},
          .background = Vec3::Zero(),
          .unlit = true};
}

float linear_at(const Image& image, int x, int y, std::size_t channel = 0) {
  return srgb_to_linear(static_cast<float>(image.at(x, y)[channel]) / 255);
}

}  // namespace

TEST_CASE("coverage is anti-aliased, has no cracks, and sums to the area") {
  Detail disc = sphere({.radius = 0.8F, .rows = 64, .columns = 128});
  const Image image = render(compile(disc), front_view());
  double covered = 0;
  int partial = 0;
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 100; ++x) {
      covered += linear_at(image, x, y);
      partial += image.at(x, y)[0] % 255 != 0 ? 1 : 0;
      if (std::hypot(x - 49.5, y - 49.5) < 38) REQUIRE(image.at(x, y)[0] == 255);
    }
  }
  CHECK(covered == Approx(3.14159 * 40 * 40).epsilon(0.003));
  CHECK(partial > 150);
}

TEST_CASE("a perspective picture agrees with rays, also across the near plane") {
  Detail mesh = torus({.rows = 6, .columns = 9});
  add_outline(mesh, {{-9, -0.1F, 9}, {9, -0.1F, 9}, {9, -0.1F, -9}, {-9, -0.1F, -9}});
  mesh.add_attribute<Vec3>(Domain::point, "Cd");
  Random random(1);
  for (Vec3& colour : mesh.write<Vec3>(Domain::point, "Cd")) colour = random.in_cube().cwiseAbs();
  RenderOptions options = front_view();
  options.width = 160;
  options.camera = {
      .eye = Vec3(0.1F, 0.4F, 1.2F), .target = Vec3(0.1F, 0.4F, 0), .fov_degrees = 90};
  const Raycaster raycaster(compile(mesh));
  const Image image = render(raycaster.snapshot(), options);
  int wrong = 0;
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 160; ++x) {
      const auto hit = raycaster.first_hit(
          {*options.camera.eye, Eigen::Vector3d(x - 79.5, 49.5 - y, -50).cast<float>()});
      const float expected = hit ? mesh.interpolate<Vec3>(*hit, "Cd").y() : 0;
      wrong += std::abs(linear_at(image, x, y, 1) - expected) > 0.02F ? 1 : 0;
    }
  }
  CHECK(wrong < 350);  // Silhouettes.
}

TEST_CASE("wires follow the edges of an N-gon and not its diagonals") {
  Detail mesh;
  add_outline(
      mesh,
      {{-0.8F, -0.8F, 0}, {0, -0.8F, 0}, {0.8F, -0.8F, 0}, {0.8F, 0.8F, 0}, {-0.8F, 0.8F, 0}});
  RenderOptions options = front_view();
  options.wire = true;
  const Image image = render(compile(mesh), options);
  for (int i = 13; i < 87; ++i) {
    for (const auto& [x, y] : {std::pair(10, i), {89, i}, {i, 10}, {i, 89}})
      REQUIRE(linear_at(image, x, y) < 0.5F);
    for (int j = 13; j < 87; ++j) REQUIRE(image.at(i, j)[0] == 255);
  }
}

TEST_CASE("materials, polylines, lighting and the background show") {
  Detail mesh = box();
  mesh.set_material("red", {.colour = {1, 0, 0}});
  mesh.add_attribute<std::string>(Domain::primitive, "material", {.default_value = "red"});
  mesh.add_polyline({mesh.add_point({-1, 0.79F, 0}), mesh.add_point({1, 0.79F, 0})});
  RenderOptions options = front_view();
  options.background = {0, 0, 1};
  const Image unlit = render(compile(mesh), options);
  CHECK(unlit.at(50, 50) == Image::Pixel{255, 0, 0, 255});
  CHECK(unlit.at(50, 10) == Image::Pixel{255, 0, 0, 255});
  CHECK(unlit.at(50, 90) == Image::Pixel{0, 0, 255, 255});
  options.unlit = false;
  const Image lit = render(compile(mesh), options);
  CHECK(linear_at(lit, 50, 50) == Approx(0.65).margin(0.1));
  mesh.remove_attribute(Domain::vertex, "N");
  CHECK(render(compile(mesh), options).pixels == lit.pixels);
}

TEST_CASE("the default view frames a model of any size, anywhere") {
  Detail mesh = torus();
  const float scale = GENERATE(1e-6F, 1e6F);
  for (Vec3& p : mesh.write<Vec3>(Domain::point, "P")) p = (p + Vec3(100, 0, 0)) * scale;
  const Image image =
      render(compile(mesh), {.width = 80, .height = 80, .background = Vec3::Zero()});
  Eigen::AlignedBox2i drawn;
  for (int i = 0; i < 80 * 80; ++i) {
    if (image.pixels[i][0] > 0) drawn.extend(Eigen::Vector2i(i % 80, i / 80));
  }
  CHECK(drawn.min().minCoeff() > 0);
  CHECK(drawn.max().maxCoeff() < 79);
  CHECK(drawn.sizes().maxCoeff() > 65);
}

TEST_CASE("empty geometry renders, and impossible pictures are refused") {
  CHECK(render(Snapshot(), {.width = 3, .height = 2}).pixels.size() == 6);
  CHECK(fails_with(ErrorCode::limit_exceeded, [] { render(Snapshot(), {.width = 16'385}); }));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [] { render(Snapshot(), {.camera = {.fov_degrees = 0}}); }));
}

}  // namespace kiln::test
