/* Uses the C interface as a C99 program would: c_test RECIPE. It writes in the current folder. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <kiln/kiln.h>

static void check(int holds, const char* text, int line) {
  if (holds) return;
  (void)fprintf(stderr, "line %d: %s (%s)\n", line, text, kiln_last_error());
  exit(1);
}
#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == KILN_OK)

static size_t count_of(kiln_handle detail, int32_t domain) {
  size_t count = 0;
  OK(kiln_detail_count(detail, domain, &count));
  return count;
}

static kiln_handle unit_square(void) {
  const float positions[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  const uint32_t size = 4;
  const uint32_t points[] = {0, 1, 2, 3};
  kiln_handle detail = 0;
  OK(kiln_detail_create(&detail));
  OK(kiln_detail_add_points(detail, positions, 4));
  OK(kiln_detail_add_primitives(detail, &size, 1, points, 4, 1));
  return detail;
}

static void test_editing(void) {
  const kiln_handle mesh = unit_square();
  const char* names[6] = {"caf\xC3\xA9"};
  const char* options[] = {"distance=2", "back"};
  const char* second_face[] = {"group=1"};
  size_t redo = 0;
  kiln_primitive faces[7];
  uint32_t points[24];
  int32_t storage = 0;
  int32_t size = 0;
  size_t count = 0;
  kiln_handle history = 0;
  kiln_handle loaded = 0;
  OK(kiln_detail_write(mesh, KILN_PRIMITIVE, "name", KILN_STRING, 1, 0, 1, names));
  OK(kiln_history_create(mesh, 1 << 20, &history));
  OK(kiln_run(mesh, "extrude", 0, options, 2));
  OK(kiln_history_record(history, "Extrude", 0));
  OK(kiln_detail_read_primitives(mesh, 0, 6, faces));
  OK(kiln_detail_read_vertices(mesh, 0, 24, points));
  CHECK(faces[5].vertex_count == 4 && faces[5].closed == 1 && points[23] < 8);
  OK(kiln_detail_select(mesh, KILN_POINT, "@P.z>1", points, 2, &count));
  CHECK(count == 4);
  OK(kiln_run(mesh, "info", 0, NULL, 0));
  CHECK(strstr(kiln_last_output(), "olume") != NULL);

  OK(kiln_save(mesh, "c_test.stl"));
  CHECK(strstr(kiln_last_warnings(), "name") != NULL);
  OK(kiln_save(mesh, "c_test.bgeo"));
  OK(kiln_load("c_test.bgeo", &loaded));
  OK(kiln_detail_attribute(loaded, KILN_PRIMITIVE, 0, &storage, &size));
  OK(kiln_detail_read(loaded, KILN_PRIMITIVE, kiln_last_output(), storage, size, 0, 6, names));
  CHECK(strcmp(names[5], "caf\xC3\xA9") == 0);
  OK(kiln_run(loaded, "merge", loaded, NULL, 0));
  CHECK(count_of(loaded, KILN_POINT) == 16);

  OK(kiln_run(loaded, "delete", 0, second_face, 1));
  OK(kiln_detail_read_primitives(loaded, 0, 7, faces));
  OK(kiln_detail_read(loaded, KILN_PRIMITIVE, "name", KILN_STRING, 1, 0, 6, names));
  CHECK(faces[1].vertex_count == 0 && faces[2].first_vertex == 8 && names[1][0] == 0);
  OK(kiln_detail_compact(loaded));
  CHECK(count_of(loaded, KILN_PRIMITIVE) == 11);

  OK(kiln_history_counts(history, &count, &redo));
  CHECK(count == 1 && redo == 0 && strcmp(kiln_last_output(), "Extrude\n") == 0);
  OK(kiln_history_undo(history));
  CHECK(count_of(mesh, KILN_PRIMITIVE) == 1);
  CHECK(kiln_history_undo(history) == KILN_NOT_FOUND);
  OK(kiln_destroy(mesh));
  OK(kiln_history_redo(history));
  OK(kiln_destroy(history));
  OK(kiln_destroy(loaded));
}

static void test_queries(void) {
  const kiln_handle mesh = unit_square();
  const kiln_field field = {"P", KILN_FORMAT_FLOAT32, 3, 0};
  const kiln_interval all_vertices = {0, 4};
  const kiln_interval all_indices = {0, 6};
  const kiln_ray rays[] = {{{0.9F, 0.5F, 5}, {0, 0, -1}, INFINITY},
                           {{2, 0, 5}, {0, 0, -1}, INFINITY}};
  const kiln_camera camera = {{0, 0, 9}, {0, 0, 0}, {0, 1, 0}, 40, 0};
  const float far_away[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1};
  const float boxes[] = {0, 0, 0, 1, 1, 1, 5, 5, 5, 6, 6, 6, 1, 0, 0, 2, 1, 1};
  const char* raise[] = {"translate=0,0,1"};
  const char* behind[] = {"count=2", "translate=0,0,-1"};
  float positions[12];
  uint16_t shorts[6];
  uint32_t order[12];
  kiln_hit hits[2];
  kiln_pair pair;
  kiln_interval range;
  int32_t collides = 0;
  size_t count = 0;
  kiln_handle snapshot = 0;
  OK(kiln_snapshot_create(mesh, NULL, 0, &snapshot));
  OK(kiln_snapshot_write_vertices(snapshot, all_vertices, &field, 1, 12, KILN_CONVENTION_UNITY,
                                  positions, sizeof(positions)));
  OK(kiln_snapshot_write_indices(snapshot, all_indices, 2, KILN_CONVENTION_UNITY, shorts,
                                 sizeof(shorts)));
  CHECK(positions[3] == -1 && shorts[1] == 2 && shorts[2] == 1);
  CHECK(kiln_snapshot_write_indices(snapshot, all_indices, 4, 0, order, 23) ==
        KILN_INVALID_ARGUMENT);
  OK(kiln_snapshot_first_hit(snapshot, rays, 2, hits));
  CHECK(hits[0].primitive == 0 && fabsf(hits[0].distance - 5) < 1e-5F &&
        hits[1].primitive == KILN_NONE);

  OK(kiln_run(mesh, "transform", 0, raise, 1));
  OK(kiln_snapshot_update(snapshot, mesh));
  OK(kiln_snapshot_changes(snapshot, "P", &range, 1, &count));
  CHECK(count == 1 && range.count == 4);
  OK(kiln_snapshot_changes(snapshot, NULL, NULL, 0, &count));
  CHECK(count == 0);
  OK(kiln_snapshot_first_hit(snapshot, rays, 1, hits));
  CHECK(fabsf(hits[0].distance - 4) < 1e-5F);

  OK(kiln_snapshot_collide(snapshot, NULL, snapshot, NULL, &collides, &pair, 1, &count));
  CHECK(collides == 1 && count == 1);
  OK(kiln_snapshot_collide(snapshot, NULL, snapshot, far_away, &collides, NULL, 0, &count));
  CHECK(collides == 0 && count == 0);
  OK(kiln_collide_boxes(boxes, 3, &pair, 1, &count));
  CHECK(count == 1 && pair.a == 0 && pair.b == 2);

  OK(kiln_run(mesh, "copy", 0, behind, 2));
  OK(kiln_snapshot_update(snapshot, mesh));
  OK(kiln_snapshot_sort_cards(snapshot, &camera, order, 12, &count));
  CHECK(count >= 12 && order[0] >= 4);
  OK(kiln_destroy(snapshot));
  OK(kiln_destroy(mesh));
}

static int32_t cancel(float fraction, void* calls) {
  ++*(int*)calls;
  return fraction < 0;
}

static void test_recipes_and_refusals(const char* recipe) {
  const char* wrong[] = {"distanse=1"};
  const char* text = "v 0 0\n";
  kiln_handle graph = 0;
  kiln_handle mesh = 0;
  size_t count = 0;
  int calls = 0;
  OK(kiln_set_threads(1));
  OK(kiln_graph_create(recipe, &graph));
  OK(kiln_graph_set(graph, "floors", "2"));
  OK(kiln_graph_cook(graph, &mesh));
  count = count_of(mesh, KILN_POINT);
  OK(kiln_set_progress(cancel, &calls));
  CHECK(kiln_run(mesh, "subdivide", 0, NULL, 0) == KILN_CANCELLED);
  CHECK(calls == 1 && count > 0 && count_of(mesh, KILN_POINT) == count);
  OK(kiln_set_progress(NULL, NULL));

  CHECK(kiln_run(mesh, "extrude", 0, wrong, 1) == KILN_NOT_FOUND);
  CHECK(strstr(kiln_last_error(), "distance") != NULL);
  CHECK(kiln_run(mesh, "save", 0, NULL, 0) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_run(mesh, NULL, 0, NULL, 0) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_load_bytes(text, strlen(text), "a.obj", &mesh) == KILN_BAD_FILE);
  CHECK(kiln_detail_count(mesh, 4, &count) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_detail_count(mesh, KILN_POINT, NULL) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_detail_read(mesh, KILN_POINT, "P", KILN_FLOAT32, 3, count, 1, &calls) ==
        KILN_INVALID_ARGUMENT);
  CHECK(kiln_detail_count(graph, KILN_POINT, &count) == KILN_TYPE_MISMATCH);
  CHECK(kiln_detail_count(0, KILN_POINT, &count) == KILN_STALE_HANDLE);
  OK(kiln_destroy(mesh));
  OK(kiln_destroy(graph));
  CHECK(kiln_destroy(mesh) == KILN_STALE_HANDLE);
  OK(kiln_describe_steps());
  CHECK(strstr(kiln_last_output(), "\"bake-ao\"") != NULL);
}

/* Moves the first input up by the option, once for each further input. */
static kiln_status lift(const kiln_handle* details, size_t count, const kiln_value* values,
                        void* calls) {
  char option[64];
  const char* options[1];
  ++*(int*)calls;
  CHECK(values[0].count == 1 && values[2].count == 0 && values[2].text == NULL);
  (void)snprintf(option, sizeof option, "translate=0,%g,0",
                 values[0].numbers[0] * (double)(count - 1));
  options[0] = option;
  OK(kiln_run(details[0], "transform", 0, options, 1));
  return strcmp(values[1].text, "badly") == 0 ? kiln_run(details[0], "fuze", 0, NULL, 0) : KILN_OK;
}

