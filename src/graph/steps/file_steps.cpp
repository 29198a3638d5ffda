// The steps that read, write and report.

#include <fmt/core.h>

#include <kiln/render/render.hpp>
#include <kiln/snapshot/compile.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "geo/attributes/standard.hpp"
#include "graph/recipe/cook_file.hpp"
#include "graph/steps/built_in.hpp"
#include "graph/steps/info.hpp"
#include "io/formats.hpp"
#include "io/images/textures.hpp"
#include "uv/pictures.hpp"

namespace kiln::impl {
namespace {

void list_file(OptionList& list, std::string& file, std::string_view help) {
  list.add(file, "file", "FILE", help,
           {.is_required = true, .is_positional = true, .is_path = true});
}

struct LoadStep : LoadOptions {
  void describe(OptionList& list) {
    list_file(list, file, "An .obj, .gltf, .glb, .ply, .stl, .geo, .bgeo or .bgeo.sc file");
    list.flag(scene, "scene", "glTF: keep the nodes, shared meshes, skins and animations");
    list.add(origin, "origin", "X,Y,Z",
             "Taken from every position before it is rounded to a float");
    list.rule([&] { reader_for(file); });
  }

  std::string file;
};

void run_load(StepCall& call, const LoadStep& options) {
  LoadResult loaded = load(options.file, options);
  call.detail = std::move(loaded.detail);
  call.warnings = std::move(loaded.warnings);
}

struct CookStep {
  void describe(OptionList& list) {
    list_file(list, file, "A recipe");
    list.add(setting_texts, "set", "NAME=VALUE", "Changes a parameter; may be given again",
             {.is_repeatable = true});
    list.add(node, "node", "NAME", "The node to cook, in place of the recipe's output");
    list.flag(times, "times", "Print the time that each node took");
    list.rule([&] { settings(); });
  }
  std::vector<std::pair<std::string, std::string>> settings() const {
    return split_at_equals(setting_texts, "--set", "NAME=VALUE");
  }

  std::string file;
  std::vector<std::string> setting_texts;
  std::string node;
  bool times = false;
};

void run_cook(StepCall& call, const CookStep& options) {
  CookResult result = cook_file(call, options.file, options.settings(), options.node);
  call.detail = std::move(result.detail);
  call.warnings = std::move(result.warnings);
  call.results = std::move(result.results);
  if (!options.times) return;
  for (const NodeTime& node : result.nodes)
    call.output += fmt::format("{:10.3f} ms  {}\n", 1000 * node.seconds, printable(node.name));
}

struct SaveStep : SaveOptions {
  void describe(OptionList& list) {
    list_file(list, file,
              "A name that ends in .glb, .gltf, .obj, .ply, .stl, .geo, .bgeo or .bgeo.sc");
    list.choice(encoding, "encoding", {"binary", "text", "big-endian"}, "Of PLY and STL");
    list.flag(node_per_name, "node-per-name", "glTF: a node and a mesh for each name");
    list.choice(colours, "colours", {"float32", "unorm16"}, "glTF: how colours are stored");
    list.add(route_texts, "route", "NAME=CHANNEL",
             "glTF: put an attribute in TEXCOORD_1, COLOR_1 or the like; may be given again",
             {.is_repeatable = true});
    list.flag(gpu_instancing, "gpu-instancing", "glTF: write instances as EXT_mesh_gpu_instancing");
    list.flag(compress, "compress",
              "glTF: compress with EXT_meshopt_compression, which loses nothing");
    list.rule([&] { check_save_options(file, with_routes()); });
  }
  SaveOptions with_routes() const {
    SaveOptions options = *this;
    for (const auto& [name, channel] : split_at_equals(route_texts, "--route", "NAME=CHANNEL"))
      options.routes[channel] = name;
    return options;
  }

  std::string file;
  std::vector<std::string> route_texts;
};

void run_save(StepCall& call, const SaveStep& options) {
  call.warnings = save(call.detail, options.file, options.with_routes()).warnings;
}

struct SaveTexturesStep : SaveTexturesOptions {
  void describe(OptionList& list) {
    list.add(folder, "folder", "FOLDER", "It is made if need be",
             {.is_required = true, .is_positional = true, .is_path = true});
    SaveTexturesOptions::describe(list);
  }

  std::string folder;
};

void run_save_textures(StepCall& call, const SaveTexturesStep& options) {
  call.warnings = save_textures(call.detail, options.folder, options).warnings;
}

struct InfoStep {
  void describe(OptionList& list) {
    list.flag(json, "json", "Print one line of JSON");
    list.flag(table, "table", "Print each element's values instead, with tabs between");
    list_domain(list, domain, "domain", "For the table; all if not given");
    list.group(group, "For the table, elements of the domain");
    list.require(!json || !table, "json and table exclude each other");
  }

