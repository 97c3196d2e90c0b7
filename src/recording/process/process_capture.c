#include "recording/process/process_capture.h"

enum { WRITE_BYTES = 1 << 20 };

void lap_process_capture_free(lap_process_capture *process) {
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT; kind++)
    lap_inbox_close(&process->inboxes[kind]);
  lap_game_reader_free(&process->game);
  lap_text_free(&process->program);
  lap_receiver_free(&process->receiver);
}

static void start_file(lap_process_capture *process, int64_t budget_ns) {
  lap_capture_writer *writer = process->open_writer(process);
  if (!writer) return;
  lap_text texts[4] = {0};
  lap_adapter_facts adapter;
  const bool has_device = lap_receiver_first_adapter(&process->receiver, &adapter, texts);
  lap_capture_writer_run(writer, (lap_run_facts){.budget_ns = budget_ns,
                                                 .adapter = has_device ? &adapter : NULL,
                                                 .pid = process->pid,
                                                 .facts = process->game.run_facts,
                                                 .fact_names = &process->game.strings});
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) lap_text_free(&texts[i]);
  lap_receiver_attach(&process->receiver, writer);
}

// A segment that only the probe has seen has no definitions.
static void write_segment_row(lap_process_capture *process, uint32_t id) {
  lap_game_reader *game = &process->game;
  const bool is_defined = id == game->segment.id;
  lap_row_process_segment(&process->receiver.writer->rows,
                          is_defined ? &game->segment : &(lap_segment){.id = id}, &game->strings);
  game->has_segment_changed &= !is_defined;
}

// The row written before the segment's first frame lacks what was defined since.
static void complete_segment(lap_process_capture *process) {
  lap_game_reader *game = &process->game;
  if (!process->receiver.writer || game->segment.id != process->receiver.segment) return;
  if (game->has_segment_changed) write_segment_row(process, game->segment.id);
  lap_game_write_losses(game, &process->receiver.writer->rows);
  game->lost_records = 0;
}

static void write_frame(lap_process_capture *process, lap_frame *frame) {
  lap_receiver *receiver = &process->receiver;
  if (!receiver->writer) start_file(process, frame->budget_ns);
  lap_capture_writer *writer = receiver->writer;
  if (!writer || !lap_capture_writer_takes_frames(writer)) return;
  if (frame->segment != receiver->segment) {
    lap_spikes_flush(&writer->spikes, &writer->rows, false);
    if (receiver->segment) lap_receiver_end_segment(receiver);
    write_segment_row(process, frame->segment);
    writer->segment_count++;
    lap_receiver_begin_segment(receiver, frame->segment);
  }
  frame->clock_offset_ns = receiver->clock_offset_ns;
  lap_capture_writer_frame(writer, frame);
  if (writer->rows.size > WRITE_BYTES) lap_capture_writer_flush(writer);
}

// Writes the SDK's frames from before the probe's frame `gpu_frame`, which counts as in
// lap_game_frame. True if the SDK's reader then holds its half of that frame.
static bool read_sdk(lap_process_capture *process, uint32_t gpu_frame) {
  lap_inbox *inbox = &process->inboxes[LAP_RING_SDK];
  lap_game_reader *game = &process->game;
  for (;;) {
    if (process->holds_frame) {
      if (game->gpu_frame > gpu_frame) return false;
      process->holds_frame = false;
      process->numbers_frames |= game->frame.engine_frame != 0;
      if (game->gpu_frame && game->gpu_frame == gpu_frame) return true;
      write_frame(process, &game->frame);
    }
    lap_str bytes = lap_inbox_unread(inbox);
    const lap_game_event event = lap_game_read(game, &bytes);
    lap_inbox_keep(inbox, bytes);
    inbox->is_damaged |= event == LAP_GAME_READ_DAMAGE;
    if (event == LAP_GAME_READ_ALL || event == LAP_GAME_READ_DAMAGE) return false;
    if (event == LAP_GAME_READ_CLOSE) complete_segment(process);
    process->holds_frame = event == LAP_GAME_READ_FRAME;
  }
}

// The result borrows the arrays of both halves.
static lap_frame join_halves(const lap_frame *of_probe, const lap_frame *of_sdk) {
  lap_frame joined = *of_probe;
  joined.start_ns = of_sdk->start_ns;
  joined.end_ns = of_sdk->end_ns;
  joined.budget_ns = of_sdk->budget_ns;
  joined.cpu_names = of_sdk->cpu_names;
  joined.has_scopes = true;
  joined.cpu_parts = of_sdk->cpu_parts;
  joined.spans = of_sdk->spans;
  joined.markers = of_sdk->markers;
  joined.counters = of_sdk->counters;
  joined.observations = of_sdk->observations;
  return joined;
}

