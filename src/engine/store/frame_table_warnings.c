// The warnings that every command gives about a capture's frames.
#include "engine/store/frame_table.h"

static void warn_of_errors(lap_warnings *warnings, const lap_program_errors *errors) {
  const char *consequence = lap_program_errors_count(errors, LAP_ERROR_INVALID_SUBMIT)
                                ? ", and the GPU skipped its invalid submits"
                                : "";
  LAP_EACH (const lap_program_error, error, *errors)
    lap_warn(warnings, "gpu_errors", error->count, "The program has errors%s. First %s: %s",
             consequence, lap_program_error_words[error->kind], lap_text_c_string(&error->message));
}

static void warn_of_untimed_work(const lap_frame_table *table, const int64_t *segment_id,
                                 lap_warnings *warnings) {
  uint64_t by_status[LAP_GPU_STATUS_COUNT] = {0}, bad_stamps = 0, own_query_passes = 0;
  uint64_t disjoint_passes = 0;
  LAP_EACH (const lap_table_frame, frame, table->frames) {
    if (segment_id && table->segments.items[frame->segment].id != *segment_id) continue;
    by_status[frame->gpu_status] += !frame->disjoint_passes;
    disjoint_passes += frame->disjoint_passes;
    bad_stamps += frame->bad_stamps;
    own_query_passes += frame->own_query_passes;
  }
  LAP_EACH (const lap_gap_totals, gap, table->gaps) {
    if (segment_id && table->segments.items[gap->segment].id != *segment_id) continue;
    for (lap_gpu_status status = 0; status < LAP_GPU_STATUS_COUNT; status++)
      by_status[status] += gap->by_gpu_status[status];
    bad_stamps += gap->bad_stamps;
    own_query_passes += gap->own_query_passes;
  }
  lap_warn(warnings, "dropped_frames", by_status[LAP_GPU_DROPPED],
           "Some frames have no GPU total, because gpulap ran out of timestamp queries for their "
           "passes.");
  lap_warn(warnings, "late_frames", by_status[LAP_GPU_LATE],
           "Some frames have no GPU total, because their times had not come back from the GPU.");
  lap_warn(warnings, "lost_frames", by_status[LAP_GPU_LOST],
           "Some frames have no GPU total, because their times could not be read back.");
  lap_warn(warnings, "bad_stamps", bad_stamps,
           "Some passes have no time, because a timestamp was zero, reversed or stale.");
  lap_warn(
      warnings, "own_queries", own_query_passes,
      "Some passes have no time, because the program times them with queries of its own, which "
      "gpulap could not read. To see them, turn off the program's GPU timer, such as trackGPU in "
      "stats-gl.");
  lap_warn(warnings, "disjoint", disjoint_passes,
           "Some passes have no time, and their frames no GPU total, because the GPU reported that "
           "its timers were disturbed, as by a change of its clock.");
}

static void warn_of_freezes(const lap_frame_table *table, const int64_t *segment_id,
                            lap_warnings *warnings) {
  LAP_EACH (const lap_table_frame, frame, table->frames)
    if (frame->cut_off && (!segment_id || table->segments.items[frame->segment].id == *segment_id))
      lap_warn(
          warnings, "frozen", 1,
          "A frame had lasted %lld ms when the page went away or the recording ended. It counts "
          "with that length, and may have been longer.",
          (long long)(frame->frame_ns / LAP_MS_NS));
}

static void warn_of_passes(const lap_frame_table *table, const int64_t *segment_id,
                           lap_warnings *warnings) {
  LAP_EACH (const lap_table_pass_note, each, table->pass_notes) {
    const lap_pass_note *note = &each->note;
    const char *pass = lap_frame_table_name(table, note->pass).data;
    if (segment_id && table->segments.items[each->segment].id != *segment_id) continue;
    if (note->kind == LAP_NOTE_DISTORTED)
      lap_warn(
          warnings, "distorted_shares", 1,
          "The pieces of the pass \"%s\" add up to %.3g ms, and the whole pass takes %.3g ms, so "
          "its shares are rough. Extra passes cost the most on a tile-based GPU.",
          pass, lap_ns_to_ms(note->pieces_ns), lap_ns_to_ms(note->whole_ns));
    else
      lap_warn(warnings, "whole_passes", 1,
               "The pass \"%s\" was not divided into draws, because %s.", pass,
               lap_pass_note_reasons[note->kind]);
  }
}

void lap_frame_table_warn(const lap_frame_table *table, const int64_t *segment_id,
                          lap_warnings *warnings) {
  lap_warnings_copy(warnings, &table->warnings);
  warn_of_errors(warnings, &table->errors);
  warn_of_freezes(table, segment_id, warnings);
  warn_of_untimed_work(table, segment_id, warnings);
  warn_of_passes(table, segment_id, warnings);
  if (table->clock_step_ns >= LAP_COARSE_STEP_NS)
    lap_warn(
        warnings, "coarse_clock", 1,
        "The GPU's clock steps by %lld ns, so one short pass often measures 0. Means over many "
        "frames are still right.",
        (long long)table->clock_step_ns);
}
