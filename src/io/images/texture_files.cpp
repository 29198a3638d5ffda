#include "io/images/texture_files.hpp"

#include <map>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/texels.hpp"
#include "base/text.hpp"
#include "geo/edit/namesakes.hpp"
#include "geo/materials/textures.hpp"
#include "geo/scene/hierarchy.hpp"
#include "io/formats.hpp"
#include "io/images/textures.hpp"

namespace kiln {
namespace impl {
namespace {

/// One picture that has no file, however many textures show it.
struct LoosePicture {
  Texture texture;
  std::string slot;
  std::string owner;
  std::string stem{};
};

/// With nothing that a file system or an MTL file would take for more than a name.
std::string plain_stem(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string stem = printable(text);
  if (stem.size() > longest) stem = excerpt(text);
  const auto is_special = [](char c) {
    return std::string_view(R"( /\:*?"<>|#.)").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(stem, is_special, '_');
  return stem;
}

void name_pictures(std::vector<LoosePicture>& pictures) {
  std::map<std::string, int> in_slot;
  for (const LoosePicture& each : pictures) ++in_slot[each.slot];
  // Some file systems take no notice of letter case.
  const auto folded = [](std::string name) {
    std::ranges::transform(name, name.begin(), to_lower);
    return name;
  };
  std::set<std::string> taken;
  for (LoosePicture& each : pictures) {
    const std::string slot = plain_stem(each.slot);
    each.stem = free_name(
        in_slot[each.slot] == 1 ? slot : plain_stem(each.owner) + '_' + slot, taken.size(),
        [&](const std::string& name) { return taken.insert(folded(name)).second; });
  }
}

std::vector<LoosePicture> loose_pictures(const Detail& detail) {
  std::vector<NamedPrototype> owners = all_prototypes(detail);
  owners.insert(owners.begin(), {"", &detail});
  std::vector<LoosePicture> pictures;
  std::set<const void*> seen;
  for (const NamedPrototype& each : owners) {
    for (const auto& entry : each.detail->materials()) {
      const auto add = [&](std::string_view slot, const Texture& texture) {
        const void* source =
            texture.encoded ? static_cast<const void*>(texture.encoded.get()) : texture.image.get();
        if (!texture.is_set() || !texture.path.empty() || !seen.insert(source).second) return;
        // A baked one is named for its slot, and any page.
        pictures.push_back(
            {texture, texture.baked && !texture.name.empty() ? texture.name : std::string(slot),
             each.name.empty() ? entry.first : fmt::format("{}_{}", each.name, entry.first)});
      };
      for (std::size_t i = 0; i < core_slots.size(); ++i)
        add(core_slots[i], entry.second.*core_textures[i]);
      for (const auto& [slot, texture] : entry.second.extra_textures) add(slot, texture);
    }
  }
  name_pictures(pictures);
  return pictures;
}

/// Its pixels at the best precision that it has.
std::shared_ptr<const FloatImage> floats_in(const LoosePicture& picture, const Limits& limits) {
  if (picture.texture.baked) return picture.texture.baked;
  const std::shared_ptr<const Image> image = pixels_of(picture.texture, picture.owner, limits);
  const bool is_colour = is_colour_slot(picture.slot);
  return std::make_shared<FloatImage>(in_floats(*image, !is_colour));
}

void write_bytes(OutputFile& file, const Array<char>& bytes) {
  file.write(std::as_bytes(std::span(bytes)));
  file.close();
}

}  // namespace

bool is_too_bright(const Texture& texture) {
  return texture.baked && std::ranges::any_of(texture.baked->pixels, [](const Vec4& each) {
           return each.maxCoeff() > 1.01F;
         });
}

Detail with_baked_files(Detail detail, const std::filesystem::path& model,
                        std::list<OutputFile>& files) {
  std::map<const FloatImage*, std::filesystem::path> paths;
  for (const LoosePicture& each : loose_pictures(detail)) {
    if (!each.texture.baked) continue;
    const std::filesystem::path path =
        folder_of(model) / fmt::format("{}_{}.png", plain_stem(model.stem().string()), each.stem);
    write_bytes(files.emplace_back(path), encode_image(*each.texture.baked, 8));
    paths.emplace(each.texture.baked.get(), path);
  }
  if (paths.empty()) return detail;
  for (auto& entry : store_of(detail).materials.edit()) {
    for_each_texture(entry.second, [&](Texture& texture) {
      if (const auto found = paths.find(texture.baked.get()); found != paths.end())
        texture.path = found->second;
    });
  }
  return detail;
}

}  // namespace impl

void SaveTexturesOptions::describe(OptionList& list) {
  list.add(bits, "bits", "N",
           "8 or 16 for PNG, or 32 for OpenEXR; 32 for light and 8 for the rest if not given",
           {.range = {8, 32}});
  list.require(!bits || *bits == 8 || *bits == 16 || *bits == 32, "bits must be 8, 16 or 32");
}

SaveTexturesResult save_textures(const Detail& detail, const std::filesystem::path& folder,
                                 const SaveTexturesOptions& options) {
  using namespace impl;
  check_options(options);
  const std::vector<LoosePicture> pictures = loose_pictures(detail);
  if (pictures.empty())
    return {.warnings = {"no texture is baked or embedded, so none was written"}};
  std::error_code error;
  create_directories(folder, error);
  if (error) fail(ErrorCode::io, "{}: {}", folder.string(), error.message());

  SaveTexturesResult result;
  std::list<OutputFile> files;
  Meter meter(options.progress, pictures.size());
  for (const LoosePicture& each : pictures) {
    std::shared_ptr<const FloatImage> image;
    try {
      image = floats_in(each, detail.limits());
    } catch (const Error& fault) {
      result.warnings.push_back(fmt::format("a texture is left out: {}", fault.what()));
      continue;
    }
    const int bits = options.bits.value_or(
        image->content == FloatImage::Content::light || is_too_bright(each.texture) ? 32 : 8);
    if (bits < 32 && is_too_bright(each.texture))
      result.warnings.push_back(
          fmt::format("values above 1 are clipped in '{}'; --bits 32 keeps them", each.stem));
    result.files.push_back(folder / (each.stem + (bits == 32 ? ".exr" : ".png")));
    write_bytes(files.emplace_back(result.files.back()), encode_image(*image, bits));
    meter.advance(1);
  }
  meter.finish();
  for (OutputFile& file : files) file.commit();
  return result;
}

}  // namespace kiln
