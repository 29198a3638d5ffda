#pragma once

#include <algorithm>
#include <cmath>

#include <kiln/bake/bake.hpp>

namespace kiln::impl {

/// How values will look, which is how their errors are judged.
class Display {
 public:
  /// Values are judged as they are.
  Display() = default;
  /// They are linear colours, to be shown in sRGB.
  Display(const BakeOptions& options, bool has_tone_curve)
      : is_curved_(true),
        has_tone_curve_(has_tone_curve),
        black_(options.range ? options.range->x() : 0),
        gain_(options.range ? 1 / (options.range->y() - options.range->x()) : 1),
        // What is past white is clipped, unless a surface's own colour is yet to dim it.
        past_white_(options.combine == Combine::multiply ? 0.6F : 0.1F) {}

  bool is_curved() const { return is_curved_; }

  /// The value to keep for some light. The tone curve leaves the lower half of the range alone, and
  /// presses all the rest into the upper half without changing its hue.
  Vec4 toned(const Vec4& light) const {
    const float peak = light.maxCoeff();
    return has_tone_curve_ && peak > 0.5F ? Vec4(light * ((1 - 0.25F / peak) / peak)) : light;
  }

  /// Near enough to the sRGB curve, at the cost of one square root.
  Vec4 shown(const Vec4& value) const {
    if (!is_curved_) return value;
    const Eigen::Array4f root = root_of(value);
    const Eigen::Array4f in_range = root.min(1);
    return (1.138F - 0.138F * in_range) * in_range + past_white_ * (root - in_range);
  }
  Vec4 slope(const Vec4& value) const {
    if (!is_curved_) return Vec4::Ones();
    const Eigen::Array4f root = root_of(value);
    // 0 up to white and 1 beyond it, with a short ramp that keeps iterations from swinging.
    const Eigen::Array4f beyond = (8 * (root - 1)).max(0).min(1);
    return gain_ / 2 * (1.138F - 0.276F * root.min(1) + beyond * (past_white_ - 0.862F)) / root;
  }

  /// The weight that makes a sample pull on a least-squares fit as hard as its shown error does.
  /// All channels share it, so that edges get no coloured fringes. Samples that miss by little all
  /// get the same, or else noise would darken the fit.
  float weight(const Vec4& fitted, const Vec4& sample) const {
    if (!is_curved_) return 1;
    const Vec4 slopes = slope(fitted);
    const float little = std::max(fitted.maxCoeff() - black_, 1e-3F / std::abs(gain_)) / 2;
    const float size = (sample - fitted).cwiseAbs().maxCoeff();
    float steepness = 0;
    if (size <= 1.01F * little) {
      const Vec4 hue = (fitted.array() - black_).max(1e-3F * little) / little;
      steepness = slopes.cwiseProduct(hue).squaredNorm() / hue.squaredNorm();
    } else {
      const Vec4 miss = (sample - fitted) * (1 - little / size);
      steepness = (shown(fitted + miss) - shown(fitted)).cwiseProduct(slopes).dot(miss) /
                  miss.squaredNorm();
    }
    // Black is steeper still, but would then pull the dim side of a terminator down with it.
    constexpr float steepest = 4;
    return std::clamp(steepness / (gain_ * gain_), 1e-9F, steepest);
  }

  /// How much shows of a noise in some light's largest channel, which the others follow.
  float noise_shown(const Vec4& light, float noise) const {
    if (!is_curved_ || noise == 0) return noise;
    const float peak = light.maxCoeff();
    const Vec4 more = peak > 0 ? Vec4(light + light * (noise / peak)) : Vec4::Constant(noise);
    return (shown(toned(more)) - shown(toned(light))).cwiseAbs().maxCoeff();
  }

 private:
  /// The offset gives black the slope that it has in sRGB.
  Eigen::Array4f root_of(const Vec4& value) const {
    // Eigen's own square root starts from an estimate, in which makers of processors differ.
    const Eigen::Array4f lifted = ((value.array() - black_) * gain_).max(0) + 0.002F;
    return lifted.unaryExpr([](float each) { return std::sqrt(each); });
  }

  bool is_curved_ = false;
  bool has_tone_curve_ = false;
  float black_ = 0;
  float gain_ = 1;
  float past_white_ = 0;
};

}  // namespace kiln::impl
