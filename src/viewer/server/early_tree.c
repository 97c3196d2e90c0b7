#include "viewer/server/early_tree.h"

#include "engine/store/store.h"
#include "engine/store/tasks.h"
#include "os/clock.h"
#include "os/threads.h"

#define LEAST_QUIET_NS (200 * LAP_MS_NS)
#define STEP_NS (20 * LAP_MS_NS)
// A request for other call paths has to wait until these are done, so they must not take long.
enum { MOST_ROWS = 1 << 27 };

// Once the page waits for call paths, nothing is held back.
static void wait_for_quiet(const lap_view_server *server) {
  while (!lap_view_server_was_asked_for_tree(server) &&
         lap_view_server_quiet_ns(server) < LEAST_QUIET_NS)
    lap_sleep_ns(STEP_NS);
}

typedef struct {
  const lap_view_server *server;
  lap_task *task;
  void *context;
} held_task;

static void run_when_quiet(void *context, uint32_t index, uint32_t worker) {
  const held_task *held = context;
  wait_for_quiet(held->server);
  held->task(held->context, index, worker);
}

static void run(const lap_workers *workers, lap_task *task, void *context, uint32_t task_count) {
  const lap_early_tree *early = (const lap_early_tree *)workers;
  lap_run_tasks(early->pool, run_when_quiet, &(held_task){early->server, task, context},
                task_count);
}

lap_early_tree lap_early_tree_on(lap_view_server *server, const lap_workers *pool) {
  return (lap_early_tree){{run, lap_worker_count(pool)}, pool, server};
}

// The view keeps the tree of its last request.
static void *build(void *server) {
  wait_for_quiet(server);
  if (!lap_view_server_was_asked_for_tree(server))
    lap_view_server_ask(server, LAP_STR("{\"ask\":\"flame\",\"width\":1}"));
  return NULL;
}

void lap_early_tree_start(lap_early_tree *early, const lap_trace *trace) {
  if (lap_trace_row_count(trace, lap_trace_default_kind(trace)) <= MOST_ROWS)
    lap_run_on_new_thread(build, early->server, false);
}
