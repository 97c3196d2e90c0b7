// The thread that takes an open segment's records as they come, where only spikes are kept.
#include "os/clock.h"
#include "sdk/spike_log.h"
#include "sdk/state.h"

#include <limits.h>
#include <stdio.h>

#define TAKE_INTERVAL_NS (250 * LAP_MS_NS)
// Only a loop of empty frames, or a disk that has hung for minutes, gets this far ahead.
enum { WAKING_BYTES = 1 << 17, MOST_BACKLOG_BYTES = 1 << 21 };
#define LONGEST_WAIT_NS (2 * LAP_MS_NS)

// `log` belongs to the thread while there is one, and then to a running save.
static struct {
  lap_spike_log log;
  lap_spool last_records;
  pthread_t thread;
  bool has_thread;
  bool is_open;
  bool is_unsaved;
} streaming;

static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_taken = PTHREAD_COND_INITIALIZER;

static void wait_for(pthread_cond_t *condition, int64_t timeout_ns) {
  const int64_t end_ns = lap_wall_ns() + timeout_ns;
  pthread_cond_timedwait(
      condition, &lap_sdk_mutex,
      &(struct timespec){end_ns / LAP_SECOND_NS, (long)(end_ns % LAP_SECOND_NS)});
}

static void *stream(void *unused) {
  char folder[PATH_MAX];
  bool has_told = false;
  lap_sdk_lock();
  while (streaming.is_open) {
    lap_spool records = lap_sdk.records;
    lap_sdk.records = (lap_spool){0};
    lap_sdk.record_bytes = 0;
    pthread_cond_broadcast(&has_taken);
    lap_saving_copy_folder(folder);
    has_told |= lap_sdk.is_quiet;
    lap_sdk_unlock();

    lap_error error = {0};
    lap_spike_log_add(&streaming.log, &records);
    if (!lap_spike_log_write(&streaming.log, lap_saving_file(), folder, &error) && !has_told) {
      fprintf(stderr, "gpulap: %s. Recording goes on, and tries again.\n", error.message);
      has_told = true;
    }

    lap_sdk_lock();
    if (streaming.is_open && lap_sdk.record_bytes < WAKING_BYTES)
      wait_for(&has_work, TAKE_INTERVAL_NS);
  }
  lap_sdk_unlock();
  return unused;
}

// Without a thread the records wait for the close, as those of any other segment do.
void lap_streaming_start(void) {
  lap_spike_log_open(&streaming.log, lap_sdk.spike_context_frames, lap_sdk_opened_wall_ns());
  streaming.is_open = streaming.is_unsaved = true;
  streaming.has_thread = lap_start_quiet_thread(&streaming.thread, stream);
}

void lap_streaming_keep_pace(void) {
  if (!streaming.is_open || !streaming.has_thread || lap_sdk.record_bytes < WAKING_BYTES) return;
  pthread_cond_signal(&has_work);
  if (lap_sdk.record_bytes > MOST_BACKLOG_BYTES) wait_for(&has_taken, LONGEST_WAIT_NS);
}

void lap_streaming_close(lap_spool *records) {
  if (!streaming.is_open) return;
  streaming.is_open = false;
  streaming.last_records = *records;
  *records = (lap_spool){0};
  pthread_cond_signal(&has_work);
}

bool lap_streaming_is_unsaved(void) {
  return streaming.is_unsaved;
}

bool lap_streaming_save(const char *folder, uint64_t *frame_count, lap_error *error) {
  if (!streaming.is_unsaved) return true;
  if (streaming.has_thread) pthread_join(streaming.thread, NULL);
  lap_spike_log_add(&streaming.log, &streaming.last_records);
  const bool is_saved = lap_spike_log_write(&streaming.log, lap_saving_file(), folder, error);
  const bool is_lost = streaming.log.rows.failed;
  if (is_saved) *frame_count += streaming.log.frame_count;
  if (is_saved) streaming.log.frame_count = 0;
  if (is_lost) lap_spike_log_free(&streaming.log);
  lap_sdk_lock();
  streaming.has_thread = false;
  streaming.is_unsaved = !is_saved && !is_lost;
  lap_sdk_unlock();
  return is_saved;
}

void lap_streaming_take_over(void) {
  streaming.has_thread = false;
  has_work = has_taken = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

bool lap_streaming_forget(void) {
  const bool was_in_use = streaming.is_unsaved;
  if (!was_in_use) lap_spike_log_free(&streaming.log);
  memset(&streaming, 0, sizeof streaming);
  pthread_cond_init(&has_work, NULL);
  pthread_cond_init(&has_taken, NULL);
  return was_in_use;
}
