#pragma once

// What operators return, as the results of their steps.

#include <kiln/bake/paint.hpp>
#include <kiln/bake/transfer.hpp>
#include <kiln/cards/sorter.hpp>
#include <kiln/graph/step.hpp>
#include <kiln/ops/game.hpp>
#include <kiln/ops/model.hpp>
#include <kiln/ops/normals.hpp>
#include <kiln/ops/tidy.hpp>
#include <kiln/uv/uv.hpp>

namespace kiln::impl {

StepResults results_of(std::size_t result);
/// A step's elements are renumbered anyway, so the map is left out.
StepResults results_of(const SlotMap& result);
StepResults results_of(const Made& result);
StepResults results_of(const ExtrudeResult& result);
StepResults results_of(const FuseResult& result);
StepResults results_of(const Counts& result);
StepResults results_of(const NormalsResult& result);
StepResults results_of(const SimplifyResult& result);
StepResults results_of(const std::vector<SimplifyResult>& result);
StepResults results_of(const UvResult& result);
StepResults results_of(const TextureResult& result);
StepResults results_of(const BakeResult& result);
StepResults results_of(const PaintResult& result);
StepResults results_of(const TransferResult& result);
StepResults results_of(const ProjectResult& result);
StepResults results_of(const SortCardsResult& result);

/// For a struct that lists its own.
template <class Result>
auto results_of(const Result& result) -> decltype(result.results()) {
  return result.results();
}

}  // namespace kiln::impl
