#include "cards/scenes.hpp"

namespace kiln::test {
namespace {

/// Checks that the exact order is right, with just this many cards split.
void check_exact(const Detail& mesh, const Camera& camera, std::size_t split = 0) {
  SortCardsResult result;
  CHECK(wrong_pixels(mesh, {.camera = camera}, &result) == 0);
  CHECK(result.split == split);
  CHECK(result.conflicts.empty());
}

std::vector<std::uint32_t> slots_in(const DrawList& list) {
  std::vector<std::uint32_t> slots;
  for (const DrawnCard& card : list.cards) slots.push_back(card.primitive.slot);
  return slots;
}

std::vector<std::uint32_t> sorted_slots(const Detail& mesh, const SortCardsOptions& options) {
  return slots_in(CardSorter().sort(compile(mesh), options));
}

CardScene tiles_and_rug() {
  CardScene scene;
  for (const float x : {-1.0F, 1.0F}) {
    for (const float z : {1.0F, -1.0F}) scene.flat({x, 0, z}, {2, 2});
  }
  scene.flat(Vec3::Zero(), {3, 3});
  return scene;
}

/// Each stick lies over one end of the next. The last overlap is the narrowest.
CardScene three_sticks() {
  CardScene scene;
  scene.outline({{-2, 0, 1.4F}, {2, 0.5F, 1.4F}, {2, 0.5F, 0.6F}, {-2, 0, 0.6F}});
  scene.outline({{1.9F, 0, 1.5F}, {0.1F, 0.5F, -2}, {-0.4F, 0.5F, -2}, {1.4F, 0, 1.5F}});
  scene.outline({{0.3F, 0, -2}, {0.1F, 0, -2}, {-1.9F, 0.5F, 1.5F}, {-1.7F, 0.5F, 1.5F}});
  return scene;
}

const Camera from_above{.eye = Vec3(0, 9, 0), .target = Vec3::Zero(), .ortho_height = 6};

Camera random_camera(Random& random, float distance) {
  Camera camera{.eye = distance * random.in_cube().normalized(),
                .target = 0.3F * random.in_cube(),
                .fov_degrees = distance > 3 ? 35.0F : 90.0F};
  if (random.below(2) == 0) camera.ortho_height = 4;
  return camera;
}

/// Quads, triangles, concave polygons and bent quads, which cross and form cycles.
CardScene random_cards(Random& random, int count) {
  const std::array<std::vector<Vec3>, 4> shapes{
      {{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
       {{-1, -1, 0}, {1, 0, 0}, {0, 1, 0}},
       {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {0, -0.5F, 0}, {-1, 1, 0}},
       {{-1, -1, 0}, {1, -1, 0.6F}, {1, 1, 0}, {-1, 1, 0.6F}}}};
  CardScene scene;
  for (int i = 0; i < count; ++i) {
    std::vector<Vec3> corners = shapes[random.below(2) * random.below(4)];
    const Affine3 place =
        Eigen::Translation3f(1.3F * random.in_cube()) * random.rotation() *
        Eigen::Scaling(random.between(0.3F, 1.5F), random.between(0.1F, 0.7F), 1.0F);
    for (Vec3& corner : corners) corner = place * corner;
    scene.outline(corners);
  }
  return scene;
}

/// Tiles, rugs and figures in random primitive order, which some order can always draw whole.
CardScene random_room(Random& random) {
  CardScene scene;
  for (int i = 0; i < 36; ++i)
    scene.flat({static_cast<float>(i % 6) / 2 - 1.25F, 0,
                std::floor(static_cast<float>(i) / 6) / 2 - 1.25F},
               {0.5F, 0.5F});
  for (int i = 0; i < 30; ++i) {
    const Vec3 place = random.in_cube().cwiseProduct(Vec3(1.2F, 0, 1.2F));
    i % 3 == 0 ? scene.flat(place, {0.9F, 0.7F}) : scene.upright(place, {0.4F, 0.9F});
  }
  sort(scene.mesh, {.domain = Domain::primitive, .by = ""});
  return scene;
}

}  // namespace

TEST_CASE("from straight above, height decides and upright cards are edge-on") {
  CardScene scene;
  scene.flat({0.5F, 2, 0}, {2, 2});
  scene.upright({0, 0, 0}, {2, 5});
  scene.flat({0, 1, 0.5F}, {2, 2});
  scene.flat({0, 0, 0}, {4, 4});
  check_exact(scene.mesh, from_above);
  CHECK(wrong_pixels(scene.mesh, {from_above, CardOrder::highest_point}) == 0);
}

TEST_CASE("four tiles, a rug across them and a figure anywhere on it") {
  std::array<int, 4> failures{};
  for (int i = 0; i < 25; ++i) {
    CardScene scene = tiles_and_rug();
    scene.upright({static_cast<float>(i % 5 - 2) * 0.7F, 0,
                   std::floor(static_cast<float>(i) / 5 - 2) * 0.7F});
    check_exact(scene.mesh, tilted_camera());
    for (const CardOrder order : {CardOrder::rows, CardOrder::tiles})
      failures[static_cast<std::size_t>(order)] +=
          wrong_pixels(scene.mesh, {.camera = tilted_camera(), .order = order, .tile_size = 2}) > 0
              ? 1
              : 0;
  }
  CHECK(failures[2] > 0);
  CHECK(failures[3] > 0);
}

TEST_CASE("a figure in a pit is hidden by the near rim and hides the far one") {
  CardScene scene;
  scene.flat({0, 0, 1.5F}, {3, 2});
  scene.upright({0, -1, 0}, {0.8F, 2});
  scene.flat({0, 0, -1.5F}, {3, 2});
  scene.flat({0, -1, 0}, {3, 1});
  check_exact(scene.mesh, tilted_camera());
  CHECK(sorted_slots(scene.mesh, {tilted_camera()}).back() == 0);
  CHECK(wrong_pixels(scene.mesh, {tilted_camera(), CardOrder::highest_point}) > 0);
}

TEST_CASE("a post through a rug is the only card split, and its pieces keep their attributes") {
  CardScene scene;
  scene.flat(Vec3::Zero(), {3, 3});
  scene.upright({0, -1, 0}, {0.5F, 4});
  scene.upright({1, 0, 1});
  check_exact(scene.mesh, tilted_camera(), 1);

  const Snapshot snapshot = compile(scene.mesh);
  CardSorter sorter;
  const DrawList list = sorter.sort(snapshot, {tilted_camera()});
  std::vector<std::uint32_t> order = slots_in(list);
  std::erase(order, 2U);
  CHECK(order == std::vector<std::uint32_t>{1, 0, 1});
  REQUIRE(list.added_streams[1].info.name == "uv");
  REQUIRE_FALSE(list.added_streams[1].bytes.empty());
  for (const Vec2& uv : list.added_streams[1].as<Vec2>()) CHECK(uv.y() == Approx(0.25));
  CHECK(std::ranges::max(list.indices) + 1 ==
        snapshot.vertex_count() + list.added_streams[0].as<Vec3>().size());

  sort_cards(scene.mesh, {tilted_camera()});
  CHECK(scene.mesh.point_count() == 14);
  for (const VertexId vertex : select_vertices(scene.mesh, "@id=1")) {
    const Vec3 place = scene.mesh.get<Vec3>(vertex, "P");
    CHECK(scene.mesh.get<Vec2>(vertex, "uv")
              .isApprox(Vec2(2 * place.x() + 0.5F, (place.y() + 1) / 4)));
  }
}

TEST_CASE("a projectile passing a figure changes sides once, and nothing else moves") {
  std::vector<bool> is_in_front;
  for (int step = 0; step < 20; ++step) {
    CardScene scene = tiles_and_rug();
    scene.upright({0, 0, 0}, {2, 4});
    scene.upright({0.1F, 1.5F, static_cast<float>(step) / 10 - 0.95F}, {0.5F, 0.5F});
    check_exact(scene.mesh, tilted_camera());
    std::vector<std::uint32_t> order = sorted_slots(scene.mesh, {tilted_camera()});
    is_in_front.push_back(order.back() == 6);
    std::erase(order, 6U);
    CHECK(order == std::vector<std::uint32_t>{0, 1, 2, 3, 4, 5});
  }
  CHECK(std::ranges::is_sorted(is_in_front));
  CHECK(std::ranges::count(is_in_front, true) == 10);
}

TEST_CASE("a three-card cycle takes one split, or is broken at its smallest overlap") {
  const Detail mesh = three_sticks().mesh;
  check_exact(mesh, from_above, 1);
  const Snapshot snapshot = compile(mesh);
  CardSorter sorter;
  CHECK(sorter.sort(snapshot, {from_above}).cards.size() == 4);

  const DrawList whole = sorter.sort(snapshot, {.camera = from_above, .split = false});
  CHECK(whole.cards.size() == 3);
  CHECK(whole.conflicts.size() == 2);
  RenderOptions picture{.width = 96, .height = 72, .camera = from_above, .unlit = true};
  const Image truth = render(snapshot, picture);
  picture.painter = true;
  int least = 9999;
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    Detail shuffled = mesh;
    sort(shuffled, {.domain = Domain::primitive, .by = "", .seed = seed});
    least = std::min(least, wrong_pixels(truth, render(compile(shuffled), picture)));
  }
  CHECK(least > 0);
  CHECK(wrong_pixels(mesh, {.camera = from_above, .split = false}) == least);
}

TEST_CASE("random cards under random cameras paint as the z-buffer draws them") {
  const std::uint32_t seed = GENERATE(range(0U, 40U));
  CAPTURE(seed);
  Random random(seed);
  Detail mesh = random_cards(random, seed % 8 == 0 ? 50 : 12).mesh;
  const Camera camera =
      random_camera(random, seed % 3 == 0 ? 1 : 7);  // The near ones are among the cards.
  SortCardsResult result;
  CHECK(wrong_pixels(mesh, {camera}, &result) == 0);
  CHECK(result.conflicts.empty());

  // The draw list's own buffers, which the transparent queue uses.
  const RenderOptions picture{.width = 96, .height = 72, .camera = camera, .unlit = true};
  randomise(mesh, {.name = "Cd", .domain = Domain::vertex});
  const Image truth = render(compile(mesh), picture);
  set_render_state(mesh, {.queue = queue::transparent, .ztest = DepthTest::always});
  CHECK(wrong_pixels(truth, render(compile(mesh), picture)) == 0);

  const double area = summarise(mesh).area;
  Detail whole = mesh;
  CHECK(sort_cards(whole, {.camera = camera, .split = false}).conflicts.empty() ==
        (result.split == 0));
  CHECK(whole.primitive_count() == mesh.primitive_count());
  sort_cards(mesh, {camera});
  CHECK(summarise(mesh).area == Approx(area).epsilon(0.1));  // A bent quad's area is its outline's.
}

TEST_CASE("a room with no conflict is never split, however it is turned and wherever it lies") {
  const std::uint32_t seed = GENERATE(range(0U, 30U));
  CAPTURE(seed);
  Random random(seed);
  Detail mesh = random_room(random).mesh;
  Camera camera = random_camera(random, 7);
  if (seed % 2 == 1) {
    const Vec3 far = static_cast<float>(seed * seed) * random.in_cube();
    transform(mesh, {.translate = far, .rotate = 180 * random.in_cube()});
    *camera.eye += far;
    *camera.target += far;
  }
  check_exact(mesh, camera);
}

TEST_CASE("layer, then sort_order, then primitive order decide, from any camera") {
  CardScene scene;
  for (int i = 0; i < 4; ++i) scene.flat({0.1F * static_cast<float>(i), 0, 0});
  scene.set(scene.mesh.primitive_at(1), "sort_order", 1);
  scene.set(scene.flat({0, -1, 0}, {9, 9}), "layer", 0.5F);
  scene.mesh.add_attribute<std::string>(Domain::primitive, "material");
  for (const std::size_t slot : {0, 3})
    scene.mesh.set(scene.mesh.primitive_at(slot), "material", "rug");
  transform(scene.mesh, {.translate = {0.3F, 0.1F, 0}, .rotate = {17, 29, 41}});
  Random random(1);
  for (int i = 0; i < 50; ++i)
    REQUIRE(sorted_slots(scene.mesh, {random_camera(random, 7)}) ==
            std::vector<std::uint32_t>{0, 2, 3, 1, 4});
}

TEST_CASE("a tolerance makes one plane of a decal that a coarse file left a hair under its floor") {
  CardScene scene;
  scene.flat(Vec3::Zero(), {2, 2});
  scene.flat({0, -1e-4F, 0});
  CHECK(sorted_slots(scene.mesh, {tilted_camera()}) == std::vector<std::uint32_t>{1, 0});
  CHECK(sorted_slots(scene.mesh, {.camera = tilted_camera(), .tolerance = 2e-4F}) ==
        std::vector<std::uint32_t>{0, 1});
}

TEST_CASE("a far backdrop does not disturb the cards before the eye") {
  CardScene scene;
  for (const float z : {-0.5F, -0.8F, -1e7F}) scene.upright({0, z, z}, {-z, -2 * z});
  CHECK(sorted_slots(scene.mesh, {{.eye = Vec3::Zero(), .target = Vec3(0, 0, -1)}}) ==
        std::vector<std::uint32_t>{2, 1, 0});
}

TEST_CASE("a sort group stays together") {
  CardScene scene;
  for (int i = 0; i < 4; ++i) {  // Two figures in one plane, each a body and a hat.
    const PrimitiveId card = scene.upright({0.1F * static_cast<float>(i), 0, 0});
    scene.set(card, "sort_group", std::string(i % 2 == 0 ? "ann" : "bob"));
    scene.set(card, "sort_order", i < 2 ? 1 : 0);
  }
  const CardOrder order = GENERATE(CardOrder::planes, CardOrder::rows);
  CHECK(sorted_slots(scene.mesh, {tilted_camera(), order}) ==
        std::vector<std::uint32_t>{2, 0, 3, 1});

  // An outsider between two members cannot be drawn right.
  CardScene sandwich;
  for (int i = 0; i < 3; ++i)
    sandwich.set(sandwich.upright({0, 0, 0.1F * static_cast<float>(i)}), "sort_group",
                 i == 1 ? 0 : 5);
  SortCardsResult result = sort_cards(sandwich.mesh, {tilted_camera()});
  CHECK(result.split == 0);
  CHECK(result.conflicts.size() == 2);
  CHECK(sandwich.mesh.get<int>(sandwich.mesh.primitive_at(1), "sort_group") == 5);
}

TEST_CASE("cards with no area, no finite place or nothing in view are kept") {
  CardScene scene = tiles_and_rug();
  scene.outline({Vec3::Zero(), Vec3::Zero(), Vec3::Zero(), Vec3::Zero()});
  scene.outline({{0, -1, 0}, {0, 1, 0}, {0, 2, 0}});
  scene.outline({{0, -1, 0}, {unlimited, 1, 0}, {std::nanf(""), 2, 0}, {1, 1, 1}});
  scene.flat({9, 50, 60});
  scene.flat({0, -1, 0}, {1e6F, 1e6F});
  scene.mesh.add_polyline({scene.mesh.point_at(0), scene.mesh.point_at(9)});
  for (const CardOrder order :
       {CardOrder::planes, CardOrder::highest_point, CardOrder::rows, CardOrder::tiles}) {
    Detail mesh = scene.mesh;
    CHECK(sort_cards(mesh, {{.eye = Vec3(2, 9, 10), .target = Vec3::Zero()}, order}).split == 0);
    CHECK(mesh.primitive_count() == 11);
  }
  Detail empty;
  CHECK(sort_cards(empty).conflicts.empty());
}

TEST_CASE("a stack sorts up to the limit, and a tangle stops splitting at it") {
  CardScene scene;
  for (int i = 0; i < 600; ++i) scene.flat({0, -0.001F * static_cast<float>(i), 0});
  const std::vector<std::uint32_t> order = sorted_slots(scene.mesh, {tilted_camera()});
  CHECK(std::ranges::is_sorted(order, std::greater()));
  CHECK(fails_with(ErrorCode::limit_exceeded, [&] {
    sort_cards(scene.mesh, {.camera = tilted_camera(), .max_pairs = 100'000});
  }));

  Random random(5);
  Detail tangle = random_cards(random, 300).mesh;
  Detail sticks = three_sticks().mesh;
  transform(sticks, {.translate = {20, 0, 0}});
  merge(tangle, sticks, {.new_group = "sticks"});
  std::array<std::string, 2> results;
  for (const int threads : {1, 2}) {
    Detail mesh = tangle;
    with_threads(threads, [&] {
      CHECK_FALSE(
          sort_cards(mesh, {.camera = tilted_camera(), .max_pairs = 200'000}).conflicts.empty());
    });
    CHECK(mesh.primitive_group("sticks").size() == 4);
    results[threads - 1] = contents(mesh);
  }
  CHECK((results[0] == results[1]));
}

TEST_CASE("a draw list goes by queue, keeps opaque order, and joins runs") {
  CardScene scene;
  const std::array queues{"transparent", "", "3000", "background", "", "Overlay"};
  for (std::size_t i = 0; i < queues.size(); ++i) {
    const PrimitiveId card = scene.upright({0, 0, -0.1F * static_cast<float>(i)});
    scene.set(card, "queue", std::string(queues[i]));
    scene.set(card, "material", std::string(i == 1 ? "stone" : "glass"));
  }
  const Snapshot snapshot = compile(scene.mesh);
  CardSorter sorter;
  const DrawList list = sorter.draw_list(snapshot, {tilted_camera()});
  CHECK(slots_in(list) == std::vector<std::uint32_t>{3, 1, 4, 2, 0, 5});
  REQUIRE(list.runs.size() == 5);
  CHECK(list.runs[3].index_count == 12);
  CHECK(list.runs[3].state.queue == queue::transparent);
  CHECK(list.runs[1].material == "stone");
  scene.set(scene.mesh.primitive_at(0), "ztest", std::string("nearer"));
  CHECK(contains(error_of([&] { sorter.draw_list(compile(scene.mesh), {}); })->what(), "'nearer'"));
}

TEST_CASE("cards stand on their points, face as asked, and take their attributes") {
  Detail mesh;
  mesh.add_points(std::array{Vec3(1, 2, 3), Vec3(5, 0, 0)});
  mesh.add_attribute<float>(Domain::point, "pscale", {.default_value = 2});
  mesh.add_attribute<Vec4>(Domain::point, "atlas", {.default_value = Vec4(0.5F, 0, 0.75F, 0.25F)});
  mesh.add_attribute<float>(Domain::point, "layer", {.default_value = 4});
  const auto [kind, normal, centre] =
      GENERATE(std::tuple(CardKind::flat, Vec3(0, 1, 0), Vec3(1, 2, 3)),
               std::tuple(CardKind::upright, Vec3(1, 0, 0), Vec3(1, 5, 3)),
               std::tuple(CardKind::facing, Vec3(0.8F, 0.6F, 0), Vec3(-0.8F, 4.4F, 3)));
  cards_on_points(mesh, {.kind = kind, .size = {1, 3}, .camera = {.eye = Vec3(4, 3, 0)}});
  mesh.validate();
  const auto corners = mesh.positions();
  CHECK((corners[1] - corners[0]).cross(corners[3] - corners[0]).isApprox(12 * normal));
  CHECK(((corners[0] + corners[2]) / 2).isApprox(centre));
  CHECK(mesh.get<Vec2>(mesh.vertex_at(2), "uv") == Vec2(0.75F, 0.25F));
  CHECK(mesh.get<float>(mesh.primitive_at(1), "layer") == 4);
}

}  // namespace kiln::test
