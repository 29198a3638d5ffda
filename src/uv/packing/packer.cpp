// Charts are placed one by one, the largest first, each in the lowest place and with the turn that
// puts it lowest. They are drawn as cells of a grid with half the padding round them, so small ones
// find the holes and bays of large ones. A search finds the largest scale at which all fit.

#include "uv/packing/packer.hpp"

#include <bit>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "base/options.hpp"
#include "base/parallel.hpp"
#include "uv/packing/free_space.hpp"

namespace kiln::impl {
namespace {

/// The largest charts try many turns, and every place. The rest are too many for that, and matter
/// less.
constexpr std::size_t charts_with_many_turns = 48;
constexpr std::size_t charts_with_full_search = 400;

class Packer {
 public:
  Packer(std::span<const Silhouette> silhouettes, const PackingTerms& terms)
      : silhouettes_(silhouettes), terms_(terms), order_(silhouettes.size()) {
    // A cell is a texel, unless a few charts on a large texture would gain nothing by that.
    const double enough = std::max(1024.0, 48 * std::sqrt(static_cast<double>(silhouettes.size())));
    side_ = terms.size;
    while (side_ >= 2 * enough && side_ % 2 == 0) side_ /= 2;
    margin_ = 0.5 * terms.padding * side_ / terms.size;

    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, std::greater(), [&](std::uint32_t i) {
      const Silhouette& own = silhouettes[i];
      const double bulk =
          own.area + own.size.real() * own.size.imag() + 0.02 * own.perimeter * own.perimeter;
      return std::pair(bulk * tie_breaker(i), i);
    });
  }

  /// No larger scale can fit one page: a chart would be too long, or all of them too much.
  double highest_scale() const {
    double area = 0;
    double perimeter = 0;
    double longest = 0;
    for (const Silhouette& silhouette : silhouettes_) {
      const auto [low, high] = bounds_of(silhouette.segments, first_turn(silhouette));
      area += silhouette.area;
      perimeter += silhouette.perimeter;
      longest = std::max({longest, (high - low).real(), (high - low).imag()});
    }
    if (longest == 0) return 1;
    const double margin = margin_ / side_;
    const double rims = perimeter * margin;
    const double by_area = 2 / (rims + std::sqrt(rims * rims + 4 * area));
    return std::min(by_area, (1 - 2 * margin) / longest);
  }

  /// Nothing if they need more pages than that, or one is larger than a page.
  template <class Poll>
  std::optional<Packing> pack(double scale, int page_limit, const Poll& poll) const {
    Packing packing{std::vector<Pose>(silhouettes_.size()), scale};
    FreeSpace space(side_, static_cast<int>(2 * margin_));
    Floors floors;
    for (std::size_t rank = 0; rank < order_.size(); ++rank) {
      poll();
      const std::vector<Stencil> stencils = stencils_for(rank, scale);
      if (stencils.empty()) return std::nullopt;
      std::optional<Spot> spot;
      while (!(spot = lowest_spot(space, stencils,
                                  rank < charts_with_full_search ? nullptr : &floors))) {
        if (packing.pages++ == page_limit) return std::nullopt;
        space.add_page();
      }
      space.take(*spot->stencil, spot->x, spot->y);
      packing.poses[order_[rank]] = pose_at(*spot);
    }
    return packing;
  }

 private:
  struct Spot {
    const Stencil* stencil;
    int x;
    int y;
  };
  /// By width and height: the row below which no room was found for the last such Stencil.
  using Floors = std::map<std::pair<int, int>, int>;

  Complex first_turn(const Silhouette& silhouette) const {
    return terms_.turning == ChartTurn::any ? silhouette.upright : 1;
  }

  /// Those that are no larger than a page.
  std::vector<Stencil> stencils_for(std::size_t rank, double scale) const {
    const Silhouette& silhouette = silhouettes_[order_[rank]];
    const bool turns_freely = terms_.turning == ChartTurn::any && !silhouette.is_square;
    int turns = turns_freely && rank < charts_with_many_turns ? 16 : 2;  // In half a circle.
    if (terms_.turning == ChartTurn::none) turns = 1;

    std::vector<Stencil> stencils;
    for (int i = 0; i < turns; ++i) {
      const Complex step = 2 * i == turns ? Complex(0, 1) : std::polar(1.0, pi * i / turns);
      const Complex turn = first_turn(silhouette) * step * (scale * side_);
      const auto [low, high] = bounds_of(silhouette.segments, turn);
      if (std::max((high - low).real(), (high - low).imag()) + 2 * margin_ > side_ + 1e-5) continue;
      stencils.emplace_back(silhouette, turn, margin_);
      if (terms_.turning != ChartTurn::none) stencils.push_back(stencils.back().upside_down());
    }
    return stencils;
  }

