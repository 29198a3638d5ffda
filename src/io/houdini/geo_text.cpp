// Houdini's text encoding, which is plain JSON.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/houdini/geo_encoder.hpp"
#include "io/houdini/geo_tree.hpp"
#include "io/import.hpp"

namespace kiln::impl {
namespace {

struct GeoTextReader {
  bool null() const { return tree->add_null(), true; }
  bool boolean(bool value) const { return tree->add_integer(value ? 1 : 0), true; }
  bool number_integer(std::int64_t value) const { return tree->add_integer(value), true; }
  bool number_unsigned(std::uint64_t value) const {
    std::in_range<std::int64_t>(value) ? tree->add_integer(static_cast<std::int64_t>(value))
                                       : tree->add_real(static_cast<double>(value));
    return true;
  }
  bool number_float(double value, const std::string& /*spelling*/) const {
    return tree->add_real(value), true;
  }
  bool string(const std::string& value) const {
    return tree->add_text({tree->keep(value.data(), value.size()), value.size()}), true;
  }
  bool key(const std::string& value) const { return string(value); }
  bool binary(const nlohmann::json::binary_t& /*value*/) const { return null(); }
  bool start_array(std::size_t /*size*/) const { return tree->open(), true; }
  bool start_object(std::size_t /*size*/) const { return tree->open(), true; }
  bool end_array() const { return tree->close(), true; }
  bool end_object() const { return tree->close(), true; }
  static bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                          const std::exception& error) {
    damaged("{}", json_complaint(error));
  }

  GeoTree* tree;
};

class GeoTextEncoder : public GeoEncoder {
 public:
  GeoTextEncoder(Sink sink, bool& mended) : sink_(std::move(sink)), mended_(mended) {}

  bool is_binary() const override { return false; }
  void open(char bracket) override {
    put("{}", bracket);
    levels_.push_back({bracket == '{', 0});
  }
  void close() override {
    buffer_.push_back(levels_.back().is_object ? '}' : ']');
    levels_.pop_back();
  }
  void text(std::string_view value) override {
    using Handler = nlohmann::json::error_handler_t;
    const nlohmann::json json(value);
    const std::string quoted = json.dump(-1, ' ', false, Handler::replace);
    if (quoted == json.dump(-1, ' ', false, Handler::ignore)) return put("{}", quoted);
    mended_ = true;  // Escapes keep apart names that one replacement character would not.
    put("{}", nlohmann::json(printable(value)).dump(-1, ' ', false, Handler::replace));
  }
  void integer(std::int64_t value) override { put("{}", value); }
  void boolean(bool value) override { put("{}", value); }

  void numbers(Storage storage, std::span<const std::byte> bytes) override {
    open('[');
    with_type(storage, [&]<class T>(T) {
      for (const T value :
           std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T))) {
        // A reader takes "-0" for a whole number, and rounds a float's shortest spelling twice.
        if (value == 0 && std::signbit(value)) {
          put("-0.0");
        } else if constexpr (std::is_same_v<T, float>) {
          put("{:.9g}", value);
        } else {
          put("{}", value);
        }
      }
    });
    close();
  }

  void finish() override {
    buffer_.push_back('\n');
    flush();
  }

 private:
  struct Level {
    bool is_object;
    std::size_t count;
  };

  void flush() {
    sink_({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    if (buffer_.size() > 1 << 20) flush();
    if (!levels_.empty() && levels_.back().count++ > 0) {
      const bool is_value = levels_.back().count % 2 == 0;
      buffer_.push_back(levels_.back().is_object && is_value ? ':' : ',');
      if (levels_.size() <= 3 && !is_value) buffer_.push_back('\n');
    }
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
  }

  Sink sink_;
  bool& mended_;
  fmt::memory_buffer buffer_;
  std::vector<Level> levels_;
};

}  // namespace

void parse_geo_text(std::string_view bytes, GeoTree& tree) {
  GeoTextReader reader{&tree};
  nlohmann::json::sax_parse(bytes, &reader);
}

std::unique_ptr<GeoEncoder> make_text_encoder(GeoEncoder::Sink sink, bool& mended) {
  return std::make_unique<GeoTextEncoder>(std::move(sink), mended);
}

}  // namespace kiln::impl
