#include "analysis/report/report.h"
#include "base/sort.h"
#include "base/units.h"
#include "viewer/bundle/pack.h"

// Each sampled frame of a trace costs a query when a frame is compared, and a capture's costs
// little.
enum { SAMPLED_IN_CAPTURE = 1001, SAMPLED_IN_TRACE = 15 };
enum { REPORTED_WORST_FRAMES = 20 };

typedef struct {
  const lap_frame_table *table;
  LAP_ARRAY(lap_view_frame) frames, means;
  LAP_ARRAY(lap_view_gap) gaps;
  lap_text *notes;     // parts go straight here, into the note that is open
  uint32_t part_count; // of that note
  lap_text names;
  uint32_t *name_offsets; // by string id, plus 1
  bool failed;
} noting;

static inline bool starts_earlier(const lap_view_frame *a, const lap_view_frame *b) {
  return a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_frames, lap_view_frame, starts_earlier)

static inline bool opens_earlier(const lap_view_gap *a, const lap_view_gap *b) {
  return a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_gaps, lap_view_gap, opens_earlier)

static void put_part(noting *work, int64_t duration_ns, size_t name_offset, size_t name_bytes,
                     lap_part_side side) {
  const lap_view_part part = {duration_ns, (uint32_t)name_offset,
                              (uint16_t)LAP_MIN(name_bytes, UINT16_MAX), (uint16_t)side};
  lap_text_append(work->notes, (lap_str){(const char *)&part, sizeof part});
  work->part_count++;
}

static void add_part(noting *work, lap_string_id id, lap_part_side side, int64_t duration_ns) {
  const lap_str name = lap_frame_table_name(work->table, id);
  if (!work->name_offsets[id]) {
    work->name_offsets[id] = (uint32_t)work->names.size + 1;
    lap_text_append(&work->names, name);
  }
  put_part(work, duration_ns, work->name_offsets[id] - 1, name.size, side);
}

static void add_causes(noting *work, const lap_summary *summary, const lap_table_frame *logged) {
  const uint32_t index = (uint32_t)(logged - work->table->frames.items);
  uint32_t at;
  LAP_BISECT(at, summary->long_frames.count, summary->long_frames.items[at].frame < index);
  if (work->table->is_from_spans || at == summary->long_frames.count ||
      summary->long_frames.items[at].frame != index)
    return;
  const lap_worst_frame *worst = &summary->long_frames.items[at];
  for (const lap_cause *cause = worst->causes; cause < worst->causes + worst->cause_count;
       cause++) {
    const size_t offset = work->names.size;
    lap_report_cause(&work->names, work->table, cause);
    put_part(work, cause->duration_ns, offset, work->names.size - offset, LAP_PART_CAUSE);
  }
}

static void add_frame(noting *work, const lap_summary *summary, const lap_table_frame *logged,
                      int64_t median_ns) {
  const lap_frame_table *table = work->table;
  if (logged->start_ns == LAP_UNKNOWN_NS) return;
  const bool is_measured = LAP_IS_MEASURED(logged);
  lap_view_frame frame = {
      logged->start_ns,
      logged->frame_ns,
      lap_summary_budget_ns(summary, logged),
      logged->total_ns[LAP_SIDE_GPU],
      logged->total_ns[LAP_SIDE_CPU],
      logged->engine_frame,
      work->part_count,
      0,
      logged->segment,
      (lap_summary_is_over_budget(summary, logged) ? LAP_FRAME_OVER_BUDGET : 0U) |
          (logged->partial ? LAP_FRAME_PARTIAL : 0U) | (logged->split ? LAP_FRAME_SPLIT : 0U) |
          (is_measured && logged->frame_ns / 2 > median_ns ? LAP_FRAME_SPIKE : 0U) |
          (logged->markers.count ? LAP_FRAME_MARKED : 0U)};
  add_causes(work, summary, logged);
  for (uint32_t i = 0; i < logged->markers.count; i++)
    add_part(work, table->markers.items[logged->markers.first + i], LAP_PART_MARKER, 0);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    for (uint32_t i = 0; i < logged->parts[side].count; i++) {
      const lap_part *part = &table->parts.items[logged->parts[side].first + i];
      add_part(work, part->name, side == LAP_SIDE_GPU ? LAP_PART_GPU : LAP_PART_CPU,
               part->duration_ns);
    }
  frame.part_count = work->part_count - frame.first_part;
  work->failed |= !LAP_APPEND(work->frames, frame);
}

