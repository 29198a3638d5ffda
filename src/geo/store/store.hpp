#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <kiln/geo/detail.hpp>

#include "base/geometry.hpp"
#include "base/shared.hpp"
#include "geo/store/adjacency.hpp"
#include "geo/store/column.hpp"
#include "geo/store/table.hpp"

namespace kiln::impl {

/// A primitive's vertices: one run of slots.
struct Corners {
  std::uint32_t first;
  std::uint32_t size : 31;
  std::uint32_t open : 1;

  static Corners make(std::size_t first, std::size_t size, bool open = false) {
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(size) & 0x7FFFFFFF, open};
  }

  std::uint32_t count() const { return size; }
  std::uint32_t end() const { return first + count(); }
  /// `no_slot` past the ends of a polyline.
  std::uint32_t next(std::uint32_t vertex) const {
    KILN_ASSERT(vertex >= first && vertex < end());
    if (vertex + 1 < end()) return vertex + 1;
    return open ? no_slot : first;
  }
  std::uint32_t previous(std::uint32_t vertex) const {
    KILN_ASSERT(vertex >= first && vertex < end());
    if (vertex > first) return vertex - 1;
    return open ? no_slot : end() - 1;
  }
};

constexpr std::uint32_t fewest_corners(bool open) {
  return open ? 2 : 3;
}

/// The generations of a primitive and of all its vertices. Sharing the second saves a column as
/// long as the vertices; the price is that they go stale together.
struct Stamps {
  std::uint32_t primitive;
  std::uint32_t corners;
};

/// How many slots are known to be writable in every column of a domain, which lets an add check
/// one number. Copying shares the columns, so it clears the room on both sides.
class Room {
 public:
  Room() = default;
  Room(const Room& other) noexcept { other.set(0); }
  Room& operator=(const Room& other) noexcept { return set(0), other.set(0), *this; }
  ~Room() = default;

  std::uint32_t get() const { return slots_.load(std::memory_order_relaxed); }
  void set(std::uint32_t slots) const { slots_.store(slots, std::memory_order_relaxed); }

 private:
  mutable std::atomic<std::uint32_t> slots_ = 0;
};

/// How many levels of prototypes a Detail may have below it.
inline constexpr int deepest_nesting = 64;

struct Prototypes {
  PrototypeTable table;
  int depth = 0;  ///< The most levels below the Store that has this table.
};

/// What a Detail is made of, addressed by unchecked slots. Kernels read it directly.
///
/// An edit has two phases. First `make_room` and `own_topology`, which may throw and change nothing
/// that can be seen; then the writes, which cannot throw.
struct Store {
  Store();

  const Table& table(Domain domain) const;
  Table& table(Domain domain);

  // ---- Reading ----

  const Vec3* positions() const { return points.attributes.front().data<Vec3>(); }
  Corners corners_around(std::uint32_t vertex) const {
    KILN_ASSERT(vertex < vertices.slots && vertex_primitives[vertex] != no_slot);
    return corners[vertex_primitives[vertex]];
  }
  std::span<const std::uint32_t> points_of(std::uint32_t primitive) const {
    return {&vertex_points[corners[primitive].first], corners[primitive].count()};
  }
  const Vec3& vertex_position(std::uint32_t vertex) const {
    return positions()[vertex_points[vertex]];
  }
  /// A primitive's normal times twice its area, as if it were closed.
  Vec3d area_vector(std::uint32_t primitive) const {
    const auto own = points_of(primitive);
    return polygon_normal(own.size(), [&](std::size_t i) { return positions()[own[i]]; });
  }
  const Adjacency& adjacency() const {
    adjacency_->ensure(*this);
    return *adjacency_;
  }

  PointId point_id(std::uint32_t slot) const { return {slot, point_generations[slot]}; }
  VertexId vertex_id(std::uint32_t slot) const {
    return {slot, stamps[vertex_primitives[slot]].corners};
  }
  PrimitiveId primitive_id(std::uint32_t slot) const { return {slot, stamps[slot].primitive}; }

