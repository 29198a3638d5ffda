// Houdini's binary JSON.

#include <map>

#include "io/houdini/geo_encoder.hpp"
#include "io/houdini/geo_tree.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

constexpr std::string_view little_endian_magic = "\x7FNSJb";
constexpr std::string_view big_endian_magic = "\177bJSN";

namespace tag {
constexpr char null = 0x00;
constexpr char boolean = 0x10;
constexpr char recall = 0x26;
constexpr char string = 0x27;
constexpr char remember = 0x2B;
constexpr char forget = 0x2D;
constexpr char no = 0x30;
constexpr char yes = 0x31;
constexpr char packed = 0x40;
}  // namespace tag

constexpr std::array<std::pair<char, RawType>, 9> number_tags{{{0x11, RawType::i8},
                                                               {0x12, RawType::i16},
                                                               {0x13, RawType::i32},
                                                               {0x14, RawType::i64},
                                                               {0x18, RawType::f16},
                                                               {0x19, RawType::f32},
                                                               {0x1A, RawType::f64},
                                                               {0x21, RawType::u8},
                                                               {0x22, RawType::u16}}};

class GeoBinaryReader {
 public:
  GeoBinaryReader(std::string_view bytes, GeoTree& tree)
      : bytes_(bytes), tree_(tree), is_big_endian_(bytes.starts_with(big_endian_magic)) {
    if (!is_big_endian_ && !bytes.starts_with(little_endian_magic))
      damaged("it is not Houdini geometry");
    take(little_endian_magic.size());
  }

  void read() {
    while (!tree_.is_complete()) read_tagged(*take(1));
  }

 private:
  const char* take(std::size_t count, std::size_t each = 1) {
    if (count > (bytes_.size() - place_) / each)
      damaged("it is cut short: what starts at byte {} runs past the end", place_);
    return bytes_.data() + std::exchange(place_, place_ + count * each);
  }

  RawNumbers take_numbers(RawType type, std::size_t count) {
    return {take(count, bytes_of(type)), static_cast<std::uint32_t>(bytes_of(type)), type,
            is_big_endian_};
  }

  std::size_t take_count() {
    const auto first = static_cast<std::uint8_t>(*take(1));
    if (first < 0xF1) return first;
    if (first != 0xF2 && first != 0xF4 && first != 0xF8)
      damaged("byte {} starts no count", place_ - 1);
    return static_cast<std::size_t>(take_numbers(first == 0xF2   ? RawType::u16
                                                 : first == 0xF4 ? RawType::u32
                                                                 : RawType::i64,
                                                 1)
                                        .at<std::int64_t>(0));
  }

  std::string_view take_string() {
    const std::size_t size = take_count();
    return {take(size), size};
  }

  RawType type_of_tag(char code) const {
    const auto* found = std::ranges::find(number_tags, code, &std::pair<char, RawType>::first);
    if (found == number_tags.end())
      damaged("there is an unknown tag, {:#04x}, before byte {}", static_cast<std::uint8_t>(code),
              place_);
    return found->second;
  }

  void read_tagged(char code) {
    switch (code) {
      case '[':
      case '{': return tree_.open();
      case ']':
      case '}': return tree_.close();
      case tag::null: return tree_.add_null();
      case tag::no:
      case tag::yes: return tree_.add_integer(code - tag::no);
      case tag::boolean: return tree_.add_integer(*take(1) != 0 ? 1 : 0);
      case tag::string: return tree_.add_text(take_string());
      case tag::forget: return void(remembered_.erase(take_count()));
      case tag::packed: return read_packed();
      case tag::remember: {
        std::string_view& entry = remembered_[take_count()];
        entry = take_string();
        return;
      }
      case tag::recall: {
        const auto found = remembered_.find(take_count());
        if (found == remembered_.end())
          damaged("a string before byte {} was never defined", place_);
        return tree_.add_text(found->second);
      }
      default: {
        const RawNumbers number = take_numbers(type_of_tag(code), 1);
        number.type >= RawType::f16 ? tree_.add_real(number.at<double>(0))
                                    : tree_.add_integer(number.at<std::int64_t>(0));
      }
    }
  }

  void read_packed() {
    const char code = *take(1);
    const std::size_t count = take_count();
    if (code == tag::string || code == tag::recall) {
      tree_.open();
      for (std::size_t i = 0; i < count; ++i) read_tagged(code);
      tree_.close();
    } else if (code == tag::boolean) {
      const RawNumbers words = take_numbers(RawType::u32, count / 32 + (count % 32 != 0 ? 1 : 0));
      std::vector<std::uint8_t> flags(count);
      for (std::size_t i = 0; i < count; ++i)
        flags[i] = words.at<std::uint32_t>(i / 32) >> i % 32 & 1;
      tree_.add_numbers({tree_.keep(flags.data(), count), 1, RawType::u8}, count);
    } else {
      tree_.add_numbers(take_numbers(type_of_tag(code), count), count);
    }
  }

  std::string_view bytes_;
  GeoTree& tree_;
  bool is_big_endian_;
  std::size_t place_ = 0;
  std::map<std::size_t, std::string_view> remembered_;
};

class GeoBinaryEncoder : public GeoEncoder {
 public:
  explicit GeoBinaryEncoder(Sink sink) : sink_(std::move(sink)) { sink_(little_endian_magic); }

  bool is_binary() const override { return true; }
  void open(char bracket) override {
    put(bracket);
    closers_.push_back(bracket == '[' ? ']' : '}');
  }
  void close() override {
    put(closers_.back());
    closers_.pop_back();
  }
  void text(std::string_view value) override {
    put(tag::string);
    put_count(value.size());
    sink_(value);
  }
  void integer(std::int64_t value) override {
    const bool is_short = std::in_range<std::int32_t>(value);
    put(tag_of(is_short ? Storage::int32 : Storage::int64));
    is_short ? put(static_cast<std::int32_t>(value)) : put(value);
  }
  void boolean(bool value) override { put(value ? tag::yes : tag::no); }
  void numbers(Storage storage, std::span<const std::byte> bytes) override {
    put(tag::packed);
    put(tag_of(storage));
    put_count(bytes.size() / component_bytes(storage));
    sink_({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  void finish() override {}

 private:
  static char tag_of(Storage storage) {
    return std::array<char, 5>{0x19, 0x1A, 0x13, 0x14, 0x13}[static_cast<std::size_t>(storage)];
  }

  template <class T>
  void put(T value) {
    sink_({reinterpret_cast<const char*>(&value), sizeof(T)});
  }

  void put_count(std::size_t count) {
    if (count < 0xF1) return put(static_cast<std::uint8_t>(count));
    const bool is_short = std::in_range<std::uint32_t>(count);
    put<std::uint8_t>(is_short ? 0xF4 : 0xF8);
    is_short ? put(static_cast<std::uint32_t>(count)) : put<std::uint64_t>(count);
  }

  Sink sink_;
  std::string closers_;
};

}  // namespace

void parse_geo_binary(std::string_view bytes, GeoTree& tree) {
  GeoBinaryReader(bytes, tree).read();
}

std::unique_ptr<GeoEncoder> make_binary_encoder(GeoEncoder::Sink sink) {
  return std::make_unique<GeoBinaryEncoder>(std::move(sink));
}

}  // namespace kiln::impl
