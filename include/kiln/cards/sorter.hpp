#pragma once

// Back-to-front order for polygons; docs/cards.md explains. The primitive or detail attributes
// `layer`, `sort_order` and `sort_group` steer it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <kiln/base/camera.hpp>
#include <kiln/base/options.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/cards/render_state.hpp>
#include <kiln/export.h>
#include <kiln/snapshot/snapshot.hpp>

namespace kiln {

/// All but the first give each card one key, which is cheap and right only in some scenes. A card's
/// anchor is the middle of its lowest corners.
enum class CardOrder : std::uint8_t {
  planes,         ///< Exact: each pair that overlaps on screen is decided by its planes.
  highest_point,  ///< Lowest top first.
  rows,           ///< Farthest row of anchors first, then lowest top.
  tiles,          ///< Anchors snapped to tiles: farthest tile first, then lowest anchor, then top.
};

struct SortCardsOptions {
  Camera camera{};
  CardOrder order = CardOrder::planes;
  /// Without it, cards stay whole and a conflict is broken where the wrong area is least.
  bool split = true;
  /// Cards that are no farther apart than this count as in one plane. Unset, it is what rounding to
  /// float can do, about a millionth of their size.
  std::optional<float> tolerance{};
  float tile_size = 1;  ///< For `rows` and `tiles`, whose grid has a corner at the origin.
  /// Pairs whose screen bounds overlap, past which a sort throws `limit_exceeded`. 5,000 cards on
  /// one spot make 12.5 million. Splitting stops, and leaves conflicts, at an eighth of it more.
  std::size_t max_pairs = 16'000'000;
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

/// A card, or one piece of a card that was split, as a run of a DrawList's indices.
struct DrawnCard {
  PrimitiveId primitive;
  std::uint32_t first_index = 0;
  std::uint32_t index_count = 0;
};

/// Indices that one draw call can take.
struct DrawRun {
  std::string_view material;  ///< Empty for none.
  RenderState state;
  std::size_t first_index = 0;
  std::size_t index_count = 0;
};

/// Views into a CardSorter and the Snapshot, good until the sorter's next call while both live.
struct DrawList {
  std::span<const DrawnCard> cards;        ///< In drawing order.
  std::span<const std::uint32_t> indices;  ///< Three a triangle.
  std::span<const DrawRun> runs;
  /// The vertices that splitting made, in a stream for each of the Snapshot's. They are numbered on
  /// from its `vertex_count()`, so upload them after its own.
  std::span<const Stream> added_streams;
  std::span<const PrimitiveId> split;      ///< In slot order, as is the next.
  std::span<const PrimitiveId> conflicts;  ///< Cards that are drawn wrongly somewhere.
};

/// Sorts frame after frame, and allocates nothing once its buffers have grown to the scene. The
/// result does not depend on the thread count or on earlier frames. One thread at a time may use
/// it. Calls throw `invalid_argument`, `limit_exceeded`, or `type_mismatch` for a steering
/// attribute.
class KILN_API CardSorter {
 public:
  CardSorter();
  CardSorter(CardSorter&& other) noexcept;
  CardSorter& operator=(CardSorter&& other) noexcept;
  ~CardSorter();

  /// Every polygon, back to front, whatever its queue: for drawing with no depth buffer.
  DrawList sort(const Snapshot& snapshot, const SortCardsOptions& options);
  /// Every polygon by queue: in primitive order up to `queue::last_opaque`, and sorted above it.
  DrawList draw_list(const Snapshot& snapshot, const SortCardsOptions& options);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

struct SortCardsResult {
  std::size_t split = 0;               ///< Cards that are now in pieces.
  std::vector<PrimitiveId> conflicts;  ///< By their new handles.
};

/// Puts the polygons in back-to-front order, with polylines after them, and replaces each that must
/// be split by its pieces. Like `compact()`, it makes every handle stale.
KILN_API SortCardsResult sort_cards(Detail& detail, const SortCardsOptions& options = {});

}  // namespace kiln
