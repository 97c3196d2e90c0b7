// Reads one array of events on all cores.
//
// The text is cut into blocks. Nothing says where an event starts in the middle of JSON, so each
// block's task guesses, and parses on from there. A guess is kept only if the parse of everything
// before it stops exactly there; otherwise that stretch is parsed again from the known place. So a
// wrong guess costs time, and never changes a result.
//
// Work goes in rounds. While one round's blocks are parsed, one task imports the round before and
// another decompresses the round after.
#include "engine/import/chrome/importer.h"
#include "engine/store/tasks.h"

enum { BLOCKS_PER_WORKER = 12, MOST_BLOCKS = 128, SIDE_TASKS = 2 };
#define NOWHERE UINT64_MAX

typedef struct {
  lap_block_end end;
  uint64_t stop_offset, fault_offset;
  const char *cause;
} outcome;

typedef struct {
  lap_event_batch before, guessed, after; // in file order
  uint64_t guess_offset;
  outcome guess_outcome;
} block_work;

typedef struct {
  lap_text text;
  lap_pair_table pairs;
} worker_state;

typedef struct {
  lap_importer *importer;
  lap_input *input;
  lap_block_parser *parse;
  size_t block_bytes, slack_bytes; // a task reads this far past its block, to finish its last event
  uint32_t block_count;
  uint64_t round_offset;
  block_work *parsing, *importing;
  worker_state *workers;
} reading;

static lap_block_parser *choose_parser(const lap_trace_options *options) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("aes"))
    return lap_parse_block_portable;
#endif
  return options->avoid_vectors ? lap_parse_block_portable : lap_parse_block_vector;
}

static void clear_batch(lap_event_batch *batch) {
  batch->events.count = batch->repaired_count = 0;
  batch->first_cause = NULL;
  lap_text_clear(&batch->arguments);
}

static bool load_block(const reading *work, worker_state *worker, uint64_t offset, size_t wanted,
                       size_t size, lap_event_batch *batch, lap_block *block) {
  char *text = lap_text_reserve(&worker->text, size + LAP_SCAN_PADDING_BYTES);
  if (!text) return false;
  const size_t read = lap_input_copy(work->input, offset, text, size);
  lap_scan_terminate(text + read);
  *block = (lap_block){.text = text,
                       .end = text + read,
                       .is_last = read < size,
                       .recovers = true,
                       .offset = offset,
                       .keeps_arguments = work->importer->builder->keeps_arguments,
                       .limit = text + LAP_MIN(wanted, read),
                       .pairs = &worker->pairs,
                       .batch = batch};
  return true;
}

static outcome parse_from(const reading *work, lap_block *block, uint64_t offset, const char *at) {
  const lap_block_end end = work->parse(block, at);
  return (outcome){end, offset + (uint64_t)(block->stop - block->text),
                   end == LAP_BLOCK_DAMAGED ? offset + (uint64_t)(block->fault.at - block->text)
                                            : 0,
                   block->fault.cause};
}

// The next '{' that follows a '}', with at most a comma between.
static const char *next_candidate(const char *at, const char *limit) {
  while (at < limit && (at = memchr(at, '}', (size_t)(limit - at)))) {
    at = lap_scan_spaces(at + 1);
    if (*at == ',') at = lap_scan_spaces(at + 1);
    if (*at == '{') return at < limit ? at : NULL;
  }
  return NULL;
}

