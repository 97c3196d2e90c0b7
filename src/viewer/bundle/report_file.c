// The viewer's page, followed by its WebAssembly, the trace's image and the notes. All three are in
// base64, so no text of a trace is ever part of the markup.
#include "base/base64.h"
#include "engine/query/scan.h"
#include "engine/store/lap_file.h"
#include "viewer/answers/state.h"
#include "viewer/bundle/pack.h"

enum { WORST_FRAMES = 10, KEPT_TREE_PARTS = 20000 };

typedef struct {
  const lap_trace *trace;
  lap_functions functions;
  const lap_workers *workers;
  lap_str notes;
  lap_text kept; // the shortened report's notes
  uint64_t most_bytes;
  struct {
    const lap_view_frame *items;
    uint32_t count;
  } frames;
  const lap_view_frame *worst[WORST_FRAMES];
  uint32_t worst_count, whole_count, whole_worst_count;
  lap_view_range whole[LAP_MOST_WHOLE_RANGES];
  bool failed;
} keeping;

static void keep_totals(keeping *work, lap_kind kind, uint32_t by, const lap_selection *all) {
  const uint32_t key_count = lap_view_key_count(&work->functions, by);
  const lap_keys keys = lap_view_keys(&work->functions, kind, by);
  lap_group *groups = calloc((size_t)key_count + 1, sizeof *groups);
  LAP_ARRAY(lap_view_total) totals = {0};
  work->failed |= !groups || lap_query_groups(all, &keys, groups, key_count, work->workers).flags &
                                 LAP_STATUS_FAILED;
  for (uint32_t key = 0; groups && key < key_count; key++)
    if (groups[key].count) work->failed |= !LAP_APPEND(totals, (lap_view_total){key, groups[key]});
  lap_notes_add(&work->kept, LAP_NOTE_TOTALS, lap_totals_subject(kind, by), totals.items,
                totals.count * sizeof *totals.items);
  free(totals.items);
  free(groups);
}

static void keep_charts(keeping *work, lap_kind kind, const lap_selection *all) {
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  lap_kept_buckets buckets = {0};
  uint64_t bins[LAP_DECADE_BINS];
  lap_query_extent(all, &buckets.range.from_ns, &buckets.range.to_ns, work->workers);
  const lap_bucket_range range = {buckets.range.from_ns, buckets.range.to_ns, LAP_KEPT_BUCKETS};
  lap_decade_edges(edges_ns);
  work->failed |= (lap_query_histogram(all, edges_ns, bins, LAP_DECADE_BINS, work->workers).flags |
                   lap_query_buckets(all, &range, (uint64_t *)buckets.numbers,
                                     buckets.numbers + LAP_KEPT_BUCKETS, work->workers)
                       .flags) &
                  LAP_STATUS_FAILED;
  lap_notes_add(&work->kept, LAP_NOTE_HISTOGRAM, kind, bins, sizeof bins);
  lap_notes_add(&work->kept, LAP_NOTE_BUCKETS, kind, &buckets, sizeof buckets);
}

// A path that is too small to keep counts in its caller's total only. `first_child` is borrowed for
// each node's new place, plus 1.
static void keep_tree(keeping *work, lap_kind kind, const lap_selection *all) {
  lap_tree tree = {0};
  LAP_ARRAY(lap_tree_node) kept = {0};
  work->failed |= !lap_tree_build(
      &tree, &(lap_tree_source){&work->functions, kind, all, .durations = {0, INT64_MAX}});
  const uint64_t parts = LAP_MIN(KEPT_TREE_PARTS, work->most_bytes / 1024 + 1);
  for (uint32_t id = 0; !work->failed && id < tree.nodes.count; id++) {
    lap_tree_node *node = &tree.nodes.items[id];
    const uint32_t parent_plus_1 = id ? tree.nodes.items[node->parent].first_child : 1;
    const bool is_kept =
        !id || (parent_plus_1 && node->total_ns > tree.nodes.items->total_ns / (int64_t)parts);
    node->parent = parent_plus_1 - 1;
    node->first_child = is_kept ? kept.count + 1 : 0;
    if (is_kept)
      work->failed |= !LAP_APPEND(kept, *node);
    else if (parent_plus_1)
      kept.items[node->parent].dropped_ns =
          lap_add_saturating(kept.items[node->parent].dropped_ns, node->total_ns);
  }
  lap_notes_add(&work->kept, LAP_NOTE_TREE, kind, kept.items, kept.count * sizeof *kept.items);
  free(kept.items);
  if (!work->failed)
    lap_notes_add(&work->kept, LAP_NOTE_FUNCTIONS, kind, tree.functions.items,
                  tree.functions.count * sizeof *tree.functions.items);
  lap_tree_free(&tree);
}

