#pragma once

#include <set>
#include <string>
#include <vector>

#include <kiln/graph/step.hpp>

#include "geo/store/store.hpp"
#include "python/boundary.hpp"

namespace kiln::python {

/// Some elements by their numbers, with the means to tell that those have changed.
struct Chosen {
  Chosen(const Detail& detail, Elements chosen);

  /// Closing holes gives every element a new generation, so the first speaks for all.
  bool is_in(const Detail& detail) const;

  Elements elements;
  std::uint32_t generation = 0;
};

/// A Detail, as Python may use it: from any thread, and with NumPy looking at its memory.
///
/// A read-only view shares a column as a copy of the Detail would, so it stays as it was. A view
/// for editing has a column of its own, which the Detail uses only until the edit ends. The changed
/// rows then go into the first column, and whatever still holds the view can reach nothing.
class Mesh {
 public:
  Mesh() = default;
  explicit Mesh(Detail detail) : detail_(std::move(detail)) {}

  // Each of these raises `BusyError` during a call on another thread.

  const Detail& read() const;
  /// For changes to values and tables.
  Detail& write();
  /// For changes that may move or replace columns, so not during an edit.
  Detail& reshape();
  /// Lends it to a call that lets go of the GIL.
  void change(const std::function<void(Detail&)>& work);

  View view(Domain domain, const impl::Column& column, std::size_t components,
            nb::dlpack::dtype type);

  /// Sets every row of an attribute that exists.
  void assign(Domain domain, const std::string& name, const std::byte* rows);
  WritableView begin_edit(Domain domain, const std::string& name);
  void end_edit(Domain domain, const std::string& name, bool keeps);
  void expect_not_edited(Domain domain, const std::string& name) const;

  /// Closes the holes that a step has left, unless they are to be kept.
  void settle(StepCall& call);

  /// It shares the arrays, and Elements chosen so far are good for both.
  Mesh copy() const;
  void trade_with(Mesh& other);
  bool is_related_to(const Mesh& other) const { return family_ == other.family_; }

  bool keeps_holes = false;
  bool is_prototype = false;  ///< It shows one, and a change to it would reach nothing.

 private:
  struct OpenEdit {
    Domain domain;
    std::string name;
    impl::Column before;
  };

  void write_changed_rows(impl::Table& table, impl::Attribute& attribute, const std::byte* rows);
  void keep_up();

  Detail detail_;
  std::shared_ptr<const char> family_ = std::make_shared<char>();  // Only its address counts.
  bool is_busy_ = false;
  std::vector<OpenEdit> edits_;
  // What has been written, for the upkeep that follows the last edit that is open.
  impl::SlotSet moved_;
  std::set<std::string, std::less<>> written_;
  impl::Version settled_;  // Of the primitives' runs, when they were last in order.
};

void bind_tables(nb::class_<Mesh>& mesh);

}  // namespace kiln::python
