#include "os/machine.h"

#include "os/files.h"

#include <stdlib.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

lap_system lap_this_system(void) {
#ifdef __APPLE__
  return LAP_MACOS;
#else
  return LAP_LINUX;
#endif
}

void lap_describe_os(lap_text *text) {
  struct utsname names;
  if (uname(&names) == 0)
    lap_text_printf(text, "%s %s %s", names.sysname, names.release, names.machine);
}

void lap_describe_cpu(lap_text *text) {
  lap_text facts = {0};
  const char *line = lap_read_file("/proc/cpuinfo", &facts)
                         ? strstr(lap_text_c_string(&facts), "model name")
                         : NULL;
  const char *value = line ? strstr(line, ": ") : NULL;
  if (value) lap_text_append(text, (lap_str){value + 2, strcspn(value + 2, "\n")});
  lap_text_free(&facts);
}

int lap_cpu_count(void) {
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t lap_memory_bytes(void) {
  return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool lap_is_root_user(void) {
  return geteuid() == 0;
}

bool lap_random_bytes(void *bytes, size_t size) {
  return getentropy(bytes, size) == 0;
}
