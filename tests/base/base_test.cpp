#include <fstream>
#include <map>
#include <thread>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "support/support.hpp"

namespace kiln::test {

TEST_CASE("sRGB has its standard values and round-trips every byte") {
  CHECK(srgb_to_linear(0.5F) == Approx(0.214041));
  CHECK(srgb_to_linear(1) == 1);
  CHECK(linear_to_srgb(1) == 1);
  for (int byte = 0; byte < 256; ++byte) {
    CHECK(std::lround(255 * linear_to_srgb(srgb_to_linear(static_cast<float>(byte) / 255))) ==
          byte);
  }
}

TEST_CASE("progress is reported in order, on the calling thread") {
  with_threads(4, [] {
    std::vector<float> heard;
    bool is_always_here = true;
    const Progress progress = [&, here = std::this_thread::get_id()](float fraction) {
      is_always_here = is_always_here && std::this_thread::get_id() == here;
      heard.push_back(fraction);
      return true;
    };
    impl::Meter meter(progress, 10'000);
    impl::parallel_tasks(10'000, [&](std::size_t) { meter.advance(1); });
    meter.finish();
    CHECK(is_always_here);
    CHECK(std::ranges::is_sorted(heard));
    CHECK(heard.front() == 0);
    CHECK(heard.back() == 1);
  });
}

TEST_CASE("text in messages is escaped only where it must be") {
  CHECK(impl::printable("café") == "café");
  CHECK(impl::printable("a\nb\x1B") == "a\\nb\\x1b");
  CHECK(impl::printable("caf\xE9") == "caf\\xe9");
  CHECK(impl::excerpt(std::string(500, 'x')).size() < 100);
}

TEST_CASE("a module includes only modules in the rows above its own") {
  const std::map<std::string, int> rows{
      {"base", 0},   {"geo", 1},   {"snapshot", 2}, {"cards", 3}, {"collide", 3},
      {"shapes", 3}, {"ops", 4},   {"render", 4},   {"ray", 4},   {"bake", 5},
      {"io", 5},     {"graph", 6}, {"capi", 7}};
  int includes = 0;
  for (const char* root : {"src", "include/kiln"}) {
    for (const auto& entry : fs::recursive_directory_iterator(source_path(root))) {
      if (!entry.is_regular_file() || entry.path().parent_path() == source_path(root)) continue;
      const std::string module = fs::relative(entry.path(), source_path(root)).begin()->string();
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        const std::size_t start = line.starts_with("#include \"")       ? 10
                                  : line.starts_with("#include <kiln/") ? 15
                                                                        : 0;
        if (start == 0 || line.ends_with("kiln.h>")) continue;
        const std::string used = line.substr(start, line.find('/', start) - start);
        CAPTURE(entry.path(), line);
        CHECK((used == module || rows.at(used) < rows.at(module)));
        ++includes;
      }
    }
  }
  CHECK(includes > 100);
}

}  // namespace kiln::test