static float first_height(kiln_handle mesh) {
  float position[3];
  OK(kiln_detail_read(mesh, KILN_POINT, "P", KILN_FLOAT32, 3, 0, 1, position));
  return position[1];
}

static void test_host_steps_and_results(void) {
  const char* description =
      "{\"name\": \"lift\", \"inputs\": 3, \"options\": ["
      "{\"name\": \"by\", \"type\": \"real\", \"range\": [0, 9], \"default\": \"1\"},"
      "{\"name\": \"how\", \"type\": \"choice\", \"choices\": [\"well\", \"badly\"], \"default\": "
      "\"well\"},"
      "{\"name\": \"spare\", \"type\": \"text\"}]}";
  const char* recipe =
      "{\"version\": 1, \"nodes\": {\"a\": {\"step\": \"input\"},"
      "\"b\": {\"step\": \"lift\", \"inputs\": [\"a\", \"a\", \"a\"], \"by\": 4},"
      "\"c\": {\"step\": \"extrude\", \"group\": \"0\"}}}";
  const char* options[] = {"by=10", "how=badly", "group=0"};
  static int calls = 0;
  kiln_handle mesh = 0;
  kiln_handle others[2];
  kiln_handle graph = 0;
  kiln_handle cooked = 0;
  float start = 0;
  OK(kiln_add_step(description, lift, &calls));
  CHECK(kiln_add_step(description, lift, &calls) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_add_step("{\"name\": 3}", lift, &calls) == KILN_INVALID_ARGUMENT);
  OK(kiln_describe_steps());
  CHECK(strstr(kiln_last_output(), "well|badly") != NULL);

  OK(kiln_detail_create(&mesh));
  OK(kiln_run(mesh, "box", 0, NULL, 0));
  start = first_height(mesh);
  others[0] = others[1] = mesh;
  OK(kiln_run_with(mesh, "lift", others, 2, NULL, 0));
  CHECK(calls == 1 && first_height(mesh) == start + 2);
  CHECK(kiln_run(mesh, "lift", mesh, NULL, 0) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_run_with(mesh, "lift", others, 2, options, 1) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_run_with(mesh, "lift", others, 2, options + 1, 1) == KILN_NOT_FOUND);
  CHECK(strstr(kiln_last_error(), "'fuse'") != NULL);
  CHECK(calls == 2 && first_height(mesh) == start + 2);

  OK(kiln_graph_create_from_text(recipe, NULL, &graph));
  OK(kiln_graph_set_input(graph, "a", mesh));
  OK(kiln_graph_cook_node(graph, "b", &cooked));
  CHECK(first_height(cooked) == start + 10);
  OK(kiln_destroy(cooked));
  OK(kiln_graph_cook(graph, &cooked));
  CHECK(calls == 3 && strstr(kiln_last_results(), "\"pattern\":\"6-9\"") != NULL);
  OK(kiln_run(mesh, "extrude", 0, options + 2, 1));
  CHECK(strstr(kiln_last_results(), "\"pattern\":\"7-10\"") != NULL);
  OK(kiln_destroy(cooked));
  CHECK(strcmp(kiln_last_results(), "{}") == 0);
  OK(kiln_destroy(graph));
  OK(kiln_destroy(mesh));
}

