// Through ISA-L and libzstd.
#include "os/compression.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

enum { LARGEST_ZSTD_WINDOW_BITS = 31 };

struct lap_decompressor {
  ZSTD_DCtx *zstd; // NULL for the others
  struct inflate_state inflating;
  uint32_t wrapper; // of what is inflated
  bool is_in_member;
};

lap_decompressor *lap_decompressor_create(lap_compression compression) {
  lap_decompressor *self = calloc(1, sizeof *self);
  if (self) self->wrapper = compression == LAP_ZLIB ? ISAL_ZLIB : ISAL_GZIP;
  if (!self || compression != LAP_ZSTD) return self;
  self->zstd = ZSTD_createDCtx();
  if (!self->zstd) return free(self), NULL;
  ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, LARGEST_ZSTD_WINDOW_BITS);
  return self;
}

void lap_decompressor_destroy(lap_decompressor *decompressor) {
  if (decompressor) ZSTD_freeDCtx(decompressor->zstd);
  free(decompressor);
}

static lap_codec_step inflate_step(lap_decompressor *self, lap_str input, char *output,
                                   size_t output_bytes) {
  struct inflate_state *state = &self->inflating;
  if (!self->is_in_member) {
    isal_inflate_init(state);
    state->crc_flag = self->wrapper;
  }
  state->next_in = (uint8_t *)input.data;
  state->avail_in = (uint32_t)input.size;
  state->next_out = (uint8_t *)output;
  state->avail_out = (uint32_t)output_bytes;
  const int result = isal_inflate(state);
  // After damage, ISA-L's counts of what is left can have wrapped around.
  return (lap_codec_step){
      .taken_bytes = state->avail_in > input.size ? input.size : input.size - state->avail_in,
      .made_bytes = state->avail_out > output_bytes ? 0 : output_bytes - state->avail_out,
      .is_whole = state->block_state == ISAL_BLOCK_FINISH,
      .damage = result == ISAL_DECOMP_OK || result == ISAL_END_INPUT ? NULL
                : result == ISAL_INCORRECT_CHECKSUM                  ? LAP_WRONG_CHECKSUM
                : result == ISAL_INVALID_WRAPPER                     ? LAP_WRONG_HEADER
                                                                     : LAP_WRONG_DATA};
}

static lap_codec_step zstd_step(lap_decompressor *self, lap_str input, char *output,
                                size_t output_bytes) {
  ZSTD_inBuffer in = {input.data, input.size, 0};
  ZSTD_outBuffer out = {output, output_bytes, 0};
  const size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
  return (lap_codec_step){in.pos, out.pos, result == 0,
                          ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL};
}

lap_codec_step lap_decompress(lap_decompressor *decompressor, lap_str input, char *output,
                              size_t output_bytes) {
  if (!decompressor->is_in_member && !input.size) return (lap_codec_step){.is_whole = true};
  const lap_codec_step step =
      (decompressor->zstd ? zstd_step : inflate_step)(decompressor, input, output, output_bytes);
  decompressor->is_in_member = !step.is_whole;
  return step;
}

struct lap_gzip_writer {
  struct isal_zstream stream;
  uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

lap_gzip_writer *lap_gzip_writer_create(void) {
  lap_gzip_writer *writer = malloc(sizeof *writer);
  if (!writer) return NULL;
  isal_deflate_init(&writer->stream);
  writer->stream.gzip_flag = IGZIP_GZIP;
  writer->stream.flush = SYNC_FLUSH;
  writer->stream.level = 2;
  writer->stream.level_buf = writer->tables;
  writer->stream.level_buf_size = sizeof writer->tables;
  return writer;
}

void lap_gzip_writer_destroy(lap_gzip_writer *writer) {
  free(writer);
}

lap_codec_step lap_gzip_write(lap_gzip_writer *writer, lap_str input, bool is_last, char *output,
                              size_t output_bytes) {
  struct isal_zstream *stream = &writer->stream;
  stream->next_in = (uint8_t *)input.data;
  stream->avail_in = (uint32_t)input.size;
  stream->end_of_stream = is_last;
  stream->next_out = (uint8_t *)output;
  stream->avail_out = (uint32_t)output_bytes;
  const bool is_packed = isal_deflate(stream) == COMP_OK;
  return (lap_codec_step){input.size - stream->avail_in, output_bytes - stream->avail_out, is_last,
                          is_packed ? NULL : "it could not be compressed"};
}
