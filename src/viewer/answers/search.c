// Finds rows and counters by a part of their name, or by their arguments: how many, where, and the
// next or the previous in time.
#include "base/words.h"
#include "engine/store/tasks.h"
#include "viewer/answers/state.h"

enum { HIT_COLUMNS = 1024, MOST_SEARCH_BYTES = 1024 };

typedef struct {
  int64_t time_ns;
  uint32_t row, chunk;
} place;

// Of the matches: the first and the last, and the two that are nearest to the cursor.
enum { FIRST, LAST, BEFORE, AFTER, PLACE_COUNT };

typedef struct {
  uint64_t count, count_before;
  place places[PLACE_COUNT];
  uint32_t hits[HIT_COLUMNS];
} findings;

typedef struct {
  const lap_view *view;
  lap_str text;
  const uint8_t *matches; // by site
  LAP_ARRAY(uint32_t) chunks;
  place cursor;
  lap_view_range range;
  findings *by_worker;
} searching;

static bool is_before(place a, place b) {
  return a.time_ns != b.time_ns ? a.time_ns < b.time_ns : a.row < b.row;
}

static void offer(findings *found, int which, place candidate) {
  const bool wants_least = which == FIRST || which == AFTER;
  if (candidate.time_ns >= 0 && (found->places[which].time_ns < 0 ||
                                 is_before(candidate, found->places[which]) == wants_least))
    found->places[which] = candidate;
}

static bool is_match(void *context, lap_str path, lap_str value, bool is_object) {
  const lap_str search = *(const lap_str *)context, condition = lap_argument_key_of(search);
  if (!condition.size) return !is_object && lap_text_contains(value, search);
  if (condition.size < path.size || !lap_str_equal(path, (lap_str){condition.data, path.size}))
    return false;
  const lap_str rest = lap_str_from(condition, path.size);
  return !rest.size || (*rest.data == '=' && lap_str_equal(value, lap_str_from(rest, 1))) ||
         (*rest.data == '~' && lap_text_contains(value, lap_str_from(rest, 1)));
}

lap_str lap_asked_search(lap_asking *ask, const char *key) {
  static const char WORD[] = "frame ";
  lap_str text = lap_json_str(lap_json_get(ask->request, key), &ask->scratch);
  text.size = LAP_MIN(text.size, MOST_SEARCH_BYTES);
  char number[20];
  const size_t digit_count = text.size - (sizeof WORD - 1);
  if (text.size < sizeof WORD || digit_count > sizeof number || !ask->view->frames.count ||
      !lap_text_contains((lap_str){text.data, sizeof WORD - 1}, lap_str_of(WORD)) ||
      ask->view->frames.items->number < 0)
    return text;
  for (size_t i = 0; i < digit_count; i++) {
    number[i] = text.data[sizeof WORD - 1 + i];
    if (number[i] < '0' || number[i] > '9') return text;
  }
  lap_text_set(&ask->scratch, LAP_STR(LAP_ARGUMENT_PREFIX "engine_frame="));
  lap_text_append(&ask->scratch, (lap_str){number, digit_count});
  return lap_text_view(&ask->scratch);
}

bool lap_arguments_match(lap_argument_reader *reader, const lap_trace *trace, uint32_t arguments,
                         lap_str search) {
  return arguments && lap_visit_arguments(reader, trace, arguments, is_match, &search);
}

static void add_match(const searching *work, findings *found, place here) {
  const double columns_per_ns = HIT_COLUMNS / (double)(work->range.to_ns - work->range.from_ns);
  const double column = (double)(here.time_ns - work->range.from_ns) * columns_per_ns;
  found->hits[(uint32_t)LAP_MAX(0, LAP_MIN(column, HIT_COLUMNS - 1))]++;
  found->count++;
  found->count_before += is_before(here, work->cursor);
  offer(found, FIRST, here);
  offer(found, LAST, here);
  offer(found, is_before(here, work->cursor) ? BEFORE : AFTER, here);
}

// A counter is one match, at its first reading.
static void search_counters(const searching *work) {
  const lap_zoom *zoom = &work->view->zoom;
  lap_zoom_node first;
  LAP_EACH (const lap_zoom_lane, lane, zoom->lanes)
    if (lane->kind == LAP_KIND_COUNTERS && lane->code < zoom->trace->sites.count &&
        (work->matches[lane->code] ||
         lap_text_contains(lap_site_text(zoom->trace, lane->code, LAP_BY_GROUP), work->text)) &&
        lap_zoom_after(zoom, lane, 0, &first))
      add_match(work, work->by_worker, (place){first.start_ns, first.row, first.chunk});
}

