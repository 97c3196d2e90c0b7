#include "fuzz/fuzzing.h"

#include "base/json_value.h"
#include "engine/export/export.h"
#include "gpulap/query.h"

void fuzz_check_json(lap_str text) {
  lap_json_value value;
  lap_json_fault fault;
  if (!lap_json_parse(text, &value, &fault) && !strstr(fault.cause, "nest")) abort();
}

static bool collect(void *context, lap_str bytes) {
  lap_text_append(context, bytes);
  return ((const lap_text *)context)->size < 1 << 24;
}

static void use(const lap_trace *trace) {
  for (int kind = 0; kind < LAP_KIND_COUNT; kind++) {
    const lap_selection all = {.rows = lap_trace_rows(trace, (lap_kind)kind)};
    if (!all.rows.chunk_count) continue;
    const lap_keys keys =
        lap_trace_keys(trace, (lap_dimension)(all.rows.chunks->row_count % LAP_DIMENSION_COUNT));
    lap_group groups[4];
    uint64_t counts[7];
    int64_t durations_ns[7];
    lap_bucket_range range = {.count = 7};
    lap_query_groups(&all, &keys, groups, 4, NULL);
    lap_query_extent(&all, &range.from_ns, &range.to_ns, NULL);
    lap_query_buckets(&all, &range, counts, durations_ns, NULL);
  }
  for (int format = LAP_FORMAT_CHROME; format <= LAP_FORMAT_PERFETTO; format++) {
    if (format == LAP_FORMAT_LAP) continue;
    lap_text out = {0};
    const bool is_whole = lap_export(trace, (lap_trace_format)format, lap_trace_default_kind(trace),
                                     &(lap_sink){collect, &out});
    if (is_whole && format <= LAP_FORMAT_SPEEDSCOPE) fuzz_check_json(lap_text_view(&out));
    lap_text_free(&out);
  }
}

int fuzz_trace(const char *prefix, const uint8_t *data, size_t size) {
  lap_text text = {0}, outcomes[2] = {0};
  lap_text_put(&text, prefix);
  lap_text_append(&text, (lap_str){(const char *)data, size});
  for (int path = 0; path < 2; path++) {
    const lap_trace_options options = {.keep_arguments = true,
                                       .avoid_vectors = path,
                                       .block_bytes = path ? 4096 : 16 + (uint32_t)size % 97,
                                       .memory_limit_bytes = 1 << 28};
    lap_trace_error error;
    lap_trace *trace = lap_trace_read(text.data, text.size, "input", &options, &error);
    if (!trace == !*error.message) abort();
    if (trace) lap_image_write(trace, &(lap_sink){collect, &outcomes[path]});
    // A few bytes of a profile can stand for millions of equal samples, which add only time here.
    if (trace && path && lap_trace_row_count(trace, LAP_KIND_SAMPLES) < 1 << 14) use(trace);
    lap_trace_close(trace);
  }
  if (!lap_str_equal(lap_text_view(&outcomes[0]), lap_text_view(&outcomes[1]))) abort();
  lap_text_free(&text);
  lap_text_free(&outcomes[0]);
  lap_text_free(&outcomes[1]);
  return 0;
}
