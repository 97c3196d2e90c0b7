// A pool of threads that claim tasks from a shared counter. The caller is worker 0.
#include "base/array.h"
#include "gpulap/columns.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

// Rounds of work follow each other within microseconds, so a thread yields this many times before
// it sleeps.
enum { MOST_WORKERS = 256, YIELDS = 400 };

typedef struct {
  lap_workers public;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t threads[MOST_WORKERS];
  uint32_t started_count;
  lap_task *task; // NULL ends the threads
  void *context;
  uint32_t task_count;
  atomic_uint_fast64_t next_task;
  atomic_uint round, finished_round, busy_count, named_count;
} pool;

static void wait_for(pool *self, const atomic_uint *counter, unsigned value) {
  for (int i = 0; i < YIELDS && *counter != value; i++) sched_yield();
  if (*counter == value) return;
  pthread_mutex_lock(&self->lock);
  while (*counter != value) pthread_cond_wait(&self->changed, &self->lock);
  pthread_mutex_unlock(&self->lock);
}

static void advance(pool *self, atomic_uint *counter) {
  pthread_mutex_lock(&self->lock);
  ++*counter;
  pthread_cond_broadcast(&self->changed);
  pthread_mutex_unlock(&self->lock);
}

static void take_tasks(pool *self, uint32_t worker) {
  for (uint_fast64_t index; (index = self->next_task++) < self->task_count;)
    self->task(self->context, (uint32_t)index, worker);
  if (--self->busy_count == 0) advance(self, &self->finished_round);
}

static void *serve(void *argument) {
  pool *self = argument;
  const uint32_t worker = ++self->named_count;
  for (unsigned round = 1;; round++) {
    wait_for(self, &self->round, round);
    if (!self->task) return NULL;
    take_tasks(self, worker);
  }
}

// Threads start at the first use, so a small job never pays for them.
static void run(const lap_workers *workers, lap_task *task, void *context, uint32_t task_count) {
  pool *self = (pool *)workers;
  while (!self->round && self->started_count + 1 < workers->count &&
         pthread_create(&self->threads[self->started_count], NULL, serve, self) == 0)
    self->started_count++;
  self->task = task;
  self->context = context;
  self->task_count = task_count;
  self->next_task = 0;
  self->busy_count = self->started_count + 1;
  advance(self, &self->round);
  take_tasks(self, 0);
  wait_for(self, &self->finished_round, self->round);
}

lap_workers *lap_workers_create(uint32_t count) {
  cpu_set_t cores;
  if (!count)
    count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
  pool *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->public = (lap_workers){run, LAP_MIN(count, MOST_WORKERS)};
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->changed, NULL);
  return &self->public;
}

void lap_workers_destroy(lap_workers *workers) {
  pool *self = (pool *)workers;
  if (!self) return;
  self->task = NULL;
  advance(self, &self->round);
  for (uint32_t i = 0; i < self->started_count; i++) pthread_join(self->threads[i], NULL);
  pthread_mutex_destroy(&self->lock);
  pthread_cond_destroy(&self->changed);
  free(self);
}
