#pragma once

// What a transfer to vertices and one to textures share: finding places on the source.

#include <kiln/bake/transfer.hpp>

#include "bake/run_bake.hpp"
#include "ops/attributes/nearest.hpp"

namespace kiln::impl {

/// Those that the words match, with the position last. Throws `not_found`.
std::vector<const Attribute*> attributes_named(const Store& source, const std::string& names);
Quantity quantity_of(const AttributeInfo& info);

/// A place on the source; `triangle` is `no_slot` for none.
struct SourcePlace {
  std::uint32_t triangle = no_slot;
  Vec3 weights = Vec3::Zero();
};

class TransferSource {
 public:
  /// Throws `invalid_argument` if the source lacks what the options need. Both must outlive this.
  TransferSource(const Detail& source, const TransferOptions& options);

  const Store& store() const { return from_; }
  const Snapshot& snapshot() const { return scene_.snapshot(); }

  /// Picks the triangle by `inside`, and the place on it by `position`.
  SourcePlace find(const Vec3& position, const Vec3& inside, const Vec3& normal,
                   std::vector<Crossing>& crossings) const;
  SourcePlace find(const Site& site, const Surface& surface, TraceScratch& scratch) const;

  const Triangle& vertices_of(const SourcePlace& place) const;
  /// An unused point has a row only among the points and in the detail.
  Triangle rows_of(const SourcePlace& place, Domain domain) const;

 private:
  const Store& from_;
  const TransferOptions& options_;
  Scene scene_;
  std::optional<NearestFinder> curves_;  // For a source with no polygons.
};

TextureResult transfer_to_textures(Detail& detail, const Detail& source,
                                   const TransferOptions& options);

}  // namespace kiln::impl
