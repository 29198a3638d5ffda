#include <algorithm>
#include <map>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

template <class T>
void append_bytes(std::string& text, const T& value) {
  text.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

/// Each triangle and segment as its material, its handles, and all the values at its corners.
void list_drawn(const Snapshot& snapshot, std::vector<std::string>& drawn) {
  const auto add_corner = [&](std::string& text, std::uint32_t index) {
    append_bytes(text, snapshot.point_of(index));
    for (const Stream& stream : snapshot.streams()) {
      const std::size_t stride = stream.bytes.size() / snapshot.vertex_count();
      if (stream.strings.empty()) {
        text.append(reinterpret_cast<const char*>(&stream.bytes[index * stride]), stride);
      } else {
        text += stream.strings[stream.as<std::int32_t>()[index]];
      }
    }
  };
  for (const bool lines : {false, true}) {
    const std::size_t corners = lines ? 2 : 3;
    const auto indices = lines ? snapshot.line_indices() : snapshot.indices();
    for (const DrawRange& range : lines ? snapshot.line_ranges() : snapshot.ranges()) {
      for (std::size_t i = range.first_index; i < range.first_index + range.index_count;
           i += corners) {
        std::string& text = drawn.emplace_back(range.material);
        append_bytes(text, lines ? snapshot.primitive_of_segment(i / 2)
                                 : snapshot.primitive_of_triangle(i / 3));
        if (!lines) append_bytes(text, snapshot.vertices_of_triangle(i / 3));
        for (std::size_t k = 0; k < corners; ++k) add_corner(text, indices[i + k]);
      }
    }
  }
}

/// A host's buffers, which it changes only where it is told to.
class Host {
 public:
  void follow(const LiveMesh& live) {
    chunks_.resize(live.chunks().size());
    for (const std::size_t chunk : live.changed_chunks()) chunks_[chunk] = live.chunks()[chunk];
    if (live.have_instances_changed()) instances_ = live.instances();
  }

  void check_shows(const Snapshot& fresh) const {
    std::vector<std::string> own;
    std::vector<std::string> wanted;
    for (const Snapshot& chunk : chunks_) list_drawn(chunk, own);
    list_drawn(fresh, wanted);
    std::ranges::sort(own);
    std::ranges::sort(wanted);
    REQUIRE(own.size() == wanted.size());
    REQUIRE((own == wanted));

    REQUIRE(instances_.placements().size() == fresh.placements().size());
    for (std::size_t i = 0; i < fresh.placements().size(); ++i) {
      const Placement& placed = instances_.placements()[i];
      REQUIRE(placed.transform.matrix() == fresh.placements()[i].transform.matrix());
      REQUIRE(placed.tint == fresh.placements()[i].tint);
      REQUIRE(instances_.path_of(i) == fresh.path_of(i));
      REQUIRE((contents(instances_.parts()[placed.part]) ==
               contents(fresh.parts()[fresh.placements()[i].part])));
    }
  }

 private:
  std::vector<Snapshot> chunks_;
  Snapshot instances_;
};

/// Where faces coincide either may be named, so those hits are compared by distance alone.
void check_same_hits(const Detail& mesh, const LiveMesh& live, const Raycaster& fresh,
                     Random& random) {
  const Box3 bounds = fresh.snapshot().bounds();
  if (bounds.isEmpty()) return;
  REQUIRE(live.bounds().isApprox(bounds));
  const float size = bounds.diagonal().norm();
  for (int i = 0; i < 12; ++i) {
    Ray ray{bounds.center() + size * random.in_cube()};
    ray.direction =
        bounds.center() + random.in_cube().cwiseProduct(bounds.sizes()) / 2 - ray.origin;
    if (i % 3 == 0) ray.filter = Filter{.mask = 2};
    const std::vector<Hit> wanted = fresh.all_hits(ray);
    const std::vector<Hit> all = live.raycaster().all_hits(ray);
    const std::optional<Hit> first = live.raycaster().first_hit(ray);
    REQUIRE(all.size() == wanted.size());
    REQUIRE(first.has_value() == !wanted.empty());
    REQUIRE(live.raycaster().any_hit(ray) == !wanted.empty());
    if (first) REQUIRE(std::abs(first->distance - wanted[0].distance) <= 1e-5F * size);
    if (first && (wanted.size() == 1 || wanted[1].distance > wanted[0].distance + 1e-4F * size)) {
      REQUIRE(first->primitive == wanted[0].primitive);
      REQUIRE(first->vertices == wanted[0].vertices);
      REQUIRE(first->placement == wanted[0].placement);
      if (first->chunk)
        REQUIRE(live.chunks()[*first->chunk].primitive_of_triangle(first->triangle) ==
                first->primitive);
    }
    const std::optional<Hit> nearest = live.raycaster().closest_point(ray.origin);
    REQUIRE(nearest.has_value() == fresh.closest_point(ray.origin).has_value());
    if (nearest)
      REQUIRE(std::abs(nearest->distance - fresh.closest_point(ray.origin)->distance) <=
              1e-5F * size);
  }

  const Viewport viewport{
      {.eye = bounds.center() + size * Vec3(0.4F, 0.7F, 1), .target = bounds.center()}, 200, 200};
  const Vec2 cursor(random.between(50, 150), random.between(50, 150));
  const PickOptions anywhere{.radius = 15, .include_hidden = true};
  REQUIRE(pick_point(mesh, live.raycaster(), viewport, cursor, anywhere) ==
          pick_point(mesh, fresh, viewport, cursor, anywhere));
  const auto edge_by = [&](const Raycaster& raycaster) {
    return pick_edge(mesh, raycaster, viewport, cursor, anywhere).value_or(EdgePick()).edge;
  };
  REQUIRE(edge_by(live.raycaster()) == edge_by(fresh));
}

template <Domain D>
Id<D> any_of(Walk<D> walk, Random& random) {
  std::vector<Id<D>> all;
  for (const Id<D> id : walk) all.push_back(id);
  return all[random.below(all.size())];
}

void edit_at_random(Detail& mesh, Random& random) {
  if (mesh.primitive_count() < 10) return void(merge(mesh, torus({.rows = 5, .columns = 6})));
  const PrimitiveId face = any_of(mesh.primitives(), random);
  const VertexId corner = mesh.vertices(face)[0];
  const PointId point = any_of(mesh.points(), random);
  const auto moved = [&](Detail shape) {
    transform(shape, {.translate = mesh.position(point) + 0.2F * random.in_cube()});
    return shape;
  };
  const auto ensure = [&]<class T>(Domain domain, const char* name, const T& /*type*/) {
    if (!mesh.has_attribute(domain, name)) mesh.add_attribute<T>(domain, name);
  };
  switch (random.below(24)) {
    case 0:
    case 1: return void(extrude(mesh, {.group = face, .distance = 0.1F}));
    case 2: return void(bevel(mesh, {.group = face, .width = 0.02F}));
    case 3: return mesh.remove(face);
    case 4: return mesh.remove(point);
    case 5: return mesh.remove(corner);
    case 6: return void(split_edge(mesh, corner, 0.3F));
    case 7: return void(collapse_edge(mesh, corner));
    case 8: return void(flip_edge(mesh, corner));
    case 9: return mesh.set_position(point, mesh.position(point) + 0.1F * random.in_cube());
    case 10: return mesh.rewire(corner, point);
    case 11: return mesh.reverse(face);
    case 12:
      return void(merge(mesh, moved(random.below(4) == 0 ? sphere({.radius = 0.2F}) : box())));
    case 13:
      return void(
          mesh.add_polyline({point, mesh.add_point(mesh.position(point) + random.in_cube())}));
    case 14: return void(mesh.add_point(mesh.position(point) + 0.1F * random.in_cube()));
    case 15: return mesh.set(corner, "uv", Vec2(random.between(0.1F, 1), 0.5F));
    case 16:
      ensure(Domain::primitive, "material", std::string());
      return mesh.set(face, "material", "m" + std::to_string(random.below(5)));
    case 17:
      ensure(Domain::primitive, "category", 0);
      return mesh.set(face, "category", static_cast<int>(random.below(4)));
    case 18:
      ensure(Domain::point, "Cd", Vec3());
      return mesh.set(point, "Cd", Vec3(random.in_cube().cwiseAbs()));
    case 19: return void(mesh.compact());
    case 20:
      return void(
          transform(mesh, {.translate = (random.below(2) == 0 ? 30 : 0.1F) * random.in_cube()}));
    case 21:
      if (mesh.prototypes().empty())
        mesh.set_prototype("crate", box({.size = Vec3::Constant(0.2F)}));
      ensure(Domain::point, "instance", std::string());
      return mesh.set(point, "instance", "crate");
    case 22: return void(mesh.remove_unused_points());
    default:
      if (mesh.primitive_count() < 150) subdivide(mesh);
  }
}

}  // namespace

