#include "recording/page/page_source.h"
#include "os/files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static bool is_host_and_port(const char *target) {
  const char *colon = target + strcspn(target, ":/");
  const size_t digit_count = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;
  return colon != target && digit_count && strchr("/?#", colon[1 + digit_count]);
}

static bool has_index(const char *folder) {
  lap_text path = {0};
  lap_text_printf(&path, "%s/index.htm", folder);
  bool is_found = lap_can_read(lap_text_c_string(&path));
  lap_text_put_char(&path, 'l');
  is_found |= lap_can_read(lap_text_c_string(&path));
  lap_text_free(&path);
  return is_found;
}

static bool serve(lap_page_source *source, const char *target, const char *path,
                  const lap_page_source_options *options, lap_error *error) {
  const char *root = options->root;
  char root_path[PATH_MAX];
  if (!lap_can_read(path)) return LAP_FAIL(error, "cannot read %s: %s", target, strerror(errno));
  const bool is_folder = lap_facts_of_path(path).type == LAP_FOLDER;
  if (is_folder && !has_index(path))
    return LAP_FAIL(error, "the folder %s has no index.html. Name the page's file", target);
  if (root && !lap_real_path(root, root_path))
    return LAP_FAIL(error, "cannot read %s: %s", root, strerror(errno));

  size_t folder_size = is_folder ? strlen(path) : (size_t)(strrchr(path, '/') - path);
  if (root) folder_size = strcmp(root_path, "/") == 0 ? 0 : strlen(root_path);
  if (root && (strncmp(path, root_path, folder_size) != 0 || !strchr("/", path[folder_size])))
    return LAP_FAIL(error, "%s is not inside %s", target, root);
  lap_text_printf(&source->folder, "%.*s/", (int)folder_size, path);
  const char *relative = path + folder_size + (path[folder_size] == '/');
  lap_text_put(&source->page_path, relative);
  if (source->folder.failed) return LAP_FAIL(error, "out of memory");
  source->server =
      lap_server_start(&(lap_server_options){.folder = source->folder.data,
                                             .page_path = lap_text_c_string(&source->page_path),
                                             .isolates = options->isolates,
                                             .on_refusal = options->on_refusal},
                       error);
  if (!source->server) return false;
  lap_server_put_url(source->server, relative, &source->url);
  if (is_folder && *relative) lap_text_put_char(&source->url, '/');
  return true;
}

bool lap_page_source_open(lap_page_source *source, const char *target,
                          const lap_page_source_options *options, lap_error *error) {
  char path[PATH_MAX];
  if (lap_real_path(target, path)) return serve(source, target, path, options, error);
  const int cause = errno;
  const lap_str text = lap_str_of(target);
  const bool is_url = lap_str_starts_with(text, "http://") ||
                      lap_str_starts_with(text, "https://") || lap_str_starts_with(text, "file://");
  if (is_url || is_host_and_port(target)) {
    if (options->isolates)
      return LAP_FAIL(error,
                      "--isolate is for a file or folder that gpulap serves. For %s, its own "
                      "server must send the COOP and COEP headers",
                      target);
    lap_text_printf(&source->url, "%s%s", is_url ? "" : "http://", target);
    return true;
  }

  const char *query = target + strcspn(target, "?#");
  lap_text before_query = {0};
  lap_text_append(&before_query, (lap_str){target, (size_t)(query - target)});
  const bool is_local = lap_real_path(lap_text_c_string(&before_query), path);
  lap_text_free(&before_query);
  if (!is_local)
    return LAP_FAIL(error,
                    "cannot open %s: %s. Give an HTML file, a folder, or a URL that starts with "
                    "http:// or https://",
                    target, strerror(cause));
  if (!serve(source, target, path, options, error)) return false;
  lap_text_put(&source->url, query);
  return true;
}

void lap_page_source_close(lap_page_source *source) {
  lap_server_stop(source->server);
  lap_text_free(&source->url);
  lap_text_free(&source->folder);
  lap_text_free(&source->page_path);
  source->server = NULL;
}
