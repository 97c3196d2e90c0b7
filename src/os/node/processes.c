// The browser, helpers and other programs, through Node's child processes.
#include "os/processes.h"

#include "base/array.h"
#include "os/files.h"
#include "os/machine.h"
#include "os/node/host.h"
#include "os/supervised.h"

#include <errno.h>
#include <stdio.h>

void lap_send_signal(int pid, int number) {
  lap_host_call("kill", "ii", pid, number);
}

bool lap_process_exists(int pid) {
  return lap_host_call("kill", "ii", pid, 0).type || errno != ESRCH;
}

void lap_open_url(const char *url) {
  const char *const openers[][4] = {
      {getenv("BROWSER"), url},
      {lap_this_system() == LAP_MACOS ? "open" : NULL, url},
      {lap_this_system() == LAP_WINDOWS ? "rundll32" : NULL, "url.dll,FileProtocolHandler", url},
      {"xdg-open", url},
      {"sensible-browser", url},
      {"chromium", url},
      {"google-chrome", url},
      {"firefox", url}};
  for (size_t i = 0; i < LAP_COUNT_OF(openers); i++)
    if (*openers[i] && **openers[i] && lap_host_call("spawn", "SSj", openers[i], NULL, "[]").type)
      return;
}

// Node's pipes are sockets, which a program cannot open as /dev/stdin. So the input is collected in
// a file, and the program runs at the end.
bool lap_filter_program_start(lap_filter_program *filter, const char *const *arguments,
                              int output_fd, lap_error *error) {
  filter->input_fd =
      (int)lap_host_number(lap_host_call("prepareFilter", "Si", arguments, output_fd));
  return filter->input_fd >= 0 || LAP_FAIL(error, "cannot run %s: %s", *arguments, strerror(errno));
}

bool lap_filter_program_finish(lap_filter_program *filter, const char *name, lap_error *error) {
  const lap_json_value end = lap_host_call("runFilter", "i", filter->input_fd);
  if (!end.type) return LAP_FAIL(error, "cannot run %s: %s", name, strerror(errno));
  lap_text said = {0};
  lap_host_put_text(&said, lap_json_get(end, "messages"));
  const bool went_well =
      lap_filter_program_explain(name, lap_host_member(end, "status"),
                                 lap_host_member(end, "signal"), lap_text_c_string(&said), error);
  lap_text_free(&said);
  return went_well;
}

// The host starts the helper on a thread of its own, with a copy of this memory, and calls this.
__attribute__((export_name("runHelper"))) int
lap_run_helper(int (*run)(int socket_fd, void *context), int socket_fd, void *context) {
  return run(socket_fd, context);
}

bool lap_helper_start(lap_helper *helper, int (*run)(int socket_fd, void *context), void *context) {
  const lap_json_value started =
      lap_host_call("fork", "ii", (int)(uintptr_t)run, (int)(uintptr_t)context);
  *helper = (lap_helper){lap_host_member(started, "id"), lap_host_member(started, "socket")};
  return started.type;
}

void lap_helper_end(lap_helper *helper) {
  lap_file_close(helper->socket_fd);
  lap_host_call("joinHelper", "i", helper->pid);
  *helper = (lap_helper){0};
}

bool lap_supervised_start(lap_supervised *process, const lap_supervised_options *options,
                          lap_error *error) {
  const int log_fd = lap_file_create(options->log_path);
  char descriptors[80];
  snprintf(descriptors, sizeof descriptors, "[-1,%d,%d,%d,%d]", log_fd, log_fd, options->input_fd,
           options->output_fd);
  const int pid = (int)lap_host_number(
      lap_host_call("spawn", "SSj", options->arguments, options->environment, descriptors));
  if (pid < 0) lap_error_set(error, "cannot run %s: %s", *options->arguments, strerror(errno));
  lap_file_close(log_fd);
  if (pid < 0) return false;
  lap_host_call("supervise", "is", pid, options->folder);
  process->supervisor = pid;
  return true;
}

void lap_supervised_end(lap_supervised *process) {
  if (process->supervisor) lap_host_call("endSupervised", "i", process->supervisor);
  *process = (lap_supervised){0};
}
