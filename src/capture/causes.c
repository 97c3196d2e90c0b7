#include "capture/causes.h"

const char *const lap_cause_kind_names[] = {"compile", "upload",     "allocation", "readback",
                                            "copy",    "script",     "gc",         "layout",
                                            "gpu",     "unexplained"};
const char *const lap_cause_site_names[] = {"callback", "task", "queue", "pass"};
const char *const lap_wait_names[] = {"", "acquire", "present"};
const char *const lap_memory_kind_names[] = {"buffer", "texture", "heap"};
const char *const lap_count_names[] = {"draws",
                                       "triangles",
                                       "indirect_draws",
                                       "dispatches",
                                       "indirect_dispatches",
                                       "pipeline_switches",
                                       "passes",
                                       "submits",
                                       "upload_bytes",
                                       "readback_bytes",
                                       "pipelines_created",
                                       "bind_groups_created",
                                       "gpu_waits",
                                       "gpu_memory_bytes",
                                       "errors"};

void lap_put_bytes(lap_text *out, double bytes) {
  static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < LAP_COUNT_OF(UNITS); unit++) bytes /= 1024;
  lap_text_printf(out, "%.*f %s", unit && bytes < 9.95, bytes, UNITS[unit]);
}

lap_str lap_cause_name(const lap_cause *cause, const lap_strings *names) {
  const lap_str name = lap_strings_get(names, cause->name);
  const size_t skipped = cause->kind == LAP_CAUSE_COPY && lap_str_starts_with(name, LAP_COPY_PREFIX)
                             ? sizeof LAP_COPY_PREFIX - 1
                             : 0;
  return (lap_str){name.data + skipped, name.size - skipped};
}

void lap_put_cause(lap_text *out, const lap_cause *cause, const lap_strings *names) {
  // The words before the bytes, and those after them.
  static const char *const WORDS[LAP_CAUSE_KIND_COUNT][2] = {
      {"compiled ", ""},  {"uploaded ", "to "}, {"allocated ", "for "},     {"read back ", "from "},
      {"copied ", "to "}, {"script ", ""},      {"garbage collection", ""}, {"layout", ""},
      {"GPU pass ", ""},  {"unexplained", ""}};
  const bool is_task = cause->kind == LAP_CAUSE_SCRIPT && cause->site == LAP_IN_TASK;
  if (cause->kind == LAP_CAUSE_READBACK && (!cause->name || !(cause->bytes > 0))) {
    lap_text_printf(out, "waited for the GPU%s%s", cause->name ? " in " : "",
                    lap_cause_name(cause, names).data);
    return;
  }
  lap_text_put(out, is_task ? "task " : WORDS[cause->kind][0]);
  if (cause->bytes > 0) {
    lap_put_bytes(out, cause->bytes);
    lap_text_put_char(out, ' ');
  }
  lap_text_printf(out, "%s%s", WORDS[cause->kind][1],
                  cause->kind == LAP_CAUSE_SCRIPT && !cause->name
                      ? "(anonymous)"
                      : lap_cause_name(cause, names).data);
  if (cause->others) lap_text_printf(out, " and %u more", cause->others);
  if (cause->place) lap_text_printf(out, ", %s", lap_strings_get(names, cause->place).data);
  if (cause->inner) lap_text_printf(out, ", in %s", lap_strings_get(names, cause->inner).data);
}
