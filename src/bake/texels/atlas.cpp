#include "bake/texels/atlas.hpp"

#include <bit>
#include <map>

#include "base/scan.hpp"
#include "uv/packing/packer.hpp"

namespace kiln::impl {
namespace {

/// Both split a polygon into the same triangles, in the same order.
std::vector<std::uint32_t> surface_triangles(const Surface& surface, const TriangleMesh& mesh) {
  const auto& owners = surface.packed().triangles.primitives;
  std::vector<std::uint32_t> firsts(store_of(surface.detail).primitives.slots);
  for (auto triangle = static_cast<std::uint32_t>(owners.size()); triangle-- > 0;)
    firsts[owners[triangle]] = triangle;
  std::vector<bool> is_baked(owners.size());
  for (const std::uint32_t triangle : surface.triangles) is_baked[triangle] = true;

  std::vector<std::uint32_t> sources(mesh.triangle_count());
  for (std::uint32_t triangle = 0; triangle < sources.size(); ++triangle) {
    const std::uint32_t face = mesh.faces[triangle];
    const std::uint32_t source =
        firsts[mesh.primitives[face]] + triangle - mesh.first_triangles[face];
    KILN_ASSERT(surface.packed().triangle_vertices[source][0] ==
                mesh.vertices[std::size_t{3} * triangle]);
    sources[triangle] = is_baked[source] ? source : no_slot;
  }
  return sources;
}

/// By island. If any runs from one square into another, they are taken to repeat a texture, and all
/// are on the first page.
std::vector<Eigen::Array2i> pages_of(const Islands& islands) {
  std::vector<Box2> boxes(islands.count);
  for (std::uint32_t side = 0; side < islands.mesh.vertices.size(); ++side)
    boxes[islands.island_of(side / 3)].extend(islands.uv(side));
  std::vector<Eigen::Array2i> pages(islands.count, Eigen::Array2i::Zero());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    constexpr float slack = 1e-3F;
    const Eigen::Array2f corner = (boxes[i].min().array() + slack).floor();
    const bool is_on_one = (boxes[i].max().array() < corner + 1 + slack).all();
    if (!is_on_one || corner.abs().maxCoeff() > most_pages)
      return {islands.count, Eigen::Array2i::Zero()};
    pages[i] = corner.cast<int>();
  }
  return pages;
}

constexpr int coarse_side = 256;

/// A bit for each cell of a coarse grid.
using CoarseCells = std::array<std::uint64_t, coarse_side * coarse_side / 64>;

CoarseCells cells_under(const Atlas& atlas, const Canvas& canvas) {
  CoarseCells cells{};
  const auto cover = [&](int y, int begin, int end) {
    for (int cell = y * coarse_side + begin; cell < y * coarse_side + end; ++cell)
      cells[cell / 64] |= std::uint64_t{1} << (cell % 64);
  };
  for (const std::uint32_t face : canvas.faces) {
    atlas.islands.mesh.for_each_triangle(face, [&](std::uint32_t triangle) {
      std::array<Vec2d, 3> corners;
      for (std::uint32_t i = 0; i < 3; ++i)
        corners[i] = atlas.place_of(3 * triangle + i, canvas) * coarse_side / atlas.size;
      scan_triangle(corners, {{0, 0}, {coarse_side, coarse_side}}, cover);
    });
  }
  return cells;
}

/// Puts each on the first canvas of its page that has room for it.
std::vector<Canvas> share_canvases(const Atlas& atlas, std::vector<Canvas> parts) {
  if (parts.size() == 1) return parts;
  std::vector<Canvas> canvases;
  std::vector<CoarseCells> taken;
  for (const Canvas& part : parts) {
    const CoarseCells cells = cells_under(atlas, part);
    std::vector<std::size_t> words;  // Those with any cell.
    int count = 0;
    for (std::size_t word = 0; word < cells.size(); ++word) {
      if (cells[word] != 0) words.push_back(word);
      count += std::popcount(cells[word]);
    }
    const auto has_room = [&](std::size_t i) {
      if ((canvases[i].page != part.page).any()) return false;
      int in_use = 0;
      for (const std::size_t word : words) {
        in_use += std::popcount(cells[word] & taken[i][word]);
        if (100 * in_use > count) return false;
      }
      return true;
    };
    std::size_t number = 0;
    while (number < canvases.size() && !has_room(number)) ++number;
    if (number == canvases.size()) {
      canvases.push_back({{}, part.page});
      taken.emplace_back();
    }
    std::ranges::copy(part.faces, std::back_inserter(canvases[number].faces));
    for (const std::size_t word : words) taken[number][word] |= cells[word];
  }
  return canvases;
}

}  // namespace

Atlas::Atlas(const Surface& own_surface, const Selected& primitives, const TextureTarget& target)
    : surface(own_surface),
      islands(store_of(surface.detail), primitives, target.uv),
      materials(store_of(surface.detail), standard::material),
      size(*target.size),
      sources(surface_triangles(surface, islands.mesh)) {
  const std::vector<Eigen::Array2i> pages = pages_of(islands);
  std::map<std::tuple<int, int, std::string_view>, Canvas> by_material;
  for (std::uint32_t face = 0; face < islands.mesh.face_count(); ++face) {
    const Eigen::Array2i& page = pages[islands.numbers[face]];
    Canvas& part = by_material[{page.y(), page.x(), material_of(face)}];
    part.page = page;
    part.faces.push_back(face);
    islands.mesh.for_each_triangle(face, [&](std::uint32_t triangle) {
      const auto [a, b, c] = islands.corners(triangle);
      const Eigen::Array2f middle = (a + b + c).array() / 3 - page.cast<float>();
      area += std::abs(islands.area(triangle));
      if (islands.area(triangle) == 0) share_unmapped += islands.mesh.area_vector(triangle).norm();
      if ((middle < 0).any() || (middle > 1).any())
        area_outside += std::abs(islands.area(triangle));
    });
  }
  std::vector<Canvas> parts;
  parts.reserve(by_material.size());
  for (auto& entry : by_material) parts.push_back(std::move(entry.second));
  canvases = share_canvases(*this, std::move(parts));
}

}  // namespace kiln::impl
