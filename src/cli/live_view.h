// The viewer of `record --live`. It is a process of its own that follows the capture's file, so its
// threads, signals and faults cannot touch the recording or the recorded program.
#ifndef LAP_CLI_LIVE_VIEW_H
#define LAP_CLI_LIVE_VIEW_H

#include "os/processes.h"
#include "os/row_file.h"

// Call it before any thread starts. It prints any error, and returns an exit status.
int lap_live_viewer_start(lap_helper *viewer, const lap_row_file *capture, int64_t port,
                          bool stays_closed);
// Tells the viewer to show the whole capture, and then stops it. On a terminal it first waits for
// Ctrl-C, if the capture has frames or samples to look at.
void lap_live_viewer_end(lap_helper *viewer, bool has_content);

#endif