typedef struct {
  const lap_frame_statistics *statistics;
  uint32_t index; // among the segments that have frames, as the report lists them
  uint64_t credit;
} segment_facts;

// The sampled frames of a segment are evenly spread over its measured ones. One with gaps has none,
// as its frames are no fair sample.
static void add_frames(noting *work, const lap_summary *summary, uint64_t sampled_count) {
  segment_facts *segments = calloc((size_t)work->table->segments.count + 1, sizeof *segments);
  work->failed |= !segments;
  for (uint32_t i = 0; segments && i < summary->segments.count; i++)
    segments[summary->segments.items[i].segment] =
        (segment_facts){&summary->segments.items[i].frames, i, 0};
  LAP_EACH (const lap_table_frame, logged, work->table->frames) {
    segment_facts *segment = segments ? &segments[logged->segment] : NULL;
    const uint32_t count_before = work->frames.count;
    if (work->failed || !segment || !segment->statistics) break;
    add_frame(work, summary, logged, segment->statistics->p50_ns);
    if (work->frames.count == count_before) continue;
    lap_view_frame *frame = &work->frames.items[count_before];
    const uint64_t measured_count = lap_measured_count(segment->statistics);
    frame->segment = segment->index;
    if (!LAP_IS_MEASURED(logged) || segment->statistics->omitted) continue;
    segment->credit += sampled_count;
    if (segment->credit < measured_count) continue;
    segment->credit -= measured_count;
    frame->flags |= LAP_FRAME_SAMPLED;
  }
  free(segments);
}

static int64_t mean_ns(double sum_ns, uint64_t count) {
  return count ? (int64_t)LAP_MIN(sum_ns / (double)count, 0x1p61) : LAP_UNKNOWN_NS;
}

// Adds a segment's gaps and their mean frame. `sums_ns` is zeroed, by side and then by name, and
// is left so.
static void add_gaps(noting *work, lap_index_run gaps, uint32_t index, double *sums_ns) {
  const lap_frame_table *table = work->table;
  const uint32_t name_count = table->names.entries.count + 1;
  lap_gap_totals all = {0};
  LAP_EACH (const uint32_t, place, gaps) {
    const lap_gap_totals *gap = &table->gaps.items[*place];
    if (gap->start_ns != LAP_UNKNOWN_NS)
      work->failed |=
          !LAP_APPEND(work->gaps, (lap_view_gap){gap->start_ns, LAP_MAX(gap->end_ns, gap->start_ns),
                                                 mean_ns(gap->measured_ns, gap->measured),
                                                 gap->max_ns, (uint32_t)gap->frames, index});
    all.measured += gap->measured;
    all.measured_ns += gap->measured_ns;
    for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
      all.total_frames[side] += gap->total_frames[side];
      all.total_ns[side] += gap->total_ns[side];
      for (uint32_t i = 0; i < gap->parts[side].count; i++) {
        const lap_part *part = &table->parts.items[gap->parts[side].first + i];
        sums_ns[side * name_count + part->name] += (double)LAP_MAX(part->duration_ns, 0);
      }
    }
  }
  const uint32_t first_part = work->part_count;
  for (uint32_t i = 0; i < LAP_SIDE_COUNT * name_count; sums_ns[i++] = 0) {
    const lap_side side = i / name_count;
    if (sums_ns[i] > 0 && lap_gap_part_frames(&all, side))
      add_part(work, i % name_count, side == LAP_SIDE_GPU ? LAP_PART_GPU : LAP_PART_CPU,
               mean_ns(sums_ns[i], lap_gap_part_frames(&all, side)));
  }
  const lap_view_frame mean = {
      .frame_ns = mean_ns(all.measured_ns, all.measured),
      .gpu_ns = mean_ns(all.total_ns[LAP_SIDE_GPU], all.total_frames[LAP_SIDE_GPU]),
      .cpu_ns = mean_ns(all.total_ns[LAP_SIDE_CPU], all.total_frames[LAP_SIDE_CPU]),
      .first_part = first_part,
      .part_count = work->part_count - first_part,
      .segment = index,
      .flags = LAP_FRAME_MEAN};
  if (all.measured) work->failed |= !LAP_APPEND(work->means, mean);
}

