// Runs a program so that neither it, its descendants nor its scratch folder outlive the caller,
// even if the caller is killed. A small supervisor process in between does the clearing up.
#ifndef LAP_OS_SUPERVISED_H
#define LAP_OS_SUPERVISED_H

#include "base/error.h"

typedef struct {
  char *const *arguments;   // NULL-terminated; the first is the program's path
  char *const *environment; // NULL-terminated entries: NAME=VALUE to set, or NAME to unset
  const char *folder;       // removed at the end
  const char *log_path;     // takes its standard output and error
  int input_fd;             // its descriptor 3
  int output_fd;            // its descriptor 4
} lap_supervised_options;

// Zeroed is not running.
typedef struct {
  int supervisor;
  int lifeline_fd;
} lap_supervised;

bool lap_supervised_start(lap_supervised *process, const lap_supervised_options *options,
                          lap_error *error);
// The same with no program: only the folder is removed.
bool lap_supervise_folder(lap_supervised *process, const char *folder, lap_error *error);
// Returns once the processes and the folder are gone.
void lap_supervised_end(lap_supervised *process);

#endif
