#pragma once

// Embree, with one form for the calls that differ between versions 3 and 4.

#if KILN_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <new>
#include <vector>

namespace kiln::impl {

/// Gathers results inside a callback, through which no exception may pass.
template <class T>
struct Collector {
  void add(const T& item) noexcept {
    try {
      items.push_back(item);
    } catch (const std::bad_alloc&) {
      is_out_of_memory = true;
    }
  }
  void finish() const {
    if (is_out_of_memory) throw std::bad_alloc();
  }

  std::vector<T>& items;
  bool is_out_of_memory = false;
};

}  // namespace kiln::impl

namespace kiln::impl::embree {

#if KILN_EMBREE_MAJOR >= 4

using Context = RTCRayQueryContext;
inline constexpr RTCSceneFlags allows_filter = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;

inline void intersect(RTCScene scene, RTCRayHit& ray, Context& context, RTCFilterFunctionN filter) {
  rtcInitRayQueryContext(&context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context;
  arguments.filter = filter;
  if (filter) arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  rtcIntersect1(scene, &ray, &arguments);
}

/// Calls one of Embree's queries with no filter. `lead` is its arguments up to the scene.
template <class Query, class Rays, class... Lead>
void trace(Query query, Rays& rays, Lead... lead) {
  query(lead..., &rays, nullptr);
}

#else

using Context = RTCIntersectContext;
inline constexpr RTCSceneFlags allows_filter = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;

inline void intersect(RTCScene scene, RTCRayHit& ray, Context& context, RTCFilterFunctionN filter) {
  rtcInitIntersectContext(&context);
  context.filter = filter;
  rtcIntersect1(scene, &context, &ray);
}

template <class Query, class Rays, class... Lead>
void trace(Query query, Rays& rays, Lead... lead) {
  Context context;
  rtcInitIntersectContext(&context);
  query(lead..., &context, &rays);
}

#endif

inline void intersect(RTCScene scene, const int* valid, RTCRayHit8& rays) {
  trace(rtcIntersect8, rays, valid, scene);
}
inline void intersect(RTCScene scene, const int* valid, RTCRayHit16& rays) {
  trace(rtcIntersect16, rays, valid, scene);
}
inline void occluded(RTCScene scene, RTCRay& ray) {
  trace(rtcOccluded1, ray, scene);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay8& rays) {
  trace(rtcOccluded8, rays, valid, scene);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay16& rays) {
  trace(rtcOccluded16, rays, valid, scene);
}

}  // namespace kiln::impl::embree
