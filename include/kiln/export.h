/* Marks what the shared libraries export. All else in them is hidden. */
#ifndef KILN_EXPORT_H
#define KILN_EXPORT_H

#ifdef _WIN32
#define KILN_EXPORT __declspec(dllexport)
#define KILN_IMPORT __declspec(dllimport)
#else
#define KILN_EXPORT __attribute__((visibility("default")))
#define KILN_IMPORT KILN_EXPORT
#endif

/* The C++ libraries, which are static unless BUILD_SHARED_LIBS is on. */
#if defined(_WIN32) && !defined(KILN_SHARED)
#define KILN_API
#elif defined(KILN_BUILDING)
#define KILN_API KILN_EXPORT
#else
#define KILN_API KILN_IMPORT
#endif

/* The C library, which is always shared. */
#ifdef KILN_BUILDING_C
#define KILN_C_API KILN_EXPORT
#else
#define KILN_C_API KILN_IMPORT
#endif

#endif
