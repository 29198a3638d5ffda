#pragma once

#include <memory>
#include <span>
#include <vector>

#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

/// One of the existing elements that a new one comes from. Weights should sum to 1.
template <Domain D>
struct Source {
  Id<D> id;
  float weight = 1;
};

/// A corner of a new primitive: the point that it uses, and the vertices that it comes from.
struct Corner {
  PointId point;
  std::vector<Source<Domain::vertex>> sources{};
};

/// Many edits made at once, all or nothing, with every attribute and group carried across.
///
/// Say where each new element comes from. Reals are blended by weight, and integers, strings and
/// groups take the heaviest source's. With no source it takes the defaults. A new edge that lies
/// along an old one takes that edge's data.
///
/// The Detail does not change before `commit()`, must outlive the Batch, and must not gain,
/// lose or reorder elements meanwhile (`invalid_argument`). The cost follows the edit, not the
/// mesh. New elements go at the end and do not reuse holes.
class KILN_API Batch {
 public:
  explicit Batch(Detail& detail);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// The handle can be used in this Batch's corners at once, and on the Detail after `commit()`.
  PointId add_point(const std::vector<Source<Domain::point>>& sources);
  /// The same, but at a position of its own.
  PointId add_point(const std::vector<Source<Domain::point>>& sources, const Vec3& position);
  /// `source` may be null.
  void add_polygon(PrimitiveId source, const std::vector<Corner>& corners);
  void add_polyline(PrimitiveId source, const std::vector<Corner>& corners);
  /// The primitive can still serve as a source.
  void remove(PrimitiveId primitive);

  /// Returns the new primitives in the order added, and leaves the Batch empty for further use.
  IdRange<Domain::primitive> commit();

 private:
  struct Plan;

  Detail& detail_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace kiln
