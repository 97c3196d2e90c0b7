#ifndef LAP_ENGINE_EXPORT_STRICT_ARGUMENTS_H
#define LAP_ENGINE_EXPORT_STRICT_ARGUMENTS_H

#include "engine/import/json/cursor.h"
#include "engine/store/store.h"

// Writes the arguments of a row and of its end as one object of strict JSON: NaN and infinities
// become null, and strings valid. `cursor` is scratch.
void lap_put_strict_arguments(lap_json_writer *json, const char *key, const lap_trace *trace,
                              uint32_t arguments, lap_cursor *cursor);

#endif
