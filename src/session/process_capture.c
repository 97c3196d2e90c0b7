#include "session/process_capture.h"

enum { WRITE_BYTES = 1 << 20 };

void lap_process_capture_free(lap_process_capture *process) {
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT; kind++)
    lap_inbox_close(&process->inboxes[kind]);
  lap_game_reader_free(&process->game);
  lap_text_free(&process->program);
  lap_unpacker_free(&process->unpacker);
  LAP_EACH (lap_text, device, process->devices) lap_text_free(device);
  LAP_RELEASE(process->devices);
  lap_text_free(&process->early_rows);
  lap_program_errors_free(&process->early_errors);
  lap_text_free(&process->graph);
  lap_text_free(&process->measurement);
}

static void start_file(lap_process_capture *process, int64_t budget_ns) {
  lap_capture_writer *writer = process->writer = process->open_writer(process);
  if (!writer) return;
  lap_adapter_facts adapter;
  const bool has_device = lap_process_first_adapter(process, &adapter);
  lap_row_game_run(&writer->rows,
                   &(lap_process_facts){.target = writer->options.target,
                                        .pid = process->pid,
                                        .started_wall_ns = writer->started_wall_ns,
                                        .budget_ns = budget_ns,
                                        .adapter = has_device ? &adapter : NULL,
                                        .detail = writer->options.detail},
                   &process->game);
  lap_text_append(&writer->rows, lap_text_view(&process->early_rows));
  LAP_EACH (const lap_program_error, early, process->early_errors) {
    lap_program_error *error =
        lap_capture_writer_program_error(writer, early->kind, lap_text_view(&early->message));
    if (error) error->count += early->count - 1;
  }
  writer->has_run_row = true;
}

static void write_segment_row(lap_process_capture *process, uint32_t segment) {
  lap_row_game_segment(&process->writer->rows, segment, &process->game);
  if (segment == process->game.segment.id) process->game.segment.has_changed = false;
  process->writer->segment_count += segment != process->written_segment;
  process->written_segment = segment;
}

// The row written before the segment's first frame lacks what was defined since.
static void finalise_segment(lap_process_capture *process) {
  lap_game_segment *segment = &process->game.segment;
  if (!process->writer || segment->id != process->written_segment) return;
  if (segment->has_changed) write_segment_row(process, segment->id);
  lap_row_game_losses(&process->writer->rows, &process->game);
  segment->lost_records = 0;
}

void lap_process_write_frame(lap_process_capture *process, const lap_game_row *row) {
  const lap_game_frame *frame = &row->interval->frame;
  if (!process->writer) start_file(process, frame->budget_ns);
  lap_capture_writer *writer = process->writer;
  if (!writer ||
      !lap_capture_writer_count_frame(writer, frame->start_ns + row->clock_offset_ns,
                                      frame->end_ns + row->clock_offset_ns, frame->partial))
    return;
  if (row->segment != process->written_segment) {
    lap_spikes_flush(&writer->spikes, &writer->rows, false);
    if (process->written_segment) lap_process_write_graph(process), process->graph_count = 0;
    write_segment_row(process, row->segment);
    lap_process_write_devices(process);
  }
  lap_capture_writer_game_frame(writer, row);
  if (writer->rows.size > WRITE_BYTES) lap_capture_writer_flush(writer);
}

bool lap_process_read_sdk(lap_process_capture *process, uint32_t gpu_frame) {
  lap_inbox *inbox = &process->inboxes[LAP_RING_SDK];
  lap_game_reader *game = &process->game;
  for (;;) {
    if (process->holds_interval) {
      const uint32_t wanted = game->interval.frame.gpu_frame;
      if (wanted > gpu_frame) return false;
      process->holds_interval = false;
      process->numbers_frames |= game->interval.frame.engine_frame != 0;
      if (wanted && wanted == gpu_frame) return true;
      lap_process_write_frame(process,
                              &(lap_game_row){.segment = game->segment.id,
                                              .interval = &game->interval,
                                              .interval_strings = &game->strings,
                                              .clock_offset_ns = process->clock_offset_ns});
    }
    lap_str bytes = lap_inbox_unread(inbox);
    const lap_game_event event = lap_game_read(game, &bytes);
    lap_inbox_keep(inbox, bytes);
    inbox->is_damaged |= event == LAP_GAME_READ_DAMAGE;
    if (event == LAP_GAME_READ_ALL || event == LAP_GAME_READ_DAMAGE) return false;
    if (event == LAP_GAME_READ_CLOSE) finalise_segment(process);
    process->holds_interval = event == LAP_GAME_READ_FRAME;
  }
}

size_t lap_process_capture_pump(lap_process_capture *process) {
  // In this order, each frame of the probe finds its other half, which was sent before it.
  size_t size = lap_inbox_fill(&process->inboxes[LAP_RING_WEBGPU]);
  size += lap_inbox_fill(&process->inboxes[LAP_RING_SDK]);
  lap_process_read_probe(process);
  lap_process_read_sdk(process, process->inboxes[LAP_RING_WEBGPU].is_damaged ? UINT32_MAX : 0);
  if (!process->writer) return size;
  for (lap_ring_kind kind = 0; kind < LAP_RING_KIND_COUNT && !process->told_of_damage; kind++) {
    if (!process->inboxes[kind].is_damaged) continue;
    process->told_of_damage = true;
    lap_capture_writer_notice(process->writer, 0, "damaged_stream",
                              "The program's records were damaged, as by a stray write to memory. "
                              "Later frames are missing.");
  }
  lap_capture_writer_flush(process->writer);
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
  lap_process_read_sdk(process, UINT32_MAX);
  lap_capture_writer *writer = process->writer;
  if (!writer) return true;
  lap_process_write_graph(process);
  finalise_segment(process);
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
