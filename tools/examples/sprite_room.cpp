// Draws a room of sprites under each card order, and counts the pixels that differ from the
// z-buffer's.

#include <array>
#include <iostream>
#include <string_view>

#include <kiln/kiln.hpp>

namespace {

enum Sprite : std::uint8_t { tile, rug, bricks, knight, tree, water, sprite_count };

constexpr int side = 8;
// clang-format off
constexpr std::array<std::string_view, side> art{
    "sssssssS" "yyyyyyyy" "bbbBbbbB" "...rr..." "...gg..." "uuuuuuuu",
    "sssssssS" "yrrrrrry" "bbbBbbbB" "..wwww.." "..gggG.." "uUUuuuuu",
    "ssSssssS" "yrryyrry" "BBBBBBBB" "..wkkw.." ".ggggGG." "uuuuuuuu",
    "sssssssS" "yryrryry" "bBbbbBbb" ".wwwwww." ".gGgggG." "uuuuUUuu",
    "sssssssS" "yryrryry" "bBbbbBbb" "w.wUUw.w" "gggggGGG" "uuuuuuuu",
    "sssssSsS" "yrryyrry" "BBBBBBBB" "..wUUw.." ".GGGGGG." "uuUUuuuu",
    "sssssssS" "yrrrrrry" "bbbBbbbB" "..w..w.." "...BB..." "uuuuuuUU",
    "SSSSSSSS" "yyyyyyyy" "BBBBBBBB" "..k..k.." "...BB..." "uuuuuuuu"};
// clang-format on

kiln::Texture paint_atlas() {
  constexpr std::string_view letters = ".sSyrbBwkgGuU";
  constexpr std::array<std::uint32_t, letters.size()> colours{
      0,        0xB9AD94, 0x988C75, 0xE8B84A, 0xB0303A, 0xB5694A, 0x6B4433,
      0xE4E8F0, 0x2A2A38, 0x5FA848, 0x3B7A3A, 0x3C78C8, 0x2A4E9A};
  kiln::Image image{side * sprite_count, side, {}};
  for (const std::string_view row : art) {
    for (const char letter : row) {
      const auto byte = [&](int shift) {
        return static_cast<std::uint8_t>(colours[letters.find(letter)] >> shift);
      };
      image.pixels.push_back(
          {byte(16), byte(8), byte(0), static_cast<std::uint8_t>(letter == '.' ? 0 : 255)});
    }
  }
  return {.image = std::make_shared<kiln::Image>(std::move(image))};
}

kiln::Detail build_room() {
  kiln::Detail room;
  const auto put = [&](Sprite sprite, const kiln::Vec3& anchor, const kiln::Vec2& size) {
    const auto left = static_cast<float>(sprite);
    const bool lies = sprite == tile || sprite == rug || sprite == water;
    kiln::add_card(
        room, anchor,
        {.kind = lies ? kiln::CardKind::flat : kiln::CardKind::upright,
         .size = size,
         .atlas = {(left + 0.001F) / +sprite_count, 0, (left + 0.999F) / +sprite_count, 1}});
  };
  for (int column = 0; column < 7; ++column) {
    const float x = static_cast<float>(column) + 0.5F;
    put(bricks, {x, 0, 0}, {1, 1});
    for (int row = 0; row < 5; ++row) {
      const bool is_pit = column == 5 && row == 3;
      put(is_pit ? water : tile, {x, is_pit ? -0.7F : 0, static_cast<float>(row) + 0.5F}, {1, 1});
    }
  }
  put(bricks, {5.5F, -0.7F, 3}, {1, 0.7F});
  put(rug, {2.5F, 0, 2.5F}, {3, 3});
  put(knight, {1.9F, 0, 1.7F}, {1, 1.3F});
  put(knight, {3.1F, 0, 3.4F}, {1, 1.3F});
  put(knight, {5.5F, -0.7F, 3.7F}, {1, 1.4F});
  put(tree, {5.2F, 0, 1.2F}, {1.8F, 2.3F});
  put(knight, {5.6F, 0, 1.6F}, {1, 1.3F});
  kiln::assign_material(room, {.name = "sprites", .colour_texture = paint_atlas()});
  kiln::set_render_state(room, {.alpha_cutoff = 0.5F});
  return room;
}

}  // namespace

int main() try {
  const kiln::Detail room = build_room();
  const kiln::Camera camera{.eye = kiln::Vec3(3.5F, 10.4F, 14.4F),
                            .target = kiln::Vec3(3.5F, 0.4F, 2.4F),
                            .ortho_height = 5};
  kiln::RenderOptions picture{.width = 360, .height = 240, .camera = camera, .unlit = true};
  const kiln::Image truth = kiln::render(kiln::compile(room), picture);
  kiln::save(truth, "room-z-buffer.png");

  picture.painter = true;
  using enum kiln::CardOrder;
  for (const auto& [order, name] : {std::pair(planes, "planes"),
                                    {highest_point, "highest-point"},
                                    {rows, "rows"},
                                    {tiles, "tiles"}}) {
    kiln::Detail sorted = room;
    kiln::sort_cards(sorted, {.camera = camera, .order = order});
    const kiln::Image image = kiln::render(kiln::compile(sorted), picture);
    kiln::save(image, std::string("room-").append(name).append(".png"));
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
      wrong += image.pixels[i] == truth.pixels[i] ? 0 : 1;
    std::cout << name << ": " << wrong << " wrong pixels\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
