// Writes samples as the Profile and ProfileChunk events of V8, which Chrome JSON and Perfetto
// share.
#include "engine/export/export.h"
#include "engine/import/profile.h"

// The value of a sample that fills the time between two real ones, since each lasts until the next.
enum { NO_SAMPLE = -1 };

typedef struct {
  lap_exporter *exporter;
  const lap_trace *trace;
  lap_profile_event_writer *put_event;
  void *context;
  lap_text data;
  lap_json_writer json;   // into `data`
  uint32_t *stack_owners; // by stack: 1 more than the last thread whose profile lists it
  uint32_t filler_owner;  // likewise
} writing;

// A V8 profile has one root, here node 1, which also stands for the trace's own roots.
static int64_t node_id(const writing *work, int64_t stack) {
  if (stack == NO_SAMPLE) return (int64_t)work->trace->stacks.count + 1;
  const lap_stack_frame *frame = lap_trace_frame(work->trace, (uint32_t)stack);
  return !frame || (!frame->parent &&
                    lap_str_is(lap_site_text(work->trace, frame->site, LAP_BY_NAME), "(root)"))
             ? 1
             : (int64_t)(uint32_t)stack + 1;
}

static void put_node(writing *work, int64_t stack) {
  lap_json_writer *json = &work->json;
  const lap_stack_frame *frame = lap_trace_frame(work->trace, (uint32_t)stack);
  const uint64_t site = frame ? frame->site : UINT64_MAX;
  const lap_str category = stack == NO_SAMPLE ? LAP_STR(LAP_NO_SAMPLE_CATEGORY)
                                              : lap_site_text(work->trace, site, LAP_BY_CATEGORY);
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "id", node_id(work, stack));
  if (stack) lap_json_put_int(json, "parent", node_id(work, frame ? frame->parent : 0));
  lap_json_open_object(json, "callFrame");
  lap_json_put_str(json, "functionName",
                   frame ? lap_site_text(work->trace, site, LAP_BY_NAME)
                         : lap_str_of(stack ? "(idle)" : "(root)"));
  lap_json_put_str(json, "url", lap_site_text(work->trace, site, LAP_BY_GROUP));
  if (category.size) lap_json_put_str(json, "codeType", category);
  lap_json_put_int(json, "scriptId", 0);
  lap_json_put_int(json, "lineNumber", frame ? (int64_t)frame->line - 1 : -1);
  lap_json_close_object(json);
  lap_json_close_object(json);
}

static void put_new_nodes(writing *work, const lap_exported_row *samples, uint32_t count) {
  const uint32_t owner = samples->lane->thread + 1;
  LAP_ARRAY(uint32_t) path = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (samples[i].value == NO_SAMPLE && work->filler_owner != owner) {
      work->filler_owner = owner;
      put_node(work, NO_SAMPLE);
    }
    for (uint32_t stack = (uint32_t)samples[i].value;
         node_id(work, stack) > 1 && work->stack_owners[stack] != owner;
         stack = work->trace->stacks.items[stack].parent) {
      work->stack_owners[stack] = owner;
      work->exporter->failed |= !LAP_APPEND(path, stack);
    }
    while (path.count) put_node(work, path.items[--path.count]);
  }
  free(path.items);
}

static void open_data(writing *work) {
  lap_text_truncate(&work->data, 0);
  work->json = (lap_json_writer){.out = &work->data};
  lap_json_open_object(&work->json, NULL);
}

static void close_data(writing *work, const char *name, const lap_exported_row *first) {
  lap_json_close_object(&work->json);
  work->exporter->failed |= work->data.failed;
  work->put_event(work->context, name, first->lane->thread, first->start_ns,
                  lap_text_view(&work->data));
}

// `before` is the thread's last sample so far, or NULL.
static void put_chunk(writing *work, const lap_exported_row *samples, uint32_t count,
                      const lap_exported_row *before) {
  lap_json_writer *json = &work->json;
  if (!before) {
    open_data(work);
    lap_json_put_scaled(json, "startTime", samples->start_ns, 3);
    close_data(work, "Profile", samples);
  }
  open_data(work);
  lap_json_open_object(json, "cpuProfile");
  lap_json_open_array(json, "nodes");
  if (!before) put_node(work, 0);
  put_new_nodes(work, samples, count);
  lap_json_close_array(json);
  lap_json_open_array(json, "samples");
  for (uint32_t i = 0; i < count; i++)
    lap_json_put_int(json, NULL, node_id(work, samples[i].value));
  lap_json_close_array(json);
  lap_json_close_object(json);
  lap_json_open_array(json, "timeDeltas");
  for (uint32_t i = 0; i < count; before = &samples[i++])
    lap_json_put_scaled(
        json, NULL,
        before ? (int64_t)((uint64_t)samples[i].start_ns - (uint64_t)before->start_ns) : 0, 3);
  lap_json_close_array(json);
  lap_json_put_scaled(json, "endTime", samples[count - 1].end_ns, 3);
  close_data(work, "ProfileChunk", samples);
}

void lap_export_v8_profiles(lap_exporter *exporter, lap_profile_event_writer *put_event,
                            void *context) {
  enum { CHUNK_SAMPLES = 256 };
  writing work = {.exporter = exporter,
                  .trace = exporter->trace,
                  .put_event = put_event,
                  .context = context,
                  .stack_owners =
                      calloc((size_t)exporter->trace->stacks.count + 1, sizeof(uint32_t))};
  lap_exported_row samples[CHUNK_SAMPLES + 1], row, before = {0};
  uint32_t count = 0;
  lap_row_walk walk = {.kind = LAP_KIND_SAMPLES};
  exporter->failed |= !work.stack_owners;
  for (bool has_row = work.stack_owners; has_row;) {
    has_row = lap_export_next(exporter, &walk, &row);
    const bool goes_on = count && has_row && row.lane->thread == samples->lane->thread;
    if (goes_on && samples[count - 1].end_ns < row.start_ns) {
      samples[count] = (lap_exported_row){.start_ns = samples[count - 1].end_ns,
                                          .end_ns = row.start_ns,
                                          .value = NO_SAMPLE,
                                          .lane = row.lane};
      count++;
    }
    if (count && (!goes_on || count >= CHUNK_SAMPLES)) {
      put_chunk(&work, samples, count,
                before.lane && before.lane->thread == samples->lane->thread ? &before : NULL);
      before = samples[count - 1];
      count = 0;
    }
    if (has_row) samples[count++] = row;
  }
  free(work.stack_owners);
  lap_text_free(&work.data);
}
