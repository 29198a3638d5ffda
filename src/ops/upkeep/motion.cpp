#include "ops/upkeep/motion.hpp"

#include "base/fail.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/edit/reversal.hpp"
#include "geo/scene/instances.hpp"
#include "ops/upkeep/surface_change.hpp"

namespace kiln::impl {
namespace {

bool can_move(const Attribute& attribute) {
  const Role role = attribute.info.role;
  return role != Role::none && role != Role::colour && role != Role::texcoord && role != Role::edge;
}

/// The nearest rotation, by Newton's iteration for the polar decomposition. A mirror image has
/// none, so it is given that of its opposite.
Eigen::Quaterniond rotation_in(Eigen::Matrix3d linear) {
  if (linear.determinant() == 0) return Eigen::Quaterniond::Identity();
  for (int step = 0; step < 30 && !(linear.isUnitary(1e-12) && linear.determinant() > 0); ++step) {
    linear /= std::cbrt(linear.determinant());
    linear = (linear + linear.inverse().transpose()).eval() / 2;
  }
  return Eigen::Quaterniond(linear).normalized();
}

}  // namespace

Motion::Motion(const Affine& map)
    : map_(map),
      for_normals_(map_for_normals(map.linear())),
      mirrors_(map.linear().determinant() < 0) {}

template <class Real>
void Motion::apply_to(const AttributeInfo& info, Real* value) const {
  Eigen::Map<Eigen::Matrix<Real, 3, 1>> vector(value);
  const Vec3d old = vector.template cast<double>();
  if (info.role == Role::position) {
    vector = (map_ * old).cast<Real>();
  } else if (info.role == Role::vector) {
    vector = (map_.linear() * old).cast<Real>();
    if (info.type.size == 4 && mirrors_) value[3] = -value[3];
  } else if (info.role == Role::normal) {
    if (const Vec3d turned = for_normals_ * old; !turned.isZero(0))
      vector = turned.normalized().cast<Real>();
  } else if (info.role == Role::quaternion) {
    Eigen::Map<Eigen::Quaternion<Real>> rotation(value);
    rotation =
        (rotation_in(map_.linear()) * rotation.template cast<double>()).template cast<Real>();
  } else {
    const std::size_t side = info.type.size == 9 ? 3 : 4;
    for (Real* column = value; column < value + side * side; column += side) {
      Eigen::Map<Eigen::Matrix<Real, 3, 1>> top(column);
      top = (map_.linear() * top.template cast<double>() +
             map_.translation() * (side == 4 ? column[3] : 0))
                .template cast<Real>();
    }
  }
}

void Motion::apply(const AttributeInfo& info, std::byte* row) const {
  if (info.type.storage == Storage::float32) return apply_to(info, reinterpret_cast<float*>(row));
  apply_to(info, reinterpret_cast<double*>(row));
}

Affine compose(const Vec3& translate, const Vec3& rotate, const Vec3& scale, const Vec3& pivot) {
  Affine map = Affine::Identity();
  map.translate(translate.cast<double>() + pivot.cast<double>());
  for (int axis = 2; axis >= 0; --axis) {
    Eigen::Matrix3d turn =
        Eigen::AngleAxisd(radians(rotate[axis]), Vec3d::Unit(axis)).toRotationMatrix();
    if (std::fmod(rotate[axis], 90.0F) == 0)
      turn = turn.array().round();  // Quarter turns are exact.
    map.linear() = map.linear() * turn;
  }
  return map.scale(scale.cast<double>()).translate(-pivot.cast<double>());
}

void check_range(const Affine& map, const Eigen::AlignedBox3d& bounds) {
  if (!bounds.sizes().allFinite() || bounds.isEmpty()) return;
  const Vec3d reach =
      (map * bounds.center()).cwiseAbs() + map.linear().cwiseAbs() * bounds.sizes() / 2;
  if (!(reach.array() <= std::numeric_limits<float>::max()).all())
    fail(ErrorCode::invalid_argument, "its result has positions that are not finite");
}

void move_rows(Table& table, const Selected& elements,
               const std::function<Motion(std::uint32_t)>& motion_of) {
  if (elements.empty()) return;
  std::vector<std::pair<const Attribute*, std::byte*>> columns;
  for (Attribute& attribute : table.attributes) {
    if (!can_move(attribute)) continue;
    columns.emplace_back(&attribute, edit_rows(table, attribute, elements));
  }
  if (columns.empty()) return;
  elements.parallel_for_each([&](std::uint32_t slot) {
    const Motion motion = motion_of(slot);
    for (const auto& [attribute, rows] : columns)
      motion.apply(attribute->info, rows + slot * attribute->values.stride());
  });
}

void move_points(Detail& detail, const Selected& points,
                 const std::function<Motion(std::uint32_t)>& motion_of) {
  Store& store = store_of(detail);
  const bool is_all = points.size() == store.points.live;
  const auto on_points = [&](const Table& table) {
    return Selected(
        is_all ? all_of(table)
               : convert(store, points.members(), ElementKind::point, kind_of(table.domain)));
  };
  const auto motion_of_primitive = [&](std::uint32_t slot) {
    return motion_of(store.points_of(slot)[0]);
  };
  const Selected primitives = on_points(store.primitives);
  if (std::ranges::any_of(store.vertices.attributes, can_move)) {
    move_rows(store.vertices, on_points(store.vertices),
              [&](std::uint32_t slot) { return motion_of(store.vertex_points[slot]); });
  }
  move_rows(store.primitives, primitives, motion_of_primitive);
  std::vector<std::uint32_t> mirrored;
  for (const std::uint32_t primitive : primitives) {
    if (!store.corners[primitive].open && motion_of_primitive(primitive).mirrors())
      mirrored.push_back(primitive);
  }
  reverse_primitives(store, mirrored);
  // Points go last, because a motion may depend on where they were.
  const Instances instances(store);
  const Selected moved = instances.among(points);
  std::vector<Affine> placements(moved.size());
  parallel_for(moved.size(), [&](std::uint32_t i) {
    placements[i] = motion_of(moved[i]).map() * instances.placement(moved[i]);
  });
  move_rows(store.points, points, motion_of);
  set_placements(store, moved, placements);

  if (is_all) return;
  const Selected stretched = primitives_on(store, points).where([&](std::uint32_t slot) {
    return !primitives.contains(slot);
  });
  surface_changed(store, Change::reshaped, points_of(store, stretched));
}

}  // namespace kiln::impl