static void search_chunk(void *context, uint32_t index, uint32_t worker) {
  const searching *work = context;
  const lap_zoom *zoom = &work->view->zoom;
  const uint32_t chunk = work->chunks.items[index];
  const lap_column *columns = zoom->chunks.items[chunk].columns;
  lap_argument_reader reader = {0};
  for (uint32_t row = 0; row < zoom->chunks.items[chunk].row_count; row++) {
    const uint64_t site = (uint64_t)lap_packed_at(&columns[LAP_FIELD_SITE], row);
    if (site >= zoom->trace->sites.count ||
        !(work->matches[site] ||
          lap_arguments_match(&reader, zoom->trace,
                              (uint32_t)lap_packed_at(&columns[LAP_FIELD_ARGUMENTS], row),
                              work->text)))
      continue;
    const place here = {lap_zoom_time(zoom, lap_packed_at(&columns[LAP_FIELD_START], row)),
                        zoom->first_rows.items[chunk] + row, chunk};
    add_match(work, &work->by_worker[worker], here);
  }
  lap_argument_reader_free(&reader);
}

static void put_place(lap_asking *ask, place found, uint64_t number) {
  const lap_zoom *zoom = &ask->view->zoom;
  const lap_zoom_node span =
      lap_zoom_row(zoom, found.chunk, found.row - zoom->first_rows.items[found.chunk], false);
  const uint32_t code = (uint32_t)lap_zoom_field(zoom, found.row, LAP_FIELD_LANE);
  LAP_EACH (const lap_zoom_track, track, zoom->tracks)
    for (uint32_t i = 0;
         found.chunk - track->first_chunk < track->chunk_count && i < track->lane_count; i++) {
      if (zoom->lanes.items[track->first_lane + i].code !=
          (track->kind == LAP_KIND_COUNTERS ? span.site : code))
        continue;
      lap_json_open_object(&ask->json, "found");
      lap_json_put_int(&ask->json, "number", (int64_t)number);
      lap_json_put_int(&ask->json, "row", found.row);
      lap_put_place(ask, track->first_lane + i, &span);
      lap_json_close_object(&ask->json);
    }
}

static void put_findings(lap_asking *ask, const searching *work, uint32_t worker_count) {
  findings *all = work->by_worker;
  for (const findings *part = all + 1; part < all + worker_count; part++) {
    all->count += part->count;
    all->count_before += part->count_before;
    for (int i = 0; i < PLACE_COUNT; i++) offer(all, i, part->places[i]);
    for (int i = 0; i < HIT_COLUMNS; i++) all->hits[i] += part->hits[i];
  }
  lap_json_put_int(&ask->json, "count", (int64_t)all->count);
  lap_put_words(ask, all->hits, sizeof all->hits);
  if (!all->count) return;
  const bool goes_back = lap_json_is_true(lap_json_get(ask->request, "back"));
  if (goes_back && all->count_before)
    put_place(ask, all->places[BEFORE], all->count_before);
  else if (goes_back)
    put_place(ask, all->places[LAST], all->count);
  else if (all->count_before < all->count)
    put_place(ask, all->places[AFTER], all->count_before + 1);
  else
    put_place(ask, all->places[FIRST], 1);
}

void lap_answer_search(lap_asking *ask) {
  const lap_view *view = ask->view;
  const uint32_t worker_count = lap_worker_count(view->options.workers);
  const lap_str text = lap_asked_search(ask, "text");
  uint8_t *matches = calloc((size_t)view->trace->sites.count + 1, 1);
  searching work = {.view = view,
                    .text = text,
                    .matches = matches,
                    .range = lap_asked_range(ask),
                    .cursor = {lap_asked_int(ask, "time", 0, LAP_ZOOM_MOST_NS, 0),
                               (uint32_t)lap_asked_int(ask, "row", 0, UINT32_MAX, 0), 0},
                    .by_worker = calloc(worker_count, sizeof(findings))};
  bool has_memory = matches && work.by_worker, may_match = lap_arguments_count(view->trace) > 1;
  for (uint32_t site = 0; has_memory && site < view->trace->sites.count; site++) {
    matches[site] = lap_text_contains(lap_site_text(view->trace, site, LAP_BY_NAME), text);
    may_match |= matches[site];
  }
  for (uint32_t i = 0; has_memory && i < worker_count * PLACE_COUNT; i++)
    work.by_worker[i / PLACE_COUNT].places[i % PLACE_COUNT].time_ns = -1;
  LAP_EACH (const lap_zoom_track, track, view->zoom.tracks) {
    if (!may_match || track->kind == LAP_KIND_SAMPLES || track->kind == LAP_KIND_COUNTERS ||
        track->kind == LAP_KIND_FLOWS)
      continue;
    for (uint32_t i = 0; has_memory && i < track->chunk_count; i++)
      has_memory = LAP_APPEND(work.chunks, track->first_chunk + i);
  }
  if (has_memory) {
    lap_run_tasks(view->options.workers, search_chunk, &work, work.chunks.count);
    search_counters(&work);
    put_findings(ask, &work, worker_count);
  } else {
    ask->error = LAP_VIEW_NO_MEMORY;
  }
  free(matches);
  free(work.chunks.items);
  free(work.by_worker);
}
