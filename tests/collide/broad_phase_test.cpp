#include <map>
#include <set>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

/// Plays a random history on a BroadPhase and on a plain list.
template <int N>
class BodyHistory {
 public:
  using Box = typename BroadPhase<N>::Box;
  using Vector = typename BroadPhase<N>::Vector;

  BodyHistory(std::uint32_t seed, std::optional<float> cell_size)
      : random_(seed), style_(seed % 5), phase_({cell_size}) {}

  void play() {
    for (int step = 0; step < 12; ++step) {
      for (int i = 0; i < (step == 0 ? 500 : 150); ++i) change(step);
      check_pairs();
      for (int i = 0; i < 20; ++i) check_queries();
    }
  }

 private:
  Vector random_vector() { return random_.in_cube().head<N>(); }

  Box random_box() {
    Vector low = 9 * random_vector();
    Vector size = random_vector().cwiseAbs();
    if (style_ == 1) low = low.array().round(), size = size.array().round();  // Much just touches.
    if (style_ == 2) size *= std::pow(10.0F, random_.between(-4, 1.5F));
    if (style_ == 3 && random_.below(3) == 0)
      low.setZero(), size *= static_cast<float>(random_.below(2));
    if (style_ == 4) low.array() += std::array{0.0F, 3e6F, -1e20F, 3e38F}[random_.below(4)];
    if (random_.below(200) == 0) return {Vector::Constant(-3e38F), Vector::Constant(3e38F)};
    return {low, low + size};
  }

  Filter random_filter() {
    if (random_.below(2) == 0) return {};
    return {static_cast<std::uint32_t>(random_.below(4)),
            static_cast<std::uint32_t>(random_.below(4)), static_cast<int>(random_.below(3)) - 1};
  }

  void change(int step) {
    const std::size_t action = step == 0 || bodies_.empty() ? 0 : random_.below(step < 8 ? 6 : 12);
    if (action == 0) {
      const std::pair body(random_box(), random_filter());
      bodies_.emplace(phase_.insert(body.first, body.second), body);
      return;
    }
    const auto chosen =
        std::next(bodies_.begin(), static_cast<std::ptrdiff_t>(random_.below(bodies_.size())));
    const BodyId id = chosen->first;
    auto& [box, filter] = chosen->second;
    if (action == 1) phase_.set_filter(id, filter = random_filter());
    if (action == 2) phase_.move(id, box = random_box());
    if (action == 3 || action == 4) phase_.move(id, box.translate(0.3F * random_vector()));
    if (action < 5) return;
    phase_.remove(id);
    bodies_.erase(chosen);
    REQUIRE_FALSE(phase_.contains(id));
  }

  void check_pairs() {
    std::vector<BodyPair> all;
    for (auto a = bodies_.begin(); a != bodies_.end(); ++a) {
      for (auto b = std::next(a); b != bodies_.end(); ++b) {
        if (a->second.first.intersects(b->second.first) && a->second.second.meets(b->second.second))
          all.push_back({a->first, b->first});
      }
    }
    const auto without = [](const std::vector<BodyPair>& a, const std::vector<BodyPair>& b) {
      std::vector<BodyPair> rest;
      std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(rest));
      return rest;
    };
    const BodyPairs found = phase_.step();
    REQUIRE(phase_.size() == bodies_.size());
    REQUIRE(std::ranges::equal(found.all, all));
    REQUIRE(std::ranges::equal(found.began, without(all, earlier_)));
    REQUIRE(std::ranges::equal(found.ended, without(earlier_, all)));
    earlier_ = all;
  }

  void check_queries() {
    const Box region = random_box();
    const std::optional<Filter> filter =
        random_.below(2) == 0 ? std::optional(random_filter()) : std::nullopt;
    // Along an axis, a ray is a thin box.
    const auto axis = static_cast<int>(random_.below(N));
    const Vector start = (5 * random_vector()).array().round();
    const Vector end = start - 7 * Vector::Unit(axis);
    std::array<std::vector<BodyId>, 3> expected;
    for (const auto& [id, body] : bodies_) {
      if (filter && !filter->meets(body.second)) continue;
      if (body.first.intersects(region)) expected[0].push_back(id);
      if (body.first.contains(region.min())) expected[1].push_back(id);
      if (body.first.intersects({end, start})) expected[2].push_back(id);
    }
    std::vector<BodyId> found;
    phase_.query(region, found, filter);
    REQUIRE((found == expected[0]));
    phase_.query_point(region.min(), found, filter);
    REQUIRE((found == expected[1]));
    std::vector<BodyHit> hits;
    const auto cast = [&](const Vector& direction, float distance) {
      phase_.cast(start, direction, distance, hits, filter);
      REQUIRE(std::ranges::is_sorted(hits, {}, &BodyHit::distance));
      found.clear();
      for (const BodyHit& hit : hits) found.push_back(hit.body);
      std::sort(found.begin(), found.end());
    };
    cast(end - start, 7);
    REQUIRE((found == expected[2]));

    const Vector slant = random_vector().normalized();
    cast(slant, unlimited);
    for (const BodyHit& hit : hits) {
      if (hit.distance < 99)
        REQUIRE(phase_.box(hit.body).exteriorDistance(Vector(start + hit.distance * slant)) <
                1e-4F);
    }
    for (int i = 1; i < 30; ++i) {
      phase_.query_point(Vector(start + 0.37F * static_cast<float>(i) * slant), expected[0],
                         filter);
      REQUIRE(std::includes(found.begin(), found.end(), expected[0].begin(), expected[0].end()));
    }
  }

  Random random_;
  std::uint32_t style_;
  BroadPhase<N> phase_;
  std::map<BodyId, std::pair<Box, Filter>> bodies_;
  std::vector<BodyPair> earlier_;
};

}  // namespace

