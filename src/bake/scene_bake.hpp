#pragma once

#include <list>
#include <map>
#include <memory>

#include "bake/baker.hpp"
#include "bake/sampling/sampler.hpp"

namespace kiln::impl {

/// The Detail itself or one of its prototypes, while it is being baked.
struct BakeJob {
  const Detail* original;
  Selected primitives;
  std::vector<Affine> placements;
  double share = 0;
  Detail detail{};
  Store instances{};  ///< Set aside, since their `Cd` is a tint.
  std::shared_ptr<Subject> subject{};
  std::optional<Sampler> sampler{};
};

/// A bake of a scene. It builds one World, and bakes each prototype with rays that are cast from
/// where that is placed. The Bake and the options outlive it.
class SceneBake {
 public:
  /// Without `sees_instances`, they are taken for plain points.
  SceneBake(Detail root, const Bake& bake, const BakeOptions& options, bool sees_instances = true);

  /// Gives each job a progressive Sampler, which `write` will then go by.
  void start_jobs();
  /// Sets `baked` to the scene with its new values. Jobs that were not started are done on the way.
  BakeResult write(Detail& baked);
  /// The same, but to textures. No job has been started.
  BakeResult write_textures(Detail& baked);

  const Detail& root() const { return root_; }
  std::list<BakeJob>& jobs() { return jobs_; }
  const std::list<BakeJob>& jobs() const { return jobs_; }
  /// What rays meet. Jobs have been started, and there is at least one.
  const Scene& scene() const;

 private:
  void open(BakeJob& job, std::size_t spare, const Progress& progress);
  void fit(BakeJob& job, Baker& baker, std::size_t spare, const Progress& progress);
  void keep_version(const BakeJob& job, Detail detail,
                    std::map<const Detail*, Detail>& versions) const;
  void assemble(std::map<const Detail*, Detail> versions, Detail& baked) const;

  Detail root_;
  const Bake& bake_;
  const BakeOptions& options_;
  bool is_scene_;  // Else the one job's Surface is all that rays meet.
  std::vector<Instance> occluders_;
  std::optional<Scene> scene_;
  std::optional<World> world_;
  std::size_t spare_triangles_ = 0;
  std::list<BakeJob> jobs_;
};

}  // namespace kiln::impl
