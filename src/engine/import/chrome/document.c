// The JSON around trace events and V8 profiles, in all the wrappers that programs put them in.
#include "base/base64.h"
#include "engine/import/reader.h"

enum { MOST_WRAPPERS = 8 };

typedef struct {
  lap_cursor *cursor;
  lap_importer importer;
  const lap_trace_options *options;
  bool has_event_array;
  lap_side_reading *side; // NULL unless it is a file beside a capture
} document;

static void read_event_array(document *doc, bool may_stay_open) {
  lap_cursor *cursor = doc->cursor;
  if (!lap_cursor_enter(cursor, '[')) return;
  doc->has_event_array = true;
  if (!lap_read_events(&doc->importer, cursor, doc->options) && !may_stay_open)
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), LAP_EXPECTED_ITEM_END);
}

static void read_other_member(document *doc) {
  if (!lap_cursor_key_is(doc->cursor, "dataLossOccurred"))
    lap_cursor_skip(doc->cursor);
  else if (lap_str_is(lap_cursor_value(doc->cursor), "true"))
    lap_importer_note_data_loss(&doc->importer);
}

// gpulap's export of a capture ends with its frame table, whose times count from the first event.
static void read_frame_table(document *doc) {
  lap_builder *builder = doc->importer.builder;
  lap_text bytes = {0};
  bool is_whole = true;
  LAP_EACH_ITEM (doc->cursor) is_whole &= lap_base64_decode(&bytes, lap_cursor_text(doc->cursor));
  const lap_failure failure = bytes.failed ? LAP_FAILURE_NO_MEMORY
                              : !is_whole || doc->cursor->stop
                                  ? LAP_FAILURE_DAMAGED
                                  : lap_trace_decode_frames(builder->trace, lap_text_view(&bytes));
  lap_builder_check(builder, failure != LAP_FAILURE_NO_MEMORY);
  lap_warn(&builder->trace->warnings, "damaged_frame_table", failure == LAP_FAILURE_DAMAGED,
           "The file's \"" LAP_FRAME_TABLE_KEY
           "\" is damaged, so its frames have only a start and a length.");
  if (!failure) lap_builder_see_time(builder, 0, 0);
  lap_text_free(&bytes);
}

static void read_object(document *doc, int depth) {
  lap_cursor *cursor = doc->cursor;
  lap_profile *profile = &doc->importer.listed;
  LAP_EACH_MEMBER (cursor) {
    // Edge puts a whole trace under "payload", and some tools put one under "traceEvents".
    if (lap_cursor_key_is(cursor, "traceEvents") || lap_cursor_key_is(cursor, "payload")) {
      if (lap_cursor_peek(cursor) == '{' && depth < MOST_WRAPPERS)
        read_object(doc, depth + 1);
      else
        read_event_array(doc, false);
    } else if (lap_cursor_key_is(cursor,
                                 "profile")) { // a reply of the DevTools protocol, as it came
      lap_profile_read_object(profile, cursor);
    } else if (lap_cursor_key_is(cursor, LAP_FRAME_TABLE_KEY) && !doc->side) {
      read_frame_table(doc);
    } else if (lap_cursor_key_is(cursor, "metadata")) {
      LAP_EACH_MEMBER (cursor) read_other_member(doc);
    } else if (!lap_profile_read_member(profile, cursor)) {
      read_other_member(doc);
    }
  }
}

// Whole traces that were joined end to end are taken together.
static void read_documents(document *doc) {
  lap_cursor *cursor = doc->cursor;
  uint32_t count = 0;
  for (int next; (next = lap_cursor_peek(cursor)) >= 0; count++) {
    if (next == '[')
      read_event_array(doc, true);
    else if (next == '{')
      read_object(doc, 0);
    else
      lap_cursor_fail(cursor, lap_cursor_offset(cursor), "text follows the end of the trace");
  }
  if (count > 1 && !doc->side)
    lap_trace_drop_frames(doc->importer.builder->trace); // it is of one only
}

static void read_events_and_profiles(document *doc, bool has_event_lines, const char *name,
                                     lap_error *error) {
  lap_importer *importer = &doc->importer;
  lap_builder *builder = importer->builder;
  if (has_event_lines) lap_read_events(importer, doc->cursor, doc->options);
  read_documents(doc);
  lap_profile *profile = &importer->listed;
  if (doc->side) doc->side->has_profile = profile->sample_ids.count;
  if (profile->sample_ids.count && doc->side)
    profile->thread = lap_builder_thread(builder, doc->side->process_id, doc->side->thread_id);
  else if (profile->sample_ids.count)
    profile->thread = lap_builder_thread(builder, lap_builder_string(builder, LAP_STR("0")),
                                         lap_builder_string(builder, LAP_STR("0")));
  bool has_frames = profile->sample_ids.count || profile->listed.count;
  LAP_EACH (const lap_profile_node, node, profile->nodes) has_frames |= node->name != 0;
  const bool has_events = importer->event_count
                              ? importer->event_count > importer->skipped[LAP_SKIP_NOT_EVENT]
                              : doc->has_event_array;
  lap_report_damage(&importer->damage, importer->event_count, &builder->trace->warnings, name,
                    error);
  if (!has_events && !has_frames && !doc->cursor->stop && !builder->failed)
    lap_error_set(error, "%s is " LAP_OTHER_JSON, name);
  lap_importer_finish(importer);
}

static void read_file(const lap_reading *reading, bool has_event_lines) {
  document doc = {.cursor = reading->cursor,
                  .importer = {.builder = reading->builder,
                               .listed.builder = reading->builder,
                               .marks = reading->side ? &reading->side->marks : NULL},
                  .options = reading->options,
                  .side = reading->side};
  read_events_and_profiles(&doc, has_event_lines, reading->name, reading->error);
}

static void read_document(const lap_reading *reading) {
  read_file(reading, false);
}

static void read_event_lines(const lap_reading *reading) {
  read_file(reading, true);
}

const lap_format lap_chrome_format = {
    "a Chrome trace", {"traceEvents", "stackFrames", "payload"}, .read = read_document};
const lap_format lap_event_lines_format = {"a Chrome trace", {"ph"}, .read = read_event_lines};
const lap_format lap_cpu_profile_format = {
    "a CPU profile", {"nodes", "head", "timeDeltas", "profile"}, .read = read_document};
