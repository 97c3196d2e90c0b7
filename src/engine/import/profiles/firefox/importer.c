// Firefox Profiler's formats: raw from Gecko, and processed from the profiler's page or samply.
// Markers overlap freely, so they become async spans. Times in the file are milliseconds.
#include "engine/import/contents.h"
#include "engine/import/profiles/firefox/tables.h"

// Sums of a few such times cannot overflow.
#define FURTHEST_NS (INT64_MAX / 4)

typedef struct {
  lap_builder *builder;
  lap_firefox_tables tables;
  lap_samples samples;
  int64_t first_start_ns;         // the wall-clock start of the outermost process
  int64_t offset_ns, interval_ns; // of the current process
  uint32_t process_count, thread_count;
  uint64_t marker_count, untimed, counters, allocations;
} parsing;

static int64_t time_of(lap_json_value value) {
  const int64_t time_ns = lap_json_scaled(value, 6, LAP_UNKNOWN_NS);
  return time_ns > -FURTHEST_NS && time_ns < FURTHEST_NS ? time_ns : LAP_UNKNOWN_NS;
}

// A weight counts intervals unless its type says otherwise. A row that stands for several samples
// has the time of the last.
static void read_samples(parsing *work, lap_json_value table, uint32_t thread) {
  lap_builder *builder = work->builder;
  lap_json_column stacks = {0}, times = {0}, deltas = {0}, weights = {0};
  lap_firefox_column(builder, table, "stack", &stacks);
  lap_firefox_column(builder, table, "time", &times);
  lap_firefox_column(builder, table, "timeDeltas", &deltas);
  lap_firefox_column(builder, table, "weight", &weights);
  const lap_json_value type = lap_json_get(table, "weightType");
  const bool is_ms = lap_json_is(type, "tracing-ms"), is_bytes = lap_json_is(type, "bytes");
  const int64_t step_ns = is_ms || is_bytes || work->interval_ns <= 0 ? 0 : work->interval_ns;
  if (stacks.count && !is_ms && !step_ns)
    lap_trace_drop_timeline(builder->trace, is_bytes ? LAP_UNIT_BYTES : LAP_UNIT_COUNT);
  int64_t summed_ns = 0;
  for (uint32_t row = 0; row < stacks.count; row++) {
    int64_t time_ns = time_of(lap_firefox_cell(times.count ? &times : &deltas, row));
    if (!times.count && time_ns != LAP_UNKNOWN_NS)
      time_ns = summed_ns = LAP_MAX(-FURTHEST_NS, LAP_MIN(summed_ns + time_ns, FURTHEST_NS));
    const lap_json_value cell = lap_firefox_cell(&weights, row);
    const double weight =
        (cell.type == LAP_JSON_NUMBER ? lap_json_real(cell) : 1) * (is_ms     ? 1e6
                                                                    : step_ns ? (double)step_ns
                                                                              : 1);
    if (time_ns == LAP_UNKNOWN_NS || !(weight > -1e18 && weight < 1e18)) {
      work->untimed++;
      continue;
    }
    const int64_t rounded = (int64_t)(weight + (weight < 0 ? -0.5 : 0.5));
    const int64_t lead_ns = step_ns ? LAP_MAX(rounded - step_ns, 0) : 0;
    lap_samples_add(&work->samples,
                    (lap_weighted_sample){.thread = thread,
                                          .stack = lap_firefox_id(&work->tables.stacks,
                                                                  lap_firefox_index(&stacks, row)),
                                          .start_ns = work->offset_ns + time_ns - lead_ns,
                                          .weight = rounded});
  }
  LAP_RELEASE(stacks);
  LAP_RELEASE(times);
  LAP_RELEASE(deltas);
  LAP_RELEASE(weights);
}

enum { INSTANT, INTERVAL, INTERVAL_START, INTERVAL_END };
typedef struct {
  int64_t phase, start_ns, end_ns;
} marker_times;

