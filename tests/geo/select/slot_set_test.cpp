#include "geo/store/slot_set.hpp"

#include <set>

#include "harness/harness.hpp"

namespace kiln::test {

TEST_CASE("A SlotSet agrees with std::set, and costs little for a few far-flung slots") {
  Random random(1);
  const auto any_slot = [&] {
    return static_cast<std::uint32_t>(random.below(4) * 3'000'000 + random.below(5000));
  };
  std::array<impl::SlotSet, 2> sets;
  std::array<std::set<std::uint32_t>, 2> wanted;
  for (int step = 0; step < 400; ++step) {
    const std::size_t own = random.below(2);
    const std::uint32_t slot = any_slot();
    const std::size_t choice = random.below(12);
    if (choice == 0) {
      sets[own].unite(sets[1 - own]);
      wanted[own].insert(wanted[1 - own].begin(), wanted[1 - own].end());
    } else if (choice == 1) {
      sets[own].subtract(sets[1 - own]);
      for (const std::uint32_t other : wanted[1 - own]) wanted[own].erase(other);
    } else if (choice == 2) {
      sets[own].flip(sets[own].flips_to(sets[1 - own]));
      wanted[own] = wanted[1 - own];
    } else if (choice == 3) {
      sets[own].insert_range(slot, slot + 130);
      for (std::uint32_t i = 0; i < 130; ++i) wanted[own].insert(slot + i);
    } else {
      sets[own].set(slot, choice > 4);
      choice > 4 ? void(wanted[own].insert(slot)) : void(wanted[own].erase(slot));
    }
    std::vector<std::uint32_t> members;
    sets[own].for_each([&](std::uint32_t member) { members.push_back(member); });
    REQUIRE(std::ranges::equal(members, wanted[own]));
    REQUIRE(sets[own].size() == members.size());
    REQUIRE(sets[own].contains(slot) == wanted[own].contains(slot));
    if (!members.empty())
      REQUIRE(
          (members.front() >= sets[own].window_begin() && members.back() < sets[own].window_end()));
  }
  CHECK(sets[0].bytes() < 40'000);
}

}  // namespace kiln::test
