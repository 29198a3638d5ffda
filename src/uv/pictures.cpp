#include "uv/pictures.hpp"

#include <set>

#include <kiln/ops/attributes.hpp>

#include "geo/attributes/writing.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/select/queries.hpp"
#include "ops/scene/packing.hpp"
#include "uv/islands.hpp"
#include "uv/packing/packer.hpp"

namespace kiln::impl {
namespace {

/// The Detail and its placed prototypes, if they have polygons and those coordinates.
std::vector<const Detail*> meshes_with(const Detail& root, const std::string& attribute) {
  std::vector<const Detail*> meshes{&root};
  for (const NamedPrototype& each : placed_prototypes(root)) meshes.push_back(each.detail);
  std::erase_if(meshes, [&](const Detail* each) {
    return each->primitive_count() == 0 || !each->find_attribute(attribute);
  });
  if (meshes.empty()) read_uvs(store_of(root), attribute);  // Which says what is missing.
  return meshes;
}

/// Soft colours from yellow round to violet, which leaves red for faults.
Vec3 colour_of_chart(std::uint32_t chart) {
  const double hue = 0.14 + 0.62 * std::fmod(chart * std::numbers::phi, 1.0);
  const Eigen::Array3d phases = 2 * pi * (hue - Eigen::Array3d(0, 1, 2) / 3);
  return (0.45 + 0.27 * phases.cos()).cast<float>();
}

class LayoutBuilder {
 public:
  void add(const Islands& islands, const Store& store, const Vec2& origin) {
    std::set<std::pair<float, float>> pages{{0, 0}};
    for (std::uint32_t face = 0; face < islands.mesh.face_count(); ++face) {
      double area = 0;
      islands.mesh.for_each_triangle(face, [&](std::uint32_t i) { area += islands.area(i); });
      const Corners run = store.corners[islands.mesh.primitives[face]];
      const std::span uvs = std::span(islands.uvs).subspan(run.first, run.count());
      add_polygon(uvs, origin, 0,
                  area < 0 ? Vec3(0.9F, 0.05F, 0.03F) : colour_of_chart(islands.numbers[face]));
      const Vec2 page = ((uvs[0] + uvs[1] + uvs[2]) / 3).array().floor();
      if (area != 0 && pages.size() < most_pages) pages.emplace(page.x(), page.y());
    }
    for (const auto& [u, v] : pages) {
      const std::array<Vec2, 4> square{{{u, v}, {u + 1, v}, {u + 1, v + 1}, {u, v + 1}}};
      add_polygon(square, origin, -0.001F, Vec3::Constant(0.008F));
    }
  }

  Detail finish() {
    std::ranges::copy(colours_,
                      output_rows<Vec3>(store_of(model_), Domain::primitive, standard::colour));
    return std::move(model_);
  }

 private:
  void add_polygon(std::span<const Vec2> uvs, const Vec2& origin, float depth, const Vec3& colour) {
    points_.clear();
    for (const Vec2& uv : uvs)
      points_.push_back(model_.add_point({origin.x() + uv.x(), origin.y() + uv.y(), depth}));
    model_.add_polygon(points_);
    colours_.push_back(colour);
  }

  Detail model_;
  std::vector<PointId> points_;
  std::vector<Vec3> colours_;
};

/// Its colour changes across it, which tells the charts apart.
std::shared_ptr<const Image> chequer_image() {
  constexpr int squares = 32;
  Image image{squares, squares, std::vector<Image::Pixel>(std::size_t{squares} * squares)};
  for (int y = 0; y < squares; ++y) {
    for (int x = 0; x < squares; ++x) {
      const auto shade = [](int step) { return static_cast<std::uint8_t>(60 + 4 * step); };
      image.at(x, y) = (x + y) % 2 == 0 ? Image::Pixel{240, 240, 240, 255}
                                        : Image::Pixel{shade(x), shade(y), shade(squares - x), 255};
    }
  }
  return std::make_shared<const Image>(std::move(image));
}

}  // namespace

Detail layout_model(const Detail& detail, const std::string& attribute) {
  const std::vector<const Detail*> meshes = meshes_with(detail, attribute);
  const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(meshes.size())));
  LayoutBuilder builder;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const Store& store = store_of(*meshes[i]);
    const std::size_t row = i / columns;
    const Vec2 cell(static_cast<float>(i % columns), -static_cast<float>(row));
    builder.add(Islands(store, Selected(all_of(store.primitives)), attribute), store, 1.05F * cell);
  }
  return builder.finish();
}

Detail chequered_model(Detail detail, const std::string& attribute) {
  meshes_with(detail, attribute);
  const Material chequer{.colour_texture = {.image = chequer_image()}};
  change_each_prototype(detail, [&](Detail& geometry, const NamedPrototype& /*original*/) {
    if (geometry.primitive_count() == 0 || !geometry.find_attribute(attribute)) return;
    Store& store = store_of(geometry);
    const Array<Vec2> uvs = read_uvs(store, attribute);
    output_reals(store, Domain::vertex, standard::uv, 2).set(0, uvs);
    while (const auto colours = geometry.find_attribute(standard::colour))
      geometry.remove_attribute(colours->domain, standard::colour);
    geometry.set_material("checker", chequer);
    assign_material(geometry, {.name = "checker"});
  });
  return detail;
}

}  // namespace kiln::impl