// A guess is the first candidate that parses as an object with a phase.
static void guess_block(const reading *work, uint32_t index, worker_state *worker) {
  block_work *result = &work->parsing[index];
  const uint64_t offset = work->round_offset + index * work->block_bytes;
  lap_block block;
  if (!load_block(work, worker, offset, work->block_bytes, work->block_bytes + work->slack_bytes,
                  &result->guessed, &block))
    return;
  const char *const limit = block.limit;
  for (const char *at = index ? next_candidate(block.text, limit) : block.text; at;
       at = next_candidate(at, limit)) {
    if (index) {
      block.limit = at + 1;
      block.recovers = false;
      const lap_block_end end = work->parse(&block, at);
      const bool is_event = result->guessed.events.count && result->guessed.events.items[0].phase;
      clear_batch(&result->guessed);
      if (end == LAP_BLOCK_NEEDS_MORE || end == LAP_BLOCK_NO_MEMORY) return;
      if (!is_event) {
        at = LAP_MAX((end == LAP_BLOCK_DAMAGED ? block.fault.at : block.stop) - 1, at + 1);
        continue;
      }
    }
    block.limit = limit;
    block.recovers = true;
    result->guess_offset = offset + (uint64_t)(at - block.text);
    result->guess_outcome = parse_from(work, &block, offset, at);
    return;
  }
}

static void import_round(const reading *work) {
  for (block_work *each = work->importing; each < work->importing + work->block_count; each++) {
    lap_event_batch *batches[] = {&each->before, &each->guessed, &each->after};
    for (size_t i = 0; i < LAP_COUNT_OF(batches); i++) {
      lap_import_events(work->importer, batches[i]);
      clear_batch(batches[i]);
    }
  }
}

static void run_task(void *context, uint32_t index, uint32_t worker) {
  const reading *work = context;
  if (index == 0)
    import_round(work);
  else if (index == 1)
    lap_input_read_ahead(work->input);
  else
    guess_block(work, index - SIDE_TASKS, &work->workers[worker]);
}

static bool goes_on(outcome reached) {
  return reached.end == LAP_BLOCK_AT_EVENT;
}

// Parses on from a known place, up to the first event at or past `limit_offset`.
static outcome parse_known(const reading *work, outcome reached, uint64_t limit_offset,
                           lap_event_batch *batch) {
  const size_t most_bytes = lap_input_most_value_bytes(work->input);
  for (size_t slack = work->slack_bytes; goes_on(reached) && reached.stop_offset < limit_offset;
       slack = slack * 4 + 1) {
    const uint64_t offset = reached.stop_offset;
    const size_t wanted = (size_t)(limit_offset - offset),
                 size = LAP_MIN(wanted + slack, most_bytes);
    lap_block block;
    lap_input_fetch(work->input, offset + size);
    if (!load_block(work, work->workers, offset, wanted, size, batch, &block))
      return (outcome){.end = LAP_BLOCK_NO_MEMORY};
    reached = parse_from(work, &block, offset, block.text);
    if (reached.end != LAP_BLOCK_NEEDS_MORE) break;
    if (block.is_last)
      return (outcome){LAP_BLOCK_DAMAGED, offset, offset + (uint64_t)(block.end - block.text),
                       "the text ends inside an event"};
    if (size == most_bytes && reached.stop_offset == offset) {
      lap_input_note_long_value(work->input);
      return (outcome){LAP_BLOCK_DAMAGED, offset, offset, LAP_VALUE_TOO_LONG};
    }
    reached.end = LAP_BLOCK_AT_EVENT;
    slack = LAP_MIN(slack, most_bytes);
  }
  return reached;
}

static outcome join_round(const reading *work) {
  outcome reached = {.end = LAP_BLOCK_AT_EVENT, .stop_offset = work->round_offset};
  for (uint32_t i = 0; i < work->block_count; i++) {
    block_work *each = &work->parsing[i];
    if (each->guess_offset != NOWHERE)
      reached = parse_known(work, reached, each->guess_offset, &each->before);
    if (goes_on(reached) && reached.stop_offset == each->guess_offset) {
      reached = each->guess_outcome;
      if (reached.end == LAP_BLOCK_NEEDS_MORE) reached.end = LAP_BLOCK_AT_EVENT;
    } else {
      clear_batch(&each->guessed);
    }
    // The event that a block begins with is left to the next block's `before`.
    if (each->guess_offset == NOWHERE || reached.stop_offset != each->guess_outcome.stop_offset ||
        each->guess_outcome.end == LAP_BLOCK_NEEDS_MORE)
      reached = parse_known(work, reached, work->round_offset + (i + 1) * work->block_bytes,
                            &each->after);
  }
  return reached;
}

