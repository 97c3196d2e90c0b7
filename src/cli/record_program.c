#include "cli/record_program.h"

#include "cli/embedded.h"
#include "cli/record_outcome.h"
#include "cli/terminal.h"
#include "os/machine.h"
#include "os/this_process.h"
#include "recording/process/command_recording.h"

#include <stdio.h>

static void tell_of_switch(bool is_open) {
  lap_print_note(is_open ? "gpulap: segment opened" : "gpulap: segment closed");
}

// Returns whether all of it was written.
static bool tell_of_capture(const lap_capture_writer *writer, bool as_json) {
  if (lap_error_is_set(&writer->error)) lap_print_error("%s", writer->error.message);
  if (lap_capture_writer_has_content(writer) && !as_json) {
    lap_text text = {0};
    lap_describe_capture(&text, writer);
    lap_print_note("%s", lap_text_c_string(&text));
    lap_text_free(&text);
  }
  return !lap_error_is_set(&writer->error);
}

static void tell_of_measurement(lap_str json) {
  lap_text text = {0};
  lap_put_measurement_text(&text, json);
  fputs(lap_text_c_string(&text), stderr);
  lap_text_free(&text);
}

static int print_json(const lap_capture_writer *writer, const lap_command_outcome *outcome) {
  lap_text out = {0};
  lap_json_writer json = {.out = &out};
  lap_json_open_object(&json, NULL);
  lap_put_capture_json(&json, writer);
  lap_json_put_string(&json, "reason", outcome->reason);
  lap_json_put_int(&json, "exit_status", outcome->exit_status);
  lap_put_measurement_json(&json, lap_text_view(&outcome->measurement));
  lap_json_open_array(&json, "other_processes");
  LAP_EACH (lap_capture_writer *const, other, outcome->others) {
    lap_json_open_object(&json, NULL);
    lap_put_capture_json(&json, *other);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
  return lap_print_result(&out);
}

static int tell_of_outcome(const lap_capture_writer *writer, const lap_command_outcome *outcome,
                           bool as_json) {
  bool is_written = tell_of_capture(writer, as_json);
  LAP_EACH (lap_capture_writer *const, other, outcome->others)
    is_written &= tell_of_capture(*other, as_json);
  if (outcome->measurement.size)
    lap_print_warning("Scene time is not under gpulap's control: a program that animates by the "
                      "clock drew other frames than it does when paced.");
  if (as_json)
    is_written &= print_json(writer, outcome) == LAP_EXIT_OK;
  else
    tell_of_measurement(lap_text_view(&outcome->measurement));
  return outcome->exit_status || is_written ? outcome->exit_status : LAP_EXIT_BAD_INPUT;
}

int lap_record_program_command(const lap_recording_settings *settings,
                               const lap_program_settings *program, char *const *arguments) {
  lap_text target = {0};
  for (char *const *word = arguments; *word; word++)
    lap_text_printf(&target, "%s%s", word == arguments ? "" : " ", *word);
  const lap_command_options options = {.arguments = arguments,
                                       .duration_ns =
                                           settings->measures ? 0 : settings->duration_ns,
                                       .measure_ns = !settings->measures     ? 0
                                                     : settings->duration_ns ? settings->duration_ns
                                                                             : LAP_SECOND_NS,
                                       .patience_ns = settings->patience_ns,
                                       .budget_ns = settings->budget_ns,
                                       .agent_script = lap_embedded_agent(),
                                       .interval_ns = lap_interval_ns_of(settings),
                                       .probe = (lap_probe_choice)program->probe,
                                       .keeps_starts = program->keeps_starts,
                                       .starts_paused = program->starts_paused,
                                       .on_switch = tell_of_switch};
  lap_recording recording = {0};
  lap_command_outcome outcome = {0};
  lap_error error = {0};
  int status = lap_recording_open(&recording, settings, lap_text_c_string(&target), true);
  if (status == LAP_EXIT_OK) {
    if (program->starts_paused && LAP_IS_NATIVE_BUILD)
      lap_print_note("gpulap: paused. To open or close a segment: kill -USR1 %d", lap_process_id());
    if (lap_record_program(&options, &recording.writer, &outcome, &error)) {
      status = tell_of_outcome(&recording.writer, &outcome, settings->json);
    } else {
      lap_print_error("%s", error.message);
      status = outcome.exit_status;
    }
  }
  lap_command_outcome_free(&outcome);
  lap_recording_free(&recording);
  lap_text_free(&target);
  return status;
}
