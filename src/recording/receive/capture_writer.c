#include "recording/receive/capture_writer.h"

#include "capture/machine/machine_rows.h"
#include "os/clock.h"

#define ERROR_DELAY_NS LAP_SECOND_NS

// The options of a command have none unless it was given, as a native program may have its own.
static int64_t budget_ns_of(const lap_capture_writer *writer) {
  return writer->options.budget_ns ? writer->options.budget_ns : LAP_DEFAULT_BUDGET_NS;
}

bool lap_capture_writer_open(lap_capture_writer *writer, const lap_capture_options *options,
                             lap_error *error) {
  *writer = (lap_capture_writer){
      .options = *options,
      .spikes.context_frames = options->spike_context_frames,
      .gpu_monitor = {.is_off = options->is_remote, .is_sparse = options->spike_context_frames},
      .started_wall_ns = lap_wall_ns(),
      .started_monotonic_ns = lap_monotonic_ns()};
  return lap_row_file_prepare(&writer->file, options->path, options->replace, error);
}

void lap_capture_writer_free(lap_capture_writer *writer) {
  lap_row_file_free(&writer->file);
  lap_spike_filter_free(&writer->spikes);
  lap_gpu_monitor_free(&writer->gpu_monitor);
  lap_program_errors_free(&writer->program_errors);
  lap_warnings_free(&writer->notices);
  lap_text_free(&writer->browser);
  lap_text_free(&writer->user_agent);
  lap_text_free(&writer->rows);
}

void lap_capture_writer_run(lap_capture_writer *writer, lap_run_facts run) {
  run.target = writer->options.target;
  run.started_wall_ns = writer->started_wall_ns;
  run.detail = writer->options.detail;
  run.browser = writer->browser.data;
  run.user_agent = writer->user_agent.data;
  if (!run.budget_ns) run.budget_ns = budget_ns_of(writer);
  lap_text rows = {0};
  lap_row_run(&rows, &run);
  lap_text_append(&rows, lap_text_view(&writer->rows));
  rows.failed |= writer->rows.failed;
  lap_text_free(&writer->rows);
  writer->rows = rows;
  writer->has_run_row = true;
}

static void add_run_row(lap_capture_writer *writer, const lap_adapter_facts *adapter) {
  lap_capture_writer_run(writer, (lap_run_facts){.adapter = adapter});
}

uint32_t lap_capture_writer_segment(lap_capture_writer *writer, const char *context,
                                    const char *url) {
  lap_row_script_segment(&writer->rows, ++writer->segment_count, context, url);
  return writer->segment_count;
}

void lap_capture_writer_device(lap_capture_writer *writer, uint32_t segment, uint32_t device,
                               const char *label, const lap_adapter_facts *adapter) {
  if (!writer->has_run_row) add_run_row(writer, adapter);
  lap_row_device(&writer->rows, segment, device, label, adapter);
  if (!writer->gpu_monitor.adapter.size) {
    lap_text_printf(&writer->gpu_monitor.adapter, "%s %s", adapter->vendor, adapter->description);
    writer->gpu_monitor.is_off |= adapter->software;
  }
  if (adapter->software && writer->options.requires_hardware)
    lap_error_set(&writer->error,
                  "--hardware needs a hardware GPU, and the program chose the software adapter %s",
                  *adapter->description ? adapter->description : adapter->vendor);
  else if (adapter->software && writer->options.on_notice &&
           lap_warn(&writer->notices, "software_adapter", 1, LAP_SOFTWARE_ADAPTER_TEXT))
    writer->options.on_notice(LAP_SOFTWARE_ADAPTER_TEXT);
  if (!adapter->timestamp_query)
    lap_capture_writer_notice(writer, segment, "no_timestamp_query", LAP_NO_TIMESTAMPS_TEXT);
}

void lap_capture_writer_notice(lap_capture_writer *writer, uint32_t segment, const char *code,
                               const char *format, ...) {
  lap_text text = {0};
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(&text, format, arguments);
  va_end(arguments);
  lap_row_notice(&writer->rows, segment, code, lap_text_c_string(&text));
  if (lap_warn(&writer->notices, code, 1, "%s", lap_text_c_string(&text)) &&
      writer->options.on_notice)
    writer->options.on_notice(lap_text_c_string(&text));
  lap_text_free(&text);
}

lap_program_error *lap_capture_writer_program_error(lap_capture_writer *writer,
                                                    lap_program_error_kind kind, lap_str message) {
  if (!writer->program_errors_due_ns)
    writer->program_errors_due_ns = lap_monotonic_ns() + ERROR_DELAY_NS;
  return lap_program_errors_add(&writer->program_errors, kind, message, 1);
}

static void write_program_errors(lap_capture_writer *writer) {
  writer->program_errors_due_ns = 0;
  LAP_EACH (lap_program_error, error, writer->program_errors) {
    if (!error->count) continue;
    lap_row_error(&writer->rows, error);
    // A script that draws nothing has already shown its exception to the user.
    if (writer->frame_count &&
        lap_warn(&writer->notices, "gpu_errors", error->count,
                 "The program has errors. First %s: %s", lap_program_error_words[error->kind],
                 lap_text_c_string(&error->message)) &&
        writer->options.on_notice)
      writer->options.on_notice(
          lap_text_c_string(&writer->notices.items[writer->notices.count - 1].text));
    error->count = 0;
  }
}

