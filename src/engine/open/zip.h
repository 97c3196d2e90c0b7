// The one file inside a zip archive, as CI systems hand out their artifacts.
#ifndef LAP_ENGINE_OPEN_ZIP_H
#define LAP_ENGINE_OPEN_ZIP_H

#include "engine/open/stream.h"

typedef struct lap_zip lap_zip;

// The stream must stay where it is until the archive is closed. NULL, with the stream's error set,
// unless the archive holds exactly one file.
lap_zip *lap_zip_open(lap_stream *stream);
// Fewer than `size` bytes only at the end, or after setting the stream's error.
size_t lap_zip_read(lap_zip *zip, char *bytes, size_t size);
// Takes NULL.
void lap_zip_close(lap_zip *zip);

#endif
