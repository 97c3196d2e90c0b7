#include "base/decimal.h"
#include "base/utf8.h"
#include "engine/parquet/parquet.h"
#include "engine/store/walk.h"
#include "os/files.h"

#include <errno.h>

// DuckDB refuses a line of more than 2 MB.
enum { FLUSH_BYTES = 1 << 16, MOST_TEXT_BYTES = 1 << 16 };

// clang-format off
typedef enum {
  KIND, SEGMENT, FRAME, MEASURED, PARTIAL, SPLIT, OVER_BUDGET, FRAMES, SIDE, NAME, CALLS,
  START, DURATION, SELF, BUDGET, GPU_BUSY, CALLBACKS, CATEGORY, PROCESS, THREAD, DEPTH, VALUE,
  COLUMN_COUNT
} column;

static const char *const COLUMNS[COLUMN_COUNT][2] = {
  {"kind", "VARCHAR"}, {"segment", "BIGINT"}, {"frame", "BIGINT"}, {"measured", "BOOLEAN"},
  {"partial", "BOOLEAN"}, {"split", "BOOLEAN"}, {"over_budget", "BOOLEAN"}, {"frames", "BIGINT"},
  {"side", "VARCHAR"}, {"name", "VARCHAR"}, {"calls", "BIGINT"}, {"start_ns", "BIGINT"},
  {"duration_ns", "BIGINT"}, {"self_ns", "BIGINT"}, {"budget_ns", "BIGINT"},
  {"gpu_busy_ns", "BIGINT"}, {"callbacks_ns", "BIGINT"}, {"category", "VARCHAR"},
  {"process", "VARCHAR"}, {"thread", "VARCHAR"}, {"depth", "INTEGER"}, {"value", "DOUBLE"}};
// clang-format on

void lap_parquet_put_columns(lap_text *out) {
  for (column i = 0; i < COLUMN_COUNT; i++)
    lap_text_printf(out, "%s'%s': '%s'", i ? ", " : "", COLUMNS[i][0], COLUMNS[i][1]);
}

// A row's cells are put in the order of the columns, and those that are skipped are null.
typedef struct {
  const lap_parquet_table *table;
  int fd;
  int cause; // of the first failure, as errno
  column next;
  lap_text out, label;
} writing;

static void skip_to(writing *work, column place) {
  for (; work->next < place; work->next++) lap_text_put_char(&work->out, ',');
}

static void put_number(writing *work, column place, int64_t number) {
  skip_to(work, place);
  if (number != LAP_UNKNOWN_NS) lap_decimal_append(&work->out, number, 0);
}

static void put_sum(writing *work, column place, double sum_ns) {
  put_number(work, place, sum_ns < 9e18 ? (int64_t)sum_ns : LAP_UNKNOWN_NS);
}

static void put_text(writing *work, column place, lap_str text) {
  skip_to(work, place);
  lap_text_put_char(&work->out, '"');
  for (text = lap_utf8_prefix(text, MOST_TEXT_BYTES); text.size;) {
    size_t plain = 0;
    while (plain < text.size && (signed char)text.data[plain] > 0 && text.data[plain] != '"')
      plain++;
    lap_text_append(&work->out, (lap_str){text.data, plain});
    text = (lap_str){text.data + plain, text.size - plain};
    if (!text.size) break;
    if (*text.data == '"') lap_text_put_char(&work->out, '"');
    lap_utf8_append(&work->out, lap_utf8_next(&text));
  }
  lap_text_put_char(&work->out, '"');
}

static void flush(writing *work) {
  if (!work->cause && (work->out.failed || work->label.failed)) work->cause = ENOMEM;
  if (!work->cause && lap_write_all(work->fd, lap_text_view(&work->out)) < work->out.size)
    work->cause = errno;
  lap_text_clear(&work->out);
}

static void end_row(writing *work) {
  skip_to(work, COLUMN_COUNT - 1);
  lap_text_put_char(&work->out, '\n');
  work->next = 0;
  if (work->out.size >= FLUSH_BYTES) flush(work);
}

static bool is_in_range(const lap_parquet_table *table, int64_t start_ns) {
  return start_ns >= table->from_ns && start_ns < table->to_ns;
}

static void open_frame_row(writing *work, const char *kind, uint32_t segment, int64_t frame) {
  put_text(work, KIND, lap_str_of(kind));
  put_number(work, SEGMENT, work->table->frames->segments.items[segment].id);
  put_number(work, FRAME, frame);
}

static void put_flags(writing *work, const lap_table_frame *frame, bool has_times) {
  put_number(work, MEASURED, LAP_IS_MEASURED(frame) && has_times);
  put_number(work, PARTIAL, frame->partial);
  put_number(work, SPLIT, frame->split);
  put_number(work, OVER_BUDGET, LAP_IS_OVER_BUDGET(frame, frame->frame_ns, frame->budget_ns));
}

static void end_part_row(writing *work, lap_side side, uint32_t index, int64_t start_ns) {
  const lap_part *part = &work->table->frames->parts.items[index];
  put_text(work, SIDE, lap_str_of(lap_side_names[side]));
  put_text(work, NAME, lap_frame_table_name(work->table->frames, part->name));
  put_number(work, CALLS, part->calls);
  put_number(work, START, start_ns);
  put_number(work, DURATION, part->duration_ns);
  end_row(work);
}

static void end_counter_row(writing *work, lap_string_id name, int64_t start_ns, double value) {
  put_text(work, NAME, lap_frame_table_name(work->table->frames, name));
  put_number(work, START, start_ns);
  skip_to(work, VALUE);
  if (__builtin_isfinite(value))
    lap_json_put_double(&(lap_json_writer){.out = &work->out}, NULL, value, 6);
  end_row(work);
}

