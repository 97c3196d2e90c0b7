#include "engine/import/frame_logs/frame_log.h"

#include "base/sort.h"
#include "capture/format.h"
#include "engine/import/capture/span_builder.h"
#include "engine/import/capture/table_builder.h"

bool lap_frame_log_open(lap_frame_log *log, const lap_reading *reading) {
  *log = (lap_frame_log){.reading = reading, .table = calloc(1, sizeof *log->table)};
  reading->builder->trace->frames = log->table;
  if (log->table) log->table->run_count = 1;
  return lap_builder_check(reading->builder, log->table) && log->table;
}

uint32_t lap_frame_log_thread(lap_frame_log *log, uint32_t segment) {
  lap_builder *builder = log->reading->builder;
  const uint32_t process_id = lap_builder_number(builder, segment + INT64_C(1));
  return lap_builder_thread(builder, process_id, lap_builder_word(builder, "frames"));
}

uint32_t lap_frame_log_segment(lap_frame_log *log, lap_str title) {
  lap_builder *builder = log->reading->builder;
  lap_strings *names = &log->table->names;
  const uint32_t string = lap_builder_string(builder, title);
  uint32_t index = log->table->segments.count;
  if (lap_index_find(&log->segment_index, lap_hash_mix(0, string), &index)) return index;
  lap_segment_info segment = {.run = 1, .id = index + INT64_C(1)};
  const uint32_t label = lap_builder_number(builder, segment.id);
  segment.label = lap_strings_intern(names, lap_texts_get(&builder->trace->strings, label));
  segment.context = lap_strings_intern(names, LAP_STR(LAP_SWAP_CHAIN_CONTEXT));
  segment.scene = lap_strings_intern(names, lap_texts_get(&builder->trace->strings, string));
  if (LAP_BUILDER_KEEP(builder, log->table->segments, segment))
    lap_builder_check(builder, lap_index_add(&log->segment_index, lap_hash_mix(0, string), index));
  lap_builder_name_thread(builder, lap_frame_log_thread(log, index), string, 0);
  return index;
}

int64_t lap_frame_log_duration_ns(int64_t duration_ns) {
  return duration_ns < 0 || duration_ns > LAP_LONGEST_DURATION_NS ? LAP_UNKNOWN_NS : duration_ns;
}

static inline bool is_less(const double *a, const double *b) {
  return *a < *b;
}
LAP_DEFINE_SORT(sort_rates, double, is_less)

double lap_frame_log_stamp_rate(lap_frame_log *log) {
  lap_builder *builder = log->reading->builder;
  LAP_ARRAY(double) rates = {0};
  uint32_t *latest =
      calloc((size_t)log->table->segments.count + 1, sizeof *latest); // an index plus 1
  for (uint32_t i = 0; lap_builder_check(builder, latest) && latest && i < log->frames.count; i++) {
    const lap_logged_frame *frame = &log->frames.items[i];
    const lap_logged_frame *before =
        latest[frame->segment] ? &log->frames.items[latest[frame->segment] - 1] : frame;
    const int64_t between_ns = log->stamps_mark_ends ? frame->frame_ns : before->frame_ns;
    latest[frame->segment] = i + 1;
    if (before != frame && frame->stamp != LAP_UNKNOWN_NS && before->stamp != LAP_UNKNOWN_NS &&
        between_ns)
      lap_builder_check(builder, LAP_APPEND(rates, ((double)frame->stamp - (double)before->stamp) /
                                                       (double)between_ns));
  }
  const double rate =
      rates.count && lap_builder_check(builder, sort_rates(rates.items, rates.count))
          ? rates.items[rates.count / 2]
          : 0;
  LAP_RELEASE(rates);
  free(latest);
  return LAP_MAX(rate, 0);
}

// A log does not say whether its stamps are seconds, milliseconds or ticks, so they are measured
// against its frame times. Most clocks count in a power of ten.
static double stamps_per_ns(lap_frame_log *log) {
  const double rate = lap_frame_log_stamp_rate(log);
  double power = 1e-9;
  for (int i = 0; i < 18 && rate > 1.1 * power; i++) power *= 10;
  return rate > 0.9 * power && rate <= 1.1 * power ? power : rate;
}

