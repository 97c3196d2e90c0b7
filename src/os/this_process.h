// Facts about this process. The probes use these too.
#ifndef LAP_OS_THIS_PROCESS_H
#define LAP_OS_THIS_PROCESS_H

int lap_process_id(void);
// The program's name, without its folder.
const char *lap_program_name(void);
// As getenv, but NULL in a set-user-id program, which must not trust its environment.
const char *lap_trusted_variable(const char *name);

#endif
