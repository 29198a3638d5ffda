// Does in C++ what beside_cpp.py does in Python, and prints the seconds of each job.

#include <chrono>
#include <iostream>

#include <kiln/kiln.hpp>

namespace {

template <class Work>
void print_fastest(const char* name, int calls, const Work& work) {
  double fastest = 1e9;
  for (int round = 0; round < 15; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) work();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    fastest = std::min(fastest, spent.count() / calls);
  }
  std::cout << name << ' ' << fastest << '\n';
}

void time_calls() {
  const kiln::Registry steps;
  kiln::StepCall call{.detail = kiln::box()};
  print_fastest("transform", 2000, [&] {
    steps.run(kiln::Arguments(steps.at("transform")).set_numbers("translate", {0, 1, 0}), call);
  });
  print_fastest("transform_direct", 2000, [&] {
    kiln::transform(call.detail, {.translate = {0, 1, 0}});
  });
  print_fastest("box", 2000, [&] {
    kiln::StepCall made;
    steps.run(kiln::Arguments(steps.at("box")), made);
  });
  print_fastest("box_direct", 2000, [] { kiln::box(); });
  print_fastest("fuse", 2000, [&] {
    steps.run(kiln::Arguments(steps.at("fuse")).set("group", "0-3").set("distance", 0.1), call);
  });
  print_fastest("fuse_direct", 2000,
                [&] { kiln::fuse(call.detail, {.group = "0-3", .distance = 0.1F}); });
}

/// The rays go from above the torus to the points of a finer one.
void time_rays() {
  const kiln::Raycaster raycaster(kiln::compile(kiln::torus({.rows = 224, .columns = 224})));
  const kiln::Detail aims = kiln::torus({.rows = 700, .columns = 700});
  const kiln::Vec3 origin(0, 1, 0);
  std::vector<kiln::Ray> rays;
  std::vector<kiln::Vec3> places;
  for (const kiln::Vec3& aim : aims.positions()) {
    rays.push_back({origin, aim - origin});
    places.emplace_back(1.01F * aim);
  }
  print_fastest("first_hit", 1, [&] { raycaster.first_hit(rays); });
  print_fastest("any_hit", 1, [&] { raycaster.any_hit(rays); });
  places.resize(50'000);
  print_fastest("closest_point", 1, [&] { raycaster.closest_point(places); });
}

}  // namespace

int main(int argc, char** argv) try {
  kiln::run_on_threads(argc > 1 ? std::stoi(argv[1]) : 1, [] {
    time_calls();
    time_rays();
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
