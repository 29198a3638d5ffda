// Tangents by the rules of MikkTSpace (Mikkelsen, 2008), which normal-map bakers and engines share.
// A map shades correctly only with the tangents that it was baked for.
//
//   1. Each triangle gives each of its corners a share: the direction in which u grows on it.
//   2. Round each point, corners that have the same normal and UV, are mirrored alike, and are
//      joined by edges, add up their shares into one tangent.
//   3. Points on borders are then taken together with any others at the same place, since a file
//      may have split them.

#include "ops/surface/tangents.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <kiln/ops/game.hpp>
#include <kiln/ops/normals.hpp>

#include "base/disjoint_sets.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "geo/materials/textures.hpp"
#include "geo/select/queries.hpp"
#include "ops/surface/normals.hpp"
#include "ops/surface/tangent_shares.hpp"
#include "snapshot/stream_values.hpp"
#include "snapshot/triangulator.hpp"
#include "spatial/places.hpp"

namespace kiln {
namespace impl {
namespace {

/// The corners at one place. Those that agree, and are joined by edges that agree, share a tangent.
class TangentFan {
 public:
  TangentFan(const TangentInputs& inputs, Vec4* tangents) : inputs_(inputs), tangents_(tangents) {}

  void add(std::uint32_t point) {
    const Store& store = inputs_.store();
    store.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const Corners run = store.corners_around(vertex);
      if (run.open) return void(tangents_[vertex] = any_tangent(vertex));
      wedges_.push_back({vertex, run.previous(vertex), run.next(vertex), tangents_[vertex]});
    });
  }

  /// Turns the shares of the added corners into tangents, and forgets those corners. With
  /// `only_if_closed`, an edge that no other matches makes it return false and write nothing.
  bool settle(bool only_if_closed) {
    const bool is_smooth = is_one_smooth_ring();
    const bool goes_on = is_smooth || join_neighbours() || !only_if_closed;
    if (is_smooth) {
      write_one_tangent();
    } else if (goes_on) {
      write_tangents();
    }
    wedges_.clear();
    return goes_on;
  }

 private:
  struct Wedge {
    std::uint32_t vertex;
    std::uint32_t previous;
    std::uint32_t next;
    Vec4 sum;
  };
  static constexpr std::size_t most_searched = 12;

  /// The usual case, which needs no sets: the faces go once round, and agree along every edge.
  bool is_one_smooth_ring() const {
    if (wedges_.empty() || wedges_.size() > most_searched) return false;
    const std::uint32_t* points = inputs_.store().vertex_points.data();
    const Wedge* const first = wedges_.data();
    const Wedge* own = first;
    for (std::size_t left = wedges_.size(); left > 0; --left) {
      const Wedge* other = first;
      while (points[other->previous] != points[own->next]) {
        if (++other == first + wedges_.size()) return false;
      }
      if (!agree_on_edge(*own, *other) || (other == first) != (left == 1)) return false;
      own = other;
    }
    return true;
  }

  bool agree_on_edge(const Wedge& own, const Wedge& other) const {
    return own.sum.w() * other.sum.w() > 0 && inputs_.shade_alike(own.vertex, other.vertex) &&
           inputs_.shade_alike(own.next, other.previous);
  }

  void write_one_tangent() {
    Vec4 sum = wedges_[0].sum;
    for (std::size_t i = 1; i < wedges_.size(); ++i) sum += wedges_[i].sum;
    const Vec4 tangent = tangent_of(sum, wedges_[0].vertex);
    for (const Wedge& wedge : wedges_) tangents_[wedge.vertex] = tangent;
  }

