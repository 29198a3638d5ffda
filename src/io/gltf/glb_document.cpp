#include "io/gltf/glb_document.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kiln::impl {
namespace {

static_assert(std::endian::native == std::endian::little, "GLB is written straight from memory");

constexpr std::size_t glb_magic = 0x46546C67;
constexpr std::size_t json_chunk = 0x4E4F534A;
constexpr std::size_t binary_chunk = 0x004E4942;

std::size_t padding_after(std::size_t size) {
  return (4 - size % 4) % 4;
}

std::string as_uri(std::string_view name) {
  std::string uri;
  for (const char c : name) {
    const bool is_plain = (to_lower(c) >= 'a' && to_lower(c) <= 'z') || (c >= '0' && c <= '9') ||
                          c == '.' || c == '_' || c == '-';
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

void write_words(OutputFile& file, std::initializer_list<std::size_t> values) {
  for (const std::size_t value : values) {
    const std::array word{static_cast<std::uint32_t>(value)};
    file.write(std::as_bytes(std::span(word)));
  }
}

}  // namespace

GlbDocument::GlbDocument() {
  root_["asset"] = {{"version", "2.0"}, {"generator", "Kiln"}};
}

std::size_t GlbDocument::add(const char* array, Json value) {
  root_[array].push_back(std::move(value));
  return root_[array].size() - 1;
}

std::size_t GlbDocument::add_view(std::span<const std::byte> bytes, Target target) {
  Json view{{"buffer", 0}, {"byteOffset", buffer_size_}, {"byteLength", bytes.size()}};
  if (target != Target::none) view["target"] = static_cast<int>(target);
  blocks_.push_back(bytes);
  buffer_size_ += bytes.size() + padding_after(bytes.size());
  return add("bufferViews", std::move(view));
}

void GlbDocument::write_binary(OutputFile& file, const Progress& progress) {
  if (buffer_size_ > 0) add("buffers", {{"byteLength", buffer_size_}});
  std::string text = root_.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.append(padding_after(text.size()), ' ');
  const std::size_t size = 20 + text.size() + (buffer_size_ > 0 ? 8 + buffer_size_ : 0);
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorCode::limit_exceeded, "{} bytes are past the 4 GB that a GLB can hold", size);
  }

  write_words(file, {glb_magic, 2, size, text.size(), json_chunk});
  file.write(text);
  if (buffer_size_ > 0) write_words(file, {buffer_size_, binary_chunk});
  write_blocks(file, progress);
}

void GlbDocument::write_text(OutputFile& file, const std::filesystem::path& buffer_path,
                             const Progress& progress) {
  if (buffer_size_ > 0)
    add("buffers",
        {{"byteLength", buffer_size_}, {"uri", as_uri(buffer_path.filename().string())}});
  file.write(root_.dump(1, ' ', false, Json::error_handler_t::replace));
  file.close();
  if (buffer_size_ == 0) return;
  OutputFile buffer(buffer_path);
  write_blocks(buffer, progress);
  buffer.commit();
}

void GlbDocument::write_blocks(OutputFile& file, const Progress& progress) const {
  Meter meter(progress, buffer_size_);
  for (const std::span<const std::byte> block : blocks_) {
    constexpr std::size_t piece = std::size_t{1} << 23;
    for (std::size_t done = 0; done < block.size(); done += piece) {
      const std::size_t count = std::min(piece, block.size() - done);
      file.write(block.subspan(done, count));
      meter.advance(count);
    }
    file.write(std::string(padding_after(block.size()), '\0'));
  }
  meter.finish();
}

}  // namespace kiln::impl
