#include <fstream>

#include <fmt/core.h>

#include "../../tests/bake/texels/shading_error.hpp"
#include "assets.hpp"

namespace kiln::bench {
namespace {

/// xatlas depends on scale, and does best at about this size.
Detail as_triangles_for_xatlas(Detail mesh) {
  transform(mesh, {.scale = Vec3::Constant(16 / summarise(mesh).bounds.sizes().maxCoeff())});
  const Snapshot snapshot = compile(mesh, {.attributes = std::vector<std::string>()});
  Detail triangles;
  for (const Vec3& position : snapshot.positions()) triangles.add_point(position);
  for (std::size_t i = 0; i < snapshot.indices().size(); i += 3) {
    const auto point = [&](std::size_t corner) {
      return triangles.point_at(snapshot.indices()[i + corner]);
    };
    triangles.add_polygon({point(0), point(1), point(2)});
  }
  return triangles;
}

Detail simple_bunny(const Detail& scan, int size) {
  Detail simple = scan;
  simplify(simple, {.ratio = 0.05F});
  unwrap(simple, {.size = size});
  return simple;
}

const FloatImage& baked_occlusion(const Detail& mesh) {
  return *mesh.materials().begin()->second.occlusion_texture.baked;
}

float red_at(const FloatImage& image, const Vec2& uv) {
  const Vec2 place = Vec2(uv.x(), 1 - uv.y()) * image.width;
  return image.at(static_cast<int>(place.x()), static_cast<int>(place.y())).x();
}

double mean_red_at_corners(const Detail& mesh, const FloatImage& image) {
  double sum = 0;
  for (const VertexId vertex : mesh.vertices()) sum += red_at(image, mesh.get<Vec2>(vertex, "uv"));
  return sum / static_cast<double>(mesh.vertex_count());
}

std::string saved_as(const Detail& mesh, const std::string& name) {
  save(mesh, scratch_file(name));
  return scratch_file(name);
}

}  // namespace

void compare_unwrapping() {
  fmt::print(
      "| Model | Seconds | Charts | Coverage | Area stretch | Angle stretch | Seams "
      "|\n|---|--:|--:|--:|--:|--:|--:|\n");
  for (const char* name :
       {"spot_quadrangulated", "spot_control_mesh", "suzanne", "teapot", "beetle", "stanford-bunny",
        "crate", "die", "rock", "tower", "fence", "tree", "level", "terrain"}) {
    Detail own = model_named(name);
    Detail peer = as_triangles_for_xatlas(own);
    const double seconds = seconds_of([&] { unwrap(own); });
    const double peer_seconds = numbers_from({"node", peer_script("xatlas.mjs"), npm_prefix(),
                                              write_triangles(peer, "mesh"), scratch_file("uvs")})
                                    .at(0);
    peer.add_attribute<Vec2>(Domain::vertex, "uv");
    std::ifstream file(scratch_file("uvs"), std::ios::binary);
    for (const VertexId vertex : peer.vertices()) {
      Vec2 uv;
      file.read(reinterpret_cast<char*>(uv.data()), sizeof(uv));
      peer.set(vertex, "uv", uv);
    }

    const UvSummary a = summarise_uv(own);
    const UvSummary b = summarise_uv(peer);
    const auto lower = [](double mine, double theirs, int digits) {
      return fmt::format("{:.{}f} ({:.{}f}{})", mine, digits, theirs, digits,
                         mark(mine <= theirs + 0.5 * std::pow(0.1, digits)));
    };
    fmt::print("| {} | {:.2f} ({:.2f}) | {} ({}) | {:.0f}% ({:.0f}%{}) | {} | {} | {} |\n", name,
               seconds, peer_seconds, a.charts, b.charts, 100 * a.coverage, 100 * b.coverage,
               mark(a.coverage >= std::max(0.65, b.coverage)),
               lower(a.area_stretch, b.area_stretch, 3), lower(a.angle_stretch, b.angle_stretch, 3),
               lower(a.seam_length / std::sqrt(summarise(own).area),
                     b.seam_length / std::sqrt(summarise(peer).area), 1));
  }
}

void compare_texture_bakes() {
  fmt::print("| Bake | Kiln | Cycles | Ratio | Mean red, in both |\n|---|--:|--:|--:|--:|\n");
  const auto row = [](const std::string& name, double seconds, const Detail& mesh,
                      const FloatImage& image, const std::vector<double>& peer) {
    const double red = mean_red_at_corners(mesh, image);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f}×{} | {:.3f}, {:.3f} |\n", name, seconds, peer.at(0),
               peer[0] / seconds, mark(peer[0] >= 5 * seconds), red, peer.at(1));
  };
  for (const char* name : {"spot_quadrangulated", "stanford-bunny"}) {
    Detail mesh = model_named(name);
    unwrap(mesh, {.size = 512});
    const std::vector<double> peer =
        numbers_from_blender("blender_textures.py", {"512", "64", saved_as(mesh, "simple.obj")});
    const double seconds =
        seconds_of([&] { bake_ao(mesh, {.samples = 64, .texture = {.size = 512}}); });
    row(fmt::format("AO of {}, 512², 64 samples", name), seconds, mesh, baked_occlusion(mesh),
        peer);
  }
  Detail scan = model_named("stanford-bunny");
  compute_normals(scan, {180});
  for (const auto& [size, samples] : {std::pair(512, 1), {2048, 1}, {2048, 4}}) {
    Detail mesh = simple_bunny(scan, size);
    const std::vector<double> peer = numbers_from_blender(
        "blender_textures.py", {std::to_string(size), std::to_string(samples),
                                saved_as(mesh, "simple.obj"), saved_as(scan, "scan.obj")});
    const BakeNormalsOptions options{.texture = {.size = size}, .samples = samples};
    const double seconds = seconds_of([&] { bake_normals(mesh, scan, options); });
    row(fmt::format("Normals, {}², {} a texel", size, samples), seconds, mesh,
        *mesh.materials().begin()->second.normal_texture.baked, peer);
  }
}

