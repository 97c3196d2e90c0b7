// Turns the packed blocks of a panel's run into a capture. Each function outputs rows.
// web/api/capture_writer.ts is the other side.
#include "capture/packed/packed.h"
#include "capture/spikes/filter.h"
#include "wasm/bridge.h"

enum { SEGMENT = 1 };
// Blocks beyond the first figure are folded: into totals, and the frames that were over budget.
// Beyond the second, those go into the totals too, whose rows then come ever more rarely.
enum {
  MOST_PACKED_BYTES = 2 << 20,
  MOST_FOLDED_BYTES = 4 << 20,
  FOLDED_BYTES_A_DOUBLING = 1 << 17
};

static lap_spike_filter folder;
static size_t folded_bytes;
static uint64_t whole_count; // of the frames that this save has written in full

static void write_block(lap_text *out, lap_str block, bool folds) {
  lap_unpacker unpacker = {0};
  lap_frame *frame = &unpacker.frame;
  for (lap_packed_record record; (record = lap_unpack(&unpacker, &block)) != LAP_PACKED_END;) {
    if (record == LAP_PACKED_DAMAGED) {
      lap_row_notice(out, SEGMENT, "out_of_memory",
                     "The page ran out of memory, so frames are missing.");
      break;
    }
    if (record == LAP_PACKED_CLOCK) lap_row_clock(out, SEGMENT, &unpacker.clock);
    if (record == LAP_PACKED_CLOCK_SYNC && folds)
      lap_spikes_add_clock_sync(&folder, out, SEGMENT, &unpacker.sync, 0);
    if (record == LAP_PACKED_CLOCK_SYNC && !folds)
      lap_row_clock_sync(out, SEGMENT, &unpacker.sync, 0);
    if (record != LAP_PACKED_FRAME) continue;
    LAP_EACH (const lap_rename, rename, frame->renames)
      lap_row_rename(out, SEGMENT, lap_strings_get(&unpacker.strings, rename->name),
                     lap_strings_get(&unpacker.strings, rename->former));
    frame->segment = SEGMENT;
    frame->budget_ns = LAP_DEFAULT_BUDGET_NS;
    if (folds)
      lap_spikes_add_frame(&folder, out, frame);
    else
      lap_row_frame(out, frame);
    lap_row_memory(out, frame);
    lap_row_draws(out, frame);
    whole_count += !folds;
  }
  lap_unpacker_free(&unpacker);
}

LAP_EXPORT(bool, mustFold)(uint32_t packed_bytes) {
  return packed_bytes > MOST_PACKED_BYTES;
}

// The input is the oldest block. The host keeps the rows in its place.
LAP_EXPORT(void, fold)(uint32_t size_bytes) {
  lap_text *out = lap_js_output();
  folder.keeps_none = folded_bytes > MOST_FOLDED_BYTES;
  if (folder.keeps_none)
    folder.gap_doublings =
        LAP_MIN((folded_bytes - MOST_FOLDED_BYTES) / FOLDED_BYTES_A_DOUBLING, 20);
  write_block(out, lap_js_input_bytes(size_bytes), true);
  folded_bytes += out->size;
}

// A save calls the rest in order. The host keeps these rows too.
LAP_EXPORT(void, finishFolding)(void) {
  lap_spikes_flush(&folder, lap_js_output(), false);
}

static const char *text_at(lap_json_value facts, const char *key, lap_text *text) {
  lap_json_copy_str(lap_json_get(facts, key), text);
  return text->data;
}

// The input is the JSON of a RunFacts.
LAP_EXPORT(void, writeHead)(uint32_t unit_count, lap_detail detail) {
  const lap_json_value facts = {LAP_JSON_OBJECT, lap_js_input_text(unit_count)};
  lap_text *out = lap_js_output(), texts[9] = {0};
  const char *url = text_at(facts, "url", &texts[0]);
  lap_json_iterator devices = lap_json_items(lap_json_get(facts, "devices"));
  lap_json_value device = {0};
  bool has_device = lap_json_next_item(&devices, &device);
  lap_adapter_facts adapter = lap_adapter_from_json(lap_json_get(device, "adapter"), &texts[1]);
  lap_row_run_on(out,
                 &(lap_run_facts){.target = url,
                                  .budget_ns = LAP_DEFAULT_BUDGET_NS,
                                  .adapter = &adapter,
                                  .detail = detail,
                                  .user_agent = text_at(facts, "user_agent", &texts[5])},
                 &(lap_machine_facts){.started_utc = text_at(facts, "started_utc", &texts[6])});
  lap_row_script_segment(out, SEGMENT, text_at(facts, "context", &texts[7]), url);
  for (; has_device; has_device = lap_json_next_item(&devices, &device)) {
    adapter = lap_adapter_from_json(lap_json_get(device, "adapter"), &texts[1]);
    lap_row_device(out, SEGMENT, (uint32_t)lap_json_scaled(lap_json_get(device, "id"), 0, 0),
                   text_at(device, "label", &texts[8]), &adapter);
    if (lap_json_is_true(lap_json_get(device, "lost")))
      lap_row_notice(out, SEGMENT, "device_lost", "A GPU device was lost.");
    if (!adapter.timestamp_query)
      lap_row_notice(out, SEGMENT, "no_timestamp_query", LAP_NO_TIMESTAMPS_TEXT);
  }
  if (lap_json_get(facts, "graph").type)
    lap_row_frame_capture(out, SEGMENT, lap_json_get(facts, "graph").source);
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) lap_text_free(&texts[i]);
  whole_count = 0;
}

// The input is a block. False if memory runs out.
LAP_EXPORT(bool, writeBlock)(uint32_t size_bytes) {
  lap_text *out = lap_js_output();
  write_block(out, lap_js_input_bytes(size_bytes), false);
  return !out->failed;
}

// False if the run has no frames.
LAP_EXPORT(bool, writeEnd)(void) {
  lap_row_capture_end(
      lap_js_output(),
      &(lap_end_facts){.frame_rows = folder.kept_count + whole_count, .reason = "saved"});
  return whole_count;
}
