#include "ops/topology/outlines.hpp"

#include <kiln/geo/handles.hpp>

namespace kiln::impl {

void cancel_opposites(Links& links) {
  std::ranges::sort(links, {}, [](const Link& link) { return std::pair(link.key(), link.tag); });
  std::size_t kept = 0;
  for (const Link link : links) {
    if (kept > 0 && links[kept - 1].from == link.to && links[kept - 1].to == link.from) {
      --kept;
    } else if (link.from != link.to) {
      links[kept++] = link;
    }
  }
  links.resize(kept);
}

std::vector<Links> trace_paths(Links links) {
  std::ranges::sort(links, {},
                    [](const Link& link) { return std::tie(link.from, link.to, link.tag); });
  // A place is known by its first link. One that no link leaves is the spare at the end.
  struct Place {
    int leaving = 0;
    int arriving = 0;
    int taken = 0;
    std::size_t step = no_slot;  // On the present path.
  };
  std::vector<Place> places(links.size() + 1);
  const auto find = [&](std::uint32_t place) -> std::size_t {
    const auto found = std::ranges::lower_bound(links, place, {}, &Link::from);
    return found != links.end() && found->from == place ? found - links.begin() : links.size();
  };
  for (const Link& link : links) {
    ++places[find(link.from)].leaving;
    ++places[find(link.to)].arriving;
  }

  std::vector<Links> paths;
  Links path;
  const auto finish_from = [&](std::size_t step) {
    paths.emplace_back(path.begin() + static_cast<std::ptrdiff_t>(step), path.end());
    for (; path.size() > step; path.pop_back()) places[find(path.back().from)].step = no_slot;
  };
  const auto walk = [&](std::size_t at) {
    while (places[at].taken < places[at].leaving) {
      places[at].step = path.size();
      path.push_back(links[at + places[at].taken++]);
      at = find(path.back().to);
      if (places[at].step != no_slot) finish_from(places[at].step);
    }
    if (!path.empty()) finish_from(0);
  };
  // Open paths go first, so that each is walked from its start.
  for (std::size_t at = 0; at < links.size(); ++at) {
    for (int i = places[at].arriving; i < places[at].leaving; ++i) walk(at);
  }
  for (std::size_t at = 0; at < links.size(); ++at) walk(at);
  return paths;
}

std::vector<Outline> trace_outlines(Links links) {
  cancel_opposites(links);
  std::vector<Outline> outlines;
  for (const Links& path : trace_paths(std::move(links))) {
    if (!is_loop(path)) continue;
    std::ranges::transform(path, outlines.emplace_back(path.size()).begin(), &Link::from);
  }
  return outlines;
}

}  // namespace kiln::impl
