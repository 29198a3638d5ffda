#include <algorithm>

#include <kiln/snapshot/compile.hpp>

#include "base/fail.hpp"
#include "cards/render_state.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/edit/combine.hpp"
#include "io/formats.hpp"
#include "io/gltf/glb_materials.hpp"
#include "io/gltf/glb_vertices.hpp"
#include "snapshot/packed.hpp"

namespace kiln::impl {
namespace {

constexpr int gltf_points = 0;
constexpr int gltf_lines = 1;
constexpr int gltf_triangles = 4;

class GlbSceneWriter {
 public:
  using Json = GlbDocument::Json;

  GlbSceneWriter(GlbDocument& document, Export& job, const SaveOptions& options)
      : document_(document),
        job_(job),
        vertices_(document, job, options),
        materials_(document, job) {}

  void add_primitives(const Detail& detail, std::string_view name) {
    const Snapshot& snapshot =
        snapshots_.emplace_back(compile(detail, {.attributes = vertices_.names()}));
    if (snapshot.vertex_count() == 0) return;
    start_mesh(snapshot.streams());
    add_shapes(snapshot, Packed::of(snapshot).triangles, gltf_triangles);
    add_shapes(snapshot, Packed::of(snapshot).lines, gltf_lines);
    add_node(name);
  }

  /// Points that no primitive uses have only their own attributes, and so a mesh of their own.
  void add_bare_points() {
    const Store& store = job_.store();
    Array<std::uint32_t> bare;
    store.points.for_each([&](std::uint32_t point) {
      if (store.adjacency().first(point) == no_slot) bare.push_back(point);
    });
    if (bare.empty()) return;
    for (const Attribute& attribute : store.points.attributes) {
      const std::string& name = attribute.info.name;
      if (name != standard::position && (std::ranges::count(vertices_.names(), name) == 0 ||
                                         attribute.info.type != store.at(name).info.type ||
                                         first_not_finite(store.points, attribute) != no_slot))
        continue;
      job_.take(attribute);
      const std::size_t index = cloud_.views.size();
      cloud_.resize(index + 1);
      gather(attribute, bare, cloud_.prepare(index, attribute, bare.size()));
    }
    start_mesh(cloud_.views);
    primitives_.push_back({{"attributes", written_.attributes},
                           {"material", materials_.index_of("", usage())},
                           {"mode", gltf_points}});
    add_node("");
  }

  void finish() { document_.root()["scene"] = document_.add("scenes", std::move(scene_)); }

 private:
  void start_mesh(std::span<const Stream> streams) {
    written_ = vertices_.write(streams);
    primitives_ = Json::array();
  }

  void add_node(std::string_view name) {
    Json mesh{{"primitives", std::exchange(primitives_, {})}};
    Json node;
    if (!name.empty()) node["name"] = mesh["name"] = name;
    node["mesh"] = document_.add("meshes", std::move(mesh));
    scene_["nodes"].push_back(document_.add("nodes", std::move(node)));
  }

  MaterialUsage usage() const {
    return {.has_uvs = written_.attributes.contains("TEXCOORD_0"),
            .has_vertex_alpha = written_.has_alpha};
  }

