// Nearest points, and the point clouds that are made of them.

#include "geo/attributes/numbers.hpp"
#include "spatial/point_tree.hpp"
#include "vex/functions/lookup.hpp"
#include "vex/geometry/values.hpp"

namespace kiln::impl::language {
namespace {

using Found = PointCloud::Found;

/// The points of a group, by an attribute that stands for their place. A group of nearly all gets
/// no tree of its own, since "!" + itoa(@ptnum) names another for each point.
struct GroupTree {
  GroupTree(const Input& input, Text group, Text channel)
      : members(members_of(input, Domain::point, group)) {
    constexpr std::size_t few = 256;
    if (!group.empty() && members.size() + few >= input.store().points.live) return;
    Array<PointTree::Item> items;
    items.reserve(members.size());
    const Attribute* places = input.store().points.find(channel);
    members.for_each([&](std::uint32_t point) {
      if (!places || places->info.type.storage == Storage::string) return;
      Vec3 place = Vec3::Zero();
      for (int i = 0; i < std::min(places->info.type.size, 3); ++i)
        place[i] = std::bit_cast<float>(word_of(read_number(*places, point, i), Base::real));
      if (place.allFinite()) items.push_back({place, point});
    });
    tree.emplace(std::move(items));
  }
  std::size_t bytes() const { return members.bytes() + (tree ? tree->bytes() : 0); }

  SlotSet members;
  std::optional<PointTree> tree;
};

class NearPoints {
 public:
  NearPoints(Context& context, const Input& input, Text group, Text channel)
      : group_(context.derived<GroupTree>(input, group, channel)),
        tree_(group_.tree ? *group_.tree
                          : context.derived<GroupTree>(input, "", channel).tree.value()) {}

  /// -1 if none is within the radius. Of those equally near, the lowest.
  int nearest(const Vec3& place, float radius) const {
    Found best{radius * radius, no_slot};
    if (!(radius >= 0) || !place.allFinite()) return -1;
    tree_.find_nearest(place, best.distance, [&](std::uint32_t point, float squared) {
      if (is_member(point)) best = std::min(best, {squared, point});
      return best.distance;
    });
    return number_or_none(best.point);
  }

  /// The nearest first. Once it is full, `found` is a heap with the farthest on top.
  void find(const Vec3& place, float radius, int most, std::pmr::vector<Found>& found) const {
    if (most <= 0 || !(radius >= 0) || !place.allFinite()) return;
    tree_.find_nearest(place, radius * radius, [&](std::uint32_t point, float squared) {
      if (!is_member(point))
        return std::ssize(found) < most ? radius * radius : found.front().distance;
      found.push_back({squared, point});
      if (std::ssize(found) < most) return radius * radius;
      if (std::ssize(found) == most) {
        std::make_heap(found.begin(), found.end());
      } else {
        std::push_heap(found.begin(), found.end());
        std::pop_heap(found.begin(), found.end());
        found.pop_back();
      }
      return found.front().distance;
    });
    std::sort(found.begin(), found.end());
    for (Found& each : found) each.distance = std::sqrt(each.distance);
  }

 private:
  bool is_member(std::uint32_t point) const {
    return group_.tree || group_.members.contains(point);
  }

