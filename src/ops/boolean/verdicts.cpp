#include "ops/boolean/verdicts.hpp"

#include <map>

#include "base/disjoint_sets.hpp"
#include "collide/box_tree.hpp"

namespace kiln::impl::csg {
namespace {

/// What one shell adds along the ray that leaves a probe toward +X.
struct Winding {
  std::uint32_t probe;
  std::uint32_t shell;
  int in_front = 0;
  int step = 0;             // What is added by going behind the probe.
  bool is_covered = false;  // An earlier facet lies in the same place.
};

/// The sign at a probe of a function that is linear in position.
template <class Sign>
int sign_at(const Probe& probe, const Sign& sign) {
  for (const ExactPoint& point : probe.points) {
    if (const int result = sign(point); result != 0) return result;
  }
  return 0;
}

void count_facet(const Operands& operands, const Probe& probe, const Facet& facet,
                 Winding& winding) {
  const Corners3 corners = operands.corners_of(facet);
  // The last and smallest step leaves the probe's facet to the front, along this view's axis.
  const FlatView own = FlatView::facing(operands.corners_of(probe.facet));
  const auto way_round = [&](FlatView view) {
    std::array<int, 3> turns{};
    for (std::size_t i = 0; i < 3; ++i) {
      const ExactPoint from(corners[i]);
      const ExactPoint to(corners[(i + 1) % 3]);
      turns[i] =
          sign_at(probe, [&](const ExactPoint& point) { return view.turn(from, to, point); });
      if (turns[i] == 0 && view.axis != own.axis)
        turns[i] = own.way * sign_of(Vec3d::Unit(view.axis).cross(to.near - from.near)[own.axis]);
      if (turns[i] != turns[0]) return 0;
    }
    return turns[0];
  };

  int side = sign_at(probe, [&](const ExactPoint& point) { return side_of(corners, point); });
  if (side == 0) {
    side = own.way * turn_of(own.axis, corners[0], corners[1], corners[2]);
    if (const int way = way_round(own); way != 0) {
      winding.step += way;
      if (facet < probe.facet) winding.is_covered = true;
    }
  }
  if (side != 0 && way_round(FlatView()) == -side) winding.in_front -= side;
}

/// The tree is of the rays and not the faces, so that a large mesh costs one pass over its boxes.
std::vector<Winding> cast_rays(const Operands& operands, const std::vector<Probe>& probes,
                               Reach reach) {
  const auto seen_along_x = [](Box3 box) {
    box.min().x() = box.max().x() = 0;
    return box;
  };
  std::vector<Box3> rays(probes.size());
  for (std::size_t i = 0; i < rays.size(); ++i)
    rays[i] = seen_along_x(Box3(probes[i].points[0].rounded));
  const BoxTree tree(rays);
  return parallel_collect<Winding>(
      operands.faces.size(), 1024,
      [&](std::uint32_t begin, std::uint32_t end, std::vector<Winding>& found) {
        Triangulator triangulator;
        std::vector<Facet> facets;
        for (const std::uint32_t face :
             std::span(operands.faces.slots()).subspan(begin, end - begin)) {
          const Shell& shell = operands.shell_of(face);
          if (shell.is_open() || shell.is_flat()) continue;
          facets.clear();
          tree.find(seen_along_x(operands.boxes[face]), [&](std::uint32_t ray) {
            const Vec3& origin = probes[ray].points[0].rounded;
            if (origin.x() > operands.boxes[face].max().x() || !shell.bounds.contains(origin) ||
                (reach != Reach::everywhere &&
                 &shell == &operands.shell_of(probes[ray].facet.face)))
              return false;
            if (facets.empty())
              triangulator.run(operands.store, operands.store.corners[face],
                               [&](const Triangle& vertices) {
                                 facets.push_back({face, vertices});
                               });
            Winding& winding = found.emplace_back(Winding{ray, operands.shell_numbers[face]});
            for (const Facet& facet : facets) {
              const auto [a, b, c] = operands.corners_of(facet);
              if (seen_along_x(Box3(a).extend(b).extend(c)).contains(rays[ray]))
                count_facet(operands, probes[ray], facet, winding);
            }
            return false;
          });
        }
      });
}

/// 1 where the winding numbers of an input's shells do not cancel, and 0 where they do.
///
/// A shell that passes through itself, as rounding makes thin ones do, winds by other numbers than
/// 0 and its own sign. The answer is extended linearly in each shell's number. The step across a
/// face then does not depend on its own shell's, so the result is closed with no need to cut a
/// shell by itself; doing that again and again multiplies slivers without end.
double solidity(const Operands& operands, const std::map<std::uint32_t, int>& numbers,
                Reach reach) {
  int total = 0;
  std::map<int, double> spread{
      {0, 1}};  // The weight of each amount that may be added to the total.
  for (const auto& [shell, number] : numbers) {
    const int sign = operands.shells[shell].volume < 0 ? -1 : 1;
    if (number == 0 || number == sign || reach == Reach::everywhere) {
      total += number;
      continue;
    }
    for (const auto& [amount, weight] : std::exchange(spread, {})) {
      spread[amount] += weight * (1 - number * sign);
      spread[amount + sign] += weight * number * sign;
    }
  }
  return 1 - spread[-total];
}

Verdict verdict_of(const Operands& operands, std::uint32_t face, std::span<const Winding> windings,
                   BooleanOp op, Reach reach) {
  const Shell& own = operands.shell_of(face);
  if (!own.is_open() && (own.is_flat() || std::ranges::any_of(windings, &Winding::is_covered)))
    return 0;
  const auto result = [&](int behind) {
    std::array<std::map<std::uint32_t, int>, 2> numbers;
    for (const Winding& each : windings)
      numbers[operands.shells[each.shell].input][each.shell] += each.in_front + behind * each.step;
    if (reach != Reach::everywhere)
      numbers[own.input][operands.shell_numbers[face]] = behind - (own.volume < 0 ? 1 : 0);
    std::array solid{solidity(operands, numbers[0], reach), solidity(operands, numbers[1], reach)};
    if (own.is_open()) solid[own.input] = behind;
    const double both = solid[0] * solid[1];
    return op == BooleanOp::intersect ? both
                                      : solid[0] - both + (op == BooleanOp::unite ? solid[1] : 0);
  };
  const double step = result(1) - result(0);
  return static_cast<Verdict>(own.is_open() ? std::clamp(step, 0.0, 1.0)
                                            : std::clamp(step, -16.0, 16.0));
}

/// Pieces share a verdict across an edge that nothing else touches.
DisjointSets join_pieces(const Operands& operands, const std::vector<Piece>& pieces) {
  Links links;
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    for_each_link(pieces[i], [&](const PieceCorner& corner, Link link) {
      if (corner.edge == Along::nothing) links.push_back({link.from, link.to, i});
    });
  }
  std::ranges::sort(links, {}, &Link::key);
  DisjointSets patches(pieces.size());
  for (std::size_t begin = 0, end = 0; begin < links.size(); begin = end) {
    while (end < links.size() && links[end].key() == links[begin].key()) ++end;
    const auto shell = [&](std::size_t i) {
      return operands.shell_numbers[pieces[links[i].tag].facet.face];
    };
    if (end - begin == 2 && links[begin].from == links[begin + 1].to &&
        shell(begin) == shell(begin + 1))
      patches.join(links[begin].tag, links[begin + 1].tag);
  }
  return patches;
}

std::optional<Probe> probe_on(const Operands& operands, std::uint32_t face) {
  std::optional<Probe> probe;
  Triangulator().run(operands.store, operands.store.corners[face], [&](const Triangle& vertices) {
    const Facet facet{face, vertices};
    if (!probe) probe = probe_of(facet, operands.corners_of(facet));
  });
  return probe;
}

}  // namespace

