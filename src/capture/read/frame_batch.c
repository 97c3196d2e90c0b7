#include "capture/read/frame_batch.h"

// Very short rows would take many times their size, so past this they are left as text.
enum { MOST_RECORD_BYTES_PER_BYTE = 4, SPARE_RECORD_BYTES = 4096 };

// One decoded frame. The helper's new names follow it, and then the items of each array.
typedef struct {
  lap_str line; // with its ending
  lap_str source;
  lap_frame frame;
  int64_t frame_ns, total_ns[LAP_SIDE_COUNT];
  uint32_t new_name_count;
} record;

// The arrays of a lap_capture_row that a frame row fills.
#define EACH_ARRAY(DO)                                                                             \
  DO(frame.commands);                                                                              \
  DO(command_sources);                                                                             \
  DO(frame.shares);                                                                                \
  DO(frame.share_triangles);                                                                       \
  DO(frame.submit_times);                                                                          \
  DO(frame.causes);                                                                                \
  DO(frame.cpu_parts);                                                                             \
  DO(frame.spans);                                                                                 \
  DO(frame.markers);                                                                               \
  DO(frame.counters);                                                                              \
  DO(frame.observations)
#define BYTES_OF(array) (row->array.count * sizeof *row->array.items)

static size_t aligned(size_t size_bytes) {
  return (size_bytes + 7) & ~(size_t)7;
}

static char *put_items(char *at, const void *items, size_t size_bytes) {
  if (size_bytes) memcpy(at, items, size_bytes);
  return at + aligned(size_bytes);
}

static void add_record(lap_frame_batch *batch, lap_str line) {
  lap_frame_helper *helper = batch->helper;
  const lap_capture_row *row = &helper->decoder.row;
  const uint32_t new_name_count = helper->names.live_count - helper->told_count;
  size_t size = sizeof(record) + new_name_count * sizeof(lap_str);
#define ADD_SIZE(array) size += aligned(BYTES_OF(array))
  EACH_ARRAY(ADD_SIZE);
  char *at = lap_text_reserve(&batch->records, size);
  if (!at) return;
  *(record *)(void *)at = (record){
      line,          row->source, row->frame, row->frame_ns, {row->total_ns[0], row->total_ns[1]},
      new_name_count};
  at += sizeof(record);
  while (helper->told_count < helper->names.live_count) {
    const lap_str name = lap_strings_get(&helper->names, ++helper->told_count);
    at = put_items(at, &name, sizeof name);
  }
#define PUT(array) at = put_items(at, row->array.items, BYTES_OF(array))
  EACH_ARRAY(PUT);
  lap_text_commit(&batch->records, size);
}

static bool has_memory(const lap_frame_batch *batch) {
  const lap_frame_helper *helper = batch->helper;
  return !helper->decoder.failed && !helper->decoder.scratch.has_ever_failed &&
         !helper->names.failed && !batch->records.has_ever_failed;
}

void lap_frame_batch_decode(lap_frame_batch *batch, lap_frame_helper *helper) {
  batch->helper = helper;
  helper->decoder.names = &helper->names;
  const char *const end = lap_text_c_string(&batch->text) + batch->text.size;
  const size_t most_bytes = MOST_RECORD_BYTES_PER_BYTE * batch->text.size + SPARE_RECORD_BYTES;
  for (const char *before = memchr(lap_text_c_string(&batch->text), '\n', batch->text.size), *after;
       before && batch->records.size < most_bytes && has_memory(batch) &&
       (after = memchr(before + 1, '\n', (size_t)(end - before - 1)));
       before = after) {
    const lap_str line = {before + 1, (size_t)(after - before)};
    // Any CR but that of a CRLF ends a line of its own.
    const lap_str row = {line.data, line.size - 1 - (after[-1] == '\r')};
    if (!memchr(row.data, '\r', row.size) && lap_decoder_read_frame(&helper->decoder, row))
      add_record(batch, line);
  }
  batch->records.failed = !has_memory(batch);
}

