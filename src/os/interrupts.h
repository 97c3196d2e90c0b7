// Turns Ctrl-C and requests to end into something that a loop can look at and finish cleanly.
#ifndef LAP_OS_INTERRUPTS_H
#define LAP_OS_INTERRUPTS_H

// From now on SIGINT, SIGTERM and SIGHUP are counted, and interrupt a wait. A broken pipe or a
// file size limit fails the write, and no longer ends the process.
void lap_catch_interrupts(void);
int lap_interrupt_count(void);
// From now on a broken pipe or a file size limit fails the write, and does not end the process.
void lap_ignore_write_signals(void);
// Prints `prompt` on standard error, and returns at the next Ctrl-C or request to end.
void lap_wait_for_interrupt(const char *prompt);

#endif
