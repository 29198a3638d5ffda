/* Kiln's C interface, in C99: the shared library kiln_c.
 *
 * A function that returns a kiln_status has done nothing unless it is KILN_OK. The one exception
 * is a step that runs out of memory, which may leave some of its changes. Null pointers are
 * refused, and so are handles that are zero, destroyed or of another kind. Text is UTF-8 and ends
 * in a zero.
 *
 * Elements are numbered from 0, and keep their numbers through edits, so removing or replacing some
 * leaves gaps. A Detail that has just been loaded, cooked or compacted has none, and its vertices
 * are in the order of their primitives.
 *
 * Any thread may call. Calls on one object wait for each other, and so a progress callback must not
 * use the objects of the call that it hears. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#include <kiln/export.h>

#ifdef __cplusplus
namespace kiln {
class Registry;
}

extern "C" {
#endif

typedef int32_t kiln_status;
enum {
  KILN_OK,
  KILN_INVALID_ARGUMENT,
  KILN_STALE_HANDLE,
  KILN_NOT_FOUND,
  KILN_TYPE_MISMATCH,
  KILN_LIMIT_EXCEEDED,
  KILN_BAD_FILE,
  KILN_IO,
  KILN_CANCELLED,
  KILN_INTERNAL,
  KILN_OUT_OF_MEMORY
};

/* Names an object. No number is used twice, and 0 names nothing. */
typedef uint64_t kiln_handle;
/* Objects that were made from this one stay good. */
KILN_C_API kiln_status kiln_destroy(kiln_handle object);

/* "major.minor.patch" */
KILN_C_API const char* kiln_version(void);

/* ---- The calling thread ---- */

/* Each is of this thread's latest call that returned a status, and lasts until its next. */
KILN_C_API const char* kiln_last_error(void);
KILN_C_API const char* kiln_last_warnings(void); /* One a line. */
KILN_C_API const char* kiln_last_output(void);   /* What a step such as "info" reports. */
/* A JSON object with the results of a step or a cook, such as the front faces of an extrusion. */
KILN_C_API const char* kiln_last_results(void);

/* How many threads this thread's calls may use; 0 for those of the present oneTBB arena. */
KILN_C_API kiln_status kiln_set_threads(int32_t count);
/* Hears the fraction done of this thread's long calls, on this thread. Return 0 to cancel. */
typedef int32_t (*kiln_progress)(float fraction, void* context);
KILN_C_API kiln_status kiln_set_progress(kiln_progress progress_or_null, void* context);

/* ---- Details ---- */

enum { KILN_POINT, KILN_VERTEX, KILN_PRIMITIVE, KILN_DETAIL };
enum { KILN_FLOAT32, KILN_FLOAT64, KILN_INT32, KILN_INT64, KILN_STRING };

KILN_C_API kiln_status kiln_detail_create(kiln_handle* detail);
KILN_C_API kiln_status kiln_detail_copy(kiln_handle detail, kiln_handle* copy);
/* Closes the gaps, which renumbers elements and costs a pass over the mesh. */
KILN_C_API kiln_status kiln_detail_compact(kiln_handle detail);
/* Gaps included. Selecting "*" lists the numbers that are in use. */
KILN_C_API kiln_status kiln_detail_count(kiln_handle detail, int32_t domain, size_t* count);

/* Three floats a point. */
KILN_C_API kiln_status kiln_detail_add_points(kiln_handle detail, const float* positions,
                                              size_t count);
/* Primitive i takes the next sizes[i] points. They are polygons if `closed`, else polylines. */
KILN_C_API kiln_status kiln_detail_add_primitives(kiln_handle detail, const uint32_t* sizes,
                                                  size_t count, const uint32_t* points,
                                                  size_t point_count, int32_t closed);

#define KILN_NONE 0xFFFFFFFFU

typedef struct kiln_primitive {
  uint32_t first_vertex;
  uint32_t vertex_count; /* 0 for a gap. */
  uint32_t closed;
} kiln_primitive;
/* These two copy `count` elements from number `first` on. A gap's point is KILN_NONE. */
KILN_C_API kiln_status kiln_detail_read_primitives(kiln_handle detail, size_t first, size_t count,
                                                   kiln_primitive* primitives);
KILN_C_API kiln_status kiln_detail_read_vertices(kiln_handle detail, size_t first, size_t count,
                                                 uint32_t* points);

/* The name and type of a domain's attribute number `index`, or KILN_NOT_FOUND past the last. The
 * name is in kiln_last_output(). */