// Points `row` into a record, and returns the place after it.
static char *open_record(char *at, lap_frame_helper *helper, lap_decoder *decoder,
                         lap_capture_row *row) {
  const record *stored = (const record *)(void *)at;
  at += sizeof *stored;
  for (uint32_t i = 0; i < stored->new_name_count; i++, at += sizeof(lap_str))
    decoder->failed |= !LAP_APPEND(helper->told_names, *(const lap_str *)(void *)at);
  row->source = stored->source;
  row->frame = stored->frame;
  row->frame_ns = stored->frame_ns;
  memcpy(row->total_ns, stored->total_ns, sizeof row->total_ns);
  row->command_sources.count = row->frame.commands.count;
#define OPEN(array) (row->array.items = (void *)at, at += aligned(BYTES_OF(array)))
  EACH_ARRAY(OPEN);
  return at;
}

static inline void translate(const lap_frame_helper *helper, lap_string_id *name) {
  if (*name) *name = helper->ids.items[*name - 1];
}

// False if memory runs out.
static bool translate_names(lap_frame_helper *helper, lap_strings *names, lap_frame *frame) {
  while (helper->ids.count < helper->told_names.count)
    if (!LAP_APPEND(helper->ids,
                    lap_strings_intern(names, helper->told_names.items[helper->ids.count])))
      return false;
  frame->cpu_names = names;
  if (frame->gpu_names) frame->gpu_names = names;
  translate(helper, &frame->segment);
  LAP_EACH (lap_command, command, frame->commands) {
    translate(helper, &command->name);
    translate(helper, &command->pass);
    translate(helper, &command->group);
  }
  LAP_EACH (lap_cause, cause, frame->causes) {
    translate(helper, &cause->name);
    translate(helper, &cause->place);
    translate(helper, &cause->inner);
  }
  LAP_EACH (lap_part, share, frame->shares) translate(helper, &share->name);
  LAP_EACH (lap_part, part, frame->cpu_parts) translate(helper, &part->name);
  LAP_EACH (lap_string_id, marker, frame->markers) translate(helper, marker);
  LAP_EACH (lap_counter, counter, frame->counters) translate(helper, &counter->name);
  LAP_EACH (lap_cpu_span, span, frame->spans) {
    translate(helper, &span->name);
    if (span->thread < 0) span->thread = -(int64_t)helper->ids.items[-span->thread - 1];
  }
  LAP_EACH (lap_viewport_reading, seen, frame->observations)
    if (seen->viewport_id) seen->viewport_id = helper->ids.items[seen->viewport_id - 1];
  return true;
}

static void take_text(lap_decoder *decoder, const char *from, const char *to, lap_row_taker *take,
                      void *context, lap_error *error) {
  if (from == to) return;
  lap_decoder_feed(decoder, (lap_str){from, (size_t)(to - from)});
  while (lap_decoder_next(decoder, error)) take(context, &decoder->row);
}

void lap_frame_batch_take(lap_frame_batch *batch, lap_decoder *decoder, lap_row_taker *take,
                          void *context, lap_error *error) {
  const char *text = lap_text_c_string(&batch->text), *const end = text + batch->text.size;
  lap_capture_row row = {.type = LAP_CAPTURE_FRAME};
  if (batch->text.failed || batch->records.failed)
    lap_error_set_no_memory(error, decoder->file_name);
  for (size_t at = 0; at < batch->records.size && !lap_error_is_set(error);) {
    char *const stored = batch->records.data + at;
    const lap_str line = ((const record *)(void *)stored)->line;
    take_text(decoder, text, line.data, take, context, error);
    text = line.data;
    at += (size_t)(open_record(stored, batch->helper, decoder, &row) - stored);
    if (lap_error_is_set(error) || !lap_decoder_is_between_lines(decoder)) continue;
    text += line.size;
    if (decoder->failed || !translate_names(batch->helper, decoder->names, &row.frame))
      lap_error_set_no_memory(error, decoder->file_name);
    else if (lap_decoder_take_frame(decoder, &row, error))
      take(context, &row);
  }
  if (!lap_error_is_set(error)) take_text(decoder, text, end, take, context, error);
  lap_text_clear(&batch->text);
  lap_text_clear(&batch->records);
}

void lap_frame_batch_free(lap_frame_batch *batch) {
  lap_text_free(&batch->text);
  lap_text_free(&batch->records);
}

void lap_frame_helper_free(lap_frame_helper *helper) {
  lap_decoder_free(&helper->decoder);
  lap_strings_free(&helper->names);
  LAP_RELEASE(helper->told_names);
  LAP_RELEASE(helper->ids);
}
