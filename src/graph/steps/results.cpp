#include "graph/steps/results.hpp"

#include "geo/attributes/attribute.hpp"

namespace kiln::impl {
namespace {

StepResult count_result(const char* name, const char* help, std::size_t count) {
  return {name, help, static_cast<double>(count)};
}

}  // namespace

StepResults results_of(std::size_t result) {
  return {count_result("count", "How many it found or made", result)};
}

StepResults results_of(const SlotMap& /*result*/) {
  return {};
}

StepResults results_of(const Made& result) {
  return {{"points", "The new points", Elements(result.points)},
          {"primitives", "The new primitives", Elements(result.primitives)}};
}

StepResults results_of(const ExtrudeResult& result) {
  return {{"front", "The faces that moved", Elements(result.front)},
          {"sides", "The faces that join them to the rest", Elements(result.sides)}};
}

StepResults results_of(const FuseResult& result) {
  return {count_result("removed", "How many points went", result.removed_points)};
}

StepResults results_of(const Counts& result) {
  return {count_result("points", "How many points went", result.points),
          count_result("vertices", "How many vertices went", result.vertices),
          count_result("primitives", "How many primitives went", result.primitives)};
}

StepResults results_of(const NormalsResult& result) {
  return {{"domain", "Where N is now", std::string(name_of(result.domain))}};
}

StepResults results_of(const SimplifyResult& result) {
  return {count_result("wanted", "The triangles that the ratio asks for", result.wanted),
          count_result("triangles", "Those that are left", result.triangles),
          {"error", "How far the surface moved, as a share of its size", result.error}};
}

StepResults results_of(const std::vector<SimplifyResult>& result) {
  std::vector<double> triangles;
  std::vector<double> errors;
  for (const SimplifyResult& level : result) {
    triangles.push_back(static_cast<double>(level.triangles));
    errors.push_back(level.error);
  }
  return {{"triangles", "The count in each added level", triangles},
          {"errors", "How far each moved the surface, as a share of its size", errors}};
}

StepResults results_of(const UvResult& result) {
  return {count_result("charts", "How many charts there are", result.charts),
          count_result("pages", "How many squares they lie on", result.pages),
          {"covered", "The area that they cover, in squares",
           result.coverage * static_cast<double>(result.pages)}};
}

StepResults results_of(const TextureResult& result) {
  return {count_result("images", "How many images were baked", result.images)};
}

StepResults results_of(const BakeResult& result) {
  std::vector<double> range;
  if (result.range) range = {result.range->x(), result.range->y()};
  return {{"domain", "Where the attribute is now", std::string(name_of(result.domain))},
          {"range", "The results that became 0 and 1, if they were fitted so", range},
          count_result("added", "How many triangles refining added", result.added_triangles),
          results_of(result.texture)[0]};
}

StepResults results_of(const PaintResult& result) {
  Elements hit;
  if (result.hit) hit.add(result.hit->primitive.slot);
  return {{"hit", "The primitive that the ray hit, if any", hit},
          count_result("painted", "How many elements were painted", result.painted)};
}

StepResults results_of(const TransferResult& result) {
  return {count_result("missed", "How many elements found nothing", result.missed)};
}

StepResults results_of(const ProjectResult& result) {
  return {{"missed", "The points that found no surface", Elements(result.missed)}};
}

StepResults results_of(const SortCardsResult& result) {
  return {count_result("split", "How many cards are now in pieces", result.split),
          {"conflicts", "The cards that are drawn wrongly somewhere", Elements(result.conflicts)}};
}

}  // namespace kiln::impl
