#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <kiln/base/colour.hpp>

#include "base/parallel.hpp"
#include "geo/attributes/promote.hpp"
#include "io/export.hpp"
#include "io/file.hpp"
#include "io/formats.hpp"
#include "io/images/texture_files.hpp"
#include "io/obj/mtl.hpp"
#include "io/obj/obj_headings.hpp"
#include "io/obj/obj_text.hpp"
#include "snapshot/stream_values.hpp"
#include "snapshot/weld.hpp"

namespace kiln::impl {
namespace {

using Text = fmt::memory_buffer;

template <int Size>
Eigen::Matrix<float, Size, 1> value_at(const Attribute& attribute, std::uint32_t row) {
  return reals_of<Size>(attribute.values.row(row), attribute.info.type.storage);
}

/// Each as the shortest text that reads back as the same float.
template <class Values>
void put_numbers(Text& text, const Values& values) {
  for (const float value : values) fmt::format_to(fmt::appender(text), FMT_COMPILE(" {}"), value);
}

/// OBJ has colours only on points, so an attribute from another domain is averaged there.
std::optional<Attribute> take_on_points(Export& job, std::string_view name, int size) {
  const Attribute* attribute = job.take_reals(name, size);
  if (!attribute) return std::nullopt;
  if (attribute->info.domain == Domain::point) return *attribute;
  const Store& store = job.store();
  Attribute mean = promoted(store, *attribute, Domain::point);
  std::atomic<bool> differs = false;
  store.vertices.parallel_for_each([&](std::uint32_t vertex) {
    if (std::memcmp(attribute->values.row(store.row_of(vertex, attribute->info.domain)),
                    mean.values.row(store.vertex_points[vertex]), mean.values.stride()) != 0) {
      differs = true;
    }
  });
  if (differs) {
    job.warn(
        fmt::format("OBJ has one '{}' for each point, so corners that differ were averaged", name));
  }
  return mean;
}

/// Readers would take such colours for bytes.
bool exceeds_one(const Table& table, const Attribute& colours) {
  bool found = false;
  table.for_each([&](std::uint32_t point) {
    found |= value_at<3>(colours, point).maxCoeff() > 1 + colour_slack;
  });
  return found;
}

class ObjWriter {
 public:
  ObjWriter(Export& job, OutputFile& file, const Progress& progress)
      : store_(job.store()),
        file_(file),
        colours_(take_on_points(job, standard::colour, 3)),
        alphas_(colours_ ? take_on_points(job, standard::alpha, 1) : std::nullopt),
        weights_(colours_ ? std::nullopt : take_on_points(job, standard::weight, 1)),
        normals_(job.take_reals(standard::normal, 3)),
        uvs_(job.take_reals(standard::uv, 2)),
        uv_depths_(uvs_ && uvs_->info.type.size == 2 ? job.take_reals("uv_w", 1) : nullptr),
        meter_(progress, std::size_t{store_.points.slots} * (1 + !!normals_ + !!uvs_) +
                             store_.primitives.slots) {
    job.take_reals(standard::position, 3);
    if (colours_ && exceeds_one(store_.points, *colours_)) job.warn("colours above 1 were clamped");
    if (normals_ && !normals_follow_points() && store_.polylines > 0)
      job.warn("'N' is left out on polylines");
    point_numbers_.resize(store_.points.slots);
    std::uint32_t number = 0;
    store_.points.for_each([&](std::uint32_t point) { point_numbers_[point] = ++number; });
  }

  bool has_masks() const { return colours_ && colours_->info.role != Role::colour; }

  void write(const ObjHeadings& headings) {
    write_table(store_.points, [&](Text& text, std::uint32_t point) { put_point(text, point); });
    if (uvs_) write_uvs();
    if (normals_) write_normals();
    write_table(store_.primitives, [&](Text& text, std::uint32_t primitive) {
      const auto heading = std::ranges::lower_bound(headings.before, primitive, {},
                                                    [](const auto& each) { return each.first; });
      if (heading != headings.before.end() && heading->first == primitive)
        text.append(heading->second);
      put_primitive(text, store_.corners[primitive]);
    });
    meter_.finish();
  }

 private:
  /// Formats chunks in parallel, a few at a time so that the whole text is never in memory.
  void write_chunks(std::size_t count,
                    const std::function<void(Text&, std::uint32_t, std::uint32_t)>& put) {
    std::vector<Text> texts(4 * thread_count());
    const std::size_t round = texts.size() * default_grain;
    for (std::size_t first = 0; first < count; first += round) {
      const std::size_t size = std::min(round, count - first);
      const auto offset = static_cast<std::uint32_t>(first);
      parallel_chunks(size, default_grain, [&](std::uint32_t begin, std::uint32_t end) {
        put(texts[begin / default_grain], offset + begin, offset + end);
      });
      for (Text& text : texts) {
        file_.write(std::string_view(text.data(), text.size()));
        text.clear();
      }
      meter_.advance(size);
    }
  }

