#include "bake/transfer_source.hpp"

#include <algorithm>
#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "ray/closest_point.hpp"

namespace kiln::impl {

std::vector<const Attribute*> attributes_named(const Store& source, const std::string& names) {
  std::vector<const Attribute*> chosen;
  const auto choose = [&](const Attribute& attribute) {
    if (std::ranges::count(chosen, &attribute) == 0) chosen.push_back(&attribute);
  };
  std::istringstream words(names);
  for (std::string word; words >> word;) {
    if (word.find_first_of("*?") == std::string::npos) {
      if (!source.find(word))
        fail(ErrorCode::not_found, "the source has no attribute '{}'", excerpt(word));
      choose(source.at(word));
      continue;
    }
    for (const Table* table :
         {&source.points, &source.vertices, &source.primitives, &source.detail}) {
      for (const Attribute& attribute : table->attributes) {
        if (attribute.info.name != standard::position &&
            matches_wildcards(attribute.info.name, word))
          choose(source.at(attribute.info.name));
      }
    }
  }
  if (chosen.empty())
    fail(ErrorCode::not_found, "no attribute of the source matches '{}'", excerpt(names));
  // Positions go last, since the others are found by them.
  std::stable_partition(chosen.begin(), chosen.end(), [](const Attribute* each) {
    return each->info.name != standard::position;
  });
  return chosen;
}

Quantity quantity_of(const AttributeInfo& info) {
  return {info.role == Role::normal ? Quantity::Kind::direction : Quantity::Kind::plain,
          info.type.size};
}

TransferSource::TransferSource(const Detail& source, const TransferOptions& options)
    : from_(store_of(source)),
      options_(options),
      scene_(compile_positions(source), {.progress = part_of(options.progress, 0, 0)}) {
  if (scene_.snapshot().triangle_count() > 0) return;
  if (options.texture.size)
    fail(ErrorCode::invalid_argument, "a texture needs a source with polygons");
  if (options.search == Search::normal || options.fit == Fit::surface)
    fail(ErrorCode::invalid_argument,
         "the source has no polygons, so only the closest search and the fit at points will do");
  if (curves_.emplace(from_).is_empty())
    fail(ErrorCode::invalid_argument, "the source has no points");
}

SourcePlace TransferSource::find(const Site& site, const Surface& surface,
                                 TraceScratch& scratch) const {
  const Vec3 position = site.origin + surface.scene.shift();
  return find(position, position, site.normal, scratch.crossings);
}

const Triangle& TransferSource::vertices_of(const SourcePlace& place) const {
  return Packed::of(scene_.snapshot()).triangle_vertices[place.triangle];
}

Triangle TransferSource::rows_of(const SourcePlace& place, Domain domain) const {
  if (domain == Domain::detail) return {};
  if (curves_ && domain == Domain::point) return curves_->part(place.triangle).points;
  Triangle rows = curves_ ? curves_->part(place.triangle).vertices : vertices_of(place);
  for (std::uint32_t& each : rows) {
    if (each != no_slot) each = from_.row_of(each, domain);
  }
  return rows;
}

SourcePlace TransferSource::find(const Vec3& position, const Vec3& inside, const Vec3& normal,
                                 std::vector<Crossing>& crossings) const {
  if (curves_) {
    const auto nearest = curves_->find(position, options_.distance);
    return nearest ? SourcePlace{nearest->part, nearest->weights} : SourcePlace{};
  }
  const Vec3 origin = inside - scene_.shift();
  if (!is_traceable(origin)) return {};
  std::uint32_t triangle = no_slot;
  Vec3 aim = position - scene_.shift();
  if (options_.search == Search::closest) {
    if (const auto closest = find_closest(scene_, origin, options_.distance))
      triangle = closest->triangle;
  } else if (const Vec3 along = unit_or(normal, Vec3::Zero()); !along.isZero(0)) {
    float nearest = unlimited;
    for (const float sign : {1.0F, -1.0F}) {
      scene_.all_crossings({origin, sign * along, 0, options_.distance}, crossings);
      for (const Crossing& hit : crossings) {
        if (hit.is_exit != (sign > 0) ||
            std::pair(hit.distance, hit.triangle) > std::pair(nearest, triangle))
          continue;
        nearest = hit.distance;
        triangle = hit.triangle;
        aim = position - scene_.shift() + sign * nearest * along;
      }
    }
  }
  if (triangle == no_slot) return {};
  return {triangle, nearest_on(scene_, triangle, aim).weights.cast<float>()};
}

}  // namespace kiln::impl
