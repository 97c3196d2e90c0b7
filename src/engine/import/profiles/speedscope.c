// speedscope's own format. Each of its profiles becomes a thread: an evented one has spans, and a
// sampled one has samples. gpulap's exports add the keys that start with "gpulap".
#include "engine/import/contents.h"
#include "engine/import/profiles/samples.h"

enum { TYPE, NAME, UNIT, START, EVENTS, SAMPLES, WEIGHTS, THREAD, KIND, KEY_COUNT };
static const char *const KEYS[KEY_COUNT] = {"type",       "name",          "unit",
                                            "startValue", "events",        "samples",
                                            "weights",    "gpulap_thread", "gpulap_kind"};

typedef struct {
  lap_builder *builder;
  LAP_ARRAY(lap_function) frames;
  lap_samples samples;
  lap_text scratch;
  uint32_t profile_count;
  lap_unit unit;
  bool has_times;
  uint64_t unknown_frames, other_units, bad_events;
} parsing;

static uint32_t string_of(parsing *work, lap_json_value value) {
  return lap_builder_string(work->builder, lap_json_str(value, &work->scratch));
}

static const lap_function *frame_at(parsing *work, lap_json_value value) {
  const int64_t index = lap_json_scaled(value, 0, -1);
  if (index >= 0 && index < work->frames.count) return &work->frames.items[index];
  work->unknown_frames++;
  return NULL;
}

// An empty stack is a time in which nothing ran.
static void read_sampled(parsing *work, const lap_json_value *profile, uint32_t thread, int scale) {
  int64_t time_ns = lap_json_scaled(profile[START], scale, 0);
  lap_json_iterator weights = lap_json_items(profile[WEIGHTS]);
  LAP_JSON_EACH_ITEM (frames, profile[SAMPLES]) {
    lap_json_value weight = {0};
    lap_json_next_item(&weights, &weight);
    lap_weighted_sample sample = {
        .thread = thread, .start_ns = time_ns, .weight = lap_json_scaled(weight, scale, -1)};
    if (work->unit == LAP_UNIT_COUNT && !profile[THREAD].type) sample.count = sample.weight;
    LAP_JSON_EACH_ITEM (index, frames) {
      const lap_function *frame = frame_at(work, index);
      if (frame) sample.stack = lap_call_stack(work->builder, sample.stack, *frame);
    }
    if (sample.stack) lap_samples_add(&work->samples, sample);
    if (__builtin_add_overflow(time_ns, LAP_MAX(sample.weight, 0), &time_ns)) time_ns = INT64_MAX;
  }
}

// While a span is open, its value is one more than the index of the span that it is in.
static void read_evented(parsing *work, const lap_json_value *profile, uint32_t thread, int scale) {
  static const char *const EVENT_KEYS[] = {"type", "frame", "at"};
  lap_builder *builder = work->builder;
  lap_row_list spans = {0};
  uint32_t top = 0;
  LAP_JSON_EACH_ITEM (event, profile[EVENTS]) {
    lap_json_value members[LAP_COUNT_OF(EVENT_KEYS)];
    lap_json_get_many(event, EVENT_KEYS, LAP_COUNT_OF(EVENT_KEYS), members);
    const lap_function *frame = frame_at(work, members[1]);
    const int64_t time_ns = lap_json_scaled(members[2], scale, LAP_UNKNOWN_NS);
    if (!frame || builder->failed) continue;
    const uint32_t site = lap_builder_site(
        builder, (lap_site){{frame->name, 0, frame->file, lap_builder_word(builder, "paired")}});
    lap_row *open = top && spans.items ? &spans.items[top - 1] : NULL;
    int64_t duration_ns;
    if (time_ns != LAP_UNKNOWN_NS && lap_json_is(members[0], "O")) {
      lap_builder_add_to(builder, &spans, (lap_row){time_ns, LAP_ROW_BEGIN, top, site, 0});
      top = spans.count;
    } else if (open && time_ns >= open->start_ns &&
               !__builtin_sub_overflow(time_ns, open->start_ns, &duration_ns)) {
      open->duration_ns = duration_ns;
      top = (uint32_t)open->value;
    } else {
      work->bad_events++;
    }
  }
  const bool is_async = lap_json_is(profile[KIND], "async");
  LAP_EACH (lap_row, span, spans) {
    span->value = is_async ? (int64_t)lap_hash_mix(0, work->profile_count) : 0;
    if (is_async && span->duration_ns >= 0)
      lap_builder_add_async_span(builder, thread, *span);
    else
      lap_builder_add(builder, LAP_KIND_SYNC, thread, *span);
  }
  free(spans.items);
}

