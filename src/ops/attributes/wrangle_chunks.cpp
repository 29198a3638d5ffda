#include <kiln/ops/wrangle.hpp>

#include "geo/select/selected.hpp"

namespace kiln::impl {

void for_each_chunk(const Detail& detail, Domain domain, const Selection& group,
                    const std::function<void(std::span<const std::uint32_t>)>& body) {
  const Selected selected(store_of(detail), group, domain);
  parallel_chunks(selected.size(), 1024, [&](std::uint32_t begin, std::uint32_t end) {
    body(std::span(selected.slots()).subspan(begin, end - begin));
  });
}

}  // namespace kiln::impl