static void keep_analysis(keeping *work) {
  uint64_t row_counts[LAP_KIND_COUNT] = {0};
  work->failed |= !lap_functions_find(&work->functions, work->trace);
  for (lap_kind kind = 0; !work->failed && kind < LAP_KIND_COUNT; kind++) {
    const lap_selection all = {.rows = lap_trace_rows(work->trace, kind)};
    row_counts[kind] = lap_trace_row_count(work->trace, kind);
    if (!row_counts[kind]) continue;
    for (uint32_t by = 0; by < LAP_BY_ARGUMENT; by++) keep_totals(work, kind, by, &all);
    keep_charts(work, kind, &all);
    if (kind <= LAP_KIND_SAMPLES) keep_tree(work, kind, &all);
  }
  lap_notes_add(&work->kept, LAP_NOTE_ROW_COUNTS, 0, row_counts, sizeof row_counts);
  lap_functions_free(&work->functions);
}

static void find_worst_frames(keeping *work) {
  LAP_EACH (const lap_view_frame, frame, work->frames) {
    if (frame->flags & (LAP_FRAME_PARTIAL | LAP_FRAME_SPLIT)) continue;
    uint32_t at = work->worst_count;
    for (; at > 0 && work->worst[at - 1]->frame_ns < frame->frame_ns; at--)
      if (at < WORST_FRAMES) work->worst[at] = work->worst[at - 1];
    if (at < WORST_FRAMES) work->worst[at] = frame;
    work->worst_count += work->worst_count < WORST_FRAMES;
  }
}

static void keep_whole(keeping *work, const lap_view_frame *frame, uint64_t *room_rows) {
  lap_view_range range = {frame->start_ns, 0};
  if (work->whole_count == LAP_MOST_WHOLE_RANGES ||
      __builtin_add_overflow(frame->start_ns, frame->frame_ns, &range.to_ns))
    return;
  uint64_t row_count = 0;
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++) {
    const lap_selection inside = {.rows = lap_trace_rows(work->trace, kind),
                                  .has_range = true,
                                  .from_ns = range.from_ns,
                                  .to_ns = range.to_ns};
    row_count += lap_query_extent(&inside, &(int64_t){0}, &(int64_t){0}, work->workers).rows;
  }
  if (row_count > *room_rows) return;
  *room_rows -= row_count;
  work->whole[work->whole_count++] = range;
}

// A frame that was found in a trace is compared with the sampled ones, so those need their rows
// too.
static void choose_whole_frames(keeping *work) {
  uint64_t room_rows = work->most_bytes / 8 / LAP_COARSE_ROW_BYTES;
  for (uint32_t i = 0; i < work->worst_count; i++) keep_whole(work, work->worst[i], &room_rows);
  work->whole_worst_count = work->whole_count;
  LAP_EACH (const lap_view_frame, frame, work->frames)
    if (frame->flags & LAP_FRAME_SAMPLED && !lap_notes_find(work->notes, LAP_NOTE_PARTS, 0).data)
      keep_whole(work, frame, &room_rows);
  lap_view_range from_origin[LAP_MOST_WHOLE_RANGES];
  const lap_zoom clock = {.origin_ns = work->trace->origin_ns};
  for (uint32_t i = 0; i < work->whole_count; i++)
    from_origin[i] = (lap_view_range){lap_zoom_time(&clock, work->whole[i].from_ns),
                                      lap_zoom_time(&clock, work->whole[i].to_ns)};
  lap_notes_add(&work->kept, LAP_NOTE_WHOLE, 0, from_origin,
                work->whole_count * sizeof *from_origin);
}

