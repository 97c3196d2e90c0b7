#include "engine/open/blocks.h"

#include "os/compression.h"

enum { STEP_BYTES = 1 << 18 };

bool lap_unpack_block(lap_packing packing, lap_str block, size_t most_bytes, lap_text *out) {
  lap_decompressor *decompressor =
      lap_decompressor_create(packing == LAP_PACKED_ZLIB ? LAP_ZLIB : LAP_ZSTD);
  out->failed |= !decompressor;
  lap_codec_step step = {0};
  for (char *room;
       decompressor && out->size <= most_bytes && (room = lap_text_reserve(out, STEP_BYTES));) {
    step = lap_decompress(decompressor, block, room, STEP_BYTES);
    lap_text_commit(out, step.made_bytes);
    block = (lap_str){block.data + step.taken_bytes, block.size - step.taken_bytes};
    const bool has_ended = step.is_whole && packing == LAP_PACKED_ZLIB;
    if (step.damage || has_ended || (!block.size && step.made_bytes < STEP_BYTES)) break;
  }
  lap_decompressor_destroy(decompressor);
  return step.is_whole && !step.damage;
}