  bool join_neighbours() {
    const Store& store = inputs_.store();
    const auto key = [&](std::uint32_t vertex) {
      return place_bits(store.vertex_position(vertex));
    };
    const bool is_crowded = wedges_.size() > most_searched;
    if (is_crowded)
      std::stable_sort(wedges_.begin(), wedges_.end(), [&](const Wedge& a, const Wedge& b) {
        return key(a.previous) < key(b.previous);
      });
    sets_.reset(wedges_.size());
    bool is_closed = true;
    for (std::uint32_t i = 0; i < wedges_.size(); ++i) {
      const Wedge& own = wedges_[i];
      auto other = wedges_.begin();
      if (is_crowded)
        other = std::partition_point(other, wedges_.end(), [&](const Wedge& each) {
          return key(each.previous) < key(own.next);
        });
      const auto end = other + std::min<std::ptrdiff_t>(most_searched, wedges_.end() - other);
      bool is_matched = false;
      for (; other != end; ++other) {
        if (store.vertex_position(other->previous) != store.vertex_position(own.next)) continue;
        is_matched = true;
        if (agree_on_edge(own, *other))
          sets_.join(i, static_cast<std::uint32_t>(other - wedges_.begin()));
      }
      is_closed = is_closed && is_matched;
    }
    return is_closed;
  }

  void write_tangents() {
    for (std::uint32_t i = 0; i < wedges_.size(); ++i) {
      if (sets_.find(i) != i) wedges_[sets_.find(i)].sum += wedges_[i].sum;
    }
    for (std::uint32_t i = 0; i < wedges_.size(); ++i) {
      const std::uint32_t vertex = wedges_[i].vertex;
      // A corner with no area borrows from one that it agrees with.
      std::uint32_t source = i;
      for (std::uint32_t other = 0;
           wedges_[source].sum.w() == 0 && other < std::min(wedges_.size(), most_searched);
           ++other) {
        if (inputs_.shade_alike(vertex, wedges_[other].vertex)) source = other;
      }
      tangents_[vertex] = tangent_of(wedges_[sets_.find(source)].sum, vertex);
    }
  }

  Vec4 tangent_of(const Vec4& sum, std::uint32_t vertex) const {
    const float squared = sum.head<3>().squaredNorm();
    if (!(squared > least_squared_sum)) return any_tangent(vertex);
    const Vec3 unit = sum.head<3>() / std::sqrt(squared);
    return {unit.x(), unit.y(), unit.z(), std::copysign(1.0F, sum.w())};
  }

  Vec4 any_tangent(std::uint32_t vertex) const {
    return unit_or(inputs_.normal(vertex), Vec3::UnitY()).unitOrthogonal().homogeneous();
  }

  const TangentInputs& inputs_;
  Vec4* tangents_;
  std::vector<Wedge> wedges_;
  DisjointSets sets_;
};

void settle_tangents(const TangentInputs& inputs, Vec4* tangents) {
  const Store& store = inputs.store();
  store.adjacency();
  Array<std::uint8_t> is_on_border(store.points.slots);
  parallel_chunks(store.points.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    TangentFan fan(inputs, tangents);
    for (std::uint32_t point = begin; point < end; ++point) {
      fan.add(point);
      is_on_border[point] = !fan.settle(true);
    }
  });

  // MikkTSpace knows places, not points, so a border may be the side of a cut that it does not see.
  std::vector<std::uint32_t> border;
  store.points.for_each([&](std::uint32_t point) {
    if (is_on_border[point] != 0) border.push_back(point);
  });
  const Array<std::uint32_t> firsts = first_at_each_place(
      border.size(), [&](std::size_t i) { return store.positions()[border[i]]; });
  std::vector<std::uint32_t> next_there(border.size(), no_slot);
  for (std::uint32_t i = 0; i < border.size(); ++i) {
    if (firsts[i] != i) next_there[i] = std::exchange(next_there[firsts[i]], i);
  }
  parallel_chunks(border.size(), default_grain, [&](std::uint32_t begin, std::uint32_t end) {
    TangentFan fan(inputs, tangents);
    for (std::uint32_t first = begin; first < end; ++first) {
      if (firsts[first] != first) continue;
      for (std::uint32_t i = first; i != no_slot; i = next_there[i]) fan.add(border[i]);
      fan.settle(false);
    }
  });
}

