// The stand-alone viewer's engine, which reads files as the command does.
// web/viewer/files/worker.ts is the other side.
#include "engine/open/identify.h"
#include "os/files.h"
#include "os/node/host.h"
#include "viewer/server/viewed_trace.h"
#include "wasm/bridge.h"

static lap_viewed_trace viewed;

static bool tell_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  (void)context;
  lap_host_call("tellProgress", "ll", (int64_t)done_bytes, (int64_t)total_bytes);
  return true;
}

// A capture may come with the trace and the profiles that it names, and is then the one to open.
static void choose_file(lap_text *path) {
  lap_text names = {0};
  lap_list_folder("/", &names);
  for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1) {
    const bool is_capture = lap_identify_file(names.data + at) == LAP_FILE_CAPTURE;
    if (is_capture || !at) lap_text_set(path, lap_str_of(names.data + at));
    if (is_capture) break;
  }
  lap_text_free(&names);
}

// Opens one of the host's files. On failure the output says why.
LAP_EXPORT(bool, open)(void) {
  lap_text path = {0};
  lap_error error = {0};
  choose_file(&path);
  const lap_view_source source = {.path = lap_text_c_string(&path),
                                  .trace.on_progress = tell_progress};
  const bool is_open = lap_viewed_trace_open(&viewed, &source, &error) &&
                       lap_viewed_trace_index(&viewed, (lap_view_options){0}, &error);
  if (!is_open) lap_text_put(lap_js_output(), error.message);
  lap_text_free(&path);
  return is_open;
}

LAP_EXPORT(void, answer)(uint32_t request_bytes) {
  lap_view_answer(viewed.view, lap_js_input_bytes(request_bytes), lap_js_output());
}
