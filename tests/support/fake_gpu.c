#include "support/fake_gpu.h"

#include "capture/write/rows.h"

fake_gpu *fake_create(lap_detail detail, double period_ns) {
  fake_gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) abort();
  gpu->recorder = lap_recorder_create();
  gpu->now_ns = LAP_SECOND_NS;
  gpu->ticks = 7000000000;
  lap_recorder_set_detail(gpu->recorder, detail);
  lap_recorder_start(gpu->recorder);
  assert_int_equal(lap_device_add(gpu->recorder, period_ns > 0, period_ns), 1);
  return gpu;
}

void fake_destroy(fake_gpu *gpu) {
  lap_recorder_destroy(gpu->recorder);
  lap_packer_free(&gpu->packer);
  lap_unpacker_free(&gpu->unpacker);
  lap_text_free(&gpu->rows);
  lap_text_free(&gpu->rename_rows);
  lap_text_free(&gpu->draws_row);
  LAP_RELEASE(gpu->row_starts);
  free(gpu);
}

lap_string_id fake_name(fake_gpu *gpu, const char *text) {
  return text ? lap_recorder_name(gpu->recorder, lap_str_of(text)) : 0;
}

static void resolve(fake_gpu *gpu, fake_set *set, const lap_action *action) {
  assert_true(set->is_valid && !set->read_bytes);
  assert_int_equal(action->bytes % 256, 0);
  assert_true(action->bytes + action->query_count * 8 <= LAP_SET_BUFFER_BYTES);
  assert_true(action->first_query + action->query_count <= LAP_SET_QUERIES);
  for (uint32_t i = 0; i < action->query_count; i++) {
    const uint32_t query = action->first_query + i;
    assert_true(action->source == FAKE_OWN_QUERIES ||
                (action->source == 0 && set->is_written[query]));
    set->buffer[action->bytes / 8 + i] =
        action->source ? gpu->own_queries[query] : set->queries[query];
    if (!action->source) set->is_written[query] = false;
  }
  gpu->resolved_queries += action->query_count;
}

static void run_action(fake_gpu *gpu, const lap_action *action) {
  assert_in_range(action->set, 0, FAKE_MOST_SETS - 1);
  fake_set *set = &gpu->sets[action->set];
  switch (action->kind) {
  case LAP_ACTION_CREATE_SET:
    assert_false(set->exists);
    memset(set, 0, sizeof *set);
    set->exists = true;
    set->is_valid = !gpu->refuses_sets;
    gpu->creations++;
    gpu->set_count++;
    gpu->most_sets = LAP_MAX(gpu->most_sets, gpu->set_count);
    lap_set_created(gpu->recorder, action->set, set->is_valid);
    break;
  case LAP_ACTION_DESTROY_SET:
  case LAP_ACTION_FORGET_SET:
    assert_true(set->exists && (action->kind == LAP_ACTION_FORGET_SET || set->references == 0));
    set->exists = set->is_valid = false;
    gpu->set_count--;
    break;
  case LAP_ACTION_RESOLVE: resolve(gpu, set, action); break;
  case LAP_ACTION_READ:
    assert_true(set->is_valid && !set->read_bytes && action->bytes);
    set->read_bytes = action->bytes;
    break;
  default: assert_int_equal(action->kind, LAP_ACTION_SUBMIT);
  }
}

static void take_frames(fake_gpu *gpu) {
  for (const lap_frame *frame; (frame = lap_recorder_next_frame(gpu->recorder));)
    if (!gpu->measure ||
        !lap_measure_take(gpu->measure, frame, lap_recorder_strings(gpu->recorder)))
      assert_true(lap_pack_frame(&gpu->packer, frame, lap_recorder_strings(gpu->recorder)));
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(gpu->recorder));)
    assert_true(lap_pack_clock(&gpu->packer, clock));
  lap_str chunk = lap_text_view(&gpu->packer.chunk);
  for (lap_packed_record record; (record = lap_unpack(&gpu->unpacker, &chunk)) != LAP_PACKED_END;) {
    assert_int_not_equal(record, LAP_PACKED_DAMAGED);
    if (record != LAP_PACKED_FRAME) continue;
    LAP_EACH (const lap_rename, rename, gpu->unpacker.frame.renames)
      lap_row_rename(&gpu->rename_rows, 1, lap_strings_get(&gpu->unpacker.strings, rename->name),
                     lap_strings_get(&gpu->unpacker.strings, rename->former));
    if (gpu->keeps_only_last_row) lap_text_truncate(&gpu->rows, gpu->row_starts.count = 0);
    assert_true(LAP_APPEND(gpu->row_starts, gpu->rows.size));
    gpu->unpacker.frame.segment = 1;
    gpu->unpacker.frame.budget_ns = LAP_DEFAULT_BUDGET_NS;
    lap_row_frame(&gpu->rows, &gpu->unpacker.frame);
    if (lap_draw_list_is_empty(&gpu->unpacker.frame.draws)) continue;
    lap_text_clear(&gpu->draws_row);
    lap_row_draws(&gpu->draws_row, &gpu->unpacker.frame);
  }
  lap_text_clear(&gpu->packer.chunk);
}

void fake_service(fake_gpu *gpu) {
  for (lap_set_id id = 0; id < FAKE_MOST_SETS && !gpu->holds_readbacks; id++) {
    if (!gpu->sets[id].read_bytes) continue;
    gpu->sets[id].read_bytes = 0;
    lap_readback_done(gpu->recorder, id, gpu->fails_readbacks ? NULL : gpu->sets[id].buffer,
                      gpu->now_ns);
  }
  lap_recorder_poll(gpu->recorder, gpu->now_ns);
  for (lap_action action; lap_recorder_next_action(gpu->recorder, &action);)
    run_action(gpu, &action);
  take_frames(gpu);
}

