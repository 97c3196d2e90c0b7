// Makes a viewer's notes and report files. The WebAssembly build only reads them, and leaves this
// out.
#ifndef LAP_VIEWER_BUNDLE_PACK_H
#define LAP_VIEWER_BUNDLE_PACK_H

#include "engine/store/frame_table.h"
#include "engine/store/store.h"
#include "viewer/answers/notes.h"

// frame_notes.c: adds a table's frames, their parts and their report. `budget_ns` is 0 for the
// table's own budgets. Returns false if memory runs out.
bool lap_add_frame_notes(lap_text *notes, const lap_frame_table *table, int64_t budget_ns);

// report_file.c: appends `page` and the data that it needs. Past `most_bytes` of data the report is
// shortened, and `notice` says how. Returns false if memory runs out.
bool lap_put_report_file(lap_text *html, lap_str page, lap_str wasm, const lap_trace *trace,
                         lap_str notes, uint64_t most_bytes, const lap_workers *workers,
                         lap_text *notice);

// coarse_trace.c: appends a .lap image of about `most_bytes` of rows. Rows that touch a `whole`
// range (on the trace's clock) or last `*cell_ns` are kept, and the others merged.
bool lap_put_coarse_image(lap_text *image, const lap_trace *trace, const lap_view_range *whole,
                          uint32_t whole_count, uint64_t most_bytes, int64_t *cell_ns);
enum { LAP_COARSE_ROW_BYTES = 44, LAP_MOST_WHOLE_RANGES = 32 };

// As a lap_sink's function, into a lap_text.
static inline bool lap_collect_bytes(void *text, lap_str bytes) {
  lap_text_append(text, bytes);
  return !((const lap_text *)text)->failed;
}

#endif