static void read_profile(parsing *work, lap_json_value object) {
  lap_builder *builder = work->builder;
  lap_json_value profile[KEY_COUNT];
  lap_json_get_many(object, KEYS, KEY_COUNT, profile);
  int scale;
  const lap_unit unit = lap_unit_named(lap_json_str(profile[UNIT], &work->scratch), &scale);
  if (!work->profile_count++) work->unit = unit;
  if (unit != work->unit) {
    work->other_units++;
    return;
  }
  const uint32_t process_id = lap_builder_word(builder, "0");
  const uint32_t thread =
      lap_builder_thread(builder, process_id,
                         profile[THREAD].type ? string_of(work, profile[THREAD])
                                              : lap_builder_number(builder, work->profile_count));
  if (!profile[THREAD].type)
    lap_builder_name_thread(builder, thread, 0, string_of(work, profile[NAME]));
  const bool is_evented = lap_json_is(profile[TYPE], "evented");
  work->has_times |= is_evented || profile[THREAD].type;
  (is_evented ? read_evented : read_sampled)(work, profile, thread, scale);
}

static void read_file(parsing *work, const lap_reading *reading, lap_json_value file) {
  static const char *const FILE_KEYS[] = {"shared", "profiles", LAP_WEIGHTS_KEY};
  lap_json_value members[LAP_COUNT_OF(FILE_KEYS)];
  lap_json_get_many(file, FILE_KEYS, LAP_COUNT_OF(FILE_KEYS), members);
  const lap_json_value frames = lap_json_get(members[0], "frames");
  if (frames.type != LAP_JSON_ARRAY) {
    lap_error_set(reading->error, "%s is " LAP_OTHER_JSON, reading->name);
    return;
  }
  LAP_JSON_EACH_ITEM (frame, frames) {
    lap_function function = {.name = string_of(work, lap_json_get(frame, "name"))};
    function.file = string_of(work, lap_json_get(frame, "file"));
    const int64_t line = lap_json_scaled(lap_json_get(frame, "line"), 0, 0);
    function.line = line > 0 && line < INT32_MAX ? (uint32_t)line : 0;
    (void)LAP_BUILDER_KEEP(work->builder, work->frames, function);
  }
  LAP_JSON_EACH_ITEM (profile, members[1]) read_profile(work, profile);
  lap_trace *trace = work->builder->trace;
  if (work->profile_count && (work->unit != LAP_UNIT_NS || !work->has_times || members[2].type))
    lap_trace_drop_timeline(trace, work->unit);
  lap_warn(&trace->warnings, "unknown_stack", work->unknown_frames,
           "A frame that the file does not define was skipped.");
  lap_warn(&trace->warnings, "unmatched_end", work->bad_events,
           "An event with no usable time, or that closes no frame, was skipped.");
  lap_warn(&trace->warnings, "unread_sample_types", work->other_units,
           "A profile in another unit than the first was skipped.");
}

static void read_speedscope(const lap_reading *reading) {
  parsing work = {.builder = reading->builder, .samples.builder = reading->builder};
  lap_text text = {0};
  lap_json_value file;
  if (lap_read_all_json(reading, &text, &file)) read_file(&work, reading, file);
  lap_text_free(&text);
  lap_samples_finish(&work.samples);
  lap_builder_check(work.builder, !work.scratch.has_ever_failed);
  LAP_RELEASE(work.frames);
  lap_text_free(&work.scratch);
}

const lap_format lap_speedscope_format = {
    "a speedscope profile", {"profiles"}, .read = read_speedscope};
