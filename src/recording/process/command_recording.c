#include "recording/process/command_recording.h"

#include "os/child.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/machine.h"
#include "os/processes.h"
#include "recording/process/preload.h"
#include "recording/process/process_capture.h"
#include "recording/script/launched_script.h"

#define PUMP_INTERVAL_NS (20 * LAP_MS_NS)
// At a limit the program gets this long to send its last frames, and then to obey SIGTERM.
#define DRAIN_NS (300 * LAP_MS_NS)
// How long a program may take to its first frame, beyond --seconds. One that has a GPU device or
// the SDK is on its way.
#define FIRST_FRAME_WAIT_NS (10 * LAP_SECOND_NS)
#define LONG_FIRST_FRAME_WAIT_NS (60 * LAP_SECOND_NS)
#define TERMINATION_NS (5 * LAP_SECOND_NS)

// A writer with the texts that it borrows.
typedef struct {
  lap_capture_writer writer;
  lap_text path;
  lap_text target;
} other_capture;

typedef struct {
  const lap_command_options *options;
  lap_command_outcome *outcome;
  lap_capture_writer *first_writer;
  bool first_is_taken;
  bool has_seen_gpu;
  lap_channel channel;
  lap_child child;
  int child_pid;
  int64_t started_ns;
  LAP_ARRAY(lap_process_capture *) processes;
  uint32_t switch_signals; // that were acted on
  int64_t opened_ns;       // when the latest segment was opened
  int64_t limit_reached_ns;
  lap_launched_script launched; // if it is Node or Deno
  bool is_script;
  int stop_signal; // the last one sent at a limit
} session;

void lap_command_outcome_free(lap_command_outcome *outcome) {
  LAP_EACH (lap_capture_writer *, writer, outcome->others) {
    other_capture *other = (other_capture *)*writer;
    lap_capture_writer_free(&other->writer);
    lap_text_free(&other->path);
    lap_text_free(&other->target);
    free(other);
  }
  LAP_RELEASE(outcome->others);
  lap_text_free(&outcome->measurement);
}

// run.jsonl gives run.PID.jsonl, and run.PID-2.jsonl for the next program with that id.
static void name_other_file(const session *self, int pid, lap_text *path) {
  const lap_row_file *first = &self->first_writer->file;
  const char *first_path = first->is_special ? "gpulap.jsonl" : first->wanted_path;
  const char *dot = strrchr(lap_file_name_of(first_path), '.');
  const size_t stem_size = dot ? (size_t)(dot - first_path) : strlen(first_path);
  for (int attempt = 1; attempt == 1 || lap_facts_of_path(lap_text_c_string(path)).type;
       attempt++) {
    lap_text_set(path, (lap_str){first_path, stem_size});
    lap_text_printf(path, attempt == 1 ? ".%d" : ".%d-%d", pid, attempt);
    lap_text_put(path, first_path + stem_size);
  }
}

static void tell(lap_process_capture *process, const char *code, const char *text) {
  session *self = process->owner;
  lap_capture_writer *writer = self->first_writer;
  if (lap_warn(&writer->notices, code, 1, "%s", text) && writer->options.on_notice)
    writer->options.on_notice(text);
}

static lap_capture_writer *claim_writer(session *self, int pid, lap_str program) {
  if (!self->first_is_taken) {
    self->first_is_taken = true;
    return self->first_writer;
  }
  other_capture *other = lap_counted(calloc(1, sizeof *other));
  if (!other || !LAP_APPEND(self->outcome->others, &other->writer)) {
    free(other);
    return NULL;
  }
  name_other_file(self, pid, &other->path);
  lap_text_set(&other->target, program);
  lap_capture_options options = self->first_writer->options;
  options.path = lap_text_c_string(&other->path);
  options.target = lap_text_c_string(&other->target);
  lap_error error = {0};
  lap_capture_writer_open(&other->writer, &options, &error);
  other->writer.error = error;
  other->writer.started_wall_ns = self->first_writer->started_wall_ns;
  other->writer.started_monotonic_ns = self->first_writer->started_monotonic_ns;
  return &other->writer;
}

static lap_capture_writer *open_writer(lap_process_capture *process) {
  return claim_writer(process->owner, process->pid, lap_text_view(&process->program));
}

static lap_capture_writer *open_script_writer(void *owner) {
  session *self = owner;
  return claim_writer(self, self->child_pid, lap_str_of(self->first_writer->options.target));
}

