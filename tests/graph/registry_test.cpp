#include "graph/registry.hpp"

#include "support/support.hpp"

namespace kiln::test {

TEST_CASE("every default in the registry is a value that its option accepts") {
  for (const impl::Step& step : impl::all_steps()) {
    for (const impl::Option& option : step.options) {
      CAPTURE(step.name, option.name);
      CHECK_FALSE(option.help.empty());
      if (!option.default_text.empty()) CHECK_NOTHROW(option.parse(option.default_text));
    }
  }
}

TEST_CASE("every step's example runs") {
  const TempFolder folder;
  save(box(), folder / "model.obj");
  fs::create_directory_symlink(source_path("data"), folder / "data");
  for (const impl::Step& step : impl::all_steps()) {
    const Outcome outcome = run_kiln(step.example, folder.path());
    INFO(step.example << ": " << outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(contains(step.example, step.name));
  }
}

TEST_CASE("the reference of steps is current") {
  INFO("Run: build/release/bin/kiln help --markdown > docs/steps.md");
  CHECK((run_kiln("help --markdown", ".").output == read_bytes(source_path("docs/steps.md"))));
}

}  // namespace kiln::test