KILN_C_API kiln_status kiln_detail_attribute(kiln_handle detail, int32_t domain, size_t index,
                                             int32_t* storage, int32_t* size);
/* These two copy the values of `count` elements from number `first` on, with `size` components
 * each. Positions are the point attribute "P". Writing adds an attribute that is missing. A
 * string's component is a `const char*`, and one that is read lasts as kiln_last_output() does.
 * An array attribute reads as one string, such as "[1, 2]", and cannot be written. */
KILN_C_API kiln_status kiln_detail_write(kiln_handle detail, int32_t domain, const char* name,
                                         int32_t storage, int32_t size, size_t first, size_t count,
                                         const void* values);
KILN_C_API kiln_status kiln_detail_read(kiln_handle detail, int32_t domain, const char* name,
                                        int32_t storage, int32_t size, size_t first, size_t count,
                                        void* values);

/* Lists are returned like this one: `count` is set to the whole length, and as much as fits in
 * `capacity` is written. With no capacity the array may be null. */
KILN_C_API kiln_status kiln_detail_select(kiln_handle detail, int32_t domain, const char* pattern,
                                          uint32_t* elements, size_t capacity, size_t* count);

/* A point whose string attribute "instance" names a prototype is an instance of it. This adds a
 * copy of a Detail under a name, or with a handle of 0 removes the name. */
KILN_C_API kiln_status kiln_detail_set_prototype(kiln_handle detail, const char* name,
                                                 kiln_handle prototype);
/* Makes a Detail that is a copy of one. */
KILN_C_API kiln_status kiln_detail_prototype(kiln_handle detail, const char* name,
                                             kiln_handle* copy);
/* Their names are the lines of kiln_last_output(). */
KILN_C_API kiln_status kiln_detail_prototypes(kiln_handle detail, size_t* count);

/* ---- Steps and files ---- */

/* Runs any step of the command line. Options are "name=value", or "name" for a flag, as in
 * {"distance=0.2", "individual"}; a file is "file=PATH". A step that makes a model replaces the
 * Detail. `second` is 0 unless the step has a second input. */
KILN_C_API kiln_status kiln_run(kiln_handle detail, const char* step, kiln_handle second,
                                const char* const* options, size_t option_count);
/* The same for a step with any number of inputs after the first. */
KILN_C_API kiln_status kiln_run_with(kiln_handle detail, const char* step,
                                     const kiln_handle* others, size_t other_count,
                                     const char* const* options, size_t option_count);
/* Puts JSON in kiln_last_output() that describes every step and its options. */
KILN_C_API kiln_status kiln_describe_steps(void);

/* A value of an option. With no numbers and no text, it was not given and has no default. A flag is
 * the number 0 or 1, and a choice is both its place in the list and its name. */
typedef struct kiln_value {
  const double* numbers;
  size_t count;
  const char* text;
} kiln_value;
/* Changes `details[0]`, which is the first input, or is empty if the step has none. The others are
 * the further inputs. `values` has one for each option, in order. All of these last only for the
 * call, which a recipe may make on any thread, and on several at once. */
typedef kiln_status (*kiln_step_body)(const kiln_handle* details, size_t detail_count,
                                      const kiln_value* values, void* context);
/* Adds a step for kiln_run, kiln_describe_steps and the graphs that are made from now on. The
 * description is one object of the JSON that kiln_describe_steps gives; docs/registry.md has it.
 */
KILN_C_API kiln_status kiln_add_step(const char* description, kiln_step_body body, void* context);
#ifdef __cplusplus
/* For a host in C++ that links this same release: adds those of its steps that are not here yet. */
KILN_C_API kiln_status kiln_add_steps(const kiln::Registry& steps);
#endif

KILN_C_API kiln_status kiln_load(const char* path, kiln_handle* detail);
/* The name gives the format. */
KILN_C_API kiln_status kiln_load_bytes(const void* bytes, size_t size, const char* name,
                                       kiln_handle* detail);
KILN_C_API kiln_status kiln_save(kiln_handle detail, const char* path);

/* A recipe that keeps its results, and cooks only what a parameter's change reaches. */
KILN_C_API kiln_status kiln_graph_create(const char* recipe_path, kiln_handle* graph);
/* Paths in the text start from the folder, or with a null one from the present folder. */
KILN_C_API kiln_status kiln_graph_create_from_text(const char* text, const char* folder,
                                                   kiln_handle* graph);