static void test_instances(void) {
  const float places[] = {0, 0, 0, 5, 0, 0};
  const char* names[] = {"crate", "crate"};
  const kiln_ray ray = {{5, 3, 0}, {0, -1, 0}, 100};
  kiln_handle crate = 0;
  kiln_handle scene = 0;
  kiln_handle snapshot = 0;
  kiln_handle part = 0;
  kiln_placement placements[2];
  kiln_hit hit;
  uint32_t placement = 0;
  uint32_t point = 0;
  size_t count = 0;
  size_t indices = 0;
  OK(kiln_detail_create(&crate));
  OK(kiln_run(crate, "box", 0, NULL, 0));
  OK(kiln_detail_create(&scene));
  OK(kiln_detail_set_prototype(scene, "crate", crate));
  OK(kiln_destroy(crate));
  OK(kiln_detail_add_points(scene, places, 2));
  OK(kiln_detail_write(scene, KILN_POINT, "instance", KILN_STRING, 1, 0, 2, names));
  OK(kiln_run(scene, "triangulate", 0, NULL, 0));
  OK(kiln_detail_prototypes(scene, &count));
  CHECK(count == 1 && strcmp(kiln_last_output(), "crate\n") == 0);
  OK(kiln_detail_prototype(scene, "crate", &crate));
  OK(kiln_detail_count(crate, KILN_PRIMITIVE, &count));
  CHECK(count == 12);

  OK(kiln_snapshot_create(scene, NULL, 0, &snapshot));
  OK(kiln_snapshot_placements(snapshot, placements, 2, &count));
  CHECK(count == 2 && placements[1].transform[12] == 5 && placements[1].tint[0] == 1);
  OK(kiln_snapshot_part(snapshot, placements[1].part, &part));
  OK(kiln_snapshot_counts(part, &count, &indices));
  CHECK(count == 24 && indices == 36);
  OK(kiln_snapshot_first_placed_hit(snapshot, &ray, 1, &hit, &placement));
  CHECK(placement == 1 && hit.distance > 2.49F && hit.distance < 2.51F);
  OK(kiln_snapshot_path(snapshot, placement, &point, 1, &count));
  CHECK(count == 1 && point == 1);
  OK(kiln_destroy(part));
  CHECK(kiln_snapshot_part(snapshot, 1, &part) == KILN_NOT_FOUND);
  OK(kiln_destroy(snapshot));
  OK(kiln_destroy(crate));
  OK(kiln_destroy(scene));
}

