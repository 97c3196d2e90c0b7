// Compressed streams, a step at a time.
#ifndef LAP_OS_COMPRESSION_H
#define LAP_OS_COMPRESSION_H

#include "base/text.h"

typedef enum { LAP_PLAIN, LAP_GZIP, LAP_ZSTD, LAP_ZLIB } lap_compression;

typedef struct {
  size_t taken_bytes, made_bytes;
  bool is_whole;      // the stream could end here
  const char *damage; // why it cannot go on, or NULL
} lap_codec_step;

#define LAP_WRONG_CHECKSUM "the checksum is wrong"
#define LAP_WRONG_HEADER "a member has no gzip header"
#define LAP_WRONG_DATA "it cannot be unpacked"

typedef struct lap_decompressor lap_decompressor;

// NULL if memory runs out.
lap_decompressor *lap_decompressor_create(lap_compression compression);
void lap_decompressor_destroy(lap_decompressor *decompressor);
// After the end of one gzip member or zstd frame, it goes on with the next. `input` is empty only
// once there is no more. Both sizes are at most 1 GiB.
lap_codec_step lap_decompress(lap_decompressor *decompressor, lap_str input, char *output,
                              size_t output_bytes);

typedef struct lap_gzip_writer lap_gzip_writer;

// NULL if memory runs out.
lap_gzip_writer *lap_gzip_writer_create(void);
void lap_gzip_writer_destroy(lap_gzip_writer *writer);
// Call it with the rest of `input` until it leaves room in `output`. The output so far can then be
// unpacked in full, even if the stream is cut there.
lap_codec_step lap_gzip_write(lap_gzip_writer *writer, lap_str input, bool is_last, char *output,
                              size_t output_bytes);

#endif
