// Decides which pieces of the two inputs' surfaces are the surface of the result.
//
// A piece belongs to it if the result is solid on one side of the piece and empty on the other
// (Zhou et al., 2016). So its verdict is "solid behind it" less "solid in front of it": 1 keeps it,
// 0 drops it, and -1 keeps it turned over, as the walls of a subtracted hole are. An input is solid
// where the winding numbers of its shells, the connected parts of its surface, do not add up to 0.
// A shell's winding number is 1 inside it, or -1 if it faces inward, and 0 outside.
//
//   1. Faces are sorted into patches, within which no other surface passes, so that the verdict
//      cannot change. Each patch gets one probe: a place just in front of it.
//   2. windings.cpp finds each shell's winding number on both sides of each probe.
//   3. `verdict_of` turns those into a verdict, which the whole patch takes.

#include "ops/hard_surface/boolean/verdicts.hpp"

#include <map>

#include "base/assert.hpp"
#include "base/disjoint_sets.hpp"
#include "ops/hard_surface/boolean/windings.hpp"

namespace kiln::impl::csg {
namespace {

// ---- Patches ----

/// The probes, and which of them stands for each piece and for each untouched face. A patch with no
/// area has `no_slot`, and is dropped.
struct ProbePlan {
  /// Gives a patch this probe, if it is one.
  void offer(std::uint32_t& patch_probe, const std::optional<Probe>& probe) {
    if (!probe) return;
    patch_probe = static_cast<std::uint32_t>(probes.size());
    probes.push_back(*probe);
  }

  std::vector<Probe> probes;
  std::vector<std::uint32_t> of_pieces;
  Array<std::uint32_t> of_faces;  // By slot, and set only for untouched faces.
};

/// Two pieces are in one patch if they are the only two on an edge that nothing touches, run along
/// it in opposite ways, and are of one shell.
DisjointSets join_pieces(const Operands& operands, const std::vector<Piece>& pieces) {
  Links edges;  // Each is tagged with its piece.
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    for_each_link(pieces[i], [&](const PieceCorner& corner, Link link) {
      if (corner.edge == Along::nothing) edges.push_back({link.from, link.to, i});
    });
  }
  std::ranges::sort(edges, {}, &Link::key);  // Those between the same two places come together.

  const auto shell_of = [&](const Link& edge) {
    return operands.shell_numbers[pieces[edge.tag].facet.face];
  };
  DisjointSets patches(pieces.size());
  for (std::size_t begin = 0, end = 0; begin < edges.size(); begin = end) {
    while (end < edges.size() && edges[end].key() == edges[begin].key()) ++end;
    if (end - begin != 2) continue;
    const Link& a = edges[begin];
    const Link& b = edges[begin + 1];
    if (a.from == b.to && shell_of(a) == shell_of(b)) patches.join(a.tag, b.tag);
  }
  return patches;
}

void plan_piece_probes(const Operands& operands, const std::vector<Piece>& pieces,
                       ProbePlan& plan) {
  DisjointSets patches = join_pieces(operands, pieces);
  std::vector<std::uint32_t> of_patches(pieces.size(), no_slot);
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    std::uint32_t& probe = of_patches[patches.find(i)];
    if (probe == no_slot) plan.offer(probe, pieces[i].probe);
  }
  plan.of_pieces.resize(pieces.size());
  for (std::uint32_t i = 0; i < pieces.size(); ++i) plan.of_pieces[i] = of_patches[patches.find(i)];
}

/// On the first of a face's triangles that has area.
std::optional<Probe> probe_on(const Operands& operands, std::uint32_t face) {
  std::optional<Probe> probe;
  Triangulator().run(operands.store, operands.store.corners[face], [&](const Triangle& vertices) {
    const Facet facet{face, vertices};
    if (!probe) probe = probe_of(facet, operands.corners_of(facet));
  });
  return probe;
}

template <class Visit>
void for_each_untouched(const Operands& operands, const Selected& touched, const Visit& visit) {
  for (const std::uint32_t face : operands.faces) {
    if (!touched.contains(face)) visit(face);
  }
}

/// No other surface reaches even a corner of an untouched face, so any that share a point are in
/// one patch.
void plan_face_probes(const Operands& operands, const Selected& touched, ProbePlan& plan) {
  const Store& store = operands.store;
  DisjointSets patches(store.points.slots);
  for_each_untouched(operands, touched,
                     [&](std::uint32_t face) { patches.join_all(store.points_of(face)); });

  Array<std::uint32_t> of_patches(store.points.slots, no_slot);
  plan.of_faces.resize(store.primitives.slots);
  std::vector<std::uint32_t> waiting;  // Faces with no area, met before their patch had a probe.
  const auto probe_for = [&](std::uint32_t face) -> std::uint32_t& {
    return of_patches[patches.find(store.points_of(face)[0])];
  };
  for_each_untouched(operands, touched, [&](std::uint32_t face) {
    std::uint32_t& probe = probe_for(face);
    if (probe == no_slot) plan.offer(probe, probe_on(operands, face));
    if (probe == no_slot) waiting.push_back(face);
    plan.of_faces[face] = probe;
  });
  for (const std::uint32_t face : waiting) plan.of_faces[face] = probe_for(face);
}

// ---- Verdicts ----

/// The winding number of each shell of one input, by the shell's number.
using ShellWindings = std::map<std::uint32_t, int>;

