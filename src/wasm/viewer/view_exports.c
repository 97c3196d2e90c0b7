// The report file's engine. web/viewer/link.ts is the other side.
#include "engine/store/lap_file.h"
#include "viewer/answers/view.h"
#include "wasm/bridge.h"

static lap_view *view;

// Memory that is never freed, aligned for 64-bit values. 0 if there is none.
LAP_EXPORT(void *, allocate)(uint32_t size_bytes) {
  return malloc(size_bytes);
}

// On failure the output says why.
LAP_EXPORT(bool, open)(char *image, uint32_t image_bytes, const char *notes, uint32_t notes_bytes) {
  lap_error error = {0};
  const lap_trace *trace =
      lap_image_open(image, image_bytes, "This report", &(lap_trace_options){0}, &error);
  view = trace ? lap_view_create(trace, &(lap_view_options){.notes = {notes, notes_bytes}}) : NULL;
  if (!view)
    lap_text_put(lap_js_output(),
                 trace ? "There is not enough memory for this report" : error.message);
  return view;
}

LAP_EXPORT(void, answer)(uint32_t request_bytes) {
  lap_view_answer(view, lap_js_input_bytes(request_bytes), lap_js_output());
}