  void add_shapes(const Snapshot& snapshot, const PackedShapes& shapes, int mode) {
    const Settings& settings = Packed::of(snapshot).settings;
    const std::size_t arity = mode == gltf_lines ? 2 : 3;
    const bool is_short = snapshot.vertex_count() <= 0xFFFF;  // The index 0xFFFF is reserved.
    for (const DrawRange& range : shapes.ranges) {
      const auto indices = std::span(shapes.indices).subspan(range.first_index, range.index_count);
      if (!settings.has(Setting::blend) && !settings.has(Setting::alpha_cutoff)) {
        add_primitive(indices, is_short, mode, materials_.index_of(range.material, usage()));
        continue;
      }
      std::map<MaterialUsage, Array<std::uint32_t>> parts;
      MaterialUsage own = usage();
      bool is_inexact = false;
      for (std::size_t i = 0; i < indices.size(); i += arity) {
        const RenderState state =
            render_state_of(settings, shapes.primitives[(range.first_index + i) / arity]);
        const bool blends = state.blend != Blend::off;
        is_inexact =
            is_inexact || (blends && (state.blend != Blend::alpha || state.alpha_cutoff > 0));
        if (settings.has(Setting::blend)) own.blends = blends;
        own.cutoff = blends ? 0 : state.alpha_cutoff;
        Array<std::uint32_t>& part = parts[own];
        part.insert(part.end(), &indices[i], &indices[i] + arity);
      }
      if (is_inexact)
        job_.warn(
            "glTF has only plain alpha blending, with no cutoff; other blends are written as that");
      for (auto& [part_usage, part] : parts)
        add_primitive(std::move(part), is_short, mode,
                      materials_.index_of(range.material, part_usage));
    }
  }

  /// The indices are a span of a Snapshot, or an Array for the document to keep.
  template <class Indices>
  void add_primitive(Indices indices, bool is_short, int mode, std::size_t material) {
    constexpr auto target = GlbDocument::Target::indices;
    Json json{{"componentType", is_short ? gltf_unsigned_short : gltf_unsigned_int},
              {"count", indices.size()},
              {"type", "SCALAR"}};
    if (is_short) {
      json["bufferView"] =
          document_.add_view(Array<std::uint16_t>(indices.begin(), indices.end()), target);
    } else if constexpr (std::ranges::borrowed_range<Indices>) {
      json["bufferView"] = document_.add_view(std::as_bytes(indices), target);
    } else {
      json["bufferView"] = document_.add_view(std::move(indices), target);
    }
    primitives_.push_back({{"attributes", written_.attributes},
                           {"indices", document_.add("accessors", std::move(json))},
                           {"material", material},
                           {"mode", mode}});
  }

  GlbDocument& document_;
  Export& job_;
  GlbVertices vertices_;
  GlbMaterials materials_;
  Json scene_ = Json::object();
  // The document points into these.
  std::vector<Snapshot> snapshots_;
  PackedStreams cloud_;
  // The mesh at hand.
  GlbVertices::Written written_;
  Json primitives_;
};

/// In order of first use.
void add_node_for_each_name(const Store& store, const Attribute& names, GlbSceneWriter& scene) {
  const Attribute keys = seen_from(store, Domain::primitive, names.info.name);
  for (const Selected& primitives : split_by(keys, Selected(all_of(store.primitives)))) {
    Detail part;
    store_of(part) = extract(store, points_of(store, primitives), primitives);
    scene.add_primitives(part, keys.strings->texts()[keys.data<std::int32_t>()[primitives[0]]]);
  }
}

}  // namespace

SaveResult write_gltf(const Detail& detail, const std::filesystem::path& path,
                      const SaveOptions& options) {
  Export job(detail, path);
  OutputFile file(path);
  job.take_per_primitive(standard::material, type_of<std::string>);
  job.take_per_primitive(standard::blend, type_of<std::string>);
  job.take_per_primitive(standard::alpha_cutoff, type_of<float>);
  const Attribute* names = options.node_per_name
                               ? job.take_per_primitive(standard::name, type_of<std::string>)
                               : nullptr;

  if (!names && job.store().primitives.find(standard::lod))
    job.warn("the levels of detail are in one mesh; engines need a node per name");

  GlbDocument document;
  GlbSceneWriter scene(document, job, options);
  if (names) {
    add_node_for_each_name(job.store(), *names, scene);
  } else {
    scene.add_primitives(detail, "");
  }
  scene.add_bare_points();
  scene.finish();
  const bool is_text = has_ending(path, ".gltf");
  if (is_text) {
    document.write_text(file, std::filesystem::path(path).replace_extension(".bin"),
                        options.progress);
  } else {
    document.write_binary(file, options.progress);
  }
  file.commit();
  return job.finish(is_text ? "glTF" : "GLB");
}

}  // namespace kiln::impl
