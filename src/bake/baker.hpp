#pragma once

#include <memory>

#include "bake/fit.hpp"
#include "bake/range_finder.hpp"
#include "bake/subject.hpp"

namespace kiln::impl {

/// Turns the samples of one Detail's own primitives into an attribute: first `fit`, and then
/// `write`.
class Baker {
 public:
  /// Throws `type_mismatch` if the attribute cannot hold the result.
  Baker(Detail& detail, const Bake& bake, const BakeOptions& options);

  /// Throws the same.
  static void check_target(const Detail& detail, const Bake& bake, const BakeOptions& options);

  /// Fits, and refines. The Subject is of this Detail, or of one that it is a copy of. With no
  /// samples, it bakes at points. Each place that needs rays of its own gets `rays`.
  void fit(std::shared_ptr<Subject> subject, std::optional<Samples> samples, std::size_t rays,
           const Progress& progress);
  /// By render vertex; some may be missing.
  std::span<const Vec4> values() const { return values_; }
  Bounds bounds() const { return target_.is_colour() ? Bounds::unit : Bounds::none; }
  /// `range` has the values that become 0 and 1.
  void write(const std::optional<Vec2>& range);

  BakeResult result;

 private:
  void reopen(Selected primitives, const Progress& progress);
  void refine(const Samples& samples, const FitTerms& terms, const Progress& progress);
  void trace_points(std::size_t rays, const Progress& progress);

  Detail& detail_;
  Store& store_;
  Target target_;
  std::shared_ptr<Subject> subject_;
  Array<Vec4> values_;
};

}  // namespace kiln::impl
