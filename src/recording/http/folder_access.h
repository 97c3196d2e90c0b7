// Decides which files of a served folder a page may read. A project's folder also holds secrets,
// such as .env and .git/config, and any script in the page could fetch them.
#ifndef LAP_RECORDING_HTTP_FOLDER_ACCESS_H
#define LAP_RECORDING_HTTP_FOLDER_ACCESS_H

#include "base/text.h"

// Returns NULL if the request may be answered, or else the reason, worded to follow the path.
// `folder` is a real path that ends in a slash, and `request_path` starts with one. Hidden names
// are allowed in `page_path`, which leads from the folder to the page that the user named.
const char *lap_why_not_served(const char *folder, const char *page_path, const char *request_path);

#endif
