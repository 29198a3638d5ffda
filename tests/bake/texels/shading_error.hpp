#pragma once

// How a saved normal map shades, by the glTF specification and without Kiln's reader. The
// benchmarks use it too.

#include <cstring>
#include <fstream>
#include <numbers>

#include <nlohmann/json.hpp>
#include <stb_image.h>

#include <kiln/kiln.hpp>

namespace kiln::test {

/// The first primitive of a GLB file.
class MappedGlb {
 public:
  explicit MappedGlb(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    std::uint32_t length = 0;
    std::memcpy(&length, &bytes.at(12), 4);
    json_ = nlohmann::json::parse(bytes.substr(20, length));
    buffer_ = bytes.substr(28 + length);

    const nlohmann::json primitive = json_["meshes"][0]["primitives"][0];
    positions = list<Vec3>(primitive["attributes"]["POSITION"]);
    normals_ = list<Vec3>(primitive["attributes"]["NORMAL"]);
    tangents_ = list<Vec4>(primitive["attributes"]["TANGENT"]);
    uvs_ = list<Vec2>(primitive["attributes"]["TEXCOORD_0"]);
    indices = list<std::uint16_t>(primitive["indices"]);

    const nlohmann::json& material = json_["materials"][primitive["material"].get<int>()];
    const int image = json_["textures"][material["normalTexture"]["index"].get<int>()]["source"];
    const std::string png = view(json_["images"][image]["bufferView"]);
    int channels = 0;
    pixels_.reset(stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(png.data()),
                                        static_cast<int>(png.size()), &side_, &side_, &channels,
                                        3));
  }

  template <class T>
  T blend(const std::vector<T>& values, std::size_t triangle, const Vec3& weights) const {
    const std::uint16_t* own = &indices[3 * triangle];
    return weights[0] * values[own[0]] + weights[1] * values[own[1]] + weights[2] * values[own[2]];
  }

  Vec3 shading_normal(std::size_t triangle, const Vec3& weights) const {
    const Vec3 normal = blend(normals_, triangle, weights).normalized();
    const Vec4 tangent = blend(tangents_, triangle, weights);
    const Vec3 along = tangent.head<3>().normalized();
    const Vec3 tilt = texel(blend(uvs_, triangle, weights)) * 2 - Vec3::Ones();
    return (tilt.x() * along + tilt.y() * tangent.w() * normal.cross(along) + tilt.z() * normal)
        .normalized();
  }

  std::vector<Vec3> positions;
  std::vector<std::uint16_t> indices;

 private:
  std::string view(int number) const {
    const nlohmann::json& own = json_["bufferViews"][number];
    return buffer_.substr(own.value("byteOffset", 0), own["byteLength"]);
  }

  template <class T>
  std::vector<T> list(int number) const {
    const nlohmann::json& accessor = json_["accessors"][number];
    const std::string bytes = view(accessor["bufferView"]).substr(accessor.value("byteOffset", 0));
    std::vector<T> values(accessor["count"].get<std::size_t>());
    std::copy_n(bytes.begin(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
    return values;
  }

  /// Bilinear, from the top left.
  Vec3 texel(const Vec2& uv) const {
    const Eigen::Array2f place = uv.array() * static_cast<float>(side_) - 0.5F;
    Vec3 sum = Vec3::Zero();
    for (int i = 0; i < 4; ++i) {
      const Eigen::Array2i corner = place.floor().cast<int>() + Eigen::Array2i(i % 2, i / 2);
      const Eigen::Array2i within = corner.max(0).min(side_ - 1);
      const stbi_uc* pixel = pixels_.get() + std::ptrdiff_t{3} * (within.y() * side_ + within.x());
      sum += (1 - (place - corner.cast<float>()).abs()).prod() / 255 *
             Vec3(pixel[0], pixel[1], pixel[2]);
    }
    return sum;
  }

  nlohmann::json json_;
  std::string buffer_;
  std::vector<Vec3> normals_;
  std::vector<Vec4> tangents_;
  std::vector<Vec2> uvs_;
  std::unique_ptr<stbi_uc, void (*)(void*)> pixels_{nullptr, stbi_image_free};
  int side_ = 0;
};

/// The mean by area, in degrees, against the `N` of the nearest place on a detailed model.
inline double mean_shading_error(const std::filesystem::path& path, const Detail& detailed) {
  const MappedGlb glb(path);
  const Raycaster rays(compile(detailed));
  double sum = 0;
  double total = 0;
  for (std::size_t triangle = 0; triangle < glb.indices.size() / 3; ++triangle) {
    const auto corner = [&](int i) { return glb.blend(glb.positions, triangle, Vec3::Unit(i)); };
    const double area = (corner(1) - corner(0)).cross(corner(2) - corner(0)).norm();
    // The centres of the six upright triangles of nine.
    for (const Vec3& ninths : {Vec3(7, 1, 1), Vec3(1, 7, 1), Vec3(1, 1, 7), Vec3(4, 4, 1),
                               Vec3(4, 1, 4), Vec3(1, 4, 4)}) {
      const Vec3 place = glb.blend(glb.positions, triangle, ninths / 9);
      const Vec3 truth =
          detailed.interpolate<Vec3>(rays.closest_point(place).value(), "N").normalized();
      sum += area * std::acos(std::min(truth.dot(glb.shading_normal(triangle, ninths / 9)), 1.0F));
      total += area;
    }
  }
  return sum / total * 180 / std::numbers::pi;
}

}  // namespace kiln::test
