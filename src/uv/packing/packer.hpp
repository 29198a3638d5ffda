#pragma once

#include <kiln/uv/uv.hpp>

#include "uv/packing/stencil.hpp"

namespace kiln::impl {

/// UDIM numbers its tiles in rows of ten, and has a hundred rows.
inline constexpr int pages_in_a_row = 10;
inline constexpr int most_pages = 1000;

struct PackingTerms {
  int size;
  int padding;
  ChartTurn turning = ChartTurn::any;
  /// Texture coordinates for each unit of the silhouettes. Unset, it is the most that fits one
  /// page.
  std::optional<double> scale{};
};

struct Packing {
  /// The share of the pages that is covered.
  double coverage(std::span<const Silhouette> silhouettes) const;

  std::vector<Pose> poses;  ///< For each silhouette, into texture coordinates.
  double scale = 0;
  int pages = 1;
};

/// Throws `invalid_argument` if they cannot fit.
Packing pack_silhouettes(std::span<const Silhouette> silhouettes, const PackingTerms& terms,
                         const Progress& progress);

/// The options that `unwrap` and `pack-uv` share.
void list_page(OptionList& list, std::string& attribute, int& size, int& padding);

}  // namespace kiln::impl
