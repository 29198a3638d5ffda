#pragma once

// How primitives are drawn: the primitive or detail attributes `queue`, `ztest`, `zwrite`, `blend`
// and `alpha_cutoff`, with Unity's meanings.

#include <cstdint>
#include <optional>

#include <kiln/base/options.hpp>
#include <kiln/export.h>
#include <kiln/geo/selection.hpp>

namespace kiln {

namespace queue {
inline constexpr int background = 1000;
inline constexpr int geometry = 2000;
inline constexpr int alpha_test = 2450;
inline constexpr int last_opaque = 2500;  ///< Queues above this are sorted back to front.
inline constexpr int transparent = 3000;
inline constexpr int overlay = 4000;
}  // namespace queue

/// How a fragment's depth must compare with the one that is there; less is nearer.
enum class DepthTest : std::uint8_t {
  less,
  lequal,
  equal,
  gequal,
  greater,
  notequal,
  always,
  never
};

enum class Blend : std::uint8_t {
  off,            ///< source
  alpha,          ///< source * alpha + old * (1 - alpha)
  premultiplied,  ///< source + old * (1 - alpha)
  add,            ///< source + old
  multiply,       ///< source * old
};

struct RenderState {
  int queue = queue::geometry;  ///< Lower is drawn first.
  DepthTest ztest = DepthTest::lequal;
  bool zwrite = true;
  Blend blend = Blend::off;
  float alpha_cutoff = 0;  ///< Fragments with less alpha are dropped.

  bool operator==(const RenderState&) const = default;
};

/// What is left unset stays as it is.
struct RenderStateOptions {
  Selection group{};  ///< Primitives.
  std::optional<int> queue{};
  std::optional<DepthTest> ztest{};
  std::optional<bool> zwrite{};
  std::optional<Blend> blend{};
  std::optional<float> alpha_cutoff{};

  KILN_API void describe(OptionList& list);
};

/// Writes primitive attributes: `ztest` and `blend` as the names above, and the others as numbers.
KILN_API void set_render_state(Detail& detail, const RenderStateOptions& options);

}  // namespace kiln
