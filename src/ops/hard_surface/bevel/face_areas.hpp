#pragma once

#include <unordered_map>

#include "geo/store/store.hpp"

namespace kiln::impl::bevelling {

/// `Store::area_vector`, remembered for large faces, which are asked about at each of their edges.
/// The Store must not change meanwhile.
class FaceAreas {
 public:
  explicit FaceAreas(const Store& store) : store_(store) {}

  Vec3d of(std::uint32_t face) const {
    constexpr std::uint32_t large = 16;
    if (store_.corners[face].count() < large) return store_.area_vector(face);
    const auto [entry, is_new] = known_.try_emplace(face, Vec3d::Zero());
    if (is_new) entry->second = store_.area_vector(face);
    return entry->second;
  }

 private:
  const Store& store_;
  mutable std::unordered_map<std::uint32_t, Vec3d> known_;
};

}  // namespace kiln::impl::bevelling