static outcome read_rounds(reading *work, const lap_workers *workers) {
  lap_builder *builder = work->importer->builder;
  const uint64_t round_bytes = work->block_count * work->block_bytes;
  uint64_t charged_bytes = 0;
  for (;;) {
    for (uint32_t i = 0; i < work->block_count; i++) work->parsing[i].guess_offset = NOWHERE;
    lap_input_fetch(work->input, work->round_offset + round_bytes + work->slack_bytes);
    lap_input_plan_ahead(work->input, work->round_offset + 2 * (round_bytes + work->slack_bytes));
    lap_run_tasks(workers, run_task, work, SIDE_TASKS + work->block_count);
    lap_input_publish(work->input);
    const outcome reached = join_round(work);
    block_work *parsed = work->parsing;
    work->parsing = work->importing;
    work->importing = parsed;

    uint64_t table_bytes = 0;
    for (uint32_t i = 0; i < lap_worker_count(workers); i++)
      table_bytes += work->workers[i].pairs.size_bytes;
    if (!lap_builder_charge(builder, table_bytes - charged_bytes))
      return (outcome){.end = LAP_BLOCK_NO_MEMORY};
    charged_bytes = table_bytes;
    if (!goes_on(reached)) {
      import_round(work);
      return reached;
    }
    work->round_offset = reached.stop_offset;
    if (!lap_input_release(work->input, work->round_offset))
      return (outcome){.end = LAP_BLOCK_NO_MEMORY};
  }
}

bool lap_read_events(lap_importer *importer, lap_cursor *cursor, const lap_trace_options *options) {
  const uint32_t worker_count = lap_worker_count(options->workers);
  if (lap_cursor_peek(cursor) < 0) return false;
  reading work = {.importer = importer,
                  .input = cursor->input,
                  .parse = choose_parser(options),
                  .block_bytes = lap_block_bytes(options),
                  .block_count = LAP_MIN(worker_count * BLOCKS_PER_WORKER, MOST_BLOCKS),
                  .round_offset = lap_cursor_offset(cursor),
                  .workers = calloc(worker_count, sizeof(worker_state))};
  work.slack_bytes = work.block_bytes / 32 + 256;
  block_work *blocks = calloc(2 * (size_t)work.block_count, sizeof *blocks);
  outcome reached = {.end = LAP_BLOCK_NO_MEMORY};
  if (blocks && work.workers) {
    work.parsing = blocks;
    work.importing = blocks + work.block_count;
    reached = read_rounds(&work, options->workers);
  }
  for (uint32_t i = 0; blocks && i < 2 * work.block_count; i++) {
    lap_event_batch *batches[] = {&blocks[i].before, &blocks[i].guessed, &blocks[i].after};
    for (size_t b = 0; b < LAP_COUNT_OF(batches); b++) {
      free(batches[b]->events.items);
      lap_text_free(&batches[b]->arguments);
    }
  }
  for (uint32_t i = 0; work.workers && i < worker_count; i++) {
    lap_text_free(&work.workers[i].text);
    lap_pair_table_free(&work.workers[i].pairs);
  }
  free(blocks);
  free(work.workers);

  if (reached.end == LAP_BLOCK_NO_MEMORY) cursor->stop = LAP_STOP_ABORTED;
  if (reached.end == LAP_BLOCK_DAMAGED)
    lap_cursor_fail(cursor, reached.fault_offset, reached.cause);
  if (cursor->stop) return false;
  lap_cursor_seek(cursor, reached.stop_offset);
  const bool is_closed = lap_cursor_peek(cursor) == ']';
  cursor->at += is_closed;
  return is_closed;
}
