// Reads a capture in one pass. The decoder's rows go to the frame table and to the spans.
#include "engine/import/capture/span_builder.h"
#include "engine/import/capture/table_builder.h"
#include "engine/import/reader.h"

// About what the table has allocated. Arrays double as they grow.
static uint64_t size_of_table(const lap_frame_table *table) {
  return 2 * (table->frames.count * sizeof(lap_table_frame) +
              table->parts.count * sizeof(lap_part) + table->counters.count * sizeof(lap_counter) +
              table->observations.count * sizeof(lap_table_observation));
}

void lap_read_capture(lap_builder *builder, lap_cursor *cursor, const char *name,
                      const lap_trace_options *options, lap_error *error) {
  lap_frame_table *table = builder->trace->frames = calloc(1, sizeof *table);
  if (!lap_builder_check(builder, table) || !table) return;
  lap_input *input = cursor->input;
  lap_decoder decoder = lap_decoder_for_table(table, name);
  lap_table_builder rows = {.table = table};
  lap_span_builder spans = {.builder = builder, .gpu.builder = builder};
  char bytes[1 << 16];
  uint64_t offset = lap_cursor_offset(cursor);
  for (size_t size = 1; size && !builder->failed && !lap_error_is_set(error);) {
    const uint64_t size_before = size_of_table(table);
    lap_input_fetch(input, offset + sizeof bytes);
    size = lap_input_copy(input, offset, bytes, sizeof bytes);
    lap_decoder_feed(&decoder, (lap_str){bytes, size});
    while (lap_decoder_next(&decoder, error)) {
      lap_table_builder_add(&rows, &decoder.row);
      lap_span_builder_add(&spans, &decoder.row);
    }
    if (lap_lines_waiting_bytes(&decoder.splitter.lines) + decoder.splitter.joined.size >
        lap_input_most_value_bytes(input))
      lap_input_note_long_value(input);
    lap_builder_check(builder, !input->is_over_limit);
    lap_builder_charge(builder, size_of_table(table) - size_before);
    lap_builder_check(builder, lap_input_release(input, offset += size) && !rows.failed);
  }
  if (!builder->failed && !lap_error_is_set(error)) lap_decoder_finish(&decoder, error);
  lap_decoder_free(&decoder);
  lap_builder_check(builder, lap_table_builder_finish(&rows));
  lap_span_builder_finish(&spans);

  if (!lap_error_is_set(error))
    lap_merge_side_files(builder, &spans.files, &input->source, options);
  // A cancelled side file shows as a failed builder. Asking once more tells it from a lack of
  // memory.
  if (builder->failed) lap_input_release(input, input->window_offset);
  LAP_RELEASE(spans.files);
}