TEST_CASE("every broad phase equals brute force over random histories") {
  const std::uint32_t seed = GENERATE(range(0U, 10U));
  const std::optional<float> cell_size = GENERATE(std::optional<float>(), 1.0F, 0.3F);
  CAPTURE(seed, cell_size.value_or(0));
  BodyHistory<2>(seed, cell_size).play();
  BodyHistory<3>(seed, cell_size).play();
}

TEST_CASE(
    "a lattice of touching boxes has the pairs that counting gives, past the grid's first table") {
  BroadPhase3 phase({GENERATE(std::optional<float>(), 1.0F)});
  for (int i = 0; i < 8000; ++i) {
    const Vec3 low = Eigen::Vector3i(i % 20 - 7, i / 20 % 20, i / 400 - 30).cast<float>();
    phase.insert({low, low + Vec3::Ones()});
  }
  CHECK(phase.step().all.size() == (58 * 58 * 58 - 8000) / 2);
}

TEST_CASE("a body that crosses the origin is still found after a vast one has grown the tree") {
  BroadPhase2 phase;
  phase.insert({Vec2::Constant(-3e38F), Vec2::Constant(3e38F)});
  for (int i = 0; i < 99; ++i) phase.insert(Box2(Vec2(-1, -1)));
  const BodyId body = phase.insert(Box2(Vec2(1, 1)));
  phase.move(body, Box2(Vec2(-50, 1)));
  for (int i = 0; i < 99; ++i) phase.insert(Box2(Vec2(1, 1)));
  std::vector<BodyId> found;
  phase.query_point({-50, 1}, found);
  CHECK(found.size() == 2);
}

TEST_CASE("a broad phase refuses stale handles, bad boxes and too many pairs") {
  BroadPhase2 phase({.max_pairs = 10});
  const BodyId old = phase.insert(Box2(Vec2::Zero()));
  phase.remove(old);
  const BodyId body = phase.insert(Box2(Vec2::Zero()));
  CHECK(body.slot == old.slot);
  CHECK(fails_with(ErrorCode::stale_handle, [&] { phase.move(old, Box2(Vec2::Ones())); }));
  CHECK(fails_with(ErrorCode::stale_handle, [&] { phase.remove({}); }));
  for (const Box2& bad : {Box2(), Box2(Vec2(0, unlimited)), Box2(Vec2(std::nanf(""), 0))})
    CHECK(fails_with(ErrorCode::invalid_argument, [&] { phase.move(body, bad); }));
  CHECK(phase.box(body).max() == Vec2::Zero());
  for (int i = 0; i < 5; ++i) phase.insert(Box2(Vec2::Zero()));
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] { phase.step(); }));
  phase.remove(body);
  CHECK(phase.step().began.size() == 10);
}

TEST_CASE("scenery, players, items, enemies and walls meet as their table says") {
  const std::array<Filter, 5> kinds{
      {{0b0000, 0b0000}, {0b0001, 0b1110}, {0b0010, 0b1001}, {0b0100, 0b1001}, {0b1000, 0b1111}}};
  const std::array<std::string_view, 5> table{"00000", "00111", "01001", "01001", "01111"};
  for (std::size_t i = 0; i < 25; ++i) {
    for (const int group : {0, 3, -3}) {
      Filter a = kinds[i / 5];
      Filter b = kinds[i % 5];
      a.group = b.group = group;
      const bool meets = group == 0 ? table[i / 5][i % 5] == '1' : group > 0;
      CAPTURE(i, group);
      CHECK(a.meets(b) == meets);
      CHECK(a.meets(kinds[i % 5]) == (table[i / 5][i % 5] == '1'));

      // The same through a broad phase, pieces of geometry, and a ray.
      BroadPhase3 phase;
      Detail level;
      for (const Filter& filter : {a, b}) {
        phase.insert(Box3(Vec3::Zero()), filter);
        Detail piece = box();
        piece.add_attribute<int>(Domain::primitive, "category", {.default_value = filter.category});
        piece.add_attribute<int>(Domain::primitive, "mask", {.default_value = filter.mask});
        piece.add_attribute<int>(Domain::primitive, "collision_group",
                                 {.default_value = filter.group});
        merge(level, piece);
      }
      CHECK(phase.step().all.size() == (meets ? 1 : 0));
      CHECK(colliding_pieces(level).size() == (meets ? 1 : 0));
      delete_elements(level, {.group = "0-5"});
      const Raycaster rays(compile(level));
      const Ray ray{.origin = {0.1F, 0.2F, 5}, .filter = a};
      CHECK(rays.any_hit(ray) == meets);
      CHECK(rays.all_hits(ray).size() == (meets ? 2 : 0));
      CHECK(rays.closest_point(Vec3::Zero(), unlimited, a).has_value() == meets);
    }
  }
}

}  // namespace kiln::test