  bool json = false;
  bool table = false;
  std::optional<Domain> domain;
  Selection group;
};

void run_info(StepCall& call, const InfoStep& options) {
  if (options.table) {
    call.output += info_table(call.detail, options.domain, options.group);
  } else {
    call.output += options.json ? info_json(call.detail) : info_text(call.detail);
  }
}

struct StackStep {
  void describe(OptionList& /*list*/) {}
};

// The command line puts back on its stack all the models that a report leaves.
void run_duplicate(StepCall& call, const StackStep& /*options*/) {
  call.others = {call.detail};
}
void run_swap(StepCall& call, const StackStep& /*options*/) {
  std::swap(call.detail, call.others[0]);
}

struct RenderStep : RenderOptions {
  void describe(OptionList& list) {
    list_file(list, file, "A name that ends in .png");
    list.add(size, "size", "W,H", "Width and height in pixels",
             {.range = {1, static_cast<double>(limits.image_side)}});
    RenderOptions::describe(list);
    list.add(uv, "uv", "NAME", "Draw the layout of these texture coordinates");
    list.flag(checker, "checker", "Draw the model with squares on it, by --uv or else by uv");
    list.rule([&] { check_image_path(file); });
  }

  std::string file;
  Eigen::Vector2i size{width, height};
  std::string uv;
  bool checker = false;
};

/// Looks straight at a layout, unless a camera is given.
void frame_layout(const Detail& layout, RenderOptions& options) {
  options.unlit = true;
  Box3 bounds;
  for (const Vec3& place : layout.read<Vec3>(Domain::point, standard::position))
    bounds.extend(place);
  if (options.camera.eye || bounds.isEmpty()) return;
  const float aspect = static_cast<float>(options.width) / static_cast<float>(options.height);
  const float height = 1.03F * std::max(bounds.sizes().y(), bounds.sizes().x() / aspect);
  options.camera = {.eye = Vec3(bounds.center() + height * Vec3::UnitZ()),
                    .target = bounds.center(),
                    .ortho_height = height};
}

void run_render(StepCall& call, RenderStep& options) {
  options.width = options.size.x();
  options.height = options.size.y();
  Detail textured = call.detail;
  if (options.checker) {
    textured = chequered_model(textured, options.uv.empty() ? standard::uv : options.uv);
  } else if (!options.uv.empty()) {
    textured = layout_model(textured, options.uv);
    frame_layout(textured, options);
  }
  call.warnings = load_textures_for(textured, TextureUse::drawing);
  save(render(compile(textured), options), options.file);
}

}  // namespace

void add_file_steps(Section section) {
  section.add(
      {.name = "load", .summary = "Reads a model.", .example = "load model.obj info", .inputs = 0},
      run_load);
  section.add({.name = "cook",
               .summary = "Builds the model that a recipe describes.",
               .example = "cook data/recipes/tower.json --set floors=6 save tower.glb",
               .inputs = 0},
              run_cook);
  section.seeing_through().add({.name = "save",
                                .summary = "Writes the model.",
                                .example = "box save box.glb",
                                .is_report = true},
                               run_save);
  section.seeing_through().add(
      {.name = "save-textures",
       .summary = "Writes the baked and embedded textures as files.",
       .example = "torus bake-ao --texture 64 --samples 16 save-textures maps --bits 16",
       .is_report = true},
      run_save_textures);
  section.seeing_through().add(
      {.name = "info",
       .summary = "Prints counts, bounds, area, volume, edges, attributes and groups.",
       .example = "sphere info --json",
       .is_report = true},
      run_info);
  section.seeing_through().add(
      {.name = "render",
       .summary = "Draws a preview. The view frames the model unless a camera is given.",
       .example = "torus bake-ao render ring.png --unlit --wire --size 640,480",
       .is_report = true,
       .check = check_one_projection},
      run_render);
  section.seeing_through().add(
      {.name = "duplicate",
       .summary = "Pushes a copy of the top model.",
       .example = "box duplicate transform --rotate 0,45,0 boolean save star.obj",
       .is_report = true},
      run_duplicate);
  section.seeing_through().add(
      {.name = "swap",
       .summary = "Exchanges the top two models.",
       .example = "sphere --radius 0.65 box swap boolean --op subtract save die.obj",
       .inputs = 2,
       .is_report = true},
      run_swap);
}

}  // namespace kiln::impl
