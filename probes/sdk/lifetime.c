// The SDK over the life of a process: its start, options, forks and exit.
#include "capture/spikes/filter.h"
#include "sdk/state.h"

#include <errno.h>
#include <stdio.h>

lap_sdk_state lap_sdk;
pthread_mutex_t lap_sdk_mutex = PTHREAD_MUTEX_INITIALIZER;
atomic_bool lap_sdk_keeps_starts;

LAP_THREAD_VALUE(int, saved_errno)

void lap_sdk_lock(void) {
  set_saved_errno(errno);
  pthread_mutex_lock(&lap_sdk_mutex);
}

void lap_sdk_unlock(void) {
  pthread_mutex_unlock(&lap_sdk_mutex);
  errno = saved_errno();
}

void lap_sdk_configure(const lap_sdk_options *given, size_t options_bytes) {
  lap_sdk_options options = {0};
  if (given) memcpy(&options, given, LAP_MIN(options_bytes, sizeof options));
  lap_sdk_lock();
  lap_sdk.budget_ns = options.budget_ms > 0 && options.budget_ms < 1e9
                          ? (int64_t)(options.budget_ms * 1e6 + 0.5)
                          : 0;
  lap_text_set(&lap_sdk.folder, lap_str_of(options.folder ? options.folder : ""));
  lap_sdk.is_quiet = options.quiet;
  lap_sdk.spike_context_frames = options.spike_context || !options.spikes
                                     ? LAP_MIN(options.spike_context, LAP_MOST_SPIKE_CONTEXT)
                                     : LAP_DEFAULT_SPIKE_CONTEXT;
  // Under the command, all clocks are the command's.
  lap_sdk.own_clock = lap_sdk_has_command ? NULL : options.clock_ns;
  lap_sdk_keeps_starts =
      options.keep_starts || (lap_sdk_has_command && lap_sdk.sender.settings->keeps_starts);
  lap_sdk_unlock();
}

// The parent's frames are the parent's to save. The child starts closed, and gets its own file.
__attribute__((unused)) static void start_forked_child(void) {
  __atomic_store_n(&lap_sdk_recording_flag, 0, __ATOMIC_RELAXED);
  lap_sdk.lost_records = lap_sdk.segment = lap_sdk.own_segment_count = lap_sdk.counters.count = 0;
  lap_sdk.sender.ring = NULL;
  lap_sdk.gpu_frame = 0;
  lap_spool_free(&lap_sdk.records);
  lap_scopes_forget_other_threads();
  lap_saving_forget();
  lap_sdk_unlock();
}

// After the program's own exit handlers and destructors.
__attribute__((destructor(101))) static void finish(void) {
  if (lap_sdk.has_exited) return;
  if (lap_other_threads_are_gone()) {
    // A thread that was ended with the lock may have left an open segment half changed.
    if (pthread_mutex_trylock(&lap_sdk_mutex) != 0 && lap_sdk.segment) return;
    lap_sdk_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lap_saving_take_over();
  }
  lap_sdk_lock();
  lap_sdk_close_segment();
  lap_sdk.has_exited = true;
  if (!lap_sdk_has_command) {
    lap_saving_start(&lap_sdk.records);
    lap_saving_wait();
  } else if (lap_sdk.sender.ring) {
    lap_sender_finish(&lap_sdk.sender, &lap_sdk.records);
  }
  if (!lap_sdk.is_quiet) lap_tell_of_failed_allocations();
  lap_sdk_unlock();
}

// Before the program's own constructors, so that it records them.
__attribute__((constructor(101))) static void start(void) {
#ifndef _WIN32
  pthread_atfork(lap_sdk_lock, lap_sdk_unlock, start_forked_child);
#endif
  lap_call_before_threads_end(finish);
  lap_error error = {0};
  lap_sdk_lock();
  lap_sdk_has_command = lap_sender_find(&lap_sdk.sender, &error);
  if (lap_error_is_set(&error)) fprintf(stderr, "gpulap: %s\n", error.message);
  if (lap_sdk_has_command) lap_sdk_keeps_starts = lap_sdk.sender.settings->keeps_starts;
  lap_sdk_follow_command();
  lap_sdk_unlock();
  if (lap_sdk_has_command) lap_sdk_find_probe();
}
