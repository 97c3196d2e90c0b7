// The comparison, for the viewer. It is in compare_command.c.
#ifndef LAP_CLI_COMPARING_H
#define LAP_CLI_COMPARING_H

#include "cli/analysis.h"

// Compares two files as `gpulap compare` does with no options, and appends the viewer's JSON. It
// prints any error, and returns the exit status.
int lap_compare_for_viewer(const char *base_path, const char *new_path,
                           const lap_analysis_settings *loading, lap_text *json);

#endif
