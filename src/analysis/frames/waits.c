// How long a native program was blocked by the GPU and by the display.
#include "analysis/frames/summary.h"

const lap_cause *lap_frame_note(const lap_frame_table *table, const lap_table_frame *frame,
                                lap_cause_kind kind, const char *name) {
  for (uint32_t i = 0; i < frame->evidence.count; i++) {
    const lap_cause *note = &table->causes.items[frame->evidence.first + i];
    if (note->site == LAP_IN_PASS && note->kind == kind &&
        lap_str_is(lap_frame_table_name(table, note->name), name))
      return note;
  }
  return NULL;
}

static int64_t wait_ns(const lap_frame_table *table, const lap_table_frame *frame,
                       lap_wait_kind kind) {
  const lap_cause *note = lap_frame_note(table, frame, LAP_CAUSE_GPU, lap_wait_names[kind]);
  return note ? LAP_MIN(note->duration_ns, frame->frame_ns) : 0;
}

int64_t lap_frame_display_wait_ns(const lap_frame_table *table, const lap_table_frame *frame) {
  return wait_ns(table, frame, LAP_WAIT_ACQUIRE) + wait_ns(table, frame, LAP_WAIT_PRESENT);
}

// Under --spikes the frames that are kept are no fair sample, so there the waits stay unknown.
void lap_summarize_waits(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  lap_wait_summary *waits = &summary->waits;
  uint64_t frame_count = 0, running_count = 0;
  LAP_EACH (const uint32_t, index, summary->measured) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (!lap_frame_note(table, frame, LAP_CAUSE_GPU, lap_wait_names[LAP_WAIT_PRESENT])) continue;
    frame_count++;
    for (lap_wait_kind kind = 0; kind < LAP_WAIT_KIND_COUNT; kind++)
      waits->mean_ns[kind] += (double)wait_ns(table, frame, kind);
    const lap_cause *running = lap_frame_note(table, frame, LAP_CAUSE_SCRIPT, LAP_RUNNING_NOTE);
    running_count += running != NULL;
    waits->running_ns += running ? (double)running->duration_ns : 0;
  }
  waits->is_known = frame_count > summary->measured.count / 2 && !summary->gaps.count;
  for (lap_wait_kind kind = 0; kind < LAP_WAIT_KIND_COUNT; kind++)
    waits->mean_ns[kind] = lap_ratio(waits->mean_ns[kind], frame_count);
  waits->running_ns = lap_ratio(waits->running_ns, running_count);
}
