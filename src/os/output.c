#include "os/output.h"

#include "os/files.h"
#include "os/this_process.h"

#include <errno.h>
#include <stdio.h>

bool lap_output_open(lap_output *file, const char *path) {
  *file = (lap_output){.fd = -1};
  const bool is_standard = strcmp(path, "-") == 0;
  const lap_file_facts old = is_standard ? (lap_file_facts){0} : lap_facts_of_path(path);
  file->is_in_place = is_standard || (old.type && old.type != LAP_PLAIN_FILE);
  if (old.type == LAP_FOLDER) return errno = EISDIR, false;
  if (file->is_in_place)
    return (file->fd = is_standard ? LAP_STANDARD_OUTPUT : lap_file_open_to_append(path)) >= 0;

  if (old.type && !lap_can_write(path)) return false;
  errno = ENAMETOOLONG;
  if (old.type ? !lap_real_path(path, file->path)
               : snprintf(file->path, sizeof file->path, "%s", path) >= PATH_MAX)
    return false;
  const int folder_size = (int)(lap_file_name_of(file->path) - file->path);
  char folder[PATH_MAX + 1];
  snprintf(folder, sizeof folder, "%.*s.", folder_size, file->path);
  snprintf(file->draft_path, sizeof file->draft_path, "%sgpulap-%u.part", folder, lap_thread_id());
  file->fd = lap_draft_create(file, folder);
  if (file->fd >= 0 && old.type) lap_file_set_permissions(file->fd, old.permissions);
  return file->fd >= 0;
}

bool lap_replace_file(int fd, const char *draft_path, const char *path) {
  return lap_file_sync(fd) && lap_rename_file(draft_path, path);
}

bool lap_output_publish(lap_output *file) {
  if (file->is_in_place) return true;
  // The slow sync comes first, so that the draft has a name only for a moment.
  if (!file->has_draft_name)
    file->has_draft_name = lap_file_sync(file->fd) && lap_draft_give_name(file);
  if (!file->has_draft_name || !lap_replace_file(file->fd, file->draft_path, file->path))
    return false;
  file->has_draft_name = false;
  return true;
}

void lap_output_close(lap_output *file) {
  if (!file->is_in_place || file->fd != LAP_STANDARD_OUTPUT) lap_file_close(file->fd);
  if (file->has_draft_name) lap_remove_file(file->draft_path);
}

void lap_output_explain(const char *path, lap_error *error) {
  lap_error_set(error, "cannot write %s: %s", path,
                errno == EISDIR ? "it is a folder" : strerror(errno));
}

bool lap_output_check(const char *path, lap_error *error) {
  if (lap_facts_of_path(path).type == LAP_PIPE) return true; // closing it would end its reader
  lap_output file;
  const bool can_open = lap_output_open(&file, path);
  if (!can_open) lap_output_explain(path, error);
  lap_output_close(&file);
  return can_open;
}

bool lap_output_save(const char *path, const lap_text *text, lap_error *error) {
  if (text->failed) return LAP_FAIL(error, "out of memory");
  lap_output file;
  const bool went_well = lap_output_open(&file, path) &&
                         lap_write_all(file.fd, lap_text_view(text)) == text->size &&
                         lap_output_publish(&file);
  if (!went_well) lap_output_explain(path, error);
  lap_output_close(&file);
  return went_well;
}
