#include "engine/open/blocks.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

enum { STEP_BYTES = 1 << 18 };

static bool unpack_zlib(lap_str block, size_t most_bytes, lap_text *out) {
  struct inflate_state *state = malloc(sizeof *state);
  out->failed |= !state;
  if (!state) return false;
  isal_inflate_init(state);
  state->crc_flag = ISAL_ZLIB;
  state->next_in = (uint8_t *)block.data;
  state->avail_in = (uint32_t)block.size;
  for (char *room; out->size <= most_bytes && (room = lap_text_reserve(out, STEP_BYTES));) {
    state->next_out = (uint8_t *)room;
    state->avail_out = STEP_BYTES;
    if (isal_inflate(state) != ISAL_DECOMP_OK || state->avail_out > STEP_BYTES) {
      state->block_state = ISAL_BLOCK_NEW_HDR;
      break;
    }
    lap_text_commit(out, STEP_BYTES - state->avail_out);
    if (state->avail_out || state->block_state == ISAL_BLOCK_FINISH) break;
  }
  const bool is_whole = state->block_state == ISAL_BLOCK_FINISH;
  free(state);
  return is_whole;
}

static bool unpack_zstd(lap_str block, size_t most_bytes, lap_text *out) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  ZSTD_inBuffer in = {block.data, block.size, 0};
  size_t result = 1;
  out->failed |= !context;
  for (char *room; out->size <= most_bytes && (room = lap_text_reserve(out, STEP_BYTES));) {
    ZSTD_outBuffer made = {room, STEP_BYTES, 0};
    result = ZSTD_decompressStream(context, &made, &in);
    if (ZSTD_isError(result)) break;
    lap_text_commit(out, made.pos);
    if (in.pos == in.size && (!result || made.pos < STEP_BYTES)) break;
  }
  ZSTD_freeDCtx(context);
  return !result;
}

bool lap_unpack_block(lap_packing packing, lap_str block, size_t most_bytes, lap_text *out) {
  return (packing == LAP_PACKED_ZLIB ? unpack_zlib : unpack_zstd)(block, most_bytes, out);
}