KILN_C_API kiln_status kiln_graph_set(kiln_handle graph, const char* parameter, const char* value);
/* Gives a copy of the Detail as the result of a node that has no inputs. */
KILN_C_API kiln_status kiln_graph_set_input(kiln_handle graph, const char* node,
                                            kiln_handle detail);
KILN_C_API kiln_status kiln_graph_cook(kiln_handle graph, kiln_handle* detail);
KILN_C_API kiln_status kiln_graph_cook_node(kiln_handle graph, const char* node,
                                            kiln_handle* detail);

/* ---- Progressive bakes ---- */

/* The step is "bake-ao" or "bake-light", with options as for kiln_run. It keeps a copy of the
 * Detail. */
KILN_C_API kiln_status kiln_bake_create(kiln_handle detail, const char* step,
                                        const char* const* options, size_t option_count,
                                        kiln_handle* bake);
/* Samples for about this long. `has_more` becomes 0 once the bake is finished. */
KILN_C_API kiln_status kiln_bake_improve(kiln_handle bake, double seconds, int32_t* has_more);
/* Makes a new Detail with the best values so far. */
KILN_C_API kiln_status kiln_bake_result(kiln_handle bake, kiln_handle* detail);
/* Goes on with an edited Detail. Old values show until they are replaced. */
KILN_C_API kiln_status kiln_bake_update(kiln_handle bake, kiln_handle detail);

/* ---- Undo ---- */

KILN_C_API kiln_status kiln_history_create(kiln_handle detail, size_t max_bytes,
                                           kiln_handle* history);
/* Makes a step of the changes so far. Steps in a row with the same `merge_key`, other than 0,
 * merge. */
KILN_C_API kiln_status kiln_history_record(kiln_handle history, const char* name,
                                           uint64_t merge_key);
/* KILN_NOT_FOUND if there is no such step. */
KILN_C_API kiln_status kiln_history_undo(kiln_handle history);
KILN_C_API kiln_status kiln_history_redo(kiln_handle history);
/* Their names are the lines of kiln_last_output(): those to undo, then those to redo, nearest
 * first. */
KILN_C_API kiln_status kiln_history_counts(kiln_handle history, size_t* undo, size_t* redo);

/* ---- Snapshots ---- */

/* Compiles. With a null list of attributes it takes those of N, uv, Cd, Alpha and tangent that
 * there are. */
KILN_C_API kiln_status kiln_snapshot_create(kiln_handle detail, const char* const* attributes,
                                            size_t attribute_count, kiln_handle* snapshot);
/* Compiles again, redoing only what has changed. */
KILN_C_API kiln_status kiln_snapshot_update(kiln_handle snapshot, kiln_handle detail);
KILN_C_API kiln_status kiln_snapshot_counts(kiln_handle snapshot, size_t* vertices,
                                            size_t* indices);

/* Six floats: the least x, y and z, then the greatest. If it is empty, the least are the greater.
 */
KILN_C_API kiln_status kiln_snapshot_bounds(kiln_handle snapshot, float* box);

typedef struct kiln_interval {
  uint32_t first;
  uint32_t count;
} kiln_interval;
/* The runs of indices that share a material. Their names are the lines of kiln_last_output(). */
KILN_C_API kiln_status kiln_snapshot_draw_ranges(kiln_handle snapshot, kiln_interval* ranges,
                                                 size_t capacity, size_t* count);
/* The vertices of an attribute, or with a null name the indices, that the last update changed. */
KILN_C_API kiln_status kiln_snapshot_changes(kiln_handle snapshot, const char* attribute,
                                             kiln_interval* ranges, size_t capacity, size_t* count);

enum {
  KILN_FORMAT_FLOAT32,
  KILN_FORMAT_FLOAT16,
  KILN_FORMAT_UNORM8,
  KILN_FORMAT_SNORM8,
  KILN_FORMAT_UNORM16,
  KILN_FORMAT_SNORM16,
  KILN_FORMAT_SRGB8,
  KILN_FORMAT_UINT8,
  KILN_FORMAT_UINT16,
  KILN_FORMAT_INT32
};
/* Only the two functions below convert. Everything else is in Kiln's own space. */
enum { KILN_CONVENTION_KILN, KILN_CONVENTION_UNITY, KILN_CONVENTION_UNREAL, KILN_CONVENTION_GODOT };