static const char *reason_of(const session *self, bool exited, int signal, bool has_gone) {
  if (self->limit_reached_ns) return self->outcome->reason;
  if (exited) return "exited";
  if (signal == LAP_SIGNAL_INTERRUPT || signal == LAP_SIGNAL_TERMINATE ||
      signal == LAP_SIGNAL_HANG_UP)
    return "interrupted";
  return has_gone ? "crashed" : "detached";
}

// The command's own status is known, and stands in the first capture and in its own process's.
static lap_process_end end_of(const session *self, const lap_process_capture *process,
                              bool has_gone) {
  const bool is_child = process->pid == self->child_pid;
  const bool has_status =
      !self->child.pid && (is_child || process->receiver.writer == self->first_writer);
  const int signal = has_status ? self->child.signal : 0;
  const bool exited = is_child ? !signal : lap_process_exited_normally(process);
  return (lap_process_end){.reason = reason_of(self, exited, signal, has_gone),
                           .exit_status = has_status ? self->child.exit_status : -1,
                           .signal = signal};
}

static void finish_process(session *self, uint32_t index, const lap_process_end *end) {
  lap_process_capture *process = self->processes.items[index];
  lap_process_capture_finish(process, end);
  if (process->receiver.writer == self->first_writer) self->outcome->reason = end->reason;
  lap_process_capture_free(process);
  free(process);
  memmove(&self->processes.items[index], &self->processes.items[index + 1],
          (--self->processes.count - index) * sizeof(lap_process_capture *));
}

static lap_process_capture *process_for(session *self, const lap_inbox *inbox) {
  for (uint32_t i = 0; i < self->processes.count; i++) {
    lap_process_capture *process = self->processes.items[i];
    if (process->pid != inbox->pid) continue;
    if (!process->inboxes[inbox->kind].ring) return process;
    // The process ran another program, or a second copy of the SDK is in it.
  }
  lap_process_capture *process = lap_counted(malloc(sizeof *process));
  if (!process || !LAP_APPEND(self->processes, process)) {
    free(process);
    return NULL;
  }
  *process = (lap_process_capture){.pid = inbox->pid,
                                   .receiver.clock_offset_ns = -self->started_ns,
                                   .open_writer = open_writer,
                                   .tell = tell,
                                   .budget_ns = self->options->budget_ns,
                                   .owner = self};
  lap_text_set(
      &process->program,
      (lap_str){inbox->ring->program, strnlen(inbox->ring->program, sizeof inbox->ring->program)});
  return process;
}

// Returns how many bytes came.
static size_t pump(session *self) {
  for (lap_inbox inbox; lap_channel_accept(&self->channel, &inbox);) {
    self->has_seen_gpu |= inbox.kind != LAP_RING_SDK;
    lap_process_capture *process = process_for(self, &inbox);
    if (process)
      process->inboxes[inbox.kind] = inbox;
    else
      lap_inbox_close(&inbox);
  }
  size_t size = 0;
  for (uint32_t i = 0; i < self->processes.count; i++) {
    lap_process_capture *process = self->processes.items[i];
    const bool has_gone = process->pid != self->child_pid && lap_process_has_gone(process);
    size += lap_process_capture_pump(process);
    if (process->receiver.measurement.size && !self->outcome->measurement.size)
      lap_text_set(&self->outcome->measurement, lap_text_view(&process->receiver.measurement));
    if (!has_gone || process->receiver.writer == self->first_writer) continue;
    const lap_process_end end = end_of(self, process, true);
    finish_process(self, i--, &end);
  }
  return size;
}

static bool is_open(const session *self) {
  return lap_segment_of_switch(self->channel.settings->switch_count) != 0;
}

static void set_open(session *self, bool opens) {
  if (opens && !is_open(self)) self->opened_ns = lap_monotonic_ns();
  self->channel.settings->switch_count += opens != is_open(self);
}

static void follow_signals(session *self) {
  for (; self->switch_signals != self->child.switch_signals; self->switch_signals++) {
    if (self->limit_reached_ns || lap_error_is_set(&self->first_writer->error)) continue;
    set_open(self, !is_open(self));
    if (self->options->on_switch) self->options->on_switch(is_open(self));
  }
}

// The reason to end, or NULL.
static const char *limit_of(const session *self) {
  const lap_capture_writer *writer = self->first_writer;
  if (self->options->duration_ns && writer->frame_count &&
      lap_monotonic_ns() - self->started_ns - writer->first_frame_ns >= self->options->duration_ns)
    return "seconds";
  if (self->outcome->measurement.size) return "measured";
  return lap_capture_writer_is_full(writer) ? "frames" : NULL;
}

