#include "sdk/spike_log.h"

// While more rows than this cannot be written, spikes are only counted.
enum { MOST_WAITING_BYTES = 8 << 20 };

void lap_spike_log_free(lap_spike_log *log) {
  lap_game_reader_free(&log->reader);
  lap_spike_filter_free(&log->filter);
  lap_text_free(&log->rows);
  *log = (lap_spike_log){0};
}

void lap_spike_log_open(lap_spike_log *log, uint32_t context_frames, int64_t opened_wall_ns) {
  // What a lack of memory left unfinished cannot go on.
  if (log->rows.failed || log->filter.tracks.count) lap_spike_log_free(log);
  log->filter.context_frames = context_frames;
  if (!log->opened_wall_ns) log->opened_wall_ns = opened_wall_ns;
}

static void add_segment_row(lap_spike_log *log) {
  log->row_segment = log->reader.segment.id;
  lap_row_process_segment(&log->rows, &log->reader.segment, &log->reader.strings);
  log->reader.has_segment_changed = false;
}

static void add_frame(lap_spike_log *log) {
  const lap_game_reader *reader = &log->reader;
  if (reader->segment.id != log->row_segment) add_segment_row(log);
  if (!log->budget_ns) log->budget_ns = reader->frame.budget_ns;
  log->frame_count++;
  log->filter.keeps_none = log->rows.size > MOST_WAITING_BYTES;
  const size_t size_before = log->rows.size;
  lap_spikes_add_frame(&log->filter, &log->rows, &reader->frame);
  // The run may never close, so what its rows refer to is defined with them.
  if (log->rows.size > size_before && reader->has_segment_changed) add_segment_row(log);
}

static void close_segment(lap_spike_log *log) {
  lap_spikes_flush(&log->filter, &log->rows, false);
  if (log->reader.has_segment_changed) add_segment_row(log);
  lap_game_write_losses(&log->reader, &log->rows);
  lap_row_batch_end(&log->rows, log->filter.kept_count - log->closed_count, 1);
  log->closed_count = log->filter.kept_count;
}

void lap_spike_log_add(lap_spike_log *log, lap_spool *records) {
  for (const lap_spool_chunk *chunk = records->first; chunk; chunk = chunk->next) {
    lap_str bytes = {chunk->bytes, chunk->size};
    for (lap_game_event event;
         !log->rows.failed && (event = lap_game_read(&log->reader, &bytes)) != LAP_GAME_READ_ALL;) {
      log->rows.failed |= event == LAP_GAME_READ_DAMAGE;
      if (event == LAP_GAME_READ_FRAME) add_frame(log);
      if (event == LAP_GAME_READ_CLOSE) close_segment(log);
    }
  }
  lap_spool_free(records);
}

bool lap_spike_log_write(lap_spike_log *log, lap_log_file *file, const char *folder,
                         lap_error *error) {
  if (log->rows.failed) return LAP_FAIL(error, "out of memory, so the segment's end is lost");
  if (!log->rows.size) return true;
  // For a new file: the first, or one in place of a file that was moved away.
  lap_text head = {0};
  lap_row_own_run(&head, log->opened_wall_ns, log->budget_ns, &log->reader);
  if (log->has_written) {
    lap_row_process_segment(&head, &log->reader.segment, &log->reader.strings);
    lap_row_notice(&head, 0, LAP_SPIKES_CODE, LAP_SPIKES_TEXT);
  }
  const bool is_written = lap_log_file_append_rows(file, folder, &head, &log->rows, error);
  lap_text_free(&head);
  if (is_written) lap_text_clear(&log->rows);
  log->has_written |= is_written;
  return is_written;
}
