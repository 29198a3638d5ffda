#include <kiln/cards/cards.hpp>
#include <kiln/cards/sorter.hpp>

#include "cards/state.hpp"
#include "graph/step_builder.hpp"

namespace kiln::impl {
namespace {

struct CardsStep : WithCamera<CardOptions> {
  Selection group;
};

struct SortCardsStep : WithCamera<SortCardsOptions> {
  bool no_split = false;
  std::string conflict_group;
};

struct RenderStateStep : RenderStateOptions {
  std::string queue_text;
  std::optional<int> zwrite_number;
};

void run_sort_cards(Call& call, SortCardsStep& options) {
  options.split = !options.no_split;
  const std::vector<PrimitiveId> conflicts = sort_cards(call.detail, options).conflicts;
  if (const std::string& name = options.conflict_group; !name.empty()) {
    if (call.detail.has_group(Domain::primitive, name))
      call.detail.remove_group(Domain::primitive, name);
    call.detail.add_group(Domain::primitive, name);
    for (const PrimitiveId card : conflicts) call.detail.set_in_group(card, name);
  }
  if (conflicts.empty()) return;
  constexpr std::size_t most_named = 20;
  std::string numbers;
  for (std::size_t i = 0; i < std::min(conflicts.size(), most_named); ++i)
    numbers += fmt::format(" {}", conflicts[i].slot);
  call.warnings.push_back(fmt::format(
      "{} cards are in conflict, and are drawn wrongly somewhere; they are now primitives{}{}{}",
      conflicts.size(), numbers, conflicts.size() > most_named ? " ..." : "",
      options.split ? "; a sort group is in the way, or splitting needs a higher --max-pairs"
                    : ""));
}

}  // namespace

void add_card_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<CardsStep>(steps, modifier, "cards", "Replaces the model by a card on each point.",
                         "grid --size 9 scatter --count 30 cards --size 1,2 save crowd.obj")
      .group("Points")
      .option("kind", "flat|upright|facing", &CardsStep::kind,
              "Lying, standing, or parallel to the camera's picture")
      .option("size", "W,H", &CardsStep::size, Range::positive(), "Unless the points have `size`")
      .option("atlas", "L,B,R,T", &CardsStep::atlas, {},
              "The rectangle of uv, unless the points have `atlas`")
      .camera()
      .check([](const CardsStep& options) { options.check(); })
      .run([](Call& call, const CardsStep& options) {
        cards_on_points(call.detail, options, options.group);
      });

  StepBuilder<SortCardsStep>(
      steps, modifier, "sort-cards",
      "Puts polygons in back-to-front order, splitting those that need it.",
      "box grid --size 2 merge sort-cards --eye 3,4,5 --target 0,0,0 --ortho 4 save sorted.obj")
      .camera()
      .option("order", "planes|highest-point|rows|tiles", &SortCardsStep::order,
              "Exact, or by one of the cheap keys")
      .option("tile-size", "D", &SortCardsStep::tile_size, Range::positive(), "For rows and tiles")
      .option("tolerance", "D", &SortCardsStep::tolerance, Range::from(0),
              "Cards this near count as in one plane; only rounding if not given")
      .flag("no-split", &SortCardsStep::no_split,
            "Keep cards whole, and break conflicts where the least is wrong")
      .option("conflicts", "NAME", &SortCardsStep::conflict_group,
              "A group for the cards that are left in conflict")
      .option("max-pairs", "N", &SortCardsStep::max_pairs, Range::from(1),
              "The most pairs that may overlap on screen")
      .check([](const SortCardsStep& options) { options.check(); })
      .run(run_sort_cards);

  StepBuilder<RenderStateStep>(steps, modifier, "render-state", "Sets how primitives are drawn.",
                               "box material --name glass --alpha 0.6 render-state --queue "
                               "transparent --blend alpha --zwrite 0 render glass.png")
      .group("Primitives")
      .option("queue", "QUEUE", &RenderStateStep::queue_text,
              "A number, or background, geometry, alpha-test, transparent or overlay")
      .option("ztest", "less|lequal|equal|gequal|greater|notequal|always|never|off",
              &RenderStateStep::ztest, "The depth test")
      .option("zwrite", "N", &RenderStateStep::zwrite_number, {0, 1}, "Whether depth is written")
      .option("blend", "off|alpha|premultiplied|add|multiply", &RenderStateStep::blend,
              "How colour meets what is behind")
      .option("alpha-cutoff", "A", &RenderStateStep::alpha_cutoff, {0, 1},
              "Less alpha than this is not drawn")
      .check([](const RenderStateStep& options) { parse_queue(options.queue_text); })
      .run([](Call& call, RenderStateStep& options) {
        if (!options.queue_text.empty()) options.queue = parse_queue(options.queue_text);
        if (options.zwrite_number) options.zwrite = *options.zwrite_number != 0;
        if (options.ztest > DepthTest::never) options.ztest = DepthTest::always;
        set_render_state(call.detail, options);
      });
}

}  // namespace kiln::impl