static void test_progressive_bake(void) {
  const kiln_handle square = unit_square();
  const char* options[] = {"sun-direction=0,0,1", "sun-colour=0.5,1,1", "sky=0,0,0", "samples=16"};
  const char* turn[] = {"rotate=60,0,0"};
  kiln_handle bake = 0;
  kiln_handle baked = 0;
  int32_t has_more = 1;
  float colour[3];
  CHECK(kiln_bake_create(square, "extrude", NULL, 0, &bake) == KILN_INVALID_ARGUMENT);
  OK(kiln_bake_create(square, "bake-light", options, 4, &bake));
  OK(kiln_bake_result(bake, &baked));
  OK(kiln_detail_read(baked, KILN_POINT, "Cd", KILN_FLOAT32, 3, 0, 1, colour));
  CHECK(colour[0] > 0.49F && colour[0] < 0.51F);
  OK(kiln_destroy(baked));

  OK(kiln_run(square, "transform", 0, turn, 1));
  OK(kiln_bake_update(bake, square));
  while (has_more) OK(kiln_bake_improve(bake, 0.01, &has_more));
  OK(kiln_bake_result(bake, &baked));
  OK(kiln_detail_read(baked, KILN_POINT, "Cd", KILN_FLOAT32, 3, 0, 1, colour));
  CHECK(colour[0] > 0.24F && colour[0] < 0.26F);
  OK(kiln_destroy(baked));
  OK(kiln_destroy(bake));
  OK(kiln_destroy(square));
}

static size_t live_indices(kiln_handle live) {
  size_t chunks = 0;
  size_t total = 0;
  OK(kiln_live_chunk_count(live, &chunks));
  for (size_t i = 0; i < chunks; ++i) {
    kiln_handle chunk = 0;
    size_t vertices = 0;
    size_t indices = 0;
    OK(kiln_live_chunk(live, i, &chunk));
    OK(kiln_snapshot_counts(chunk, &vertices, &indices));
    OK(kiln_destroy(chunk));
    total += indices;
  }
  return total;
}