std::vector<Verdict> judge(const Operands& operands, Pieces& pieces, BooleanOp op, Reach reach) {
  const Store& store = operands.store;
  std::vector<Verdict> verdicts(store.primitives.slots, 1);
  if (op == BooleanOp::cut) return verdicts;

  // One probe serves each patch of pieces, and each connected set of faces that nothing touches.
  std::vector<Probe> probes;
  const auto offer = [&](std::uint32_t& number, const std::optional<Probe>& probe) {
    if (!probe) return;
    number = static_cast<std::uint32_t>(probes.size());
    probes.push_back(*probe);
  };
  DisjointSets patches = join_pieces(operands, pieces.all);
  std::vector<std::uint32_t> patch_probes(pieces.all.size(), no_slot);
  for (std::uint32_t i = 0; i < pieces.all.size(); ++i) {
    if (std::uint32_t& number = patch_probes[patches.find(i)]; number == no_slot)
      offer(number, pieces.all[i].probe);
  }
  DisjointSets parts(store.points.slots);
  const auto for_each_untouched = [&](const auto& visit) {
    for (const std::uint32_t face : operands.faces) {
      if (!pieces.faces.contains(face)) visit(face, store.points_of(face));
    }
  };
  for_each_untouched([&](std::uint32_t, auto points) { parts.join_all(points); });
  Array<std::uint32_t> part_probes(store.points.slots, no_slot);
  for_each_untouched([&](std::uint32_t face, auto points) {
    if (std::uint32_t& number = part_probes[parts.find(points[0])]; number == no_slot)
      offer(number, probe_on(operands, face));
  });

  std::vector<Winding> windings = cast_rays(operands, probes, reach);
  std::ranges::sort(windings, {}, &Winding::probe);
  std::vector<Verdict> found(probes.size());
  parallel_for(probes.size(), [&](std::uint32_t i) {
    const auto first_of = [&](std::uint32_t probe) {
      return std::ranges::lower_bound(windings, probe, {}, &Winding::probe);
    };
    found[i] =
        verdict_of(operands, probes[i].facet.face, {first_of(i), first_of(i + 1)}, op, reach);
  });
  const auto verdict = [&](std::uint32_t probe) { return probe == no_slot ? 0 : found[probe]; };
  for (std::uint32_t i = 0; i < pieces.all.size(); ++i)
    pieces.all[i].verdict = verdict(patch_probes[patches.find(i)]);
  for_each_untouched([&](std::uint32_t face, auto points) {
    verdicts[face] = verdict(part_probes[parts.find(points[0])]);
  });
  return verdicts;
}

}  // namespace kiln::impl::csg
