// The arguments of a capture's spans differ only in their numbers, so each is kept as a template
// and its numbers. That takes a sixth of the memory of the text.
#ifndef LAP_ENGINE_STORE_COMPACT_ARGUMENTS_H
#define LAP_ENGINE_STORE_COMPACT_ARGUMENTS_H

#include "base/string_table.h"

// Zeroed is empty.
typedef struct {
  lap_strings templates;
  lap_text records;            // varints: a template's id, and then its numbers
  LAP_ARRAY(uint32_t) offsets; // of the records
} lap_compact_arguments;

// Adds valid JSON. `*likely` is the template to try first, or 0, and is set to the one that was
// used. False if memory runs out, or the records would pass 4 GiB.
bool lap_compact_arguments_add(lap_compact_arguments *all, lap_str json, lap_string_id *likely);
// Replaces `out` with the JSON that was added at `index`.
void lap_compact_arguments_get(const lap_compact_arguments *all, uint32_t index, lap_text *out);
void lap_compact_arguments_free(lap_compact_arguments *all);

#endif