TEST_CASE("After any edits and undos, a live mesh draws and is hit as a fresh compile is") {
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    Detail mesh = torus({.rows = 7, .columns = 9});
    History history(mesh);
    const CompileOptions options = seed % 4 == 3 ? CompileOptions{{{"uv"}}} : CompileOptions();
    LiveMesh live(mesh, {options.attributes, 1 + 3 * std::size_t{seed}});
    Host host;
    host.follow(live);
    for (int step = 0; step < 70; ++step) {
      CAPTURE(seed, step);
      // Often several things happen between two updates.
      for (std::size_t more = 1 + random.below(3); more > 0; --more) {
        const std::size_t choice = random.below(10);
        if (choice < 2) history.undo();
        if (choice == 2) history.redo();
        if (choice > 2)
          error_of([&] { history.run("Edit", [&] { edit_at_random(mesh, random); }); });
        mesh.validate();
      }
      live.update(mesh);
      host.follow(live);
      const Snapshot fresh = compile(mesh, options);
      host.check_shows(fresh);
      check_same_hits(mesh, live, Raycaster(fresh), random);
    }
  }
}

TEST_CASE("An edit rebuilds only the chunks round it, wherever its slots are") {
  Detail mesh = torus({.rows = 100, .columns = 100});
  History history(mesh);
  LiveMesh live(mesh, {.chunk_size = 100});
  CHECK(live.chunks().size() == 100);
  CHECK(live.changed_chunks().size() == 100);
  live.update(mesh);
  CHECK(live.changed_chunks().empty());
  CHECK(!live.have_instances_changed());

  Random random(1);
  for (int i = 0; i < 20; ++i) {
    history.run("Extrude", [&] {
      extrude(mesh, {.group = any_of(mesh.primitives(), random), .distance = 0.01F});
    });
    for (int turn = 0; turn < 3; ++turn) {
      live.update(mesh);
      CHECK(!live.changed_chunks().empty());
      CHECK(live.changed_chunks().size() <= 5);
      if (turn == 0) history.undo();
      if (turn == 1) history.redo();
    }
  }
  // What is not compiled does not count.
  mesh.add_attribute<float>(Domain::point, "mass");
  mesh.add_group(Domain::primitive, "chosen");
  live.update(mesh);
  CHECK(live.changed_chunks().empty());
}

