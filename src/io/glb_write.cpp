#include <algorithm>
#include <atomic>

#include <kiln/snapshot/compile.hpp>

#include "base/fail.hpp"
#include "base/geometry.hpp"
#include "base/parallel.hpp"
#include "cards/state.hpp"
#include "io/export.hpp"
#include "io/formats.hpp"
#include "io/glb_document.hpp"
#include "io/glb_materials.hpp"
#include "snapshot/packed.hpp"
#include "snapshot/stream_values.hpp"

namespace kiln::impl {
namespace {

using Json = GlbDocument::Json;
using Target = GlbDocument::Target;

constexpr int gltf_unsigned_short = 5123;
constexpr int gltf_unsigned_int = 5125;
constexpr int gltf_float = 5126;
constexpr int gltf_lines = 1;
constexpr int gltf_triangles = 4;

class GlbMeshWriter {
 public:
  GlbMeshWriter(GlbDocument& document, Export& job, const Snapshot& snapshot)
      : document_(document), job_(job), snapshot_(snapshot) {}

  /// Returns the mesh's index.
  std::size_t write() {
    add_positions();
    add_normals();
    add_uvs();
    add_colours();
    GlbMaterials materials(document_, job_, attributes_.contains("TEXCOORD_0"), has_alpha_);
    add_shapes(Packed::of(snapshot_).triangles, gltf_triangles, materials);
    add_shapes(Packed::of(snapshot_).lines, gltf_lines, materials);
    if (has_inexact_blend_)
      job_.warn(
          "glTF has only plain alpha blending, with no cutoff; other blends are written as that");
    return document_.add("meshes", {{"primitives", std::move(primitives_)}});
  }

 private:
  Json accessor(std::size_t view, int components) const {
    return {{"bufferView", view},
            {"componentType", gltf_float},
            {"count", snapshot_.vertex_count()},
            {"type", fmt::format("VEC{}", components)}};
  }

  template <class Value>
  void add_attribute(const char* semantic, Array<Value> values) {
    if (values.empty()) return;
    const std::size_t view = document_.add_view(std::move(values), Target::vertices);
    attributes_[semantic] = document_.add("accessors", accessor(view, Value::SizeAtCompileTime));
  }

  void add_positions() {
    Json json =
        accessor(document_.add_view(std::as_bytes(snapshot_.positions()), Target::vertices), 3);
    const Box3& bounds = snapshot_.bounds();
    json["min"] = {bounds.min().x(), bounds.min().y(), bounds.min().z()};
    json["max"] = {bounds.max().x(), bounds.max().y(), bounds.max().z()};
    attributes_["POSITION"] = document_.add("accessors", std::move(json));
  }

  void add_normals() {
    Array<Vec3> normals = stream_values<3>(snapshot_.find_stream("N"));
    std::atomic<std::size_t> zeros = 0;
    parallel_for(normals.size(), [&](std::uint32_t i) {
      if (std::abs(normals[i].squaredNorm() - 1) < 1e-5F) return;
      if (normals[i].isZero(0)) ++zeros;
      normals[i] = unit_or(normals[i], Vec3::UnitY());
    });
    if (zeros > 0)
      job_.warn(fmt::format("{} normals of no length are written as +Y", zeros.load()));
    add_attribute("NORMAL", std::move(normals));
  }

  void add_uvs() {
    const Stream* stream = snapshot_.find_stream("uv");
    if (stream && stream->info.type.size > 2) job_.warn("only two components of 'uv' are written");
    Array<Vec2> uvs = stream_values<2>(stream);
    parallel_for(uvs.size(), [&](std::uint32_t i) { uvs[i].y() = 1 - uvs[i].y(); });
    add_attribute("TEXCOORD_0", std::move(uvs));
  }

  template <class Colour>
  void add_clamped(Array<Colour> colours) {
    std::atomic<bool> clamped = false;
    parallel_for(colours.size(), [&](std::uint32_t i) {
      const Colour bounded = colours[i].cwiseMax(0).cwiseMin(1);
      if (bounded != colours[i]) clamped = true;
      colours[i] = bounded;
    });
    if (clamped) job_.warn("colours outside 0 to 1 were clamped");
    add_attribute("COLOR_0", std::move(colours));
  }