  template <class Put>
  void write_table(const Table& table, const Put& put) {
    write_chunks(table.slots, [&](Text& text, std::uint32_t begin, std::uint32_t end) {
      table.for_each(begin, end, [&](std::uint32_t slot) { put(text, slot); });
    });
  }

  template <class Put>
  void write_welded(const Weld& weld, const Put& put) {
    write_chunks(weld.size(), [&](Text& text, std::uint32_t begin, std::uint32_t end) {
      for (const std::uint32_t vertex : weld.vertices().subspan(begin, end - begin))
        put(text, vertex);
    });
  }

  template <int Size>
  auto seen_from(std::uint32_t vertex, const Attribute& attribute) const {
    return value_at<Size>(attribute, store_.row_of(vertex, attribute.info.domain));
  }

  void put_point(Text& text, std::uint32_t point) const {
    text.push_back('v');
    put_numbers(text, store_.positions()[point]);
    if (weights_) put_numbers(text, value_at<1>(*weights_, point));
    if (colours_) {
      const Vec3 colour = value_at<3>(*colours_, point).cwiseMin(1);
      put_numbers(text, has_masks() ? colour : Vec3(colour.unaryExpr(&linear_to_srgb)));
    }
    if (alphas_) {
      put_numbers(text, value_at<1>(*alphas_, point));
    } else if (colours_ && colours_->info.type.size > 3) {
      put_numbers(text, std::array{value_at<4>(*colours_, point).w()});
    }
    text.push_back('\n');
  }

  void write_uvs() {
    const std::array keys{uvs_, uv_depths_};
    uv_weld_.run(store_, std::span(keys).first(uv_depths_ ? 2 : 1));
    write_welded(uv_weld_, [&](Text& text, std::uint32_t vertex) {
      text.append(std::string_view("vt"));
      put_numbers(text, seen_from<2>(vertex, *uvs_));
      if (uvs_->info.type.size > 2) put_numbers(text, std::array{seen_from<3>(vertex, *uvs_).z()});
      if (uv_depths_) put_numbers(text, seen_from<1>(vertex, *uv_depths_));
      text.push_back('\n');
    });
  }

  bool normals_follow_points() const { return normals_->info.domain == Domain::point; }

  void write_normals() {
    const auto put = [](Text& text, const Vec3& normal) {
      text.append(std::string_view("vn"));
      put_numbers(text, normal);
      text.push_back('\n');
    };
    if (normals_follow_points()) {
      return write_table(store_.points, [&](Text& text, std::uint32_t point) {
        put(text, value_at<3>(*normals_, point));
      });
    }
    normal_weld_.run(store_, {&normals_, 1});
    write_welded(normal_weld_, [&](Text& text, std::uint32_t vertex) {
      put(text, seen_from<3>(vertex, *normals_));
    });
  }

  void put_primitive(Text& text, Corners run) const {
    const auto put_index = [&](std::uint32_t index) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), index);
    };
    const bool has_normals = normals_ && !run.open;
    text.push_back(run.open ? 'l' : 'f');
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      const std::uint32_t point = store_.vertex_points[vertex];
      text.push_back(' ');
      put_index(point_numbers_[point]);
      if (uvs_ || has_normals) text.push_back('/');
      if (uvs_) put_index(uv_weld_.render_vertex(vertex, point) + 1);
      if (!has_normals) continue;
      text.push_back('/');
      put_index(normals_follow_points() ? point_numbers_[point]
                                        : normal_weld_.render_vertex(vertex, point) + 1);
    }
    text.push_back('\n');
  }

  const Store& store_;
  OutputFile& file_;
  std::optional<Attribute> colours_;
  std::optional<Attribute> alphas_;
  std::optional<Attribute> weights_;
  const Attribute* normals_;
  const Attribute* uvs_;
  const Attribute* uv_depths_;
  Meter meter_;
  Array<std::uint32_t> point_numbers_;
  Weld uv_weld_;
  Weld normal_weld_;
};

}  // namespace

SaveResult write_obj(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options) {
  std::list<OutputFile> pictures;
  const Detail with_files = with_baked_files(detail, path, pictures);
  Export job(with_files, path);
  OutputFile file(path);
  ObjWriter writer(job, file, options.progress);
  file.write(fmt::format("{}\n", writer.has_masks() ? obj_mask_line : "# Kiln"));
  const ObjHeadings headings = make_obj_headings(job, folder_of(path));
  warn_of_mtl_losses(job);
  std::optional<OutputFile> library;
  if (!headings.library.empty()) {
    std::string name = writable_name(path.stem().string() + ".mtl", true);
    std::ranges::replace(name, '\\', '_');
    file.write(fmt::format("mtllib {}\n", name));
    library.emplace(path.parent_path() / name).write(headings.library);
  }
  writer.write(headings);

  // Both are complete before either replaces its old file.
  file.close();
  for (OutputFile& picture : pictures) picture.commit();
  if (library) library->commit();
  file.commit();
  return job.finish("OBJ");
}

}  // namespace kiln::impl
