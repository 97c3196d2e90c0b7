#include "os/files.h"

#include "base/array.h"
#include "os/node/host.h"
#include "os/output.h"

#include <errno.h>
#include <stdio.h>

// Node reads and writes less than 2 GiB in one call.
enum { MOST_STEP_BYTES = 1 << 30 };

// An inode can have more digits than a JavaScript number, so it comes as text.
static uint64_t identity_at(lap_json_value facts, const char *key) {
  const lap_str digits = lap_json_get(facts, key).source;
  return strtoull(digits.data + 1, NULL, 10);
}

static lap_file_facts facts_from(lap_json_value facts) {
  if (!facts.type) return (lap_file_facts){0};
  const lap_json_value type = lap_json_get(facts, "type");
  return (lap_file_facts){lap_json_is(type, "file")     ? LAP_PLAIN_FILE
                          : lap_json_is(type, "folder") ? LAP_FOLDER
                          : lap_json_is(type, "pipe")   ? LAP_PIPE
                                                        : LAP_OTHER_FILE,
                          (uint64_t)lap_host_number(lap_json_get(facts, "size")),
                          identity_at(facts, "device"), identity_at(facts, "inode"),
                          (uint32_t)lap_host_member(facts, "permissions")};
}

lap_file_facts lap_facts_of_path(const char *path) {
  return facts_from(lap_host_call("factsOfPath", "s", path));
}

lap_file_facts lap_facts_of_file(int fd) {
  return facts_from(lap_host_call("factsOfFile", "i", fd));
}

bool lap_can_read(const char *path) {
  return lap_host_call("access", "ss", path, "R_OK").type;
}

bool lap_can_write(const char *path) {
  return lap_host_call("access", "ss", path, "W_OK").type;
}

bool lap_can_run(const char *path) {
  return lap_host_call("access", "ss", path, "X_OK").type;
}

static int open_with(const char *path, const char *first, const char *second, const char *third) {
  return (int)lap_host_number(
      lap_host_call("open", "sS", path, (const char *[]){first, second, third, NULL}));
}

int lap_file_open(const char *path, bool may_wait) {
  return open_with(path, "O_RDONLY", may_wait ? NULL : "O_NONBLOCK", NULL);
}

int lap_file_create(const char *path) {
  return open_with(path, "O_RDWR", "O_CREAT", "O_EXCL");
}

int lap_file_open_to_append(const char *path) {
  return open_with(path, "O_WRONLY", "O_APPEND", NULL);
}

bool lap_file_close(int fd) {
  return fd < 0 || lap_host_call("close", "i", fd).type;
}

ptrdiff_t lap_file_read(int fd, char *bytes, size_t size) {
  return (ptrdiff_t)lap_host_number(
      lap_host_call("read", "ib", fd, (lap_str){bytes, LAP_MIN(size, MOST_STEP_BYTES)}));
}

ptrdiff_t lap_file_read_at(int fd, uint64_t offset, char *bytes, size_t size) {
  return (ptrdiff_t)lap_host_number(lap_host_call(
      "readAt", "ibl", fd, (lap_str){bytes, LAP_MIN(size, MOST_STEP_BYTES)}, (int64_t)offset));
}

// Node cannot tell a file's position. Only standard input can have been read before.
bool lap_file_is_at_start(int fd) {
  return fd != LAP_STANDARD_INPUT;
}

size_t lap_write_all(int fd, lap_str bytes) {
  size_t done = 0;
  for (int64_t written; done < bytes.size; done += (size_t)written) {
    written = lap_host_number(
        lap_host_call("write", "ib", fd,
                      (lap_str){bytes.data + done, LAP_MIN(bytes.size - done, MOST_STEP_BYTES)}));
    if (written < 0) break;
  }
  return done;
}

bool lap_file_truncate(int fd, uint64_t size_bytes) {
  return lap_host_call("truncate", "il", fd, (int64_t)size_bytes).type;
}

bool lap_file_sync(int fd) {
  return lap_host_call("sync", "i", fd).type;
}

void lap_file_set_permissions(int fd, uint32_t permissions) {
  lap_host_call("setPermissions", "ii", fd, (int)permissions);
}

bool lap_real_path(const char *path, char *real) {
  const lap_json_value found = lap_host_call("realPath", "s", path);
  if (!found.type) return false;
  lap_text text = {0};
  lap_host_put_text(&text, found);
  const bool fits =
      !text.failed && snprintf(real, PATH_MAX, "%s", lap_text_c_string(&text)) < PATH_MAX;
  lap_text_free(&text);
  if (!fits) errno = ENAMETOOLONG;
  return fits;
}

// Only Linux can tell.
bool lap_path_of_file(int fd, char *real) {
  char handle[40];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", fd);
  return lap_real_path(handle, real);
}

void lap_list_folder(const char *path, lap_text *names) {
  const lap_json_value list = lap_host_call("listFolder", "s", path);
  lap_json_iterator items = lap_json_items(list);
  for (lap_json_value name; lap_json_next_item(&items, &name);) {
    if (lap_str_starts_with(name.source, "\".")) continue;
    lap_host_put_text(names, name);
    lap_text_put_char(names, '\0');
  }
}

bool lap_rename_file(const char *from, const char *to) {
  return lap_host_call("rename", "ss", from, to).type;
}

bool lap_remove_file(const char *path) {
  return lap_host_call("removeFile", "s", path).type;
}

bool lap_make_temporary_folder(const char *parent, lap_text *path) {
  const lap_json_value made = lap_host_call("makeTemporaryFolder", "s", parent);
  lap_text_clear(path);
  lap_host_put_text(path, made);
  return path->size;
}

bool lap_remove_tree(const char *path) {
  return lap_host_call("removeTree", "s", path).type;
}

int lap_draft_create(lap_output *file, const char *folder) {
  (void)folder;
  lap_host_call("removeAtEnd", "s", file->draft_path);
  const int fd = lap_file_create(file->draft_path);
  file->has_draft_name = fd >= 0;
  return fd;
}