// Limits count from the first frame, so without this a program that sends none would run for ever.
static bool has_waited_in_vain(const session *self, int64_t now_ns) {
  const lap_command_options *options = self->options;
  const lap_capture_writer *writer = self->first_writer;
  if (!(options->duration_ns || options->measure_ns || writer->options.most_complete_frames) ||
      writer->frame_count || self->is_script || !is_open(self))
    return false;
  const int64_t default_ns = self->processes.count ? LONG_FIRST_FRAME_WAIT_NS : FIRST_FRAME_WAIT_NS;
  return now_ns - self->opened_ns >
         (options->patience_ns ? options->patience_ns : options->duration_ns + default_ns);
}

static void follow_limits(session *self) {
  const int64_t now_ns = lap_monotonic_ns();
  // With nowhere to write, the program runs on undisturbed.
  if (lap_error_is_set(&self->first_writer->error)) set_open(self, false);
  const char *limit =
      self->limit_reached_ns || self->launched.script.is_exiting ? NULL : limit_of(self);
  if (!limit && !self->limit_reached_ns && has_waited_in_vain(self, now_ns)) {
    limit = "no_frames";
    lap_capture_writer_notice(self->first_writer, 0, "stalled",
                              "No frame came within %.0f s, so the program was stopped. If it only "
                              "starts late, allow it more time with --wait.",
                              (double)(now_ns - self->opened_ns) / 1e9);
  }
  if (!limit && !self->limit_reached_ns && self->first_writer->options.requires_hardware &&
      lap_error_is_set(&self->first_writer->error))
    limit = "failed";
  if (limit) {
    self->limit_reached_ns = now_ns;
    self->outcome->reason = limit;
    set_open(self, false);
  }
  const int64_t waited_ns = self->limit_reached_ns ? now_ns - self->limit_reached_ns : 0;
  const int signal = waited_ns > TERMINATION_NS ? LAP_SIGNAL_KILL
                     : waited_ns > DRAIN_NS     ? LAP_SIGNAL_TERMINATE
                                                : 0;
  if (signal == self->stop_signal) return;
  self->stop_signal = signal;
  // A wrapper script would leave its program running. It goes last, while they are still below it.
  LAP_EACH (lap_process_capture *, process, self->processes) {
    if ((*process)->pid != self->child_pid && lap_is_descendant((*process)->pid, self->child.pid))
      lap_send_signal((*process)->pid, signal);
  }
  lap_send_signal(self->child.pid, signal);
}

static void explain_silence(session *self) {
  if (self->channel.settings->switch_count == 0)
    lap_capture_writer_notice(self->first_writer, 0, "no_frames",
                              "No segment was opened, so no file was written.");
  else if (!self->has_seen_gpu)
    lap_capture_writer_notice(
        self->first_writer, 0, "no_device",
        "Saw no device of WebGPU or Vulkan and no frames from the SDK, so no file was written. An "
        "OpenGL program can run on Vulkan through Zink, with MESA_LOADER_DRIVER_OVERRIDE=zink. For "
        "CPU times from any program, "
        "add the gpulap SDK. For JavaScript, name node or deno itself, with its script.");
  else
    lap_capture_writer_notice(self->first_writer, 0, "no_frames",
                              "The program sent no frames, so no file was written.");
}

static int serve_native_processes(void *owner) {
  session *self = owner;
  lap_child_watch(&self->child, 0);
  follow_signals(self);
  pump(self);
  // A script may only be the launcher of a native program, whose frames then set the limits.
  const lap_script *script = &self->launched.script;
  if (self->first_is_taken &&
      !(script->has_writer && script->realms.writer == self->first_writer)) {
    self->launched.duration_ns = 0;
    if (!self->launched.limit) self->launched.limit = limit_of(self);
  }
  return (int)self->child.held_count;
}

static void record_script(session *self) {
  lap_launched_script_record(&self->launched);
  if (self->launched.script.realms.measurement.size)
    lap_text_set(&self->outcome->measurement,
                 lap_text_view(&self->launched.script.realms.measurement));
  if (!self->launched.limit) return;
  set_open(self, false);
  self->limit_reached_ns = lap_monotonic_ns();
  self->outcome->reason = self->launched.limit;
}

static void close_script(session *self) {
  const int signal = self->child.signal;
  const char *reason = reason_of(self, !signal && !self->child.held_signal,
                                 signal ? signal : self->child.held_signal, true);
  if (self->launched.script.realms.writer == self->first_writer) self->outcome->reason = reason;
  lap_launched_script_close(&self->launched, reason, self->child.exit_status, signal);
}

