// The software GPU that set-up fetches.
#ifndef LAP_TESTS_LAVAPIPE_H
#define LAP_TESTS_LAVAPIPE_H

#include "gpulap/backend.h"
#include "support/random_rows.h"

#define LAVAPIPE_PREFIX LAP_TESTS_DIR "/../.deps/webgpu"

// Makes lavapipe the only driver, unless GPULAP_WGPU and VK_DRIVER_FILES name another. Without it
// the program ends: as skipped, or in CI as failed.
void use_lavapipe(void);
// Fails the test, with the reason, unless `flags` is 0.
#define assert_gpu_ok(gpu, flags) check_gpu(gpu, flags, __FILE__, __LINE__)
void check_gpu(const lap_gpu *gpu, uint32_t flags, const char *file, int line);

// Runs the rows' three queries, and checks them and which back end did them.
void check_backend(lap_backend *backend, const random_rows *rows, const char *name,
                   const lap_workers *workers);

// The three queries of some random rows, with outputs that start out as garbage.
typedef struct {
  lap_query queries[3];
} chart_queries;

chart_queries make_chart_queries(const random_rows *rows);
// Holds them to the plain way and to the CPU, and frees them.
void check_chart_queries(const random_rows *rows, chart_queries *charts);

#endif
