#pragma once

#include <vector>

#include <kiln/snapshot/compile.hpp>

#include "snapshot/index_builder.hpp"
#include "snapshot/marks.hpp"
#include "snapshot/packed.hpp"
#include "snapshot/weld.hpp"

namespace kiln::impl {

/// Lists the attributes that get streams, `P` first. Throws `not_found`.
void list_compiled_attributes(const Store& store, const CompileOptions& options,
                              std::vector<const Attribute*>& chosen);

/// The stages of a compile into one set of buffers. Each redoes only what has changed since it last
/// ran on them.
class CompileStages {
 public:
  void run(const Store& store, const CompileOptions& options, Packed& packed);

  /// What the last run rewrote: triangles, then segments, then the render vertices of each stream.
  std::vector<Marks>& marks() { return marks_; }
  static constexpr std::size_t first_stream = 2;
  /// Whether it may have changed counts, draw ranges or the list of streams.
  bool has_reshaped() const { return has_reshaped_; }

 private:
  /// Remembers the columns that a stage last ran on.
  class Inputs {
   public:
    void begin() { columns_.clear(); }
    void add(const Column& column) { columns_.push_back(&column); }
    void add_topology(const Store& store);
    /// Whether the columns added since `begin` differ from last time, in identity or in content.
    bool changed();

   private:
    std::vector<const Column*> columns_;
    std::vector<Version> versions_;
  };

  void choose_attributes(const Store& store, const CompileOptions& options, Packed& packed);
  void mark_suspects(const Store& store, std::size_t stream);
  bool weld_holds(const Store& store);
  void weld(const Store& store, Packed& packed);
  bool update_layout(const Store& store, Packed& packed);
  void update_stream(const Store& store, std::size_t stream, bool is_new, Packed& packed);
  void update_bounds(Packed& packed);

  std::vector<const Attribute*> attributes_;
  std::vector<Version> versions_;
  std::vector<Marks> marks_;
  bool has_reshaped_ = true;
  Inputs topology_;
  Inputs layout_inputs_;
  Weld weld_;
  IndexBuilder indices_;
  std::vector<Box3> chunk_bounds_;
  std::vector<std::uint32_t> moved_chunks_;
};

}  // namespace kiln::impl
