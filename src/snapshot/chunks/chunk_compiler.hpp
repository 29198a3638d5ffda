#pragma once

#include <span>
#include <vector>

#include <kiln/snapshot/compile.hpp>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Compiles some of a Store's primitives by themselves, with the handles that they have in it. Any
/// number of threads may use it, until the Store changes.
class ChunkCompiler {
 public:
  /// Throws `not_found`.
  ChunkCompiler(const Store& store, const CompileOptions& options);

  /// All that a compile reads: streams, materials and settings.
  const std::vector<const Attribute*>& attributes() const { return attributes_; }

  Snapshot compile(std::span<const std::uint32_t> primitives) const;
  /// The same, for a caller that has more to add.
  std::shared_ptr<Packed> pack(std::span<const std::uint32_t> primitives) const;

 private:
  const Store& store_;
  CompileOptions options_;
  std::vector<const Attribute*> attributes_;
};

}  // namespace kiln::impl
