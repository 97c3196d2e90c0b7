#include "analysis/frames/usual_times.h"

#include "base/statistics.h"

int64_t lap_frame_part_ns(const lap_frame_table *table, const lap_table_frame *frame, lap_side side,
                          lap_string_id name) {
  const lap_part_run run = frame->parts[side];
  for (uint32_t i = run.first; i < run.first + run.count; i++)
    if (table->parts.items[i].name == name) return table->parts.items[i].duration_ns;
  return 0;
}

int64_t lap_usual_part_ns(const lap_usual_times *usual, lap_side side, lap_string_id name) {
  const lap_summary *summary = usual->summary;
  int64_t *known_ns = &usual->parts_ns[side][name];
  if (*known_ns != LAP_UNKNOWN_NS) return *known_ns;
  size_t count = 0;
  LAP_EACH (const uint32_t, index, summary->sides[side].frames)
    usual->scratch_ns[count++] =
        lap_frame_part_ns(summary->table, lap_summary_frame(summary, *index), side, name);
  return *known_ns = count ? lap_select_ns(usual->scratch_ns, count, 50) : 0;
}

// Kept frames would give a median that spikes have drawn up, so where there are gaps their mean
// stands in.
static void take_means_of_gaps(const lap_summary *summary, lap_side side, int64_t *by_name_ns) {
  const lap_frame_table *table = summary->table;
  uint64_t frame_count = 0;
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_gap_totals *gap = lap_summary_gap(summary, *index);
    frame_count += lap_gap_part_frames(gap, side);
    for (uint32_t i = 0; i < gap->parts[side].count; i++) {
      const lap_part *part = &table->parts.items[gap->parts[side].first + i];
      by_name_ns[part->name] = LAP_MIN(by_name_ns[part->name] + part->duration_ns, INT64_MAX / 2);
    }
  }
  for (uint32_t name = 0; name <= table->names.entries.count; name++)
    by_name_ns[name] = frame_count ? by_name_ns[name] / (int64_t)frame_count : LAP_UNKNOWN_NS;
}

static lap_evidence_total *total_of(const lap_usual_times *usual, const lap_cause *cause) {
  return &usual->evidence[(size_t)cause->name * LAP_CAUSE_KIND_COUNT + cause->kind];
}

// Of the frames that do not stand out, so that a hitch does not become the norm.
static void add_up_evidence(const lap_usual_times *usual) {
  const lap_summary *summary = usual->summary;
  LAP_EACH (const uint32_t, index, summary->measured) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (lap_summary_is_over_budget(summary, frame) && lap_stands_out(summary, frame)) continue;
    for (uint32_t i = 0; i < frame->evidence.count; i++) {
      const lap_cause *cause = &summary->table->causes.items[frame->evidence.first + i];
      lap_evidence_total *total = total_of(usual, cause);
      total->sum_ns += (double)cause->duration_ns;
      total->frames += total->last_frame != *index + 1;
      total->last_frame = *index + 1;
    }
  }
}

int64_t lap_usual_evidence_ns(const lap_usual_times *usual, const lap_cause *cause) {
  const lap_evidence_total *total = total_of(usual, cause);
  return total->frames > usual->summary->measured.count / 2
             ? (int64_t)LAP_MIN(total->sum_ns / total->frames, 1e18)
             : 0;
}

bool lap_usual_times_init(lap_usual_times *usual, const lap_summary *summary) {
  const size_t name_count = (size_t)summary->table->names.entries.count + 1;
  *usual = (lap_usual_times){
      .summary = summary,
      .parts_ns = {calloc(name_count, sizeof(int64_t)), calloc(name_count, sizeof(int64_t))},
      .scratch_ns = calloc((size_t)summary->chosen.count + 1, sizeof(int64_t)),
      .evidence = calloc(name_count * LAP_CAUSE_KIND_COUNT, sizeof(lap_evidence_total))};
  if (!usual->parts_ns[0] || !usual->parts_ns[1] || !usual->scratch_ns || !usual->evidence)
    return false;
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    take_means_of_gaps(summary, side, usual->parts_ns[side]);
  add_up_evidence(usual);
  return true;
}

void lap_usual_times_free(lap_usual_times *usual) {
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) free(usual->parts_ns[side]);
  free(usual->scratch_ns);
  free(usual->evidence);
}