// Old profiles have one time for each marker, and say the rest in its data.
static marker_times times_in_data(int64_t time_ns, lap_json_value data) {
  const lap_json_value interval = lap_json_get(data, "interval");
  const marker_times own = {INTERVAL, time_of(lap_json_get(data, "startTime")),
                            time_of(lap_json_get(data, "endTime"))};
  if (!interval.type && own.start_ns != LAP_UNKNOWN_NS && own.end_ns > own.start_ns) return own;
  return (marker_times){lap_json_is(interval, "start") ? INTERVAL_START
                        : lap_json_is(interval, "end") ? INTERVAL_END
                                                       : INSTANT,
                        time_ns, time_ns};
}

static void add_marker(parsing *work, uint32_t thread, marker_times times, lap_site site,
                       lap_json_value data) {
  lap_builder *builder = work->builder;
  const int64_t time_ns = times.phase == INTERVAL_END ? times.end_ns : times.start_ns;
  if (time_ns == LAP_UNKNOWN_NS || (times.phase == INTERVAL && times.end_ns < time_ns)) {
    work->untimed++;
    return;
  }
  site.strings[LAP_BY_CLASSIFICATION] =
      lap_builder_word(builder, times.phase == INSTANT ? "mark" : "async");
  lap_row row = {
      .start_ns = work->offset_ns + time_ns,
      .site = lap_builder_site(builder, site),
      .arguments = data.type == LAP_JSON_OBJECT ? lap_builder_arguments(builder, data.source) : 0};
  if (times.phase == INSTANT) {
    lap_builder_add(builder, LAP_KIND_INSTANTS, thread, row);
  } else if (times.phase == INTERVAL) {
    row.duration_ns = times.end_ns - time_ns;
    row.value = (int64_t)lap_hash_mix(UINT64_MAX, ++work->marker_count);
    lap_builder_add_async_span(builder, thread, row);
  } else {
    const uint64_t id = lap_hash_mix(0, (uint64_t)thread << 32 | site.strings[LAP_BY_NAME]);
    lap_builder_add_async(builder, (lap_async_edge){id, row.start_ns, row.site, row.arguments,
                                                    thread, times.phase == INTERVAL_END});
  }
}

static void read_markers(parsing *work, lap_json_value table, uint32_t thread) {
  enum { NAME, START, END, PHASE, CATEGORY, DATA, TIME, COLUMN_COUNT };
  static const char *const NAMES[] = {"name",     "startTime", "endTime", "phase",
                                      "category", "data",      "time"};
  lap_json_column columns[COLUMN_COUNT] = {0};
  for (int i = 0; i < COLUMN_COUNT; i++)
    lap_firefox_column(work->builder, table, NAMES[i], &columns[i]);
  for (uint32_t row = 0; row < columns[NAME].count; row++) {
    const lap_json_value data = lap_firefox_cell(&columns[DATA], row);
    const marker_times times =
        columns[PHASE].count ? (marker_times){lap_firefox_index(&columns[PHASE], row),
                                              time_of(lap_firefox_cell(&columns[START], row)),
                                              time_of(lap_firefox_cell(&columns[END], row))}
                             : times_in_data(time_of(lap_firefox_cell(&columns[TIME], row)), data);
    const uint32_t category =
        lap_firefox_id(&work->tables.categories, lap_firefox_index(&columns[CATEGORY], row));
    add_marker(
        work, thread, times,
        (lap_site){{lap_firefox_id(&work->tables.strings, lap_firefox_index(&columns[NAME], row)),
                    category, category}},
        data);
  }
  for (int i = 0; i < COLUMN_COUNT; i++) LAP_RELEASE(columns[i]);
}