static void run(session *self) {
  if (self->is_script) record_script(self);
  // While a ring comes back well filled, the program is faster than the pump.
  for (size_t size = 0;
       lap_child_watch(&self->child, size > LAP_RING_BYTES / 8 ? 0 : PUMP_INTERVAL_NS);) {
    if (self->is_script) lap_inspected_relay(&self->launched.inspected, false);
    follow_signals(self);
    size = pump(self);
    follow_limits(self);
  }
  if (self->is_script) close_script(self);
  pump(self);
  self->outcome->exit_status =
      self->stop_signal && self->child.signal == self->stop_signal ? 0 : self->child.exit_status;
  if (self->launched.never_ran || strcmp(self->outcome->reason, "no_frames") == 0)
    self->outcome->exit_status = 2;
  while (self->processes.count) {
    const lap_process_capture *process = self->processes.items[0];
    const bool has_gone = process->pid == self->child_pid || lap_process_has_gone(process);
    if (!has_gone && !self->stop_signal && !lap_process_exited_normally(process))
      lap_capture_writer_notice(self->first_writer, 0, "detached",
                                "Process %d outlived the command, and is recorded no further. "
                                "Record the program itself, or make its launcher wait for it.",
                                process->pid);
    const lap_process_end end = end_of(self, process, has_gone);
    finish_process(self, 0, &end);
  }
  if (!self->first_is_taken)
    explain_silence(self);
  else if (self->options->measure_ns && !self->outcome->measurement.size)
    lap_capture_writer_notice(self->first_writer, 0, "not_measured",
                              "There is no measurement: that needs half a second of GPU frames "
                              "to warm up, and then more.");
}

static bool start(session *self, char *const *environment, lap_error *error) {
  const lap_command_options *options = self->options;
  self->launched = (lap_launched_script){.options = {.agent_script = options->agent_script,
                                                     .interval_ns = options->interval_ns,
                                                     .claim_writer = open_script_writer,
                                                     .on_tick = serve_native_processes,
                                                     .owner = self},
                                         .writer = self->first_writer,
                                         .duration_ns = options->measure_ns ? options->measure_ns
                                                                            : options->duration_ns,
                                         .measures = options->measure_ns};
  self->is_script = !options->starts_paused && options->probe != LAP_PROBE_VULKAN &&
                    lap_inspected_prepare(&self->launched.inspected, options->arguments);
  if (!self->is_script && !LAP_IS_NATIVE_BUILD) {
    self->child.exit_status = 2;
    const char *option = options->starts_paused               ? "--paused"
                         : options->probe == LAP_PROBE_VULKAN ? "--probe vulkan"
                                                              : NULL;
    return LAP_FAIL(
        error, "the npm package records node or deno with a script. %s%s " LAP_NEEDS_NATIVE_BUILD,
        option ? option : "Recording ", option ? "" : *options->arguments);
  }
  return self->is_script
             ? lap_launched_script_start(&self->launched, &self->child, environment, error)
             : lap_child_start(&self->child, options->arguments, environment, NULL, error);
}

bool lap_record_program(const lap_command_options *options, lap_capture_writer *writer,
                        lap_command_outcome *outcome, lap_error *error) {
  session self = {.options = options,
                  .outcome = outcome,
                  .first_writer = writer,
                  .started_ns = lap_monotonic_ns() / LAP_US_NS * LAP_US_NS};
  lap_preload preload = {0};
  outcome->reason = "exited";
  outcome->exit_status = 2;
  bool has_started = lap_channel_open(&self.channel, error);
  if (has_started) {
    lap_channel_settings *settings = self.channel.settings;
    settings->budget_ns = options->budget_ns;
    settings->detail = writer->options.detail;
    settings->keeps_shaders = writer->options.keeps_shaders;
    settings->keeps_starts = options->keeps_starts;
    settings->measure_ns = options->measure_ns;
    set_open(&self, !options->starts_paused);
    settings->probe = options->probe;
    if (LAP_IS_NATIVE_BUILD)
      lap_preload_prepare(&preload, self.channel.folder.data, writer->options.on_notice);
    has_started = start(&self, preload.environment, error);
    outcome->exit_status = self.child.exit_status;
    self.child_pid = self.child.pid;
    // A script waits for its debugger, so it has made no device yet.
    if (self.is_script) settings->script_pid = self.child_pid;
  }
  if (has_started) run(&self);
  lap_launched_script_free(&self.launched);
  LAP_RELEASE(self.processes);
  lap_channel_close(&self.channel);
  lap_preload_free(&preload);
  return has_started;
}
