#include "engine/export/export.h"
#include "os/files.h"
#include "os/output.h"

#include <errno.h>
#include <stdio.h>

static bool write_bytes(void *context, lap_str bytes) {
  return lap_write_all(((const lap_output *)context)->fd, bytes) == bytes.size;
}

bool lap_trace_save(const lap_trace *trace, const char *path, lap_trace_format format,
                    lap_kind kind, lap_trace_error *error) {
  lap_output file = {.fd = -1};
  lap_error fault = {0};
  errno = EINVAL;
  bool went_well = (unsigned)format <= LAP_FORMAT_PERFETTO && (unsigned)kind < LAP_KIND_COUNT &&
                   lap_output_open(&file, path);
  went_well = went_well && lap_export(trace, format, kind, &(lap_sink){write_bytes, &file}) &&
              lap_output_publish(&file);
  if (!went_well) lap_output_explain(path, &fault);
  if (error) snprintf(error->message, sizeof error->message, "%s", fault.message);
  lap_output_close(&file);
  return went_well;
}
