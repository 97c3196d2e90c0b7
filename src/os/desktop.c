#include "os/desktop.h"

#include "base/array.h"
#include "os/files.h"
#include "os/machine.h"

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value && *value;
}

bool lap_has_x11(void) {
  return lap_this_system() == LAP_LINUX && is_set("DISPLAY");
}

bool lap_has_wayland(void) {
  return lap_this_system() == LAP_LINUX && is_set("WAYLAND_DISPLAY");
}

bool lap_has_display(void) {
  return lap_this_system() == LAP_LINUX ? lap_has_x11() || lap_has_wayland()
                                        : !is_set("SSH_CONNECTION");
}

static bool is_device(const char *path, bool must_open) {
  return must_open ? lap_can_read(path) && lap_can_write(path)
                   : lap_facts_of_path(path).type != LAP_NO_FILE;
}

static bool has_gpu_device(bool must_open) {
  if (lap_this_system() != LAP_LINUX) return true;
  bool has_one = is_device("/dev/nvidiactl", must_open) || is_device("/dev/dxg", must_open);
  lap_text names = {0}, path = {0};
  lap_list_folder("/dev/dri", &names);
  for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1) {
    lap_text_clear(&path);
    lap_text_printf(&path, "/dev/dri/%s", names.data + at);
    has_one |= lap_str_starts_with(lap_text_view(&path), "/dev/dri/renderD") &&
               is_device(path.data, must_open);
  }
  lap_text_free(&names);
  lap_text_free(&path);
  return has_one;
}

bool lap_has_gpu_device(void) {
  return has_gpu_device(false);
}

bool lap_is_gpu_forbidden(void) {
  return has_gpu_device(false) && !has_gpu_device(true);
}

void lap_list_vulkan_drivers(lap_text *names) {
  static const char *const FOLDERS[] = {"/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d",
                                        "/usr/local/share/vulkan/icd.d"};
  const char *chosen = getenv(is_set("VK_DRIVER_FILES") ? "VK_DRIVER_FILES" : "VK_ICD_FILENAMES");
  const bool has_chosen = chosen && *chosen;
  lap_text files = {0}; // each ends with a NUL
  for (size_t i = 0; !has_chosen && i < LAP_COUNT_OF(FOLDERS); i++)
    lap_list_folder(FOLDERS[i], &files);
  if (has_chosen) lap_text_put(&files, chosen);
  for (size_t i = 0; has_chosen && i < files.size; i++)
    if (files.data[i] == ':') files.data[i] = '\0';

  for (size_t at = 0; at < files.size; at += strlen(files.data + at) + 1) {
    const char *file = lap_file_name_of(files.data + at);
    if (!strstr(file, ".json") || strstr(file, "lvp") || strstr(file, "swiftshader")) continue;
    if (!has_chosen || lap_can_read(files.data + at))
      lap_text_printf(names, "%s%s", names->size ? ", " : "", file);
  }
  lap_text_free(&files);
}
