// Results go to standard output, and all else to standard error. Messages may hold users' text:
// control characters in them never reach the terminal.
#ifndef LAP_CLI_TERMINAL_H
#define LAP_CLI_TERMINAL_H

#include "base/error.h"
#include "base/warnings.h"

// Prints an error, and returns the exit status for it.
int lap_print_error(const char *format, ...) LAP_PRINTF(1, 2);
void lap_print_note(const char *format, ...) LAP_PRINTF(1, 2);
void lap_print_warning(const char *text);
// The only function here that another thread may call.
void lap_print_warning_from_thread(const char *text);
void lap_print_warnings(const lap_warnings *warnings);
// Prints and frees the text. Returns the exit status, which tells of a failed write. If
// memory has run out at any time, the result may be wrong, and is not printed.
int lap_print_result(lap_text *text);
// Writes a result to a file, whole or not at all. "-" is standard output.
bool lap_save_result(const char *path, const lap_text *text, lap_error *error);

// One line that is redrawn in place a few times a second, on a terminal only. Any other message
// clears it.
void lap_show_progress(const char *format, ...) LAP_PRINTF(1, 2);
void lap_clear_progress(void);

bool lap_output_has_colour(void);
// Of standard output; 100 if that is no terminal.
size_t lap_output_columns(void);

#endif
