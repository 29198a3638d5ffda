// An editor's frame: one edit, its undo record, the update of a LiveMesh, and the next pick.

#include <random>

#include <kiln/kiln.hpp>

#include "fixtures.hpp"
#include "rows.hpp"

namespace kiln::bench {
namespace {

struct Session {
  Session() {
    // The first edit copies the arrays that the History shares, and makes room in them.
    frame([&] { extrude(mesh, {.group = mesh.primitive_at(0), .distance = quad}); });
  }

  /// Picks a face, with a ray from the middle of the tube.
  void aim_anywhere() {
    std::uniform_real_distribution<float> turn(0, 6.2831853F);
    std::optional<Hit> found;
    while (!found) {
      const float around = turn(random);
      const float across = turn(random);
      const Vec3 outward(std::cos(around), 0, std::sin(around));
      ray = {0.5F * outward, std::cos(across) * outward + std::sin(across) * Vec3::UnitY()};
      found = live.raycaster().first_hit(ray);
    }
    hit = *found;
  }

  void frame(const std::function<void()>& edit) {
    history.run("Edit", edit);
    show();
  }
  void show() {
    live.update(mesh);
    live.raycaster().first_hit(ray);
  }

  void extrude_face() { extrude(mesh, {.group = hit.primitive, .distance = quad}); }
  void bevel_face() { bevel(mesh, {.group = hit.primitive, .width = quad / 8}); }
  void delete_face() { mesh.remove(hit.primitive); }

  Detail mesh = torus_1m();
  History history{mesh};
  LiveMesh live{mesh};
  float quad = 1.0F / static_cast<float>(scaled(1000));
  std::mt19937 random{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): every run is to be the same.
  Ray ray;
  Hit hit;
};

/// The mean over many places, some of which are on the borders of chunks.
void time_frames(Trial& trial, int frames, const std::function<void(Session&, Trial&)>& frame) {
  static Session session;
  for (int i = 0; i < frames; ++i) {
    session.aim_anywhere();
    frame(session, trial);
  }
  trial.seconds /= frames;
}

void time_edits(Trial& trial, void (Session::*edit)()) {
  time_frames(trial, 50, [&](Session& session, Trial& own) {
    own.time([&] { session.frame([&] { (session.*edit)(); }); });
  });
}

void compile_and_build(Trial& trial) {
  static Detail mesh = torus_1m();
  static Compiler compiler;
  mesh.rewire(mesh.vertex_at(0), mesh.point(mesh.vertex_at(0)));
  std::optional<Raycaster> raycaster;
  trial.time([&] { raycaster.emplace(compiler.compile(mesh)); });
}

const KilnSide live_extrude("live_extrude",
                            [](Trial& trial) { time_edits(trial, &Session::extrude_face); });
const KilnSide live_bevel("live_bevel",
                          [](Trial& trial) { time_edits(trial, &Session::bevel_face); });
const KilnSide live_delete("live_delete",
                           [](Trial& trial) { time_edits(trial, &Session::delete_face); });
const KilnSide live_undo("live_undo", [](Trial& trial) {
  time_frames(trial, 25, [](Session& session, Trial& own) {
    session.frame([&] { session.extrude_face(); });
    own.time([&] {
      session.history.undo();
      session.show();
      session.history.redo();
      session.show();
    });
  });
  trial.seconds /= 2;
});
const PeerSide live_extrude_peer("live_extrude", compile_and_build);
const PeerSide live_bevel_peer("live_bevel", compile_and_build);
const PeerSide live_delete_peer("live_delete", compile_and_build);
const PeerSide live_undo_peer("live_undo", compile_and_build);

const KilnSide live_open("live_open", [](Trial& trial) {
  const Detail mesh = torus_1m();
  std::optional<LiveMesh> live;
  trial.time([&] { live.emplace(mesh).raycaster().first_hit(Ray{{0.5F, 0, 0}, Vec3::UnitY()}); });
});
const PeerSide live_open_peer("live_open", compile_and_build);

// The balls are along the top of the torus, each clear of the others for as long as there is room.
const KilnSide next_cutter("next_cutter", [](Trial& trial) {
  static Detail mesh = torus_1m();
  static int cuts = 0;
  const auto cut = [&](Trial& own) {
    Detail ball = small_cutter();
    transform(ball, {.rotate = {0, 7.3F * static_cast<float>(cuts++), 0}});
    own.time([&] { boolean(mesh, ball, {.op = BooleanOp::subtract}); });
  };
  if (cuts % 48 == 0) {
    Trial first;
    mesh = torus_1m();
    cut(first);
  }
  cut(trial);
});
const PeerSide next_cutter_peer("next_cutter", [](Trial& trial) {
  Detail mesh = torus_1m();
  const Detail ball = small_cutter();
  trial.time([&] { boolean(mesh, ball, {.op = BooleanOp::subtract}); });
});

const Session& after_many_edits() {
  static std::optional<Session> session;
  if (session) return *session;
  session.emplace();
  constexpr std::array edits{&Session::extrude_face, &Session::bevel_face, &Session::delete_face};
  for (std::size_t i = 0; i < 10'000; ++i) {
    session->aim_anywhere();
    session->frame([&] { ((*session).*edits[i % edits.size()])(); });
  }
  return *session;
}

/// From anywhere round the model toward anywhere in it.
void cast_rays(const Raycaster& raycaster, bool is_batch, Trial& trial) {
  static const std::vector<Ray> rays = [] {
    std::mt19937 random(2);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    std::uniform_real_distribution<float> side(-1, 1);
    const auto place = [&]() -> Vec3 { return Vec3::NullaryExpr([&] { return side(random); }); };
    std::vector<Ray> list(200'000);
    for (Ray& ray : list) {
      ray.origin = 2 * place().normalized();
      ray.direction = place().cwiseProduct(Vec3(0.7F, 0.2F, 0.7F)) - ray.origin;
    }
    return list;
  }();
  std::vector<std::optional<Hit>> hits;
  trial.time([&] {
    if (is_batch) hits = raycaster.first_hit(rays);
    while (hits.size() < rays.size()) hits.push_back(raycaster.first_hit(rays[hits.size()]));
  });
  double sum = 0;
  for (const std::optional<Hit>& hit : hits) sum += hit ? hit->distance : 0;
  trial.gave(std::ranges::count_if(hits, &std::optional<Hit>::has_value), sum);
}

const Raycaster& edited_tree() {
  return after_many_edits().live.raycaster();
}
const Raycaster& fresh_tree() {
  static const Raycaster fresh(compile(after_many_edits().mesh));
  return fresh;
}

const KilnSide live_rays("live_rays", [](Trial& trial) { cast_rays(edited_tree(), true, trial); });
const PeerSide live_rays_peer("live_rays",
                              [](Trial& trial) { cast_rays(fresh_tree(), true, trial); });
const KilnSide live_single_rays("live_single_rays",
                                [](Trial& trial) { cast_rays(edited_tree(), false, trial); });
const PeerSide live_single_rays_peer("live_single_rays",
                                     [](Trial& trial) { cast_rays(fresh_tree(), false, trial); });

}  // namespace
}  // namespace kiln::bench