// Of too many frames it keeps the longest of each stretch. Parts stay for the worst and the
// sampled.
static void keep_frames(keeping *work) {
  struct {
    const lap_view_part *items;
    uint32_t count;
  } all_parts;
  LAP_NOTES_BORROW(all_parts, work->notes, LAP_NOTE_PARTS, 0);
  const uint32_t stride =
      (uint32_t)(work->frames.count * sizeof(lap_view_frame) / (work->most_bytes / 8 + 1) + 1);
  const bool keeps_all_parts = all_parts.count * sizeof(lap_view_part) <= work->most_bytes / 8;
  LAP_ARRAY(lap_view_frame) frames = {0};
  LAP_ARRAY(lap_view_part) parts = {0};
  const lap_view_frame *longest = NULL;
  for (uint32_t i = 0; i < work->frames.count; i++) {
    const lap_view_frame *each = &work->frames.items[i];
    for (uint32_t next = 0; i % stride == 0 && next < stride && i + next < work->frames.count;
         next++)
      if (!next || each[next].frame_ns > longest->frame_ns) longest = &each[next];
    bool is_needed = each->flags & LAP_FRAME_SAMPLED;
    for (uint32_t worst = 0; worst < work->worst_count; worst++)
      is_needed |= work->worst[worst] == each;
    if (!is_needed && each != longest) continue;
    lap_view_frame frame = *each;
    frame.first_part = parts.count;
    frame.part_count = is_needed || keeps_all_parts ? each->part_count : 0;
    for (uint32_t part = 0; all_parts.items && part < frame.part_count; part++)
      work->failed |= !LAP_APPEND(parts, all_parts.items[each->first_part + part]);
    work->failed |= !LAP_APPEND(frames, frame);
  }
  lap_notes_add(&work->kept, LAP_NOTE_FRAMES, 0, frames.items, frames.count * sizeof *frames.items);
  if (all_parts.items)
    lap_notes_add(&work->kept, LAP_NOTE_PARTS, 0, parts.items, parts.count * sizeof *parts.items);
  free(frames.items);
  free(parts.items);
}

static void shorten(keeping *work, lap_text *image, lap_text *notice) {
  static const lap_note AS_THEY_ARE[] = {LAP_NOTE_NAME,       LAP_NOTE_REPORT, LAP_NOTE_CAPTURED,
                                         LAP_NOTE_PART_NAMES, LAP_NOTE_GAPS,   LAP_NOTE_MEANS,
                                         LAP_NOTE_MEAN_PARTS};
  for (size_t i = 0; i < LAP_COUNT_OF(AS_THEY_ARE); i++) {
    const lap_str note = lap_notes_find(work->notes, AS_THEY_ARE[i], 0);
    lap_notes_add(&work->kept, AS_THEY_ARE[i], 0, note.data, note.size);
  }
  LAP_NOTES_BORROW(work->frames, work->notes, LAP_NOTE_FRAMES, 0);
  find_worst_frames(work);
  choose_whole_frames(work);
  keep_frames(work);
  keep_analysis(work);
  int64_t cell_ns;
  work->failed |= !lap_put_coarse_image(image, work->trace, work->whole, work->whole_count,
                                        work->most_bytes / 3, &cell_ns);
  lap_text_printf(notice,
                  "This report is shortened, since the trace is over %.0f MiB. Totals of the whole "
                  "trace are exact. The rarest call paths are left out, and the timeline merges "
                  "spans under %.3g ms",
                  (double)work->most_bytes / (1 << 20), lap_ns_to_ms(cell_ns));
  if (work->whole_worst_count)
    lap_text_printf(notice, ", except in %u of the worst frames, which are whole",
                    work->whole_worst_count);
  lap_text_put(notice, ".");
  lap_notes_add(&work->kept, LAP_NOTE_SHORTENED, 0, notice->data, notice->size);
}

static void put_data(lap_text *html, const char *id, lap_str bytes) {
  lap_text_printf(html, "<script type=\"application/octet-stream\" id=\"%s\">", id);
  lap_base64_encode(html, bytes);
  lap_text_put(html, "</script>\n");
}

static bool count_down(void *room_bytes, lap_str bytes) {
  return !__builtin_sub_overflow(*(uint64_t *)room_bytes, bytes.size, (uint64_t *)room_bytes);
}

bool lap_put_report_file(lap_text *html, lap_str page, lap_str wasm, const lap_trace *trace,
                         lap_str notes, uint64_t most_bytes, const lap_workers *workers,
                         lap_text *notice) {
  keeping work = {.trace = trace, .workers = workers, .notes = notes, .most_bytes = most_bytes};
  lap_text image = {0};
  uint64_t room_bytes = most_bytes;
  const bool fits = count_down(&room_bytes, notes) &&
                    lap_image_write(trace, &(lap_sink){count_down, &room_bytes});
  if (fits)
    work.failed = !lap_image_write(trace, &(lap_sink){lap_collect_bytes, &image});
  else
    shorten(&work, &image, notice);
  lap_text_append(html, page);
  put_data(html, "engine", wasm);
  put_data(html, "image", lap_text_view(&image));
  put_data(html, "notes", fits ? notes : lap_text_view(&work.kept));
  const bool has_memory = !work.failed && !work.kept.failed && !html->failed;
  lap_text_free(&image);
  lap_text_free(&work.kept);
  return has_memory;
}
