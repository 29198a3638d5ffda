#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <kiln/base/filter.hpp>
#include <kiln/base/math.hpp>
#include <kiln/export.h>
#include <kiln/geo/handles.hpp>

namespace kiln {

/// Slots are small and are reused, so they suit as indices into the caller's own arrays.
struct BodyId {
  std::uint32_t slot = no_slot;
  std::uint32_t generation = 0;

  bool operator==(const BodyId&) const = default;
  bool operator<(const BodyId& other) const {
    return slot != other.slot ? slot < other.slot : generation < other.generation;
  }
};

/// `a` has the lower slot.
struct BodyPair {
  BodyId a;
  BodyId b;

  bool operator==(const BodyPair&) const = default;
  bool operator<(const BodyPair& other) const { return a != other.a ? a < other.a : b < other.b; }
};

/// Sorted views into a BroadPhase, good until its next step.
struct BodyPairs {
  std::span<const BodyPair> all;
  std::span<const BodyPair> began;
  std::span<const BodyPair> ended;  ///< Those of bodies that were removed, too.
};

struct BodyHit {
  BodyId body;
  float distance = 0;  ///< At which the ray enters its box; 0 from inside.
};

struct BroadPhaseOptions {
  /// Set, bodies go in a uniform hash grid, which is fastest when they are about this size or a
  /// little less; larger ones go in the tree. Unset, all go in a loose quadtree or octree, which
  /// suits any sizes.
  std::optional<float> cell_size{};
  std::size_t max_pairs = 50'000'000;  ///< A step that finds more throws `limit_exceeded`.
};

/// Finds which of many moving boxes touch. It has no bounds, and results do not depend on the kind
/// of index or the thread count. Any number of threads may query at once.
///
/// Members throw `stale_handle`, and `invalid_argument` for a box that is not finite or is inside
/// out.
template <int Dimensions>
class KILN_API BroadPhase {
 public:
  using Vector = Eigen::Matrix<float, Dimensions, 1>;
  using Box = Eigen::AlignedBox<float, Dimensions>;

  explicit BroadPhase(const BroadPhaseOptions& options = {});
  /// What was moved from may only be assigned to or destroyed.
  BroadPhase(BroadPhase&& other) noexcept;
  BroadPhase& operator=(BroadPhase&& other) noexcept;
  ~BroadPhase();

  BodyId insert(const Box& box, const Filter& filter = {});
  void move(BodyId body, const Box& box);
  void set_filter(BodyId body, const Filter& filter);
  void remove(BodyId body);

  std::size_t size() const;
  bool contains(BodyId body) const;
  const Box& box(BodyId body) const;

  /// Each pair whose filters meet and whose boxes touch, once, and how that differs from the last
  /// step. It runs in parallel, and allocates nothing once its buffers have grown to the scene.
  BodyPairs step();

  // These see every change at once, with no step. Each replaces the contents of `found`.

  /// In slot order, as is the next.
  void query(const Box& region, std::vector<BodyId>& found,
             const std::optional<Filter>& filter = {}) const;
  void query_point(const Vector& point, std::vector<BodyId>& found,
                   const std::optional<Filter>& filter = {}) const {
    query(Box(point), found, filter);
  }
  /// Nearest first. The direction may have any length but zero.
  void cast(const Vector& origin, const Vector& direction, float max_distance,
            std::vector<BodyHit>& found, const std::optional<Filter>& filter = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

using BroadPhase2 = BroadPhase<2>;
using BroadPhase3 = BroadPhase<3>;
extern template class BroadPhase<2>;
extern template class BroadPhase<3>;

}  // namespace kiln
