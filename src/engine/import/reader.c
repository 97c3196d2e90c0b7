#include "engine/import/reader.h"

#include "base/base64.h"
#include "engine/import/chrome/importer.h"

typedef struct {
  lap_cursor cursor;
  lap_importer importer;
  const lap_trace_options *options;
  bool has_event_array;
  lap_side_reading *side; // NULL unless it is a file beside a capture
} document;

static void read_event_array(document *doc, bool may_stay_open) {
  lap_cursor *cursor = &doc->cursor;
  if (!lap_cursor_enter(cursor, '[')) return;
  doc->has_event_array = true;
  if (!lap_read_events(&doc->importer, cursor, true, doc->options) && !may_stay_open)
    lap_cursor_fail(cursor, lap_cursor_offset(cursor), LAP_EXPECTED_ITEM_END);
}

static void read_other_member(document *doc) {
  const bool tells_of_loss = lap_cursor_key_is(&doc->cursor, "dataLossOccurred");
  if (lap_str_is(lap_cursor_value(&doc->cursor), "true") && tells_of_loss)
    lap_importer_note_data_loss(&doc->importer);
}

// gpulap's export of a capture ends with its frame table, whose times count from the first event.
static void read_frame_table(document *doc) {
  lap_builder *builder = doc->importer.builder;
  lap_text bytes = {0};
  bool is_whole = true;
  LAP_EACH_ITEM (&doc->cursor) is_whole &= lap_base64_decode(&bytes, lap_cursor_text(&doc->cursor));
  const lap_failure failure = bytes.failed ? LAP_FAILURE_NO_MEMORY
                              : !is_whole || doc->cursor.stop
                                  ? LAP_FAILURE_DAMAGED
                                  : lap_trace_decode_frames(builder->trace, lap_text_view(&bytes));
  lap_builder_check(builder, failure != LAP_FAILURE_NO_MEMORY);
  lap_warn(&builder->trace->warnings, "damaged_frame_table", failure == LAP_FAILURE_DAMAGED,
           "The file's \"" LAP_FRAME_TABLE_KEY
           "\" is damaged, so its frames have only a start and a length.");
  if (!failure) lap_builder_see_time(builder, 0, 0);
  lap_text_free(&bytes);
}

static void read_object(document *doc) {
  lap_cursor *cursor = &doc->cursor;
  lap_profile *profile = &doc->importer.listed;
  LAP_EACH_MEMBER (cursor) {
    if (lap_cursor_key_is(cursor, "traceEvents")) {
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
  lap_cursor *cursor = &doc->cursor;
  uint32_t count = 0;
  for (int next; (next = lap_cursor_peek(cursor)) >= 0; count++) {
    if (next == '[')
      read_event_array(doc, true);
    else if (next == '{')
      read_object(doc);
    else
      lap_cursor_fail(cursor, lap_cursor_offset(cursor), "text follows the end of the trace");
  }
  if (count > 1 && !doc->side)
    lap_trace_drop_frames(doc->importer.builder->trace); // it is of one only
}

static void read_events_and_profiles(document *doc, lap_content content, const char *name,
                                     lap_error *error) {
  lap_importer *importer = &doc->importer;
  lap_builder *builder = importer->builder;
  if (content == LAP_CONTENT_EVENT_LINES)
    lap_read_events(importer, &doc->cursor, false, doc->options);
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
  if (!has_events && !has_frames && !doc->cursor.stop && !builder->failed)
    lap_error_set(error, "%s is " LAP_OTHER_JSON, name);
  lap_importer_finish(importer);
}

static void explain(const document *doc, const lap_input *input, const char *name,
                    lap_error *error) {
  const lap_builder *builder = doc->importer.builder;
  const lap_cursor *cursor = &doc->cursor;
  if (input->is_cancelled)
    lap_error_set(error, "the reading of %s was cancelled", name);
  else if (builder->is_over_limit)
    lap_error_set_over_limit(error, name, doc->options->memory_limit_bytes);
  else if (builder->failed || input->window.failed || cursor->stop == LAP_STOP_ABORTED ||
           lap_cursor_lost_text(cursor))
    lap_error_set_no_memory(error, name);
  else if (cursor->stop == LAP_STOP_DAMAGED)
    lap_error_set_damaged(error, name, cursor->fault_offset, cursor->cause);
}

void lap_read_side_file(lap_builder *builder, const lap_source *source, const char *name,
                        const lap_trace_options *options, lap_side_reading *side,
                        lap_error *fault) {
  lap_input input = {.source = *source};
  document doc = {
      .cursor.input = &input,
      .importer = {.builder = builder, .listed.builder = builder, .marks = &side->marks},
      .options = options,
      .side = side};
  const lap_content content = lap_tell_content(&doc.cursor, name, fault);
  if (content == LAP_CONTENT_CAPTURE)
    lap_error_set(fault, "%s is itself a capture", name);
  else if (content != LAP_CONTENT_OTHER)
    read_events_and_profiles(&doc, content, name, fault);
  if (doc.cursor.stop == LAP_STOP_CUT) lap_error_set(fault, "%s is cut short", name);
  explain(&doc, &input, name, fault);
  lap_builder_check(builder, !input.is_cancelled);
  lap_cursor_free(&doc.cursor);
  lap_input_free(&input);
}

lap_trace *lap_read_trace(const lap_source *source, const char *name,
                          const lap_trace_options *options, lap_error *error) {
  lap_input input = {.source = *source};
  lap_builder builder;
  document doc = {.cursor.input = &input,
                  .importer = {.builder = &builder, .listed.builder = &builder},
                  .options = options};
  if (lap_builder_init(&builder, options->memory_limit_bytes, options->keep_arguments)) {
    const lap_content content = lap_tell_content(&doc.cursor, name, error);
    if (content == LAP_CONTENT_CAPTURE)
      lap_read_capture(&builder, &doc.cursor, name, options, error);
    else if (content != LAP_CONTENT_OTHER)
      read_events_and_profiles(&doc, content, name, error);
    else if (doc.cursor.stop == LAP_STOP_CUT)
      lap_error_set(error, "%s is cut at byte %llu, before its first event", name,
                    (unsigned long long)doc.cursor.fault_offset);
    if (doc.cursor.stop == LAP_STOP_CUT)
      lap_warn(&builder.trace->warnings, "truncated", 1,
               "The file is cut at byte %llu. Every whole event before that was read.",
               (unsigned long long)doc.cursor.fault_offset);
  }
  explain(&doc, &input, name, error);
  lap_cursor_free(&doc.cursor);
  lap_input_free(&input);
  lap_trace *trace =
      lap_error_is_set(error) ? NULL : lap_builder_finish(&builder, options->workers);
  if (!trace) lap_error_set_no_memory(error, name);
  lap_builder_free(&builder);
  return trace;
}
