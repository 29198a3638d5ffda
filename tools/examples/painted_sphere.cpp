// A spray can spirals down round a sphere. Each frame its rays colour the points that they hit, and
// the Snapshot is compiled again, as a viewport would need it.
//
//     example_painted_sphere [FILE.png]

#include <cmath>
#include <iostream>
#include <vector>

#include <kiln/kiln.hpp>

using kiln::Vec3;

namespace {

/// A narrow cone of rays from `source` toward the origin.
std::vector<kiln::Ray> spray(const Vec3& source) {
  const Vec3 right = source.unitOrthogonal();
  const Vec3 up = source.normalized().cross(right);
  std::vector<kiln::Ray> rays;
  for (int i = 0; i < 64; ++i) {
    const float angle = 2.4F * static_cast<float>(i);
    const float spread = 0.02F * std::sqrt(static_cast<float>(i));
    rays.push_back({source, spread * (std::cos(angle) * right + std::sin(angle) * up) - source});
  }
  return rays;
}

}  // namespace

int main(int argc, char** argv) try {
  kiln::Detail ball = kiln::sphere({.radius = 1, .rows = 96, .columns = 192});
  ball.add_attribute<Vec3>(kiln::Domain::point, "Cd");  // White.

  // Painting moves nothing, so one Raycaster serves every frame.
  const kiln::Raycaster raycaster(kiln::compile(ball));
  kiln::Compiler compiler;
  kiln::Snapshot frame;
  constexpr int frames = 360;
  int hits = 0;
  for (int i = 0; i < frames; ++i) {
    const float t = static_cast<float>(i) / frames;
    const Vec3 source(3 * std::sin(25 * t), 6 - 10 * t, 3 * std::cos(25 * t));
    const Vec3 paint(1 - t, 0.1F + 0.3F * t, t);
    for (const auto& hit : raycaster.first_hit(spray(source))) {
      if (!hit) continue;
      ++hits;
      for (int corner = 0; corner < 3; ++corner) {
        const kiln::PointId point = ball.point(hit->vertices[corner]);
        const auto old = ball.get<Vec3>(point, "Cd");
        ball.set<Vec3>(point, "Cd", old + hit->weights[corner] * (paint - old));
      }
    }
    frame = compiler.compile(ball);  // Gathers only the colours that changed.
  }

  std::cout << frames << " frames, " << hits << " hits, " << frame.vertex_count()
            << " render vertices\n";
  kiln::save(kiln::render(frame, {.width = 600, .height = 600}),
             argc > 1 ? argv[1] : "painted_sphere.png");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
