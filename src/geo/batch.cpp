#include <algorithm>
#include <cmath>

#include <kiln/geo/batch.hpp>

#include "base/fail.hpp"
#include "geo/edit.hpp"

namespace kiln {

using impl::Store;
using impl::store_of;

namespace {

template <Domain D>
void check_sources(const Store& store, const std::vector<Source<D>>& sources) {
  for (const Source<D>& source : sources) {
    store.check(source.id);
    impl::require(std::isfinite(source.weight), "a source's weight", "finite", source.weight);
  }
}

template <Domain D>
void append(impl::Origins& origins, const std::vector<Source<D>>& sources) {
  if (origins.offsets.empty()) origins.offsets.push_back(0);
  for (const Source<D>& source : sources) {
    origins.sources.push_back(source.id.slot);
    origins.weights.push_back(source.weight);
  }
  origins.offsets.push_back(static_cast<std::uint32_t>(origins.sources.size()));
}

/// Differs after any edit that adds, removes or renumbers an element.
std::array<std::uint32_t, 3> fingerprint(const Store& store) {
  return {store.epoch, store.points.live, store.primitives.live};
}

}  // namespace

struct Batch::Plan {
  explicit Plan(const Store& store) : start(fingerprint(store)) {}

  Store& unedited(Detail& detail) const {
    Store& store = store_of(detail);
    if (fingerprint(store) != start) {
      impl::fail(ErrorCode::invalid_argument, "the Detail was edited while a Batch was open on it");
    }
    return store;
  }

  void add_primitive(const Store& store, PrimitiveId source, const std::vector<Corner>& corners,
                     bool open) {
    if (source) store.check(source);
    store.check_corner_count(corners.size(), open);
    for (const Corner& corner : corners) {
      const bool is_new = corner.point.slot - store.points.slots < edit.points.size() &&
                          corner.point.generation == store.epoch;
      if (!is_new) store.check(corner.point);
      check_sources(store, corner.sources);
    }
    edit.corners.push_back(impl::Corners::make(edit.vertex_points.size(), corners.size(), open));
    edit.primitives.sources.push_back(source.slot);
    for (const Corner& corner : corners) {
      edit.vertex_points.push_back(corner.point.slot);
      append(edit.vertices, corner.sources);
    }
  }

  std::array<std::uint32_t, 3> start;
  impl::Edit edit;
};

Batch::Batch(Detail& detail) : detail_(detail), plan_(std::make_unique<Plan>(store_of(detail))) {}
Batch::~Batch() = default;

PointId Batch::add_point(const std::vector<Source<Domain::point>>& sources) {
  const Store& store = plan_->unedited(detail_);
  check_sources(store, sources);
  const PointId point{store.points.slots + plan_->edit.points.size(), store.epoch};
  append(plan_->edit.points, sources);
  return point;
}

void Batch::add_polygon(PrimitiveId source, const std::vector<Corner>& corners) {
  plan_->add_primitive(plan_->unedited(detail_), source, corners, false);
}

void Batch::add_polyline(PrimitiveId source, const std::vector<Corner>& corners) {
  plan_->add_primitive(plan_->unedited(detail_), source, corners, true);
}

void Batch::remove(PrimitiveId primitive) {
  plan_->edit.removed_primitives.push_back(plan_->unedited(detail_).check(primitive));
}

IdRange<Domain::primitive> Batch::commit() {
  Store& store = plan_->unedited(detail_);
  auto& removed = plan_->edit.removed_primitives;
  std::sort(removed.begin(), removed.end());
  removed.erase(std::unique(removed.begin(), removed.end()), removed.end());
  const impl::Added added = impl::apply(store, plan_->edit);
  *plan_ = Plan(store);
  return added.primitives;
}

}  // namespace kiln