static void put_frame(writing *work, const lap_table_frame *frame) {
  if (work->table->has_frames) {
    open_frame_row(work, "frame", frame->segment, frame->engine_frame);
    put_flags(work, frame, true);
    put_number(work, START, frame->start_ns);
    put_number(work, DURATION, frame->frame_ns);
    put_number(work, BUDGET, frame->budget_ns);
    put_number(work, GPU_BUSY, frame->total_ns[LAP_SIDE_GPU]);
    put_number(work, CALLBACKS, frame->total_ns[LAP_SIDE_CPU]);
    end_row(work);
  }
  for (lap_side side = 0; work->table->has_parts && side < LAP_SIDE_COUNT; side++)
    for (uint32_t i = 0; i < frame->parts[side].count; i++) {
      open_frame_row(work, "part", frame->segment, frame->engine_frame);
      put_flags(work, frame, lap_frame_has_times(frame, side));
      end_part_row(work, side, frame->parts[side].first + i, frame->start_ns);
    }
  for (uint32_t i = 0; work->table->has_parts && i < frame->counters.count; i++) {
    const lap_counter *counter = &work->table->frames->counters.items[frame->counters.first + i];
    open_frame_row(work, "counter", frame->segment, frame->engine_frame);
    put_flags(work, frame, true);
    end_counter_row(work, counter->name, frame->start_ns, counter->value);
  }
}

static void put_gap(writing *work, const lap_gap_totals *gap) {
  if (work->table->has_frames) {
    open_frame_row(work, "gap", gap->segment, gap->engine_frame);
    put_number(work, FRAMES, (int64_t)gap->measured);
    put_number(work, START, gap->start_ns);
    put_sum(work, DURATION, gap->measured_ns);
    put_number(work, BUDGET, gap->budget_ns);
    if (gap->total_frames[LAP_SIDE_GPU]) put_sum(work, GPU_BUSY, gap->total_ns[LAP_SIDE_GPU]);
    if (gap->total_frames[LAP_SIDE_CPU]) put_sum(work, CALLBACKS, gap->total_ns[LAP_SIDE_CPU]);
    end_row(work);
  }
  for (lap_side side = 0; work->table->has_parts && side < LAP_SIDE_COUNT; side++)
    for (uint32_t i = 0; i < gap->parts[side].count; i++) {
      open_frame_row(work, "gap_part", gap->segment, gap->engine_frame);
      put_number(work, FRAMES, (int64_t)lap_gap_part_frames(gap, side));
      end_part_row(work, side, gap->parts[side].first + i, gap->start_ns);
    }
}

static void put_label(writing *work, column place, lap_dimension by, uint32_t key) {
  lap_text_truncate(&work->label, 0);
  lap_trace_put_label(work->table->trace, by, key, &work->label);
  put_text(work, place, lap_text_view(&work->label));
}

static void put_spans(writing *work, lap_kind kind, const char *word) {
  const lap_trace *trace = work->table->trace;
  for (lap_walk span = lap_walk_all(trace, kind); !work->cause && lap_walk_next(&span);) {
    put_text(work, KIND, lap_str_of(word));
    put_text(work, NAME, lap_site_text(trace, span.site, LAP_BY_NAME));
    put_number(work, START, (int64_t)((uint64_t)span.start_ns - (uint64_t)work->table->origin_ns));
    put_number(work, DURATION, span.end_ns - span.start_ns);
    put_number(work, SELF, span.self_ns);
    put_text(work, CATEGORY, lap_site_text(trace, span.site, LAP_BY_CATEGORY));
    put_label(work, PROCESS, LAP_BY_PROCESS, trace->threads.items[span.lane->thread].process);
    put_label(work, THREAD, LAP_BY_THREAD, span.lane->thread);
    put_number(work, DEPTH, span.lane->depth);
    end_row(work);
  }
}

bool lap_parquet_write_rows(const lap_parquet_table *table, int fd) {
  writing work = {.table = table, .fd = fd};
  for (column i = 0; i < COLUMN_COUNT; i++) put_text(&work, i, lap_str_of(COLUMNS[i][0]));
  end_row(&work);
  if (table->frames) {
    LAP_EACH (const lap_table_frame, frame, table->frames->frames)
      if (is_in_range(table, frame->start_ns)) put_frame(&work, frame);
    LAP_EACH (const lap_gap_totals, gap, table->frames->gaps)
      if (is_in_range(table, gap->start_ns)) put_gap(&work, gap);
    LAP_EACH (const lap_gap_counter, sum, table->frames->gap_counters) {
      // Such a sum has no time, so only a table of the whole run can have it.
      if (!table->has_parts || !is_in_range(table, LAP_UNKNOWN_NS) || table->to_ns != INT64_MAX)
        break;
      open_frame_row(&work, "gap_counter", sum->segment, LAP_UNKNOWN_NS);
      put_number(&work, FRAMES, (int64_t)sum->frames);
      end_counter_row(&work, sum->name, LAP_UNKNOWN_NS, sum->total);
    }
  }
  if (table->trace) {
    put_spans(&work, LAP_KIND_SYNC, "span");
    put_spans(&work, LAP_KIND_ASYNC, "async_span");
    put_spans(&work, LAP_KIND_SAMPLES, "sample");
  }
  flush(&work);
  lap_text_free(&work.out);
  lap_text_free(&work.label);
  errno = work.cause;
  return !work.cause;
}
