// Through the libraries of web/host/compression.ts. A decompressor or a writer is the host's number
// for it.
#include "os/compression.h"

#include "os/node/host.h"

static void *create(const char *format) {
  const int64_t id = lap_host_number(lap_host_call("createCodec", "s", format));
  return id > 0 ? (void *)(uintptr_t)id : NULL; // NOLINT(performance-no-int-to-ptr)
}

static void destroy(const void *codec) {
  if (codec) lap_host_call("destroyCodec", "i", (int)(uintptr_t)codec);
}

static lap_codec_step run(const void *codec, lap_str input, bool is_last, char *output,
                          size_t output_bytes) {
  const lap_json_value step = lap_host_call("runCodec", "ibbi", (int)(uintptr_t)codec, input,
                                            (lap_str){output, output_bytes}, is_last);
  const lap_json_value fault = lap_json_get(step, "fault");
  // The two texts are zlib's.
  return (lap_codec_step){(size_t)lap_host_member(step, "taken"),
                          (size_t)lap_host_member(step, "made"),
                          lap_json_is_true(lap_json_get(step, "isWhole")),
                          step.type && !fault.type                       ? NULL
                          : lap_json_is(fault, "incorrect data check")   ? LAP_WRONG_CHECKSUM
                          : lap_json_is(fault, "incorrect header check") ? LAP_WRONG_HEADER
                                                                         : LAP_WRONG_DATA};
}

lap_decompressor *lap_decompressor_create(lap_compression compression) {
  return create(compression == LAP_ZSTD   ? "unzstd"
                : compression == LAP_ZLIB ? "inflate"
                                          : "gunzip");
}

void lap_decompressor_destroy(lap_decompressor *decompressor) {
  destroy(decompressor);
}

lap_codec_step lap_decompress(lap_decompressor *decompressor, lap_str input, char *output,
                              size_t output_bytes) {
  return run(decompressor, input, !input.size, output, output_bytes);
}

lap_gzip_writer *lap_gzip_writer_create(void) {
  return create("gzip");
}

void lap_gzip_writer_destroy(lap_gzip_writer *writer) {
  destroy(writer);
}

lap_codec_step lap_gzip_write(lap_gzip_writer *writer, lap_str input, bool is_last, char *output,
                              size_t output_bytes) {
  return run(writer, input, is_last, output, output_bytes);
}