typedef struct kiln_field {
  const char* attribute;
  int32_t format;
  int32_t size; /* Components, 1 to 4. */
  size_t offset;
} kiln_field;
KILN_C_API kiln_status kiln_snapshot_write_vertices(kiln_handle snapshot, kiln_interval vertices,
                                                    const kiln_field* fields, size_t field_count,
                                                    size_t stride, int32_t convention, void* out,
                                                    size_t out_bytes);
/* Whole triangles, with 2 or 4 bytes an index. */
KILN_C_API kiln_status kiln_snapshot_write_indices(kiln_handle snapshot, kiln_interval indices,
                                                   size_t index_bytes, int32_t convention,
                                                   void* out, size_t out_bytes);

/* All the above is of the Detail's own primitives. What its instances show is in parts. */
typedef struct kiln_placement {
  float transform[16]; /* Column by column. */
  float tint[3];
  uint32_t part;
} kiln_placement;

KILN_C_API kiln_status kiln_snapshot_placements(kiln_handle snapshot, kiln_placement* placements,
                                                size_t capacity, size_t* count);
/* Makes a Snapshot that shares the data of a part, or gives KILN_NOT_FOUND past the last. */
KILN_C_API kiln_status kiln_snapshot_part(kiln_handle snapshot, size_t index, kiln_handle* part);
/* The instances that lead to a placement: a point of the Detail, then one of its prototype, and so
 * on. */
KILN_C_API kiln_status kiln_snapshot_path(kiln_handle snapshot, size_t placement, uint32_t* points,
                                          size_t capacity, size_t* count);

/* ---- Rays ---- */

typedef struct kiln_ray {
  float origin[3];
  float direction[3];
  float max_distance; /* Above 0; INFINITY for no limit. */
} kiln_ray;
typedef struct kiln_hit {
  uint32_t primitive; /* KILN_NONE for a miss. */
  uint32_t vertices[3];
  float weights[3];
  float distance;
  float position[3];
  float normal[3];
} kiln_hit;
/* The tree is built on first use, and brought up to date on the first use after an update. */
KILN_C_API kiln_status kiln_snapshot_first_hit(kiln_handle snapshot, const kiln_ray* rays,
                                               size_t count, kiln_hit* hits);

/* The same, and for each ray the placement that it hit, or KILN_NONE. The numbers of a hit on a
 * placement are those of its prototype. */
KILN_C_API kiln_status kiln_snapshot_first_placed_hit(kiln_handle snapshot, const kiln_ray* rays,
                                                      size_t count, kiln_hit* hits,
                                                      uint32_t* placements);

/* ---- Cards ---- */

typedef struct kiln_camera {
  float eye[3];
  float target[3];
  float up[3];
  float fov_degrees;
  float ortho_height; /* Above 0, it makes the view orthographic. */
} kiln_camera;
/* Lists the Snapshot's indices with the polygons back to front, each of them whole. To split those
 * that cross, run the step "sort-cards". */
KILN_C_API kiln_status kiln_snapshot_sort_cards(kiln_handle snapshot, const kiln_camera* camera,
                                                uint32_t* indices, size_t capacity, size_t* count);

/* ---- Live meshes ---- */

/* A Detail as an editor shows it: compiled in chunks, of which an edit rebuilds only those that it
 * touches. Attributes are as for kiln_snapshot_create. A `chunk_size` of 0 means the usual number
 * of primitives. */
KILN_C_API kiln_status kiln_live_create(kiln_handle detail, const char* const* attributes,
                                        size_t attribute_count, size_t chunk_size,
                                        kiln_handle* live);
/* If this fails, the live mesh may be empty until the next update. */
KILN_C_API kiln_status kiln_live_update(kiln_handle live, kiln_handle detail);
KILN_C_API kiln_status kiln_live_chunk_count(kiln_handle live, size_t* chunks);
/* The chunks that the last update replaced or added, in order; at first, all of them. */
KILN_C_API kiln_status kiln_live_changed_chunks(kiln_handle live, uint32_t* chunks, size_t capacity,
                                                size_t* count);
/* Makes a Snapshot that shares the data of a chunk as it is now, or gives KILN_NOT_FOUND past the
 * last. */
KILN_C_API kiln_status kiln_live_chunk(kiln_handle live, size_t index, kiln_handle* snapshot);
/* Says whether the last update changed the instances, and makes a Snapshot that has only their
 * parts and placements. Either pointer may be null. */
KILN_C_API kiln_status kiln_live_instances(kiln_handle live, int32_t* have_changed,
                                           kiln_handle* snapshot);