TEST_CASE("A material reaches just the chunks that draw it") {
  Detail mesh = torus({.rows = 40, .columns = 40});
  assign_material(mesh, {.group = "0-1000", .name = "stone"});
  LiveMesh live(mesh, {.chunk_size = 100});
  assign_material(mesh, {.group = "5", .name = "moss"});
  merge(mesh, sphere({.rows = 4, .columns = 5}));
  live.update(mesh);
  CHECK(live.changed_chunks().size() <= 2);
  mesh.set_material("moss", {.alpha = 0.5F});
  live.update(mesh);
  REQUIRE(live.changed_chunks().size() == 1);
  CHECK(live.chunks()[live.changed_chunks()[0]].materials().at("moss").alpha == 0.5F);
}

TEST_CASE("A live mesh that has moved far still hides its back") {
  Detail mesh = box({.size = {1, 1, 0.002F}, .divisions = {10, 10, 1}});
  transform(mesh, {.translate = {5000, 0, 0}});
  LiveMesh live(mesh);
  transform(mesh, {.translate = {1000, 0, 0}});
  live.update(mesh);
  const Viewport viewport{{.eye = Vec3(6000, 0, 3), .target = Vec3(6000, 0, 0)}, 200, 200};
  CHECK(lasso_points(mesh, live.raycaster(), viewport, box_lasso({0, 0}, {200, 200})).size() ==
        121);
}

TEST_CASE("A chunk that keeps growing is divided") {
  Detail mesh = box();
  LiveMesh live(mesh, {.chunk_size = 10});
  PrimitiveId face = mesh.primitive_at(0);
  for (int i = 0; i < 100; ++i) {
    face = extrude(mesh, {.group = face}).front[0];
    live.update(mesh);
    CHECK(live.changed_chunks().size() <= 4);
    for (const Snapshot& chunk : live.chunks()) REQUIRE(chunk.triangle_count() <= 2 * 21);
  }
}

