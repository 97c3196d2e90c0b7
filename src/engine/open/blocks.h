// Unpacks the compressed blocks inside a file, such as Perfetto's compressed packets.
#ifndef LAP_ENGINE_OPEN_BLOCKS_H
#define LAP_ENGINE_OPEN_BLOCKS_H

#include "engine/import/input.h"

// The `unpack` of a lap_source.
bool lap_unpack_block(lap_packing packing, lap_str block, size_t most_bytes, lap_text *out);

#endif
