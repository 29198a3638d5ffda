// A group is orange on grey. Text and whole numbers are labels, and each gets a hue. One real
// number goes along a ramp. Colours stay, directions are centred on grey, and any other tuple is
// stretched over the range of each component.

#include "editor/false_colours.hpp"

#include <cmath>

#include <kiln/geo/selection.hpp>

#include "editor/drawing.hpp"
#include "editor/model.hpp"

namespace kiln::editor {
namespace {

Vec3 linear(const Vec3& shown) {
  return shown.cwiseMax(0).array().pow(2.2F);
}

/// From dark blue through green to yellow, ever lighter. The page's legend has the same stops.
Vec3 along_ramp(float share) {
  const std::array stops{Vec3(0.2F, 0.15F, 0.5F), Vec3(0.1F, 0.6F, 0.55F), Vec3(1, 0.9F, 0.2F)};
  const float place = share > 0 ? 2 * std::min(share, 1.0F) : 0;
  const std::size_t first = place < 1 ? 0 : 1;
  return linear(stops[first] +
                (place - static_cast<float>(first)) * (stops[first + 1] - stops[first]));
}

/// Steps of the golden angle keep neighbouring labels far apart.
Vec3 hue_of(std::uint64_t label) {
  const float angle = 2.39996F * static_cast<float>(label % 4093);
  return linear(0.6F + 0.35F * (Eigen::Array3f(0, -2.094F, 2.094F) + angle).cos());
}

std::optional<AttributeInfo> attribute_of(const Detail& detail, Domain domain,
                                          const std::string& name) {
  for (const AttributeInfo& info : detail.attributes(domain)) {
    if (info.name == name && !info.type.is_array()) return info;
  }
  return std::nullopt;
}

/// The first three components, with zeros for any that it lacks.
Eigen::MatrixX3d numbers_of(const Detail& detail, const AttributeInfo& info) {
  Eigen::MatrixX3d numbers = Eigen::MatrixX3d::Zero(detail.slot_count(info.domain), 3);
  const auto fill = [&]<class Scalar>(Scalar /*kind*/) {
    const int size = std::min(info.type.size, 3);
    numbers.leftCols(size) =
        detail.read_matrix<Scalar>(info.domain, info.name).leftCols(size).template cast<double>();
  };
  switch (info.type.storage) {
    case Storage::float32: fill(float()); break;
    case Storage::float64: fill(double()); break;
    case Storage::int32: fill(std::int32_t()); break;
    case Storage::int64: fill(std::int64_t()); break;
    case Storage::string: break;
  }
  return numbers.array().isFinite().select(numbers, 0);
}

class Painter {
 public:
  Painter(const Detail& whole, const Json& source)
      : domain_(domain_named(source.at("domain"))),
        name_(source.at("name")),
        is_group_(source.at("isGroup")) {
    for (const Detail* each : with_prototypes(whole)) {
      const auto info = is_group_ ? std::nullopt : attribute_of(*each, domain_, name_);
      if (!info || each->slot_count(domain_) == 0) continue;
      const Eigen::MatrixX3d numbers = numbers_of(*each, *info);
      range_.extend(numbers.colwise().minCoeff().transpose());
      range_.extend(numbers.colwise().maxCoeff().transpose());
      is_ramp_ = info->type == ValueType{Storage::float32, 1} ||
                 info->type == ValueType{Storage::float64, 1};
    }
  }

  Json legend() const { return is_ramp_ ? Json{range_.min().x(), range_.max().x()} : Json(); }

  void paint(Detail& detail) const {
    const std::vector<Vec3> colours = is_group_ ? of_group(detail) : of_attribute(detail);
    for (const Domain each : {Domain::point, Domain::vertex, Domain::primitive, Domain::detail}) {
      for (const char* name : {"Cd", "Alpha"}) {
        if (detail.has_attribute(each, name)) detail.remove_attribute(each, name);
      }
    }
    if (colours.empty()) return;
    detail.add_attribute<Vec3>(domain_, "Cd");
    std::ranges::copy(colours, detail.write<Vec3>(domain_, "Cd").begin());
  }

 private:
  /// Calls `visit(handle)` for each element.
  template <class Visit>
  void for_each(const Detail& detail, const Visit& visit) const {
    if (domain_ == Domain::point) std::ranges::for_each(detail.points(), visit);
    if (domain_ == Domain::vertex) std::ranges::for_each(detail.vertices(), visit);
    if (domain_ == Domain::primitive) std::ranges::for_each(detail.primitives(), visit);
  }

  std::vector<Vec3> of_group(const Detail& detail) const {
    if (!detail.has_group(domain_, name_)) return {};
    std::vector<Vec3> colours(detail.slot_count(domain_), Vec3::Constant(0.25F));
    for_each(detail, [&](auto element) {
      if (detail.in_group(element, name_)) colours[element.slot] = {1, 0.25F, 0.03F};
    });
    return colours;
  }

  std::vector<Vec3> of_attribute(const Detail& detail) const {
    const std::optional<AttributeInfo> info = attribute_of(detail, domain_, name_);
    if (!info) return {};
    std::vector<Vec3> colours(detail.slot_count(domain_), Vec3::Ones());
    if (info->type == ValueType{Storage::string, 1}) {
      for_each(detail, [&](auto element) {
        colours[element.slot] =
            hue_of(std::hash<std::string>()(detail.get<std::string>(element, name_)));
      });
      return colours;
    }
    const Eigen::MatrixX3d numbers = numbers_of(detail, *info);
    const bool is_label =
        info->type == ValueType{Storage::int32, 1} || info->type == ValueType{Storage::int64, 1};
    for (Eigen::Index row = 0; row < numbers.rows(); ++row) {
      const Eigen::Vector3d value = numbers.row(row);
      const Vec3 share =
          (value - range_.min()).cwiseQuotient(range_.sizes().cwiseMax(1e-300)).cast<float>();
      if (is_label) {
        colours[row] = hue_of(static_cast<std::uint64_t>(std::fmod(std::abs(value.x()), 4093)));
      } else if (info->type.size == 1) {
        colours[row] = along_ramp(share.x());
      } else if (info->role == Role::colour) {
        colours[row] = value.cast<float>();
      } else if (info->role == Role::normal || info->role == Role::vector) {
        colours[row] = linear(0.5F + 0.5F * value.normalized().cast<float>().array());
      } else {
        colours[row] = linear(share);
      }
    }
    return colours;
  }

  Domain domain_;
  std::string name_;
  bool is_group_;
  Eigen::AlignedBox3d range_;
  bool is_ramp_ = false;
};

}  // namespace

Json show_as_colours(Detail& detail, const Json& source) {
  const Painter painter(detail, source);
  std::map<const Detail*, Detail> painted;
  for (const Detail* each : with_prototypes(detail)) {
    Detail own = *each;
    for (const auto& [name, prototype] : each->prototypes())
      own.set_prototype(name, painted.at(prototype.get()));
    painter.paint(own);
    painted.emplace(each, std::move(own));
  }
  detail = painted.at(&detail);
  return painter.legend();
}

}  // namespace kiln::editor