  const GroupTree& group_;
  const PointTree& tree_;
};

struct Query {
  const Input& input;
  std::string_view group;
  std::string_view channel;
  Vec3 place;
  float radius;
  int most;
};

std::pmr::vector<Found> find_points(Context& context, const Query& query) {
  std::pmr::vector<Found> found(&context.memory);
  found.reserve(std::clamp(query.most, 0, 64) + 1);
  NearPoints(context, query.input, query.group, query.channel)
      .find(query.place, query.radius, query.most, found);
  return found;
}

void list_points(Here here, const Query& query, Object* distances = nullptr) {
  Object& points = here.result().object();
  if (distances) distances->clear();
  for (const Found& found : find_points(here.context(), query)) {
    append_int(points, found.point);
    if (distances) distances->words.push_back(word_of(found.distance, Base::real));
  }
}

// ---- Clouds ----

int open_cloud(Here here, const Query& query) {
  constexpr std::size_t most_open = 1000;
  std::vector<PointCloud>& clouds = here.context().element(here.lane).clouds;
  // Houdini's users seldom close a cloud, even in a loop. So the oldest handles are used again.
  const std::size_t handle = here.context().element(here.lane).clouds_opened++ % most_open;
  if (handle == clouds.size())
    clouds.push_back({.found = std::pmr::vector<Found>(&here.context().memory)});
  clouds[handle] = {&query.input, find_points(here.context(), query)};
  return static_cast<int>(handle);
}

PointCloud* cloud_at(Here here, int handle) {
  std::vector<PointCloud>& clouds = here.context().element(here.lane).clouds;
  return static_cast<std::size_t>(handle) < clouds.size() && clouds[handle].input ? &clouds[handle]
                                                                                  : nullptr;
}

/// Returns whether there is such a value. If not, the cell stays as it is.
bool import_value(Here here, int handle, std::string_view channel, std::size_t index, Cell value) {
  const PointCloud* cloud = cloud_at(here, handle);
  if (!cloud || index >= cloud->found.size()) return false;
  const Found& found = cloud->found[index];
  if (channel == "point.number" || channel == "point.distance") {
    set_numbers(value, 1, [&](std::size_t) {
      return channel == "point.number" ? found.point : double{found.distance};
    });
    return true;
  }
  const Attribute* attribute =
      find_attribute(here.context(), *cloud->input, Domain::point, channel);
  if (attribute) read_row(*attribute, attribute->values.row(found.point), value);
  return attribute != nullptr;
}

/// The weights ease from 1 at the centre to 0 a tenth beyond the farthest point.
void filter_cloud(Here here, int handle, std::string_view channel) {
  const Cell result = here.result();
  const PointCloud* cloud = cloud_at(here, handle);
  const Attribute* attribute =
      cloud ? find_attribute(here.context(), *cloud->input, Domain::point, channel) : nullptr;
  if (!attribute || cloud->found.empty() || attribute->info.type.storage == Storage::string) return;
  const double reach = 1.1 * cloud->found.back().distance;
  std::array<double, 16> sums{};
  double total = 0;
  for (const Found& found : cloud->found) {
    const double t = reach > 0 ? found.distance / reach : 0;
    const double weight = 1 - t * t * (3 - 2 * t);
    for (int i = 0; i < attribute->info.type.size; ++i)
      sums[i] += weight * read_number(*attribute, found.point, i);
    total += weight;
  }
  set_numbers(result, attribute->info.type.size, [&](std::size_t i) { return sums[i] / total; });
}

void add_cloud_functions(Library& library) {
  library
      .add(
          R"(int pcopen(int input, [string group = ""], string channel, vector position, float radius, int most))",
          "Finds points as `pcfind` does, and returns a handle to them. An element has its latest "
          "1,000 handles.",
          each([](Here here, const Input& input, Text group, Text channel, const Vec3& place,
                  float radius, int most) {
            return open_cloud(here, {input, group, channel, place, radius, most});
          }).impure())
      .also("void pcclose(int handle)", each([](Here here, int handle) {
                                          if (PointCloud* cloud = cloud_at(here, handle))
                                            cloud->input = nullptr;
                                        }).impure());
  library
      .add("int pcnumfound(int handle)", "How many it found, and how far the last is.",
           each([](Here here, int handle) {
             const PointCloud* cloud = cloud_at(here, handle);
             return cloud ? static_cast<int>(cloud->found.size()) : 0;
           }).impure())
      .also("float pcfarthest(int handle)",
            each([](Here here, int handle) {
              const PointCloud* cloud = cloud_at(here, handle);
              return cloud && !cloud->found.empty() ? cloud->found.back().distance : 0.0F;
            }).impure());
  library.add("int pciterate(int handle)", "Goes to the next point, or returns 0 and starts again.",
              each([](Here here, int handle) {
                PointCloud* cloud = cloud_at(here, handle);
                if (cloud) cloud->visited = (cloud->visited + 1) % (cloud->found.size() + 1);
                return cloud && cloud->visited > 0;
              }).impure());
  library.add("int pcimport(int handle, string channel, Any &value)",
              "Reads an attribute of that point, or its `point.number` or `point.distance`. "
              "Returns whether it could.",
              each([](Here here, int handle, Text channel, Cell value) {
                const PointCloud* cloud = cloud_at(here, handle);
                return cloud && import_value(here, handle, channel, cloud->visited - 1, value);
              }));
  library
      .add("float pcimportbyidxf(int handle, string channel, int index)",
           "The same, for any of the points.",
           each([](Here here, int handle, Text channel, int index) {
             import_value(here, handle, channel, index, here.result());
           }).impure())
      .also("int pcimportbyidxi(int handle, string channel, int index)")
      .also("vector pcimportbyidxv(int handle, string channel, int index)")
      .also("vector4 pcimportbyidxp(int handle, string channel, int index)")
      .also("matrix3 pcimportbyidx3(int handle, string channel, int index)")
      .also("matrix pcimportbyidx4(int handle, string channel, int index)")
      .also("string pcimportbyidxs(int handle, string channel, int index)");
  library.add("Real pcfilter(int handle, string attribute)",
              "The mean of an attribute, in which nearer points weigh more.",
              each([](Here here, int handle, Text channel) {
                filter_cloud(here, handle, channel);
              }).impure());
}

}  // namespace

void add_search_functions(Library& library) {
  library.section("Nearest points");
  library.add(
      R"(int nearpoint(int input, [string group = ""], vector position, float radius = 1e38))",
      "The nearest point, or -1. Of those equally near, the lowest.",
      each([](Here here, const Input& input, Text group, const Vec3& place, float radius) {
        return NearPoints(here.context(), input, group, standard::position).nearest(place, radius);
      }));
  library.add(
      R"(int[] nearpoints(int input, [string group = ""], vector position, float radius, int most = 2e9))",
      "The points within a radius, nearest first.",
      each(
          [](Here here, const Input& input, Text group, const Vec3& place, float radius, int most) {
            list_points(here, {input, group, standard::position, place, radius, most});
          }));
  library
      .add(
          R"(int[] pcfind(int input, [string group = ""], string channel, vector position, float radius, int most))",
          "The same, by any point attribute in place of the position.",
          each([](Here here, const Input& input, Text group, Text channel, const Vec3& place,
                  float radius, int most) {
            list_points(here, {input, group, channel, place, radius, most});
          }))
      .also(
          R"(int[] pcfind(int input, [string group = ""], string channel, vector position, float radius, int most, float &distances[]))",
          each([](Here here, const Input& input, Text group, Text channel, const Vec3& place,
                  float radius, int most, Object& distances) {
            list_points(here, {input, group, channel, place, radius, most}, &distances);
          }));
  add_cloud_functions(library);
}

}  // namespace kiln::impl::language