void fake_wait(fake_gpu *gpu, int64_t duration_ns) {
  for (; duration_ns > 0; duration_ns -= FAKE_POLL_NS) {
    gpu->now_ns += LAP_MIN(duration_ns, FAKE_POLL_NS);
    fake_service(gpu);
  }
}

void fake_end_callback(fake_gpu *gpu) {
  if (gpu->in_callback) lap_callback_end(gpu->recorder, gpu->now_ns += LAP_MS_NS);
  gpu->in_callback = false;
}

void fake_next_frame(fake_gpu *gpu) {
  fake_end_callback(gpu);
  fake_wait(gpu, FAKE_FRAME_NS - LAP_MS_NS);
  lap_callback_begin(gpu->recorder, gpu->now_ns, gpu->now_ns, (double)gpu->now_ns,
                     fake_name(gpu, "draw"));
  gpu->in_callback = true;
}

void fake_submit_copy(fake_gpu *gpu) {
  fake_encoder encoder = fake_begin(gpu, 1);
  lap_encoder_copies(gpu->recorder, encoder.id);
  fake_submit(gpu, &encoder);
}

void fake_finish(fake_gpu *gpu) {
  fake_next_frame(gpu);
  fake_submit_copy(gpu);
  fake_end_callback(gpu);
  lap_recorder_stop(gpu->recorder, gpu->now_ns);
  for (int polls = 0; lap_recorder_is_busy(gpu->recorder); polls++) {
    assert_in_range(polls, 0, 1000);
    fake_wait(gpu, FAKE_POLL_NS);
  }
  assert_int_equal(gpu->set_count, 0);
}

fake_encoder fake_begin(fake_gpu *gpu, lap_device_id device) {
  return (fake_encoder){.id = lap_encoder_begin(gpu->recorder, device), .device = device};
}

void fake_write_slot(fake_gpu *gpu, fake_encoder *encoder, lap_slot slot, uint64_t begin,
                     uint64_t end) {
  assert_true(LAP_APPEND(encoder->writes, (fake_write){slot, begin, end}));
  if (slot == LAP_NO_SLOT) return;
  assert_true(gpu->sets[slot / LAP_SET_SLOTS].is_valid);
  gpu->sets[slot / LAP_SET_SLOTS].references++;
}

void fake_open_pass(fake_gpu *gpu, fake_encoder *encoder, lap_command_kind kind, const char *label,
                    uint64_t ticks) {
  fake_write_slot(gpu, encoder,
                  lap_pass_begin(gpu->recorder, encoder->id, kind, fake_name(gpu, label)),
                  gpu->ticks, gpu->ticks + ticks);
  gpu->ticks += ticks;
}

void fake_pass(fake_gpu *gpu, fake_encoder *encoder, const char *label, uint64_t ticks) {
  fake_open_pass(gpu, encoder, LAP_COMMAND_RENDER, label, ticks);
  lap_pass_end(gpu->recorder, encoder->id);
}

void fake_dispatch(fake_gpu *gpu, fake_encoder *encoder, const char *pipeline, uint64_t ticks) {
  lap_pass_pipeline(gpu->recorder, encoder->id, fake_name(gpu, pipeline));
  const lap_slot slot = lap_pass_dispatch(gpu->recorder, encoder->id);
  if (slot != LAP_NO_SLOT) fake_write_slot(gpu, encoder, slot, gpu->ticks, 0);
  encoder->writes.items[encoder->writes.count - 1].end = gpu->ticks += ticks;
}

void fake_submit(fake_gpu *gpu, fake_encoder *encoder) {
  LAP_EACH (const fake_write, write, encoder->writes) {
    if (write->slot == LAP_NO_SLOT) continue;
    fake_set *set = &gpu->sets[write->slot / LAP_SET_SLOTS];
    const int query = 2 * (write->slot % LAP_SET_SLOTS);
    set->queries[query] = write->begin;
    set->queries[query + 1] = write->end;
    set->is_written[query] = set->is_written[query + 1] = true;
  }
  lap_submit_begin(gpu->recorder, encoder->device, gpu->now_ns);
  lap_submit_encoder(gpu->recorder, encoder->id);
  fake_drop(gpu, encoder);
  if (lap_submit_end(gpu->recorder)) fake_service(gpu);
}

void fake_drop(fake_gpu *gpu, fake_encoder *encoder) {
  LAP_EACH (const fake_write, write, encoder->writes) {
    if (write->slot != LAP_NO_SLOT && gpu->sets[write->slot / LAP_SET_SLOTS].references)
      gpu->sets[write->slot / LAP_SET_SLOTS].references--;
  }
  LAP_RELEASE(encoder->writes);
}

void fake_submit_pass(fake_gpu *gpu, const char *label, uint64_t ticks) {
  fake_encoder encoder = fake_begin(gpu, 1);
  fake_pass(gpu, &encoder, label, ticks);
  fake_submit(gpu, &encoder);
}

lap_json_value fake_row(const fake_gpu *gpu, uint32_t index) {
  assert_true(index < gpu->row_starts.count);
  const char *row = gpu->rows.data + gpu->row_starts.items[index];
  const size_t end =
      index + 1 < gpu->row_starts.count ? gpu->row_starts.items[index + 1] : gpu->rows.size;
  return parse_json((lap_str){row, end - gpu->row_starts.items[index]});
}

uint32_t fake_count_rows(const fake_gpu *gpu, const char *path, const char *expected) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < gpu->row_starts.count; i++)
    count += lap_str_is(json_at(fake_row(gpu, i), path).source, expected);
  return count;
}
