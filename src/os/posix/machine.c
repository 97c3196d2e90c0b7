#include "os/machine.h"

#include "os/files.h"

#include <glob.h>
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

bool lap_has_x11(void) {
  return is_set("DISPLAY");
}

bool lap_has_wayland(void) {
  return is_set("WAYLAND_DISPLAY");
}

bool lap_has_display(void) {
  return lap_has_x11() || lap_has_wayland();
}

// `mode` is as for access().
static bool has_gpu_device_with(int mode) {
  glob_t found = {0};
  glob("/dev/{dri/renderD*,nvidiactl,dxg}", GLOB_BRACE, NULL, &found);
  bool has_one = false;
  for (size_t i = 0; i < found.gl_pathc; i++) has_one |= access(found.gl_pathv[i], mode) == 0;
  globfree(&found);
  return has_one;
}

bool lap_has_gpu_device(void) {
  return has_gpu_device_with(F_OK);
}

bool lap_is_gpu_forbidden(void) {
  return lap_has_gpu_device() && !has_gpu_device_with(R_OK | W_OK);
}

void lap_list_vulkan_drivers(lap_text *names) {
  const char *chosen = getenv(is_set("VK_DRIVER_FILES") ? "VK_DRIVER_FILES" : "VK_ICD_FILENAMES");
  glob_t found = {0};
  lap_text pattern = {0};
  lap_text_printf(&pattern, "{%s}",
                  chosen && *chosen ? chosen
                                    : "/{etc,usr/share,usr/local/share}/vulkan/icd.d/*.json");
  for (size_t i = 0; i < pattern.size; i++)
    if (pattern.data[i] == ':') pattern.data[i] = ',';
  glob(lap_text_c_string(&pattern), GLOB_BRACE, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *file = basename(found.gl_pathv[i]);
    if (strstr(file, "lvp") || strstr(file, "swiftshader")) continue;
    lap_text_printf(names, "%s%s", names->size ? ", " : "", file);
  }
  globfree(&found);
  lap_text_free(&pattern);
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
