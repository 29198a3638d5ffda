#include "geo/attributes/transfer.hpp"

#include <algorithm>

#include <kiln/bake/transfer.hpp>

#include "bake/bake_options.hpp"
#include "bake/transfer_source.hpp"
#include "base/options.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/skin.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/all_or_nothing.hpp"
#include "geo/edit/combine.hpp"
#include "geo/edit/namesakes.hpp"
#include "geo/select/queries.hpp"
#include "ops/scene/packing.hpp"
#include "ops/surface/normals.hpp"

namespace kiln {
namespace impl {
namespace {

class Transfer {
 public:
  Transfer(const Detail& source, const TransferOptions& options)
      : from_(store_of(source)), options_(options), source_(source, options) {}

  /// Returns how many elements found nothing.
  std::size_t copy(Store& to, Attribute attribute, const Progress& progress) {
    if (const Attribute* old = to.find(attribute.info.name)) {
      const ValueType type = widest_type(old->info, attribute.info);
      convert_attribute(to.table(old->info.domain), *old, type);
      attribute = converted(from_.table(attribute.info.domain), attribute, type);
    }
    const Attribute* existing = to.find(attribute.info.name);
    const Domain asked = asking_domain(to, attribute.info.domain);
    if (asked == Domain::detail) return to.replace_everywhere(attribute), 0;

    const std::vector<SourcePlace>& places = places_of(to, asked, progress);
    const auto hits = static_cast<std::size_t>(std::ranges::count_if(
        places, [](const SourcePlace& each) { return each.triangle != no_slot; }));
    const Domain domain = hits == to.table(asked).live ? asked : domain_for_both(existing, asked);
    Attribute& target = place_attribute(to, attribute, domain);
    target.info.role = attribute.info.role;
    const Table& table = to.table(domain);
    std::byte* rows = table.edit(target, 0, table.slots);
    const std::optional<Skin> skin = Skin::of(from_.table(attribute.info.domain));
    const bool is_in_skin =
        skin && (attribute.info == skin->joints.info || attribute.info == skin->weights.info);
    const auto write = [&](std::uint32_t row) {
      const SourcePlace& place = places[domain == asked ? row : to.row_of(row, asked)];
      if (place.triangle == no_slot) return;
      const Triangle sources = source_.rows_of(place, attribute.info.domain);
      if (sources[0] == no_slot) return;
      std::byte* out = rows + row * target.values.stride();
      blend(attribute, sources, place.weights.data(), out);
      if (is_in_skin) {
        Row other;  // The skin's other attribute is written in its own turn.
        const bool is_joints = attribute.info.name == standard::joints;
        skin->blend(sources, place.weights.data(), is_joints ? out : other.data(),
                    is_joints ? other.data() : out);
      }
      if (attribute.info.type.storage != Storage::string) return;
      for (std::int32_t& number :
           std::span(reinterpret_cast<std::int32_t*>(out), attribute.info.type.size))
        number = target.intern(attribute.strings->texts()[number]);
    };
    attribute.info.type.storage == Storage::string ? table.for_each(write)
                                                   : table.parallel_for_each(write);
    if (attribute.info.name == standard::material)
      to.materials.edit().insert(from_.materials->begin(), from_.materials->end());
    return selected_counts_[static_cast<std::size_t>(asked)] - hits;
  }

  void fit(Detail& detail, const Attribute& attribute, const BakeOptions& options) const {
    const auto prepare = [&](const Surface& surface, std::size_t /*rays*/) -> Tracer {
      return [&](const Site& site, TraceScratch& scratch) -> std::optional<Reading> {
        const SourcePlace place = source_.find(site, surface, scratch);
        if (place.triangle == no_slot) return std::nullopt;
        return Reading{blend_corners(from_, attribute, source_.vertices_of(place), place.weights)};
      };
    };
    run_own_bake(detail, {attribute.info.name, quantity_of(attribute.info), prepare}, options);
  }

 private:
  /// A cloud has only points to put values on.
  static Domain asking_domain(const Store& to, Domain domain) {
    return to.primitives.live == 0 && domain != Domain::detail ? Domain::point : domain;
  }

