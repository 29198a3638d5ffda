// The threading rules. It is a program of its own, so that ThreadSanitizer need build only the
// core. oneTBB is not instrumented, so each thread here keeps its loops to itself.

#include <atomic>
#include <iostream>
#include <mutex>
#include <thread>

#include <kiln/core.hpp>

namespace {

std::atomic<bool> has_failed = false;

void expect(bool holds, const char* what) {
  if (!holds && !has_failed.exchange(true)) std::cerr << "Failed: " << what << '\n';
}

void on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i)
    threads.emplace_back([&work, i] { kiln::run_on_threads(1, [&] { work(i); }); });
}

void share_one_detail() {
  const kiln::Detail shared = kiln::torus({.rows = 20, .columns = 20});
  on_threads(4, [&](int) {
    expect(kiln::edge_loop(shared, shared.vertex_at(0)).size() == 20, "const members agree");
    kiln::Detail own = shared;
    kiln::History history(own);
    for (int i = 0; i < 5; ++i) {
      history.run("Edit", [&] { kiln::extrude(own, {.group = "0-9"}), kiln::subdivide(own); });
      history.undo();
    }
    expect(std::ranges::equal(kiln::compile(own).positions(), kiln::compile(shared).positions()),
           "copies are independent");
  });
}

void draw_while_editing() {
  std::mutex mutex;
  kiln::Snapshot latest;
  std::atomic<bool> is_done = false;
  const auto fetch = [&] {
    const std::scoped_lock lock(mutex);
    return latest;
  };
  on_threads(3, [&](int thread) {
    while (thread > 0 && !is_done) {
      const kiln::Snapshot shown = fetch();
      for (const kiln::Vec3& position : shown.positions())
        expect(position.y() == shown.bounds().max().y(), "a held Snapshot does not change");
    }
    if (thread > 0) return;
    kiln::Detail mesh = kiln::grid({.rows = 30, .columns = 30});
    kiln::Compiler compiler;
    for (int frame = 0; frame < 300; ++frame) {
      kiln::transform(mesh, {.translate = kiln::Vec3::UnitY()});
      const kiln::Snapshot next = compiler.compile(mesh);
      const std::scoped_lock lock(mutex);
      latest = next;
    }
    is_done = true;
  });
}

void stay_on_the_calling_thread() {
  on_threads(2, [](int) {
    kiln::Detail mesh = kiln::grid({.rows = 200, .columns = 200});
    kiln::wrangle<kiln::Vec3>(mesh, kiln::Domain::point, {"P"},
                              [here = std::this_thread::get_id()](std::uint32_t, kiln::Vec3&) {
                                expect(std::this_thread::get_id() == here,
                                       "one thread means the caller's");
                              });
  });
}

}  // namespace

int main() try {
  kiln::run_on_threads(1, share_one_detail);
  draw_while_editing();
  stay_on_the_calling_thread();
  return has_failed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