/* A grid of 8 by 8 unit squares, seen from above at 10 pixels a unit. */
static void test_live_editing(void) {
  const char* options[] = {"size=8,8", "rows=8", "columns=8"};
  const kiln_viewport view = {{{0, 5, 0}, {0, 0, 0}, {0, 0, -1}, 0, 10}, 100, 100};
  const float on_edge[] = {52.5F, 51};
  const float lasso[] = {38, 38, 62, 38, 62, 62, 38, 62};
  const float above[] = {0, 6, 0};
  kiln_handle mesh = 0;
  kiln_handle live = 0;
  kiln_handle chunk = 0;
  kiln_ray ray;
  kiln_hit hit;
  kiln_primitive face;
  kiln_weighted_point held[9];
  uint32_t point = 0;
  uint32_t edge = 0;
  int32_t have_changed = 1;
  size_t count = 0;
  float t = 0;
  float position[3];
  float pixel[2];
  float box[6];
  OK(kiln_detail_create(&mesh));
  OK(kiln_run(mesh, "grid", 0, options, 3));
  OK(kiln_live_create(mesh, NULL, 0, 4, &live));
  OK(kiln_live_changed_chunks(live, NULL, 0, &count));
  CHECK(count == 16 && live_indices(live) == 384);
  CHECK(kiln_live_chunk(live, 16, &chunk) == KILN_NOT_FOUND);
  OK(kiln_live_chunk(live, 0, &chunk));
  OK(kiln_snapshot_bounds(chunk, box));
  CHECK(box[3] - box[0] == 2 && box[4] == 0 && box[5] - box[2] == 2);
  OK(kiln_destroy(chunk));
  CHECK(kiln_live_update(live, live) == KILN_TYPE_MISMATCH);

  OK(kiln_pick_point(mesh, live, &view, on_edge, 4, 0, &point));
  OK(kiln_detail_read(mesh, KILN_POINT, "P", KILN_FLOAT32, 3, point, 1, position));
  OK(kiln_viewport_pixel(&view, position, pixel));
  CHECK(pixel[0] == 50 && pixel[1] == 50);
  CHECK(kiln_viewport_pixel(&view, above, pixel) == KILN_NOT_FOUND);
  OK(kiln_pick_point(mesh, live, &view, on_edge, 1, 0, &point));
  CHECK(point == KILN_NONE);
  OK(kiln_lasso(mesh, live, &view, KILN_POINT, lasso, 4, 0, NULL, 0, &count));
  CHECK(count == 9);
  OK(kiln_lasso(mesh, live, &view, KILN_PRIMITIVE, lasso, 4, 0, NULL, 0, &count));
  CHECK(count == 4);
  OK(kiln_soft_select(mesh, "40", 1.2F, 1, held, 9, &count));
  CHECK(count == 5 && held[2].point == 40 && held[2].weight == 1);

  OK(kiln_pick_edge(mesh, live, &view, on_edge, 2, 0, &edge, &t));
  OK(kiln_edge_loop(mesh, edge, NULL, 0, &count));
  CHECK(count == 8);
  OK(kiln_edge_ring(mesh, edge, NULL, 0, &count));
  CHECK(count == 9);
  OK(kiln_split_edge(mesh, edge, t, &point));
  OK(kiln_detail_read(mesh, KILN_POINT, "P", KILN_FLOAT32, 3, point, 1, position));
  CHECK(position[0] > 0.249F && position[0] < 0.251F && position[2] == 0);
  OK(kiln_live_update(live, mesh));
  OK(kiln_live_changed_chunks(live, NULL, 0, &count));
  OK(kiln_live_instances(live, &have_changed, NULL));
  CHECK(count == 2 && live_indices(live) == 390 && !have_changed);

  OK(kiln_viewport_ray(&view, lasso, &ray));
  OK(kiln_live_first_hit(live, &ray, 1, &hit, NULL));
  CHECK(hit.distance == 5);
  OK(kiln_detail_read_primitives(mesh, hit.primitive, 1, &face));
  OK(kiln_split_face(mesh, face.first_vertex, face.first_vertex + 2, &edge));
  OK(kiln_flip_edge(mesh, edge, &edge));
  OK(kiln_collapse_edge(mesh, edge, 0.5F, NULL));
  CHECK(kiln_flip_edge(mesh, KILN_NONE, NULL) == KILN_STALE_HANDLE);
  OK(kiln_live_update(live, mesh));
  CHECK(live_indices(live) == 384);
  OK(kiln_destroy(live));
  OK(kiln_destroy(mesh));
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  test_editing();
  test_queries();
  test_recipes_and_refusals(argv[1]);
  test_host_steps_and_results();
  test_instances();
  test_progressive_bake();
  test_live_editing();
  return 0;
}
