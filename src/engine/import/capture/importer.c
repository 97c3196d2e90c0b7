// Reads a capture in one pass. The decoder's rows go to the frame table and to the spans.
//
// Work goes in rounds. While the frames in one round's blocks are decoded side by side, one task
// imports the round before and another decompresses the round after.
#include "capture/read/frame_batch.h"
#include "engine/import/capture/span_builder.h"
#include "engine/import/capture/table_builder.h"
#include "engine/import/reader.h"
#include "engine/store/tasks.h"

enum { BLOCKS_PER_WORKER = 6, MOST_BLOCKS = 24, SIDE_TASKS = 2 };

typedef struct {
  lap_builder *builder;
  lap_input *input;
  lap_error *error;
  lap_decoder decoder;
  lap_table_builder rows;
  lap_span_builder spans;
  size_t block_bytes;
  uint32_t block_count;
  uint64_t round_offset;
  lap_frame_batch *decoding, *importing;
  lap_frame_helper *helpers; // by worker
} reading;

// At most what the table has allocated. Arrays double as they grow.
static uint64_t size_of_table(const lap_frame_table *table) {
  return 2 * (table->frames.count * sizeof(lap_table_frame) +
              table->parts.count * sizeof(lap_part) + table->counters.count * sizeof(lap_counter) +
              table->observations.count * sizeof(lap_table_observation));
}

static void add_row(void *context, const lap_capture_row *row) {
  reading *work = context;
  lap_table_builder_add(&work->rows, row);
  lap_span_builder_add(&work->spans, row);
}

static bool goes_on(const reading *work) {
  return !work->builder->failed && !lap_error_is_set(work->error);
}

static void import_round(reading *work) {
  const lap_row_splitter *splitter = &work->decoder.splitter;
  for (uint32_t i = 0; i < work->block_count && goes_on(work); i++) {
    const uint64_t size_before = size_of_table(work->rows.table);
    lap_frame_batch_take(&work->importing[i], &work->decoder, add_row, work, work->error);
    if (lap_lines_waiting_bytes(&splitter->lines) + splitter->joined.size >
        lap_input_most_value_bytes(work->input))
      lap_input_note_long_value(work->input);
    lap_builder_check(work->builder, !work->input->is_over_limit && !work->rows.failed);
    lap_builder_charge(work->builder, size_of_table(work->rows.table) - size_before);
  }
}

static void decode_block(const reading *work, uint32_t index, lap_frame_helper *helper) {
  lap_frame_batch *batch = &work->decoding[index];
  char *room = lap_text_reserve(&batch->text, work->block_bytes);
  if (!room) return;
  lap_text_commit(&batch->text,
                  lap_input_copy(work->input, work->round_offset + index * work->block_bytes, room,
                                 work->block_bytes));
  lap_frame_batch_decode(batch, helper);
}

static void run_task(void *context, uint32_t index, uint32_t worker) {
  reading *work = context;
  if (index == 0)
    import_round(work);
  else if (index == 1)
    lap_input_read_ahead(work->input);
  else
    decode_block(work, index - SIDE_TASKS, &work->helpers[worker]);
}

// The first short block ends the file, even if the file has grown since. Returns the round's size.
static uint64_t drop_blocks_after_end(reading *work) {
  uint64_t size = 0;
  for (uint32_t i = 0; i < work->block_count; i++) {
    if (size < i * work->block_bytes) lap_frame_batch_free(&work->decoding[i]);
    size += work->decoding[i].text.size;
  }
  return size;
}

static void read_rounds(reading *work, const lap_workers *workers) {
  const uint64_t round_bytes = work->block_count * work->block_bytes;
  for (uint64_t size = round_bytes; size == round_bytes && goes_on(work);) {
    lap_input_fetch(work->input, work->round_offset + round_bytes);
    lap_input_plan_ahead(work->input, work->round_offset + 2 * round_bytes);
    lap_run_tasks(workers, run_task, work, SIDE_TASKS + work->block_count);
    lap_input_publish(work->input);
    size = drop_blocks_after_end(work);
    lap_frame_batch *decoded = work->decoding;
    work->decoding = work->importing;
    work->importing = decoded;
    lap_builder_check(work->builder, lap_input_release(work->input, work->round_offset += size));
  }
  import_round(work);
  if (!goes_on(work)) return;
  lap_decoder_feed(&work->decoder, LAP_STR(""));
  while (lap_decoder_next(&work->decoder, work->error)) add_row(work, &work->decoder.row);
  if (goes_on(work)) lap_decoder_finish(&work->decoder, work->error);
}

static void read_rows(reading *work, const lap_workers *workers) {
  lap_frame_batch batches[2 * MOST_BLOCKS] = {0};
  work->decoding = batches;
  work->importing = batches + MOST_BLOCKS;
  work->block_count = LAP_MIN(lap_worker_count(workers) * BLOCKS_PER_WORKER, MOST_BLOCKS);
  work->helpers = calloc(lap_worker_count(workers), sizeof *work->helpers);
  if (lap_builder_check(work->builder, work->helpers)) read_rounds(work, workers);
  for (size_t i = 0; i < LAP_COUNT_OF(batches); i++) lap_frame_batch_free(&batches[i]);
  for (uint32_t i = 0; work->helpers && i < lap_worker_count(workers); i++)
    lap_frame_helper_free(&work->helpers[i]);
  free(work->helpers);
  work->decoding = work->importing = NULL;
}

void lap_read_capture(lap_builder *builder, lap_cursor *cursor, const char *name,
                      const lap_trace_options *options, lap_error *error) {
  lap_frame_table *table = builder->trace->frames = calloc(1, sizeof *table);
  if (!lap_builder_check(builder, table) || !table) return;
  lap_input *input = cursor->input;
  reading work = {
      .builder = builder,
      .input = input,
      .error = error,
      .decoder = lap_decoder_for_table(table, name),
      .rows = {.table = table, .skips_coarser_parts = builder->savings.skips_coarser_parts},
      .spans = {.builder = builder, .gpu.builder = builder},
      .block_bytes = lap_block_bytes(options),
      .round_offset = lap_cursor_offset(cursor)};
  read_rows(&work, options->workers);
  lap_decoder_free(&work.decoder);
  lap_builder_check(builder, lap_table_builder_finish(&work.rows));
  lap_span_builder_finish(&work.spans);

  if (!lap_error_is_set(error))
    lap_merge_side_files(builder, &work.spans.files, &input->source, options);
  // A cancelled side file shows as a failed builder. Asking once more tells it from a lack of
  // memory.
  if (builder->failed) lap_input_release(input, input->window_offset);
  LAP_RELEASE(work.spans.files);
}