static void add_gap_notes(noting *work, const lap_summary *summary, lap_text *notes) {
  const size_t start = lap_notes_open(notes, LAP_NOTE_MEAN_PARTS, 0);
  work->part_count = 0;
  double *sums_ns =
      calloc(LAP_SIDE_COUNT * ((size_t)work->table->names.entries.count + 1), sizeof *sums_ns);
  for (uint32_t i = 0; sums_ns && i < summary->segments.count; i++)
    if (summary->segments.items[i].frames.omitted)
      add_gaps(work,
               (lap_index_run){summary->segments.items[i].gaps.items,
                               summary->segments.items[i].gaps.count},
               i, sums_ns);
  lap_notes_close(notes, start);
  work->failed |= !sums_ns || !sort_gaps(work->gaps.items, work->gaps.count);
  lap_notes_add(notes, LAP_NOTE_GAPS, 0, work->gaps.items, work->gaps.count * sizeof(lap_view_gap));
  lap_notes_add(notes, LAP_NOTE_MEANS, 0, work->means.items,
                work->means.count * sizeof(lap_view_frame));
  free(sums_ns);
}

// Its lists of spikes and gaps have no bound, and the notes have both already.
static void put_report(lap_text *report, lap_summary summary) {
  lap_frame_table table = *summary.table;
  table.keeps_only_spikes = false;
  summary.table = &table;
  lap_report_json(report, &summary);
}

bool lap_add_frame_notes(lap_text *notes, const lap_frame_table *table, int64_t budget_ns) {
  const bool is_capture = !table->is_from_spans;
  lap_notes_add(notes, LAP_NOTE_CAPTURED, 0, table->frame_graphs.data, table->frame_graphs.size);
  if (!table->frames.count && !table->gaps.count) return true;
  lap_summary summary;
  lap_text report = {0};
  noting work = {.table = table,
                 .notes = notes,
                 .name_offsets = calloc((size_t)table->names.entries.count + 1, sizeof(uint32_t))};
  work.failed = !lap_summarize(&summary, table,
                               &(lap_summary_options){.budget_ns = budget_ns,
                                                      .most_worst = REPORTED_WORST_FRAMES}) ||
                !work.name_offsets;
  if (!work.failed) {
    const size_t size_before = notes->size, start = lap_notes_open(notes, LAP_NOTE_PARTS, 0);
    add_frames(&work, &summary, is_capture ? SAMPLED_IN_CAPTURE : SAMPLED_IN_TRACE);
    lap_notes_close(notes, start);
    if (!is_capture) lap_text_truncate(notes, size_before);
    work.failed |= !sort_frames(work.frames.items, work.frames.count);
    if (table->gaps.count) add_gap_notes(&work, &summary, notes);
    put_report(&report, summary);
  }
  lap_summary_free(&summary);
  lap_notes_add(notes, LAP_NOTE_REPORT, 0, report.data, report.size);
  lap_notes_add(notes, LAP_NOTE_FRAMES, 0, work.frames.items,
                work.frames.count * sizeof(lap_view_frame));
  if (is_capture) lap_notes_add(notes, LAP_NOTE_PART_NAMES, 0, work.names.data, work.names.size);
  const bool has_memory = !work.failed && !work.names.failed && !report.failed && !notes->failed;
  lap_text_free(&report);
  lap_text_free(&work.names);
  free(work.frames.items);
  free(work.means.items);
  free(work.gaps.items);
  free(work.name_offsets);
  return has_memory;
}