/// 1 where an input is solid, and 0 where it is empty.
///
/// A sound shell winds round a place 0 times or `sign` times, where `sign` is -1 for a cavity. One
/// that passes through itself, as rounding makes thin ones do, can wind any number n of times. It
/// could be cut along its own crossings, but doing that at every boolean multiplies slivers without
/// end. Instead the answer is extended linearly in n: it is (1 - n·sign) times the answer if the
/// shell were absent, plus n·sign times the answer if it wound soundly. The step across a face then
/// does not depend on its own shell's n, so the result is closed although that shell was not cut.
/// The price is an answer, and so a verdict, that can be any whole number there.
///
/// For example, where a lone shell winds twice, the answer is -1 times "empty" plus 2 times
/// "solid", which is 2. A face between windings of 1 and 2 then has the verdict 1, like the rest of
/// its shell.
double solidity(const Operands& operands, const ShellWindings& windings, Reach reach) {
  int sound_total = 0;
  // For each amount that the other shells may add to the total, its weight in the mix.
  std::map<int, double> mix{{0, 1}};
  for (const auto& [shell, n] : windings) {
    const int sign = operands.shells[shell].volume < 0 ? -1 : 1;
    // With the reach `everywhere`, shells were cut along their own crossings, so any n is exact.
    const bool is_sound = n == 0 || n == sign || reach == Reach::everywhere;
    if (is_sound) {
      sound_total += n;
      continue;
    }
    std::map<int, double> wider;
    for (const auto& [amount, weight] : mix) {
      wider[amount] += weight * (1 - n * sign);
      wider[amount + sign] += weight * n * sign;
    }
    mix = std::move(wider);
  }
  // The input is empty where the other shells add just enough to make the total 0.
  const double weight_of_empty = mix[-sound_total];
  return 1 - weight_of_empty;
}

/// The operation's truth table, as sums and products so that it is linear in each input too.
double combine_solidities(BooleanOp op, double first, double second) {
  const double both = first * second;
  if (op == BooleanOp::intersect) return both;
  if (op == BooleanOp::subtract) return first - both;
  KILN_ASSERT(op == BooleanOp::unite);
  return first - both + second;
}

/// `windings` are those of a probe on the face.
Verdict verdict_of(const Operands& operands, std::uint32_t face, std::span<const Winding> windings,
                   BooleanOp op, Reach reach) {
  const Shell& own = operands.shell_of(face);
  if (!own.is_open()) {
    if (own.is_flat()) return 0;  // It bounds nothing.
    // Of faces that coincide, the first speaks for all: going behind it goes through them all.
    if (std::ranges::any_of(windings, &Winding::is_covered)) return 0;
  }

  const auto solidity_of_result = [&](bool is_behind) {
    std::array<ShellWindings, 2> by_input;
    for (const Winding& each : windings) {
      const int input = operands.shells[each.shell].input;
      by_input[input][each.shell] += each.in_front + (is_behind ? each.step_behind : 0);
    }
    if (reach != Reach::everywhere) {
      // No ray asked the face's own shell, which is taken to be sound: 0 in front and 1 behind, or
      // for a cavity -1 and 0.
      const int in_front = own.volume < 0 ? -1 : 0;
      by_input[own.input][operands.shell_numbers[face]] = in_front + (is_behind ? 1 : 0);
    }
    std::array solid{solidity(operands, by_input[0], reach),
                     solidity(operands, by_input[1], reach)};
    // An open sheet has no inside, and is judged as if its input were solid just behind it.
    if (own.is_open()) solid[own.input] = is_behind ? 1 : 0;
    return combine_solidities(op, solid[0], solid[1]);
  };
  const double step = solidity_of_result(true) - solidity_of_result(false);

  // A sheet is kept or dropped. The bound on the rest only stops a wild tangle from making copies
  // without limit.
  constexpr double most_copies = 16;
  if (own.is_open()) return static_cast<Verdict>(std::clamp(step, 0.0, 1.0));
  return static_cast<Verdict>(std::clamp(step, -most_copies, most_copies));
}

std::vector<Verdict> judge_probes(const Operands& operands, const std::vector<Probe>& probes,
                                  BooleanOp op, Reach reach) {
  const std::vector<Winding> windings = find_windings(operands, probes, reach);
  std::vector<Verdict> verdicts(probes.size());
  parallel_for(probes.size(), [&](std::uint32_t probe) {
    const auto first = std::ranges::lower_bound(windings, probe, {}, &Winding::probe);
    const auto end = std::ranges::upper_bound(windings, probe, {}, &Winding::probe);
    verdicts[probe] = verdict_of(operands, probes[probe].facet.face, {first, end}, op, reach);
  });
  return verdicts;
}

}  // namespace

std::vector<Verdict> judge(const Operands& operands, Pieces& pieces, BooleanOp op, Reach reach) {
  std::vector<Verdict> of_faces(operands.store.primitives.slots, 1);
  if (op == BooleanOp::cut) return of_faces;  // Everything stays.

  ProbePlan plan;
  plan_piece_probes(operands, pieces.all, plan);
  plan_face_probes(operands, pieces.faces, plan);
  const std::vector<Verdict> of_probes = judge_probes(operands, plan.probes, op, reach);

  const auto verdict_at = [&](std::uint32_t probe) {
    return probe == no_slot ? 0 : of_probes[probe];
  };
  for (std::size_t i = 0; i < pieces.all.size(); ++i)
    pieces.all[i].verdict = verdict_at(plan.of_pieces[i]);
  for_each_untouched(operands, pieces.faces,
                     [&](std::uint32_t face) { of_faces[face] = verdict_at(plan.of_faces[face]); });
  return of_faces;
}

}  // namespace kiln::impl::csg