  void add_colours() {
    const Stream* stream = snapshot_.find_stream("Cd");
    const auto alphas = stream_values<1>(snapshot_.find_stream("Alpha"));
    Array<Vec4> colours = stream_values<4>(stream);
    if (colours.empty()) {
      Array<Vec3> opaque = stream_values<3>(stream);
      if (alphas.empty()) return add_clamped(std::move(opaque));
      colours.assign(alphas.size(), Vec4::Ones());
      for (std::size_t i = 0; i < opaque.size(); ++i) colours[i].head<3>() = opaque[i];
    }
    for (std::size_t i = 0; i < alphas.size(); ++i) colours[i].w() *= alphas[i].x();
    has_alpha_ = std::ranges::any_of(colours, [](const Vec4& colour) { return colour.w() < 1; });
    add_clamped(std::move(colours));
  }

  void add_shapes(const PackedShapes& shapes, int mode, GlbMaterials& materials) {
    const Settings& settings = Packed::of(snapshot_).settings;
    const std::size_t arity = mode == gltf_lines ? 2 : 3;
    for (const DrawRange& range : shapes.ranges) {
      const auto indices = std::span(shapes.indices).subspan(range.first_index, range.index_count);
      if (!settings.has(Setting::blend) && !settings.has(Setting::alpha_cutoff)) {
        add_primitive(indices, mode, materials.index_of(range.material, {}));
        continue;
      }
      std::map<AlphaMode, Array<std::uint32_t>> parts;
      for (std::size_t i = 0; i < indices.size(); i += arity) {
        const RenderState state =
            render_state_of(settings, shapes.primitives[(range.first_index + i) / arity]);
        const bool blends = state.blend != Blend::off;
        has_inexact_blend_ |= blends && (state.blend != Blend::alpha || state.alpha_cutoff > 0);
        auto& part = parts[{settings.has(Setting::blend) ? std::optional(blends) : std::nullopt,
                            blends ? 0 : state.alpha_cutoff}];
        part.insert(part.end(), &indices[i], &indices[i] + arity);
      }
      for (auto& [alpha_mode, part] : parts)
        add_primitive(std::move(part), mode, materials.index_of(range.material, alpha_mode));
    }
  }

  /// The indices are a span of the Snapshot, or an Array for the document to keep.
  template <class Indices>
  void add_primitive(Indices indices, int mode, std::size_t material) {
    const bool is_short = snapshot_.vertex_count() <= 0xFFFF;  // The index 0xFFFF is reserved.
    Json json{{"componentType", is_short ? gltf_unsigned_short : gltf_unsigned_int},
              {"count", indices.size()},
              {"type", "SCALAR"}};
    if (is_short) {
      json["bufferView"] =
          document_.add_view(Array<std::uint16_t>(indices.begin(), indices.end()), Target::indices);
    } else if constexpr (std::ranges::borrowed_range<Indices>) {
      json["bufferView"] = document_.add_view(std::as_bytes(indices), Target::indices);
    } else {
      json["bufferView"] = document_.add_view(std::move(indices), Target::indices);
    }
    primitives_.push_back({{"attributes", attributes_},
                           {"indices", document_.add("accessors", std::move(json))},
                           {"material", material},
                           {"mode", mode}});
  }

  GlbDocument& document_;
  Export& job_;
  const Snapshot& snapshot_;
  Json attributes_;
  Json primitives_;
  bool has_alpha_ = false;
  bool has_inexact_blend_ = false;
};

}  // namespace

SaveResult write_glb(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options) {
  Export job(detail, path);
  OutputFile file(path);
  std::vector<std::string> names;
  for (const auto& [name, size] :
       {std::pair("P", 3), {"N", 3}, {"uv", 2}, {"Cd", 3}, {"Alpha", 1}}) {
    if (job.take_reals(name, size)) names.emplace_back(name);
  }
  job.take_per_primitive("material", type_of<std::string>);
  job.take_per_primitive("blend", type_of<std::string>);
  job.take_per_primitive("alpha_cutoff", type_of<float>);
  const Snapshot snapshot = compile(detail, {.attributes = names});

  std::size_t unused = 0;
  const Adjacency& adjacency = job.store().adjacency();
  job.store().points.for_each(
      [&](std::uint32_t point) { unused += adjacency.first(point) == no_slot; });
  if (unused > 0) job.warn(fmt::format("points that no primitive uses are left out: {}", unused));

  GlbDocument document;
  Json scene = Json::object();
  if (snapshot.vertex_count() > 0) {
    const std::size_t mesh = GlbMeshWriter(document, job, snapshot).write();
    scene["nodes"] = {document.add("nodes", {{"mesh", mesh}})};
  }
  document.root()["scene"] = document.add("scenes", std::move(scene));
  document.write(file, options.progress);
  file.commit();
  return job.finish("GLB");
}

}  // namespace kiln::impl
