#pragma once

#include <filesystem>
#include <string_view>

#include <kiln/io/files.hpp>

#include "io/file.hpp"

namespace kiln::impl {

using Reader = LoadResult (*)(const std::filesystem::path&, Array<char> bytes, const LoadOptions&);
using Saver = SaveResult (*)(const Detail&, const std::filesystem::path&, const SaveOptions&);

/// Each throws `invalid_argument` for an extension that it does not know, naming those that it
/// does.
Reader reader_for(const std::filesystem::path& path);
Saver saver_for(const std::filesystem::path& path);
void check_image_path(const std::filesystem::path& path);
/// Throws `invalid_argument` for what the file's format cannot do, whatever the model.
void check_save_options(const std::filesystem::path& path, const SaveOptions& options);
void check_route_channel(const std::string& channel);

/// The first line of an OBJ file whose colours are not to be converted from sRGB.
inline constexpr std::string_view obj_mask_line = "# Kiln: the vertex colours are masks, not sRGB";

LoadResult read_obj(const std::filesystem::path& path, Array<char> bytes,
                    const LoadOptions& options);
LoadResult read_gltf(const std::filesystem::path& path, Array<char> bytes,
                     const LoadOptions& options);
LoadResult read_geo(const std::filesystem::path& path, Array<char> bytes,
                    const LoadOptions& options);
LoadResult read_ply(const std::filesystem::path& path, Array<char> bytes,
                    const LoadOptions& options);
LoadResult read_stl(const std::filesystem::path& path, Array<char> bytes,
                    const LoadOptions& options);

SaveResult write_geo(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options);
SaveResult write_ply(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options);
SaveResult write_stl(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options);
SaveResult write_obj(const Detail& detail, const std::filesystem::path& path,
                     const SaveOptions& options);
SaveResult write_gltf(const Detail& detail, const std::filesystem::path& path,
                      const SaveOptions& options);

enum class Channels : std::uint8_t { all, needed };
/// Throws `invalid_argument` for an image whose sizes disagree.
Array<char> encode_png(const Image& image, Channels channels = Channels::all);
/// As PNG with 8 or 16 bits a channel, or as OpenEXR with 32.
Array<char> encode_image(const FloatImage& image, int bits);
/// Throws `bad_file` or `limit_exceeded`, naming the path.
Image decode_image(std::span<const char> bytes, const std::filesystem::path& path,
                   const Limits& limits);
void write_png(const Image& image, const std::filesystem::path& path);

}  // namespace kiln::impl
