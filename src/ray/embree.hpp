#pragma once

// The calls that differ between Embree 3 and Embree 4.

#if KILN_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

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