TEST_CASE("No ray slips between the chunks of a closed mesh, near or far from the origin") {
  for (const float away : {0.0F, 5000.0F}) {
    Detail mesh = sphere({.rows = 24, .columns = 32});
    const Vec3 middle(away, -away, away / 3);
    transform(mesh, {.translate = middle});
    const LiveMesh live(mesh, {.chunk_size = 3});
    std::vector<Ray> rays;
    for (const VertexId edge : mesh.vertices()) {
      const Vec3 from = mesh.position(mesh.point(edge)) - middle;
      rays.push_back({middle, from});
      rays.push_back({middle, from + (mesh.position(mesh.point(mesh.next(edge))) - middle)});
    }
    // Several threads ask for each chunk's tree at once.
    with_threads(4, [&] { CHECK(std::ranges::count(live.raycaster().any_hit(rays), false) == 0); });
    const auto hits = live.raycaster().all_hits(rays);
    for (std::size_t i = 0; i < rays.size(); ++i) {
      REQUIRE(hits[i].size() == 1);
      REQUIRE((hits[i][0].position - middle - rays[i].direction.normalized() * hits[i][0].distance)
                  .norm() < 2e-3F);
    }
  }
}

TEST_CASE("Picking and painting through a live mesh give what they do through a Raycaster") {
  Detail mesh = torus({.rows = 30, .columns = 40});
  const LiveMesh live(mesh, {.chunk_size = 16});
  const Raycaster plain(compile(mesh));
  const Viewport viewport{{.eye = Vec3(0.1F, 0.8F, 2), .target = Vec3::Zero()}, 320, 240};
  Detail other = mesh;
  Random random(3);
  for (int i = 0; i < 40; ++i) {
    const Vec2 cursor(random.between(60, 260), random.between(70, 170));
    CHECK(pick_point(mesh, live.raycaster(), viewport, cursor) ==
          pick_point(mesh, plain, viewport, cursor));
    CHECK(pick_edge(mesh, live.raycaster(), viewport, cursor).value_or(EdgePick()).edge ==
          pick_edge(mesh, plain, viewport, cursor).value_or(EdgePick()).edge);
    const PaintOptions brush{.colour = random.in_cube().cwiseAbs(),
                             .radius = 0.15F * static_cast<float>(i % 3),
                             .visible = i % 2 == 0};
    CHECK(paint(mesh, live.raycaster(), ray_through(viewport, cursor), brush).painted ==
          paint(other, plain, ray_through(viewport, cursor), brush).painted);
  }
  CHECK(mesh.has_attribute(Domain::point, "Cd"));
  CHECK((contents(mesh) == contents(other)));
  const std::vector<Vec2> lasso = box_lasso({100, 80}, {220, 150});
  CHECK(lasso_primitives(mesh, live.raycaster(), viewport, lasso) ==
        lasso_primitives(mesh, plain, viewport, lasso));
}

TEST_CASE("A copy of a live mesh's Raycaster stays as it was, and outlives it") {
  Detail mesh = grid({.rows = 10, .columns = 10});
  std::optional<LiveMesh> live(std::in_place, mesh, LiveMeshOptions{.chunk_size = 8});
  const Raycaster before = live->raycaster();
  transform(mesh, {.translate = {0, 0.5F, 0}});
  live->update(mesh);
  const Ray down{{0.01F, 2, 0.02F}, -Vec3::UnitY()};
  CHECK(live->raycaster().first_hit(down).value().distance == 1.5F);
  live.reset();
  CHECK(before.first_hit(down).value().distance == 2);
}

TEST_CASE("A live mesh takes empty, broken and wholly other Details, and recovers from an error") {
  LiveMesh live{Detail()};
  Host host;
  CHECK(live.chunks().empty());
  CHECK(!live.raycaster().first_hit(Ray()));
  CHECK(fails_with(ErrorCode::invalid_argument,
                   [&] { live.raycaster().first_hit(Ray{Vec3::Constant(unlimited)}); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] { LiveMesh(box(), {.chunk_size = 0}); }));
  CHECK(fails_with(ErrorCode::not_found, [] { LiveMesh(box(), {{{"missing"}}}); }));

  Detail broken = box();
  broken.set_position(broken.point_at(0), Vec3::Constant(std::numeric_limits<float>::quiet_NaN()));
  Detail misplaced = box();
  misplaced.set_prototype("ball", sphere());
  misplaced.add_attribute<std::string>(Domain::point, "instance");
  misplaced.set(misplaced.point_at(0), "instance", "ball");
  misplaced.add_attribute<Vec2>(Domain::point, "orient", {.role = Role::none});
  for (const Detail& mesh :
       {random_mesh(1), broken, Detail(), random_mesh(2, 3000), box(), torus()}) {
    live.update(mesh);
    host.follow(live);
    host.check_shows(compile(mesh));
    if (mesh.primitive_count() == 6)
      CHECK(fails_with(ErrorCode::type_mismatch, [&] { live.update(misplaced); }));
  }
}

}  // namespace kiln::test
