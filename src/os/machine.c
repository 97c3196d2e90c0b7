#include "os/machine.h"

#include "os/files.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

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

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value && *value;
}

bool lap_has_display(void) {
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

bool lap_has_gpu_device(void) {
  return access("/dev/dri", F_OK) == 0 || access("/dev/nvidiactl", F_OK) == 0 ||
         access("/dev/dxg", F_OK) == 0;
}
