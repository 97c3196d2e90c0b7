// What WebAssembly cannot do. Each fails as it may on any system, and its callers then go another
// way or say that the native build is needed.
#include "gpulap/columns.h"
#include "os/files.h"
#include "os/gpu_sensors.h"
#include "os/libraries.h"
#include "os/output.h"
#include "os/processes.h"
#include "os/shared_files.h"
#include "os/threads.h"

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma clang diagnostic ignored "-Wunused-parameter"

// ---- There is one thread. ----

static void run_in_turn(const lap_workers *workers, lap_task *task, void *context,
                        uint32_t task_count) {
  for (uint32_t i = 0; i < task_count; i++) task(context, i, 0);
}

lap_workers *lap_workers_create(uint32_t count) {
  static lap_workers one = {run_in_turn, 1};
  return &one;
}

void lap_workers_destroy(lap_workers *workers) {}
void lap_lock_shared(lap_lock *lock) {}
void lap_lock_exclusive(lap_lock *lock) {}
void lap_unlock(lap_lock *lock) {}
void lap_lower_thread_priority(int niceness) {}

bool lap_run_on_new_thread(void *(*function)(void *context), void *context, bool waits_for_it) {
  if (waits_for_it) function(context);
  return waits_for_it;
}

// ---- Files cannot be mapped, shared or made without a name. ----

void *lap_file_map(int fd, size_t size_bytes) {
  return NULL;
}
void lap_unmap(void *mapping, size_t size_bytes) {}
int lap_shared_file_take(const char *folder, const char *prefix) {
  return -1;
}
void *lap_shared_file_map(int fd, size_t size_bytes, bool is_writable) {
  return NULL;
}
bool lap_shared_file_is_locked(int fd) {
  return false;
}
bool lap_draft_give_name(const lap_output *file) {
  return false;
}

// ---- There are no native libraries, and so no GPU and no probe in other processes. ----

bool lap_find_beside_program(const char *relative, char *real) {
  return false;
}
void lap_set_default_variable(const char *name, const char *value) {}
bool lap_is_descendant(int pid, int ancestor) {
  return false;
}

bool lap_call_catching_abort(void (*function)(void *context), void *context) {
  function(context);
  return true;
}

lap_gpu_sensors *lap_gpu_sensors_open(const char *sysfs_folder) {
  return NULL;
}
void lap_gpu_sensors_close(lap_gpu_sensors *sensors) {}
const char *lap_gpu_sensors_read(lap_gpu_sensors *sensors, const char *adapter,
                                 lap_gpu_reading *reading) {
  return NULL;
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
