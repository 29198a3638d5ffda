#pragma once

#include <kiln/io/files.hpp>

namespace kiln::impl {

/// What pixels are wanted for. Decoding is slow, so only those that matter to it are read.
enum class TextureUse : std::uint8_t {
  holes,  ///< Colour textures that may cut light out.
  colour,
  light,    ///< Colour and emission.
  drawing,  ///< Those, and normal, occlusion and light maps.
  all,
};

Warnings load_textures_for(Detail& detail, TextureUse use);

/// The pixels of a texture, from wherever it has them. `owner` is for messages. Throws as
/// `load_image` does.
std::shared_ptr<const Image> pixels_of(const Texture& texture, std::string_view owner,
                                       const Limits& limits);

}  // namespace kiln::impl