  bool contains(PointId id) const { return points.is_alive(id.slot) && point_id(id.slot) == id; }
  bool contains(VertexId id) const {
    return vertices.is_alive(id.slot) && vertex_id(id.slot) == id;
  }
  bool contains(PrimitiveId id) const {
    return primitives.is_alive(id.slot) && primitive_id(id.slot) == id;
  }
  /// The handle's slot. Throws `stale_handle`.
  template <Domain D>
  std::uint32_t check(Id<D> id) const {
    if (!contains(id)) fail_stale(D, id.slot);
    return id.slot;
  }
  [[noreturn]] static void fail_stale(Domain domain, std::uint32_t slot);
  /// Throws unless a primitive may have this many corners.
  void check_corner_count(std::size_t count, bool open) const {
    if (count < fewest_corners(open) || count > limits.corners) fail_corner_count(count, open);
  }

  /// The attribute that a corner sees, or null.
  const Attribute* find(std::string_view name) const;
  bool has(std::string_view name, ValueType type) const {
    const Attribute* found = find(name);
    return found && found->info.type == type;
  }
  /// The attribute that a corner sees. Throws `not_found`.
  const Attribute& at(std::string_view name) const;
  /// The primitive attribute of this name and type, else such a detail attribute, else null.
  const Attribute* find_per_primitive(std::string_view name, ValueType type) const;
  /// The row that a vertex sees in an attribute of `domain`.
  std::uint32_t row_of(std::uint32_t vertex, Domain domain) const {
    if (domain == Domain::vertex) return vertex;
    if (domain == Domain::point) return vertex_points[vertex];
    return domain == Domain::primitive ? vertex_primitives[vertex] : 0;
  }

  /// Whether `note_solid` was called since the shape last changed.
  bool is_noted_solid() const;
  /// Notes that the surface is closed and faces outward, and that its shells do not overlap. That
  /// saves the next boolean from looking at all of it.
  void note_solid();

  // ---- Preparing to write ----

  /// Makes every column of the table writable up to `slots`. Throws `limit_exceeded`.
  void make_room(Table& grown, std::size_t slots) {
    if (slots > room_[static_cast<std::size_t>(grown.domain)].get()) grow(grown, slots, false);
  }
  /// Makes all vertex attributes and groups writable, so that rows can move without allocating.
  void own_vertex_rows(std::size_t slots);
  /// `make_room` without headroom for later growth.
  void reserve(Table& grown, std::size_t slots) { grow(grown, slots, true); }
  /// Makes just what a removal touches writable: attributes stay shared with copies.
  void own_topology(Table& edited);
  /// Makes the adjacency writable for an edit of about this many corners.
  Adjacency& edit_adjacency(std::size_t corner_count);
  void forget_adjacency() { adjacency_ = Shared<Adjacency>::make(); }
  /// For a Store with the same topology.
  void share_adjacency(const Store& other) { adjacency_ = other.adjacency_; }
  void set_limits(const Limits& new_limits);

  // ---- Writing ----

  /// Append elements in room already made. The caller fills their attributes, and for primitives
  /// has filled `corners` and `vertex_points`.
  IdRange<Domain::point> append_points(std::uint32_t count, std::uint32_t generation);
  IdRange<Domain::primitive> append_primitives(std::uint32_t count, std::uint32_t vertex_count);

  /// Patch the adjacency, if it is built, for vertices [begin, end). Need `edit_adjacency`.
  void link(std::uint32_t begin, std::uint32_t end);
  void unlink(std::uint32_t begin, std::uint32_t end);

  /// Needs `edit_adjacency`, and `vertex_points` owned.
  void rewire(std::uint32_t vertex, std::uint32_t point) {
    unlink(vertex, vertex + 1);
    vertex_points.edit(vertex) = point;
    link(vertex, vertex + 1);
  }
  /// Copies the point, attributes and groups of one vertex over another's. Needs `own_vertex_rows`.
  void copy_vertex(std::uint32_t from, std::uint32_t to);