/// The texture coordinates that each primitive's normal map reads.
Attribute normal_map_uvs(const Store& store) {
  const Attribute* names = store.find_per_primitive(standard::material, type_of<std::string>);
  std::vector<const Attribute*> by_name;  // Null for the first set.
  for (const std::string& name : names ? names->strings->texts() : std::span<const std::string>()) {
    const auto found = store.materials->find(name);
    const int set = found == store.materials->end() ? 0 : found->second.normal_texture.uv_set;
    const Attribute* own = set > 0 ? store.find(uv_set_name(set)) : nullptr;
    by_name.push_back(own && holds_reals(own->info, 2) ? own : nullptr);
  }
  if (std::ranges::all_of(by_name, std::logical_not())) return store.at(standard::uv);

  const Attribute* first = store.find(standard::uv);
  Attribute mixed(Domain::vertex, standard::uv, type_of<Vec2>);
  Vec2* rows = mixed.overwrite<Vec2>(store.vertices.slots, store.vertices.capacity);
  store.vertices.parallel_for_each([&](std::uint32_t vertex) {
    const Attribute* own =
        by_name[names->data<std::int32_t>()[store.row_of(vertex, names->info.domain)]];
    if (!own && first && holds_reals(first->info, 2)) own = first;
    rows[vertex] = own ? reals_of<2>(own->values.row(store.row_of(vertex, own->info.domain)),
                                     own->info.type.storage)
                       : Vec2::Zero();
  });
  return mixed;
}

void write_tangents(Store& store, const TangentsOptions& options) {
  const auto reals = [&](const Attribute& attribute, int least) {
    if (!holds_reals(attribute.info, least))
      fail(ErrorCode::type_mismatch, "'{}' is {}, and tangents need {} reals",
           excerpt(attribute.info.name), name_of(attribute.info.type), least);
    return attribute;
  };
  const Attribute uvs = reals(options.uv.empty() ? normal_map_uvs(store) : store.at(options.uv), 2);
  const bool has_normals = store.find(standard::normal) != nullptr;
  Attribute normals = has_normals ? reals(store.at(standard::normal), 3)
                                  : split_normals(store, NormalsOptions().cusp_degrees);
  const TangentInputs inputs(store, normals, uvs);

  Attribute result(Domain::vertex, standard::tangent, type_of<Vec4>);
  Vec4* tangents = result.overwrite<Vec4>(store.vertices.slots, store.vertices.capacity);
  const Progress sharing = part_of(options.progress, 0, 0.6F);
  Meter meter(sharing, store.primitives.slots);
  parallel_chunks(
      store.primitives.slots, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
        meter.advance(end - begin);
        Triangulator triangulator;
        TangentShares shares(inputs, tangents);
        store.primitives.for_each(begin, end, [&](std::uint32_t primitive) {
          const Corners run = store.corners[primitive];
          std::fill_n(tangents + run.first, run.count(), Vec4::Zero());
          if (run.open) return;
          triangulator.run(store, run, [&](const Triangle& corners) { shares.add(corners); });
        });
        shares.flush();
      });
  settle_tangents(inputs, tangents);
  if (!has_normals) store.replace_everywhere(std::move(normals));
  store.replace_everywhere(std::move(result));
}

bool can_make_tangents(const Store& store) {
  const auto has = [&](const char* name, int size) {
    return store.find(name) && holds_reals(store.at(name).info, size);
  };
  return has(standard::uv, 2) && has(standard::normal, 3);
}

}  // namespace

void refresh_tangents(Store& store) {
  const Attribute* old = store.find(standard::tangent);
  if (old && holds_reals(old->info, 4) && can_make_tangents(store)) write_tangents(store, {});
}

void supply_tangents(Store& store) {
  if (!store.find(standard::tangent) && can_make_tangents(store)) write_tangents(store, {});
}

}  // namespace impl

void TangentsOptions::describe(OptionList& list) {
  list.add(uv, "uv", "NAME", "The texture coordinates; those of the normal map if not given");
}

void compute_tangents(Detail& detail, const TangentsOptions& options) {
  check_options(options);
  impl::write_tangents(impl::store_of(detail), options);
}

}  // namespace kiln
