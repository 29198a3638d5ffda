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

inline void intersect(RTCScene scene, const int* valid, RTCRayHit8& rays) {
  rtcIntersect8(valid, scene, &rays);
}
inline void intersect(RTCScene scene, const int* valid, RTCRayHit16& rays) {
  rtcIntersect16(valid, scene, &rays);
}

inline void occluded(RTCScene scene, RTCRay& ray) {
  rtcOccluded1(scene, &ray);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay8& rays) {
  rtcOccluded8(valid, scene, &rays);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay16& rays) {
  rtcOccluded16(valid, scene, &rays);
}

#else

using Context = RTCIntersectContext;
inline constexpr RTCSceneFlags allows_filter = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;

inline void intersect(RTCScene scene, RTCRayHit& ray, Context& context, RTCFilterFunctionN filter) {
  rtcInitIntersectContext(&context);
  context.filter = filter;
  rtcIntersect1(scene, &context, &ray);
}

inline void intersect(RTCScene scene, const int* valid, RTCRayHit8& rays) {
  Context context;
  rtcInitIntersectContext(&context);
  rtcIntersect8(valid, scene, &context, &rays);
}
inline void intersect(RTCScene scene, const int* valid, RTCRayHit16& rays) {
  Context context;
  rtcInitIntersectContext(&context);
  rtcIntersect16(valid, scene, &context, &rays);
}

inline void occluded(RTCScene scene, RTCRay& ray) {
  Context context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene, &context, &ray);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay8& rays) {
  Context context;
  rtcInitIntersectContext(&context);
  rtcOccluded8(valid, scene, &context, &rays);
}
inline void occluded(RTCScene scene, const int* valid, RTCRay16& rays) {
  Context context;
  rtcInitIntersectContext(&context);
  rtcOccluded16(valid, scene, &context, &rays);
}

#endif

}  // namespace kiln::impl::embree
