// The row under the pointer, or next to the selected one, with its arguments and what is around it.
#include "base/utf8.h"
#include "viewer/answers/state.h"

enum { MOST_ARGUMENTS = 500, MOST_VALUE_BYTES = 8192, MOST_ARGUMENT_DEPTH = 8, MOST_CALLERS = 200 };

typedef struct {
  lap_zoom_node longest;
  uint64_t count;
} gathering;

static void gather(void *context, const lap_zoom_node *node) {
  gathering *near = context;
  if (!near->count || node->longest_ns > near->longest.longest_ns) near->longest = *node;
  near->count += node->count;
}

typedef struct {
  int64_t start_ns;
  uint32_t least_row, skipped, count; // rows before `least_row` are not counted
  lap_zoom_node found;                // the one after `skipped` others
} sharing;

static void count_sharer(void *context, const lap_zoom_node *node) {
  sharing *work = context;
  if (node->start_ns == work->start_ns && node->row >= work->least_row &&
      work->count++ == work->skipped)
    work->found = *node;
}

static sharing find_sharers(const lap_zoom *zoom, const lap_zoom_lane *lane, sharing work) {
  lap_zoom_walk(zoom, lane, work.start_ns, work.start_ns, -1, count_sharer, &work);
  return work;
}

uint32_t lap_span_rank(const lap_view *view, uint32_t lane, const lap_zoom_node *span) {
  return find_sharers(&view->zoom, &view->zoom.lanes.items[lane],
                      (sharing){.start_ns = span->start_ns, .least_row = span->row + 1})
      .count;
}

void lap_put_place(lap_asking *ask, uint32_t lane, const lap_zoom_node *span) {
  lap_json_put_int(&ask->json, "lane", lane);
  lap_json_put_int(&ask->json, "start", span->start_ns);
  lap_json_put_int(&ask->json, "rank", lap_span_rank(ask->view, lane, span));
  lap_json_put_int(&ask->json, "duration", span->end_ns - span->start_ns);
}

static bool find_ranked(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t start_ns,
                        int64_t rank, lap_zoom_node *found) {
  const uint32_t count = find_sharers(zoom, lane, (sharing){.start_ns = start_ns}).count;
  if (rank < 0 || rank >= count) return false;
  *found = find_sharers(zoom, lane,
                        (sharing){.start_ns = start_ns, .skipped = count - 1 - (uint32_t)rank})
               .found;
  return true;
}

static bool find_around(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t time_ns,
                        lap_zoom_node *found) {
  return lap_zoom_before(zoom, lane, time_ns, found) &&
         (found->end_ns > time_ns || found->start_ns == time_ns);
}

// A span that is wide enough to aim at is taken if it is hit; else the longest that is near.
static bool find_row(lap_asking *ask, const lap_zoom_lane *lane, lap_zoom_node *found) {
  const lap_zoom *zoom = &ask->view->zoom;
  const int64_t time_ns = lap_asked_int(ask, "time", -1, LAP_ZOOM_MOST_NS, 0);
  const int64_t slack_ns = lap_asked_int(ask, "slack", 0, LAP_ZOOM_MOST_NS / 2, 0);
  const int64_t step = lap_asked_int(ask, "step", -1, 1, 0);
  const int64_t rank = lap_asked_int(ask, "rank", -1, UINT32_MAX, -1);
  if (rank >= 0 && find_ranked(zoom, lane, time_ns, rank - step, found)) return true;
  if (step > 0) return lap_zoom_after(zoom, lane, time_ns + 1, found);
  if (step < 0) return lap_zoom_before(zoom, lane, time_ns - 1, found);
  if (lane->kind == LAP_KIND_COUNTERS)
    return lap_zoom_before(zoom, lane, time_ns + slack_ns, found);
  if (find_around(zoom, lane, time_ns, found) && found->end_ns - found->start_ns >= slack_ns)
    return true;
  gathering near = {0};
  if (slack_ns)
    lap_zoom_walk(zoom, lane, time_ns - slack_ns, time_ns + slack_ns,
                  lap_zoom_cell_bits(slack_ns, 16), gather, &near);
  if (!near.count) return false;
  lap_json_put_int(&ask->json, "near", (int64_t)near.count);
  *found = near.longest;
  found->start_ns = lap_zoom_time(zoom, lap_zoom_field(zoom, found->row, LAP_FIELD_START));
  found->end_ns =
      found->start_ns + lap_zoom_bounded(lap_zoom_field(zoom, found->row, LAP_FIELD_DURATION));
  return true;
}

static void put_pair(lap_asking *ask, lap_str key, lap_str value) {
  lap_json_open_array(&ask->json, NULL);
  lap_put_label(ask, NULL, key);
  lap_json_put_str(&ask->json, NULL, lap_utf8_prefix(value, MOST_VALUE_BYTES));
  if (value.size > MOST_VALUE_BYTES) lap_json_put_int(&ask->json, NULL, (int64_t)value.size);
  lap_json_close_array(&ask->json);
}

