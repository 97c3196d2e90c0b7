// Decides which files of a served folder a page may read. A project's folder also holds secrets,
// such as .env and .git/config, and any script in the page could fetch them.
#ifndef LAP_RECORDING_HTTP_FOLDER_ACCESS_H
#define LAP_RECORDING_HTTP_FOLDER_ACCESS_H

#include "base/text.h"

// Returns NULL if the request may be answered. Otherwise it returns the reason, as words that can
// follow the path. `folder` is a real path that ends in a slash, and `request_path` starts with a
// slash. `page_path` leads from the folder to the page that the user named, and hidden names on
// that path are allowed.
const char *lap_why_not_served(const char *folder, const char *page_path, const char *request_path);

#endif
