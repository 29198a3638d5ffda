#pragma once

#include "harness/harness.hpp"

namespace kiln::test {

/// Builds a scene in which each card has an `id`, counted from 0, and a colour of its own.
class CardScene {
 public:
  CardScene() {
    mesh.add_attribute<int>(Domain::primitive, "id");
    mesh.add_attribute<Vec3>(Domain::primitive, "Cd");
  }

  PrimitiveId flat(const Vec3& anchor, const Vec2& size = Vec2::Ones()) {
    return label(add_card(mesh, anchor, {CardKind::flat, size}));
  }
  PrimitiveId upright(const Vec3& anchor, const Vec2& size = {0.8F, 1.6F}) {
    return label(add_card(mesh, anchor, {CardKind::upright, size}));
  }
  PrimitiveId outline(const std::vector<Vec3>& corners) {
    return label(add_outline(mesh, corners));
  }

  template <class T>
  void set(PrimitiveId card, const char* name, const T& value) {
    mesh.add_attribute<T>(Domain::primitive, name);
    mesh.set(card, name, value);
  }

  Detail mesh;

 private:
  PrimitiveId label(PrimitiveId card) {
    mesh.set(card, "id", static_cast<int>(card.slot));
    const auto shade = static_cast<int>(card.slot * 11 % 63 + 1);
    mesh.set(card, "Cd", Eigen::Vector3i(shade % 4, shade / 4 % 4, shade / 16).cast<float>() / 3);
    return card;
  }
};

inline Camera tilted_camera() {
  return {.eye = Vec3(2, 9, 10), .target = Vec3::Zero(), .ortho_height = 6};
}

/// Pixels that differ by more than two of their nine samples could make them.
inline int wrong_pixels(const Image& a, const Image& b) {
  int count = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    count +=
        std::ranges::equal(a.pixels[i], b.pixels[i],
                           [](int x, int y) {
                             return std::abs(srgb_to_linear(static_cast<float>(x) / 255) -
                                             srgb_to_linear(static_cast<float>(y) / 255)) < 0.23F;
                           })
            ? 0
            : 1;
  return count;
}

/// Sorts a copy, and compares its painter's picture with the z-buffer's of the original.
inline int wrong_pixels(const Detail& mesh, const SortCardsOptions& options,
                        SortCardsResult* result = nullptr) {
  RenderOptions picture{.width = 96, .height = 72, .camera = options.camera, .unlit = true};
  const Image truth = render(compile(mesh), picture);
  Detail sorted = mesh;
  const SortCardsResult own = sort_cards(sorted, options);
  sorted.validate();
  if (result) *result = own;
  picture.painter = true;
  return wrong_pixels(truth, render(compile(sorted), picture));
}

}  // namespace kiln::test
