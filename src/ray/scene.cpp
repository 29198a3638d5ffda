#include "ray/scene.hpp"

#include <map>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace kiln::impl {
namespace {

void check_filters_of(const Snapshot& snapshot) {
  const Packed& packed = Packed::of(snapshot);
  if (snapshot.triangle_count() > 0) packed.settings.filter(packed.triangles.primitives[0]);
}

}  // namespace

/// Adds the parts after the first, with a tree for each Snapshot that they show.
class Scene::Builder {
 public:
  Builder(Scene& scene, const SceneOptions& options) : scene_(scene), options_(options) {
    if (!options.earlier || !options.earlier->is_plain_ || !scene.is_plain_) return;
    for (const auto& mesh : std::span(options.earlier->meshes_).subspan(1))
      earlier_.emplace(&Packed::of(mesh->snapshot), mesh);
  }

  void add_placements(const Snapshot& owner, const Affine& to_world) {
    std::vector<std::uint32_t> meshes;
    for (const Snapshot& part : owner.parts()) meshes.push_back(mesh_for(part));
    scene_.parts_.reserve(scene_.parts_.size() + owner.placements().size());
    for (const Placement& each : owner.placements())
      add_part(meshes[each.part], to_world * Affine(each.transform.affine().cast<double>()),
               each.tint);
  }

  void add_other(const Instance& other) {
    if (!is_invertible(other.transform))
      fail(ErrorCode::invalid_argument, "an instance's transform must be finite and not flat");
    const Affine to_world(other.transform.affine().cast<double>());
    add_part(mesh_for(other.snapshot), to_world, Vec3::Ones());
    add_placements(other.snapshot, to_world);
  }

 private:
  std::uint32_t mesh_for(const Snapshot& snapshot) {
    const Packed* key = &Packed::of(snapshot);
    const auto [entry, is_new] = numbers_.try_emplace(key, scene_.meshes_.size());
    if (!is_new) return entry->second;
    scene_.meshes_.push_back(earlier_.contains(key) ? earlier_.at(key) : build(snapshot));
    try {
      check_filters_of(snapshot);
    } catch (const Error&) {
      scene_.filter_failure_ = std::current_exception();  // It matters only to a ray with a filter.
    }
    return entry->second;
  }

  std::shared_ptr<const MeshTree> build(const Snapshot& snapshot) const {
    auto mesh = std::make_shared<MeshTree>(snapshot, exact_shift(Packed::of(snapshot).own_bounds));
    if (snapshot.triangle_count() == 0) return mesh;
    mesh->tree = scene_.device_.new_scene();
    mesh->attach(scene_.device_, mesh->tree.get(), options_.filter, options_.cuts_out);
    scene_.device_.commit(mesh->tree.get(), options_.progress);
    return mesh;
  }

  void add_part(std::uint32_t number, const Affine& to_world, const Vec3& tint) {
    const MeshTree& mesh = *scene_.meshes_[number];
    const Affine to_local = Eigen::Translation3d(-scene_.shift().cast<double>()) * to_world *
                            Eigen::Translation3d(mesh.shift.cast<double>());
    const Affine3 transform(to_local.cast<float>());
    const bool is_traced = mesh.tree && is_invertible(transform);
    if (is_traced)
      Device::attach(scene_.handle(), scene_.device_.new_instance(mesh.tree.get(), transform),
                     scene_.parts_.size());
    scene_.parts_.push_back({transform, tint, number, is_traced});
  }

  Scene& scene_;
  const SceneOptions& options_;
  std::map<const Packed*, std::shared_ptr<const MeshTree>> earlier_;
  std::map<const Packed*, std::uint32_t> numbers_;
};

Scene::Scene(Snapshot source, const SceneOptions& options)
    : device_(options.earlier  ? options.earlier->device_
              : options.device ? *options.device
                               : Device()),
      filter_(options.filter),
      scene_(device_.new_scene()),
      is_plain_(!options.filter && !options.cuts_out),
      has_wide_packets_(device_.has_wide_packets()) {
  // Slices and instances would claim the same numbers in Embree.
  const bool is_sliced = options.follows_edits && source.placements().empty();
  const Vec3 moved_by = options.shift ? *options.shift : exact_shift(source.bounds());
  own_ = std::make_shared<MeshTree>(std::move(source), moved_by, is_sliced);
  meshes_.push_back(own_);
  parts_.push_back({Affine3::Identity(), Vec3::Ones(), 0, own_->snapshot.triangle_count() > 0});
  if (is_sliced) {
    add_slices();
  } else {
    own_->attach(device_, handle(), filter_, options.cuts_out);
  }

  Builder builder(*this, options);
  builder.add_placements(own_->snapshot, Affine::Identity());
  for (const Instance& other : options.others) builder.add_other(other);
  device_.commit(handle(), options.progress);
}

float Scene::slack(std::size_t part) const {
  if (part == 0) return 0;
  const bool is_placement = part <= snapshot().placements().size();
  return is_placement ? parts_[part].transform.translation().norm() : shift().norm();
}

std::array<Vec3, 3> Scene::corners(std::size_t triangle, std::size_t part) const {
  const MeshTree& mesh = mesh_of(part);
  const std::uint32_t* indices = &mesh.snapshot.indices()[3 * triangle];
  std::array own{mesh.positions[indices[0]], mesh.positions[indices[1]],
                 mesh.positions[indices[2]]};
  if (part == 0) return own;
  for (Vec3& corner : own) corner = parts_[part].transform * corner;
  return own;
}

std::array<Vec3d, 3> Scene::precise_corners(std::size_t triangle, std::size_t part) const {
  const MeshTree& mesh = mesh_of(part);
  const std::uint32_t* indices = &mesh.snapshot.indices()[3 * triangle];
  std::array<Vec3d, 3> own;
  for (std::size_t i = 0; i < 3; ++i) {
    own[i] = mesh.positions[indices[i]].cast<double>();
    if (part > 0) own[i] = parts_[part].transform.cast<double>() * own[i];
  }
  return own;
}

Vec3d Scene::normal(std::size_t triangle, std::size_t part) const {
  const std::array<Vec3d, 3> own = precise_corners(triangle, part);
  const Vec3d wound = polygon_normal(3, [&](std::size_t i) { return own[i]; }).normalized();
  const bool is_mirrored =
      part > 0 && parts_[part].transform.linear().cast<double>().determinant() < 0;
  return is_mirrored ? Vec3d(-wound) : wound;
}

bool Scene::is_left_out(std::size_t triangle, std::size_t part) const {
  const Packed& packed = Packed::of(snapshot(part));
  return filter_ && !filter_->meets(packed.settings.filter(packed.triangles.primitives[triangle]));
}

void Scene::check_filters() const {
  check_filters_of(snapshot());
  if (filter_failure_) std::rethrow_exception(filter_failure_);
}

}  // namespace kiln::impl
