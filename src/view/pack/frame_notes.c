#include "base/units.h"
#include "frames/report.h"
#include "trace/sort.h"
#include "view/pack/pack.h"

// Each sampled frame of a trace costs a query when a frame is compared, and a capture's costs
// little.
enum { SAMPLED_IN_CAPTURE = 1001, SAMPLED_IN_TRACE = 15 };

typedef struct {
  const lap_frame_log *log;
  LAP_ARRAY(lap_view_frame) frames;
  LAP_ARRAY(lap_view_part) parts;
  lap_text names;
  uint32_t *name_offsets; // by string id, plus 1
  bool failed;
} noting;

static inline bool starts_earlier(const lap_view_frame *a, const lap_view_frame *b) {
  return a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_frames, lap_view_frame, starts_earlier)

static void add_part(noting *work, lap_string_id id, lap_part_side side, int64_t duration_ns) {
  const lap_str name = lap_frame_log_name(work->log, id);
  if (!work->name_offsets[id]) {
    work->name_offsets[id] = (uint32_t)work->names.size + 1;
    lap_text_append(&work->names, name);
  }
  work->failed |= !LAP_APPEND(work->parts, (lap_view_part){duration_ns, work->name_offsets[id] - 1,
                                                           (uint16_t)LAP_MIN(name.size, UINT16_MAX),
                                                           (uint16_t)side});
}

static void add_frame(noting *work, const lap_summary *summary, const lap_logged_frame *logged,
                      int64_t median_ns) {
  const lap_frame_log *log = work->log;
  if (logged->start_ns == LAP_UNKNOWN_NS) return;
  const bool is_measured = !logged->partial && !logged->split;
  lap_view_frame frame = {
      logged->start_ns,
      logged->frame_ns,
      lap_summary_budget_ns(summary, logged),
      logged->total_ns[LAP_SIDE_GPU],
      logged->total_ns[LAP_SIDE_CPU],
      logged->engine_frame,
      work->parts.count,
      0,
      logged->segment,
      (lap_summary_is_over_budget(summary, logged) ? LAP_FRAME_OVER_BUDGET : 0U) |
          (logged->partial ? LAP_FRAME_PARTIAL : 0U) | (logged->split ? LAP_FRAME_SPLIT : 0U) |
          (is_measured && logged->frame_ns / 2 > median_ns ? LAP_FRAME_SPIKE : 0U) |
          (logged->markers.count ? LAP_FRAME_MARKED : 0U)};
  for (uint32_t i = 0; i < logged->markers.count; i++)
    add_part(work, log->markers.items[logged->markers.first + i], LAP_PART_MARKER, 0);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    for (uint32_t i = 0; i < logged->parts[side].count; i++) {
      const lap_part *part = &log->parts.items[logged->parts[side].first + i];
      add_part(work, part->name, side == LAP_SIDE_GPU ? LAP_PART_GPU : LAP_PART_CPU,
               part->duration_ns);
    }
  frame.part_count = work->parts.count - frame.first_part;
  work->failed |= !LAP_APPEND(work->frames, frame);
}

typedef struct {
  const lap_frame_statistics *statistics;
  uint32_t index; // among the segments that have frames, as the report lists them
  uint64_t credit;
} segment_facts;

// The sampled frames of a segment are evenly spread over its measured ones.
static void add_frames(noting *work, const lap_summary *summary, uint64_t sampled_count) {
  segment_facts *segments = calloc((size_t)work->log->segments.count + 1, sizeof *segments);
  work->failed |= !segments;
  for (uint32_t i = 0; segments && i < summary->segments.count; i++)
    segments[summary->segments.items[i].segment] =
        (segment_facts){&summary->segments.items[i].frames, i, 0};
  LAP_EACH (const lap_logged_frame, logged, work->log->frames) {
    segment_facts *segment = segments ? &segments[logged->segment] : NULL;
    const uint32_t count_before = work->frames.count;
    if (work->failed || !segment || !segment->statistics) break;
    add_frame(work, summary, logged, segment->statistics->p50_ns);
    if (work->frames.count == count_before) continue;
    lap_view_frame *frame = &work->frames.items[count_before];
    const uint64_t measured_count = segment->statistics->complete - segment->statistics->split;
    frame->segment = segment->index;
    if (logged->partial || logged->split) continue;
    segment->credit += sampled_count;
    if (segment->credit < measured_count) continue;
    segment->credit -= measured_count;
    frame->flags |= LAP_FRAME_SAMPLED;
  }
  free(segments);
}

bool lap_add_frame_notes(lap_text *notes, const lap_frame_log *log, bool is_capture,
                         int64_t budget_ns) {
  if (!log->frames.count) return true;
  lap_summary summary;
  lap_text report = {0};
  noting work = {.log = log,
                 .name_offsets = calloc((size_t)log->names.entries.count + 1, sizeof(uint32_t))};
  work.failed = !lap_summarize(&summary, log, &(lap_summary_options){.budget_ns = budget_ns}) ||
                !work.name_offsets;
  if (!work.failed) {
    add_frames(&work, &summary, is_capture ? SAMPLED_IN_CAPTURE : SAMPLED_IN_TRACE);
    work.failed |= !sort_frames(work.frames.items, work.frames.count);
    lap_report_json(&report, &summary);
  }
  lap_notes_add(notes, LAP_NOTE_REPORT, 0, report.data, report.size);
  lap_notes_add(notes, LAP_NOTE_FRAMES, 0, work.frames.items,
                work.frames.count * sizeof(lap_view_frame));
  if (is_capture) {
    lap_notes_add(notes, LAP_NOTE_PARTS, 0, work.parts.items,
                  work.parts.count * sizeof(lap_view_part));
    lap_notes_add(notes, LAP_NOTE_PART_NAMES, 0, work.names.data, work.names.size);
  }
  const bool has_memory = !work.failed && !work.names.failed && !report.failed && !notes->failed;
  lap_summary_free(&summary);
  lap_text_free(&report);
  lap_text_free(&work.names);
  free(work.frames.items);
  free(work.parts.items);
  free(work.name_offsets);
  return has_memory;
}