/* As kiln_snapshot_first_placed_hit, but `placements` may be null. */
KILN_C_API kiln_status kiln_live_first_hit(kiln_handle live, const kiln_ray* rays, size_t count,
                                           kiln_hit* hits, uint32_t* placements);

/* ---- Picking ---- */

/* A pixel is two floats, from the top left. The middle of the first is 0.5, 0.5. */
typedef struct kiln_viewport {
  kiln_camera camera;
  int32_t width;
  int32_t height;
} kiln_viewport;
/* Its first hit is the polygon under the pixel. */
KILN_C_API kiln_status kiln_viewport_ray(const kiln_viewport* viewport, const float* pixel,
                                         kiln_ray* ray);
/* KILN_NOT_FOUND for a position behind the camera. */
KILN_C_API kiln_status kiln_viewport_pixel(const kiln_viewport* viewport, const float* position,
                                           float* pixel);

/* For these three, the live mesh must be up to date with the Detail. Unless `include_hidden` is
 * set, they pass over what lies behind polygons. */

/* The nearest point within `radius` pixels, or KILN_NONE. */
KILN_C_API kiln_status kiln_pick_point(kiln_handle detail, kiln_handle live,
                                       const kiln_viewport* viewport, const float* pixel,
                                       float radius, int32_t include_hidden, uint32_t* point);
/* The same for an edge, which is named by a vertex that starts it. `t` may be null; it gets the
 * fraction of the way along that is nearest the pixel. */
KILN_C_API kiln_status kiln_pick_edge(kiln_handle detail, kiln_handle live,
                                      const kiln_viewport* viewport, const float* pixel,
                                      float radius, int32_t include_hidden, uint32_t* edge,
                                      float* t);
/* The points, or the primitives by their centres, that are inside a closed outline of pixels. */
KILN_C_API kiln_status kiln_lasso(kiln_handle detail, kiln_handle live,
                                  const kiln_viewport* viewport, int32_t domain,
                                  const float* pixels, size_t pixel_count, int32_t include_hidden,
                                  uint32_t* elements, size_t capacity, size_t* count);

/* ---- Edits round one edge ---- */

/* <kiln/ops/edges.hpp> has their rules. A number that names no element is KILN_STALE_HANDLE. */

KILN_C_API kiln_status kiln_edge_loop(kiln_handle detail, uint32_t edge, uint32_t* edges,
                                      size_t capacity, size_t* count);
KILN_C_API kiln_status kiln_edge_ring(kiln_handle detail, uint32_t edge, uint32_t* edges,
                                      size_t capacity, size_t* count);
/* The last argument of these four gets what was made or kept, and may be null. */
KILN_C_API kiln_status kiln_split_edge(kiln_handle detail, uint32_t edge, float t, uint32_t* point);
KILN_C_API kiln_status kiln_collapse_edge(kiln_handle detail, uint32_t edge, float t,
                                          uint32_t* point);
KILN_C_API kiln_status kiln_flip_edge(kiln_handle detail, uint32_t edge, uint32_t* new_edge);
KILN_C_API kiln_status kiln_split_face(kiln_handle detail, uint32_t from_vertex, uint32_t to_vertex,
                                       uint32_t* new_edge);

typedef struct kiln_weighted_point {
  uint32_t point;
  float weight;
} kiln_weighted_point;
/* The points within a radius of those that a pattern selects; if `connected`, only those that edges
 * lead to. */
KILN_C_API kiln_status kiln_soft_select(kiln_handle detail, const char* pattern, float radius,
                                        int32_t connected, kiln_weighted_point* points,
                                        size_t capacity, size_t* count);

/* ---- Collision ---- */

typedef struct kiln_pair {
  uint32_t a;
  uint32_t b;
} kiln_pair;
/* Transforms are 4 by 4, column by column, or null for none. The pairs are the Details' own
 * primitives that touch: none, if one mesh lies wholly inside the other or only instances touch. */
KILN_C_API kiln_status kiln_snapshot_collide(kiln_handle a, const float* a_transform, kiln_handle b,
                                             const float* b_transform, int32_t* collides,
                                             kiln_pair* pairs, size_t capacity, size_t* count);
/* The pairs that touch among boxes of six floats each: the least x, y and z, then the greatest. */
KILN_C_API kiln_status kiln_collide_boxes(const float* boxes, size_t box_count, kiln_pair* pairs,
                                          size_t capacity, size_t* count);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
