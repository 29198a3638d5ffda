#pragma once

// Loading and saving. The extension, in any letter case, chooses the format; docs/formats.md says
// what each one keeps.

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <kiln/base/image.hpp>
#include <kiln/base/light.hpp>
#include <kiln/base/limits.hpp>
#include <kiln/base/progress.hpp>
#include <kiln/export.h>
#include <kiln/geo/detail.hpp>

namespace kiln {

/// One sentence for each thing that was repaired or left out.
using Warnings = std::vector<std::string>;

struct LoadOptions {
  Limits limits{};  ///< The Detail keeps them.
  Progress progress{};
  /// A glTF file's nodes become instances, and all else is kept with them; docs/scenes.md explains.
  bool scene = false;
  /// Is taken from every position before that is rounded to a float, for a model in map
  /// coordinates.
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
};

struct LoadResult {
  Detail detail;
  Warnings warnings;
};

/// Reads `.obj`, `.gltf`, `.glb`, `.ply`, `.stl`, `.geo`, `.bgeo` or `.bgeo.sc`. Throws `io`,
/// `limit_exceeded`, or `bad_file` with the name and the cause.
KILN_API LoadResult load(const std::filesystem::path& path, const LoadOptions& options = {});

/// The same for a file's bytes. `name` gives the format, and the place of any file that this one
/// names.
KILN_API LoadResult load(std::span<const std::byte> bytes, const std::filesystem::path& name,
                         const LoadOptions& options = {});

enum class Encoding : std::uint8_t { binary, text, big_endian };

enum class ColourFormat : std::uint8_t { float32, unorm16 };

struct SaveOptions {
  Encoding encoding = Encoding::binary;  ///< Of PLY, and of STL, which cannot be big-endian.

  // For glTF and GLB.
  bool node_per_name = false;  ///< A node and a mesh for each `name`.
  ColourFormat colours = ColourFormat::float32;
  /// The attribute to put in each of some channels, as in {{"TEXCOORD_1", "wear"}}: engines pass
  /// those to shaders, and often drop custom attributes.
  std::map<std::string, std::string> routes{};

  Progress progress{};
  bool gpu_instancing =
      false;  ///< Instances of one prototype become one node, with EXT_mesh_gpu_instancing.
  bool compress = false;  ///< With EXT_meshopt_compression, which loses nothing.
};

struct SaveResult {
  Warnings warnings;
};

/// Writes any of those. A `.gltf` gets a `.bin` beside it, and an `.obj` with materials an `.mtl`.
/// The file is written under another name and renamed, so a failed or cancelled save leaves an old
/// file whole. Throws `io`, or `invalid_argument` for an unknown extension or a value that is not
/// finite.
KILN_API SaveResult save(const Detail& detail, const std::filesystem::path& path,
                         const SaveOptions& options = {});

/// Reads PNG, JPEG, TGA or BMP, as 8 bits a channel. Throws `io`, `bad_file` or `limit_exceeded`.
KILN_API Image load_image(const std::filesystem::path& path, const Limits& limits = {});

/// Reads a Radiance HDR image of all directions. Throws `io`, `bad_file` or `limit_exceeded`.
KILN_API Environment load_environment(const std::filesystem::path& path, const Limits& limits = {});

/// The punctual lights of glTF files that were loaded as scenes, where they stand now. A white
/// surface shows 1 under pi lux. Throws `bad_file`.
KILN_API std::vector<Light> scene_lights(const Detail& detail);

/// Reads the pixels that the five textures and any extra ones of each material lack, in the
/// prototypes too. One that cannot be read gets a warning.
KILN_API Warnings load_textures(Detail& detail);

struct SaveTexturesOptions {
  /// 8 or 16 for PNG, or 32 for OpenEXR. Unset, light gets 32 and all else 8.
  std::optional<int> bits{};
  Progress progress{};

  KILN_API void describe(OptionList& list);
};

struct SaveTexturesResult {
  std::vector<std::filesystem::path> files;
  Warnings warnings;
};

/// Writes each texture that has no file of its own, in the prototypes too, to a folder that is made
/// if need be. A file is named for its slot, after its material if several have that slot. Throws
/// `io`.
KILN_API SaveTexturesResult save_textures(const Detail& detail, const std::filesystem::path& folder,
                                          const SaveTexturesOptions& options = {});

/// Writes `.png`, as safely as geometry.
KILN_API void save(const Image& image, const std::filesystem::path& path);

}  // namespace kiln