// As pairs of path and text, so that a number keeps every digit.
static void put_flat(lap_asking *ask, lap_text *path, lap_json_value value, uint32_t depth,
                     uint32_t *count) {
  if (value.type != LAP_JSON_OBJECT || depth == MOST_ARGUMENT_DEPTH) {
    put_pair(ask, lap_text_view(path),
             value.type == LAP_JSON_STRING ? lap_json_str(value, &ask->scratch) : value.source);
    ++*count;
    return;
  }
  const size_t path_bytes = path->size;
  lap_json_value key, member;
  for (lap_json_iterator members = lap_json_members(value);
       *count < MOST_ARGUMENTS && lap_json_next_member(&members, &key, &member);) {
    if (depth) lap_text_put_char(path, '.');
    lap_text_append(path, lap_json_str(key, &ask->scratch));
    put_flat(ask, path, member, depth + 1, count);
    lap_text_truncate(path, path_bytes);
  }
}

static void put_arguments(lap_asking *ask, uint32_t id) {
  lap_text path = {0}, scratch = {0};
  uint32_t count = 0;
  lap_json_open_array(&ask->json, "arguments");
  for (int end = 0; end < 2; end++) {
    const lap_str text = lap_arguments_text(ask->view->trace, &id, &scratch);
    lap_json_value value;
    lap_json_fault fault;
    if (!text.size) break;
    if (lap_json_parse(text, &value, &fault))
      put_flat(ask, &path, value, 0, &count);
    else
      put_pair(ask, LAP_STR("args"), text);
  }
  if (count >= MOST_ARGUMENTS)
    put_pair(ask, LAP_STR("…"), LAP_STR("Any further arguments are not shown."));
  lap_json_close_array(&ask->json);
  if (scratch.has_ever_failed) ask->error = LAP_VIEW_NO_MEMORY;
  lap_text_free(&path);
  lap_text_free(&scratch);
}

// The lanes of a tier lie one above the other.
static void put_callers(lap_asking *ask, const lap_zoom_lane *lane, int64_t start_ns) {
  const lap_zoom *zoom = &ask->view->zoom;
  lap_zoom_node caller;
  lap_json_open_array(&ask->json, "callers");
  for (int count = 0; count < MOST_CALLERS && lane->depth && lane > zoom->lanes.items &&
                      find_around(zoom, --lane, start_ns, &caller);
       count++) {
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "name", lap_site_text(zoom->trace, caller.site, LAP_BY_NAME));
    lap_put_place(ask, (uint32_t)(lane - zoom->lanes.items), &caller);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

void lap_answer_pick(lap_asking *ask) {
  const lap_view *view = ask->view;
  const lap_zoom_lane *lane = lap_asked_lane(ask);
  lap_json_writer *json = &ask->json;
  lap_zoom_node found;
  if (!lane || !find_row(ask, lane, &found)) return;
  const bool is_full = lap_json_is_true(lap_json_get(ask->request, "full"));
  const int64_t value = lap_zoom_field(&view->zoom, found.row, LAP_FIELD_VALUE);
  const int64_t merged_count = lap_view_merged_count(view, found.row);
  lap_json_open_object(json, "row");
  for (lap_dimension by = 0; by < (lap_dimension)LAP_SITE_DIMENSIONS; by++)
    lap_json_put_str(json, lap_dimension_name(by),
                     lap_utf8_prefix(lap_site_text(view->trace, found.site, by),
                                     is_full ? MOST_VALUE_BYTES : LAP_VIEW_LABEL_BYTES));
  lap_json_put_int(json, "colour", lap_row_colour(view, &found));
  lap_put_place(ask, (uint32_t)(lane - view->zoom.lanes.items), &found);
  if (merged_count)
    lap_json_put_int(json, "merged", merged_count);
  else
    lap_json_put_int(json, "self", lap_zoom_field(&view->zoom, found.row, LAP_FIELD_SELF));
  if (lane->kind == LAP_KIND_COUNTERS)
    lap_put_words(ask, &value, sizeof value); // the double's bits
  const lap_stack_frame *call =
      lane->kind == LAP_KIND_STACKS ? lap_trace_frame(view->trace, (uint32_t)value) : NULL;
  if (call && call->line) lap_json_put_int(json, "line", call->line);
  if (is_full) {
    const uint32_t function =
        lap_function_of(&view->functions, found.site, call ? (uint32_t)value : 0);
    lap_json_put_int(json, "function", lap_label_id(lap_key_label(ask, LAP_BY_FUNCTION, function)));
    put_arguments(ask, (uint32_t)lap_zoom_field(&view->zoom, found.row, LAP_FIELD_ARGUMENTS));
    put_callers(ask, lane, found.start_ns);
  }
  lap_json_close_object(json);
}