static void read_thread(parsing *work, lap_json_value object) {
  enum {
    NAME,
    PID,
    TID,
    PROCESS_NAME,
    SAMPLES,
    MARKERS,
    JS_ALLOCATIONS,
    NATIVE_ALLOCATIONS,
    KEY_COUNT
  };
  static const char *const KEYS[] = {"name",    "pid",     "tid",           "processName",
                                     "samples", "markers", "jsAllocations", "nativeAllocations"};
  lap_builder *builder = work->builder;
  lap_json_value members[KEY_COUNT];
  lap_json_get_many(object, KEYS, KEY_COUNT, members);
  uint32_t texts[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) texts[i] = lap_firefox_string(&work->tables, members[i]);
  work->thread_count++;
  if (!texts[PID]) texts[PID] = lap_builder_number(builder, work->process_count);
  if (!texts[TID]) texts[TID] = lap_builder_number(builder, work->thread_count);
  const uint32_t thread = lap_builder_thread(builder, texts[PID], texts[TID]);
  lap_builder_name_thread(builder, thread, texts[PROCESS_NAME], texts[NAME]);
  lap_firefox_read_tables(&work->tables, object);
  read_samples(work, members[SAMPLES], thread);
  read_markers(work, members[MARKERS], thread);
  work->allocations += members[JS_ALLOCATIONS].type == LAP_JSON_OBJECT ||
                       members[NATIVE_ALLOCATIONS].type == LAP_JSON_OBJECT;
}

// A raw profile holds one for each child process, whose times count from its own start. The limit
// on nesting in JSON bounds the recursion.
static void read_process(parsing *work, lap_json_value object) {
  enum { META, SHARED, THREADS, COUNTERS, PROCESSES, KEY_COUNT };
  static const char *const KEYS[] = {"meta", "shared", "threads", "counters", "processes"};
  lap_json_value members[KEY_COUNT];
  lap_json_get_many(object, KEYS, KEY_COUNT, members);
  const int64_t start_ns = time_of(lap_json_get(members[META], "startTime"));
  if (!work->process_count++) work->first_start_ns = start_ns;
  work->offset_ns = start_ns == LAP_UNKNOWN_NS || work->first_start_ns == LAP_UNKNOWN_NS
                        ? 0
                        : start_ns - work->first_start_ns;
  work->interval_ns = time_of(lap_json_get(members[META], "interval"));
  work->tables.categories.count = 0;
  LAP_JSON_EACH_ITEM (category, lap_json_get(members[META], "categories")) {
    const uint32_t name = lap_firefox_string(&work->tables, lap_json_get(category, "name"));
    (void)LAP_BUILDER_KEEP(work->builder, work->tables.categories, name);
  }
  lap_firefox_read_tables(&work->tables, members[SHARED]);
  LAP_JSON_EACH_ITEM (thread, members[THREADS]) read_thread(work, thread);
  LAP_JSON_EACH_ITEM (counter, members[COUNTERS]) work->counters++;
  LAP_JSON_EACH_ITEM (child, members[PROCESSES]) read_process(work, child);
}

static void read_firefox(const lap_reading *reading) {
  lap_builder *builder = reading->builder;
  parsing work = {.builder = builder, .tables.builder = builder, .samples.builder = builder};
  lap_text text = {0};
  lap_json_value file;
  if (lap_read_all_json(reading, &text, &file)) {
    read_process(&work, file);
    if (!work.thread_count) lap_error_set(reading->error, "%s is " LAP_OTHER_JSON, reading->name);
  }
  lap_text_free(&text);
  lap_samples_finish(&work.samples);
  lap_firefox_tables_free(&work.tables);
  lap_warnings *warnings = &builder->trace->warnings;
  lap_warn(warnings, "no_timestamp", work.untimed,
           "A sample or a marker with no usable time was skipped.");
  lap_warn(warnings, "unread_counters", work.counters,
           "A counter of the Firefox profile was not read.");
  lap_warn(warnings, "unread_allocations", work.allocations,
           "A thread's allocations were not read.");
}

const lap_format lap_firefox_format = {"a Firefox profile", {"libs"}, .read = read_firefox};
