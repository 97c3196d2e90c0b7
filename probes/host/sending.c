// What goes to the command: finished frames, and all that belongs with them.
#include "host/host.h"
#include "probe/recorder/graph.h"

#include <stdio.h>

#define SYNC_INTERVAL_NS LAP_SECOND_NS

bool lap_probe_is_wanted(void) {
  static atomic_bool is_wanted;
  if (is_wanted) return true;
  lap_error error = {0};
  lap_probe_lock();
  is_wanted = lap_probe.sender.settings || lap_sender_find(&lap_probe.sender, &error);
  lap_probe_unlock();
  return is_wanted;
}

void lap_probe_flush(void) {
  lap_error error = {0};
  if ((lap_probe.sender.ring || lap_sender_connect(&lap_probe.sender, lap_api_ring_kind, &error)) &&
      lap_sender_flush(&lap_probe.sender, &lap_probe.records))
    return;
  if (lap_error_is_set(&error)) fprintf(stderr, "gpulap: %s\n", error.message);
  lap_probe.has_left = true;
  lap_spool_free(&lap_probe.records);
}

void lap_probe_send(lap_probe_record_kind kind, lap_str payload) {
  if (lap_probe.has_left || !payload.size) return;
  const bool is_added =
      lap_spool_add(&lap_probe.records, (uint8_t)kind, payload.data, payload.size);
  lap_probe_flush();
  // Packed frames build on each other, so none can follow a lost one.
  lap_probe.has_left |= !is_added && kind == LAP_PROBE_CHUNK;
}

lap_json_writer lap_probe_open_message(lap_text *text, const char *type) {
  lap_json_writer json = {.out = text};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "type", type);
  return json;
}

void lap_probe_send_message(lap_json_writer *json) {
  lap_json_close_object(json);
  if (!json->out->failed) lap_probe_send(LAP_PROBE_MESSAGE, lap_text_view(json->out));
  lap_text_free(json->out);
}

void lap_probe_notice(const char *code, const char *text) {
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "notice");
  lap_json_put_string(&json, "code", code);
  lap_json_put_string(&json, "text", text);
  lap_probe_send_message(&json);
}

void lap_probe_notice_still_paced(void) {
  lap_probe_notice(
      "still_paced",
      "The surface has no unpaced present mode, so the display paces the measured frames.");
}

void lap_probe_send_device(lap_device_id id, const lap_device_facts *facts) {
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "device");
  lap_json_put_int(&json, "id", id);
  lap_json_put_str(&json, "label", facts->label);
  lap_json_open_object(&json, "adapter");
  lap_json_put_str(&json, "vendor", facts->vendor);
  lap_json_put_str(&json, "architecture", facts->architecture);
  lap_json_put_str(&json, "device", facts->driver);
  lap_json_put_str(&json, "description", facts->gpu_name);
  lap_json_put_bool(&json, "fallback", facts->is_software);
  lap_json_put_bool(&json, "timestamp_query", facts->has_timestamps);
  lap_json_close_object(&json);
  lap_probe_send_message(&json);
}

void lap_probe_send_surface(uint32_t width, uint32_t height) {
  if ((uint64_t)width * height <= lap_probe.most_surface_pixels) return;
  lap_probe.most_surface_pixels = (uint64_t)width * height;
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "surface");
  lap_json_put_int(&json, "width", width);
  lap_json_put_int(&json, "height", height);
  lap_probe_send_message(&json);
}

static void send_chunk(void) {
  lap_probe_send(LAP_PROBE_CHUNK, lap_text_view(&lap_probe.packer.chunk));
  lap_text_clear(&lap_probe.packer.chunk);
}

static void send_segment(uint32_t segment) {
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "segment");
  lap_json_put_int(&json, "id", lap_probe.sent_segment = segment);
  lap_probe_send_message(&json);
}

static void send_frame(lap_frame frame) {
  uint32_t at = lap_probe.segment_starts.count - 1;
  while (at && lap_probe.segment_starts.items[at].first_frame > frame.index) at--;
  const lap_segment_start *start = &lap_probe.segment_starts.items[at];
  // A burst that was under way when the segment opened is not whole.
  frame.partial |= frame.index == start->first_frame && (at || start->segment > 1);
  const lap_frame *timed = lap_timeline_take_frame(&lap_probe.timeline, lap_probe.recorder, &frame);
  const lap_strings *strings = lap_recorder_strings(lap_probe.recorder);
  if (lap_probe.measure.phase != LAP_PHASE_OFF)
    lap_measure_take(&lap_probe.measure, timed, strings);
  if (start->segment != lap_probe.sent_segment) send_segment(start->segment);
  lap_pack_frame(&lap_probe.packer, timed, strings);
  send_chunk();
}

static void send_graph(lap_str answer) {
  if (!answer.size) return;
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "graph");
  lap_json_put_raw(&json, "answer", answer);
  lap_probe_send_message(&json);
}

static void send_measurement(int64_t now_ns, bool is_last) {
  lap_measure *measure = &lap_probe.measure;
  const bool is_finished = measure->phase == LAP_PHASE_DRAINING &&
                           lap_measure_step(measure, true, (double)now_ns) == LAP_MEASURE_FINISHED;
  if (!is_finished && !(is_last && measure->phase >= LAP_PHASE_MEASURING &&
                        measure->run_count > measure->first_measured_run))
    return;
  lap_json_writer json = lap_probe_open_message(&(lap_text){0}, "measured");
  lap_json_open_object(&json, "answer");
  lap_json_put_key(&json, LAP_STR("measurement"));
  lap_measure_json(measure, json.out);
  lap_json_close_object(&json);
  lap_probe_send_message(&json);
  lap_measure_end(measure, (double)now_ns);
}

void lap_probe_send_finished(int64_t now_ns, bool is_last) {
  lap_recorder *recorder = lap_probe.recorder;
  for (const lap_frame *frame; (frame = lap_recorder_next_frame(recorder));) send_frame(*frame);
  for (const lap_clock_facts *clock; (clock = lap_recorder_next_clock(recorder));)
    lap_pack_clock(&lap_probe.packer, clock);
  if (is_last || !lap_probe.segment || now_ns - lap_probe.synced_ns >= SYNC_INTERVAL_NS) {
    for (lap_clock_sync sync; lap_timeline_next_sync(&lap_probe.timeline, recorder, &sync);
         lap_probe.synced_ns = now_ns)
      lap_pack_clock_sync(&lap_probe.packer, &sync);
  }
  send_chunk();
  send_graph(lap_graph_take(recorder));
  send_measurement(now_ns, is_last);
  if (!lap_probe.has_left) lap_probe_flush();
}

void lap_probe_leave(void) {
  if (!lap_probe.has_left && lap_probe.sender.ring)
    lap_sender_finish(&lap_probe.sender, &lap_probe.records);
  lap_probe.has_left = true;
}
