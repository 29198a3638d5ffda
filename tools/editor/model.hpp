#pragma once

#include <mutex>
#include <optional>

#include <kiln/graph/registry.hpp>
#include <kiln/ray/raycaster.hpp>

#include "editor/parcel.hpp"
#include "editor/sandbox.hpp"

namespace kiln::editor {

Domain domain_named(const std::string& name);

/// The result of one cook, which never changes. Any number of threads may ask about it.
/// page/src/protocol.ts has the form of each question and answer.
class Model {
 public:
  Model(std::uint64_t serial, const std::string& node, Detail detail);

  std::uint64_t serial() const { return serial_; }
  const Detail& detail() const { return detail_; }
  const Snapshot& snapshot() const { return snapshot_; }
  /// Its counts, attributes and groups.
  const Json& summary() const { return summary_; }

  /// The numbers of the elements under a cursor, or in a box.
  Json pick(const Json& question) const;
  /// The numbers and places of some of the points that are in view.
  Json labels(const Json& question) const;
  /// Line segments round some elements, or of no length at them, and the triangles of polygons.
  Parcel outlines(const Json& question) const;

 private:
  const Raycaster& raycaster() const;

  std::uint64_t serial_;
  Detail detail_;
  Snapshot snapshot_;
  Json summary_;
  mutable std::once_flag has_tree_;
  mutable std::optional<Raycaster> raycaster_;
};

}  // namespace kiln::editor
