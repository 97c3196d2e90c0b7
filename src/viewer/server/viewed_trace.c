#include "viewer/server/viewed_trace.h"

#include "engine/open/lean.h"
#include "os/files.h"
#include "viewer/bundle/pack.h"

bool lap_viewed_trace_open(lap_viewed_trace *viewed, const lap_view_source *source,
                           lap_error *error) {
  lap_trace_options options = source->trace;
  lap_trace_error trace_error;
  options.keep_arguments = true;
  const lap_savings savings = {.compacts_arguments = !source->is_saved,
                               .skips_coarser_parts = !source->is_saved};
  viewed->trace = source->content.data
                      ? lap_trace_read(source->content.data, source->content.size, source->path,
                                       &options, &trace_error)
                      : lap_trace_open_lean(source->path, &options, savings, &trace_error);
  if (!viewed->trace) return LAP_FAIL(error, "%s", trace_error.message);
  const char *name =
      strcmp(source->path, "-") == 0 ? "standard input" : lap_file_name_of(source->path);
  lap_notes_add(&viewed->notes, LAP_NOTE_NAME, 0, name, strlen(name));
  const bool has_memory =
      lap_trace_find_frames(viewed->trace) &&
      lap_add_frame_notes(&viewed->notes, viewed->trace->frames, source->budget_ns) &&
      !viewed->notes.failed;
  if (!source->is_saved) lap_trace_drop_frames(viewed->trace); // a view reads only the notes
  return has_memory || LAP_FAIL(error, "out of memory while reading %s", name);
}

bool lap_viewed_trace_index(lap_viewed_trace *viewed, lap_view_options options, lap_error *error) {
  options.notes = lap_text_view(&viewed->notes);
  viewed->view = lap_view_create(viewed->trace, &options);
  return viewed->view ||
         LAP_FAIL(
             error,
             "the trace is too large to index: it needs more memory, or has over 4 billion rows");
}

void lap_viewed_trace_close(lap_viewed_trace *viewed) {
  lap_view_destroy(viewed->view);
  lap_trace_close(viewed->trace);
  lap_text_free(&viewed->notes);
  *viewed = (lap_viewed_trace){0};
}
