// Reports the program's WebGPU errors, and passes each on to the program's own callback.
//
// The library may call back while this thread holds the probe's lock, as when the probe makes one
// of the program's calls for it. So errors wait in a spool with a lock of its own until the next
// send.
#include "webgpu/probe.h"

enum { MOST_MESSAGE_BYTES = 2000 };

static pthread_mutex_t waiting_mutex = PTHREAD_MUTEX_INITIALIZER;
static lap_spool waiting;
static uint32_t waiting_count; // with those that the spool had no room for

static void note_error(uint32_t type, wg_text message) {
  lap_str text = lap_str_of_wg(message);
  text.size = LAP_MIN(text.size, MOST_MESSAGE_BYTES);
  lap_text sent = {0};
  lap_json_writer json = lap_probe_open_message(&sent, "gpu_error");
  lap_json_put_string(&json, "name",
                      type == WG_ERROR_VALIDATION      ? "GPUValidationError"
                      : type == WG_ERROR_OUT_OF_MEMORY ? "GPUOutOfMemoryError"
                                                       : "GPUInternalError");
  lap_json_put_str(&json, "message", text);
  lap_json_close_object(&json);
  pthread_mutex_lock(&waiting_mutex);
  waiting_count++;
  // A program that makes errors and no frames must not fill its memory with them.
  if (waiting.first == waiting.last && !sent.failed)
    lap_spool_add(&waiting, LAP_PROBE_MESSAGE, sent.data, sent.size);
  pthread_mutex_unlock(&waiting_mutex);
  lap_text_free(&sent);
}

void lap_probe_send_errors(void) {
  pthread_mutex_lock(&waiting_mutex);
  if (lap_probe.recorder) lap_count(lap_probe.recorder, LAP_COUNT_ERRORS, waiting_count);
  waiting_count = 0;
  for (lap_str bytes; (bytes = lap_spool_peek(&waiting)).size;) {
    const size_t size = bytes.size;
    for (lap_spooled record; lap_spooled_next(&bytes, &record);)
      lap_probe_send(LAP_PROBE_MESSAGE, record.payload);
    lap_spool_take(&waiting, size);
  }
  pthread_mutex_unlock(&waiting_mutex);
}

static void on_uncaptured_error(const wg_handle *device, uint32_t type, wg_text message, void *data,
                                void *unused) {
  (void)unused;
  const wg_error_callback *callback = data;
  note_error(type, message);
  callback->on_error(device, type, message, callback->first, callback->second);
}

bool lap_watch_uncaptured_errors(wg_error_callback *callback) {
  // A device can report errors for as long as any of its objects lives, so these are kept for good.
  static LAP_ARRAY(wg_error_callback *) kept;
  // Without a callback the library ends the process at the first error, and that must stay so.
  wg_error_callback *original = callback->on_error ? lap_counted(malloc(sizeof *original)) : NULL;
  pthread_mutex_lock(&waiting_mutex);
  const bool is_kept = original && LAP_APPEND(kept, original);
  pthread_mutex_unlock(&waiting_mutex);
  if (!is_kept) {
    free(original);
    return false;
  }
  *original = *callback;
  *callback = (wg_error_callback){original->chain, on_uncaptured_error, original, NULL};
  return true;
}

static void on_scope(uint32_t status, uint32_t type, wg_text message, void *data, void *unused) {
  (void)unused;
  const wg_callback *callback = data;
  if (status == WG_SUCCESS && type != WG_NO_ERROR) note_error(type, message);
  callback->on_scope(status, type, message, callback->first, callback->second);
}

// This library calls back before it returns, so the program's callback can stay on the stack.
uint64_t lap_hook_DevicePopErrorScope(wg_handle device, wg_callback callback) {
  const wg_callback watching = {
      callback.chain, callback.mode, {.on_scope = on_scope}, &callback, NULL};
  return wgpu.DevicePopErrorScope(device, callback.on_scope ? watching : callback);
}