// Frames follow each other, unless the stamps show that the log has left some out. In a log with no
// usable stamps every swap chain starts at 0.
static int64_t start_of(const lap_frame_log *log, const lap_logged_frame *frame, double rate,
                        int64_t last_end_ns) {
  const int64_t first_stamp = log->frames.items->stamp;
  const double stamp_ns =
      rate > 0 && frame->stamp != LAP_UNKNOWN_NS && first_stamp != LAP_UNKNOWN_NS
          ? ((double)frame->stamp - (double)first_stamp) / rate
          : 1e300;
  if (!(stamp_ns > -1e18 && stamp_ns < 1e18))
    return last_end_ns == LAP_UNKNOWN_NS ? 0 : last_end_ns;
  const int64_t start_ns = (int64_t)stamp_ns - (log->stamps_mark_ends ? frame->frame_ns : 0);
  return last_end_ns == LAP_UNKNOWN_NS || start_ns > last_end_ns + LAP_MS_NS ? start_ns
                                                                             : last_end_ns;
}

static bool fill_row(lap_capture_row *row, lap_strings *names, const lap_logged_frame *logged) {
  lap_frame *frame = &row->frame;
  frame->cpu_parts.count = frame->commands.count = frame->markers.count = 0;
  frame->segment = row->segment = logged->segment;
  frame->budget_ns = LAP_DEFAULT_BUDGET_NS;
  frame->source = LAP_FRAME_PRESENT;
  frame->gpu_status = logged->gpu_ns == LAP_UNKNOWN_NS ? LAP_GPU_NONE : LAP_GPU_COMPLETE;
  row->frame_ns = logged->frame_ns;
  row->total_ns[LAP_SIDE_CPU] = logged->cpu_ns;
  row->total_ns[LAP_SIDE_GPU] = logged->gpu_ns;
  const lap_string_id gpu = lap_strings_intern(names, LAP_STR("GPU busy"));
  return (logged->cpu_ns == LAP_UNKNOWN_NS ||
          LAP_APPEND(frame->cpu_parts, (lap_part){lap_strings_intern(names, LAP_STR("CPU busy")), 1,
                                                  logged->cpu_ns})) &&
         (logged->gpu_ns == LAP_UNKNOWN_NS ||
          LAP_APPEND(
              frame->commands,
              (lap_command){.name = gpu, .pass = gpu, .calls = 1, .own_ns = logged->gpu_ns})) &&
         (!logged->is_dropped ||
          LAP_APPEND(frame->markers, lap_strings_intern(names, LAP_STR("not displayed"))));
}

static void add_frames(lap_frame_log *log) {
  lap_builder *builder = log->reading->builder;
  lap_table_builder rows = {.table = log->table};
  lap_span_builder spans = {.builder = builder, .gpu.builder = builder};
  lap_capture_row row = {.type = LAP_CAPTURE_FRAME};
  struct {
    int64_t count, end_ns;
  } *chains = calloc((size_t)log->table->segments.count + 1, sizeof *chains);
  const double rate = stamps_per_ns(log);
  LAP_EACH (const lap_logged_frame, logged, log->frames) {
    if (!lap_builder_check(builder, chains && fill_row(&row, &log->table->names, logged)) ||
        !chains ||
        !lap_builder_charge(builder, 2 * (sizeof(lap_table_frame) + 2 * sizeof(lap_part))))
      break;
    row.frame.engine_frame = chains[logged->segment].count++;
    const int64_t start_ns =
        start_of(log, logged, rate,
                 row.frame.engine_frame ? chains[logged->segment].end_ns : LAP_UNKNOWN_NS);
    row.frame.start_ns = LAP_MIN(start_ns, LAP_FURTHEST_MOMENT_NS);
    row.frame.end_ns = chains[logged->segment].end_ns = row.frame.start_ns + logged->frame_ns;
    lap_table_builder_add(&rows, &row);
    row.frame.commands.count = 0; // the GPU's time has no start, so it is a total and no span
    lap_span_builder_add(&spans, &row);
  }
  lap_builder_check(builder, lap_table_builder_finish(&rows) && !log->table->names.failed);
  lap_span_builder_finish(&spans);
  lap_frame_free(&row.frame);
  free(chains);
}

void lap_frame_log_finish(lap_frame_log *log) {
  const lap_reading *reading = log->reading;
  lap_report_damage(&log->damage, log->row_count, &log->table->warnings, reading->name,
                    reading->error);
  if (!reading->builder->failed) add_frames(log);
  LAP_RELEASE(log->frames);
  lap_index_free(&log->segment_index);
}
