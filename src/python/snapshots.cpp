// Snapshots as arrays, and the order of their cards.

#include <kiln/cards/sorter.hpp>
#include <kiln/snapshot/compile.hpp>

#include "python/steps.hpp"
#include "snapshot/packed.hpp"

namespace kiln::python {
namespace {

using impl::Packed;

Snapshot compile_mesh(const Mesh& mesh, std::optional<std::vector<std::string>> attributes) {
  const Mesh copy = mesh.copy();  // Other threads may go on changing the first.
  const Detail& detail = copy.read();
  Snapshot snapshot;
  without_gil({}, [&](const Progress& /*progress*/) {
    snapshot = compile(detail, {.attributes = std::move(attributes)});
  });
  return snapshot;
}

/// Shows 32-bit numbers of a Snapshot's own, or handles, which are two each.
template <class T>
View numbers_in(const Snapshot& snapshot, std::span<const T> values, std::size_t columns) {
  return view_of(values.data(), values.size_bytes() / (4 * columns), columns,
                 nb::dtype<std::uint32_t>(), keep(snapshot));
}

/// Its name, its values, and for text the list in which those are places.
using StreamParts = std::tuple<std::string, View, std::optional<std::vector<std::string>>>;

StreamParts parts_of(const Stream& stream, const std::byte* bytes, const nb::capsule& owner) {
  const ValueType type = stream.info.type;
  const std::size_t rows = stream.bytes.size() / (type.size * impl::component_bytes(type.storage));
  std::optional<std::vector<std::string>> texts;
  if (type.storage == Storage::string) texts.emplace(stream.strings.begin(), stream.strings.end());
  return {stream.info.name, view_of(bytes, rows, type.size, dtype_of(type.storage), owner), texts};
}

std::vector<StreamParts> streams_of(const Snapshot& snapshot) {
  std::vector<StreamParts> streams;
  for (const Stream& stream : snapshot.streams())
    streams.push_back(parts_of(stream, stream.bytes.data(), keep(snapshot)));
  return streams;
}

using Run = std::tuple<std::string, std::size_t, std::size_t>;

std::vector<Run> ranges_of(const Snapshot& snapshot) {
  std::vector<Run> ranges;
  for (const DrawRange& range : snapshot.ranges())
    ranges.emplace_back(range.material, range.first_index / 3, range.index_count / 3);
  return ranges;
}

std::tuple<WritableView, WritableView, WritableView> placements_of(const Snapshot& snapshot) {
  std::vector<std::uint32_t> parts;
  std::vector<std::array<float, 16>> transforms;
  std::vector<Vec3> tints;
  for (const Placement& placement : snapshot.placements()) {
    parts.push_back(placement.part);
    transforms.push_back(rows_of(placement.transform));
    tints.push_back(placement.tint);
  }
  return {array_of<std::uint32_t>(std::move(parts)), array_of<float>(std::move(transforms)),
          array_of<float>(std::move(tints))};
}

template <Domain D>
std::vector<std::uint32_t> slots_of(std::span<const Id<D>> ids) {
  std::vector<std::uint32_t> slots(ids.size());
  std::ranges::transform(ids, slots.begin(), &Id<D>::slot);
  return slots;
}

struct OpenSorter {
  CardSorter sorter;
  bool is_busy = false;
};

/// Triangles, cards, runs, added streams and conflicts: copies, which outlast the next sort.
using SortedParts = std::tuple<WritableView, WritableView, std::vector<Run>,
                               std::vector<StreamParts>, WritableView>;

SortedParts copy_of(const DrawList& list) {
  std::vector<std::uint32_t> cards;
  for (const DrawnCard& card : list.cards)
    cards.insert(cards.end(), card.index_count / 3, card.primitive.slot);
  std::vector<Run> runs;
  for (const DrawRun& run : list.runs)
    runs.emplace_back(run.material, run.first_index / 3, run.index_count / 3);
  std::vector<StreamParts> added;
  for (const Stream& stream : list.added_streams) {
    impl::Array<std::byte> bytes(stream.bytes.begin(), stream.bytes.end());
    const std::byte* data = bytes.data();
    added.push_back(parts_of(stream, data, keep(std::move(bytes))));
  }
  return {array_of<std::uint32_t>(std::vector(list.indices.begin(), list.indices.end())),
          array_of<std::uint32_t>(std::move(cards)), std::move(runs), std::move(added),
          array_of<std::uint32_t>(slots_of(list.conflicts))};
}

SortedParts sort(OpenSorter& own, const Snapshot& snapshot, const Given& given, bool splits,
                 bool by_queue, const Callback& callback) {
  const Registry steps;
  const Arguments arguments = arguments_of(steps.at("sort-cards"), given);
  arguments.check();
  auto options = impl::options_from<SortCardsOptions>(arguments);
  options.split = splits;
  const Claim claim(own.is_busy);
  DrawList list;
  without_gil(callback, [&](const Progress& progress) {
    options.progress = progress;
    list = by_queue ? own.sorter.draw_list(snapshot, options) : own.sorter.sort(snapshot, options);
  });
  return copy_of(list);
}

}  // namespace

void bind_snapshots(nb::module_& module) {
  using Own = const Snapshot&;
  nb::class_<Snapshot> type(module, "Snapshot");
  type.def_static("compile", compile_mesh, nb::arg(), nb::arg().none());
  type.def("streams", streams_of);
  type.def("ranges", ranges_of);
  type.def("triangles", [](Own own) { return numbers_in(own, own.indices(), 3); });
  type.def("lines", [](Own own) { return numbers_in(own, own.line_indices(), 2); });
  type.def("primitives", [](Own own) {
    return numbers_in(own, std::span(Packed::of(own).triangles.primitives), 1);
  });
  type.def("points", [](Own own) { return numbers_in(own, std::span(Packed::of(own).points), 2); });
  type.def("vertices",
           [](Own own) { return numbers_in(own, std::span(Packed::of(own).vertices), 2); });
  type.def("bounds", [](Own own) -> std::optional<std::pair<Triple, Triple>> {
    if (own.bounds().isEmpty()) return std::nullopt;
    return std::pair(triple_of(own.bounds().min()), triple_of(own.bounds().max()));
  });
  type.def("parts", [](Own own) { return std::vector(own.parts().begin(), own.parts().end()); });
  type.def("placements", placements_of);
  type.def("path_of", [](Own own, std::size_t placement) {
    return slots_of<Domain::point>(own.path_of(placement));
  });

  nb::class_<OpenSorter>(module, "CardSorter")
      .def(nb::init<>())
      .def("sort", sort, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace kiln::python
