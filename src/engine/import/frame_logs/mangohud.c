// MangoHud's CSV: two rows about the machine, a heading, and then a row for each frame, or for each
// `log_interval`. The file does not say which, so the steps of `elapsed` decide.
#include "engine/import/frame_logs/csv.h"
#include "engine/import/frame_logs/frame_log.h"

typedef struct {
  lap_frame_log log;
  lap_csv csv;
  int fps, frame_time, elapsed; // columns
  uint32_t column_count;
  uint32_t sites[LAP_CSV_MOST_COLUMNS];
  int64_t latest[LAP_CSV_MOST_COLUMNS]; // in millionths
  uint32_t thread;
  int64_t first_stamp;
} parsing;

static bool starts(lap_head head) {
  return lap_csv_has_heading(head, "fps", "frametime");
}

static void read_heading(parsing *work) {
  lap_builder *builder = work->log.reading->builder;
  lap_csv *csv = &work->csv;
  int gpu = -1;
  for (lap_str line; lap_read_line(&csv->reader, &line);) {
    if (gpu >= 0) lap_csv_split(csv, line);
    const lap_str adapter = lap_csv_cell(csv, gpu);
    if (lap_csv_take_heading(csv, line, "fps", "frametime")) break;
    if (adapter.size)
      work->log.table->adapter = lap_strings_intern(&work->log.table->names, adapter);
    gpu = lap_csv_take_heading(csv, line, "os", "gpu") ? lap_csv_find(csv, "gpu") : -1;
  }
  work->fps = lap_csv_find(csv, "fps");
  work->frame_time = lap_csv_find(csv, "frametime");
  work->elapsed = lap_csv_find(csv, "elapsed");
  for (uint32_t i = 0; i < csv->count; i++) {
    lap_site site = {
        {lap_builder_string(builder, csv->cells[i]), lap_builder_word(builder, "counter")}};
    site.strings[LAP_BY_GROUP] = lap_builder_word(builder, "value");
    site.strings[LAP_BY_CLASSIFICATION] = lap_builder_word(builder, "observation");
    work->sites[i] = lap_builder_site(builder, site);
    work->latest[i] = LAP_UNKNOWN_NS;
    if (csv->cells[i].size) work->column_count = i + 1;
  }
}

// Sensors are read less often than rows are written, so only a change is a new reading.
static void add_sensors(parsing *work, int64_t time_ns) {
  for (int i = 0; i < (int)work->column_count; i++) {
    const int64_t value = lap_csv_number(&work->csv, i, 6);
    if (i == work->fps || i == work->frame_time || i == work->elapsed || value == LAP_UNKNOWN_NS ||
        value == work->latest[i])
      continue;
    work->latest[i] = value;
    lap_builder_add_reading(work->log.reading->builder, work->thread, work->sites[i], time_ns,
                            (double)value / 1e6);
  }
}

static void add_row(parsing *work) {
  const lap_csv *csv = &work->csv;
  int64_t frame_ns = lap_csv_number(csv, work->frame_time, 6);
  // Older versions write microseconds, which shows against the rate.
  if (frame_ns > 0 &&
      (double)frame_ns * (double)LAP_MAX(lap_csv_number(csv, work->fps, 3), 0) > 1e14)
    frame_ns /= 1000;
  const lap_logged_frame frame = {.stamp = lap_csv_number(csv, work->elapsed, 0),
                                  .frame_ns = lap_frame_log_duration_ns(frame_ns),
                                  .cpu_ns = LAP_UNKNOWN_NS,
                                  .gpu_ns = LAP_UNKNOWN_NS};
  work->log.row_count++;
  if (frame.frame_ns <= 0 || csv->count < work->column_count ||
      (work->elapsed >= 0 && frame.stamp < 0)) {
    lap_note_damage(&work->log.damage, csv->reader.line_offset,
                    "a row is cut short, or has no usable time");
    return;
  }
  if (!work->log.frames.count) work->first_stamp = frame.stamp;
  if (work->elapsed >= 0) add_sensors(work, frame.stamp - work->first_stamp);
  (void)LAP_BUILDER_KEEP(work->log.reading->builder, work->log.frames, frame);
}

// The frames between two readings are unknown, so the readings give no count, percentile or worst
// frame.
static void keep_as_observations(parsing *work) {
  lap_frame_log *log = &work->log;
  lap_builder *builder = log->reading->builder;
  double sum_ns = 0;
  int64_t last_ns = 0;
  LAP_EACH (const lap_logged_frame, reading, log->frames) {
    last_ns = reading->stamp - work->first_stamp;
    sum_ns += (double)reading->frame_ns;
    lap_builder_add_reading(builder, work->thread, work->sites[work->frame_time], last_ns,
                            lap_ns_to_ms(reading->frame_ns));
    lap_builder_add_reading(builder, work->thread, work->sites[work->fps], last_ns,
                            1e9 / (double)reading->frame_ns);
  }
  lap_warn(&log->table->warnings, "interval_readings", 1,
           "This log has no frames, but %u readings taken about every %.0f ms, whose mean is %.2f "
           "ms (%.1f fps). "
           "gpulap view draws them. To log every frame, set log_interval=0 in MangoHud.",
           log->frames.count, lap_ns_to_ms(last_ns) / (log->frames.count - 1),
           sum_ns / 1e6 / log->frames.count, 1e9 * log->frames.count / sum_ns);
  log->frames.count = 0;
}

static void read_mangohud(const lap_reading *reading) {
  parsing work = {.csv.reader.reading = reading};
  if (!lap_frame_log_open(&work.log, reading)) return;
  work.log.stamps_mark_ends = true;
  work.thread =
      lap_frame_log_thread(&work.log, lap_frame_log_segment(&work.log, LAP_STR("MangoHud")));
  read_heading(&work);
  while (lap_csv_next_row(&work.csv))
    if (lap_csv_find(&work.csv, "frametime") < 0) add_row(&work);
  const double rate = lap_frame_log_stamp_rate(&work.log);
  if (rate > 1.1 || (rate > 0 && rate < 0.9)) keep_as_observations(&work);
  lap_frame_log_finish(&work.log);
  lap_lines_free(&work.csv.reader.lines);
}

const lap_format lap_mangohud_format = {"a MangoHud log", .starts = starts, .read = read_mangohud};
