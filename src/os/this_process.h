// Facts about this process. The probes use these too.
#ifndef LAP_OS_THIS_PROCESS_H
#define LAP_OS_THIS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

enum { LAP_THREAD_NAME_BYTES = 64 };

int lap_process_id(void);
// Of the calling thread. The name is empty if the system keeps none.
uint32_t lap_thread_id(void);
void lap_get_thread_name(char name[LAP_THREAD_NAME_BYTES]);
// The program's name, without its folder.
const char *lap_program_name(void);
// As getenv, but NULL in a set-user-id program, which must not trust its environment.
const char *lap_trusted_variable(const char *name);
// A symbol of the program or of a library that it has loaded, or NULL.
void *lap_find_loaded_symbol(const char *name);

#endif
