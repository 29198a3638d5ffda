#include "io/houdini/geo_compression.hpp"

#include <blosc.h>

#include "base/parallel.hpp"
#include "io/import.hpp"
#include "io/raw_numbers.hpp"

namespace kiln::impl {
namespace {

constexpr std::string_view geo_wrapper_end = "1fcs";
constexpr std::size_t geo_chunk_bytes = 1 << 20;

std::size_t wrapper_number(std::string_view bytes, std::size_t place) {
  return static_cast<std::size_t>(
      RawNumbers{&bytes[place], 8, RawType::i64, true}.at<std::int64_t>(0));
}

void write_wrapper_number(OutputFile& file, std::uint64_t number) {
  auto bytes = std::bit_cast<std::array<std::byte, 8>>(number);
  std::ranges::reverse(bytes);
  file.write(bytes);
}

std::vector<std::string> compressed_chunks(std::string_view bytes) {
  std::vector<std::string> chunks(chunk_count(bytes.size(), geo_chunk_bytes));
  parallel_tasks(chunks.size(), [&](std::size_t i) {
    const std::string_view part = bytes.substr(i * geo_chunk_bytes, geo_chunk_bytes);
    chunks[i].resize(part.size() + BLOSC_MAX_OVERHEAD);
    const int size =
        blosc_compress_ctx(9, BLOSC_SHUFFLE, 4, part.size(), part.data(), chunks[i].data(),
                           chunks[i].size(), BLOSC_LZ4_COMPNAME, 0, 1);
    if (size <= 0) fail(ErrorCode::internal, "Blosc failed with error {}", size);
    chunks[i].resize(size);
  });
  return chunks;
}

}  // namespace

Array<char> unwrap_geo(std::string_view bytes) {
  if (bytes.size() < 24 || !bytes.ends_with(geo_wrapper_end))
    damaged("it is cut short: the end of its compressed data is missing");
  const std::size_t metadata = wrapper_number(bytes, 4);
  const std::size_t table = wrapper_number(bytes, bytes.size() - 12);
  if (metadata > bytes.size() - 24 || table > bytes.size() - 24 - metadata)
    damaged("its table of compressed chunks is damaged");

  return expand_chunks(bytes.substr(12 + metadata, bytes.size() - 24 - metadata - table));
}

Array<char> expand_chunks(std::string_view bytes) {
  std::vector<std::string_view> chunks;
  std::vector<std::size_t> starts{0};
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::size_t stored = rest.size() < BLOSC_MIN_HEADER_LENGTH
                                   ? 0
                                   : RawNumbers{&rest[12], 4, RawType::u32}.at<std::uint32_t>(0);
    std::size_t expanded = 0;
    // LZ4, which Houdini uses, cannot pack a chunk to less than a 255th.
    if (stored > rest.size() || blosc_cbuffer_validate(rest.data(), stored, &expanded) != 0 ||
        expanded / 1024 > stored)
      damaged("compressed chunk {} is damaged", chunks.size());
    chunks.push_back(rest.substr(0, stored));
    starts.push_back(starts.back() + expanded);
    rest.remove_prefix(stored);
  }
  Array<char> whole(starts.back());
  parallel_tasks(chunks.size(), [&](std::size_t i) {
    const std::size_t size = starts[i + 1] - starts[i];
    if (size > 0 && std::cmp_not_equal(
                        blosc_decompress_ctx(chunks[i].data(), &whole[starts[i]], size, 1), size))
      damaged("a compressed chunk is damaged");
  });
  return whole;
}

std::string compress_floats(std::string_view bytes) {
  std::string all;
  for (const std::string& chunk : compressed_chunks(bytes)) all += chunk;
  return all;
}

void write_wrapped_geo(std::string_view bytes, OutputFile& file) {
  const std::vector<std::string> chunks = compressed_chunks(bytes);
  file.write(geo_wrapper_start);
  write_wrapper_number(file, 0);
  for (const std::string& chunk : chunks) file.write(chunk);
  for (std::size_t i = 0, offset = 0; i + 1 < chunks.size(); ++i)
    write_wrapper_number(file, offset += chunks[i].size());
  write_wrapper_number(file, geo_chunk_bytes);
  write_wrapper_number(file, bytes.size() - (chunks.size() - 1) * geo_chunk_bytes);
  write_wrapper_number(file, 8 * (chunks.size() + 1));
  file.write(geo_wrapper_end);
}

}  // namespace kiln::impl
