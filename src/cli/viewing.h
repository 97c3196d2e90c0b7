// The viewer, for the commands that open it: view, demo and record --live.
#ifndef LAP_CLI_VIEWING_H
#define LAP_CLI_VIEWING_H

#include "cli/analysis.h"
#include "viewer/server/view_server.h"

enum { LAP_DEFAULT_REPORT_MIB = 32 };

// Zeroed is the default.
typedef struct {
  const char *base_path; // a run to compare the file with
  int64_t port;
  bool stays_closed; // no browser is started
  bool is_forced;    // a report file may replace a capture or trace
  int64_t budget_ns;
  int64_t most_report_mib;
  lap_analysis_settings analysis;
} lap_view_settings;

// Prints the address, serves the file until Ctrl-C, and ends the process.
_Noreturn void lap_serve_view(const char *path, const lap_view_settings *settings);
// Likewise for a capture that is still being written.
_Noreturn void lap_follow_view(const char *path, const lap_view_settings *settings);
// Writes the report file completely or not at all. "-" is standard output. It prints any error, and
// returns the exit status.
int lap_write_view_report(const char *path, const char *report_path,
                          const lap_view_settings *settings);

// NULL after printing an error.
lap_view_server *lap_start_view_server(const lap_view_settings *settings);
// Starts the user's browser on the URL, if there is a display and the settings allow it.
void lap_open_browser(const char *url, const lap_view_settings *settings);

#endif