static void take_probe_frame(lap_process_capture *process, lap_frame *frame) {
  frame->segment = process->probe_segment;
  frame->start_ns = frame->start_ns / LAP_US_NS * LAP_US_NS;
  frame->end_ns = frame->end_ns / LAP_US_NS * LAP_US_NS;
  frame->budget_ns = process->budget_ns ? process->budget_ns : LAP_DEFAULT_BUDGET_NS;
  const bool has_other_half = read_sdk(process, frame->index + 1);
  lap_frame whole = has_other_half ? join_halves(frame, &process->game.frame) : *frame;
  if (has_other_half && process->numbers_frames)
    whole.engine_frame = process->game.frame.engine_frame;
  write_frame(process, &whole);
}

static bool take_probe_message(lap_process_capture *process, lap_str text) {
  lap_json_value message;
  lap_json_fault fault;
  if (!lap_json_parse(text, &message, &fault)) return false;
  lap_receiver_take_message(&process->receiver, message);
  if (lap_json_is(lap_json_get(message, "type"), "segment"))
    process->probe_segment = (uint32_t)lap_json_scaled(lap_json_get(message, "id"), 0, 0);
  if (!lap_json_is(lap_json_get(message, "type"), "notice")) return true;
  lap_text code = {0}, sentence = {0};
  lap_json_copy_str(lap_json_get(message, "code"), &code);
  lap_json_copy_str(lap_json_get(message, "text"), &sentence);
  process->tell(process, lap_text_c_string(&code), lap_text_c_string(&sentence));
  lap_text_free(&code);
  lap_text_free(&sentence);
  return true;
}

// Only one of the two GPU probes of a process sends frames. The other may send a notice.
static void read_probe(lap_process_capture *process, lap_inbox *inbox) {
  lap_str bytes = lap_inbox_unread(inbox);
  for (lap_spooled record; !inbox->is_damaged && lap_spooled_next(&bytes, &record);) {
    for (lap_frame *frame; record.kind == LAP_PROBE_CHUNK &&
                           (frame = lap_receiver_next_frame(&process->receiver, &record.payload));)
      take_probe_frame(process, frame);
    inbox->is_damaged =
        record.kind == LAP_PROBE_CHUNK
            ? process->receiver.is_damaged
            : record.kind != LAP_PROBE_MESSAGE || !take_probe_message(process, record.payload);
  }
  lap_inbox_keep(inbox, bytes);
}

size_t lap_process_capture_pump(lap_process_capture *process) {
  // In this order, each frame of the probe finds its other half, which was sent before it.
  lap_inbox *webgpu = &process->inboxes[LAP_RING_WEBGPU],
            *vulkan = &process->inboxes[LAP_RING_VULKAN];
  size_t size = lap_inbox_fill(webgpu) + lap_inbox_fill(vulkan);
  size += lap_inbox_fill(&process->inboxes[LAP_RING_SDK]);
  read_probe(process, webgpu);
  read_probe(process, vulkan);
  read_sdk(process, webgpu->is_damaged || vulkan->is_damaged ? UINT32_MAX : 0);
  if (!process->receiver.writer) return size;
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT && !process->told_of_damage; kind++) {
    if (!process->inboxes[kind].is_damaged) continue;
    process->told_of_damage = true;
    lap_capture_writer_notice(process->receiver.writer, 0, "damaged_stream",
                              "The program's records were damaged, as by a stray write to memory. "
                              "Later frames are missing.");
  }
  lap_capture_writer_flush(process->receiver.writer);
  return size;
}

bool lap_process_has_gone(const lap_process_capture *process) {
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT; kind++)
    if (!lap_inbox_is_abandoned(&process->inboxes[kind])) return false;
  return true;
}

bool lap_process_exited_normally(const lap_process_capture *process) {
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT; kind++)
    if (process->inboxes[kind].ring && !process->inboxes[kind].ring->has_ended) return false;
  return true;
}

bool lap_process_capture_finish(lap_process_capture *process, const lap_process_end *end) {
  lap_process_capture_pump(process);
  // After a crash, the last frames have only the SDK's half.
  read_sdk(process, UINT32_MAX);
  lap_capture_writer *writer = process->receiver.writer;
  if (!writer) return true;
  lap_receiver_end_segment(&process->receiver);
  complete_segment(process);
  if (strcmp(end->reason, "crashed") == 0 && end->signal)
    lap_capture_writer_notice(
        writer, 0, "crashed",
        "The program was ended by signal %d (%s). Frames that were still in flight are missing.",
        end->signal, strsignal(end->signal));
  else if (strcmp(end->reason, "crashed") == 0)
    lap_capture_writer_notice(
        writer, 0, "crashed",
        "Process %d ended without a normal exit. Frames that were still in flight are missing.",
        process->pid);
  return lap_capture_writer_finish_process(writer, end->reason, end->exit_status, end->signal);
}
