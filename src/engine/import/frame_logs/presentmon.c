// PresentMon's CSV in its three layouts: version 1, versions 2.0 to 2.2, and version 2.3 on.
// FrameView, OCAT and CapFrameX write the first.
#include "base/words.h"
#include "engine/import/frame_logs/csv.h"
#include "engine/import/frame_logs/frame_log.h"

enum {
  APPLICATION,
  PROCESS,
  SWAP_CHAIN,
  BETWEEN_PRESENTS,
  FRAME_TIME,
  PRESENT_STAMP,
  START_STAMP,
  CPU_BUSY,
  CPU_WAIT,
  GPU_BUSY,
  DROPPED,
  DISPLAYED,
  COLUMN_COUNT
};

// The names that each column has had. NULL ends a list.
static const char *const NAMES[COLUMN_COUNT][6] = {
    {"Application"},
    {"ProcessID"},
    {"SwapChainAddress"},
    {"MsBetweenPresents"},
    {"FrameTime", "MsBetweenAppStart"},
    {"TimeInSeconds", "TimeInMs", "TimeInQPC", "QPCTime"},
    {"CPUStartTime", "CPUStartTimeInMs", "CPUStartTimeInSeconds", "CPUStartQPC", "CPUStartQPCTime"},
    {"CPUBusy", "MsCPUBusy"},
    {"CPUWait", "MsCPUWait"},
    {"GPUBusy", "MsGPUBusy", "MsGPUActive"},
    {"Dropped"},
    {"DisplayedTime", "MsUntilDisplayed"}};

typedef struct {
  lap_frame_log log;
  lap_csv csv;
  int columns[COLUMN_COUNT];
  uint32_t needed_cells;
  lap_text title;
  uint64_t untimed;
} parsing;

static bool starts(lap_head head) {
  return lap_csv_has_heading(head, NAMES[APPLICATION][0], NAMES[PROCESS][0]);
}

static bool find_columns(parsing *work) {
  int *columns = work->columns;
  work->needed_cells = 0;
  for (int i = 0; i < COLUMN_COUNT; i++) {
    columns[i] = -1;
    for (const char *const *name = NAMES[i]; *name && columns[i] < 0; name++)
      columns[i] = lap_csv_find(&work->csv, *name);
    work->needed_cells = LAP_MAX(work->needed_cells, (uint32_t)(columns[i] + 1));
  }
  work->log.stamps_mark_ends = columns[BETWEEN_PRESENTS] >= 0;
  return columns[BETWEEN_PRESENTS] >= 0 || columns[FRAME_TIME] >= 0 ||
         (columns[CPU_BUSY] >= 0 && columns[CPU_WAIT] >= 0);
}

static int64_t duration_in(const parsing *work, int column) {
  return lap_frame_log_duration_ns(lap_csv_number(&work->csv, work->columns[column], 6));
}

static int64_t frame_time_ns(const parsing *work) {
  if (work->columns[BETWEEN_PRESENTS] >= 0) return duration_in(work, BETWEEN_PRESENTS);
  if (work->columns[FRAME_TIME] >= 0) return duration_in(work, FRAME_TIME);
  const int64_t busy_ns = duration_in(work, CPU_BUSY), wait_ns = duration_in(work, CPU_WAIT);
  return busy_ns == LAP_UNKNOWN_NS || wait_ns == LAP_UNKNOWN_NS
             ? LAP_UNKNOWN_NS
             : lap_frame_log_duration_ns(busy_ns + wait_ns);
}

static void add_row(parsing *work) {
  const lap_csv *csv = &work->csv;
  const int *columns = work->columns;
  const lap_str time_text =
      lap_csv_cell(csv, columns[work->log.stamps_mark_ends ? BETWEEN_PRESENTS : FRAME_TIME]);
  lap_logged_frame frame = {
      .stamp =
          lap_csv_number(csv, columns[work->log.stamps_mark_ends ? PRESENT_STAMP : START_STAMP], 5),
      .frame_ns = frame_time_ns(work),
      .cpu_ns = duration_in(work, CPU_BUSY),
      .gpu_ns = duration_in(work, GPU_BUSY)};
  work->log.row_count++;
  if (!frame.frame_ns || lap_str_is_in_any_case(time_text, "NA")) {
    work->untimed++;
    return;
  }
  const bool has_chain = columns[SWAP_CHAIN] < 0 || lap_csv_cell(csv, columns[SWAP_CHAIN]).size;
  if (frame.frame_ns == LAP_UNKNOWN_NS || csv->count < work->needed_cells || !has_chain) {
    lap_note_damage(&work->log.damage, csv->reader.line_offset,
                    "a row is cut short, or lacks a frame time or a swap chain");
    return;
  }
  frame.is_dropped = columns[DROPPED] >= 0
                         ? lap_csv_number(csv, columns[DROPPED], 0) == 1
                         : columns[DISPLAYED] >= 0 && duration_in(work, DISPLAYED) <= 0;
  lap_text_set(&work->title, lap_csv_cell(csv, columns[APPLICATION]));
  lap_text_printf(&work->title, " %lld",
                  (long long)LAP_MAX(lap_csv_number(csv, columns[PROCESS], 0), 0));
  if (columns[SWAP_CHAIN] >= 0)
    lap_text_printf(&work->title, " %.*s", LAP_STR_ARGS(lap_csv_cell(csv, columns[SWAP_CHAIN])));
  frame.segment = lap_frame_log_segment(&work->log, lap_text_view(&work->title));
  (void)LAP_BUILDER_KEEP(work->log.reading->builder, work->log.frames, frame);
}

static void read_presentmon(const lap_reading *reading) {
  parsing work = {.csv.reader.reading = reading};
  if (!lap_frame_log_open(&work.log, reading)) return;
  for (lap_str line; lap_read_line(&work.csv.reader, &line);)
    if (lap_csv_take_heading(&work.csv, line, NAMES[APPLICATION][0], NAMES[PROCESS][0])) break;
  if (!find_columns(&work))
    lap_error_set(reading->error,
                  "%s is a PresentMon log with no frame times: it needs the column "
                  "MsBetweenPresents or FrameTime",
                  reading->name);
  while (lap_csv_next_row(&work.csv))
    if (!lap_str_is_in_any_case(lap_csv_cell(&work.csv, work.columns[PROCESS]), NAMES[PROCESS][0]))
      add_row(&work);
  lap_warn(&work.log.table->warnings, "untimed_presents", work.untimed,
           "A present with no frame time, such as a swap chain's first, was skipped.");
  lap_builder_check(reading->builder, !work.title.has_ever_failed);
  lap_frame_log_finish(&work.log);
  lap_text_free(&work.title);
  lap_lines_free(&work.csv.reader.lines);
}

const lap_format lap_presentmon_format = {"a PresentMon log", .starts = starts,
                                          .read = read_presentmon};
