// Saves closed segments on a thread of its own, and keeps them until a save has worked.
#include "os/clock.h"

#include "sdk/state.h"

#include <limits.h>
#include <stdio.h>

// While a save runs, `waiting` and `file` are its own. No segment can close then, as none can open.
static struct {
  lap_save_state state;
  lap_closed_segments waiting;
  lap_log_file file;
  lap_error error;
  pthread_t thread;
  bool has_thread; // that has yet to be joined
} saving;

static pthread_cond_t save_ended = PTHREAD_COND_INITIALIZER;

static void free_waiting(void) {
  LAP_EACH (lap_closed_segment, segment, saving.waiting) lap_spool_free(&segment->records);
  saving.waiting.count = 0;
}

lap_log_file *lap_saving_file(void) {
  return &saving.file;
}

void lap_saving_copy_folder(char *folder) {
  snprintf(folder, PATH_MAX, "%s", lap_sdk.folder.size ? lap_sdk.folder.data : "performance");
}

int64_t lap_sdk_opened_wall_ns(void) {
  return lap_wall_ns() - (lap_sdk_now_ns() - lap_sdk.opened.ns);
}

static void *save(void *unused) {
  char folder[PATH_MAX];
  lap_sdk_lock();
  lap_saving_copy_folder(folder);
  const bool is_quiet = lap_sdk.is_quiet;
  const bool is_last = lap_sdk.has_exited;
  lap_sdk_unlock();

  lap_error error = {0};
  uint64_t streamed_count = 0, frame_count = 0;
  const bool is_saved =
      lap_streaming_save(folder, &streamed_count, &error) &&
      (!saving.waiting.count ||
       lap_log_file_append(&saving.file, folder, &saving.waiting, &frame_count, &error));
  frame_count += streamed_count;
  if (is_saved) free_waiting();
  if (is_saved && !is_quiet)
    fprintf(stderr, "gpulap: saved %llu frames to %s\n", (unsigned long long)frame_count,
            saving.file.path.data);
  else if (!is_quiet)
    fprintf(stderr, "gpulap: %s. %s\n", error.message,
            is_last ? "The frames are lost, as the program is ending."
                    : "The frames are kept, and the next close tries again.");

  lap_sdk_lock();
  saving.error = error;
  saving.state = is_saved ? LAP_SAVE_DONE : LAP_SAVE_FAILED;
  pthread_cond_broadcast(&save_ended);
  lap_sdk_unlock();
  return unused;
}

// Lets go of the lock meanwhile. On Windows a thread cannot end while a library is loading, and the
// library's constructors may call the SDK.
static void join_ended_thread(void) {
  while (saving.has_thread && saving.state != LAP_SAVE_RUNNING) {
    const pthread_t thread = saving.thread;
    saving.has_thread = false;
    pthread_mutex_unlock(&lap_sdk_mutex);
    pthread_join(thread, NULL);
    pthread_mutex_lock(&lap_sdk_mutex);
  }
}

void lap_saving_start(lap_spool *records) {
  // Opening joins the thread, so only a close that had no segment waits here. Another thread may
  // open one meanwhile.
  join_ended_thread();
  if (saving.state == LAP_SAVE_RUNNING || lap_sdk.segment) return;
  lap_streaming_close(records);
  if (records->first) {
    if (!LAP_APPEND(saving.waiting, (lap_closed_segment){*records, lap_sdk_opened_wall_ns()})) {
      saving.state = LAP_SAVE_FAILED;
      saving.error = (lap_error){LAP_FAILURE_NO_MEMORY, "out of memory, so the segment is lost"};
      lap_spool_free(records);
      return;
    }
    *records = (lap_spool){0};
  }
  if (!saving.waiting.count && !lap_streaming_is_unsaved()) return;
  saving.state = LAP_SAVE_RUNNING;
  saving.has_thread = !lap_other_threads_are_gone() && lap_start_quiet_thread(&saving.thread, save);
  if (saving.has_thread) return;
  pthread_mutex_unlock(&lap_sdk_mutex);
  save(NULL);
  pthread_mutex_lock(&lap_sdk_mutex);
}

void lap_saving_wait(void) {
  for (join_ended_thread(); saving.state == LAP_SAVE_RUNNING; join_ended_thread())
    pthread_cond_wait(&save_ended, &lap_sdk_mutex);
}

void lap_saving_take_over(void) {
  if (saving.state == LAP_SAVE_RUNNING) saving.state = LAP_SAVE_FAILED;
  saving.has_thread = false;
  save_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  lap_streaming_take_over();
}

void lap_saving_forget(void) {
  const bool was_streaming = lap_streaming_forget();
  // What another thread was using may be half changed, so it is only let go of.
  if (saving.state != LAP_SAVE_RUNNING && !was_streaming) {
    free_waiting();
    LAP_RELEASE(saving.waiting);
    lap_text_free(&saving.file.path);
  }
  memset(&saving, 0, sizeof saving);
  pthread_cond_init(&save_ended, NULL);
}

static lap_save_state describe(bool waits, char *text, size_t text_bytes) {
  lap_sdk_lock();
  if (waits) lap_saving_wait();
  const lap_save_state state = saving.state;
  if (text)
    snprintf(text, text_bytes, "%s",
             state == LAP_SAVE_DONE     ? saving.file.path.data
             : state == LAP_SAVE_FAILED ? saving.error.message
                                        : "");
  lap_sdk_unlock();
  return state;
}

lap_save_state lap_save_check(char *text, size_t text_bytes) {
  return describe(false, text, text_bytes);
}

lap_save_state lap_save_wait(char *text, size_t text_bytes) {
  return describe(true, text, text_bytes);
}