  const std::vector<SourcePlace>& places_of(const Store& to, Domain domain,
                                            const Progress& progress) {
    std::vector<SourcePlace>& places = places_[static_cast<std::size_t>(domain)];
    if (!places.empty()) return places;
    const Selected selected(to, options_.group, domain);
    selected_counts_[static_cast<std::size_t>(domain)] = selected.size();
    places.resize(to.table(domain).slots);
    std::optional<Attribute> normals;
    if (options_.search == Search::normal) {
      const bool is_given = domain == Domain::primitive || to.find(standard::normal);
      normals = is_given ? seen_from(to, domain, standard::normal) : smooth_normals(to);
      if (!holds_reals(normals->info, 3)) expect_type(normals->info, type_of<Vec3>);
      normals = converted(to.table(normals->info.domain), *normals, type_of<Vec3>);
    }
    Meter meter(progress, selected.size());
    parallel_chunks(selected.size(), 512, [&](std::uint32_t begin, std::uint32_t end) {
      std::vector<Crossing> crossings;
      for (const std::uint32_t slot : std::span(selected.slots()).subspan(begin, end - begin)) {
        const auto [position, inside] = probe_of(to, domain, slot);
        const Vec3 normal =
            !normals
                ? Vec3::Zero()
                : normals->data<Vec3>()[normals->info.domain == domain ? slot
                                                                       : to.vertex_points[slot]];
        places[slot] = source_.find(position, inside, normal, crossings);
      }
      meter.advance(end - begin);
    });
    return places;
  }

  /// An element's position, and for a corner one a little way into its face, which says what side
  /// of a seam it is on.
  static std::pair<Vec3, Vec3> probe_of(const Store& store, Domain domain, std::uint32_t slot) {
    if (domain == Domain::point) return {store.positions()[slot], store.positions()[slot]};
    if (domain == Domain::primitive) {
      Vec3d sum = Vec3d::Zero();
      for (const std::uint32_t point : store.points_of(slot))
        sum += store.positions()[point].cast<double>();
      const Vec3 centre = (sum / store.corners[slot].count()).cast<float>();
      return {centre, centre};
    }
    const Corners run = store.corners_around(slot);
    const Vec3& position = store.vertex_position(slot);
    Vec3 inward = Vec3::Zero();
    for (const std::uint32_t other : {run.previous(slot), run.next(slot)}) {
      if (other != no_slot) inward += store.vertex_position(other) - position;
    }
    return {position, position + inward / 1024};
  }

  const Store& from_;
  const TransferOptions& options_;
  TransferSource source_;
  std::array<std::vector<SourcePlace>, 3> places_;
  std::array<std::size_t, 3> selected_counts_{};
};

bool can_be_fitted(const AttributeInfo& info) {
  const bool varies = info.domain == Domain::point || info.domain == Domain::vertex;
  const bool is_smooth =
      info.role != Role::texcoord && info.role != Role::quaternion && info.role != Role::edge;
  return varies && is_smooth && is_real(info.type.storage) && info.type.size <= 4 &&
         info.name != standard::position && info.name != standard::normal;
}

}  // namespace
}  // namespace impl

void TransferOptions::describe(OptionList& list) {
  using namespace impl;
  list.group(group, "Elements to write");
  list.add(attributes, "attributes", "NAMES", "With spaces between; may have wildcards");
  list.choice(search, "search", {"closest", "normal"},
              "The nearest place, or the nearest along the normal");
  list.add(distance, "distance", "D", "How far to look; unlimited if not given", any_distance);
  list_fit(list, fit, refine, max_triangles);
  list_texture(list, texture,
               "For an image: a texture of the material, or a channel; colour for Cd if not given");
  list.require(!texture.size || fit == Fit::points,
               "refine and fit are for vertices, not for a texture");
}

TransferResult transfer_attributes(Detail& detail, const Detail& source,
                                   const TransferOptions& options) {
  using namespace impl;
  check_options(options);
  BakeOptions fitting{.distance = options.distance,
                      .fit = options.fit,
                      .refine = options.refine,
                      .max_triangles = options.max_triangles};
  Detail held = unpacked(source);  // A copy, since it may be `detail` itself.
  if (options.texture.size) {
    return all_or_nothing(store_of(detail), [&] {
      return TransferResult{.texture = transfer_to_textures(detail, held, options)};
    });
  }
  rename_namesakes(store_of(detail), store_of(held));
  const std::vector<const Attribute*> attributes =
      attributes_named(store_of(held), options.attributes);
  Transfer transfer(held, options);
  const auto stage = [&](std::size_t i) {
    return nth_part_of(options.progress, i,
                       attributes.size() * (options.fit == Fit::surface ? 2 : 1));
  };
  return all_or_nothing(store_of(detail), [&] {
    // Refining replaces primitives, so the selection is kept as a group meanwhile.
    const HeldSelection selection(store_of(detail),
                                  options.fit == Fit::surface ? options.group : Selection());
    TransferResult result;
    for (std::size_t i = 0; i < attributes.size(); ++i)
      result.missed =
          std::max(result.missed, transfer.copy(store_of(detail), *attributes[i], stage(i)));
    for (std::size_t i = 0; i < attributes.size() && options.fit == Fit::surface; ++i) {
      fitting.group = selection.now();
      fitting.progress = stage(attributes.size() + i);
      if (can_be_fitted(attributes[i]->info)) transfer.fit(detail, *attributes[i], fitting);
    }
    report(options.progress, 1);
    return result;
  });
}

}  // namespace kiln
