// What a usual frame does, the GPU's memory, and the findings, as text and as JSON.
#include "analysis/report/report.h"
#include "base/utf8.h"

#include <math.h>

enum { SHOWN_GROUPS = 3 };

void lap_report_paragraph(lap_text *out, lap_str text, const char *indent, size_t columns) {
  lap_text shown = {0};
  lap_utf8_append_shown(&shown, text, SIZE_MAX);
  size_t used = 0;
  for (const char *at = lap_text_c_string(&shown); *at; at += *at == ' ') {
    const lap_str word = {at, strcspn(at, " ")};
    if (used && used + 1 + lap_utf8_columns(word) > columns) lap_text_put_char(out, '\n'), used = 0;
    lap_text_put(out, used ? " " : indent);
    used +=
        (used ? 1 : strlen(indent)) + lap_utf8_append_shown(out, word, columns - strlen(indent));
    at += word.size;
  }
  lap_text_put_char(out, '\n');
  out->failed |= shown.failed;
  lap_text_free(&shown);
}

void lap_report_count(lap_text *out, lap_count_kind kind, double value) {
  if (kind == LAP_COUNT_UPLOAD_BYTES || kind == LAP_COUNT_READBACK_BYTES ||
      kind == LAP_COUNT_GPU_MEMORY_BYTES)
    lap_put_bytes(out, value);
  else
    lap_text_printf(out, fabs(value) >= 100 ? "%.0f" : "%.3g", value);
}

static void put_section(lap_text *out, const char *title, lap_text *words,
                        const lap_report_style *style) {
  if (words->size) {
    lap_text_printf(out, "%s%s%s\n", LAP_BOLD(style), title, LAP_PLAIN(style));
    lap_report_paragraph(out, lap_text_view(words), "  ", style->columns);
  }
  out->failed |= words->failed;
  lap_text_free(words);
}

static void put_counts(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  // For one, and for any other number.
  static const char *const WORDS[LAP_COUNT_KINDS][2] = {
      {"draw", "draws"},
      {"triangle", "triangles"},
      {"indirect draw, whose triangles are unknown", "indirect draws, whose triangles are unknown"},
      {"dispatch", "dispatches"},
      {"indirect dispatch", "indirect dispatches"},
      {"pipeline switch", "pipeline switches"},
      {"pass", "passes"},
      {"submit", "submits"},
      {"uploaded", "uploaded"},
      {"read back", "read back"},
      {"new pipeline", "new pipelines"},
      {"new bind group", "new bind groups"},
      {"wait for the GPU", "waits for the GPU"},
      [LAP_COUNT_ERRORS] = {"error", "errors"}};
  lap_text words = {0};
  for (lap_count_kind kind = 0; kind < LAP_COUNT_KINDS; kind++) {
    const lap_counter_summary *counter = lap_summary_count(summary, kind);
    if (!counter || !WORDS[kind][0]) continue;
    const double mean = counter->steady_frames
                            ? lap_ratio(counter->steady_total, counter->steady_frames)
                            : lap_ratio(counter->total, counter->frames);
    if (!(mean >= 0.05)) continue;
    if (words.size) lap_text_put(&words, ", ");
    lap_report_count(&words, kind, mean);
    lap_text_printf(&words, " %s", WORDS[kind][fabs(mean - 1) >= 0.005]);
  }
  put_section(out, summary->runs.count ? "In the mean run" : "In the mean frame", &words, style);
}

// Allocations have exact sizes.
static bool is_of_heaps(const lap_memory_summary *memory) {
  return memory->resources.count && memory->resources.items[0].is_heap;
}

static void put_memory(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  const lap_memory_summary *memory = &summary->memory;
  if (!(memory->peak_bytes > 0)) return;
  lap_text words = {0};
  lap_put_bytes(&words, memory->peak_bytes);
  lap_text_put(&words, " at its peak");
  if (memory->last_bytes < 0.99 * memory->peak_bytes) {
    lap_text_put(&words, ", and ");
    lap_put_bytes(&words, memory->last_bytes);
    lap_text_put(&words, " at the end");
  }
  for (uint32_t i = 0; i < LAP_MIN(memory->resources.count, SHOWN_GROUPS); i++) {
    const lap_resource_group *group = &memory->resources.items[i];
    if (group->bytes < memory->last_bytes / 50) break;
    lap_text_put(&words, i ? ", " : ": ");
    lap_put_bytes(&words, group->bytes);
    lap_text_put(&words, " in ");
    lap_put_resource_group(&words, summary->table, group);
  }
  put_section(out, is_of_heaps(memory) ? "GPU memory" : "GPU memory, estimated", &words, style);
}

void lap_report_frame_work(lap_text *out, const lap_summary *summary,
                           const lap_report_style *style) {
  const size_t start = out->size;
  put_counts(out, summary, style);
  put_memory(out, summary, style);
  if (out->size > start) lap_text_put_char(out, '\n');
}

void lap_report_findings(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  if (!summary->findings.count) return;
  lap_text_printf(out, "%sFindings%s\n", LAP_BOLD(style), LAP_PLAIN(style));
  LAP_EACH (const lap_finding, finding, summary->findings)
    lap_report_paragraph(out, lap_text_view(&finding->text), "  ", style->columns);
  lap_text_put_char(out, '\n');
}

static void put_memory_json(lap_json_writer *json, const lap_summary *summary) {
  const lap_memory_summary *memory = &summary->memory;
  if (isnan(memory->peak_bytes)) {
    lap_json_put_null(json, "gpu_memory");
    return;
  }
  lap_json_open_object(json, "gpu_memory");
  lap_json_put_bool(json, "estimate", !is_of_heaps(memory));
  lap_json_put_double(json, "peak_bytes", memory->peak_bytes, 0);
  lap_json_put_double(json, "last_bytes", memory->last_bytes, 0);
  lap_json_put_double(json, "growth_bytes_per_second", memory->bytes_per_second, 0);
  lap_json_open_array(json, "resources");
  LAP_EACH (const lap_resource_group, group, memory->resources) {
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "kind", lap_memory_kind_names[lap_memory_kind_of(group)]);
    lap_json_put_str(json, "label", lap_frame_table_name(summary->table, group->label));
    lap_json_put_int(json, "count", group->count);
    lap_json_put_double(json, "bytes", group->bytes, 0);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  lap_json_close_object(json);
}

static void put_waits_json(lap_json_writer *json, const lap_wait_summary *waits) {
  if (!waits->is_known) {
    lap_json_put_null(json, "waits");
    return;
  }
  lap_json_open_object(json, "waits");
  lap_json_put_double(json, "gpu_ms", waits->mean_ns[LAP_WAIT_GPU] / 1e6, 6);
  lap_json_put_double(json, "acquire_ms", waits->mean_ns[LAP_WAIT_ACQUIRE] / 1e6, 6);
  lap_json_put_double(json, "present_ms", waits->mean_ns[LAP_WAIT_PRESENT] / 1e6, 6);
  lap_json_put_double(json, "running_ms", waits->running_ns / 1e6, 6);
  lap_json_close_object(json);
}

void lap_report_frame_work_json(lap_json_writer *json, const lap_summary *summary) {
  put_waits_json(json, &summary->waits);
  put_memory_json(json, summary);
  lap_json_open_array(json, "findings");
  LAP_EACH (const lap_finding, finding, summary->findings) {
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "code", finding->code);
    lap_json_put_str(json, "text", lap_text_view(&finding->text));
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
