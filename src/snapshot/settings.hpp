#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <kiln/base/filter.hpp>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// The attributes that say how a primitive is treated, as against how it looks.
enum class Setting : std::uint8_t {
  category,
  mask,
  collision_group,
  layer,
  sort_order,
  sort_group,
  queue,
  ztest,
  zwrite,
  blend,
  alpha_cutoff,
};

inline constexpr std::array<std::string_view, 11> setting_names{
    standard::category,   standard::mask,       standard::collision_group, standard::layer,
    standard::sort_order, standard::sort_group, standard::queue,           standard::ztest,
    standard::zwrite,     standard::blend,      standard::alpha_cutoff};

/// Null if neither the primitives nor the detail have it.
const Attribute* find_setting(const Store& store, std::string_view name);

/// A copy of a Detail's settings, from its primitives or else its detail. Any kind of number will
/// do for a number. It keeps its buffers.
class Settings {
 public:
  Settings() = default;
  explicit Settings(const Store& store) { update(store); }

  void update(const Store& store);

  bool has(Setting setting) const { return find(setting).has_value(); }
  bool has_filters() const {
    return has(Setting::category) || has(Setting::mask) || has(Setting::collision_group);
  }
  bool is_text(Setting setting) const;

  /// These throw `type_mismatch`.
  double number(Setting setting, std::uint32_t primitive, double fallback) const {
    return has(setting) ? number(setting, primitive) : fallback;
  }
  /// A number that stands for a number or a text; 0 for an empty one or a missing setting.
  double label(Setting setting, std::uint32_t primitive) const;
  /// Empty if the setting is missing.
  std::string_view text(Setting setting, std::uint32_t primitive) const;
  Filter filter(std::uint32_t primitive) const;

 private:
  const std::optional<Attribute>& find(Setting setting) const {
    return copies_[static_cast<std::size_t>(setting)];
  }
  double number(Setting setting, std::uint32_t primitive) const;

  std::array<std::optional<Attribute>, setting_names.size()> copies_;
  std::array<Version, setting_names.size()> versions_;
};

}  // namespace kiln::impl