// The rows that come with time, and not with a message from the program.
static void write_due_rows(lap_capture_writer *writer) {
  if (writer->is_closing || !writer->frame_count) return;
  const int64_t now_ns = lap_monotonic_ns();
  if (writer->program_errors_due_ns && now_ns >= writer->program_errors_due_ns)
    write_program_errors(writer);
  lap_gpu_monitor_poll(&writer->gpu_monitor, now_ns - writer->started_monotonic_ns, &writer->rows);
}

bool lap_capture_writer_is_full(const lap_capture_writer *writer) {
  return writer->options.most_complete_frames &&
         writer->complete_count >= writer->options.most_complete_frames;
}

void lap_capture_writer_frame(lap_capture_writer *writer, lap_frame *frame) {
  if (!lap_capture_writer_takes_frames(writer)) return;
  if (writer->frame_count++ == 0)
    writer->first_frame_ns = writer->last_frame_ns = frame->start_ns + frame->clock_offset_ns;
  writer->last_frame_ns = LAP_MAX(writer->last_frame_ns, frame->end_ns + frame->clock_offset_ns);
  writer->complete_count += !frame->partial;
  writer->has_gpu_work |= frame->commands.count > 0;
  if (!frame->budget_ns) frame->budget_ns = budget_ns_of(writer);
  if (!writer->has_run_row) add_run_row(writer, &(lap_adapter_facts){0});
  if (lap_capture_writer_keeps_all(writer))
    lap_row_frame(&writer->rows, frame);
  else
    lap_spikes_add_frame(&writer->spikes, &writer->rows, frame);
  lap_row_memory(&writer->rows, frame);
  lap_row_draws(&writer->rows, frame);
}

void lap_capture_writer_clock_sync(lap_capture_writer *writer, uint32_t segment,
                                   const lap_clock_sync *sync, int64_t clock_offset_ns) {
  if (lap_capture_writer_keeps_all(writer))
    lap_row_clock_sync(&writer->rows, segment, sync, clock_offset_ns);
  else
    lap_spikes_add_clock_sync(&writer->spikes, &writer->rows, segment, sync, clock_offset_ns);
}

bool lap_capture_writer_flush(lap_capture_writer *writer) {
  write_due_rows(writer);
  if (writer->failed_allocation_count != lap_failed_allocation_count()) {
    writer->failed_allocation_count = lap_failed_allocation_count();
    lap_capture_writer_notice(writer, 0, "out_of_memory",
                              "The command ran out of memory, so names or rows may be missing.");
  }
  if (writer->rows.failed) lap_error_set(&writer->error, "out of memory");
  if (lap_error_is_set(&writer->error)) return false;
  const bool is_due = writer->frame_count || (writer->is_closing && writer->side_file_count);
  if (!is_due || writer->rows.size == 0) return true;
  if (!writer->has_run_row) add_run_row(writer, &(lap_adapter_facts){0});
  if (writer->rows.failed) return LAP_FAIL(&writer->error, "out of memory");
  size_t kept_bytes;
  const bool is_written =
      lap_row_file_append(&writer->file, lap_text_view(&writer->rows), &kept_bytes, &writer->error);
  writer->frame_count -= lap_count_frame_rows(writer->rows.data + kept_bytes);
  lap_text_clear(&writer->rows);
  return is_written;
}

// Writes the errors that wait and what the spike filter holds, and returns the number of frame rows
// in all.
static uint64_t end_frames(lap_capture_writer *writer, const char *reason) {
  if (lap_capture_writer_has_content(writer)) write_program_errors(writer);
  if (lap_capture_writer_keeps_all(writer)) return writer->frame_count;
  // The frames that led up to a failure are worth as much as a spike's.
  lap_spikes_flush(&writer->spikes, &writer->rows,
                   reason &&
                       (strcmp(reason, "crashed") == 0 || strcmp(reason, "device_lost") == 0 ||
                        strcmp(reason, "stalled") == 0));
  return writer->spikes.kept_count;
}

bool lap_capture_writer_finish(lap_capture_writer *writer, const char *reason, bool went_well) {
  lap_row_capture_end(&writer->rows,
                      &(lap_end_facts){.frame_rows = end_frames(writer, reason), .reason = reason});
  return lap_capture_writer_close(writer, went_well);
}

bool lap_capture_writer_finish_process(lap_capture_writer *writer, const char *reason,
                                       int exit_status, int signal) {
  lap_row_capture_end(&writer->rows,
                      &(lap_end_facts){end_frames(writer, reason), writer->segment_count, reason,
                                       true, exit_status, signal});
  return lap_capture_writer_close(writer, true);
}

bool lap_capture_writer_close(lap_capture_writer *writer, bool went_well) {
  writer->is_closing = true;
  const bool is_written = lap_capture_writer_flush(writer);
  return lap_row_file_finish(&writer->file, went_well && is_written, &writer->error) && is_written;
}
