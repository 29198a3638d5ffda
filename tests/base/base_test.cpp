#include <thread>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "harness/harness.hpp"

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

}  // namespace kiln::test
