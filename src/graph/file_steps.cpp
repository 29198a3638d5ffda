// The steps that read, write and report.

#include <kiln/render/render.hpp>
#include <kiln/snapshot/compile.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "base/view.hpp"
#include "graph/cook_file.hpp"
#include "graph/info.hpp"
#include "graph/step_builder.hpp"
#include "io/formats.hpp"

namespace kiln::impl {
namespace {

template <class Options>
struct WithFile : Options {
  std::string file;
};

/// Throws `invalid_argument` unless the text is two parts with a sign between them.
std::pair<std::string, std::string> split_at_equals(const std::string& text, const char* option,
                                                    const char* form) {
  const std::size_t sign = text.find('=');
  require(sign < text.size(), option, form, fmt::format("'{}'", excerpt(text)));
  return {text.substr(0, sign), text.substr(sign + 1)};
}

struct CookStepOptions {
  std::string file;
  std::vector<std::string> settings;
  bool times = false;
};

void run_recipe(Call& call, const CookStepOptions& options) {
  std::vector<std::pair<std::string, std::string>> settings;
  settings.reserve(options.settings.size());
  for (const std::string& text : options.settings)
    settings.push_back(split_at_equals(text, "--set", "NAME=VALUE"));
  CookResult result = cook_file(call, options.file, settings);
  call.detail = std::move(result.detail);
  call.warnings = std::move(result.warnings);
  for (const NodeTime& node : result.nodes) {
    if (options.times)
      call.output += fmt::format("{:10.3f} ms  {}\n", 1000 * node.seconds, printable(node.name));
  }
}

struct SaveStepOptions : WithFile<SaveOptions> {
  std::vector<std::string> route_texts;
};

SaveOptions with_routes(SaveStepOptions options) {
  for (const std::string& text : options.route_texts) {
    auto [name, channel] = split_at_equals(text, "--route", "NAME=CHANNEL");
    options.routes[channel] = std::move(name);
  }
  return options;
}

struct InfoOptions {
  bool json = false;
};

struct PictureOptions : WithFile<WithCamera<RenderOptions>> {
  Eigen::Vector2i size{width, height};
};

void add_render_step(std::vector<Step>& steps) {
  using Options = PictureOptions;
  const auto side_limit = static_cast<double>(Limits().image_side);
  StepBuilder<Options>(steps, Step::Kind::report, "render",
                       "Draws a preview. The view frames the model unless a camera is given.",
                       "torus bake-ao render ring.png --unlit --wire --size 640,480")
      .positional("file", "FILE", &Options::file, "A name that ends in .png")
      .option("size", "W,H", &Options::size, {1, side_limit}, "Width and height in pixels")
      .option("background", "R,G,B", &Options::background, {0, 1}, "Linear colour behind the model")
      .flag("unlit", &Options::unlit, "Show the colours as they are")
      .flag("wire", &Options::wire, "Draw the edges of the polygons")
      .flag("painter", &Options::painter, "No depth buffer: what is drawn later covers the rest")
      .camera()
      .check([](const Options& options) {
        check_image_path(options.file);
        options.check();
      })
      .run([](Call& call, Options& options) {
        options.width = options.size.x();
        options.height = options.size.y();
        Detail textured = call.detail;
        if (textured.find_attribute("uv")) call.warnings = load_textures(textured);
        save(render(compile(textured), options), options.file);
      });
}

}  // namespace

void add_file_steps(std::vector<Step>& steps) {
  using Load = WithFile<LoadOptions>;
  StepBuilder<Load>(steps, Step::Kind::source, "load", "Reads a model.", "load model.obj info")
      .positional("file", "FILE", &Load::file,
                  "An .obj, .gltf, .glb, .ply, .stl, .geo, .bgeo or .bgeo.sc file")
      .check([](const Load& options) { reader_for(options.file); })
      .run([](Call& call, const Load& options) {
        LoadResult loaded = load(options.file, options);
        call.detail = std::move(loaded.detail);
        call.warnings = std::move(loaded.warnings);
      });

  using Cook = CookStepOptions;
  StepBuilder<Cook>(steps, Step::Kind::source, "cook", "Builds the model that a recipe describes.",
                    "cook data/recipes/tower.json --set floors=6 save tower.glb")
      .positional("file", "FILE", &Cook::file, "A recipe")
      .option("set", "NAME=VALUE", &Cook::settings, "Changes a parameter; may be given again")
      .repeatable()
      .flag("times", &Cook::times, "Print the time that each node took")
      .check([](const Cook& options) {
        for (const std::string& setting : options.settings)
          split_at_equals(setting, "--set", "NAME=VALUE");
      })
      .run(run_recipe);

  using Save = SaveStepOptions;
  StepBuilder<Save>(steps, Step::Kind::report, "save", "Writes the model.", "box save box.glb")
      .positional("file", "FILE", &Save::file,
                  "A name that ends in .glb, .gltf, .obj, .ply, .stl, .geo, .bgeo or .bgeo.sc")
      .option("encoding", "binary|text|big-endian", &Save::encoding, "Of PLY and STL")
      .flag("node-per-name", &Save::node_per_name, "glTF: a node and a mesh for each name")
      .option("colours", "float32|unorm16", &Save::colours, "glTF: how colours are stored")
      .option("route", "NAME=CHANNEL", &Save::route_texts,
              "glTF: put an attribute in TEXCOORD_1, COLOR_1 or the like; may be given again")
      .repeatable()
      .check([](const Save& options) { saver_for(options.file), with_routes(options); })
      .run([](Call& call, const Save& options) {
        call.warnings = save(call.detail, options.file, with_routes(options)).warnings;
      });

  StepBuilder<InfoOptions>(steps, Step::Kind::report, "info",
                           "Prints counts, bounds, area, volume, edges, attributes and groups.",
                           "sphere info --json")
      .flag("json", &InfoOptions::json, "Print one line of JSON")
      .run([](Call& call, const InfoOptions& options) {
        call.output = options.json ? info_json(call.detail) : info_text(call.detail);
      });

  add_render_step(steps);
}

}  // namespace kiln::impl
