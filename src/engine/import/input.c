#include "engine/import/input.h"

#include "base/array.h"

void lap_input_free(lap_input *input) {
  lap_text_free(&input->window);
}

void lap_input_plan_ahead(lap_input *input, uint64_t end_offset) {
  const uint64_t fetched = input->window_offset + input->window.size;
  const bool needs_more = !input->source.read_at && !input->has_ended && end_offset > fetched;
  input->ahead_bytes = 0;
  input->ahead_room = needs_more && lap_text_reserve(&input->window, (size_t)(end_offset - fetched))
                          ? (size_t)(end_offset - fetched)
                          : 0;
}

void lap_input_read_ahead(lap_input *input) {
  if (input->ahead_room)
    input->ahead_bytes = input->source.read(
        input->source.context, input->window.data + input->window.size, input->ahead_room);
}

void lap_input_publish(lap_input *input) {
  if (!input->ahead_room) return;
  lap_text_commit(&input->window, input->ahead_bytes);
  input->has_ended = input->ahead_bytes < input->ahead_room;
}

void lap_input_fetch(lap_input *input, uint64_t end_offset) {
  lap_input_plan_ahead(input, end_offset);
  lap_input_read_ahead(input);
  lap_input_publish(input);
}

size_t lap_input_copy(const lap_input *input, uint64_t offset, char *bytes, size_t size) {
  if (input->source.read_at)
    return input->source.read_at(input->source.context, offset, bytes, size);
  const uint64_t skipped = offset - input->window_offset;
  if (skipped >= input->window.size) return 0;
  size = LAP_MIN(size, input->window.size - (size_t)skipped);
  memcpy(bytes, input->window.data + skipped, size);
  return size;
}

bool lap_input_release(lap_input *input, uint64_t offset) {
  const size_t unused = (size_t)LAP_MIN(offset - input->window_offset, input->window.size);
  if (unused && unused >= input->window.size / 2) {
    memmove(input->window.data, input->window.data + unused, input->window.size - unused);
    lap_text_truncate(&input->window, input->window.size - unused);
    input->window_offset += unused;
  }
  input->is_cancelled |=
      input->source.on_progress && !input->source.on_progress(input->source.context, offset);
  return !input->is_cancelled && !input->window.failed;
}

size_t lap_input_most_value_bytes(const lap_input *input) {
  // A value can be in the stream's window, a parser's buffer, a table of names and the trace at
  // once.
  enum { COPIES = 4 };
  return input->memory_limit_bytes
             ? (size_t)LAP_MIN(input->memory_limit_bytes / COPIES + 1, LAP_LONGEST_VALUE_BYTES)
             : LAP_LONGEST_VALUE_BYTES;
}

void lap_input_note_long_value(lap_input *input) {
  input->is_over_limit = lap_input_most_value_bytes(input) < LAP_LONGEST_VALUE_BYTES;
}