  /// Where a primitive of `count` corners can go: a free run, else the end of the table.
  struct Run {
    std::uint32_t first;
    std::uint32_t length;
  };
  Run find_run(std::uint32_t count) const;
  /// Gives the run to a primitive, with no vertex alive yet. Needs `make_room`.
  void take_run(Run run, std::uint32_t primitive);
  /// A primitive's corners and the slack after them.
  Run run_of(std::uint32_t primitive) const;
  /// Frees a run in which no vertex is alive any more.
  void free_run(Run run);

  /// Makes a point's slot a hole. Its vertices and groups are the caller's concern.
  void free_point_slot(std::uint32_t point) {
    points.kill(point, 1);
    point_generations.edit(point) = std::exchange(free_point, point);
  }

  /// Puts an attribute in its own domain, and removes those of its name from the other three.
  void replace_everywhere(Attribute attribute);
  /// The same attributes, groups and points, with no primitives.
  Store without_primitives() const;
  /// The same with no points either.
  Store without_elements() const;

  // ---- Data ----

  Table points{Domain::point};
  Table vertices{Domain::vertex};
  Table primitives{Domain::primitive};
  Table detail{Domain::detail};

  /// In a hole: the next free point.
  ColumnOf<std::uint32_t> point_generations;
  /// In a free run, the first two rows hold the next free run of its class and its own length.
  ColumnOf<std::uint32_t> vertex_points;
  /// `no_slot` in a free run. A dead vertex that names a primitive is slack after its corners.
  ColumnOf<std::uint32_t> vertex_primitives;
  ColumnOf<Corners> corners;
  /// In a hole, `primitive` is the next free primitive.
  ColumnOf<Stamps> stamps;

  static constexpr std::size_t run_classes = 48;
  std::uint32_t free_point = no_slot;
  std::uint32_t free_primitive = no_slot;
  std::array<std::uint32_t, run_classes> free_runs;

  /// The generation of elements made now. It advances whenever a handle goes stale, and for each
  /// copy, to a number that no Detail of the same descent has had. So however a host undoes and
  /// redoes with copies, a handle from one line of edits never matches an element from another.
  std::uint32_t epoch = 0;
  std::uint32_t advance_epoch() {
    return epoch = last_epoch_->fetch_add(1, std::memory_order_relaxed) + 1;
  }
  std::uint32_t polylines = 0;
  Shared<MaterialTable> materials;
  Shared<Prototypes> prototypes;
  Limits limits;
  /// The positions when they were last seen to be finite, in holes too.
  Version last_finite;

 private:
  friend void validate(const Store& store);

  [[noreturn]] void fail_corner_count(std::size_t count, bool open) const;
  void grow(Table& grown, std::size_t slots, bool exact);
  void own_topology_columns(Table& edited, std::size_t capacity);

  std::shared_ptr<std::atomic<std::uint32_t>> last_epoch_ =
      std::make_shared<std::atomic<std::uint32_t>>(0);
  Shared<Adjacency> adjacency_;
  std::array<Room, 3> room_;
  std::array<Version, 4> last_solid_;
};

/// Throws `internal` at the first broken invariant.
void validate(const Store& store);

/// Throws `limit_exceeded` if a domain may not have this many slots.
void check_slot_count(const Limits& limits, Domain domain, std::size_t slots);

struct Access {
  static const Store& read(const Detail& detail) {
    return detail.store_ ? *detail.store_ : empty();
  }
  static Store& write(Detail& detail) {
    if (!detail.store_) detail.store_ = std::make_unique<Store>();
    return *detail.store_;
  }
  static const Store& empty();
};

inline const Store& store_of(const Detail& detail) {
  return Access::read(detail);
}
inline Store& store_of(Detail& detail) {
  return Access::write(detail);
}

}  // namespace kiln::impl