void measure_texture_quality() {
  fmt::print(
      "| AO at 512², RMS error | 16 samples, filtered | 64, not filtered | 64, filtered | 256, not "
      "filtered |\n|---|--:|--:|--:|--:|\n");
  for (const char* name : {"spot_quadrangulated", "suzanne", "tower"}) {
    Detail model = model_named(name);
    unwrap(model, {.size = 512});
    const auto baked = [&](int samples, bool is_noisy) {
      Detail mesh = model;
      bake_ao(mesh, {.samples = samples, .texture = {.size = 512, .noisy = is_noisy}});
      return baked_occlusion(mesh);
    };
    const FloatImage truth = baked(2048, true);
    Detail places = model;
    scatter(places, {.count = 50000});
    const auto error = [&](int samples, bool is_noisy) {
      const FloatImage image = baked(samples, is_noisy);
      double sum = 0;
      for (const PointId point : places.points()) {
        const Vec2 uv = places.get<Vec2>(point, "uv");
        sum += std::pow(red_at(image, uv) - red_at(truth, uv), 2);
      }
      return std::sqrt(sum / static_cast<double>(places.point_count()));
    };
    const std::array errors{error(16, false), error(64, true), error(64, false), error(256, true)};
    fmt::print("| {} | {:.4f}{} | {:.4f} | {:.4f}{} | {:.4f} |\n", name, errors[0],
               mark(errors[0] <= errors[1]), errors[1], errors[2], mark(errors[2] <= errors[3]),
               errors[3]);
  }

  Detail scan = model_named("stanford-bunny");
  Detail mesh = simple_bunny(scan, 1024);
  bake_normals(mesh, scan, {.texture = {.size = 2048}});
  compute_normals(scan, {180});
  const double degrees = test::mean_shading_error(saved_as(mesh, "prop.glb"), scan);
  fmt::print("\nThe bunny at 5% of its triangles shades within {:.2f}° of the scan{}.\n", degrees,
             mark(degrees <= 5));
}

void measure_large_textures() {
  Detail large = torus({.rows = 500, .columns = 1000});
  noise(large, {.amplitude = 0.03F, .frequency = 6});
  triangulate(large);
  const std::string source = saved_as(large, "large.bgeo");
  const std::string laid = scratch_file("laid.bgeo");
  fmt::print("| A million triangles | Seconds on the clock | Peak memory |\n|---|--:|--:|\n");
  const auto row = [](const char* name, std::vector<std::string> words) {
    words.insert(words.begin(), {KILN_TOOL, "--quiet"});
    Trial trial;
    run_process(words, trial);
    fmt::print("| {} | {:.0f} | {:.0f} MB{} |\n", name, trial.seconds, trial.peak_bytes / 1e6,
               mark(trial.peak_bytes < 2e9));
  };
  row("Unwrap", {"load", source, "unwrap", "--size", "4096", "save", laid});
  row("AO to 4,096², 16 samples", {"load", laid, "bake-ao", "--texture", "4096", "--samples", "16",
                                   "save", scratch_file("ao.glb")});
  row("Normals to 4,096², from as many", {"load", laid, "load", source, "bake-normals", "--texture",
                                          "4096", "save", scratch_file("normals.glb")});
}

}  // namespace kiln::bench
