#include "python/mesh.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln::python {

using impl::Attribute;
using impl::Column;
using impl::Store;
using impl::store_of;
using impl::Table;

namespace {

std::optional<std::uint32_t> generation_of_first(const Store& store, const Elements& elements) {
  if (elements.runs.empty()) return 0;
  const auto slot = static_cast<std::uint32_t>(elements.runs[0].first);
  if (!store.table(elements.domain).is_alive(slot)) return std::nullopt;
  if (elements.domain == Domain::point) return store.point_id(slot).generation;
  if (elements.domain == Domain::vertex) return store.vertex_id(slot).generation;
  return store.primitive_id(slot).generation;
}

/// A Store remembers which of its columns it may append to without looking. Before one of them is
/// shared it has to forget that, which setting the limits makes it do.
Column shared_column(Store& store, const Column& column) {
  store.set_limits(store.limits);
  return column;
}

}  // namespace

Chosen::Chosen(const Detail& detail, Elements chosen)
    : elements(std::move(chosen)),
      generation(generation_of_first(store_of(detail), elements).value_or(0)) {}

bool Chosen::is_in(const Detail& detail) const {
  return generation_of_first(store_of(detail), elements) == generation;
}

const Detail& Mesh::read() const {
  Claim::check(is_busy_);
  return detail_;
}

Detail& Mesh::write() {
  Claim::check(is_busy_);
  if (is_prototype)
    impl::fail(ErrorCode::invalid_argument,
               "a prototype never changes; change its duplicate(), and assign that in its place");
  return detail_;
}

Detail& Mesh::reshape() {
  if (!edits_.empty()) expect_not_edited(edits_[0].domain, edits_[0].name);
  return write();
}

Mesh Mesh::copy() const {
  Mesh other(read());
  other.family_ = family_;
  other.keeps_holes = keeps_holes;
  return other;
}

void Mesh::trade_with(Mesh& other) {
  std::swap(reshape(), other.reshape());
  std::swap(family_, other.family_);
}

void Mesh::change(const std::function<void(Detail&)>& work) {
  Detail& detail = reshape();
  const Claim claim(is_busy_);
  work(detail);
}

void Mesh::expect_not_edited(Domain domain, const std::string& name) const {
  for (const OpenEdit& edit : edits_) {
    if (edit.domain == domain && edit.name == name)
      refuse_as_busy(
          fmt::format("'{}' is being edited; leave that 'with' block first", impl::excerpt(name)));
  }
}

View Mesh::view(Domain domain, const Column& column, std::size_t components,
                nb::dlpack::dtype type) {
  Claim::check(is_busy_);
  Column kept = shared_column(store_of(detail_), column);
  const std::byte* rows = kept.row(0);
  return view_of(rows, detail_.slot_count(domain), components, type, keep(std::move(kept)));
}

/// Blocks that are the same are left alone, which keeps undo records and live updates small.
void Mesh::write_changed_rows(Table& table, Attribute& attribute, const std::byte* rows) {
  const std::size_t stride = attribute.values.stride();
  const auto differ = [&](std::size_t first, std::size_t count) {
    return std::memcmp(attribute.values.row(first), rows + first * stride, count * stride) != 0;
  };
  const bool notes_moves =
      attribute.info.name == impl::standard::position && needs_upkeep(store_of(detail_));
  for (std::uint32_t begin = 0; begin < table.slots; begin += Column::block_rows) {
    const auto end = std::min<std::uint32_t>(begin + Column::block_rows, table.slots);
    if (!differ(begin, end - begin)) continue;
    if (notes_moves) {
      table.for_each(begin, end, [&](std::uint32_t point) {
        if (differ(point, 1)) moved_.set(point, true);
      });
    }
    std::memcpy(table.edit(attribute, begin, end) + begin * stride, rows + begin * stride,
                (end - begin) * stride);
  }
  written_.insert(attribute.info.name);
}

void Mesh::keep_up() {
  if (!edits_.empty()) return;
  const auto written = std::exchange(written_, {});
  const impl::Selected moved(std::exchange(moved_, {}));
  if (moved.empty()) return;
  surface_changed(store_of(detail_), impl::Change::moved, moved,
                  [&](std::string_view name) { return written.contains(name); });
}

void Mesh::assign(Domain domain, const std::string& name, const std::byte* rows) {
  expect_not_edited(domain, name);
  Table& table = store_of(write()).table(domain);
  write_changed_rows(table, table.at(name), rows);
  keep_up();
}

WritableView Mesh::begin_edit(Domain domain, const std::string& name) {
  expect_not_edited(domain, name);
  Store& store = store_of(write());
  Table& table = store.table(domain);
  Attribute& attribute = table.at(name);
  const ValueType type = attribute.info.type;
  if (type.storage == Storage::string)
    impl::fail(ErrorCode::type_mismatch, "'{}' has no plain numbers to edit; assign to it instead",
               impl::excerpt(name));

  OpenEdit edit{domain, name, shared_column(store, attribute.values)};
  attribute.values.own(table.capacity, table.slots);
  std::shared_ptr<void> pin = attribute.values.pin();
  const void* rows = pin.get();
  auto view = view_of<WritableView>(rows, table.slots, type.size, dtype_of(type.storage),
                                    keep(std::move(pin)));
  edits_.push_back(std::move(edit));
  return view;
}

void Mesh::end_edit(Domain domain, const std::string& name, bool keeps) {
  const auto edit = std::ranges::find_if(
      edits_, [&](const OpenEdit& each) { return each.domain == domain && each.name == name; });
  KILN_ASSERT(edit != edits_.end());
  Table& table = store_of(detail_).table(domain);
  Attribute& attribute = table.at(name);
  const Column edited = std::exchange(attribute.values, std::move(edit->before));
  edits_.erase(edit);
  if (keeps) write_changed_rows(table, attribute, edited.row(0));
  keep_up();
}

void Mesh::settle(StepCall& call) {
  const Store& store = store_of(call.detail);
  if (keeps_holes || (call.detail.is_compact() && !store.corners.changed_since(settled_))) return;
  call.compact();
  settled_ = store_of(call.detail).corners.version();
}

}  // namespace kiln::python
