#include "recording/http/folder_access.h"

#include "base/array.h"
#include "os/files.h"
#include <limits.h>

#define HIDDEN_TEXT "is hidden. To serve a hidden folder, put the page in it or name it with --root"
#define OUTSIDE_TEXT                                                                               \
  "is a link that leads out of the served folder. Name a folder that holds both with --root"

// Package managers and bundlers keep code in hidden folders of node_modules, such as .pnpm and
// .vite.
static bool is_hidden(const char *path, const char *page_path) {
  lap_str parent = {0};
  for (const char *at = path; *at; at += *at == '/') {
    const lap_str name = {at, strcspn(at, "/")};
    at += name.size;
    const size_t size = (size_t)(at - path);
    const bool leads_to_page = strncmp(path, page_path, size) == 0 && strchr("/", page_path[size]);
    if (*name.data == '.' && !leads_to_page && !lap_str_is(name, ".well-known") &&
        !(*at && lap_str_is(parent, "node_modules")))
      return true;
    parent = name;
  }
  return false;
}

const char *lap_why_not_served(const char *folder, const char *page_path,
                               const char *request_path) {
  // The server also answers with a folder's index, and with a compressed copy of a file.
  static const char *const ENDINGS[] = {"", "/index.html", "/index.htm", ".gz"};
  const char *reason = is_hidden(request_path + 1, page_path) ? HIDDEN_TEXT : NULL;
  lap_text path = {0}, real = {0};
  for (size_t i = 0; i < LAP_COUNT_OF(ENDINGS) && !reason; i++) {
    lap_text_truncate(&path, 0);
    lap_text_printf(&path, "%s%s%s", folder, request_path + 1, ENDINGS[i]);
    char found[PATH_MAX];
    const bool exists = lap_real_path(lap_text_c_string(&path), found);
    lap_text_set(&real, lap_str_of(exists ? found : ""));
    lap_text_put_char(&real, '/');
    if (path.failed || real.failed) reason = "cannot be checked, as memory ran out";
    if (!exists || reason) continue;
    if (!lap_str_starts_with(lap_text_view(&real), folder)) {
      reason = OUTSIDE_TEXT;
    } else if (real.size > strlen(folder)) {
      lap_text_truncate(&real, real.size - 1);
      if (is_hidden(real.data + strlen(folder), page_path)) reason = HIDDEN_TEXT;
    }
  }
  lap_text_free(&path);
  lap_text_free(&real);
  return reason;
}