  static std::optional<Spot> lowest_spot(const FreeSpace& space, std::span<const Stencil> stencils,
                                         Floors* floors) {
    std::optional<Spot> best;
    double lowest = std::numeric_limits<double>::infinity();
    for (const Stencil& stencil : stencils) {
      int unremembered = 0;
      int& floor = floors ? (*floors)[{stencil.width, stencil.height}] : unremembered;
      const double rise = stencil.middle;  // What counts is how low its weight lies.
      // A tall one climbs several rows at a time, and then settles.
      const int stride = 1 + stencil.height / 48;
      for (; floor + stencil.height <= space.rows() && floor - stride + rise < lowest;
           floor += stride) {
        std::optional<int> x = space.fit(stencil, floor);
        if (!x) continue;
        Spot spot{&stencil, *x, floor};
        for (int y = floor - 1; y > floor - stride && y >= 0 && (x = space.fit(stencil, y)); --y)
          spot = {&stencil, *x, y};
        if (spot.y + rise < lowest) best = spot;
        lowest = std::min(lowest, spot.y + rise);
        break;
      }
    }
    return best;
  }

  Pose pose_at(const Spot& spot) const {
    const int page = spot.y / side_;
    const int page_row = page / pages_in_a_row;
    const Pose& own = spot.stencil->pose;
    const double cell = 1.0 / side_;
    return {own.turn * cell, (own.shift + Complex(spot.x, spot.y % side_)) * cell +
                                 Complex(page % pages_in_a_row, page_row)};
  }

  std::span<const Silhouette> silhouettes_;
  PackingTerms terms_;
  std::vector<std::uint32_t> order_;
  int side_;  // In cells, as is the next.
  double margin_;
};

/// Each round tries two scales at once, between the largest that has fitted and the smallest above
/// that which has not.
Packing pack_on_one_page(const Packer& packer, const Progress& progress) {
  const double highest = packer.highest_scale();
  std::optional<Packing> best;
  double too_large = 1.0001 * highest;
  std::array scales{0.85 * highest, highest};
  for (float done = 0; !best || too_large > 1.004 * best->scale; done += (1 - done) / 3) {
    std::array<std::optional<Packing>, 2> tries;
    watched_tasks(
        2, part_of(progress, done, done + (1 - done) / 3),
        [&](std::size_t i, const auto& poll) { tries[i] = packer.pack(scales[i], 1, poll); });
    if (!tries[1]) too_large = scales[tries[0] ? 1 : 0];
    if (tries[0] || tries[1]) best = std::move(tries[tries[1] ? 1 : 0]);
    if (!best && too_large < highest / 50) break;

    const double fitting = best ? best->scale : too_large * too_large / highest * 0.8;
    scales = {std::lerp(fitting, too_large, 1.0 / 3), std::lerp(fitting, too_large, 2.0 / 3)};
  }
  return best ? std::move(*best) : Packing();
}

[[noreturn]] void fail_for_size(std::size_t charts, const PackingTerms& terms) {
  const double needed = (terms.padding + 3) * std::sqrt(static_cast<double>(charts));
  fail(ErrorCode::invalid_argument,
       "{} charts with a padding of {} do not fit a size of {}; use --size {}, or less --padding",
       charts, terms.padding, terms.size,
       std::bit_ceil(std::max<std::size_t>(static_cast<std::size_t>(needed), terms.size + 1)));
}

}  // namespace

double Packing::coverage(std::span<const Silhouette> silhouettes) const {
  double area = 0;
  for (const Silhouette& silhouette : silhouettes) area += silhouette.area;
  return area * scale * scale / pages;
}

Packing pack_silhouettes(std::span<const Silhouette> silhouettes, const PackingTerms& terms,
                         const Progress& progress) {
  const Packer packer(silhouettes, terms);
  if (!terms.scale) {
    const std::size_t in_a_row = terms.size / (terms.padding + 1);
    if (silhouettes.size() > in_a_row * in_a_row) fail_for_size(silhouettes.size(), terms);
    Packing packing = pack_on_one_page(packer, progress);
    if (packing.scale == 0) fail_for_size(silhouettes.size(), terms);
    return packing;
  }

  Meter meter(progress, silhouettes.size());
  const bool may_fit = Packing{{}, *terms.scale}.coverage(silhouettes) < most_pages;
  std::optional<Packing> packing;
  if (may_fit) packing = packer.pack(*terms.scale, most_pages, [&] { meter.advance(1); });
  if (!packing) {
    fail(ErrorCode::invalid_argument,
         "at that density, a chart is larger than a page of {} texels or the pages are more than "
         "{}; lower --texels-per-unit, or raise --size",
         terms.size, most_pages);
  }
  return std::move(*packing);
}

void list_page(OptionList& list, std::string& attribute, int& size, int& padding) {
  list.add(attribute, "attribute", "NAME", "The texture coordinates");
  list.require(!attribute.empty(), "the texture coordinates need a name");
  list.add(size, "size", "TEXELS", "The side of the texture", {.range = {4, 16'384}});
  list.add(padding, "padding", "TEXELS", "The least gap between charts", {.range = {0, 256}});
  list.require(2 * padding <= size, "the padding may be at most half the size");
}

}  // namespace kiln::impl
